"""The same records give the same rows, from files, frames and models."""

import dataclasses
import datetime
import gzip
import json
import math
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pydantic
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evalregles
from support import cli, gold, predictions, refusal, score, tallies, write

AS_WRITTEN = {"document": {"normalise": []}}
FLAT = AS_WRITTEN | {"gold": {"values": []}, "predictions": {"values": []}}
LINE = st.fixed_dictionaries(
    {"sku": st.sampled_from(["a", "É", "01"]), "price": st.sampled_from([19.99, 0.1, None])}
)
RECORD = st.fixed_dictionaries(
    {
        "name": st.sampled_from(["Léa", "", None]),
        "paid": st.sampled_from([True, False, None]),
        "count": st.sampled_from([0, 7, None]),
        "delivery": st.none()
        | st.fixed_dictionaries({"day": st.dates(datetime.date(2000, 1, 1), datetime.date(2000, 1, 2))}),
        "lines": st.none() | st.lists(LINE, max_size=3),
    }
)
ARROW = pa.schema(
    {
        "id": pa.string(),
        "name": pa.string(),
        "paid": pa.bool_(),
        "count": pa.int64(),
        "delivery": pa.struct({"day": pa.date32()}),
        "lines": pa.list_(pa.struct({"sku": pa.string(), "price": pa.float32()})),
    }
)


class Line(pydantic.BaseModel):
    sku: str
    unit_price: float | None = pydantic.Field(alias="price")


class Order(pydantic.BaseModel):
    id: str
    name: str | None
    paid: bool | None
    count: int | None
    delivery: dict[str, datetime.date] | None
    lines: list[Line] | None


def parquet(table, name="p.parquet"):
    pq.write_table(table, name)
    return name


SAVED_AS = {
    "parquet": lambda rows, name: parquet(pa.Table.from_pylist(rows, ARROW), f"{name}.parquet"),
    "pandas": lambda rows, _: pd.DataFrame(rows),
    "pandas on Arrow": lambda rows, _: pa.Table.from_pylist(rows, ARROW).to_pandas(
        types_mapper=pd.ArrowDtype
    ),
    "pandas from Arrow": lambda rows, _: pa.Table.from_pylist(rows, ARROW).to_pandas(),
    "polars": lambda rows, _: pl.from_arrow(pa.Table.from_pylist(rows, ARROW)),
    "lazy polars": lambda rows, _: pl.from_arrow(pa.Table.from_pylist(rows, ARROW)).lazy(),
    "Arrow": lambda rows, _: pa.Table.from_pylist(rows, ARROW),
    "pydantic": lambda rows, _: [Order(**row) for row in rows],
}


@settings(max_examples=25)
@given(st.lists(st.tuples(RECORD, RECORD), min_size=1, max_size=4))
def test_the_same_records_give_the_same_rows_and_figures(pairs):
    sides = [
        [{"id": f"d{n}", **record, "count": record["count"] if n else 1} for n, record in enumerate(side)]
        for side in zip(*pairs)
    ]
    # A row with nothing in it is an empty answer, since a table cannot tell null from absent.
    sides[1] = [row | {"paid": bool(row["paid"])} for row in sides[1]]
    files = [write(f"{n}.jsonl", json.loads(json.dumps(side, default=str))) for n, side in enumerate(sides)]
    wanted = evalregles.evaluate(*files, FLAT)
    for name, save in SAVED_AS.items():
        if name == "pandas from Arrow" and any(row["lines"] for side in sides for row in side):
            continue  # pandas widens a nested float32, and keeps no trace of it
        for inputs in ((save(sides[0], "g"), files[1]), (files[0], save(sides[1], "p"))):
            report = evalregles.evaluate(*inputs, FLAT)
            assert (name, tallies(report), list(report.rows("values"))) == (
                name,
                tallies(wanted),
                list(wanted.rows("values")),
            )


def is_right(expected, predictions):
    return evalregles.evaluate(gold({"a": expected}), predictions, AS_WRITTEN).total.correct == 1


