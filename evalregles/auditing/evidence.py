"""What the audit takes from each batch."""

from collections import Counter
from heapq import nsmallest
from itertools import chain
from typing import Any, NamedTuple

from msgspec import Struct, field, structs

from evalregles.auditing.finding import EXAMPLES, Example
from evalregles.auditing.leniencies import SELECTIONS, custom_steps, leniencies, without
from evalregles.auditing.samples import Samples, add_gold, add_predictions
from evalregles.auditing.stages import (
    LineKey,
    LineTally,
    Totals,
    annotated_columns,
    decision_lines,
    ledger_lines,
    totals_of,
)
from evalregles.base.merging import Mergeable, counter
from evalregles.comparing.columns.bulk import levels_of
from evalregles.comparing.compiled import CompiledRule
from evalregles.comparing.gain import is_right
from evalregles.comparing.lists.weights import TooManyItems
from evalregles.rules.model import EVERY_KEY, FieldPath
from evalregles.scoring.columns import FieldColumn
from evalregles.scoring.field import ScoredField
from evalregles.scoring.run import ScoredRun
from evalregles.scoring.tally import PathKey, Tally, tally_runs

NEAR_PAIRS = 100


class Near(Struct):
    """A pair accepted through `tolerance`, `threshold` or a matcher."""

    id: str
    type: str | None
    field: str
    path: str
    through: str
    slack: float
    """How much of the allowance is left: 0 is on the very limit."""
    expected: Any
    predicted: Any


class Selection(NamedTuple):
    """A setting that keeps part of the gold out of the score, and the rule that holds it."""

    key: str
    where: PathKey


class Hidden(Mergeable):
    """The differences that a selection hides or, without predictions, the gold values."""

    count: int = 0
    examples: list[Example] = []  # noqa: RUF012

    def merge(self, other: "Hidden") -> None:
        super().merge(other)
        del self.examples[EXAMPLES:]


class Evidence(Mergeable):
    """What the audit needs from the data: of one batch, then of all."""

    tally: Tally = field(default_factory=Tally)
    lines: dict[LineKey, LineTally] = {}  # noqa: RUF012
    needed: set[LineKey] = set()  # noqa: RUF012
    """The steps without which a right field would be wrong, though the ledger may credit a later line."""
    hidden: dict[Selection, Hidden] = {}  # noqa: RUF012
    near_counts: Counter[PathKey] = counter()
    near: list[Near] = []  # noqa: RUF012
    samples: Samples = {}  # noqa: RUF012

    def merge(self, other: "Evidence") -> None:
        super().merge(other)
        self.near = _weakest(self.near)

    def add_line(self, key: LineKey, line: LineTally) -> None:
        self.lines.setdefault(key, LineTally(Totals(), [])).merge(line)

    def hide(self, selection: Selection, count: int, examples: list[Example]) -> None:
        self.hidden.setdefault(selection, Hidden()).merge(Hidden(count, examples))


