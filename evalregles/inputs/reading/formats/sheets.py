"""Spreadsheets."""

import datetime
import re
import zipfile
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from python_calamine import CalamineWorkbook

from evalregles.base import limits
from evalregles.base.language import say
from evalregles.base.problems import EvalreglesError, did_you_mean, some
from evalregles.hooks.api import Record
from evalregles.inputs.reading.file import FileSource
from evalregles.inputs.reading.formats.tables import TITLE_ROWS, find_header, records

EXACT_INTEGERS = 2**53
UNCOMPUTED = re.compile(rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')


def read_sheet(source: FileSource) -> Iterator[Record]:
    with zipfile.ZipFile(source.binary()) as archive:
        _check_size(archive, source.name)
        workbook = CalamineWorkbook.from_filelike(source.binary())
        sheet = _chosen_sheet(workbook, source)
        _check_formulas(archive, workbook.sheet_names.index(sheet.name) + 1, source.name)
    rows = sheet.iter_rows(preserve_errors=True) if sheet.start else ()
    return records(enumerate(_unmerged(sheet, (list(map(_cell, row)) for row in rows)), 1), source)


def _unmerged(sheet: Any, rows: Iterable[list[Any]]) -> Iterator[list[Any]]:
    """A cell merged down several rows shows its value in each."""
    starts: dict[int, list[tuple[int, int]]] = {}
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        starts.setdefault(top, []).append((left - sheet.start[1], bottom))
    carried: list[tuple[int, int, Any]] = []
    for number, row in enumerate(rows):
        carried = [entry for entry in carried if entry[1] >= number]
        for column, _, value in carried:
            row[column] = value
        carried += [
            (column, last, row[column]) for column, last in starts.get(number, ()) if 0 <= column < len(row)
        ]
        yield row


def _chosen_sheet(workbook: CalamineWorkbook, source: FileSource) -> Any:
    names, wanted = workbook.sheet_names, source.options.sheet
    load = partial(workbook.get_sheet_by_name, load_merged_cells=True)
    if wanted is not None:
        name = names[wanted - 1] if isinstance(wanted, int) and wanted <= len(names) else str(wanted)
        if name not in names:
            raise EvalreglesError(
                f'{source.name}: no sheet "{name}", only {some(names)}.{did_you_mean(name, names)}'
            )
        return load(name)
    if len(names) == 1:
        return load(names[0])
    tables = [
        sheet
        for sheet in map(load, names)
        if find_header(sheet.to_python(nrows=TITLE_ROWS), source.id_column) is not None
    ]
    if len(tables) > 1:
        raise EvalreglesError(
            f"{source.name}: the sheets {some(sheet.name for sheet in tables)} all hold a table. "
            "Name one in `sheet`."
        )
    sheet = tables[0] if tables else load(names[0])
    source.warnings.append(
        say('{file}: only the sheet "{name}" was read.', file=source.name, name=sheet.name)
    )
    return sheet


def _cell(value: Any) -> Any:
    if type(value) is float:
        return int(value) if value.is_integer() and abs(value) <= EXACT_INTEGERS else value
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat().removesuffix("T00:00:00")
    return value if isinstance(value, str | int) else str(value)


def _check_size(archive: zipfile.ZipFile, name: str) -> None:
    """The library holds a whole sheet in memory, empty cells included."""
    parts = archive.infolist()
    if limits.expands_too_much(sum(p.compress_size for p in parts), sum(p.file_size for p in parts)):
        raise EvalreglesError(f"{name}: {limits.TOO_EXPANDED}.")
    for part in (part for part in parts if "worksheets/" in part.filename):
        with archive.open(part) as file:
            corner = re.search(rb'dimension ref="\w+:([A-Z]+)(\d+)"', file.read(4096))
        if corner:
            width = sum((letter - 64) * 26**power for power, letter in enumerate(corner[1][::-1]))
            if width * int(corner[2]) > limits.SHEET_CELLS:
                raise EvalreglesError(
                    f"{name}: a sheet reaches the cell {(corner[1] + corner[2]).decode()}, past the limit of "
                    f"{limits.SHEET_CELLS:,} cells. Delete the stray rows and columns."
                )


def _check_formulas(archive: zipfile.ZipFile, number: int, name: str) -> None:
    """A formula that a program wrote has no value yet, and would be read as an empty cell."""
    if (part := f"xl/worksheets/sheet{number}.xml") not in archive.namelist():
        return
    with archive.open(part) as file:
        for block in iter(partial(file.read, 2**22), b""):
            if b"</f>" in block and (cell := UNCOMPUTED.search(block)):
                raise EvalreglesError(
                    f"{name}: the formula in {cell[1].decode()} has never been computed. "
                    "Open the file in a spreadsheet and save it, or write the value itself."
                )