@dataclasses.dataclass
class Point:
    x: float


@pytest.mark.parametrize(
    ("expected", "value"),
    [
        (19.99, np.float32(19.99)),
        ([[19.99]], np.array([[19.99]], np.float32)),
        ({"x": 19.99}, Point(np.float32(19.99))),
        ("2026-10-14T09:30:00", np.datetime64("2026-10-14T09:30", "ns")),
        ("2026-10-14T09:30:00+00:00", pd.Timestamp("2026-10-14T09:30Z")),
        ("Léa", "Léa".encode()),
        ("x", np.str_("x")),
        ([None, None, None], (math.nan, pd.NA, np.datetime64("NaT", "s"))),
        ("https://example.org/a", pydantic.HttpUrl("https://example.org/a")),
        ("a", Path("a")),
        (2, pa.scalar(2)),
    ],
)
def test_python_values_at_any_depth(expected, value):
    assert is_right([{"k": expected}], predictions({"a": [{"k": value}]}))


@pytest.mark.parametrize("other", [-math.inf, None])
def test_an_infinity_is_neither_null_nor_its_opposite(other):
    assert not is_right(math.inf, predictions({"a": other})) and is_right(
        math.inf, predictions({"a": math.inf})
    )
    assert not is_right(other, parquet(pa.table({"id": ["d1"], "a": [math.inf]})))


def test_what_json_cannot_hold_is_named():
    assert "object has no JSON form" in refusal(score, [{"a": object()}], [{"a": 1}])
    assert "4,300 digits" in refusal(score, [{"a": 10**4400}], [{"a": 1}])
    assert "4,300 digits" in refusal(
        evalregles.evaluate,
        write("g.jsonl", '{"id": "d1", "attendu": {"a": %s}}' % ("1" * 4301)),
        predictions({}),
    )


@pytest.mark.parametrize(
    ("expected", "column"),
    [
        ("Léa", pa.array(["Léa".encode()])),
        ({"k": [1]}, pa.array(['{"k": [1]}'], pa.json_())),
        ({"k": 19.99}, pa.array([[("k", 19.99)]], pa.map_(pa.string(), pa.float32()))),
        ([{"k": "2026-10-14"}], pa.array([[{"k": datetime.datetime(2026, 10, 14)}]])),
    ],
)
def test_parquet_columns(expected, column):
    assert is_right(expected, parquet(pa.table({"id": ["d1"], "a": column})))


@pytest.mark.parametrize("index", [pd.RangeIndex(2, name="id"), pd.RangeIndex(1, 3), pd.Index(["x", "y"])])
def test_an_id_kept_as_the_index(index):
    frame, expected = pd.DataFrame({"a": [1, 2]}, index), dict(zip(index, [{"a": 1}, {"a": 2}]))
    frame.to_parquet("p.parquet")
    assert [evalregles.evaluate(expected, data).total.correct for data in (frame, "p.parquet")] == [2, 2]


def test_pandas_own_numbering_is_no_id():
    assert "no id" in refusal(evalregles.evaluate, {1: {"a": 1}}, pd.DataFrame({"a": [1, 2]}))


def test_a_dataset_folder():
    table = pa.table({"id": ["d1", "d2"], "type": ["cv", "order"], "a": [1, 2]})
    pq.write_to_dataset(table, "gold", partition_cols=["type"])
    write("gold/_SUCCESS", "")
    report = evalregles.evaluate("gold", predictions({"a": 1}, {"a": 2}))
    assert [(row.type, row.correct) for row in report.types] == [("cv", 1), ("order", 1)]


@pytest.mark.parametrize("key", ["price", "unit_price"])
def test_a_model_takes_the_names_that_the_gold_has(key):
    assert score([{"sku": "a", key: 2}], [Line(sku="a", price=2)]).total.correct == 2


def test_one_model_on_each_side():
    total = evalregles.evaluate(Line(sku="a", price=2), Line(sku="a", price=3)).total
    assert (total.correct, total.total) == (1, 2)


