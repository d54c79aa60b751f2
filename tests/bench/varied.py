"""Data that is closer to users' than the invoices: many more values differ, and in more ways."""

import json
import random
from contextlib import suppress
from itertools import cycle
from unicodedata import combining, normalize

from generate import SYLLABLES
from shapes import Shapes, changed, read, write


class VariedShapes(Shapes):
    def lab_results(self, documents):
        """Every text is full of digits, with units, ranges and dates."""

        def test(rng):
            low, unit = rng.randint(1, 90), rng.choice(["mg/dL", "g/L", "mmol/L", "%", "UI/L"])
            return {
                "code": f"{rng.randrange(10**5)}-{rng.randrange(10)}",
                "result": f"{rng.random() * 200:.1f} {unit}",
                "range": f"{low} - {low + rng.randint(1, 99)} {unit}",
            }

        def document(rng):
            day = f"{rng.randint(1, 28):02}/{rng.randint(1, 12):02}/{rng.randint(2015, 2026)}"
            return {
                "sample": f"Lot {rng.randrange(10**4)}, tube {rng.randint(1, 40)} ({_word(rng)})",
                "taken": f"{day} at {rng.randint(6, 19)}:{rng.randrange(60):02}",
                "dose": f"{rng.randint(1, 999)} mg, {rng.randint(1, 4)} a day for {rng.randint(2, 30)} days",
                "account": "FR76 " + " ".join(f"{rng.randrange(10**4):04}" for _ in range(5)),
                "tests": [test(rng) for _ in range(rng.randint(1, 5))],
            }

        return self._drawn("lab-results", documents, document, _retyped)

    def contracts(self, documents):
        """Nested objects, keys that the gold often omits, and lists inside the items of a list."""

        def party(rng):
            address = {
                "street": _words(rng, 3),
                "town": _word(rng),
                "country": rng.choice(["FR", "BE", None]),
            }
            return {"name": _words(rng, 2), "address": address}

        def document(rng):
            clauses = [
                {"title": _words(rng, 3), "topics": [_word(rng) for _ in range(rng.randint(0, 3))]}
                for _ in range(rng.randint(1, 3))
            ]
            options = {f"option_{n}": _word(rng) for n in rng.sample(range(20), 3)}
            return {"buyer": party(rng), "seller": party(rng), "clauses": clauses} | options

        return self._drawn("contracts", documents, document, _retyped)

    def minutes(self, documents):
        """Whole sentences, with their punctuation."""

        def sentence(rng):
            return f"{_word(rng)} {_words(rng, 6).lower()}, l’{_words(rng, rng.randint(3, 12)).lower()}."

        def document(rng):
            summary = " ".join(sentence(rng) for _ in range(4))
            return {"summary": summary, "decisions": [sentence(rng) for _ in range(rng.randint(1, 4))]}

        return self._drawn("minutes", documents, document, _retyped)

    def greek(self, documents):
        """Names with their accents, which capitals drop."""

        def name(rng):
            syllables = "κα λό μα νί πα δό που λος ρη γιά ννης τσι βα σί".split()
            return " ".join("".join(rng.choices(syllables, k=rng.randint(2, 4))).title() for _ in range(2))

        def document(rng):
            others = [name(rng) for _ in range(rng.randint(1, 4))]
            return {"name": name(rng), "street": f"{name(rng)} {rng.randint(1, 99)}", "heirs": others}

        return self._drawn("greek", documents, document, _retyped)

    def ideographs(self, documents):
        def word(rng, size):
            return "".join(chr(rng.randint(0x4E00, 0x5E00)) for _ in range(size))

        def document(rng):
            address = f"{word(rng, 8)}{rng.randint(1, 99)}号，{word(rng, 3)}"
            tags = [word(rng, 2) for _ in range(rng.randint(1, 4))]
            return {"name": word(rng, 3), "address": address, "tags": tags}

        return self._drawn("ideographs", documents, document, _retyped)

    def numbers(self, documents):
        """No text at all. One value in ten is wrong."""

        def row(rng):
            return {
                "quantity": rng.randint(1, 9),
                "price": rng.randrange(10**4) / 100,
                "paid": rng.random() < 0.5,
            }

        def document(rng):
            return {"total": rng.randrange(10**6) / 100, "rows": [row(rng) for _ in range(rng.randint(1, 6))]}

        def answer(rng, values):
            return changed(values, lambda v: v if rng.random() < 0.9 else not v if type(v) is bool else v + 1)

        return self._drawn("numbers", documents, document, answer)

    def rare_fields(self, documents):
        """Each document has 12 fields out of 150."""

        def document(rng):
            return {f"field_{n}": _words(rng, 2) for n in rng.sample(range(150), 12)}

        return self._drawn("rare-fields", documents, document, _retyped)

    def many_types(self, documents):
        """30 types, each with nine fields of its own."""

        def document(rng):
            name = f"type_{rng.randrange(30)}"
            texts = {f"{name}_{n}": _words(rng, 2) for n in range(8)}
            return name, texts | {"tags": [_word(rng) for _ in range(3)]}

        def make(gold, predictions):
            rng = random.Random(0)
            records = list(enumerate(document(rng) for _ in range(documents)))
            write(gold, ({"id": n, "type": name, "attendu": values} for n, (name, values) in records))
            write(predictions, ({"id": n, "donnees": _retyped(rng, values)} for n, (_, values) in records))

        return self._made(f"many-types-{documents}", make)

    def statements(self, documents):
        """Each is a table of 20 to 80 rows."""

        def row(rng):
            texts = {"code": f"A{rng.randrange(10**6)}", "label": _words(rng, 3)}
            return texts | {"quantity": rng.randint(1, 9), "price": rng.randrange(10**4) / 100}

        def document(rng):
            return {"rows": [row(rng) for _ in range(rng.randint(20, 80))]}

        return self._drawn("statements", documents, document, _retyped)

    def articles(self, documents):
        """Each has a text of 3 kB, with figures."""

        def document(rng):
            sentences = (f"{_words(rng, 12)}, {rng.randint(1, 999)}." for _ in range(30))
            return {"title": _words(rng, 4), "body": " ".join(sentences)}

        return self._drawn("articles", documents, document, _retyped)

    def references(self, documents):
        def author(rng):
            return {"family": _word(rng), "given": f"{_word(rng)[0]}."}

        def document(rng):
            page = rng.randint(1, 900)
            return {
                "title": f"{_words(rng, 3)}: {_words(rng, 5).lower()}",
                "authors": [author(rng) for _ in range(rng.randint(1, 6))],
                "year": rng.randint(1980, 2026),
                "pages": f"{page} - {page + rng.randint(1, 30)}",
                "doi": rng.choice([None, f"10.{rng.randint(1000, 9999)}/j.{rng.randrange(10**6)}"]),
            }

        return self._drawn("references", documents, document, _retyped)

    def forms(self, documents):
        """25 answers, each from a short list."""
        choices = ["Yes", "No", "Not applicable", "Full-time", "Part-time", None]

        def document(rng):
            return {f"question_{n}": rng.choice(choices) for n in range(25)}

        return self._drawn("forms", documents, document, _retyped)

    def cord(self, folder, documents):
        """The receipts of `folder`, over and over."""
        names = sorted(path.name for path in (folder / "gold").iterdir())
        sides = (
            [json.loads((folder / side / name).read_bytes()) for name in names]
            for side in ("gold", "predictions")
        )
        return self._repeated("cord", documents, *sides)

    def materials(self, folder, documents):
        """The abstracts' annotations and GPT-3's answers, parsed so that the bare script can read them."""

        def values(text):
            with suppress(ValueError):
                return {"items": json.JSONDecoder().raw_decode(text.strip())[0]}

        records = [record for path in sorted(folder.glob("gpt3/*.jsonl")) for record in read(path)]
        sides = ([values(record[key]) for record in records] for key in ("completion", "llm_completion"))
        return self._repeated("materials", documents, *sides)

    def _repeated(self, name, documents, expected, predicted):
        gold, answers = cycle(expected), cycle(predicted)
        return self._drawn(name, documents, lambda _: next(gold), lambda *_: next(answers))


def _word(rng):
    return "".join(rng.choices(SYLLABLES, k=rng.randint(2, 4))).title()


def _words(rng, count):
    return " ".join(_word(rng) for _ in range(count))


def _retyped(rng, values):
    """Of the texts, one in ten has a wrong character, one in four other marks or case, and a few are null."""

    def retype(text):
        luck = rng.random()
        if not isinstance(text, str) or luck > 0.37:
            return text
        if luck < 0.1:
            place = rng.randrange(len(text))
            return text[:place] + ("7" if text[place].isdigit() else "z") + text[place + 1 :]
        if luck < 0.12:
            return None
        if luck < 0.24:
            return text.replace("’", "'").replace(", ", " ").replace(" - ", "-").rstrip(".")
        return "".join(c for c in normalize("NFD", text.upper()) if not combining(c))

    return changed(values, retype)
