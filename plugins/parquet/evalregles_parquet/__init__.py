"""Parquet files, one record a row. Needs the extra `parquet`."""

from collections.abc import Iterator
from typing import Any

from evalregles import EvalreglesError, Reader, Record, Source, hookimpl


def read(source: Source) -> Iterator[Record]:
    try:
        from pyarrow.parquet import ParquetFile
    except ImportError:
        raise EvalreglesError(f"{source.name}: Parquet needs pyarrow. Run `pip install pyarrow`.") from None
    batches = ParquetFile(source.binary()).iter_batches(batch_size=1000)
    rows = (row for batch in batches for row in _widened(batch).to_pylist(maps_as_pydicts="strict"))
    for number, row in enumerate(rows, 1):
        row.pop("__index_level_0__", None)  # pandas' own row numbers
        yield Record(f"row {number}", row)


def _widened(batch: Any) -> Any:
    """32-bit floats go through their text, or 1.1 would become 1.100000023841858."""
    for number, column in enumerate(batch.columns):
        if column.type == "float":
            batch = batch.set_column(number, batch.schema.names[number], column.cast("string").cast("double"))
    return batch


@hookimpl
def evalregles_readers() -> list[Reader]:
    return [Reader("parquet", "Parquet, one record a row", read, extensions=[".parquet"], table=True)]
