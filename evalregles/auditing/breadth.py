"""Whether a tolerance or a threshold is so wide that most wrong values pass."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from math import ceil
from typing import Any

from evalregles.comparing.compiled import CompiledRule
from evalregles.hooks.api import Quantity
from evalregles.steps.values import as_quantity, to_comparable

FACTORS = [Decimal(factor) for factor in ("1.01", "1.05", "1.1", "1.2", "1.3", "1.4", "2", "10")]


def share_accepted(rule: CompiledRule, values: Sequence[Any]) -> float:
    """Of wrong values from slight to gross, each in proportion to the right one."""
    verdicts = []
    for value, other in zip(values, [*values[1:], *values[:1]]):
        expected = rule.chain.apply(value)
        wrong = {rule.chain.apply(other), *_wrong_numbers(expected)}
        if type(expected) is str and type(value) is str:
            wrong.update(map(rule.chain.apply, _wrong_texts(value, str(other))))
        verdicts += [rule.acceptor_of(expected, given) is not None for given in wrong - {expected}]
    return sum(verdicts) / len(verdicts) if verdicts else 0.0


def _wrong_numbers(expected: Any) -> Iterator[Any]:
    if (quantity := as_quantity(expected)) and quantity.number:
        for factor in FACTORS:
            number = quantity.number * factor
            yield to_comparable(Quantity(number, quantity.unit) if quantity.unit else number)


def _wrong_texts(text: str, other: str) -> Iterator[str]:
    third = ceil(len(text) / 3)
    foreign = (other[::-1] * third)[:third]
    yield text[:-1]
    yield text[:third] + "q" + text[third + 1 :]
    yield text[third:]
    yield text[:-third]
    yield text[:third]
    yield f"{text} {foreign}"
    yield text[:-third] + foreign
    yield foreign + text[third:]
