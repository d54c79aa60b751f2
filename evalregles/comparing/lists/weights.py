"""How pairings rank: by matched values, then credit, then right items, then how alike their texts are."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from evalregles.base.problems import EvalreglesError
from evalregles.comparing.normalised import CONTAINERS, OBJECTS, AnyOf, is_value
from evalregles.rules.model import ANY

if TYPE_CHECKING:
    from evalregles.comparing.compiled import CompiledRule

CREDIT = 2.0**-14
RIGHT = 2.0**-26
LIKENESS = 2.0**-40  # for each percent

Gain = tuple[float, bool]
"""The values that a pair matches, plus `CREDIT` times its credit; and whether the pair is right."""
PairGain = Callable[["CompiledRule", Any, Any], Gain]


class TooManyItems(EvalreglesError):
    """Two values are past a limit on the work of comparing them. Scoring fails the document."""

    def __init__(self, message: str, in_gold: bool = False) -> None:
        super().__init__(message)
        self.in_gold = in_gold


def check_size(rule: "CompiledRule", expected: int, predicted: int, limit: int, scope: str = "") -> None:
    if max(expected, predicted) > limit:
        count = expected if expected > limit else predicted
        message = f"{rule.name} has {count:,} items left to pair, and the limit is {limit:,}{scope}"
        raise TooManyItems(message, in_gold=expected > limit)


def highest_gain(expected: Any) -> float:
    """No prediction gains more against this value."""
    if type(expected) not in CONTAINERS:
        return 1 if is_value(expected) else CREDIT
    if type(expected) is AnyOf:
        return max(map(highest_gain, expected[ANY]), default=0)
    return sum(map(highest_gain, expected.values() if type(expected) in OBJECTS else expected))
