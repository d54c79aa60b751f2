"""What can accept two scalars that the chain left different: a tolerance, a threshold, or matchers."""

from bisect import bisect_left, bisect_right
from decimal import MAX_EMAX, MAX_PREC, MIN_EMIN, Context, Decimal
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

from evalregles.base.language import say
from evalregles.comparing.lists.likeness import LONGEST, percent_in_common
from evalregles.comparing.normalised import is_value
from evalregles.comparing.similarity import TextSimilarity
from evalregles.rules.model import Rule
from evalregles.steps.chain import Builder
from evalregles.steps.values import as_quantity

if TYPE_CHECKING:
    from evalregles.comparing.lists.matrix import Flags

EXACT = Context(prec=MAX_PREC, Emax=MAX_EMAX, Emin=MIN_EMIN)
ROUNDING = 1e-9  # 1 - 7/100 must reach a threshold of 0.93


class Acceptor(Protocol):
    key: ClassVar[str]
    """The key of a rule that switches it on."""
    switched_off: ClassVar[dict[str, Any]]
    meaning: ClassVar[str]

    @property
    def reads_as_written(self) -> bool: ...

    def __init__(self, rule: Rule, builder: Builder) -> None: ...

    def accepts(self, expected: Any, predicted: Any) -> bool: ...

    def mark_accepted(self, right: "Flags", expected: list[Any], predicted: list[Any]) -> None:
        """`accepts` on every pair of two long lists."""

    def slack(self, expected: Any, predicted: Any) -> float:
        """How much of the allowance an accepted pair leaves: 0 is on the very limit."""


class Tolerance:
    key: ClassVar[str] = "tolerance"
    switched_off: ClassVar[dict[str, Any]] = {"tolerance": {}}
    meaning: ClassVar[str] = say("Numbers this close are equal")
    reads_as_written: ClassVar[bool] = False

    def __init__(self, rule: Rule, builder: Builder) -> None:
        self.absolute = Decimal(repr(rule.tolerance.get("absolute", 0)))
        self.relative = Decimal(repr(rule.tolerance.get("relative", 0)))

    def accepts(self, expected: Any, predicted: Any) -> bool:
        wanted, given = as_quantity(expected), as_quantity(predicted)
        if wanted is None or given is None or wanted.unit != given.unit:
            return False
        low, high = self._bounds(wanted.number)
        return low <= given.number <= high

    def mark_accepted(self, right: "Flags", expected: list[Any], predicted: list[Any]) -> None:
        import numpy as np

        given = sorted(
            (q.unit, q.number, n) for n, value in enumerate(predicted) if (q := as_quantity(value))
        )
        columns = np.array([column for _, _, column in given], dtype=np.intp)
        for row, value in enumerate(expected):
            if wanted := as_quantity(value):
                low, high = self._bounds(wanted.number)
                start = bisect_left(given, (wanted.unit, low, -1))
                end = bisect_right(given, (wanted.unit, high, len(predicted)))
                right[row, columns[start:end]] = True

    def slack(self, expected: Any, predicted: Any) -> float:
        wanted, given = as_quantity(expected), as_quantity(predicted)
        assert wanted and given
        margin = self._margin(wanted.number)
        return 1 - float(abs(given.number - wanted.number) / margin) if margin else 0.0

    def _margin(self, number: Decimal) -> Decimal:
        return max(self.absolute, EXACT.multiply(self.relative, number.copy_abs()))

    def _bounds(self, number: Decimal) -> tuple[Decimal, Decimal]:
        margin = self._margin(number)
        return EXACT.subtract(number, margin), EXACT.add(number, margin)


class Threshold:
    key: ClassVar[str] = "threshold"
    switched_off: ClassVar[dict[str, Any]] = {"threshold": None, "similarity": None}
    meaning: ClassVar[str] = say("Texts this similar are equal")

    def __init__(self, rule: Rule, builder: Builder) -> None:
        # A threshold may be set above the fields that name a similarity.
        self.similarity = TextSimilarity(rule, builder) if rule.similarity else None
        self.reads_as_written = bool(self.similarity and self.similarity.reads_as_written)
        self.threshold = rule.threshold or 1.0

    def accepts(self, expected: Any, predicted: Any) -> bool:
        return self._ratio(expected, predicted) >= self.threshold - ROUNDING

    def mark_accepted(self, right: "Flags", expected: list[Any], predicted: list[Any]) -> None:
        if self.similarity:
            right |= self.similarity.table(expected, predicted) >= self.threshold - ROUNDING

    def slack(self, expected: Any, predicted: Any) -> float:
        above = max(self._ratio(expected, predicted) - self.threshold, 0)
        return above / (1 - self.threshold) if self.threshold < 1 else 0.0

    def _ratio(self, expected: Any, predicted: Any) -> float:
        return self.similarity.ratio(expected, predicted) if self.similarity else 0.0


class Matchers:
    key: ClassVar[str] = "accept"
    switched_off: ClassVar[dict[str, Any]] = {"accept": ()}
    meaning: ClassVar[str] = say("Pairs that a matcher accepts are equal")
    reads_as_written: ClassVar[bool] = True

    def __init__(self, rule: Rule, builder: Builder) -> None:
        self.matchers = rule.accept

    def accepts(self, expected: Any, predicted: Any) -> bool:
        return (
            is_value(expected)
            and is_value(predicted)
            and any(use.accepts(expected, predicted) for use in self.matchers)
        )

    def mark_accepted(self, right: "Flags", expected: list[Any], predicted: list[Any]) -> None:
        for row, value in enumerate(expected):
            right[row] |= [self.accepts(value, other) for other in predicted]

    def slack(self, expected: Any, predicted: Any) -> float:
        """A matcher says only yes or no, so the likeness of the two texts stands for it."""
        return float(percent_in_common()(str(expected)[:LONGEST], str(predicted)[:LONGEST])) / 100


ACCEPTORS: tuple[type[Acceptor], ...] = (Tolerance, Threshold, Matchers)


def acceptors_in(rule: Rule) -> list[type[Acceptor]]:
    return [acceptor for acceptor in ACCEPTORS if getattr(rule, acceptor.key)]
