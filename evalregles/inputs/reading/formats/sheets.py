"""Spreadsheets."""

import datetime as dt
import zipfile
from collections.abc import Iterable, Iterator
from functools import cache, partial
from typing import Any

from python_calamine import CalamineWorkbook

from evalregles.base import limits
from evalregles.base.language import say
from evalregles.base.problems import EvalreglesError, did_you_mean, some
from evalregles.hooks.api import Record
from evalregles.inputs.reading.file import FileSource
from evalregles.inputs.reading.formats.sheet_xml import WorkbookXml
from evalregles.inputs.reading.formats.tables import TITLE_ROWS, find_header, records

EXACT_INTEGERS = 2**53
DATES_AND_TIMES = frozenset([dt.date, dt.datetime, dt.time])
FIRST_SURE_DAY = "1900-03-01"  # programs agree on serial numbers from this day on
FIRST_GREGORIAN_DAY = dt.datetime(1582, 10, 15)  # LibreOffice shows earlier days in the Julian calendar


def read_sheet(source: FileSource) -> Iterator[Record]:
    with zipfile.ZipFile(source.binary()) as archive:
        parts = archive.infolist()
        if limits.expands_too_much(sum(p.compress_size for p in parts), sum(p.file_size for p in parts)):
            raise EvalreglesError(f"{source.name}: {limits.TOO_EXPANDED}.")
        workbook, xml = CalamineWorkbook.from_filelike(source.binary()), WorkbookXml(archive)
        sheet = _chosen_sheet(workbook, xml, source)
        if cell := xml.uncomputed_formula(sheet.name):
            raise EvalreglesError(
                f"{source.name}: the formula in {cell} has never been computed. Open the file in a "
                "spreadsheet, recalculate it (Ctrl+Shift+F9 in LibreOffice) and save it, or write the value "
                "itself."
            )
        yield from records(enumerate(_unmerged(sheet, _rows(sheet, xml, source.name)), 1), source)


def _rows(sheet: Any, xml: WorkbookXml, file: str) -> Iterator[list[Any]]:
    early_serials = cache(partial(xml.early_serials, sheet.name))
    for number, row in enumerate(sheet.iter_rows(preserve_errors=True) if sheet.start else ()):
        cells = list(map(_cell, row))
        if not DATES_AND_TIMES.isdisjoint(map(type, cells)):
            for column, value in enumerate(cells):
                if type(value) in DATES_AND_TIMES:
                    early = early_serials().get((number, column + sheet.start[1]))
                    cells[column] = _iso(_early_date(*early, xml, file) if early else value)
        yield cells


def _cell(value: Any) -> Any:
    """A time or an early date is left as it is: the library gives a time for any date before 1900."""
    if type(value) is str:
        return value
    if type(value) is float:
        if not value.is_integer():
            value = float(f"{value:.15g}")  # a spreadsheet shows 15 digits: =1.1*3 is 3.3
        return int(value) if value.is_integer() and abs(value) <= EXACT_INTEGERS else value
    if isinstance(value, dt.date):
        text = _iso(value)
        return text if text >= FIRST_SURE_DAY else value
    return value if isinstance(value, int | dt.time) else str(value)


def _iso(value: dt.date | dt.time) -> str:
    return value.isoformat().removesuffix("T00:00:00")


def _early_date(cell: str, serial: float, xml: WorkbookXml, file: str) -> dt.datetime:
    """Excel has no such dates, and the programs that write them count from different days."""
    origin = dt.datetime(1904, 1, 1) if xml.counts_from_1904 else dt.datetime(1899, 12, 30)
    if not xml.is_libreoffice or -1 < serial < 0 or serial < (FIRST_GREGORIAN_DAY - origin).days:
        raise EvalreglesError(
            f"{file}: {cell} holds a negative time, or a date so early that programs disagree on its day. "
            "Store it as text, such as 1885-03-02."
        )
    return origin + dt.timedelta(milliseconds=round(serial * 86_400_000))


def _unmerged(sheet: Any, rows: Iterable[list[Any]]) -> Iterator[list[Any]]:
    """A cell merged down several rows shows its value in each."""
    starts: dict[int, list[tuple[int, int]]] = {}
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        starts.setdefault(top, []).append((left - sheet.start[1], bottom))
    carried: list[tuple[int, int, Any]] = []
    for number, row in enumerate(rows):
        carried = [(column, last, value) for column, last, value in carried if last >= number]
        for column, _, value in carried:
            row[column] = value
        carried += [
            (column, last, row[column]) for column, last in starts.get(number, ()) if 0 <= column < len(row)
        ]
        yield row


def _chosen_sheet(workbook: CalamineWorkbook, xml: WorkbookXml, source: FileSource) -> Any:
    names, wanted = workbook.sheet_names, source.options.sheet
    corner_past_limit = cache(xml.corner_past_limit)

    def load(name: str) -> Any:
        # The library holds a whole sheet in memory, with the empty cells between its values.
        if corner := corner_past_limit(name):
            raise EvalreglesError(
                f'{source.name}: the sheet "{name}" reaches the cell {corner}, past the limit of '
                f"{limits.SHEET_CELLS:,} cells. Delete the stray rows and columns."
            )
        return workbook.get_sheet_by_name(name, load_merged_cells=True)

    if wanted is not None:
        name = names[wanted - 1] if isinstance(wanted, int) and wanted <= len(names) else str(wanted)
        if name not in names:
            raise EvalreglesError(
                f'{source.name}: no sheet "{name}", only {some(names)}.{did_you_mean(name, names)}'
            )
        return load(name)
    if len(names) == 1:
        return load(names[0])
    too_large = list(filter(corner_past_limit, names))
    tables = [
        sheet
        for sheet in (load(name) for name in names if name not in too_large)
        if find_header(sheet.to_python(nrows=TITLE_ROWS), source.id_column) is not None
    ]
    if len(tables) > 1:
        raise EvalreglesError(
            f"{source.name}: the sheets {some(sheet.name for sheet in tables)} all hold a table. "
            "Name one in `sheet`."
        )
    sheet = tables[0] if tables else load((too_large or names)[0])
    source.warnings.append(
        say('{file}: only the sheet "{name}" was read.', file=source.name, name=sheet.name)
    )
    return sheet
