"""Two values, step by step through the scorer's own chain."""

from typing import Any

from msgspec import Struct

from evalregles.comparing.forms import form_of
from evalregles.comparing.place import Place
from evalregles.steps.values import to_comparable


class Stage(Struct):
    step: str | None
    """None for the values as written."""
    expected: Any
    predicted: Any
    unread: list[str] = []


def stages(place: Place, expected: Any, predicted: Any) -> list[Stage]:
    found, values = [Stage(None, expected, predicted)], [place.reshape(expected), place.reshape(predicted)]
    if values != [expected, predicted]:
        found.append(Stage("split" if any(isinstance(value, list) for value in values) else "nulls", *values))
    if any(isinstance(value, list | dict) for value in values):
        chain = ", ".join(step.name for step in place.rule.normalise)
        return [*found, Stage(chain or "[]", *(form_of(place, value) for value in (expected, predicted)))]
    traces = [[] if value is None else place.chain.trace(value) for value in values]
    for number, step in enumerate(place.chain.steps):
        after = [to_comparable(trace[number][1]) if trace else None for trace in traces]
        unread = [
            side for side, trace in zip(("expected", "predicted"), traces) if trace and trace[number][2]
        ]
        found.append(Stage(str(step), after[0], after[1], unread))
    return found
