"""Two values, step by step through the scorer's own chain."""

from typing import Any

from msgspec import Struct

from evalregles.base import jsonio
from evalregles.comparing.compiled import CompiledRule
from evalregles.comparing.normaliser import normalise
from evalregles.steps.values import to_comparable


class Stage(Struct):
    """Both values after one step, as plain JSON."""

    step: str | None
    """None for the values as written."""
    expected: Any
    predicted: Any
    unread: list[str] = []
    """The sides that the step took, but could not read."""


def stages(rule: CompiledRule, expected: Any, predicted: Any) -> list[Stage]:
    trace, values = [Stage(None, expected, predicted)], [rule.reshape(expected), rule.reshape(predicted)]
    if values != [expected, predicted]:
        made_lists = rule.makes_lists and any(isinstance(value, list) for value in values)
        trace.append(Stage(("split" if rule.split else "as_list") if made_lists else "nulls", *values))
    if any(isinstance(value, list | dict) for value in values):
        chain = ", ".join(step.name for step in rule.chain.steps)
        normalised = jsonio.to_builtins([normalise(rule, expected), normalise(rule, predicted)])
        return [*trace, Stage(chain or "[]", *normalised)]
    results = [[] if value is None else rule.chain.trace(value) for value in values]
    for number, step in enumerate(rule.chain.steps):
        after = jsonio.to_builtins([to_comparable(side[number].value) if side else None for side in results])
        unread = [
            name for name, side in zip(("expected", "predicted"), results) if side and side[number].unread
        ]
        trace.append(Stage(str(step), after[0], after[1], unread))
    return trace
