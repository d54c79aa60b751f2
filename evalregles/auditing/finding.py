"""One thing that the audit has to say."""

from typing import Any, Literal

from msgspec import Struct

from evalregles.rules.model import Loss
from evalregles.scoring.tally import PathKey

EXAMPLES = 3

# Stored reports may hold the last two.
FindingKind = Literal[
    "blind", "example", "unused", "unread", "idle", "unprobed", "ruling", "collision", "optional"
]
Level = Literal["error", "review", "note"]


class Example(Struct, omit_defaults=True):
    expected: Any
    predicted: Any
    id: str | None = None
    note: str | None = None


class Points(Struct):
    """Differences of two ratios, so 0.02 is two points."""

    accuracy: float
    f1: float


class Finding(Struct):
    kind: FindingKind
    level: Level
    type: str | None
    field: str | None
    path: str | None
    message: str
    examples: list[Example]
    loss: Loss | None = None
    """What passes as equal, in a `blind` finding."""
    settings: list[str] = []
    """The steps or keys that let it pass."""
    points: Points | None = None
    """What those settings are worth in the ledger, for this field."""
    toml: str | None = None
    """What signs for it."""
    signed: str | None = None
    """The reason given, once it is signed for. Its level is then `note`."""


def finding(
    kind: FindingKind, where: PathKey, message: str, *examples: Example, level: Level = "note"
) -> Finding:
    field, path = (where.path[0], ".".join(where.path)) if where.path else (None, None)
    return Finding(kind, level, where.type, field, path, message, list(examples))
