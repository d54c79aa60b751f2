"""What `evaluate` and `compare` make of each batch."""

from collections import Counter
from itertools import accumulate, pairwise, repeat
from typing import Any

from msgspec import Struct, field

from evalregles.comparing.columns import descend
from evalregles.measures.bascet import Four
from evalregles.rules.model import FieldPath
from evalregles.scoring.errors import Group, encode_errors
from evalregles.scoring.merging import LISTED, Mergeable, counter, first_few
from evalregles.scoring.optional import bascet_by_document, verdicts_by_confidence
from evalregles.scoring.tally import Tally, Type, tally_runs, wrong_runs
from evalregles.scoring.verdicts import Judgement, Miss


class Scores(Mergeable):
    tally: Tally = field(default_factory=Tally)
    bascet: list[tuple[str, list[Four] | None]] = []  # noqa: RUF012
    context: list[tuple[Type, FieldPath, list[Any]]] = []  # noqa: RUF012
    """Gold values from the first batch, which a hint must not contradict."""
    confidence: Counter[tuple[float | None, bool]] = counter()


class Score(Struct, frozen=True):
    names: list[str]
    bascet: bool
    confidence: bool

    def __call__(self, runs: list[Judgement], first: int) -> tuple[Scores, list[bytes], list[Group]]:
        scores = Scores(tally_runs(runs, first))
        if first == 0:
            scores.context = _gold_values(runs[0])
        if self.bascet:
            scores.bascet = bascet_by_document(runs)
        if self.confidence:
            scores.confidence = verdicts_by_confidence(runs)
        return scores, *encode_errors(runs, self.names)


def _gold_values(run: Judgement) -> list[tuple[Type, FieldPath, list[Any]]]:
    return [
        (column.type, place.path, scalars)
        for column in run.columns
        for place, scalars, _, _ in descend(column.place, column.expected)
    ]


class Change(Struct):
    """A field of a document that is right more often, or less, than in the baseline."""

    id: str
    type: str | None
    field: str
    expected: Any
    baseline: Any
    candidate: Any


class Suspect(Struct):
    id: str
    type: str | None
    field: str
    expected: Any
    predicted: Any


class Differences(Mergeable):
    """A candidate against the baseline. A difference is in right verdicts, times both numbers of runs."""

    by_field: Counter[tuple[Type, str, int]] = counter()
    by_document: Counter[tuple[int, int]] = counter()
    """Documents, by difference and number of fields."""
    fixed: list[Change] = first_few()
    broken: list[Change] = first_few()


class Suspects(Mergeable):
    count: Counter[tuple[Type, str]] = counter()
    cases: list[Suspect] = first_few()


class Compare(Struct, frozen=True):
    run_counts: list[int]

    def __call__(self, runs: list[Judgement], first: int) -> list[Mergeable]:
        """A tally for each system, the differences of each candidate, then the suspects."""
        systems = [runs[start:end] for start, end in pairwise(accumulate(self.run_counts, initial=0))]
        return [
            *(tally_runs(system, first) for system in systems),
            *(_differences(systems[0], candidate) for candidate in systems[1:]),
            _suspects(runs) if len(systems) >= 3 else Suspects(),
        ]


def _differences(baseline: list[Judgement], candidate: list[Judgement]) -> Differences:
    found, gold = Differences(), baseline[0].gold
    before, after = wrong_runs(baseline), wrong_runs(candidate)
    by_row: Counter[int] = Counter()
    for row, name in sorted(before.keys() | after.keys()):
        if gain := before[row, name] * len(candidate) - after[row, name] * len(baseline):
            by_row[row] += gain
            found.by_field[gold.types[row], name, gain] += 1
            shown = (
                _telling_value(system, row, name, wrong)
                for system, wrong in ((baseline, gain > 0), (candidate, gain < 0))
            )
            change = Change(
                gold.ids[row], gold.types[row], name, baseline[0].answers.expected[row].get(name), *shown
            )
            (found.fixed if gain > 0 else found.broken).append(change)
    del found.fixed[LISTED:], found.broken[LISTED:]
    sizes = baseline[0].sizes
    found.by_document.update(zip(map(by_row.get, range(len(sizes)), repeat(0)), sizes))
    return found


def _telling_value(runs: list[Judgement], row: int, name: str, wrong: bool) -> Any:
    """Of several runs, one that was wrong, or one that was right."""
    if len(runs) > 1:
        runs = [run for run in runs if ((row, name) in run.missed) == wrong]
    return runs[0].answers.values[row].get(name)


def _suspects(runs: list[Judgement]) -> Suspects:
    found, gold = Suspects(), runs[0].gold
    for key, miss in sorted(runs[0].missed.items(), key=lambda item: item[0]):
        others: list[Miss | None] = [run.missed.get(key) for run in runs]
        if all(other and other.kind != "failed" and other.given == miss.given for other in others):
            found.count[miss.type, miss.field] += 1
            found.cases.append(
                Suspect(gold.ids[miss.row], miss.type, miss.field, miss.expected, miss.predicted)
            )
    return found
