import csv
import dataclasses
import datetime
import io
import json
from decimal import Decimal

import openpyxl
import pandas
import pyarrow
import pyarrow.parquet
import pydantic
import pytest
from hypothesis import given
from hypothesis import strategies as st

import evalregles
from support import MIXED, cli, gold, predictions, read, refusal, tallies, write

AS_WRITTEN = {"document": {"normalise": []}}


def rows_of(records):
    flat = [
        {k: v for k, v in r.items() if k in ("id", "type")} | r.get("attendu", r.get("donnees"))
        for r in records
    ]
    header = list(dict.fromkeys(key for record in flat for key in record))
    cells = [[record.get(key) for key in header] for record in flat]
    return [header, *([json.dumps(c) if isinstance(c, list | dict) else c for c in row] for row in cells)]


def as_csv(name, records, delimiter=","):
    text = io.StringIO()
    mark = "," if delimiter == ";" else "."
    rows = (
        [str(c).replace(".", mark) if isinstance(c, float) else c for c in row] for row in rows_of(records)
    )
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return write(name, text.getvalue())


def as_xlsx(name, *sheets):
    workbook = openpyxl.Workbook()
    for number, rows in enumerate(sheets):
        sheet = workbook.create_sheet(f"s{number + 1}") if number else workbook.active
        for row in rows:
            sheet.append(row)
    workbook.save(name)
    return name


def as_parquet(name, records):
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), name)
    return name


def as_folder(name, records):
    for record in records:
        write(f"{name}/{record['id']}.json", json.dumps(record.get("attendu", record.get("donnees"))))
    return name


FORMATS = {
    "jsonl": lambda name, records: write(name + ".jsonl", records),
    "json": lambda name, records: write(name + ".json", json.dumps(records)),
    "csv": lambda name, records: as_csv(name + ".csv", records),
    "french csv": lambda name, records: as_csv(name + ".csv", records, ";"),
    "tsv": lambda name, records: as_csv(name + ".tsv", records, "\t"),
    "xlsx": lambda name, records: as_xlsx(name + ".xlsx", rows_of(records)),
    "parquet": lambda name, records: as_parquet(name + ".parquet", records),
    "folder": lambda name, records: as_folder(f"{name}{len(records)}", records),
    "frame": lambda name, records: pandas.DataFrame(
        [{"id": r["id"]} | r.get("attendu", r.get("donnees")) for r in records]
    ),
}
TEXT = st.sampled_from(["Léa", "LEA", 'a;b,"c"', "x\ny", "01000", "NA", "null", "14/10/26", "東京"])
COLUMNS = {
    "text": TEXT,
    "count": st.integers(-5, 2000),
    "price": st.sampled_from([0.5, 12.5, 1.234, -1200.75]),
    "flag": st.booleans(),
    "tags": st.lists(TEXT, max_size=3),
    "rows": st.lists(st.fixed_dictionaries({"n": TEXT, "q": st.integers(0, 2)}), min_size=1, max_size=3),
}
RECORD = st.fixed_dictionaries({name: values | st.none() for name, values in COLUMNS.items()})


@given(
    st.lists(st.tuples(RECORD, RECORD, st.sets(st.sampled_from(list(COLUMNS)))), min_size=1, max_size=4),
    *[st.sampled_from(list(FORMATS))] * 2,
)
def test_the_same_records_in_any_two_formats_give_the_same_figures(documents, first, second):
    expected = gold(*(own for own, _, _ in documents))
    predicted = predictions(
        *(own | {key: other[key] for key in changed} for own, other, changed in documents)
    )
    report = evalregles.evaluate(FORMATS[first]("gold", expected), FORMATS[second]("out", predicted))
    assert tallies(report) == tallies(evalregles.evaluate(expected, predicted))


@pytest.mark.parametrize("first", ["jsonl", "csv", "french csv", "xlsx"])
@pytest.mark.parametrize("second", ["jsonl", "csv", "xlsx"])
def test_several_types_in_one_table(first, second):
    report = evalregles.evaluate(FORMATS[first]("g", read(MIXED[0])), FORMATS[second]("p", read(MIXED[1])))
    assert tallies(report) == tallies(evalregles.evaluate(*MIXED))


DAMAGE = st.lists(
    st.tuples(
        st.floats(0, 1),
        st.integers(0, 30),
        st.sampled_from([b"", b"\0", b"\xff", b'"', b"\n", b"{", b"]", b",", b"\r", b"null"]),
    ),
    min_size=1,
    max_size=3,
)


