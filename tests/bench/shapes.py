"""The benchmark's data, written once into a folder: generated invoices, and other shapes and formats."""

import csv
import gzip
import json
import random
import subprocess
import sys
from pathlib import Path

from generate import SYLLABLES

HERE = Path(__file__).parent
CYRILLIC = str.maketrans("abcdefghilmnoprstuvxABCDFGLMNPRSTV", "абцдефгхилмнопрстувжАБЦДФГЛМНПРСТВ")


def read(path):
    with path.open("rb") as lines:
        yield from map(json.loads, lines)


def write(path, records):
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def changed(value, change):
    if isinstance(value, dict):
        return {key: changed(item, change) for key, item in value.items()}
    return [changed(item, change) for item in value] if isinstance(value, list) else change(value)


class Shapes:
    """Each method gives the paths of a gold file and of its predictions."""

    def __init__(self, folder):
        self.folder = folder

    def _made(self, name, make, suffix=".jsonl"):
        folder = self.folder / name
        paths = folder / f"gold{suffix}", folder / f"predictions{suffix}"
        if not (folder / "done").exists():
            folder.mkdir(parents=True, exist_ok=True)
            make(*paths)
            (folder / "done").touch()
        return paths

    def invoices(self, documents, rows=0):
        def make(gold, _):
            command = [sys.executable, HERE / "generate.py", gold.parent, str(documents), "--rows", str(rows)]
            subprocess.run(command, check=True, capture_output=True)

        return self._made(f"invoices-{documents}-{rows}", make)

    def shuffled(self, documents):
        gold, original = self.invoices(documents)

        def make(_, predictions):
            lines = original.read_bytes().splitlines(keepends=True)
            random.Random(0).shuffle(lines)
            predictions.write_bytes(b"".join(lines))

        return gold, self._made(f"shuffled-{documents}", make)[1]

    def tagged(self, documents):
        """Each gold record also has one of five languages, and a number of pages."""
        original, predictions = self.invoices(documents)

        def make(gold, _):
            rng, languages = random.Random(0), ["fr", "en", "de", "es", "it"]
            tags = iter(lambda: {"language": rng.choice(languages), "pages": rng.randint(1, 40)}, None)
            write(gold, map(dict.__or__, read(original), tags))

        return self._made(f"tagged-{documents}", make)[0], predictions

    def retrained(self, documents):
        """Another system: on one document in five, it has other errors."""
        rng = random.Random(0)

        def predicted(values, given):
            if rng.random() < 0.8:
                return given
            return values | {field: f"{values[field]}?" for field in rng.sample(sorted(values), 1)}

        return self._derived("retrained", documents, dict, predicted)

    def answers(self, kind, documents):
        """The invoices' predictions as models write them, and the rules that read them."""

        def wrapped(values):
            return changed(values, lambda value: {"value": value, "confidence": 0.9})

        keys, rewrite = {
            "fenced": ("decode = true", lambda values: f"Here:\n```json\n{json.dumps(values)}\n```"),
            "after reasoning": (
                "decode = true",
                lambda v: f'<think>Maybe {{"a": [1]}}.</think>\n{json.dumps(v)}',
            ),
            "to repair": ("repair = true", lambda values: json.dumps(values)[:-1] + ",}"),
            "wrapped": ('unwrap = { value = "value", confidence = "confidence" }', wrapped),
            "at a fallback": ('values = [["parsed"], ["donnees"]]', dict),
        }[kind]
        files = self._derived(kind, documents, dict, lambda _, given: given and rewrite(given))
        rules = files[0].with_name("rules.toml")
        rules.write_text(f"[predictions]\n{keys}")
        return *files, "--regles", rules

    def rulings(self, count):
        """A rules file whose decisions are on the invoices' clients."""
        clients = [record["attendu"]["client"] for record in read(self.invoices(count)[0])]
        pairs = (
            {"expected": name, "predicted": f"{name}{n if n % 50 else 'x'}"} for n, name in enumerate(clients)
        )
        write(
            self.folder / "rulings.jsonl",
            (pair | {"path": "client", "verdict": "same", "by": "AB"} for pair in pairs),
        )
        (self.folder / "rulings.toml").write_text('decisions = "rulings.jsonl"')
        return self.folder / "rulings.toml"

    def data_keys(self, documents):
        """An object whose keys are data, so that few of them recur."""

        def make(gold, predictions):
            rng = random.Random(0)
            stocks = [{f"REF-{rng.randrange(10**6)}": n for n in range(5)} for _ in range(documents)]
            write(gold, ({"id": n, "type": "t", "attendu": {"stock": s}} for n, s in enumerate(stocks)))
            given = ({key: n + (rng.random() < 0.1) for key, n in stock.items()} for stock in stocks)
            write(predictions, ({"id": n, "donnees": {"stock": s}} for n, s in enumerate(given)))

        return self._made(f"data-keys-{documents}", make)

    def _derived(self, name, documents, expected, predicted, rows=0):
        """From the invoices' gold: `expected(values)`, and `predicted(values, their prediction)`."""
        sources = self.invoices(documents, rows)

        def make(gold, predictions):
            write(gold, (record | {"attendu": expected(record["attendu"])} for record in read(sources[0])))
            pairs = zip(*map(read, sources))
            write(predictions, (p | {"donnees": predicted(g["attendu"], p["donnees"])} for g, p in pairs))

        return self._made(f"{name}-{documents}-{rows}", make)

    def all_wrong(self, documents):
        def spoil(value):
            return value + 100 if isinstance(value, int | float) else f"{value or ''}x"

        return self._derived("all-wrong", documents, dict, lambda values, _: changed(values, spoil))

    def all_reworded(self, documents):
        """No text is identical, so each one goes through the chain."""

        def shout(value):
            return value.upper() + " " if isinstance(value, str) else value

        return self._derived("reworded", documents, dict, lambda values, _: changed(values, shout))

    def non_latin(self, documents):
        def translate(values):
            return changed(
                values, lambda v: v.replace("é", "e").upper().translate(CYRILLIC) if isinstance(v, str) else v
            )

        def expected(values):
            return changed(translate(values), lambda v: v.title() if isinstance(v, str) else v)

        return self._derived("non-latin", documents, expected, lambda _, given: translate(given))

    def as_written(self, documents, rows=0):
        """Lists shuffled and some values wrong, but none reworded: any tool's verdicts must be ours."""

        def plain(values):
            def scalar(v):
                return v.replace("é", "e").lower().replace("é", "e").removesuffix(
                    "x"
                ) + " wrong" * v.lower().endswith("x")

            return changed(values, lambda v: scalar(v) if isinstance(v, str) else v)

        return self._derived("as-written", documents, plain, lambda _, given: plain(given), rows)

    def wide(self, documents):
        def make(gold, predictions):
            rng = random.Random(0)
            records = [
                {f"field_{k}": f"Value {rng.random():.6f}" for k in range(500)} for _ in range(documents)
            ]
            write(gold, ({"id": n, "type": "t", "attendu": values} for n, values in enumerate(records)))
            given = (
                {k: rng.choice([v] * 7 + [v.upper(), v.upper(), v + "x"]) for k, v in r.items()}
                for r in records
            )
            write(predictions, ({"id": n, "donnees": values} for n, values in enumerate(given)))

        return self._made(f"wide-{documents}", make)

    def cvs(self, documents):
        """Texts full of digits and marks, booleans, and a predicted key that the gold lacks."""
        rng = random.Random(0)

        def word():
            return "".join(rng.choices(SYLLABLES, k=rng.randint(2, 3))).title()

        def job():
            return {"company": f"{word()} S.A.", "start": f"{rng.randint(1990, 2025)}-06", "current": False}

        def cv():
            return {
                "name": f"{word()}-{word()} {word()}",
                "email": f"{word()}.{word()}@example.org".lower(),
                "address": f"{rng.randint(1, 200)}, rue de l'{word()} {rng.randint(10000, 99999)} {word()}",
                "reference": f"CV-{rng.randint(2000, 2030)}-{rng.randrange(10**5):05}",
                "age": rng.randint(18, 70),
                "drives": rng.random() < 0.5,
                "skills": rng.sample(skills, rng.randint(2, 8)),
                "jobs": [job() for _ in range(rng.randint(1, 3))],
                "summary": " ".join(word() for _ in range(12)) + ".",
            }

        def answer(values, other):
            def field(key, luck):
                shouted = changed(values[key], lambda v: v.upper() if isinstance(v, str) else v)
                return other[key] if luck < 0.1 else shouted if luck < 0.32 else values[key]

            return {key: field(key, rng.random()) for key in values} | {"confidence": 0.9}

        def make(gold, predictions):
            records = [cv() for _ in range(documents)]
            write(gold, ({"id": n, "type": "cv", "attendu": values} for n, values in enumerate(records)))
            write(
                predictions, ({"id": n, "donnees": answer(values, cv())} for n, values in enumerate(records))
            )

        skills = [*(word() for _ in range(300)), "C++", "C#", "Node.js", "Power BI"]
        return self._made(f"cvs-{documents}", make)

    def _drawn(self, name, documents, document, answer):
        """`document(rng)` gives the gold's values, and `answer(rng, those values)` their prediction."""

        def make(gold, predictions):
            rng = random.Random(0)
            records = [document(rng) for _ in range(documents)]
            write(gold, ({"id": f"d{n}", "type": "t", "attendu": v} for n, v in enumerate(records)))
            write(predictions, ({"id": f"d{n}", "donnees": answer(rng, v)} for n, v in enumerate(records)))

        return self._made(f"{name}-{documents}", make)

    def long_text(self, size):
        sentence = "M. Dupont a payé 1 250,50 EUR (TTC) le 14/10/2026, voir www.example.org. "
        text = sentence * (size // len(sentence.encode()))
        return self._drawn(f"text-{size}", 1, lambda _: {"text": text}, lambda *_: {"text": text + "x"})

    def saved_as(self, suffix, documents):
        """The invoices' gold in another format, facing their predictions in JSON Lines."""
        source, predictions = self.invoices(documents)
        return self._made(f"as{suffix}-{documents}", lambda gold, _: _save(source, gold), suffix)[
            0
        ], predictions


def _save(source, path):
    records = [{"id": record["id"]} | record["attendu"] for record in read(source)]
    rows = [
        list(records[0]),
        *([json.dumps(v) if isinstance(v, list) else v for v in r.values()] for r in records),
    ]
    if path.suffix == ".gz":
        path.write_bytes(gzip.compress(source.read_bytes(), 1))
    elif path.suffix == ".json":
        path.write_text(json.dumps(list(read(source))))
    elif path.suffix in (".csv", ".tsv"):
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, delimiter="," if path.suffix == ".csv" else "\t").writerows(rows)
    elif path.suffix == ".xlsx":
        import openpyxl

        workbook = openpyxl.Workbook(write_only=True)
        sheet = workbook.create_sheet()
        for row in rows:
            sheet.append(row)
        workbook.save(path)
    elif path.suffix == ".parquet":
        import pyarrow.parquet

        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), path)
    elif path.suffix == ".bib":
        fields = (", ".join(f"{k} = {{{v}}}" for k, v in r.items() if isinstance(v, str)) for r in records)
        path.write_text("".join(f"@misc{{{r['id']}, {own}}}\n" for r, own in zip(records, fields)), "utf-8")
    else:
        path.mkdir()
        for record in records:
            (path / f"{record.pop('id')}.json").write_text(json.dumps(record))
