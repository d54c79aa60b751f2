"""Results that add up, so that one process, a pool and a cluster give the same report."""

from collections import Counter
from typing import Any, Self

from msgspec import Struct, field

LISTED = 1000
ONE = 2**60  # scores add up as integers, so that the order of documents cannot change a digit


def counter() -> Any:
    return field(default_factory=Counter)


class FirstFew(list[Any]):
    """A list of cases that stops growing. Their number is counted elsewhere."""


def first_few() -> Any:
    return field(default_factory=FirstFew)


class Mergeable(Struct):
    def merge(self, other: Self) -> None:
        for name in self.__struct_fields__:
            mine, theirs = getattr(self, name), getattr(other, name)
            if isinstance(mine, Counter | set):
                mine.update(theirs)
            elif isinstance(mine, list):
                mine += theirs[: LISTED - len(mine)] if isinstance(mine, FirstFew) else theirs
            elif isinstance(mine, Mergeable):
                mine.merge(theirs)
