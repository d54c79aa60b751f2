"""One row for each compared value, and every figure from those rows."""

import csv
import json
from collections import Counter
from pathlib import Path
from unittest.mock import patch

import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st

import evalregles
from support import (
    CORD,
    MIXED,
    RULES,
    cli,
    counts,
    data_sets,
    faced,
    gold,
    one,
    predictions,
    refusal,
    score,
    tallies,
    write,
)


def is_value(value):
    return value is not None and not isinstance(value, list | dict) and bool(str(value).strip())


def added_up(rows):
    """As docs/tables.md says."""
    matched = sum(row["verdict"] == "right" for row in rows)
    missed = sum(
        row["verdict"] in ("wrong", "missing", "failed") and is_value(row["expected"]) for row in rows
    )
    surplus = sum(row["verdict"] in ("wrong", "spurious") and is_value(row["predicted"]) for row in rows)
    return matched, matched + missed, matched + surplus


def sometimes_failed(data, failed):
    return data[0], [None if n == failed else values for n, values in enumerate(data[1])]


@given(data_sets(alternatives=True), RULES, st.integers(0, 8))
def test_rows_add_up_to_every_figure(data, rules, failed):
    report = score(*sometimes_failed(data, failed), rules)
    rows = list(report.rows("values"))
    assert added_up(rows) == counts(report.total)
    differences = [row for row in rows if row["verdict"] != "right"]
    assert sorted(map(str, differences)) == sorted(map(str, report.rows("differences")))
    for field in report.fields:
        of_field = [row for row in rows if row["field"] == field.field]
        assert added_up(of_field) == counts(field)
        assert field.total - field.correct == len(
            {row["id"] for row in of_field if row["verdict"] != "right"}
        )
        for path in field.paths:
            of_path = [row for row in of_field if row["path"] == path.path]
            assert added_up(of_path) == counts(path)
            assert Counter(row["verdict"] for row in of_path if row["verdict"] != "right") == path.differences
    documents = list(report.rows("documents"))
    for document in documents:
        assert added_up([row for row in rows if row["id"] == document["id"]]) == tuple(
            document[key] for key in ("matched", "expected", "predicted")
        )
    assert [sum(row[key] for row in documents) for key in ("correct", "total")] == [
        report.total.correct,
        report.total.total,
    ]
    assert sum((row["score"] or 0) * row["total"] for row in documents) == pytest.approx(
        report.total.score * report.total.total
    )


@given(data_sets(alternatives=True), RULES, st.integers(0, 8))
def test_bulk_one_by_one_and_matrix_agree(data, rules, failed):
    data = sometimes_failed(data, failed)
    with patch("evalregles.scoring.field.can_count_in_bulk", lambda rule: False):
        one_by_one = score(*data, rules)
    bulk, counted = score(*data, rules), score(*data, rules, details=False)
    assert tallies(bulk) == tallies(counted) == tallies(one_by_one)
    assert bulk.errors == counted.errors == one_by_one.errors
    assert list(bulk.rows("values")) == list(one_by_one.rows("values"))
    with patch("evalregles.comparing.lists.pairing.SMALL_TABLE", 0):
        matrix = score(*data, rules).total
    assert (matrix.correct, matrix.values.matched) == (bulk.total.correct, bulk.total.values.matched)


def test_a_row_has_both_places_and_both_values_as_written():
    expected = [{"nom": "Vis", "prix": 2}, {"nom": "Écrou", "prix": 1}]
    report = one(expected, [{"nom": "ECROU", "prix": 1}, {"nom": "Vis", "prix": 3}])
    assert faced(report, "values") == [
        ("f[0].nom", "f[1].nom", "Vis", "Vis", "right"),
        ("f[0].prix", "f[1].prix", 2, 3, "wrong"),
        ("f[1].nom", "f[0].nom", "Écrou", "ECROU", "right"),
        ("f[1].prix", "f[0].prix", 1, 1, "right"),
    ]
    [row] = report.rows("differences")
    assert report.to_dict()["errors"][0]["differences"] == [row]
    assert (row["id"], row["type"], row["run"], row["field"], row["path"]) == (
        "d1",
        None,
        None,
        "f",
        "f.prix",
    )


