"""One thing that the audit has to say."""

from typing import Literal

from msgspec import Struct

from evalregles.measures.patterns import Example
from evalregles.rules.model import FieldPath

Kind = Literal["blind", "example", "unused", "collision", "unread", "idle", "optional", "unprobed"]
Where = tuple[str | None, FieldPath]


class Finding(Struct):
    kind: Kind
    level: Literal["error", "note"]
    type: str | None
    field: str | None
    path: str | None
    message: str
    examples: list[Example]


def finding(kind: Kind, where: Where, message: str, *examples: Example, is_error: bool = False) -> Finding:
    document_type, path = where
    field, dotted = (path[0], ".".join(path)) if path else (None, None)
    return Finding(
        kind, "error" if is_error else "note", document_type, field, dotted, message, list(examples)
    )
