"""Tables: finding the header, and turning the rows under it into records."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise
from typing import Any

from evalregles.base import limits
from evalregles.base.language import say
from evalregles.base.problems import EvalreglesError, some
from evalregles.hooks.api import Record
from evalregles.inputs.reading.file import FileSource

DELIMITERS = ",;\t|"
# A row just past the limit fails alone; a longer one stops the run.
LONGEST_LINE = limits.RECORD_BYTES * 5 // 4
TITLE_ROWS = 50  # how far down the header may be
CUT_ROW = ("…",)  # stands for a last line that ends inside quotes
PAST_THE_END = 0, ()

Rows = Iterable[tuple[int, Sequence[Any]]]


def read_csv(source: FileSource) -> Iterator[Record]:
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    lines = _lines(source)
    head = list(islice(lines, TITLE_ROWS))
    announced = re.fullmatch(r'"?sep=(.)"?(?:\r?\n|\r)', head[0]) if head else None
    if announced:
        head[0] = "\n"
    delimiter = source.options.delimiter or (announced[1] if announced else None)
    delimiter = delimiter or max(DELIMITERS, key=lambda mark: _fit(head, mark, source.id_column))
    source.decimal = "," if delimiter == ";" else "."
    header = _header(list(csv.reader(head, delimiter=delimiter)), source.id_column)[1]
    spaced = len(header) > 1 and all(cell.startswith(" ") for cell in header[1:])
    rows = csv.reader(chain(head, lines), delimiter=delimiter, strict=True, skipinitialspace=spaced)
    return records(_numbered(rows, source.name, delimiter), source)


def _lines(source: FileSource) -> Iterator[str]:
    text = source.text(newline="")  # a line break inside quotes stays as it is
    while line := text.readline(LONGEST_LINE):
        if len(line) == LONGEST_LINE:
            raise EvalreglesError(f"{source.name}: {limits.TOO_LONG}.")
        yield line


def _fit(lines: list[str], delimiter: str, id_column: str | None) -> tuple[bool, int]:
    """Whether this delimiter gives a header, then how many columns."""
    rows = list(csv.reader(lines, delimiter=delimiter))
    position, header = _header(rows, id_column)
    return position is not None, len(header) or max(map(len, rows), default=0)


def _numbered(reader: Any, name: str, delimiter: str) -> Rows:
    number = lines_read = 0
    try:
        for row in reader:
            # Tabs are seldom quoted, so such a cell is several rows between two stray quotes.
            if delimiter == "\t" and any("\t" in cell and "\n" in cell for cell in row):
                raise csv.Error("a cell holds tabs and line breaks")
            number, lines_read = number + 1, reader.line_num
            yield number, row
    except csv.Error as error:
        if "end of data" in str(error) and reader.line_num == lines_read + 1:
            yield number + 1, CUT_ROW
            return
        cause = limits.TOO_LONG if "limit" in str(error) else f"a quote is unclosed or misplaced ({error})"
        raise EvalreglesError(
            f"{name}, row {number + 1}: {cause}. The rows after it cannot be told apart."
        ) from error


def find_header(rows: Sequence[Sequence[Any]], id_column: str | None) -> int | None:
    """The row that holds the id column. With no id, the first well-filled one with a row right under it."""
    wanted = (id_column or "id").casefold()
    holders = [n for n, row in enumerate(rows) if wanted in (_name(cell).casefold() for cell in row)]
    # A title may mention an id too: "Batch, ID, 42".
    holders.sort(key=lambda n: any(_name(cell).isdecimal() for cell in rows[n]))
    if not holders and id_column is None:
        widths = [sum(not _is_blank(cell) for cell in row) for row in rows]
        holders = [n for n, width in enumerate(widths) if 2 * width > max(widths)]
        holders = [n for n in holders if n + 1 < len(rows) and rows[n + 1]] or holders
    return holders[0] if holders else None


def _header(rows: Sequence[Sequence[Any]], id_column: str | None) -> tuple[int | None, Sequence[Any]]:
    position = find_header(rows, id_column)
    return position, () if position is None else rows[position]


def records(numbered: Rows, source: FileSource) -> Iterator[Record]:
    rows = iter(numbered)
    head = list(islice(rows, TITLE_ROWS))
    cells = [row for _, row in head]
    position, header = _header(cells, source.id_column)
    if position is None and (fullest := _header(cells, None)[1]):
        raise EvalreglesError(
            f'{source.name}: no row has a column "{source.id_column}". The likeliest header is '
            f'{some(map(_name, fullest))}. Name the column in `id`, or set `join = "position"`.'
        )
    names = _column_names(header, source)
    body = _filled_rows(chain(head[(position or 0) + 1 :], rows), header, keeps_gaps=source.id_column is None)
    has_unnamed, short_rows = False, list[int]()
    for count, ((number, row), following) in enumerate(pairwise(chain(body, [PAST_THE_END]))):
        if row is CUT_ROW:
            yield Record(f"row {number}", problem="a quote is unclosed: the file seems cut short")
            continue
        record = Record(f"row {number}", {name: None if c == "" else c for name, c in zip(names, row)})
        has_unnamed = not _is_blank(record.data.pop("", None)) or has_unnamed
        if not all(map(_is_blank, row[len(names) :])):
            record.problem = f"the row has more cells than the header's {len(names)}: a cell lacks its quotes"
        if missing := list(filter(None, names[len(row) :])):
            # Empty cells at the end are often left out, but a last row that alone lacks some was cut.
            if count and following is PAST_THE_END and not short_rows:
                record.problem = "the last row has too few cells: the file seems cut short"
            else:
                short_rows.append(number)
            record.data |= dict.fromkeys(missing)
        yield record
    if has_unnamed:
        source.warnings.append(say("{file}: a column has no name, and was left unread.", file=source.name))
    if short_rows:
        template = "{file}: the rows {rows} have too few cells. The missing ones were read as empty."
        source.warnings.append(say(template, file=source.name, rows=some(short_rows, 5)))


def _filled_rows(rows: Rows, header: Sequence[Any], keeps_gaps: bool) -> Rows:
    """Under `join = "position"`, a row of empty cells between two others is a record."""
    gaps: list[tuple[int, Sequence[Any]]] = []
    for number, row in rows:
        if not all(map(_is_blank, row)):
            if row != header:
                yield from gaps
                yield number, row
            gaps.clear()
        elif keeps_gaps and len(row) == len(header):
            gaps.append((number, row))


def _column_names(header: Sequence[Any], source: FileSource) -> list[str]:
    names = list(map(_name, header))
    for wanted in (source.id_column or "id", source.options.type_column):
        if wanted and wanted not in names:
            names = [wanted if name.casefold() == wanted.casefold() else name for name in names]
    seen: set[str] = set()
    for name in filter(None, names):
        if name in seen:
            raise EvalreglesError(f'{source.name}: two columns are named "{name}". Rename one.')
        seen.add(name)
    return names


def _name(cell: object) -> str:
    return "" if cell is None else unicodedata.normalize("NFC", str(cell)).strip().strip("\ufeff\u200b")


def _is_blank(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())
