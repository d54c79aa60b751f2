"""One table of a report as CSV, JSON Lines or Parquet."""

import io
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from itertools import chain, islice
from operator import call
from typing import Any

from evalregles.base import jsonio
from evalregles.base.language import Language
from evalregles.render.cells import ROWS_AT_ONCE, csv_chunks, name_cell, number_cell, value_cell
from evalregles.report.tables import ColumnType, Table

ROW_GROUP = 50_000


def render_table(table: Table, table_format: str, lang: str) -> Iterator[bytes]:
    if table_format == "csv":
        return _csv(table, Language(lang))
    return _json_lines(table) if table_format == "jsonl" else _parquet(table)


def _csv(table: Table, t: Language) -> Iterator[bytes]:
    name, number = lru_cache(4096)(name_cell), partial(number_cell, t=t)
    writers: dict[ColumnType, Callable[[Any], str]] = {
        "text": name,
        "integer": number,
        "number": number,
        "value": lambda value: "" if value is None else value_cell(value),
        "tag": lambda tag: name(tag) if tag is None or type(tag) is str else value_cell(tag),
    }
    columns = [writers[column_type] for column_type in table.columns.values()]
    return csv_chunks(
        chain([map(name_cell, table.columns)], (map(call, columns, row) for row in table.rows)), t
    )


def _json_lines(table: Table) -> Iterator[bytes]:
    while rows := list(islice(table.rows, ROWS_AT_ONCE)):
        yield b"".join(jsonio.dumps(dict(zip(table.columns, row))) + b"\n" for row in rows)


def _parquet(table: Table) -> Iterator[bytes]:
    """A column has one type, so values are JSON texts there."""
    import pyarrow as pa
    from pyarrow.parquet import ParquetWriter

    types = {"integer": pa.int64(), "number": pa.float64()}
    schema = pa.schema(
        [(_parquet_cell("text", name), types.get(kind, pa.string())) for name, kind in table.columns.items()]
    )
    sink = io.BytesIO()
    with ParquetWriter(sink, schema) as writer:
        while rows := list(islice(table.rows, ROW_GROUP)):
            columns = zip(table.columns.values(), zip(*rows))
            writer.write_table(
                pa.table(
                    [[_parquet_cell(kind, cell) for cell in cells] for kind, cells in columns], schema=schema
                )
            )
    yield sink.getvalue()


def _parquet_cell(column_type: ColumnType, cell: Any) -> Any:
    if cell is None or column_type in ("integer", "number"):
        return cell
    if column_type == "value" or type(cell) is not str:
        return jsonio.dumps(cell).decode()
    return cell if cell.isascii() else cell.encode(errors="backslashreplace").decode()  # a lone surrogate
