"""Time the shapes whose cost could outgrow their job, and one call of `Scorer`: growth.py [GROUP...]

The group `scorer` needs the extra `bench`. Linux only.
"""

import argparse
import copy
import json
import random
import resource
import tempfile
import time
from pathlib import Path

import evalregles
import generate
import peers
from run import Bench, ours
from shapes import HERE, changed, read, write

ANSWERS = 300


class Growth(Bench):
    def document(self, name, expected, predicted, rules=""):
        """The command that scores one field of one document."""
        gold, answers, toml = (self.data.folder / f"{name}.{end}" for end in ("gold", "answers", "toml"))
        write(gold, [{"id": 1, "attendu": {"f": expected}}])
        write(answers, [{"id": 1, "donnees": {"f": predicted}}])
        toml.write_text(f"[fields.f]\n{rules}")
        return ours(gold, answers, "--regles", toml)

    def tables(self):
        for size in (300, 999, 3000):
            generate.rng.seed(size)
            rows = [[generate.words(2), n, f"REF-{n}", n % 7, generate.words(1)] for n in range(size)]
            given = [[*row[:3], "wrong", row[4]] for row in generate.rng.sample(rows, size)]
            as_objects = [[dict(zip("abcde", row)) for row in side] for side in (rows, given)]
            loose = "tolerance = { absolute = 0.5 }"
            self.table(
                f"{size:,} rows, one column wrong",
                {
                    "as objects": self.document("objects", *as_objects),
                    "as lists": self.document("lists", rows, given),
                    'as lists, rows = "set"': self.document("sets", rows, given, 'rows = "set"'),
                    "as objects, with a tolerance": self.document("loose objects", *as_objects, loose),
                    "as lists, with a tolerance": self.document("loose lists", rows, given, loose),
                },
            )

    def runs(self):
        gold, predictions = self.data.invoices(2000)
        size = predictions.stat().st_size // 1000
        self.table(f"Runs of {size} kB", {f"{n}": ours(gold, *[predictions] * n) for n in (1, 20, 200)})

    def alternatives(self):
        def choice(size, keys, predicted_keys=1):
            objects = [{f"k{n % keys}": n, "name": f"name {n}"} for n in range(size)]
            predicted = {f"k{n}": 0 for n in range(predicted_keys)} | {"name": "other"}
            return self.document(f"any-{size}-{keys}-{predicted_keys}", {"$any": objects}, predicted)

        self.table(
            "`$any`",
            {
                "500 objects": choice(500, 1),
                "5,000 objects": choice(5000, 1),
                "5,000 objects, each with a key of its own": choice(5000, 5000),
                "the same, facing 200 values": choice(5000, 5000, 199),
                "the same, facing 5,000 values: refused": choice(5000, 5000, 4999),
            },
        )

    def long_texts(self):
        generate.rng.seed(0)
        text, other = (generate.words(150_000)[:1_000_000] for _ in range(2))
        typos = "".join(c if n % 1000 else "z" for n, c in enumerate(text))
        commands = {"no similarity": self.document("plain", text, other)}
        for name in ("levenshtein", "indel", "jaro_winkler", "partial", "words"):
            for title, predicted in (("1,000 typos", typos), ("unrelated", other)):
                rules = f'similarity = "{name}"'
                commands[f"{name}, {title}"] = self.document(name + title, text, predicted, rules)
        self.table("One pair of 1 MB", commands)

    def similarity(self):
        files, threshold = self.data.invoices(1, 5000), self.data.folder / "threshold.toml"
        threshold.write_text((HERE / "similarity.toml").read_text() + "threshold = 0.9\n")
        [gold], [answer] = (list(read(path)) for path in files)

        def cut(size):
            rows = gold["attendu"]["lignes"], answer["donnees"]["lignes"][:size]
            return self.document(f"cut-{size}", *rows, 'similarity = "levenshtein"')

        self.table(
            "5,000 rows",
            {
                "default rules": ours(*files),
                "with similarity": ours(*files, "--regles", HERE / "similarity.toml"),
                "with a threshold": ours(*files, "--regles", threshold),
                "with similarity, 4,990 predicted": cut(4990),
                "with similarity, 2,400 predicted": cut(2400),
            },
        )

    def patterns(self):
        def replacing(name, pattern, text):
            rules = f"normalise = [{{ use = 'replace', pattern = '{pattern}', by = '' }}]"
            return self.document(name, "0639981234", text, rules)

        self.may_refuse = True  # the last pattern is stopped
        self.table(
            "`replace`",
            {
                "`^RM ?` on 50 kB": replacing("linear", "^RM ?", "a" * 50_000),
                r"`.*(\d{4})$` on 50 kB": replacing("quadratic", r".*(\d{4})$", "a" * 50_000),
                r"`(\w+\s?)+$` on 50 characters": replacing("exponential", r"(\w+\s?)+$", "a" * 49 + "!"),
            },
        )

    def scorer(self):
        """In this process, by CPU time. Both tools compare as written, and must find the same errors."""
        print(
            "\n| One call, µs | stickler-eval | As written | Ratio | Default rules | With a gold | Raw text |"
        )
        print("|---|--:|--:|--:|--:|--:|--:|")
        theirs, as_written = peers.stickler(), evalregles.Scorer({"document": {"normalise": []}})
        for title, expected, predicted in answers():
            for pair in zip(expected, predicted):
                assert theirs(*pair) == {row["field"] for row in as_written(*pair).differences}, pair
            default, with_gold = evalregles.Scorer(), evalregles.Scorer(gold=dict(enumerate(expected)))
            texts = [f"```json\n{json.dumps(values)}\n```" for values in predicted]
            jobs = [
                *((tool, predicted) for tool in (theirs, as_written, default, with_gold)),
                (default, texts),
            ]
            turns = [
                [microseconds(tool, expected, given) for tool, given in jobs] for _ in range(3 * self.repeats)
            ]
            peer, first, *others = map(min, zip(*turns))
            print(f"| {title} |", *(f"{cell:.1f} |" for cell in (peer, first, peer / first, *others)))

    def memory(self):
        print("\n| Calls, each with new keys and texts | Peak MB |\n|---|--:|")
        scorer = evalregles.Scorer()
        for n in range(1, 1_000_001):
            scorer({"name": f"Léa {n}", "job": {"title": "x"}}, {"name": "Léa", "job": {f"key {n}": n}})
            if n in (10_000, 100_000, 1_000_000):
                print(f"| {n:,} | {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} |")