@given(st.sampled_from(["jsonl", "json", "csv", "xlsx", "parquet"]), st.booleans(), DAMAGE)
def test_damaged_files_never_give_a_traceback(tmp_path, kind, in_gold, damage):
    files = [FORMATS[kind](name, read(path)[:5]) for name, path in zip("gp", MIXED)]
    data = (tmp_path / files[not in_gold]).read_bytes()
    for where, length, patch in damage:
        start = int(where * len(data))
        data = data[:start] + patch + data[start + length :]
    write(files[not in_gold], data)
    result = cli(*files)
    assert (result.exit_code, bool(result.stdout)) in ((0, True), (2, False))


EXPECTED = predictions({"nom": "Léa", "total": 1234.5}, {"nom": "Noé", "total": None})


@pytest.mark.parametrize(
    "text",
    [
        "id;nom;total\nd1;Léa;1234,5\nd2;Noé;\n",
        "id;nom;total\nd1;Léa;1 234,50\nd2;Noé;\n",
        "id;nom;total\nd1;Léa;1234.50\nd2;Noé;\n",
        'id,nom,total\nd1,Léa,"1,234.50"\nd2,Noé,\n',
        "id\tnom\ttotal\r\nd1\tLéa\t1234,5\r\nd2\tNoé\t\r\n",
        "Batch,ID,42\nid,nom,total\nd1,Léa,1234.5\nd2,Noé,\n",
        "sep=;\nid;nom;total\nd1;Léa;1234,5\nd2;Noé;\n",
        'id, nom, total\nd1, "Léa", 1234.5\nd2, Noé, \n',
        "Orders, October;;\n\ntotal;ID ; nom\n1234,5;d1;Léa\n;d2;Noé\n;;\n;;\n",
        ",id,nom,total\n0,d1,Léa,1234.5\n1,d2,Noé,\n",
        "id,nom,total\nd2,Noé\nid,nom,total\nd1,Léa,1234.5",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_table_as_people_save_it(text, encoding):
    total = evalregles.evaluate(write("g.csv", text.encode(encoding)), EXPECTED, AS_WRITTEN).total
    assert (total.correct, total.total) == (4, 4)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,nom\nd1,a\n,b\n", "row 3: the id"),
        ("ref,nom\nd1,a\n", 'no row has a column "id"'),
        ("id,nom,nom\nd1,a,b\n", 'two columns are named "nom"'),
        ("id,nom,total\nd1,a,12,5\n", "row 2: the row has more cells"),
        ('id,nom\nd1,"a\nd2,b\n', "row 2: a quote is unclosed"),
        ("id,nom,total\nd1,a,1\nd2,b", "row 3: the last row has too few cells"),
    ],
)
def test_a_bad_gold_table(text, cause):
    assert cause in refusal(evalregles.evaluate, write("g.csv", text), EXPECTED)


def test_a_predicted_table_cut_inside_quotes():
    report = evalregles.evaluate(gold({"a": "x"}, {"a": "y, z"}), write("p.csv", 'id,a\nd1,x\nd2,"y, '))
    assert (report.total.correct, report.documents.failed) == (1, 1)
    assert "row 3" in report.warnings[0]


def test_a_predicted_row_with_no_id_and_a_missing_column():
    report = evalregles.evaluate(gold({"a": 1, "b": 2}), write("p.csv", "id,a\nd1,1\n,2\n"))
    assert (report.total.total, report.errors[0].kind) == (2, "missing")
    assert "p.csv, row 3" in report.warnings[0]


@pytest.mark.parametrize(
    ("cell", "value", "right"),
    [
        ("NA", "NA", True),
        ("NA", None, False),
        ("null", None, False),
        ("01000", "01000", True),
        ("01000", 1000, False),
        ("14/10/26", "14/10/26", True),
        ("VRAI", True, True),
        ("1", True, False),
        ("12", "12", True),
        ("12.0", 12, True),
        ("['a', 'b']", ["b", "a"], True),
        ("[1]", "[1]", True),
        ("a\nb", "a\nb", True),
        pytest.param("x" * 200_000, "x" * 200_000, True, id="long"),
        ('{"$any": ["a", "b"]}', "b", True),
        ("12345678901234567891", 12345678901234567892, False),
    ],
)
def test_a_cell_takes_the_type_that_it_faces(cell, value, right):
    report = evalregles.evaluate(as_csv("g.csv", gold({"f": cell})), predictions({"f": value}), AS_WRITTEN)
    assert report.total.correct == right


def test_two_cells_are_text_but_for_their_decimal_marks():
    report = evalregles.evaluate(
        write("g.csv", "id;a;b\n1;12,5;3,10"), write("p.csv", "id,a,b\n1,12.5,3.1"), AS_WRITTEN
    )
    assert [error.field for error in report.errors] == ["b"]


