"""The same job on another tool, printing right/total: peers.py stickler|omni GOLD PREDICTIONS

Both compare as written, and use no model and no network.
"""

import json
import sys
from pathlib import Path


def stickler():
    from stickler import ComparableField, ExactComparator, StructuredModel

    def exact():
        return ComparableField(comparator=ExactComparator(), threshold=1.0)

    class Line(StructuredModel):
        article: str | None = exact()
        quantite: int | None = exact()

    class Invoice(StructuredModel):
        client: str | None = exact()
        telephone: str | None = exact()
        date: str | None = exact()
        total: float | None = exact()
        note: str | None = exact()
        tags: list[str] | None = exact()
        lignes: list[Line] | None = ComparableField()

    def wrong_fields(expected, predicted):
        scores = Invoice(**expected).compare_with(Invoice(**predicted))["field_scores"]
        return {field for field in expected if scores[field] < 1}

    return wrong_fields


def omni():
    from omni_extract_bench import score

    text, number = {"type": "string"}, {"type": "number"}
    line = {"type": "object", "properties": {"article": text, "quantite": number}}
    lists = {"tags": {"type": "array", "items": text}, "lignes": {"type": "array", "items": line}}
    properties = dict.fromkeys(["client", "telephone", "date", "note"], text) | {"total": number} | lists

    def wrong_fields(expected, predicted):
        verdicts = score(predicted, expected, {"type": "object", "properties": properties}, verdicts=True)[
            "verdicts"
        ]
        return {verdict.address[0][1] for verdict in verdicts if verdict.verdict != "matched"}

    return wrong_fields


def main(tool, gold, predictions):
    wrong_fields = {"stickler": stickler, "omni": omni}[tool]()
    answers = {r["id"]: r["donnees"] for r in map(json.loads, Path(predictions).read_bytes().splitlines())}
    right = total = 0
    for record in map(json.loads, Path(gold).read_bytes().splitlines()):
        expected, predicted = record["attendu"], answers[record["id"]]
        wrong = expected if predicted is None else wrong_fields(expected, predicted)
        right, total = right + len(expected) - len(wrong), total + len(expected)
        for field in wrong:
            print(record["id"], f"{field}:")
    print(f"total {right}/{total}")


if __name__ == "__main__":
    main(*sys.argv[1:])
