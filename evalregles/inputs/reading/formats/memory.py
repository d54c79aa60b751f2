"""Records that Python already holds."""

from collections.abc import Callable, Iterator, Mapping, Set
from itertools import chain, islice
from typing import Any

from evalregles.base.problems import EvalreglesError, some
from evalregles.hooks.api import Record
from evalregles.inputs.reading.python_values import plain

ROWS_AT_ONCE = 10_000


def is_frame(data: object) -> bool:
    if (not hasattr(type(data), "columns") and not hasattr(type(data), "schema")) or is_model(data):
        return False  # without the import
    import narwhals as nw

    return isinstance(nw.from_native(data, pass_through=True), nw.DataFrame | nw.LazyFrame)


def is_model(data: object) -> bool:
    """One record, though a pydantic model can be iterated."""
    return not isinstance(data, type) and (
        hasattr(type(data), "model_dump") or hasattr(data, "__dataclass_fields__")
    )


def read_memory(data: Any, id_column: str | None) -> Iterator[Record]:
    if is_frame(data):
        return (Record(f"row {n}", row) for n, row in enumerate(_rows(data, id_column), 1))
    if is_model(data):
        is_a_record = hasattr(data, "attendu") or hasattr(data, "donnees")
        return iter([Record("the model", data, id=None if is_a_record else str(getattr(data, "id", 1)))])
    if isinstance(data, Mapping):
        return (Record(f'key "{key}"', values, id=str(key)) for key, values in data.items())
    return (Record(f"record {n}", record) for n, record in enumerate(data, 1))


def as_plain(
    records: Iterator[Record], in_table: bool, known_keys: Callable[[], Set[str]] = set
) -> Iterator[Record]:
    """A model's keys are its aliases, as in its JSON, unless its own names fit the known keys better."""
    head, by_alias = list(islice(records, 1)), True
    try:
        aliases, names = (
            keys_in([plain(r.data, in_table, choice) for r in head]) for choice in (True, False)
        )
        known = known_keys() if aliases != names else set()
        by_alias = len(aliases & known) >= len(names & known)
    except (TypeError, RecursionError):
        pass  # said below
    for record in chain(head, records):
        try:
            yield Record(
                record.where, plain(record.data, in_table, by_alias), record.problem, record.id, record.type
            )
        except TypeError as error:
            yield Record(record.where, record.data, str(error), record.id)
        except RecursionError:
            yield record  # too deep to be written too


def keys_in(value: Any) -> set[str]:
    """At any depth."""
    keys, pending = set[str](), [value]
    while pending:
        if type(value := pending.pop()) is dict:
            keys.update(value)
            pending += value.values()
        elif type(value) is list:
            pending += value
    return keys


def _rows(data: Any, id_column: str | None) -> Iterator[dict[str, Any]]:
    import narwhals as nw

    if nw.dependencies.is_pandas_like_dataframe(data):
        data = _with_its_index(data, id_column)
    frame = nw.from_native(data)
    frame = frame.collect() if isinstance(frame, nw.LazyFrame) else frame
    narrow = {name: dtype for name, dtype in frame.schema.items() if "Float32" in repr(dtype)}
    for start in range(0, len(frame), ROWS_AT_ONCE):
        for row in frame[start : start + ROWS_AT_ONCE].iter_rows(named=True):
            yield row | {name: _narrowed(row[name], dtype) for name, dtype in narrow.items()}


def _with_its_index(frame: Any, id_column: str | None) -> Any:
    """The index is the id when no column is, unless it is pandas' own 0, 1, 2…"""
    names = list(map(str, frame.columns))
    if len(set(names)) < len(names):
        raise EvalreglesError(f"Two columns of the frame have one name, among {some(names)}. Rename one.")
    frame, index = frame.set_axis(names, axis=1), frame.index
    if id_column is None or id_column in names:
        return frame
    if id_column in index.names:
        return frame.reset_index(id_column)
    is_default = type(index).__name__ == "RangeIndex" and (index.start, index.step) == (0, 1)
    return frame.reset_index(names=id_column) if index.names == [None] and not is_default else frame


def _narrowed(value: Any, dtype: Any) -> Any:
    """A frame gives its float32 as Python floats, and only its schema tells them from others."""
    import numpy as np

    if type(value) is dict and hasattr(dtype, "fields"):
        return {field.name: _narrowed(value[field.name], field.dtype) for field in dtype.fields}
    if type(value) is list and hasattr(dtype, "inner"):
        has_rows = len(getattr(dtype, "shape", ())) > 1
        return [_narrowed(item, dtype if has_rows and type(item) is list else dtype.inner) for item in value]
    return np.float32(value) if type(value) is float and repr(dtype) == "Float32" else value
