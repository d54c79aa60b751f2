"""Mending a gold document's values, without touching its file."""

import re
from typing import Any

from evalregles.base.jsonio import same_as_written
from evalregles.inputs.finding.layout import ABSENT
from evalregles.inputs.finding.values import Values
from evalregles.rules.model import ANY, Decision, has_alternatives


def corrected(values: Values, correction: Decision) -> Values | None:
    """A copy, or None when the gold no longer has the expected value there."""
    result = _mended(values, f".{correction.place}", correction)
    return None if result is ABSENT else result


def _mended(value: Any, place: str, correction: Decision) -> Any:
    """`place` is the rest of the way, such as `[2].price`. ABSENT when the expected value is not there."""
    if not place and same_as_written(value, correction.expected):
        return correction.corrected
    if type(value) is dict and has_alternatives(value):
        choices = value[ANY]
        mended = [_mended(choice, place, correction) for choice in choices]
        if all(new is ABSENT for new in mended):
            return ABSENT
        return {ANY: [old if new is ABSENT else new for old, new in zip(choices, mended)]}
    index = re.match(r"\[(\d{1,9})\]", place)
    if type(value) is list and index and (n := int(index[1])) < len(value):
        inner = _mended(value[n], place[index.end() :], correction)
        return ABSENT if inner is ABSENT else [*value[:n], inner, *value[n + 1 :]]
    if type(value) is dict and place.startswith("."):
        # Names may hold dots, so the longest that the object has is tried first. A key that it omits is null,
        # and is quoted if it has a dot.
        ends = [match.start() for match in re.finditer(r"(?<=.)[.\[]|\Z", place)]
        names = [place[1:end] for end in reversed(ends) if place[1:end] in value]
        for name in names:
            if (inner := _mended(value[name], place[1 + len(name) :], correction)) is not ABSENT:
                return value | {name: inner}
        is_quoted = re.fullmatch(r'\.".+"', place, re.DOTALL) is not None
        omitted = place[2:-1] if is_quoted else place[1:]
        if (is_quoted or len(ends) == 1) and value.get(omitted) is None and correction.expected is None:
            return value | {omitted: correction.corrected}
    return ABSENT
