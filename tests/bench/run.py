"""Time evalregles beside the bare script and its peers: python tests/bench/run.py [GROUP...]

Whole processes, in turn, so that each ratio is measured side by side. Linux only.
"""

import argparse
import compileall
import csv
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from shapes import HERE
from varied import VariedShapes

PYTHON = sys.executable
PROGRAM = Path(PYTHON).with_name("evalregles")
LARGE = 100_000
# A fresh, small parent: a process inherits the memory high-water mark of the one that starts it.
TIMER = """
import os, subprocess, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stderr=subprocess.DEVNULL).pid, 0)
print(time.perf_counter() - start, usage.ru_maxrss / 1024, os.waitstatus_to_exitcode(status), file=sys.stderr)
"""
FROM_MEMORY = """
import json, sys, evalregles
records = [map(json.loads, open(path, "rb")) for path in sys.argv[1:]]
print(evalregles.evaluate(*records, jobs=1).total.correct)
"""
FROM_FRAME = """
import sys, evalregles
evalregles.evaluate(__import__(sys.argv[1]).read_parquet(sys.argv[2]), sys.argv[3], jobs=1, details=False)
"""
HASHES = """
import sys
from evalregles.base.hashing import hash_of_file
[hash_of_file(open(path, "rb")) for path in sys.argv[1:]]
"""


def ours(*arguments, jobs=1):
    return [PROGRAM, *arguments, *(["--jobs", jobs] if jobs else [])]


def baseline(files):
    return [PYTHON, HERE / "baseline.py", *files]


def peer(name, files):
    return [PYTHON, HERE / "peers.py", name, *files]


def api(files, details=True):
    code = f"import sys, evalregles; evalregles.evaluate(*sys.argv[1:], jobs=1, details={details})"
    return [PYTHON, "-c", code, *files]


