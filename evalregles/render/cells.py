"""CSV as a spreadsheet expects it, with users' text kept as text."""

import csv
import io
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from evalregles.base import jsonio
from evalregles.base.language import Language
from evalregles.render.outline import visible

ROWS_AT_ONCE = 2000


def csv_chunks(rows: Iterable[Iterable[Any]], t: Language) -> Iterator[bytes]:
    """With a BOM, and `;` where the decimal mark is a comma."""
    buffer, rows = io.StringIO(), iter(rows)
    writer = csv.writer(buffer, delimiter=";" if t.french else ",")
    buffer.write("\ufeff")
    while chunk := list(islice(rows, ROWS_AT_ONCE)):
        writer.writerows(chunk)
        yield buffer.getvalue().encode()
        buffer.seek(0)
        buffer.truncate()


def name_cell(text: str | None) -> str:
    """A spreadsheet runs a cell that starts like a formula."""
    cell = visible(text or "")
    return "'" + cell if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def value_cell(value: Any) -> str:
    """As JSON, so that "01000" keeps its zero, "14/10/26" is not a date, and null is not ""."""
    text = jsonio.dumps(value).decode()
    return text if text.isprintable() else visible(text, as_json=True)


def number_cell(number: float | None, t: Language) -> str:
    return "" if number is None else repr(number).replace(".", "," if t.french else ".")
