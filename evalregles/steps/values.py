"""What a chain may leave of a scalar, chosen so that Python's `==` is the verdict."""

from decimal import Decimal
from enum import Enum
from typing import Any

from evalregles.base.jsonio import Opaque
from evalregles.hooks.api import Quantity


class Truth(Enum):
    """Stands for a boolean, which would otherwise equal 1 or 0."""

    FALSE = False
    TRUE = True


class Reading(Opaque):
    """A plugin's own result. It equals no value as written, and no list or object."""

    __slots__ = ("value",)

    def __init__(self, value: Any) -> None:
        self.value = value

    def __eq__(self, other: object) -> bool:
        return type(other) is Reading and type(self.value) is type(other.value) and self.value == other.value

    def __hash__(self) -> int:
        return hash(self.value)

    def __str__(self) -> str:
        value = self.value
        if isinstance(value, Quantity):
            return f"{value.number:f} {value.unit}"
        if isinstance(value, frozenset):
            return "{" + ", ".join(sorted(map(repr, value))) + "}"
        return str(value)

    __repr__ = __str__


def to_comparable(value: Any) -> Any:
    kind = type(value)
    if kind is str or kind is int or kind is float:
        return value
    if kind is bool:
        return Truth.TRUE if value else Truth.FALSE
    if kind is Decimal and value.is_finite():
        # 19.99 as a decimal must meet 19.99 as JSON gives it.
        if value.adjusted() < 4000 and value == int(value):
            return int(value)
        if Decimal(repr(float(value))) == value:
            return float(value)
    return str.__str__(value)[:] if isinstance(value, str) else Reading(value)


def as_quantity(value: Any) -> Quantity | None:
    """A comparable value as an exact number with its unit, if it is one."""
    if type(value) in (int, float):
        return Quantity(Decimal(repr(value)), "") if value == value else None
    inner = value.value if type(value) is Reading else None
    if isinstance(inner, Decimal) and inner.is_finite():
        return Quantity(inner, "")
    return inner if isinstance(inner, Quantity) else None
