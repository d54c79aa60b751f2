"""Files as users bring them."""

import gzip
import json

import pytest

import evalregles
from support import MIXED, cli, gold, lines, predictions, process, read, refusal, score, tallies, write

GOLD = gold({"nom": "Léa", "total": 12.5}, {"nom": "Noé", "total": None})
PREDICTED = predictions({"nom": "LEA", "total": 12.5}, {"nom": "Noé", "total": None})


def run(expected=GOLD, predicted=PREDICTED, rules=None, **reading):
    return evalregles.evaluate(
        write("g.jsonl", expected), write("p.jsonl", predicted), rules or {"predictions": reading}
    )


SAVED_AS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 without a bom": lambda text: text.encode("utf-16-le"),
    "cp1252": lambda text: text.encode("cp1252"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "blank lines": lambda text: "\n" + text.replace("\n", "\n\n   \t  \r\n"),
    "no final newline": str.rstrip,
    "files put end to end": lambda text: text.replace("\n{", "\n\ufeff{"),
    "array": lambda text: "[" + ",".join(text.splitlines()) + "]",
    "indented array": lambda text: json.dumps(list(map(json.loads, text.splitlines())), indent=2),
    "indented records": lambda text: "\n".join(
        json.dumps(json.loads(line), indent=2) for line in text.splitlines()
    ),
    "utf-16 array": lambda text: ("[" + ",\n".join(text.splitlines()) + "]").encode("utf-16"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "spaced ids": lambda text: text.replace('"id": "', '"id": " '),
    "each record twice": lambda text: text * 2,
}


@pytest.mark.parametrize("side", [0, 1])
@pytest.mark.parametrize("name", ["data.jsonl", "data.json"])
@pytest.mark.parametrize("way", SAVED_AS)
def test_a_file_saved_another_way_gives_the_same_figures(way, name, side):
    files = list(MIXED)
    files[side] = write(name, SAVED_AS[way](MIXED[side].read_text("utf-8")))
    assert tallies(evalregles.evaluate(*files)) == tallies(evalregles.evaluate(*MIXED))


def test_an_accent_far_into_a_cp1252_file():
    records = [{"id": "d1", "texte": "a" * 10**6, "attendu": {"nom": "x"}}, *GOLD[1:]]
    report = run(lines(records).encode("cp1252"))
    assert {error.id for error in report.errors} == {"d1"}
    assert "Windows-1252" in report.warnings[0]


def test_one_damaged_byte_costs_one_record_and_garbles_no_other():
    damaged = MIXED[1].read_bytes().replace("Noé".encode(), b"No\xe9")
    report = evalregles.evaluate(MIXED[0], write("p.jsonl", damaged))
    assert (report.total.correct, report.documents.failed_by_reason["unreadable"]) == (83, 1)


def test_a_line_separator_inside_a_text():
    assert run(gold({"a": "x\u2028y"}), predictions({"a": "x\u2028y"})).total.accuracy == 1


@pytest.mark.parametrize(("first", "second"), [(7, "7"), (7.0, " 7 "), ("é", "e\u0301")])
def test_one_id_written_two_ways(first, second):
    assert (
        run([{"id": first, "attendu": {"a": 1}}], [{"id": second, "donnees": {"a": 1}}]).total.accuracy == 1
    )


def test_nan_is_null_and_infinity_is_not():
    assert run(predicted=lines(PREDICTED).replace("null", "NaN")).total.accuracy == 1
    assert run(predicted=lines(PREDICTED).replace("null", "1e999")).errors[0].kind == "spurious"


def test_a_cut_prediction_fails_its_document_and_a_cut_gold_stops_the_run():
    report = run(predicted=lines(PREDICTED[:1]) + '\n{"id": "d2", "donn')
    assert [(error.id, error.reason) for error in report.errors] == [("d2", "unreadable")] * 2
    assert "p.jsonl, line 3" in report.warnings[0]
    assert cli("g.jsonl", "p.jsonl").exit_code == 0
    assert "g.jsonl, line 2: not valid JSON" in refusal(run, lines(GOLD[:1]) + '{"id": "d2", "att')


def test_a_cut_array_keeps_the_records_before_the_cut():
    report = run(predicted=json.dumps(PREDICTED, indent=1)[:-30])
    assert (report.total.correct, report.documents.unreadable_records) == (2, 1)


def test_two_records_on_one_line_are_reported():
    report = run(
        gold({"a": 1}, {"a": 1}, {"a": 1}),
        lines(predictions({"a": 1}, {"a": 1}, {"a": 1})).replace("\n", "", 1),
    )
    assert report.documents.failed == 2
    assert "line 1: unreadable, and skipped: not valid JSON: more follows" in report.warnings[0]


def test_json_inside_a_text():
    fenced = predictions(
        *(f"Here it is:\n```json\n{json.dumps(record['donnees'])}\n```" for record in PREDICTED)
    )
    assert "`decode = true`" in refusal(run, predicted=fenced)
    assert run(predicted=fenced, decode=True).total.accuracy == 1
    assert (
        run(predicted=predictions(json.dumps(PREDICTED[0]["donnees"]), "Sorry"), decode=True).documents.failed
        == 1
    )


def test_a_providers_batch_output():
    def answer(record):
        body = {"choices": [{"message": {"content": json.dumps(record["donnees"])}}]}
        return {"custom_id": f"job-{record['id']}.pdf", "response": {"body": body}}

    records = [answer(PREDICTED[0]), {"custom_id": "job-d2.pdf", "response": None}, {"custom_id": "summary"}]
    path = ["response", "body", "choices", 0, "message", "content"]
    report = run(predicted=records, id="custom_id", id_pattern=r"job-(.*)\.pdf", values=path, decode=True)
    assert (report.total.correct, report.documents.failed, report.documents.skipped_predictions) == (2, 1, 1)


def test_one_id_with_two_contents():
    resumed = [*predictions({"nom": "?"}), *PREDICTED]
    message = refusal(run, predicted=resumed)
    assert all(part in message for part in ("line 1", "line 2", "`duplicates`"))
    assert run(predicted=resumed, duplicates="last").total.correct == 4
    assert run(predicted=resumed, duplicates="first").total.correct == 2
    assert "two different contents" in refusal(run, [*GOLD, *gold({"nom": "?"})])


@pytest.mark.parametrize(
    ("expected", "predicted", "parts"),
    [
        (
            GOLD,
            [record | {"id": record["id"] + ".pdf"} for record in PREDICTED],
            ['"d1"', '"d1.pdf"', "id_pattern"],
        ),
        (PREDICTED, GOLD, ["swapped", "donnees", "attendu"]),
        (GOLD, [{"id": "d1", "output": {}}], ['"output"', "`values`"]),
        (GOLD, [{"name": "d1", "donnees": {}}], ['"name"', "`id`"]),
        ("", PREDICTED, ["no gold document"]),
        (GOLD, "", ["no id joins"]),
        (gold({}), PREDICTED, ["no field to score"]),
        ([*GOLD, {"id": "d3", "attendu": None}], PREDICTED, ["line 3", "its values", "object"]),
        ([*GOLD, {"id": True, "attendu": {}}], PREDICTED, ["line 3", "the id"]),
        (gold({"a": 1}, type=["x"]), PREDICTED, ["`type = false`"]),
    ],
)
def test_what_stops_a_run(expected, predicted, parts):
    message = refusal(run, expected, predicted)
    assert [part for part in parts if part not in message] == []


def test_null_predictions_score_zero():
    assert run(predicted=predictions(None, None)).total.accuracy == 0


def test_parts():
    for n in range(3):
        write(f"part-{n}.jsonl", read(MIXED[1])[n::3])
    assert "`parts = true`" in refusal(evalregles.evaluate, MIXED[0], "part-*.jsonl")
    report = evalregles.evaluate(MIXED[0], "part-*.jsonl", {"predictions": {"parts": True}})
    assert tallies(report) == tallies(evalregles.evaluate(*MIXED))


def test_coverage():
    given = [*read(MIXED[1])[1:], {"id": "stranger", "donnees": {}}]
    documents = evalregles.evaluate(
        MIXED[0], given, {"gold": {"only": ["cv"], "exclude": ["cv-02"]}}
    ).documents
    assert (documents.gold, documents.joined, documents.failed, documents.excluded, documents.unknown) == (
        4,
        3,
        1,
        11,
        1,
    )
    assert 'Did you mean "cv"' in refusal(evalregles.evaluate, *MIXED, {"gold": {"only": ["CV"]}})


def test_gold_and_prediction_on_one_line_with_no_id():
    write("both.jsonl", [{"truth": {"a": 1}, "answer": {"b": 1}}, {"truth": {"a": 2}, "answer": {"b": 3}}])
    rules = {
        "gold": {"values": "truth"},
        "predictions": {"values": "answer", "join": "position", "rename": {"b": "a"}},
    }
    assert [error.id for error in evalregles.evaluate("both.jsonl", "both.jsonl", rules).errors] == ["2"]
    assert "needs as many" in refusal(evalregles.evaluate, "both.jsonl", [{"answer": {}}], rules)


def test_an_unreadable_line_keeps_its_position():
    assert (
        run(
            predicted='{"donn\n' + lines([{"donnees": PREDICTED[1]["donnees"]}]), join="position"
        ).total.correct
        == 2
    )


def test_type_as_an_ordinary_field():
    rules = {"gold": {"values": [], "type": False}, "predictions": {"values": []}}
    assert run([{"id": 1, "type": "a"}], [{"id": 1, "type": "A"}], rules).total.correct == 1
    assert run(gold({"type": "a"}), [{"id": "d1", "type": "A"}], values=[]).total.correct == 1


def test_folders():
    for record, given in zip(GOLD, PREDICTED):
        write(
            f"gold/{record['id']}.json",
            json.dumps(record["attendu"] | {"id": record["id"]}, ensure_ascii=False).encode("cp1252"),
        )
        write(f"out/{record['id']}_pred.json", json.dumps(given["donnees"]))
        write(f"whole/{record['id']}-copy.json", json.dumps(given))
        write(f"raw/{record['id']}.txt", f"```\n{json.dumps(given['donnees'])}\n```")
    write("out/scoring.json", "{}")
    report = evalregles.evaluate("gold", "out", {"predictions": {"id_pattern": "(.*)_pred"}})
    assert (report.total.correct, report.total.total, report.documents.skipped_predictions) == (4, 4, 1)
    assert evalregles.evaluate("gold", "whole").total.correct == 4
    assert evalregles.evaluate("gold", "raw", {"predictions": {"decode": True}}).total.correct == 4
    write("out/d1.json", "{")
    write("out/d2.json", "{}")
    documents = evalregles.evaluate("gold", "out").documents
    assert (documents.unknown, documents.failed_by_reason["unreadable"]) == (3, 1)
    assert "out, d1.json: not valid JSON" in refusal(evalregles.evaluate, "out", "gold")


def test_standard_input():
    assert process(MIXED[0], "-", input=MIXED[1].read_text("utf-8")).stdout.startswith("90/95")
    assert "only once" in refusal(evalregles.evaluate, "-", "-")


def test_schemas():
    write("s/money.json", json.dumps({"type": ["number", "null"], "multipleOf": 0.01}))
    properties = {"total": {"$ref": "money.json"}, "nom": {"pattern": r"^\p{L}+$"}}
    write(
        "s/doc.json",
        json.dumps({"$schema": "http://json-schema.org/draft-07/schema#", "properties": properties}),
    )
    report = run(predicted=predictions({"nom": "Léa", "total": 19.99}, {"total": "12"}), schema="s/doc.json")
    assert [error.kind for error in report.errors] == ["wrong", "failed", "failed"]
    assert "schema at `total`" in report.errors[1].detail
    by_type = {"gold": {"schema": {"t": "s/doc.json"}}}
    assert "line 1: it breaks the schema" in refusal(run, gold({"total": 0.001}, type="t"), rules=by_type)
    assert run(gold({"total": 0.001}, type="u"), rules=by_type).total.total == 1


@pytest.mark.parametrize(
    ("schema", "cause"),
    [
        ({"$ref": "http://127.0.0.1:9/s.json"}, "nothing is ever fetched"),
        ({"type": "objet"}, "not a valid JSON Schema"),
        ({"$ref": "gone.json"}, "gone.json"),
        ({"$ref": "#/nowhere"}, "not a valid"),
    ],
)
def test_bad_schemas(schema, cause):
    assert cause in refusal(
        score, [{"a": 1}], [{"a": 1}], {"gold": {"schema": write("s.json", json.dumps(schema))}}
    )


def test_a_schema_sees_the_confidence_and_the_first_right_answer():
    write(
        "s.json",
        json.dumps({"required": ["sure"], "properties": {"a": {"type": "string", "pattern": r"^\p{L}$"}}}),
    )
    rules = {
        "gold": {"schema": "s.json"},
        "predictions": {"schema": "s.json", "confidence": "sure"},
        "fields": {"sure": {"ignore": True}},
    }
    report = score(
        [{"a": {"$any": ["x", "y"]}, "sure": 1}] * 2,
        [{"a": "y", "sure": 0.5}, {"a": "1", "sure": 0.5}],
        rules,
    )
    assert (report.total.correct, report.documents.failed, report.confidence.fields) == (1, 1, 1)


@pytest.mark.parametrize(
    "value", ["[" * 10**6 + "]" * 10**6, "9" * 5000, "oops"], ids=["deep", "long", "bare"]
)
def test_a_damaged_record_in_an_array_costs_no_other(value):
    report = run(predicted=json.dumps(PREDICTED, indent=1).replace("12.5", value))
    assert (report.total.correct, report.documents.failed_by_reason["unreadable"]) == (2, 1)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_an_array_cut_anywhere_after_its_first_record(encoding):
    data = json.dumps(
        predictions(PREDICTED[0]["donnees"], {"nom": "Noé", "x": [1]}), ensure_ascii=False
    ).encode(encoding)
    for end in range(len(data) * 6 // 10, len(data) - 2):
        assert run(predicted=data[:end].replace(b"LEA", "LÉA".encode())).documents.unreadable_records == 1


def test_values_by_id_in_one_json_object():
    write("g.json", json.dumps({record["id"]: record["attendu"] for record in GOLD}))
    assert evalregles.evaluate("g.json", PREDICTED).total.correct == 4


def test_by_position_files_are_in_natural_order_and_ids_that_disagree_are_named():
    for n in range(1, 12):
        write(f"gold/{n}.json", json.dumps({"a": n}))
    given = [{"donnees": {"a": n}} for n in range(1, 12)]
    assert evalregles.evaluate("gold", given, {"predictions": {"join": "position"}}).total.accuracy == 1
    assert "another position" in run(predicted=PREDICTED[::-1], join="position").warnings[0]


def test_a_forgotten_values_key_does_not_score_the_truth_against_itself():
    write("both.jsonl", [{"id": 1, "truth": {"a": 1}, "answer": {"a": 2}}])
    assert "`values`" in refusal(
        evalregles.evaluate, "both.jsonl", "both.jsonl", {"gold": {"values": "truth"}}
    )
