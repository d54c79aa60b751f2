"""What differences have in common, so that a reader sees what to fix."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import date, timedelta
from typing import Any, NamedTuple

from msgspec import Struct

from evalregles.auditing.finding import EXAMPLES, Example
from evalregles.base import jsonio
from evalregles.base.language import say
from evalregles.base.text import shared_start
from evalregles.comparing.normalised import is_value, sort_key
from evalregles.diagnosis.examined import Difference, RowKey

REPEATED_PAIRS = 3
THREE_PARTS = re.compile(r"(\d{4}|\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d?)(?:[ T].*)?")


class Pattern(Struct):
    type: str | None
    field: str
    path: str
    kind: str
    summary: str
    count: int
    """Of values."""
    examined: int
    """How many of this field's differences were looked at."""
    examples: list[Example]


class Trait(NamedTuple):
    kind: str
    summary: str
    identity: object = None
    """What tells two patterns of one kind apart."""


def find_patterns(differences: list[Difference]) -> list[tuple[Pattern, list[RowKey]]]:
    """Each with the rows that it counts."""
    examined = Counter((difference.row.type, difference.row.field) for difference in differences)
    by_trait: dict[tuple[str | None, str, Trait], tuple[Pattern, list[RowKey]]] = {}
    for difference in differences:
        row = difference.row
        for trait in _traits(difference):
            if (key := (row.type, row.path, trait)) not in by_trait:
                size = examined[row.type, row.field]
                by_trait[key] = (
                    Pattern(row.type, row.field, row.path, trait.kind, trait.summary, 0, size, []),
                    [],
                )
            pattern, rows = by_trait[key]
            rows.append(RowKey(row.id, row.run, row.field, difference.rank))
            pattern.count += 1
            pattern.examples.append(Example(row.expected, row.predicted, row.id))
    patterns, repeats = [], Counter[object]()
    for pattern, rows in sorted(by_trait.values(), key=lambda found: _commonest_first(found[0])):
        if pattern.kind == "repeated":
            repeats[pattern.type, pattern.path] += 1
            if pattern.count < 2 or repeats[pattern.type, pattern.path] > REPEATED_PAIRS:
                continue
        pattern.examples = sorted(pattern.examples, key=_is_blank)[:EXAMPLES]
        patterns.append((pattern, rows))
    return patterns


def _is_blank(example: Example) -> bool:
    return not is_value(example.expected) and not is_value(example.predicted)


def _commonest_first(pattern: Pattern) -> tuple[int, str, str, str]:
    return -pattern.count, pattern.type or "", pattern.path, pattern.kind


REPEATED = {
    "wrong": say("the same confusion"),
    "missing": say("the same value missed"),
    "spurious": say("the same value invented"),
}
DROPPED, ADDED = say("items dropped"), say("items added")
ONE_CHARACTER = say("one character off")
CUT, PADDED = say("part of the expected text"), say("the expected text, and more")
WRONG_YEAR, OTHER_DATE = say("the right day of another year"), say("another date")
SERIAL = say("a date as a spreadsheet's serial number")
OTHER_LAYOUT = say("a date in another layout: a `date` step needs its `order`")
OTHER_MARKS = say("the same digits with other marks: a `number` or `amount` step needs its `locale`")
SWAPS = {
    (2, 1, 0): say("day and year swapped"),
    (0, 2, 1): say("day and month swapped"),
    (1, 0, 2): say("month and year swapped"),
    (1, 2, 0): say("day, month and year permuted"),
    (2, 0, 1): say("day, month and year permuted"),
}


def _traits(difference: Difference) -> Iterator[Trait]:
    row = difference.row
    expected, predicted = row.expected, row.predicted
    if row.place is None or row.predicted_place is None:
        yield Trait("items_added", ADDED) if row.place is None else Trait("items_dropped", DROPPED)
        return
    if difference.found_in is not None:
        yield Trait("other_field", say('mixed up with "{field}"', field=difference.found_in))
    wanted, given = difference.normalised()
    if wanted == given:  # wrong only through its neighbours, in an `exact` list
        return
    yield Trait("repeated", REPEATED[row.verdict], (sort_key(wanted), sort_key(given)))
    if any(value is None or isinstance(value, bool | list | dict) for value in (expected, predicted)):
        return
    first, second = _text(wanted, expected), _text(given, predicted)
    if dates := _dates(str(expected), str(predicted)) or _dates(str(wanted), str(given)):
        yield Trait(*_date_trait(*dates))
    elif _is_serial_of(first, str(predicted)) or _is_serial_of(second, str(expected)):
        yield Trait("date_serial", SERIAL)
    elif _is_laid_out_otherwise(str(expected), str(predicted)):
        yield Trait("date_format", OTHER_LAYOUT)
    elif _has_other_marks(str(expected), str(predicted)):
        yield Trait("number_format", OTHER_MARKS)
    elif min(len(first), len(second)) < 3:
        return
    elif _one_character_apart(first, second):
        yield Trait("one_character", ONE_CHARACTER)
    elif first in second or second in first:
        yield Trait("contained", CUT if second in first else PADDED)


def _text(normalised: Any, written: Any) -> str:
    if isinstance(normalised, str):
        return normalised
    return written if isinstance(written, str) else jsonio.show(written)


def _has_other_marks(*texts: str) -> bool:
    """Two numbers with the same digits and sign, of which one has a comma or a space among its digits."""
    numbers = [re.fullmatch(r"(-?)\D{0,3}?(\d[\d.,\s]*)\D{0,5}", text) for text in texts]
    digits = {match and match[1] + re.sub(r"\D", "", match[2]).rstrip("0") for match in numbers}
    marks = {re.sub(r"[^,\s]", "", match[2].strip()) for match in numbers if match}
    return len(digits) == 1 and None not in digits and len(marks) == 2


def _is_laid_out_otherwise(first: str, second: str) -> bool:
    """The same three numbers, with the year at the other end."""
    parts = [
        sorted(map(int, match.group(1, 3, 4)))
        for text in (first, second)
        if (match := THREE_PARTS.fullmatch(text))
    ]
    return len(parts) == 2 and parts[0] == parts[1] and parts[0][2] >= 1000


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