class Bench:
    may_refuse = False

    def __init__(self, folder, repeats, other, public=None):
        self.data, self.repeats, self.output = VariedShapes(folder), repeats, folder / "output"
        self.other, self.public = other, public

    def once(self, command):
        with self.output.open("wb") as output:
            timed = subprocess.run(
                [PYTHON, "-c", TIMER, *map(str, command)], stdout=output, stderr=subprocess.PIPE, check=True
            )
        seconds, megabytes, code = map(float, timed.stderr.split())
        if code and not (code == 2 and self.may_refuse):
            sys.exit(f"exit code {code:.0f} from {' '.join(map(str, command))}")
        return seconds, megabytes

    def check_verdicts(self, files, *others):
        """Times are compared only between tools that find the same errors."""
        self.once(ours(*files, "--format", "csv"))
        with self.output.open(encoding="utf-8-sig", newline="") as file:
            csv.field_size_limit(2**20)
            errors = {(row["id"], row["field"]) for row in csv.DictReader(file) if row["row"] == "error"}
        for command in others:
            self.once(command)
            theirs = set(re.findall(r"(?m)^(\S+) (\S+):", self.output.read_text("utf-8")))
            # The bare script calls a null field right in a failed document; we never do.
            disputed = {
                error
                for error in errors ^ theirs
                if not (error[1] == "note" and error in errors and command[1].name == "baseline.py")
            }
            if disputed:
                sys.exit(
                    f"{len(disputed)} verdicts differ from those of {command[1:3]}, such as {min(disputed)}"
                )

    def table(self, title, commands):
        """The first command is the yardstick."""
        runs = [[self.once(command) for command in commands.values()] for _ in range(self.repeats)]
        medians = [[statistics.median(column) for column in zip(*own)] for own in zip(*runs)]
        print(f"\n| {title} | Seconds | Time ratio | Speed ratio | MB |\n|---|--:|--:|--:|--:|")
        for name, (seconds, megabytes) in zip(commands, medians):
            ratio = seconds / medians[0][0]
            print(f"| {name} | {seconds:.3f} | {ratio:.2f} | {1 / ratio:.2f} | {megabytes:.0f} |", flush=True)

    def large(self):
        files = self.data.invoices(LARGE)
        self.check_verdicts(files, baseline(files))
        self.table(
            "100,000 documents",
            {
                "bare script": baseline(files),
                "text, one process": ours(*files),
                "JSON, one process": ours(*files, "--format", "json"),
                "text, default options": ours(*files, jobs=None),
                "JSON, default options": ours(*files, "--format", "json", jobs=None),
                "phone, date, amount and a schema": ours(*files, "--regles", HERE / "business.toml"),
                "Python, from paths": api(files),
                "Python, from paths, details=False": api(files, details=False),
                "Python, from records (their parsing included)": [PYTHON, "-c", FROM_MEMORY, *files],
            },
        )

    def small(self):
        files, rules = self.data.invoices(15), HERE.parent.parent / "regles" / "cv.toml"
        copy = self.data.folder / "locked.toml"
        copy.write_bytes((HERE / "similarity.toml").read_bytes())
        self.table(
            "15 documents",
            {
                "bare script": baseline(files),
                "score": ours(*files, jobs=None),
                "Python": api(files),
                "the CV example": ours("--regles", rules),
                "HTML": ours(*files, "--format", "html"),
                "audit": ours("audit", *files),
                "compare": ours("compare", *files, files[1]),
                "explain": ours("explain", "f", "a", "b", jobs=None),
                "lock": ours("lock", "--regles", copy, jobs=None),
                "plugins": ours("plugins", jobs=None),
                "init": self._init(files[0]),
            },
        )

    def medium(self):
        files = self.data.invoices(3000)
        self.table("3,000 documents", {"bare script": baseline(files), "score": ours(*files, jobs=None)})

    def _init(self, *files):
        target = self.data.folder / "drafted.toml"
        return ["sh", "-c", 'rm -f "$0"; exec "$@"', target, PROGRAM, "init", *files, "--regles", target]

    def commands(self):
        files, other = self.data.invoices(LARGE), self.data.non_latin(LARGE)[1]
        self.table(
            "100,000 documents, one process",
            {
                "score": ours(*files),
                **{
                    name: ours(*files, "--format", name)
                    for name in ("json", "csv", "markdown", "junit", "html")
                },
                "json, redacted": ours(*files, "--format", "json", "--redact"),
                "--export values, as CSV": ours(*files, "--export", f"values={self.data.folder / 'v.csv'}"),
                "--bascet": ours(*files, "--bascet"),
                "audit": ours("audit", *files),
                "audit, with phone, date and amount": ours(
                    "audit", *files, "--regles", HERE / "business.toml"
                ),
                "compare, two similar systems": ours("compare", *files, self.data.retrained(LARGE)[1]),
                "compare, a candidate that is mostly wrong": ours("compare", *files, other),
                "init": self._init(files[0]),
            },
        )

    def slices(self):
        files = self.data.tagged(LARGE)
        self.table(
            "100,000 tagged documents, one process",
            {
                "score": ours(*files),
                "--by language": ours(*files, "--by", "language"),
                "--by language --by pages": ours(*files, "--by", "language", "--by", "pages"),
                "a process that hashes both inputs": [PYTHON, "-c", HASHES, *files],
                "a process that hashes nothing": [PYTHON, "-c", HASHES],
            },
        )

    def release(self):
        """Against another installation, which `--against` names."""
        for size in (15, 3000, LARGE) if self.other else ():
            command = ours(*self.data.invoices(size))
            self.table(f"{size:,} documents", {"the other": [self.other, *command[1:]], "this one": command})

    def million(self):
        self.table(
            "Growth, one process",
            {
                "100,000": ours(*self.data.invoices(LARGE)),
                "1,000,000, predictions shuffled": ours(*self.data.shuffled(10 * LARGE)),
                "the same from Python, all rows kept": api(self.data.shuffled(10 * LARGE)),
            },
        )

    def shapes(self):
        self._against_the_script(
            {
                "CVs, 50,000 documents": self.data.cvs(LARGE // 2),
                "Every value wrong, 50,000 documents": self.data.all_wrong(LARGE // 2),
                "Every text distinct and reworded, 50,000 documents": self.data.all_reworded(LARGE // 2),
                "Cyrillic, 50,000 documents": self.data.non_latin(LARGE // 2),
                "500 fields, 2,000 documents": self.data.wide(2000),
                "Keys that are data, 100,000 documents": self.data.data_keys(LARGE),
            }
        )

    def varied(self):
        shapes = {
            "Texts full of digits, 30,000 documents": self.data.lab_results(30_000),
            "Nested and sparse, 30,000 documents": self.data.contracts(30_000),
            "Sentences, 30,000 documents": self.data.minutes(30_000),
            "Greek, 100,000 documents": self.data.greek(LARGE),
            "Ideographs, 100,000 documents": self.data.ideographs(LARGE),
            "Numbers and booleans, 50,000 documents": self.data.numbers(LARGE // 2),
            "12 fields out of 150, 50,000 documents": self.data.rare_fields(LARGE // 2),
            "30 types, 50,000 documents": self.data.many_types(LARGE // 2),
            "Tables of 50 rows, 5,000 documents": self.data.statements(5000),
            "Texts of 3 kB, 10,000 documents": self.data.articles(10_000),
            "References, 50,000 documents": self.data.references(LARGE // 2),
            "Forms, 30,000 documents": self.data.forms(30_000),
        }
        if self.public:
            shapes["CORD, 50,000 documents"] = self.data.cord(self.public / "cord", LARGE // 2)
            shapes["Materials, 30,000 documents"] = self.data.materials(self.public / "materials", 30_000)
        self._against_the_script(shapes)

    def _against_the_script(self, shapes):
        for title, files in shapes.items():
            others = {"the other": [self.other, *ours(*files)[1:]]} if self.other else {}
            self.table(
                title,
                {"bare script": baseline(files), "text": ours(*files), "Python": api(files), **others},
            )

    def rows(self):
        short, long = self.data.invoices(1, 500), self.data.invoices(1, 5000)
        similarity = "--regles", HERE / "similarity.toml"
        self.table(
            "One document",
            {
                "500 rows": ours(*short),
                "5,000 rows": ours(*long),
                "500 rows, with similarity": ours(*short, *similarity),
                "5,000 rows, with similarity": ours(*long, *similarity),
            },
        )

    def text(self):
        self.table("One text of 60 MB", {"its last letter is wrong": ours(*self.data.long_text(60_000_000))})

    def peers(self):
        for title, files in (
            ("3,000 documents", self.data.as_written(3000)),
            ("500 rows", self.data.as_written(1, 500)),
        ):
            others = {"stickler-eval": peer("stickler", files), "omni-extract-bench": peer("omni", files)}
            self.check_verdicts(files, *others.values())
            self.table(title, {"evalregles": ours(*files), **others})

    def answers(self):
        for size in (LARGE // 10, LARGE):
            kinds = ("at a fallback", "fenced", "after reasoning", "wrapped", "to repair")
            files, table = self.data.invoices(size), self.data.saved_as(".parquet", size)
            self.table(
                f"{size:,} predictions",
                {
                    "plain": ours(*files),
                    **{kind: ours(*self.data.answers(kind, size)) for kind in kinds},
                    "init, after reasoning": self._init(*self.data.answers("after reasoning", size)[:2]),
                    **{
                        f"gold in {name}": [PYTHON, "-c", FROM_FRAME, name, *table]
                        for name in ("pandas", "polars")
                    },
                },
            )

    def decisions(self):
        for size in (15, LARGE):
            files, matcher = self.data.invoices(size), self.data.folder / "matcher.toml"
            matcher.write_text('[fields.client]\naccept = ["contains"]')
            self.table(
                f"{size:,} documents",
                {
                    "score": ours(*files),
                    "with a matcher": ours(*files, "--regles", matcher),
                    "with 100,000 rulings": ours(*files, "--regles", self.data.rulings(LARGE)),
                },
            )

    def readers(self):
        for suffix in (".jsonl.gz", ".json", ".folder", ".csv", ".tsv", ".xlsx", ".parquet", ".bib"):
            sizes = {f"{size:,}": ours(*self.data.saved_as(suffix, size)) for size in (LARGE // 10, LARGE)}
            self.table(f"Gold as {suffix[1:]}", sizes)


GROUPS = [
    "large",
    "small",
    "medium",
    "commands",
    "slices",
    "release",
    "million",
    "shapes",
    "varied",
    "rows",
    "text",
    "peers",
    "readers",
    "answers",
    "decisions",
]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=", ".join(GROUPS))
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--data", type=Path, help="a folder in which to keep the generated data")
    parser.add_argument("--against", type=Path, help="another `evalregles` program, to time too")
    parser.add_argument(
        "--public", type=Path, help="a folder that holds the data sets `cord` and `materials`"
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.groups) - set(GROUPS):
        parser.error(f"no group {min(unknown)}")
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.data or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        # pip compiles what it installs, but not an editable checkout.
        for package in ("evalregles", "plugins"):
            compileall.compile_dir(HERE.parent.parent / package, quiet=1)
        print(f"Python {sys.version.split()[0]}, {os.cpu_count()} cores, {time.strftime('%Y-%m-%d')}")
        for group in arguments.groups or GROUPS:
            getattr(Bench(folder, arguments.repeats, arguments.against, arguments.public), group)()


if __name__ == "__main__":
    main()
