"""Report data without the documents' values, nor the keys that are data."""

import re
from collections.abc import Callable
from typing import Any, TypeVar

from msgspec import Struct, structs

from evalregles.base import jsonio
from evalregles.base.language import Message, say
from evalregles.base.spool import Spool
from evalregles.report.common import Details
from evalregles.rules.model import EVERY_KEY
from evalregles.scoring.rows import Error, FieldRows
from evalregles.scoring.system import ErrorSample, StoredRows

T = TypeVar("T")
REDACTED = "[redacted]"
# In report data, a value from a document sits only under these names.
VALUE_FIELDS = frozenset(
    {
        "expected",
        "predicted",
        "expected_normalised",
        "predicted_normalised",
        "baseline",
        "candidate",
        "detail",
        "value",
    }
)


class Counts(Struct):
    """Its `expected` and `predicted` are numbers of values."""


def without_values(part: T) -> T:
    if isinstance(part, list):
        return list(map(without_values, part))  # type: ignore[return-value]
    if isinstance(part, Details):
        systems = list(map(_stored_rows, part.systems))
        return Details(part.inputs, systems, part.slices, part.pattern_rows)  # type: ignore[return-value]
    if not isinstance(part, Struct) or isinstance(part, Counts):
        return part
    changes: dict[str, Any] = {}
    for name in part.__struct_fields__:
        value = getattr(part, name)
        if name in VALUE_FIELDS:
            changes[name] = _hidden(value)
        elif name == "differences_normalised":
            changes[name] = []
        elif name == "warnings":
            changes[name] = list(map(_warning, value))
        elif name in ("place", "predicted_place"):
            changes[name] = _place(value, part.path)  # type: ignore[attr-defined]
        elif isinstance(value, list | Struct):
            changes[name] = without_values(value)
    if isinstance(part, Error) and any(_is_in_a_map(row.path) for row in part.differences):
        changes["places"] = list(dict.fromkeys(row.path for row in part.differences))
    return structs.replace(part, **changes)  # type: ignore[type-var]


def _warning(text: str) -> str:
    """What passes for an unknown id may be a value, in a row that was cut in two."""
    if not isinstance(text, Message):  # from a stored report
        return re.sub(r"(?s)(?<=not in the gold, such as ).*", f"{REDACTED}.", text)
    if "such as {ids}" in text.template:
        return say(text.template, **text.values | {"ids": say("[redacted]")})
    return text


def _hidden(value: Any) -> str | None:
    return None if value is None else REDACTED


def _is_in_a_map(path: str | None) -> bool:
    return EVERY_KEY in (path or "").split(".")


def _place(place: str | None, path: str) -> str | None:
    return path if place is not None and _is_in_a_map(path) else place


def _stored_rows(rows: StoredRows) -> StoredRows:
    sample = ErrorSample({group: list(map(_error, lines)) for group, lines in rows.sample.lines.items()})
    documents, errors = _redacted(rows.documents, _documents), _redacted(rows.errors, _errors)
    right_values = _redacted(rows.right_values, _right_values)
    return StoredRows(rows.run_names, documents, errors, right_values, sample, rows.error_count)


def _redacted(spool: Spool | None, redact: Callable[[bytes], bytes]) -> Spool | None:
    return None if spool is None else Spool(map(redact, spool))


def _error(line: bytes) -> bytes:
    return jsonio.dumps(without_values(Error.decode(line)))


def _errors(block: bytes) -> bytes:
    return b"".join(_error(line) + b"\n" for line in block.splitlines())


def _documents(block: bytes) -> bytes:
    documents = jsonio.loads(block)
    return jsonio.dumps(
        documents | {"tags": {name: list(map(_hidden, v)) for name, v in documents["tags"].items()}}
    )


def _right_values(block: bytes) -> bytes:
    fields = FieldRows.decode(block)
    for rows in (rows for field in fields for rows in field.paths):
        rows.expected, rows.predicted = [REDACTED] * len(rows.documents), None
        if _is_in_a_map(rows.path):
            rows.places, rows.predicted_places = [rows.path] * len(rows.documents), None
    return jsonio.dumps(fields)