def test_decimal_and_delimiter_override():
    rules = {"gold": {"delimiter": ":", "decimal": ","}}
    assert (
        evalregles.evaluate(write("g.csv", "id:a\nd1:1,250"), predictions({"a": 1.25}), rules).total.correct
        == 1
    )


def test_a_schema_types_the_cells_that_it_checks():
    write(
        "s.json",
        json.dumps(
            {"properties": {"a": {"type": "number"}, "b": {"type": "string"}}, "additionalProperties": False}
        ),
    )
    table = write("p.csv", "id,a,b\nd1,5,\nd2,x,7")
    report = evalregles.evaluate(
        gold(*[{"a": None, "b": None}] * 2), table, {"predictions": {"schema": "s.json"}}
    )
    assert [error.kind for error in report.errors] == ["spurious", "failed", "failed"]


def test_spreadsheets():
    table = [
        [],
        [None, "Orders"],
        [None, "id", "date", "n", "code"],
        [None, 1, datetime.datetime(2026, 10, 14), 12, 75011],
    ]
    given = [{"id": "1", "donnees": {"date": "2026-10-14", "n": 12, "code": "75011"}}]
    assert evalregles.evaluate(as_xlsx("g.xlsx", [["Read me"]], table), given, AS_WRITTEN).total.correct == 3
    assert "`sheet`" in refusal(evalregles.evaluate, as_xlsx("g.xlsx", table, table), given)
    assert evalregles.evaluate("g.xlsx", given, {"gold": {"sheet": "s2"}}).total.correct == 3
    assert "row 5" in refusal(evalregles.evaluate, as_xlsx("g.xlsx", [*table, [None, None, "x"]]), given)


def test_bibtex():
    entry = '@TechReport{ref-1,\n Title = {A long\n   title}, type = "Memo", year = 1988}\n'
    given = [{"id": "ref-1", "donnees": {"title": "A long title", "type": "Memo", "year": "1988"}}]
    report = evalregles.evaluate(write("g.bib", "% notes\n" + entry * 2), given, AS_WRITTEN)
    assert [(row.type, row.correct, row.total) for row in report.types] == [("techreport", 3, 3)]
    assert "line 4" in refusal(evalregles.evaluate, write("g.bib", entry + "@book{b, title = {open"), given)


def test_python_objects():
    class Model(pydantic.BaseModel):
        day: datetime.date
        total: Decimal

    @dataclasses.dataclass
    class Answer:
        id: str
        donnees: Model

    expected = gold({"day": "2026-10-14", "total": 19.99})
    model = Model(day="2026-10-14", total="19.99")
    frame = pandas.DataFrame(
        {"day": pandas.to_datetime(["2026-10-14"]), "total": [19.99]}, pandas.Index(["d1"], name="id")
    )
    for given_as in (iter([Answer("d1", model)]), {"d1": model}, frame):
        assert evalregles.evaluate(expected, given_as, AS_WRITTEN).total.accuracy == 1
    assert "record 1: a object has no JSON form" in refusal(
        evalregles.evaluate, gold({"a": object()}), expected
    )


def test_whole_records_saved_as_a_table():
    pandas.DataFrame(read(MIXED[0])).to_csv("g.csv")
    assert tallies(evalregles.evaluate("g.csv", MIXED[1])) == tallies(evalregles.evaluate(*MIXED))


def test_json_inside_a_cell_keeps_its_types():
    table = as_csv("both.csv", gold({"truth": {"a": "5"}, "answer": {"a": 5}}))
    rules = {"gold": {"values": "truth", "decode": True}, "predictions": {"values": "answer", "decode": True}}
    assert evalregles.evaluate(table, table, rules | AS_WRITTEN).total.correct == 0


@pytest.mark.parametrize("other", ["jsonl", "csv"])
def test_a_header_as_people_type_it(other):
    values, table = {"date_livraison": "a", "numéro": "b"}, write("t.csv", "ID;Date livraison;NUMERO\nd1;a;b")
    assert evalregles.evaluate(table, FORMATS[other]("p", predictions(values))).total.correct == 2
    assert evalregles.evaluate(FORMATS[other]("g", gold(values)), table).total.correct == 2
    assert evalregles.evaluate(gold({"a b": 1, "A_B": 1}), write("t.csv", "id,ab\nd1,1")).total.correct == 0


def test_a_row_of_totals():
    table = write("g.csv", "id,total\nd1,1234.5\nTotal,1234.5")
    assert "row of totals" in refusal(evalregles.evaluate, table, EXPECTED)
    assert evalregles.evaluate(table, EXPECTED, {"gold": {"exclude": ["Total"]}}).total.accuracy == 1


