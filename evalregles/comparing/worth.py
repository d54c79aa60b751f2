"""What a pair of items is worth: matched values first, then credit, then being wholly right."""

from collections.abc import Callable
from typing import Any

from evalregles.comparing.place import Place

CREDIT = 2.0**-14
RIGHT = 2.0**-34

Weigh = Callable[[Place, Any, Any], tuple[float, bool]]


def worth(matched: int, credit: float) -> float:
    return matched + CREDIT * credit


class TooManyItems(Exception):
    def __init__(self, place: Place, count: int, limit: int, in_gold: bool) -> None:
        self.in_gold = in_gold
        super().__init__(
            f"{'.'.join(place.path)} has {count:,} items left to pair, and the limit is {limit:,}"
        )


def check_size(place: Place, expected: int, predicted: int, limit: int) -> None:
    if max(expected, predicted) > limit:
        raise TooManyItems(place, expected if expected > limit else predicted, limit, expected > limit)