def test_one_id_twice_in_an_object_of_values_by_id():
    sides = gold({"a": 1}), write("p.json.gz", gzip.compress(b'{"d1": {"a": 1}, "d1": {"a": 2}}'))
    assert "duplicates" in refusal(evalregles.evaluate, *sides)
    assert evalregles.evaluate(*sides, {"predictions": {"duplicates": "first"}}).total.correct == 1


@pytest.mark.parametrize(
    "failure", [{"error": "timeout"}, {"donnees": None}, {"donnees": {"error": "timeout"}}]
)
def test_the_last_part_wins_in_natural_order_and_an_answer_beats_a_failure(failure):
    write("batch-9.jsonl", predictions({"a": 2}))
    write("batch-10.jsonl", predictions({"a": 1}))
    write("batch-errors.jsonl", [{"id": "d1"} | failure])
    rules = {"predictions": {"parts": True, "duplicates": "last"}}
    assert evalregles.evaluate(gold({"a": 1}), "batch-*.jsonl", rules).total.correct == 1


@pytest.mark.parametrize("suffix", [".jsonl", ".jsonl.gz", ".csv"])
def test_more_parts_than_files_may_be_open(suffix):
    write("g.jsonl", gold(*[{"a": 1}] * 300))
    for record in predictions(*[{"a": 1}] * 300):
        line = json.dumps(record).encode()
        content = {".jsonl": line, ".jsonl.gz": gzip.compress(line), ".csv": f"id,a\n{record['id']},1"}
        write(f"parts/{record['id']}{suffix}", content[suffix])
    write("r.toml", '[gold]\npath = "g.jsonl"\n[predictions]\npath = "parts/*"\nparts = true')
    command = ["sh", "-c", 'ulimit -n 100; exec "$0" -m evalregles --regles r.toml', sys.executable]
    assert subprocess.run(command, capture_output=True, check=True).stdout.startswith(b"300/300")


def test_predictions_rewritten_during_a_run():
    def rewrite(*_):
        write("p.jsonl", predictions(*[{"a": 2}] * 1000))
        os.utime("p.jsonl", (1, 1))

    sides = write("g.jsonl", gold(*[{"a": 1}] * 1000)), write("p.jsonl", predictions(*[{"a": 1}] * 1000))
    assert "p.jsonl changed" in refusal(evalregles.evaluate, *sides, progress=rewrite)


def test_a_file_of_a_folder_that_is_not_utf8():
    write("p/d1.json", '{"a": "Léa à Noël"}'.encode("cp1252"))
    report = evalregles.evaluate(gold({"a": "Léa à Noël"}), "p")
    assert report.total.correct == 1 and "d1.json" in report.warnings[0] and "1252" in report.warnings[0]


def test_dots_that_may_be_decimal_are_named():
    sides = write("g.csv", "id;a\nd1;1.125\n"), predictions({"a": 1.125})
    assert "`decimal`" in evalregles.evaluate(*sides).warnings[0]
    report = evalregles.evaluate(*sides, {"gold": {"decimal": "."}})
    assert (report.total.correct, report.warnings) == (1, [])


@pytest.mark.parametrize(("cell", "value"), [("1.25E7", 12_500_000), ('"x\r\ny"', "x\r\ny")])
def test_cells_keep_their_exponent_and_their_line_breaks(cell, value):
    assert is_right(value, write("p.csv", f"id,a\r\nd1,{cell}\r\n"))


@pytest.mark.parametrize("language", ["en", "fr"])
def test_redact_quotes_no_unknown_id(language):
    sides = write("g.jsonl", gold({"a": "x"})), write("p.csv", "id,a\nd1,Léa\n12 rue des Lilas,Paris\n")
    result = cli(*sides, "--redact", "--lang", language, "--format", "json")
    assert result.exit_code == 0 and "Lilas" not in result.stdout + result.stderr
