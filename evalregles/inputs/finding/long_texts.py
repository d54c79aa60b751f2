"""Texts that are too long for the step `text`, which leaves them as written."""

from collections.abc import Iterator
from typing import Any

from evalregles.base.limits import TEXT_CHARACTERS
from evalregles.inputs.finding.values import Values
from evalregles.rules.model import Rule


def field_past_the_limit(rule: Rule, expected: Values, predicted: Values) -> str | None:
    """One whose verdict is in doubt: it has such a text, which the gold has not as written."""
    for key in sorted(expected.keys() & predicted.keys()):
        field = rule.field(key)
        has_step = any(step.name == "text" for _, inner in field.walk() for step in inner.normalise)
        if has_step and not field.ignore and set(_long(predicted[key])) - set(_long(expected[key])):
            return key
    return None


def _long(value: Any) -> Iterator[str]:
    if isinstance(value, list | dict):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _long(inner)
    elif type(value) is str and len(value) > TEXT_CHARACTERS:
        yield value
