"""What errors have in common, so that a reader sees what to fix."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import date, timedelta
from typing import Any, NamedTuple

from msgspec import Struct

from evalregles.base import jsonio
from evalregles.base.language import say
from evalregles.base.text import shared_start
from evalregles.comparing.verdict import Spot

EXAMPLES = 3
REPEATED_PAIRS = 3
THREE_PARTS = re.compile(r"(\d{4}|\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d?)(?:[ T].*)?")


class Example(Struct, omit_defaults=True):
    expected: Any
    predicted: Any
    id: str | None = None
    note: str | None = None


class Case(NamedTuple):
    """An error, with each place that differs and what both sides wrote there."""

    id: str
    type: str | None
    field: str
    expected: Any
    predicted: Any
    found_in: str | None
    spots: list[tuple[Spot, Any, Any]]


class Pattern(Struct):
    type: str | None
    field: str
    path: str
    kind: str
    summary: str
    count: int
    examined: int
    """How many of this field's errors were looked at."""
    examples: list[Example]


def find_patterns(cases: list[Case]) -> list[Pattern]:
    examined = Counter((case.type, case.field) for case in cases)
    found: dict[tuple[Any, ...], Pattern] = {}
    for case in cases:
        seen = set()
        for spot, expected, predicted in case.spots:
            for kind, summary, identity in _traits(case, spot, expected, predicted):
                key = case.type, spot.place.path, kind, summary, identity
                if key not in found:
                    size, path = examined[case.type, case.field], ".".join(spot.place.path)
                    found[key] = Pattern(case.type, case.field, path, kind, summary, 0, size, [])
                if key not in seen:
                    seen.add(key)
                    found[key].count += 1
                    if len(found[key].examples) < EXAMPLES:
                        found[key].examples.append(Example(expected, predicted, case.id))
    patterns, repeats = [], Counter[object]()
    for pattern in sorted(found.values(), key=lambda p: (-p.count, p.type or "", p.path, p.kind)):
        if pattern.kind == "repeated":
            repeats[pattern.type, pattern.path] += 1
            if pattern.count < 2 or repeats[pattern.type, pattern.path] > REPEATED_PAIRS:
                continue
        patterns.append(pattern)
    return patterns


REPEATED = say("the same confusion")
DROPPED, ADDED = say("items dropped"), say("items added")
ONE_CHARACTER = say("one character off")
CUT, PADDED = say("part of the expected text"), say("the expected text, and more")
WRONG_YEAR, OTHER_DATE = say("the right day of another year"), say("another date")
SERIAL = say("a date as a spreadsheet's serial number")
SWAPS = {
    (2, 1, 0): say("day and year swapped"),
    (0, 2, 1): say("day and month swapped"),
    (1, 0, 2): say("month and year swapped"),
    (1, 2, 0): say("day, month and year permuted"),
    (2, 0, 1): say("day, month and year permuted"),
}


def _traits(case: Case, spot: Spot, expected: Any, predicted: Any) -> Iterator[tuple[str, str, object]]:
    if spot.predicted_at is None or spot.expected_at is None:
        yield ("items_dropped", DROPPED, None) if spot.predicted_at is None else ("items_added", ADDED, None)
        return
    if isinstance(spot.expected, list) and isinstance(spot.predicted, list):
        yield (
            ("items_dropped", DROPPED, None)
            if len(spot.predicted) < len(spot.expected)
            else ("items_added", ADDED, None)
        )
        return
    if case.found_in is not None:
        yield "other_field", say('mixed up with "{field}"', field=case.found_in), None
    if isinstance(expected, list | dict) or isinstance(predicted, list | dict):
        return
    yield "repeated", REPEATED, (repr(spot.expected), repr(spot.predicted))
    if expected is None or predicted is None or isinstance(expected, bool) or isinstance(predicted, bool):
        return
    first, second = _text(spot.expected, expected), _text(spot.predicted, predicted)
    dates = _dates(str(expected), str(predicted)) or _dates(str(spot.expected), str(spot.predicted))
    if dates:
        yield *_date_trait(*dates), None
    elif _is_serial_of(first, str(predicted)) or _is_serial_of(second, str(expected)):
        yield "date_serial", SERIAL, None
    elif min(len(first), len(second)) < 3:
        return
    elif _one_character_apart(first, second):
        yield "one_character", ONE_CHARACTER, None
    elif first in second or second in first:
        yield "contained", CUT if second in first else PADDED, None


def _text(form: Any, written: Any) -> str:
    return form if isinstance(form, str) else written if isinstance(written, str) else jsonio.show(written)


def _dates(first: str, second: str) -> tuple[list[int], list[int]] | None:
    """Year, month and day of two different dates that are written alike."""
    matches = THREE_PARTS.fullmatch(first), THREE_PARTS.fullmatch(second)
    if matches[0] is None or matches[1] is None or (len(matches[0][1]) == 4) != (len(matches[1][1]) == 4):
        return None
    order = (1, 3, 4) if len(matches[0][1]) == 4 else (4, 3, 1)
    one, other = ([int(match[group]) % 100 for group in order] for match in matches if match)
    return (one, other) if one != other else None


def _is_serial_of(number: str, day: str) -> bool:
    """A spreadsheet counts days from the end of 1899, and saves that count when a cell loses its format."""
    if not (len(number) == 5 and number.isdecimal() and THREE_PARTS.fullmatch(day)):
        return False
    meant = date(1899, 12, 30) + timedelta(int(number))
    return day.startswith((meant.isoformat(), f"{meant.day:02}/{meant.month:02}/{meant.year}"))


def _date_trait(one: list[int], other: list[int]) -> tuple[str, str]:
    for swap, name in SWAPS.items():
        if other == [one[part] for part in swap]:
            return "date_permuted", name
    return "date_wrong", WRONG_YEAR if one[1:] == other[1:] else OTHER_DATE


def _one_character_apart(first: str, second: str) -> bool:
    if abs(len(first) - len(second)) > 1 or first == second:
        return False
    same = shared_start(first, second)
    return first[same + (len(first) >= len(second)) :] == second[same + (len(second) >= len(first)) :]
