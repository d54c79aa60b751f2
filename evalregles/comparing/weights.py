"""How pairings rank: by matched values, then credit, then right items, then how alike their texts are."""

from collections.abc import Callable
from typing import Any

from evalregles.comparing.compiled import CompiledRule

CREDIT = 2.0**-14
RIGHT = 2.0**-26
LIKENESS = 2.0**-40  # for each percent

Gain = tuple[float, bool]
"""The values that a pair matches, plus `CREDIT` times its credit; and whether the pair is right."""
PairGain = Callable[[CompiledRule, Any, Any], Gain]


class TooManyItems(Exception):
    def __init__(self, rule: CompiledRule, count: int, limit: int, in_gold: bool) -> None:
        self.in_gold = in_gold
        super().__init__(f"{rule.name} has {count:,} items left to pair, and the limit is {limit:,}")


def check_size(rule: CompiledRule, expected: int, predicted: int, limit: int) -> None:
    if max(expected, predicted) > limit:
        raise TooManyItems(rule, expected if expected > limit else predicted, limit, expected > limit)
