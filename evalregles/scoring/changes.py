"""Where two systems get different verdicts, and where all systems agree against the gold."""

from collections import Counter
from collections.abc import Container, Hashable, Iterator
from typing import Any, NamedTuple

from msgspec import Struct

from evalregles.base.merging import LISTED, Mergeable, counter, first_few
from evalregles.comparing.gain import is_right
from evalregles.comparing.normalised import frozen
from evalregles.comparing.normaliser import normalise
from evalregles.comparing.verdict import ComparedValue, verdict_on
from evalregles.scoring.run import ScoredRun
from evalregles.scoring.tally import wrong_runs

ALWAYS_LISTED = 20  # of each field, so that one that regressed has cases to show


class ChangedValue(Struct):
    path: str
    place: str | None
    """The gold's, or the prediction's for an item that only one system gives."""
    expected: Any
    baseline: Any
    candidate: Any


class Change(Struct, omit_defaults=True):
    """A field of a document that is right more often, or less, than in the baseline."""

    id: str
    type: str | None
    field: str
    expected: Any
    baseline: Any
    candidate: Any
    values: list[ChangedValue] = []
    reason: str | None = None
    """Set when the document failed for the system that is wrong."""

    def changed_values(self) -> list[ChangedValue]:
        """A stored report may have only the whole field."""
        return self.values or [
            ChangedValue(self.field, self.field, self.expected, self.baseline, self.candidate)
        ]


class ChangeGroup(NamedTuple):
    type: str | None
    field: str
    is_fixed: bool


class Changes(Mergeable):
    counts: Counter[ChangeGroup] = counter()
    listed: list[Change] = []  # noqa: RUF012
    groups: list[ChangeGroup] = []  # noqa: RUF012
    """That of each listed change."""
    fixed: list[int] = []  # noqa: RUF012
    """The document of every change, listed or not, for slices."""
    broken: list[int] = []  # noqa: RUF012

    def merge(self, other: "Changes") -> None:
        """Beyond `LISTED` changes, only the first few of each field are kept."""
        sizes, totals = Counter(self.groups), Counter(group.is_fixed for group in self.groups)
        for group, change in zip(other.groups, other.listed):
            if totals[group.is_fixed] < LISTED or sizes[group] < ALWAYS_LISTED:
                sizes[group] += 1
                totals[group.is_fixed] += 1
                self.groups.append(group)
                self.listed.append(change)
        self.counts.update(other.counts)
        self.fixed += other.fixed
        self.broken += other.broken

    def full_groups(self) -> frozenset[ChangeGroup]:
        totals = Counter(group.is_fixed for group in self.groups)
        sizes = Counter(self.groups).items()
        return frozenset(
            group for group, size in sizes if size >= ALWAYS_LISTED and totals[group.is_fixed] >= LISTED
        )


class Suspect(Struct):
    """A value on which all systems agree with each other, and not with the gold."""

    id: str
    type: str | None
    field: str
    expected: Any
    predicted: Any
    path: str | None = None
    place: str | None = None


class Suspects(Mergeable):
    count: int = 0
    cases: list[Suspect] = first_few()


def find_changes(
    baseline: list[ScoredRun], candidate: list[ScoredRun], unwanted: Container[ChangeGroup]
) -> Changes:
    changes, types = Changes(), baseline[0].gold.types
    before, after = wrong_runs(baseline), wrong_runs(candidate)
    for key in sorted(before.keys() | after.keys()):
        if gain := before.get(key, 0) * len(candidate) - after.get(key, 0) * len(baseline):
            group = ChangeGroup(types[key[0]], key[1], gain > 0)
            changes.counts[group] += 1
            (changes.fixed if gain > 0 else changes.broken).append(baseline[0].gold.first + key[0])
            if group not in unwanted:
                changes.groups.append(group)
                changes.listed.append(_change(baseline, candidate, key, gain > 0))
    return changes


def _change(
    baseline: list[ScoredRun], candidate: list[ScoredRun], key: tuple[int, str], is_fixed: bool
) -> Change:
    """Of several runs, it shows one that was wrong and one that was right."""
    (document, name), (worse, better) = key, (baseline, candidate) if is_fixed else (candidate, baseline)
    wrong_run = next(run for run in worse if key in run.errors)
    right_run = next(run for run in better if key not in run.errors)
    error, gold = wrong_run.errors[key], wrong_run.gold
    rule = right_run.ruleset.field(gold.types[document], name)
    records = right_run.predictions.expected[document], right_run.predictions.values[document]
    expected, right = records if not rule.path else (record.get(name) for record in records)
    right_at = {row.place: row.predicted for row in verdict_on(rule, expected, right, keeps_right=True).right}

    def in_order(wrong: Any, right: Any) -> tuple[Any, Any]:
        return (wrong, right) if is_fixed else (right, wrong)

    values = [
        ChangedValue(
            row.rule.name,
            row.place or row.predicted_place,
            row.expected,
            *in_order(
                row.predicted, right_at.get(row.place, None if row.verdict == "spurious" else row.expected)
            ),
        )
        for row in error.differences(rule)
    ]
    failure = wrong_run.predictions.failures.get(document)
    both = in_order(error.predicted, right)
    return Change(
        gold.ids[document],
        gold.types[document],
        name,
        expected,
        *both,
        values,
        failure.reason if failure else None,
    )


def find_suspects(runs: list[ScoredRun], matched: list[list[int]]) -> Suspects:
    """`matched` counts the right values of each document, in each run."""
    suspects, gold = Suspects(), runs[0].gold
    for document, name in sorted(set(runs[0].errors).intersection(*(run.errors for run in runs[1:]))):
        rule = runs[0].ruleset.field(gold.types[document], name)
        differences = [run.errors[document, name].differences(rule) for run in runs]
        # Systems that found nothing in a document agree by default, not by reading it.
        has_answered = all(counts[document] for counts in matched)
        for row in _shared_differences(differences):
            if row.verdict != "failed" and (row.verdict != "missing" or has_answered):
                suspects.count += 1
                where = gold.ids[document], gold.types[document], name
                place = row.place or row.predicted_place
                suspects.cases.append(Suspect(*where, row.expected, row.predicted, row.rule.name, place))
    del suspects.cases[LISTED:]
    return suspects


def _shared_differences(by_run: list[list[ComparedValue]]) -> Iterator[ComparedValue]:
    def claim(row: ComparedValue) -> Hashable:
        return row.rule.name, row.place, row.verdict, frozen(normalise(row.rule, row.predicted))

    shared = Counter(map(claim, by_run[0]))
    for rows in by_run[1:]:
        shared &= Counter(map(claim, rows))
    for row in by_run[0]:
        # In an `exact` list, a value may be wrong only through its neighbours.
        if shared[claim(row)] and (
            row.verdict != "wrong" or not is_right(row.rule, row.expected, row.predicted)
        ):
            shared[claim(row)] -= 1
            yield row
