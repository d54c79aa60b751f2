"""The matcher `overlap`: the intersection over union of two boxes or two spans."""

from collections.abc import Callable
from fractions import Fraction
from math import isfinite, prod
from typing import Any

Sides = list[tuple[Fraction | int, Fraction | int]]


def build(minimum: float = 0.5) -> Callable[[Any, Any], bool]:
    least = _exact(minimum)

    def accepts(expected: Any, predicted: Any) -> bool:
        first, second = _sides(expected), _sides(predicted)
        if not first or len(first) != len(second):
            return False
        shared = prod(max(0, min(a[1], b[1]) - max(a[0], b[0])) for a, b in zip(first, second))
        return shared >= least * (_size(first) + _size(second) - shared)

    return accepts


def _sides(value: Any) -> Sides:
    """The start and end along each axis. There are none for what is not a box, or is empty or inside out."""
    if not isinstance(value, list) or len(value) not in (2, 4):
        return []
    if not all(type(number) is int or (type(number) is float and isfinite(number)) for number in value):
        return []
    numbers, axes = list(map(_exact, value)), len(value) // 2
    sides = list(zip(numbers[:axes], numbers[axes:]))
    return sides if all(start < end for start, end in sides) else []


def _size(sides: Sides) -> Fraction | int:
    return prod(end - start for start, end in sides)


def _exact(number: float) -> Fraction | int:
    """As written in decimal, so that a ratio of exactly `minimum` passes."""
    return number if isinstance(number, int) else Fraction(repr(number))