@pytest.mark.parametrize("first", ["csv", "french csv", "xlsx"])
@pytest.mark.parametrize("second", ["jsonl", "csv"])
def test_a_number_in_a_cell_facing_an_amount(first, second):
    rules = {"document": {"normalise": [{"use": "amount", "locale": "fr", "currency": "EUR"}, "text"]}}
    files = FORMATS[first]("g", gold({"a": 12.5})), FORMATS[second]("p", predictions({"a": "12,50 €"}))
    assert evalregles.evaluate(*files, rules).total.correct == 1


BY_POSITION = {"predictions": {"join": "position"}}


@pytest.mark.parametrize("text", [",a,b\n0,x,y\n1,,\n2,z,w", "Title,\n\na,b\nx,y\n,\nz,w\n,\n"])
def test_a_table_with_no_id(text):
    given = predictions({"a": "x", "b": "y"}, {}, {"a": "z", "b": "w"})
    assert evalregles.evaluate(write("g.csv", text), given, BY_POSITION).total.correct == 6


def test_answers_in_a_column_named_donnees_are_never_a_field():
    expected = gold({"a": 1, "b": None})
    table = write("p.csv", 'id,donnees\nd1,"```json\n{""a"": 1}\n```"')
    assert "`decode = true`" in refusal(evalregles.evaluate, expected, table)
    assert evalregles.evaluate(expected, table, {"predictions": {"decode": True}}).total.correct == 2
    assert evalregles.evaluate(expected, write("p.csv", "id,donnees\nd1,Sorry")).total.correct == 0


def test_no_type_earns_the_columns_of_another():
    records = [{"id": "d1", "type": "t", "attendu": {"a": 1}}, {"id": "d2", "type": "u", "attendu": {"b": 1}}]
    pandas.DataFrame(records).to_parquet("g.parquet")
    write("g1.csv", "id,type,a,b\nd1,t,1,")
    write("g2.csv", "id,type,a,b\nd2,u,,1")
    for files in ("g.parquet", "g?.csv"):
        total = evalregles.evaluate(files, predictions({}, {})).total
        assert (total.correct, total.total) == (0, 2)


@pytest.mark.parametrize(
    ("text", "values", "rule"),
    [
        ("id;a;b\n1;3,500;2.1", {"a": 3.5, "b": "2.1"}, {}),
        ("id;a;b\n1;1.234;2.5", {"a": 1.234, "b": 2.5}, {}),
        ("id,a,b\n1.0,-1,false", {"a": None, "b": None}, {"nulls": [-1, False]}),
    ],
)
def test_numbers_in_cells(text, values, rule):
    given = [{"id": 1, "donnees": values}]
    assert evalregles.evaluate(write("g.csv", text), given, {"document": rule}).total.correct == 2


def test_what_pandas_and_numpy_write():
    frame = pandas.DataFrame({"id": ["d1"], "a": pandas.Series([1.1], dtype="float32")})
    frame.to_parquet("p.parquet")
    assert [evalregles.evaluate(gold({"a": 1.1}), own).total.correct for own in (frame, "p.parquet")] == [
        1,
        1,
    ]
    assert evalregles.evaluate(gold({"a": ["xy"]}), write("p.csv", "id,a\nd1,['x' 'y']")).total.correct == 0


def test_rows_that_run_into_each_other():
    assert "row 2" in refusal(
        evalregles.evaluate, write("g.tsv", 'id\ta\nd1\t"Big\nd2\tscreen 24"'), EXPECTED
    )
    report = evalregles.evaluate(write("g.csv", "id,nom,total\nd1,line one\nline two,1\nd2,a,1"), EXPECTED)
    assert "too few cells" in report.warnings[0]


def test_merged_cells_and_formulas():
    workbook = openpyxl.Workbook()
    for row in ([], [None, "id", "a"], [None, "d1", "x"], [None, "d2"]):
        workbook.active.append(row)
    workbook.active.merge_cells("C3:C4")
    workbook.save("g.xlsx")
    assert evalregles.evaluate("g.xlsx", predictions({"a": "x"}, {"a": "x"})).total.correct == 2
    assert "formula in B2" in refusal(
        evalregles.evaluate, as_xlsx("g.xlsx", [["id", "a"], ["d1", "=1+1"]]), EXPECTED
    )


@pytest.mark.parametrize(("cell", "cause"), [("46309", "serial numbers"), ("14/10/2026", 'order = "DMY"')])
def test_a_date_that_a_spreadsheet_rewrote_is_named(cell, cause):
    files = write("g.csv", f"id,day\nd1,{cell}"), write("p.jsonl", predictions({"day": "2026-10-14"}))
    assert cause in cli(*files, "--format", "csv").stderr
