"""Everything that the gold of a batch annotates, under its leniencies added one at a time."""

from collections.abc import Iterator
from itertools import compress, islice
from operator import not_
from typing import Any, NamedTuple

from msgspec import structs

from evalregles.auditing.finding import EXAMPLES, Example
from evalregles.auditing.leniencies import (
    DECISIONS,
    SELECTIONS,
    Leniency,
    leniencies,
    name_of,
    restricted,
    with_only,
)
from evalregles.base.merging import Mergeable
from evalregles.comparing.columns.bulk import can_count_in_bulk, levels_of
from evalregles.comparing.compiled import CompiledRule
from evalregles.comparing.gain import pair_gain
from evalregles.comparing.lists.weights import TooManyItems
from evalregles.comparing.normalised import count_values, holds_alternatives
from evalregles.comparing.normaliser import normalise, normalise_both
from evalregles.comparing.ruleset import Ruleset
from evalregles.comparing.verdict import verdict_on
from evalregles.rules.model import Rule
from evalregles.scoring.columns import FAILED, FieldColumn, field_columns
from evalregles.scoring.field import ScoredField, identical_entries
from evalregles.scoring.run import ScoredRun
from evalregles.scoring.tally import FieldKey

AS_WRITTEN = "as written"
CHANGE_VALUE_COUNTS = (AS_WRITTEN, "nulls", "split", "as_list", "unique", "accept", *SELECTIONS)
ONLY_IN_CONTAINERS = ("projection", "order", "rows", "unique")


class LineKey(NamedTuple):
    """A line of the ledger: one leniency in one field. `setting` is the step with its options."""

    type: str | None
    field: str
    step: str
    setting: str


class Totals(Mergeable):
    """The sums behind accuracy, `correct` of `fields`, and F1, twice `matched` of `values`."""

    correct: int = 0
    fields: int = 0
    matched: int = 0
    values: int = 0
    """Expected and predicted together."""

    def less(self, other: "Totals") -> "Totals":
        return Totals(*(mine - theirs for mine, theirs in zip(structs.astuple(self), structs.astuple(other))))


class LineTally(Mergeable):
    gained: Totals
    examples: list[Example]

    def merge(self, other: "LineTally") -> None:
        super().merge(other)
        del self.examples[EXAMPLES:]


class _EntryOutcome(NamedTuple):
    """One field of one document, at one stage."""

    is_right: bool
    matched: int
    values: int


def annotated_columns(run: ScoredRun) -> Iterator[FieldColumn]:
    """The fields that would be scored without `keys`, `ignore` and `nulls`, each with its own rule."""
    rules = run.ruleset.rules

    def unselected(root: Rule) -> Rule:
        return restricted(root, ["projection"])

    types = {name: unselected(root) for name, root in rules.types.items()}
    everything = Ruleset(
        structs.replace(rules, document=unselected(rules.document), types=types), run.ruleset.shapes
    )
    for name, documents in run.by_type.items():
        for column in field_columns(everything, name, documents, run.predictions, []):
            column.rule = run.ruleset.field(name, column.field)
            yield column


def totals_of(fields: list[ScoredField]) -> Totals:
    totals = Totals()
    for field in fields:
        size = 0 if field.column.is_extra else len(field.column.documents)
        correct = size - len(field.errors) if size else 0
        matched = sum(map(len, field.matched.values()))
        unmatched = sum(error.missed + error.surplus for error in field.errors)
        totals.merge(Totals(correct, size, matched, 2 * matched + unmatched))
    return totals


def ledger_lines(run: ScoredRun, columns: list[FieldColumn]) -> Iterator[tuple[LineKey, LineTally]]:
    """They add up to the run's own totals, since each field's last stage is the scorer's."""
    scored = _by_field(run)
    annotated: dict[FieldKey, list[FieldColumn]] = {}
    for column in columns:
        annotated.setdefault(FieldKey(column.type, column.field), []).append(column)
    for key in dict.fromkeys([*annotated, *scored]):
        reached = Totals()
        order = _leniencies_that_matter(run, *key, annotated.get(key, []))
        parts = [_Stages(column, run.gold.ids) for column in annotated.get(key, [])]
        for number, leniency in enumerate(order):
            totals, examples = Totals(), []
            if number == len(order) - 1:
                totals = totals_of(scored.get(key, []))
                examples = [e for part in parts for e in part.made_right(scored.get(key, []))]
                if not examples and totals.matched > reached.matched:  # only some of a field's values gain
                    examples = [e for part in parts for e in islice(part.made_better(order), 1)]
            else:
                for part in parts:
                    totals.merge(part.advance(order[: number + 1], examples))
            line = LineKey(*key, name_of(leniency), str(leniency))
            yield line, LineTally(totals.less(reached), examples[:EXAMPLES])
            reached = totals


def decision_lines(run: ScoredRun) -> Iterator[tuple[LineKey, LineTally]]:
    """From the score without decisions to the score."""
    if run.undecided is run:
        return
    undecided, decided = _by_field(run.undecided), _by_field(run)
    for key in dict.fromkeys([*undecided, *decided]):
        before, after = undecided.get(key, []), decided.get(key, [])
        old, new = ({e.document: e for field in fields for e in field.errors} for fields in (before, after))
        changed = [(old | new)[document] for document in sorted(old.keys() ^ new.keys())[:EXAMPLES]]
        examples = [Example(e.expected, e.predicted, run.gold.ids[e.document]) for e in changed]
        gained = totals_of(after).less(totals_of(before))
        yield LineKey(*key, DECISIONS, DECISIONS), LineTally(gained, examples)


