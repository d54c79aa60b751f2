"""Parquet files, one record a row. Needs the extra `parquet`."""

import json
from collections.abc import Callable, Iterator
from typing import Any

from evalregles import EvalreglesError, Reader, Record, Source, hookimpl

UNNAMED_INDEX = "__index_level_0__"


def read(source: Source) -> Iterator[Record]:
    try:
        from pyarrow.parquet import ParquetFile
    except ImportError:
        raise EvalreglesError(f"{source.name}: Parquet needs pyarrow. Run `pip install pyarrow`.") from None
    file = ParquetFile(source.binary(), arrow_extensions_enabled=True)
    schema, id_column = file.schema_arrow, source.id_column
    convert = _object_converter(schema) or dict
    lacks_id = id_column is not None and id_column not in schema.names
    numbering = _range_index(schema, id_column) if lacks_id else None
    batches = file.iter_batches(batch_size=1000, use_threads=False)
    rows = (row for batch in batches for row in batch.to_pylist(maps_as_pydicts="strict"))
    for number, row in enumerate(rows):
        index = row.pop(UNNAMED_INDEX, numbering[number] if numbering else None)
        values = convert(row)
        if lacks_id and index is not None:
            values[id_column] = index
        yield Record(f"row {number + 1}", values)


def _range_index(schema: Any, id_column: str | None) -> range | None:
    """pandas stores evenly spaced ids as three numbers. Its own 0, 1, 2… is no id."""
    for index in (schema.pandas_metadata or {}).get("index_columns", ()):
        if isinstance(index, dict) and index["kind"] == "range":
            is_default = (index["name"], index["start"], index["step"]) == (None, 0, 1)
            if index["name"] in (id_column, None) and not is_default:
                return range(index["start"], index["stop"], index["step"])
    return None


def _converter(arrow_type: Any) -> Callable[[Any], Any] | None:
    """For what `to_pylist` loses: that a float is narrow, or that a text is JSON."""
    import numpy as np
    import pyarrow as pa

    if arrow_type == pa.float32() or arrow_type == pa.float16():
        return np.float32 if arrow_type == pa.float32() else np.float16
    if isinstance(arrow_type, pa.JsonType):
        return json.loads
    if pa.types.is_struct(arrow_type):
        return _object_converter(arrow_type)
    if pa.types.is_dictionary(arrow_type):
        return _converter(arrow_type.value_type)
    if pa.types.is_map(arrow_type):
        item = _converter(arrow_type.item_type)
        return item and (lambda entries: {key: None if v is None else item(v) for key, v in entries.items()})
    inner = _converter(arrow_type.value_type) if hasattr(arrow_type, "value_type") else None
    return inner and (lambda items: [None if item is None else inner(item) for item in items])


def _object_converter(fields: Any) -> Callable[[Any], Any] | None:
    inner = {field.name: convert for field in fields if (convert := _converter(field.type))}
    if not inner:
        return None
    return lambda row: (
        row | {key: convert(row[key]) for key, convert in inner.items() if row.get(key) is not None}
    )


@hookimpl
def evalregles_readers() -> list[Reader]:
    return [Reader("parquet", "Parquet, one record a row", read, extensions=[".parquet"], table=True)]
