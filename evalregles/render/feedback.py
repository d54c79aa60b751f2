"""What was wrong with one answer, in a few lines of English for the model that wrote it."""

from collections.abc import Iterable
from itertools import groupby
from typing import Any

from evalregles.base import jsonio
from evalregles.base.merging import evenly
from evalregles.base.problems import shorten, some
from evalregles.base.text import shared_start
from evalregles.inputs.joining.batches import Failure
from evalregles.scoring.rows import Row

MOST_DIFFERENCES = 10
LONGEST_VALUE = 80
LONGEST_CAUSE = 300
CONTEXT = 20  # characters shown before the place where two long texts part
CAUSES = {"null": "it is null", "empty": "it has none of the expected keys"}


def feedback_on_failure(failure: Failure, keys: Iterable[str], is_list: bool) -> str:
    cause = shorten(_one_line(CAUSES.get(failure.reason) or failure.detail or ""), LONGEST_CAUSE)
    wanted = "a JSON list" if is_list else "a JSON object"
    if not is_list and (keys := list(keys)):
        wanted += f" with the keys {_one_line(some(keys, 20))}"
    return f"The answer could not be scored: {cause.rstrip('.')}.\nAnswer with {wanted}."


def feedback_on(differences: list[Row]) -> str:
    if not differences:
        return "The answer is right."
    numbered = groupby(enumerate(differences), lambda entry: entry[1].field)
    by_field = [[number for number, _ in entries] for _, entries in numbered]
    shown = sorted(evenly(by_field, MOST_DIFFERENCES))
    lines = [f"The answer has {_count(len(differences), 'error')} in {_count(len(by_field), 'field')}:"]
    lines += [f"- {_one_line(_difference(differences[number]))}" for number in shown]
    if len(shown) < len(differences):
        lines.append(f"- and {len(differences) - len(shown):,} more.")
    return "\n".join(lines)


def _difference(row: Row) -> str:
    """Indexes are the answer's own, since the model has not seen the gold's."""
    place = shorten(row.predicted_place or row.path, LONGEST_VALUE)
    if row.verdict == "missing":
        return f"{place}: {_shown(row.expected)} is missing"
    if row.verdict == "spurious":
        return f"{place}: {_shown(row.predicted)} should not be there"
    expected, predicted = row.expected, row.predicted
    if jsonio.same_as_written(expected, predicted):
        return f"{place}: {_shown(predicted)} earns nothing until its whole list is right, in order"
    if type(expected) is type(predicted) is str and max(len(expected), len(predicted)) > LONGEST_VALUE:
        start = shared_start(expected, predicted) - CONTEXT
        expected, predicted = (f"…{text[start:]}" if start > 0 else text for text in (expected, predicted))
    return f"{place}: expected {_shown(expected)}, got {_shown(predicted)}"


def _shown(value: Any) -> str:
    if type(value) is str:
        return jsonio.show(shorten(value, LONGEST_VALUE))
    return shorten(jsonio.show(value), LONGEST_VALUE)


def _one_line(text: str) -> str:
    """An answer's keys and values may hold line ends, or what UTF-8 cannot encode."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
