"""Errors as the page's script reads them. `script/types.d.ts` describes the same shapes."""

from collections import Counter
from collections.abc import Hashable, Iterator
from typing import Any

from msgspec import Struct

from evalregles.base import jsonio
from evalregles.comparing.trace import Stage
from evalregles.diagnosis.examined import RowKey, trace_key
from evalregles.render.html.marking import Range, as_written, changes
from evalregles.report.common import Details
from evalregles.scoring.confusion import value_text
from evalregles.scoring.rows import Error, Row
from evalregles.steps.letters import fold

Value = str | list[str] | None
"""Anything but a text or null is its JSON in a list, since a browser rounds long numbers."""
Subject = tuple[int, str, Hashable, int]


class Side(Struct, omit_defaults=True, gc=False):
    place: str | None = None
    value: Value = None
    marks: list[Range] = []
    compared: str | None = None
    """The normalised value, when the marks could not be carried back from it. They then apply to it."""


class Difference(Struct, omit_defaults=True, gc=False):
    path: str
    verdict: str
    expected: Side
    predicted: Side
    patterns: list[int] = []
    changed: list[int] = []
    """The candidates that broke this value or, in the baseline's row, that fixed it."""
    cell: int | None = None
    steps: list[tuple[str | None, str, str, bool]] = []


class WrongField(Struct, omit_defaults=True, gc=False):
    document: int
    run: int
    field: str
    rows: list[Difference]
    whole: str | None = None
    """For decisions on a list or an object: both values, and the places where they part, as JSON."""


class Differences:
    def __init__(self, details: Details, is_redacted: bool) -> None:
        self._traces, self._is_redacted = details.traces, is_redacted
        self._cells, self._confused = details.confusion_cells, {key[:2] for key in details.confusion_cells}
        self._patterns: dict[RowKey, list[int]] = {}
        for number, rows in enumerate(details.pattern_rows):
            for key in rows:
                self._patterns.setdefault(key, []).append(number)
        self._examined = {key.id for key in self._patterns}

    def wrong_field(self, error: Error, document: int, run: int) -> WrongField:
        rows, pairs = error.rows(), error.normalised_rows()
        field = WrongField(document, run, error.field, list(map(self._difference, rows, pairs)))
        for rank, (row, difference) in enumerate(zip(rows, field.rows)) if error.id in self._examined else ():
            difference.patterns = self._patterns.get(RowKey(error.id, error.run, error.field, rank), [])
            difference.steps = list(map(_step, self._traces.get(trace_key(row), ())))
        if (error.type, error.field) in self._confused:
            pair = value_text(error.expected), None if error.kind == "failed" else value_text(error.predicted)
            field.rows[0].cell = self._cells.get((error.type, error.field, *pair))
        if error.differences and error.kind != "failed" and not self._is_redacted:
            field.whole = jsonio.dumps([error.expected, error.predicted, error.places]).decode()
        return field

    def _difference(self, row: Row, normalised: Any) -> Difference:
        sides = Side(row.place, value_of(row.expected)), Side(row.predicted_place, value_of(row.predicted))
        if row.verdict == "wrong" and not self._is_redacted:
            mark(sides, (row.expected, row.predicted), normalised)
        return Difference(row.path, row.verdict, *sides)


def value_of(value: Any) -> Value:
    return value if value is None or type(value) is str else [jsonio.show(value)]


def mark(sides: tuple[Side, Side], written: tuple[Any, Any], normalised: Any) -> None:
    """What differs once the rules have run, shown on the values as written."""
    if not normalised or any(type(value) in (list, dict) for value in (*written, *normalised)):
        return
    texts = _text(normalised[0]), _text(normalised[1])
    ranges = changes(*texts)
    carried = list(map(as_written, map(_text, written), texts, ranges))
    for side, text, on_normalised, on_written in zip(sides, texts, ranges, carried):
        if on_written is None or None in carried:
            side.marks, side.compared = on_normalised, text
        else:
            side.marks, side.compared = on_written, None


def _text(value: Any) -> str:
    return value if type(value) is str else jsonio.show(value)


def _step(stage: Stage) -> tuple[str | None, str, str, bool]:
    return stage.step, jsonio.show(stage.expected), jsonio.show(stage.predicted), bool(stage.unread)


def note_changes(
    by_system: list[list[WrongField]], run_counts: list[int], failed: list[Counter[int]]
) -> None:
    """A value is broken when a candidate gets it wrong more often than the baseline, and fixed when less.

    `failed` counts each document's failed runs, which get nothing right, even by inventing nothing.
    """
    subjects = [list(_subjects(fields)) for fields in by_system]
    times = [Counter(subject for subject, row in rows if row.verdict != "failed") for rows in subjects]

    def share(system: int, subject: Subject) -> float:
        return (times[system][subject] + failed[system][subject[0]]) / run_counts[system]

    for number in range(1, len(by_system)):
        for worse, better in ((number, 0), (0, number)):
            for subject, row in subjects[worse]:
                if share(worse, subject) > share(better, subject):
                    row.changed = [*row.changed, number]


def _subjects(fields: list[WrongField]) -> Iterator[tuple[Subject, Difference]]:
    """A place of the gold or, for an invented value that has none, that value and which copy of it."""
    for field in fields:
        copies = Counter[Hashable]()
        for row in field.rows:
            subject = row.expected.place or (row.path, fold(str(row.predicted.value)))
            copies[subject] += 1
            yield (field.document, field.field, subject, copies[subject]), row
