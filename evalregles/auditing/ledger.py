"""From everything that the gold annotates, as written, to the score, one leniency at a time."""

from collections.abc import Iterable, Mapping
from itertools import groupby

from msgspec import Struct, structs

from evalregles.auditing.finding import Example, Points
from evalregles.auditing.leniencies import AFTER_STEPS, BEFORE_STEPS, DECISIONS, EXCLUSIONS, SELECTIONS
from evalregles.auditing.stages import AS_WRITTEN, LineKey, LineTally, Totals


class Line(Struct):
    type: str | None
    field: str
    step: str
    setting: str
    gained: int
    """Right fields. It is negative where right ones are left out."""
    examples: list[Example]
    scored: int = 0
    """The change in the number of scored fields."""
    points: Points | None = None


class Subtotal(Struct):
    step: str
    gained: int
    correct: int
    total: int | None = None
    accuracy: float | None = None
    f1: float | None = None
    points: Points | None = None


class Ledger(Struct):
    as_written: int
    correct: int
    total: int
    runs: int
    subtotals: list[Subtotal]
    steps: list[Line]
    annotated: int | None = None
    """The number of fields at the start."""
    start: Points | None = None
    """Accuracy and F1 as written. With the points of the lines, they add up to `end`."""
    end: Points | None = None


def ledger(tallies: Mapping[LineKey, LineTally], runs: int, step_names: Iterable[str]) -> Ledger:
    start = Totals()
    for key, tally in tallies.items():
        if key.step == AS_WRITTEN:
            start.merge(tally.gained)
    order = [*BEFORE_STEPS, *dict.fromkeys(name for name in step_names if name != "text"), "text"]
    order += [*AFTER_STEPS, *SELECTIONS, DECISIONS, *EXCLUSIONS]
    keys = sorted(
        (key for key, tally in tallies.items() if key.step != AS_WRITTEN and tally.gained != Totals()),
        key=lambda key: (order.index(key.step), key.type or "", key.field, key.setting),
    )
    reached, lines, subtotals = structs.replace(start), [], []
    for step, group in groupby(keys, lambda key: key.step):
        before_step = structs.replace(reached)
        for key in group:
            before, gained = structs.replace(reached), tallies[key].gained
            reached.merge(gained)
            lines.append(
                Line(*key, gained.correct, tallies[key].examples, gained.fields, _points(before, reached))
            )
        level, gained_by_step = _level(reached), reached.correct - before_step.correct
        counts = gained_by_step, reached.correct, reached.fields
        subtotals.append(Subtotal(step, *counts, level.accuracy, level.f1, _points(before_step, reached)))
    counts = start.correct, reached.correct, reached.fields
    return Ledger(*counts, runs, subtotals, lines, start.fields, _level(start), _level(reached))


def _level(totals: Totals) -> Points:
    return Points(totals.correct / max(totals.fields, 1), 2 * totals.matched / max(totals.values, 1))


def _points(before: Totals, after: Totals) -> Points:
    first, second = _level(before), _level(after)
    return Points(second.accuracy - first.accuracy, second.f1 - first.f1)
