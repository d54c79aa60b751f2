"""Results that add up, so that one process, a pool and a cluster give the same report."""

from collections import Counter
from collections.abc import Iterable, Sequence
from decimal import Decimal
from math import ceil
from typing import Any, Self, TypeVar

from msgspec import Struct, field
from msgspec.structs import astuple

T = TypeVar("T")
LISTED = 1000


def counter() -> Any:
    return field(default_factory=Counter)


class FirstFew(list[Any]):
    """A list of cases that stops growing. Their number is counted elsewhere."""


def first_few() -> Any:
    return field(default_factory=FirstFew)


class Mergeable(Struct):
    """Numbers add up, collections join, and the parts that are mergeable merge.

    Anything else stays as it is.
    """

    def merge(self, other: Self) -> None:
        for name, mine, theirs in zip(self.__struct_fields__, astuple(self), astuple(other)):
            if type(mine) is int or type(mine) is Decimal:
                setattr(self, name, mine + theirs)
            elif not theirs:
                continue
            elif isinstance(mine, Mergeable):
                mine.merge(theirs)
            elif isinstance(mine, Counter):
                for key, count in theirs.items():  # `update` is slow on a few keys
                    mine[key] += count
            elif isinstance(mine, dict):
                for key, part in theirs.items():
                    if mine.setdefault(key, part) is not part:
                        mine[key].merge(part)
            elif isinstance(mine, set):
                mine |= theirs
            elif isinstance(mine, list):
                mine += theirs[: LISTED - len(mine)] if isinstance(mine, FirstFew) else theirs


def evenly(groups: Iterable[Sequence[T]], limit: int) -> list[T]:
    """The first items of each group, `limit` at most in all. What small groups leave goes to the others."""
    by_size, chosen = sorted(groups, key=len), list[T]()
    for number, group in enumerate(by_size):
        chosen += group[: ceil((limit - len(chosen)) / (len(by_size) - number))]
    return chosen
