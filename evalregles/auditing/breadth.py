"""Whether a tolerance, a threshold or a matcher is so wide that most wrong values pass."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from math import ceil
from typing import Any

from evalregles.comparing.compiled import CompiledRule
from evalregles.comparing.gain import is_right
from evalregles.hooks.api import Quantity
from evalregles.steps.values import as_quantity, to_comparable

FACTORS = [Decimal(factor) for factor in ("1.01", "1.05", "1.1", "1.2", "1.3", "1.4", "2", "10")]


def share_accepted(rule: CompiledRule, values: Sequence[Any]) -> float:
    """Of wrong values from slight to gross, each in proportion to the right one."""
    verdicts = []
    for value, other in zip(values, [*values[1:], *values[:1]]):
        if isinstance(value, list | dict):
            verdicts += [is_right(rule, value, given) for given in (other, *_scaled(value)) if given != value]
            continue
        texts = _wrong_texts(value, str(other)) if type(value) is str else ()
        if rule.keeps_written:  # a matcher needs the values as written
            wrong = [other, *texts, *(_scaled([value]) if type(value) in (int, float) else ())]
            wrong = [given[0] if type(given) is list else given for given in wrong]
            verdicts += [is_right(rule, value, given) for given in wrong if given != value]
            continue
        expected = rule.chain.apply(value)
        normalised = {rule.chain.apply(other), *_wrong_numbers(expected)}
        normalised.update(map(rule.chain.apply, texts if type(expected) is str else ()))
        verdicts += [rule.accepts(expected, given) for given in normalised - {expected}]
    return sum(verdicts) / len(verdicts) if verdicts else 0.0


def _scaled(values: Any) -> Iterator[Any]:
    """A list or an object, with its numbers further and further off."""
    for factor in FACTORS:
        copy = values.copy()
        for key in values if isinstance(values, dict) else range(len(values)):
            if type(values[key]) in (int, float):
                copy[key] = float(Decimal(values[key]) * factor)
        yield copy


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