def test_right_values_may_be_only_counted():
    report = evalregles.evaluate(*MIXED, details=False)
    assert "details=True" in refusal(report.rows, "values")
    assert [len(list(report.rows(name))) for name in ("differences", "documents")] == [6, 15]
    assert 'Did you mean "values"?' in refusal(report.rows, "value")


def test_frames():
    report = score([{"a": 1, "b": [{"c": "x"}]}, {"a": 2}], [{"a": 1, "b": [{"c": "x"}]}, {"a": None}])
    assert report.to_frame("values")["predicted"].tolist() == [1, "x", None]
    assert report.to_frame("documents")["f1"].tolist() == [1, 0]
    assert report.to_frame("fields")[["level", "path"]].to_numpy().tolist() == [
        ["field", "a"],
        ["field", "b"],
        ["path", "b.c"],
    ]
    assert list(one(1, 1).to_frame("differences").columns)[-1] == "verdict"


@pytest.mark.parametrize("name", ["values", "differences", "documents", "fields"])
@pytest.mark.parametrize("command", [[*MIXED], ["compare", *MIXED, f"new={MIXED[1]}"]])
def test_exports_hold_the_rows(name, command):
    assert (
        cli(*command, *(f"--export={name}=t.{suffix}" for suffix in ("csv", "jsonl", "parquet"))).exit_code
        == 0
    )
    report = evalregles.compare(*command[1:]) if command[0] == "compare" else evalregles.evaluate(*command)
    rows = list(report.rows(name))
    assert list(map(json.loads, Path("t.jsonl").read_text("utf-8").splitlines())) == rows
    for frame in (pandas.read_csv("t.csv"), pandas.read_parquet("t.parquet")):
        assert (list(frame.columns), len(frame)) == (list(rows[0]), len(rows))
    assert ("system" in rows[0]) == (command[0] == "compare")


def test_an_export_keeps_text_as_text_and_whole():
    texts = ["=1+1", "01000", "\x1b\0\x7f\u202e", "\ud800", "x" * 100_000]
    report = score([{"=a": text} for text in texts], [{"=a": None}] * 5)
    report.export("values", "t.csv")
    report.export("values", "t.parquet")
    with Path("t.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [json.loads(row["expected"]) for row in rows] == texts and rows[0]["field"] == "'=a"
    assert list(map(json.loads, pandas.read_parquet("t.parquet")["expected"])) == texts


@pytest.mark.parametrize(
    "export", ["values", "value=t.csv", "values=t.xlsx", "values=g.jsonl", "values=r.csv"]
)
def test_a_bad_export_writes_nothing(export):
    write("g.jsonl", gold({"a": 1}))
    result = cli("g.jsonl", write("p.jsonl", predictions({"a": 1})), "--report", "r.csv", "--export", export)
    assert (result.exit_code, sorted(path.name for path in Path().iterdir())) == (2, ["g.jsonl", "p.jsonl"])


@pytest.mark.skipif(not CORD.exists(), reason="the CORD receipts are public data, kept outside the project")
def test_cord_rows():
    rows = list(evalregles.evaluate(rules=CORD).rows("values"))
    assert added_up(rows) == (807, 879, 866)
    assert ("25.000", "28.000") in [
        (r["expected"], r["predicted"]) for r in rows if r["path"] == "LineItem.MenuPrice"
    ]


def test_a_field_with_many_paths_shows_those_with_most_errors():
    expected = [{"f": {f"k{n}": 1 for n in range(35)}}] * 40
    text = score(
        expected, [{"f": {f"k{n}": int(n <= document) for n in range(35)}} for document in range(40)]
    ).render()
    lines = [line.split() for line in text.splitlines() if line.startswith("    ")]
    assert (lines[0][0], lines[0][-1], lines[20]) == (".k34", "34", ["15", "more", "paths", "105"])


def test_what_differs_stays_in_view():
    start = "A very long opening that both sides share, but for its case. " * 3
    data = (
        gold({"f": [{"t": start + "Paris"}]}),
        predictions({"f": [{"t": start}]}),
        predictions({"f": [{"t": start.upper() + "Lyon"}]}),
    )
    assert all(word in evalregles.evaluate(data[0], data[2]).render() for word in ("f[0].t", "Paris", "Lyon"))
    good = predictions(data[0][0]["attendu"])
    assert all(
        word in evalregles.compare(data[0], good, data[2]).render() for word in ("f[0].t", "Paris", "Lyon")
    )
