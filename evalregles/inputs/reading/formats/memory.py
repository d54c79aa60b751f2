"""Records that Python already holds."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from evalregles.base.problems import EvalreglesError, some
from evalregles.hooks.api import Record


def is_frame(data: object) -> bool:
    return hasattr(data, "columns") and hasattr(data, "to_dict")


def read_memory(data: Iterable[Any], id_column: str | None) -> Iterator[Record]:
    if is_frame(data):
        return (Record(f"row {n}", row) for n, row in enumerate(_rows(data, id_column), 1))
    if isinstance(data, Mapping):
        return (Record(f'key "{key}"', values, id=str(key)) for key, values in data.items())
    return (Record(f"record {n}", record) for n, record in enumerate(data, 1))


def _rows(frame: Any, id_column: str | None) -> Iterator[dict[str, Any]]:
    if id_column is not None and id_column not in frame.columns and frame.index.name == id_column:
        frame = frame.reset_index()
    names = list(map(str, frame.columns))
    if len(set(names)) < len(names):
        raise EvalreglesError(f"Two columns of the frame have one name, among {some(names)}. Rename one.")
    # Through their text, or 1.1 would widen to 1.100000023841858.
    narrow = [name for name, kind in frame.dtypes.items() if str(kind) == "float32"]
    frame = frame.astype(dict.fromkeys(narrow, str)).astype(dict.fromkeys(narrow, float)) if narrow else frame
    cells = frame.astype(object).where(frame.notna(), None)
    return (dict(zip(names, row)) for row in cells.itertuples(index=False, name=None))
