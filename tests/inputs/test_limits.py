"""Past a stated limit, gold is refused and a prediction fails its document: quickly, and in little memory."""

import gzip
import json
import resource
import zipfile

import openpyxl
import pytest

import evalregles
from evalregles.base import limits
from support import gold, lines, one, predictions, process, refusal, write

GOLD = gold({"a": 1}, {"a": 1})


def capped(*arguments):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (700 * 2**20,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))

    return process(*arguments, "--format", "json", "--jobs", 1, preexec_fn=cap)


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (lambda: '"' + "x" * limits.RECORD_BYTES + '"', "64 MB"),
        (lambda: "[" * 101 + "]" * 101, "100 levels"),
        (lambda: '{"k":' * 100_000 + "1" + "}" * 100_000, "100 levels"),
    ],
)
def test_a_record_past_a_limit(value, cause):
    line = f'{{"id": "d1", "KEY": {{"a": {value()}}}}}\n'
    write("g.jsonl", GOLD)
    result = capped(
        "g.jsonl", write("p.jsonl", line.replace("KEY", "donnees") + lines(predictions({}, {"a": 1})[1:]))
    )
    report = json.loads(result.stdout)
    assert report["total"]["correct"] == 1 and cause in report["errors"][0]["detail"]
    result = capped(write("big.jsonl", line.replace("KEY", "attendu")), "p.jsonl")
    assert result.returncode == 2 and "line 1" in result.stderr and cause in result.stderr


@pytest.mark.parametrize("opening", ["[", '{"k":'])
def test_the_deepest_record_allowed(opening):
    def nest(leaf):
        return json.loads(opening * 100 + leaf + ("]" if opening == "[" else "}") * 100)

    report = one(nest("1"), nest("2"), similarity="indel")
    assert report.total.correct == 0 and report.render("html")
    assert evalregles.audit(gold({"f": nest('"a"')}), predictions({"f": nest('"A"')})).ledger.correct == 1


def test_too_many_items_to_pair():
    def rows(count, start):
        return [{"n": start + n} for n in range(count)]

    many = limits.ITEMS_TO_PAIR + 1
    assert "5,001 items left to pair" in one(rows(2, -9), rows(many, 0)).errors[0].detail
    assert "record 1: f has 5,001 items" in refusal(one, rows(many, 0), rows(2, -9))
    assert one(rows(4 * many, 0), rows(4 * many, 1)[::-1]).total.values.matched == 4 * many - 1


@pytest.mark.parametrize("filler", [b"\n", b"0"])
def test_a_file_that_expands_enormously(filler):
    write("bomb.jsonl.gz", gzip.compress(filler * 2**24) * 500)
    result = capped(write("g.jsonl", GOLD), "bomb.jsonl.gz")
    assert result.returncode == 2 and "expands past the limit" in result.stderr


def test_spreadsheets_that_would_fill_memory():
    workbook = openpyxl.Workbook()
    workbook.active["A1"], workbook.active["XFD1048576"] = "id", "stray"
    workbook.save("far.xlsx")
    assert "XFD1048576" in capped("far.xlsx", "far.xlsx").stderr
    with (
        zipfile.ZipFile("bomb.xlsx", "w", zipfile.ZIP_DEFLATED) as archive,
        archive.open("xl/sharedStrings.xml", "w") as part,
    ):
        part.writelines([b" " * 2**20] * 300)
    assert "expands past the limit" in capped("bomb.xlsx", "bomb.xlsx").stderr


@pytest.mark.parametrize("unit", ["(1", "1.", "1 ", "- ", "a@", "'", "\u0301", "+1 ", "²", ".1", "11-", "w."])
def test_long_texts_go_through_every_step(unit):
    steps = ["phone", "date", "number", "amount", "word_order", "text"]
    assert one("a" + unit * 50_000 + "b", unit * 50_000, normalise=steps).total.correct == 0
