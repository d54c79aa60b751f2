import datetime as dt
import re
import zipfile

import openpyxl
import pytest
import xlsxwriter

import evalregles
from evalregles.inputs.reading.formats import sheet_xml
from support import predictions, refusal

SHEET = "xl/worksheets/sheet1.xml"


def column(*cells, number_format="General", **options):
    """A workbook whose field `a` holds these cells. A pair is a formula and its stored result."""
    with xlsxwriter.Workbook("g.xlsx", options) as workbook:
        sheet, style = workbook.add_worksheet(), workbook.add_format({"num_format": number_format})
        sheet.write_row(1, 1, ["id", "a"])
        for n, cell in enumerate(cells, 1):
            sheet.write(n + 1, 1, f"d{n}")
            value, *result = cell if isinstance(cell, tuple) else [cell]
            sheet.write(n + 1, 2, value, style, *result)


def edit(part, pattern, replacement):
    with zipfile.ZipFile("g.xlsx") as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    text, count = re.subn(pattern, replacement, parts[part].decode())
    assert count
    with zipfile.ZipFile("g.xlsx", "w") as archive:
        for name, content in (parts | {part: text}).items():
            archive.writestr(name, content)


def as_saved_by_libreoffice():
    edit("xl/workbook.xml", "<fileVersion [^>]*>", '<fileVersion appName="Calc"/>')
    edit("xl/workbook.xml", "<calcPr [^>]*>", "")


def values(**settings):
    """The cells of `a`, as text."""
    rules = {"gold": settings, "document": {"normalise": []}}
    report = evalregles.evaluate("g.xlsx", predictions(*[{"a": "?"}] * 20), rules)
    return [row["expected"] for row in report.rows("differences")]


def test_early_dates_from_libreoffice():
    # The serial numbers are those that LibreOffice 7.4 writes for these dates.
    dates = {
        -115858: "1582-10-15",
        -54590: "1750-07-14",
        -5416: "1885-03-02",
        -5415.5625: "1885-03-02T10:30:00",
        -1: "1899-12-29",
        1: "1899-12-31",
        2: "1900-01-01",
        59: "1900-02-27",
        60: "1900-02-28",
        61: "1900-03-01",
        0.4375: "10:30:00",
    }
    column(*dates, number_format="yyyy-mm-dd hh:mm")
    as_saved_by_libreoffice()
    assert values() == list(dates.values())


def test_early_dates_counted_from_1904():
    column(-1, 1, number_format="yyyy-mm-dd", date_1904=True)
    as_saved_by_libreoffice()
    assert values() == ["1903-12-31", "1904-01-02"]


@pytest.mark.parametrize("serial", [-146086, -0.25, -1e6])
def test_a_julian_date_or_a_negative_time_is_refused(serial):
    column(serial, number_format="yyyy-mm-dd")
    as_saved_by_libreoffice()
    assert "C3 holds" in refusal(values)


def test_an_early_date_from_another_program_is_refused():
    column(dt.time(0, 0), dt.date(1885, 3, 2), number_format="yyyy-mm-dd")
    assert "C4 holds" in refusal(values)


@pytest.mark.parametrize("formula", ["=1+1", "{=SUM(1,1)}", ("=1+1", "")])
def test_an_uncomputed_formula_is_refused(formula):
    column(5, formula)
    assert "formula in C4" in refusal(values)


@pytest.mark.parametrize("prefix", ["", "x:"])
@pytest.mark.parametrize("block", range(200, 260, 7))
def test_a_formula_is_found_however_the_xml_is_cut_or_prefixed(monkeypatch, block, prefix):
    monkeypatch.setattr(sheet_xml, "BLOCK", block)
    column(*range(9), "=1+1")
    if prefix:
        edit(SHEET, r"<(/?)(?=\w)", r"<\1x:")
        edit(SHEET, "xmlns=", "xmlns:x=")
    assert "formula in C12" in refusal(values)


def test_a_formula_is_looked_for_in_the_sheet_that_is_read():
    with xlsxwriter.Workbook("g.xlsx") as workbook:
        for name, cell in [("first", "=1+1"), ("second", 2)]:
            sheet = workbook.add_worksheet(name)
            sheet.write_column(0, 0, ["id", "d1"])
            sheet.write_column(0, 1, ["a", cell])
    edit("xl/workbook.xml", "(<sheet [^>]*>)(<sheet [^>]*>)", r"\2\1")
    assert values(sheet="second") == ["2"]
    assert "formula in B2" in refusal(values, sheet="first")


def test_a_computed_zero_is_read():
    column(("=1-1", 0))
    as_saved_by_libreoffice()
    assert values() == ["0"]
    column(("=1-1", 0), ("=1+1", 2))
    assert values() == ["0", "2"]


def test_numbers_have_the_fifteen_digits_that_a_spreadsheet_shows():
    column(("=1.1*3", 1.1 * 3), ("=4.35*100", 4.35 * 100), 0.123456789012345, 1234567890123456, -2.5)
    assert values() == ["3.3", "435", "0.123456789012345", "1234567890123456", "-2.5"]


def with_far_cell(sheet, value):
    workbook = openpyxl.Workbook()
    workbook.active.title = "notes"
    table = workbook.create_sheet("table")
    table.append(["id", "a"])
    table.append(["d1", "x"])
    workbook[sheet]["A1"] = workbook[sheet]["A1"].value or "Read me"
    workbook[sheet]["XFD1048576"] = value
    workbook[sheet]["XFD1048576"].number_format = "0.00"
    workbook.save("g.xlsx")


@pytest.mark.parametrize("settings", [{}, {"sheet": "table"}])
@pytest.mark.parametrize(("sheet", "value"), [("notes", None), ("notes", 1), ("table", None)])
def test_a_far_cell_that_is_empty_or_in_another_sheet_does_no_harm(sheet, value, settings):
    with_far_cell(sheet, value)
    assert values(**settings) == ["x"]


def test_a_far_value_is_refused_whatever_the_sheet_declares():
    with_far_cell("table", 1)
    edit("xl/worksheets/sheet2.xml", "<dimension [^>]*>", "")
    assert '"table" reaches the cell XFD1048576' in refusal(values)