def _by_field(run: ScoredRun) -> dict[FieldKey, list[ScoredField]]:
    fields: dict[FieldKey, list[ScoredField]] = {}
    for field in run.fields:
        fields.setdefault(FieldKey(field.type, field.name), []).append(field)
    return fields


def _leniencies_that_matter(
    run: ScoredRun, document_type: str | None, name: str, columns: list[FieldColumn]
) -> list[Leniency]:
    root, rule = run.ruleset.rule(document_type), run.ruleset.field(document_type, name)
    types: set[type] = set()
    for column in columns:
        types.update(map(type, column.expected), map(type, column.predicted))
    is_flat = not rule.makes_lists and types.isdisjoint((list, dict))
    order = [
        leniency for leniency in leniencies(rule.settings) if not (is_flat and leniency in ONLY_IN_CONTAINERS)
    ]
    selections = [key for key in SELECTIONS if key in order or (key == "keys" and root.keys is not None)]
    if (
        "projection" in order
        and not selections
        and not any(left.rule.path[:1] == rule.path for left in run.left_out[document_type])
    ):
        order.remove("projection")
    return [AS_WRITTEN, *(leniency for leniency in order if leniency not in SELECTIONS), *selections]


class _Stages:
    """One column, and the outcome of each of its entries at the stage reached."""

    def __init__(self, column: FieldColumn, ids: list[str]) -> None:
        self.column, self.ids = column, ids
        identical, failed = identical_entries(column), [value is FAILED for value in column.predicted]
        self._identical = list(compress(column.expected, identical))
        self._failed = list(compress(column.expected, failed))
        different = compress(range(len(identical)), map(not_, identical))
        self._outcomes = {entry: _EntryOutcome(False, 0, 0) for entry in different if not failed[entry]}
        self._unchanging = Totals()

    def advance(self, allowed: list[Leniency], examples: list[Example]) -> Totals:
        """The totals under these leniencies, the last of which is new. It adds to `examples`."""
        column, rule = self.column, with_only(self.column.rule, allowed)
        changes_counts = allowed[-1] in CHANGE_VALUE_COUNTS
        if changes_counts:
            matched = _count_values(rule, self._identical)
            self._unchanging = Totals(
                len(self._identical), 0, matched, 2 * matched + _count_values(rule, self._failed)
            )
        made_right, made_better = list[Example](), list[Example]()
        for entry, before in self._outcomes.items():
            if changes_counts or not before.is_right:
                self._outcomes[entry] = now = _outcome(rule, column.expected[entry], column.predicted[entry])
                if now.is_right and not before.is_right and len(made_right) < EXAMPLES:
                    made_right.append(self._example(entry))
                elif now.matched > before.matched and not made_better:
                    made_better.append(self._example(entry))
        examples += made_right or made_better
        right, matched, values = map(sum, zip(_EntryOutcome(False, 0, 0), *self._outcomes.values()))
        # Where the gold omits a key, only a wrong value is a field.
        silent = sum(
            outcome.is_right for entry, outcome in self._outcomes.items() if entry >= column.annotated
        )
        totals = Totals(right - silent, len(column.documents) - silent, matched, values)
        totals.merge(self._unchanging)
        return Totals(0, 0, totals.matched, totals.values) if column.is_extra else totals

    def made_right(self, scored: list[ScoredField]) -> Iterator[Example]:
        """The entries that are wrong at this stage, and that the scorer does not count as errors."""
        wrong = {error.document for field in scored for error in field.errors}
        entries = (
            n
            for n, now in self._outcomes.items()
            if not now.is_right and self.column.documents[n] not in wrong
        )
        return map(self._example, islice(entries, EXAMPLES))

    def made_better(self, allowed: list[Leniency]) -> Iterator[Example]:
        """The entries that would match more values under these leniencies than at this stage."""
        column, rule = self.column, with_only(self.column.rule, allowed)
        for entry, now in self._outcomes.items():
            if _outcome(rule, column.expected[entry], column.predicted[entry]).matched > now.matched:
                yield self._example(entry)

    def _example(self, entry: int) -> Example:
        column = self.column
        return Example(column.expected[entry], column.predicted[entry], self.ids[column.documents[entry]])


def _count_values(rule: CompiledRule, values: list[Any]) -> int:
    if can_count_in_bulk(rule):
        return sum(len(level.scalars.values) for level in levels_of(rule, values))
    return sum(count_values(normalise(rule, value)) for value in values)


def _outcome(rule: CompiledRule, expected: Any, predicted: Any) -> _EntryOutcome:
    wanted, given = normalise_both(rule, expected, predicted, [])
    values = count_values(wanted) + count_values(given)
    if wanted == given:
        return _EntryOutcome(True, values // 2, values)
    try:
        if holds_alternatives(wanted):  # the chosen one decides how many values there are
            verdict = verdict_on(rule, expected, predicted)
            unmatched = sum(row.is_missed + row.is_surplus for row in verdict.differences)
            return _EntryOutcome(
                not verdict.differences, len(verdict.matched), 2 * len(verdict.matched) + unmatched
            )
        gain, is_right = pair_gain(rule, wanted, given)
    except TooManyItems:  # only a list that is far from right, at this stage, has so many left to pair
        return _EntryOutcome(False, 0, values)
    return _EntryOutcome(is_right, int(gain), values)