class AuditTask(Struct, frozen=True):
    """What a worker does with a scored batch."""

    has_predictions: bool
    exclusion: str | None = None
    """`only` or `exclude`, when the batches are the documents that it leaves out."""
    keeps_right: bool = False

    def __call__(self, runs: list[ScoredRun]) -> Evidence:
        evidence = Evidence() if self.exclusion else Evidence(tally_runs(runs))
        for decided in runs:
            run = decided.undecided
            columns = list(annotated_columns(run))
            if self.has_predictions:
                for key, line in chain(ledger_lines(run, columns), decision_lines(decided)):
                    evidence.add_line(key, line)
            if self.exclusion:
                self._note_excluded(evidence, decided, self.exclusion)
                continue
            for column in columns:
                self._note_unselected(evidence, run, column)
            for scored in run.scored_fields:
                if decided is runs[0]:
                    gold = scored.column.expected[: scored.column.annotated]
                    add_gold(evidence.samples, scored.type, scored.rule, gold)
                if self.has_predictions:
                    add_predictions(evidence.samples, scored, run.gold.ids)
                    _note_needed(evidence, scored)
                    _note_near(evidence, scored, run.gold.ids)
        evidence.near = _weakest(evidence.near)
        return evidence

    def _note_excluded(self, evidence: Evidence, run: ScoredRun, key: str) -> None:
        selection = Selection(key, PathKey(None, ()))
        for scored in run.fields:
            if not self.has_predictions:
                evidence.hide(selection, sum(map(len, scored.matched.values())), [])
                continue
            lost = Totals().less(totals_of([scored]))
            evidence.add_line(LineKey(scored.type, scored.name, key, key), LineTally(lost, []))
            for error in scored.errors:
                rows = error.differences(scored.rule)
                example = Example(rows[0].expected, rows[0].predicted, run.gold.ids[error.document])
                evidence.hide(selection, len(rows), [example])

    def _note_unselected(self, evidence: Evidence, run: ScoredRun, column: FieldColumn) -> None:
        root = run.ruleset.rule(column.type)
        if column.is_extra:
            return
        if root.scores(column.field) and set(SELECTIONS).isdisjoint(leniencies(column.rule.settings)):
            return
        rule = without(column.rule, *SELECTIONS)
        if not self.has_predictions:
            for level in levels_of(rule, column.expected):
                if level.scalars.values and (selection := _selection(root, column.type, level.rule.path)):
                    evidence.hide(selection, len(level.scalars.values), [])
            return
        for error in ScoredField(structs.replace(column, rule=rule), False, []).errors:
            for row in error.differences(rule) if error.kind != "failed" else ():
                if selection := _selection(root, column.type, row.rule.path):
                    example = Example(row.expected, row.predicted, run.gold.ids[error.document])
                    evidence.hide(selection, 1, [example])


class AuditResults:
    """Gives the session its task, and merges what comes back."""

    def __init__(self, task: AuditTask) -> None:
        self._task, self.evidence = task, Evidence()

    def task(self) -> AuditTask:
        return self._task

    def add(self, result: Evidence) -> None:
        self.evidence.merge(result)


def _selection(rule: CompiledRule, document_type: str | None, path: FieldPath) -> Selection | None:
    """What keeps a path that the gold annotates out of the score."""
    for key in path:
        if not rule.scores(key):
            if key not in rule.shape.all_keys():
                return None
            is_ignored = key in rule.ignored
            where = PathKey(document_type, (*rule.path, key) if is_ignored else rule.path)
            return Selection("ignore" if is_ignored else "keys", where)
        rule = rule.fields[key]
    return None


def _note_needed(evidence: Evidence, scored: ScoredField) -> None:
    column = scored.column
    for step in custom_steps(scored.rule.settings):
        key = LineKey(scored.type, scored.name, step.name, str(step))
        if key in evidence.lines and evidence.lines[key].gained != Totals():
            evidence.needed.add(key)
            continue
        rule = without(scored.rule, step)
        try:
            if not all(is_right(rule, column.expected[n], column.predicted[n]) for n in scored.lenient):
                evidence.needed.add(key)
        except TooManyItems:  # without the step, the list is far from right
            evidence.needed.add(key)


def _note_near(evidence: Evidence, scored: ScoredField, ids: list[str]) -> None:
    for document, accepted in scored.accepted:
        row = accepted.value
        evidence.near_counts[PathKey(scored.type, row.rule.path)] += 1
        # The keys of a map are data, which `--redact` must be able to hide.
        place = row.rule.name if EVERY_KEY in row.rule.path else row.place or ""
        where = ids[document], scored.type, scored.name, place
        evidence.near.append(Near(*where, accepted.through, accepted.slack, row.expected, row.predicted))


def by_field(pairs: list[Near]) -> list[list[Near]]:
    groups: dict[tuple[str | None, str], list[Near]] = {}
    for pair in pairs:
        groups.setdefault((pair.type, pair.field), []).append(pair)
    return list(groups.values())


def _weakest(pairs: list[Near]) -> list[Near]:
    """Of each field, so that one with many close pairs does not hide the others."""
    return [pair for group in by_field(pairs) for pair in nsmallest(NEAR_PAIRS, group, key=lambda n: n.slack)]