def answers():
    def spoil(value):
        return value + 100 if isinstance(value, int | float) else f"{value or ''} wrong"

    generate.rng.seed(0)
    rng, invoices = random.Random(0), [generate.invoice(0) for _ in range(ANSWERS)]
    small = [{key: values[key] for key in ("client", "telephone", "date", "total")} for values in invoices]
    for name, expected in (("4 scalars", small), ("An invoice with two lists", invoices)):
        for title, share in (("right", 0), ("a quarter of the fields wrong", 0.25), ("every value wrong", 1)):
            predicted = [
                {
                    key: changed(value, spoil) if rng.random() < share else value
                    for key, value in values.items()
                }
                for values in copy.deepcopy(expected)
            ]
            yield f"{name}, {title}", expected, predicted


def microseconds(tool, expected, predicted):
    start = time.process_time()
    for pair in zip(expected, predicted):
        tool(*pair)
    return (time.process_time() - start) / len(expected) * 1e6


GROUPS = ["memory", "scorer", "tables", "runs", "alternatives", "long_texts", "similarity", "patterns"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=", ".join(GROUPS))
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    if unknown := set(arguments.groups) - set(GROUPS):
        parser.error(f"no group {min(unknown)}")
    with tempfile.TemporaryDirectory() as scratch:
        for group in arguments.groups or GROUPS:
            getattr(Growth(Path(scratch), arguments.repeats, None), group)()


if __name__ == "__main__":
    main()
