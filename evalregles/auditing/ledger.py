"""From everything that the gold annotates, as written, to the score, one leniency at a time."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import groupby

from msgspec import Struct, structs

from evalregles.auditing.finding import Example, Points
from evalregles.auditing.leniencies import (
    AFTER_STEPS,
    BEFORE_STEPS,
    DECISIONS,
    EXCLUSIONS,
    SELECTIONS,
    leniencies,
    with_only,
)
from evalregles.auditing.stages import AS_WRITTEN, ONLY_IN_CONTAINERS, LineKey, LineTally, Totals
from evalregles.comparing.compiled import CompiledRule
from evalregles.comparing.gain import is_right
from evalregles.comparing.lists.weights import TooManyItems
from evalregles.comparing.ruleset import Ruleset
from evalregles.comparing.verdict import ComparedValue, verdict_on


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


def ledger(ruleset: Ruleset, tallies: Mapping[LineKey, LineTally], runs: int) -> Ledger:
    start = Totals()
    for key, tally in tallies.items():
        if key.step == AS_WRITTEN:
            start.merge(tally.gained)
    step_names = (step.name for rule in ruleset.rules.all() for step in rule.normalise)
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
            rule = ruleset.field(key.type, key.field)
            examples = [_narrowed(example, rule, key.setting) for example in tallies[key].examples]
            lines.append(Line(*key, gained.correct, examples, gained.fields, _points(before, reached)))
        subtotals.append(_subtotal(step, before_step, reached))
    return Ledger(
        as_written=start.correct,
        correct=reached.correct,
        total=reached.fields,
        runs=runs,
        subtotals=subtotals,
        steps=lines,
        annotated=start.fields,
        start=_ratios(start),
        end=_ratios(reached),
    )


def _narrowed(example: Example, rule: CompiledRule, setting: str) -> Example:
    """Of two lists or objects, the first pair of values inside that the setting makes equal, if one is."""
    if setting in ONLY_IN_CONTAINERS or not isinstance(example.expected, list | dict):
        return example
    order = leniencies(rule.settings)
    settings = list(map(str, order))
    if setting not in settings:
        return example
    position = settings.index(setting)
    before, after = with_only(rule, order[:position]), with_only(rule, order[: position + 1])
    with suppress(TooManyItems):
        for row in _candidate_rows(example, before, after):
            path, pair = row.rule.path[len(rule.path) :], (row.expected, row.predicted)
            if is_right(after.at(path).item, *pair) and not is_right(before.at(path).item, *pair):
                return Example(*pair, example.id)
    return example


def _candidate_rows(example: Example, before: CompiledRule, after: CompiledRule) -> Iterator[ComparedValue]:
    yield from verdict_on(after, example.expected, example.predicted, keeps_right=True).right
    # Two ways to write null make no right row.
    yield from verdict_on(before, example.expected, example.predicted).differences


def _subtotal(step: str, before: Totals, after: Totals) -> Subtotal:
    gained, ratios = after.correct - before.correct, _ratios(after)
    return Subtotal(
        step, gained, after.correct, after.fields, ratios.accuracy, ratios.f1, _points(before, after)
    )


def _ratios(totals: Totals) -> Points:
    return Points(totals.correct / max(totals.fields, 1), 2 * totals.matched / max(totals.values, 1))


def _points(before: Totals, after: Totals) -> Points:
    first, second = _ratios(before), _ratios(after)
    return Points(second.accuracy - first.accuracy, second.f1 - first.f1)
