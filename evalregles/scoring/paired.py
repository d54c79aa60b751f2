"""What `compare` makes of each batch: each system's results, and how its documents differ between runs."""

from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from msgspec import Struct, structs

from evalregles.measures.permutation import Entries, Integers
from evalregles.rules.model import Measure
from evalregles.scoring.changes import ChangeGroup, Changes, Suspects, find_changes, find_suspects
from evalregles.scoring.counts import DocumentCounts, count_by_document
from evalregles.scoring.field import FULL_SCORE
from evalregles.scoring.run import ScoredRun
from evalregles.scoring.system import BatchResult, ScoreTask, SystemResults

SCORE_STEPS = 1000  # the test works on integers
SYSTEMS_FOR_SUSPECTS = 3


class Statistic(NamedTuple):
    """A ratio that `compare` tests. With no field and no slice, it is a total."""

    measure: Measure
    type: str | None = None
    field: str | None = None
    path: str | None = None
    slice: int | None = None


class PairedBatch(Struct):
    """A candidate against the baseline. The entries' documents are positions among all those scored."""

    statistics: list[Statistic]
    entries: Entries
    changes: Changes


class CompareResult(Struct):
    systems: list[BatchResult]
    candidates: list[PairedBatch]
    suspects: Suspects


class CompareTask(Struct, frozen=True):
    systems: list[ScoreTask]
    listed: list[frozenset[ChangeGroup]]
    """For each candidate, the groups of which no more changes are wanted."""

    @property
    def keeps_right(self) -> bool:
        return self.systems[0].keeps_right

    def __call__(self, runs: list[ScoredRun]) -> CompareResult:
        bounds = accumulate((len(task.run_names) for task in self.systems), initial=0)
        systems = [slice(start, end) for start, end in pairwise(bounds)]
        counts = list(map(count_by_document, runs))
        terms = list(map(_terms, runs, counts))
        candidates = [
            PairedBatch(
                *_differences(terms[systems[0]] + terms[system], runs[0].gold.first),
                find_changes(runs[systems[0]], runs[system], listed),
            )
            for system, listed in zip(systems[1:], self.listed)
        ]
        has_suspects = len(systems) >= SYSTEMS_FOR_SUSPECTS
        return CompareResult(
            [task(runs[system], counts[system]) for task, system in zip(self.systems, systems)],
            candidates,
            find_suspects(runs, [run.matched for run in counts]) if has_suspects else Suspects(),
        )


class CandidateResults:
    def __init__(self) -> None:
        self.numbers: dict[Statistic, int] = {}
        self.entries: list[Entries] = []
        self.changes = Changes()

    def add(self, batch: PairedBatch) -> None:
        numbers = np.array(
            [self.numbers.setdefault(key, len(self.numbers)) for key in batch.statistics], np.int32
        )
        self.entries.append(structs.replace(batch.entries, statistics=numbers[batch.entries.statistics]))
        self.changes.merge(batch.changes)


class CompareResults:
    """Gathers the batches of a comparison."""

    def __init__(self, tasks: list[ScoreTask]) -> None:
        self.systems = list(map(SystemResults, tasks))
        self.candidates = [CandidateResults() for _ in tasks[1:]]
        self.suspects = Suspects()

    def task(self) -> CompareTask:
        listed = [candidate.changes.full_groups() for candidate in self.candidates]
        return CompareTask([system.task() for system in self.systems], listed)

    def add(self, result: CompareResult) -> None:
        for system, batch in zip(self.systems, result.systems):
            system.add(batch)
        for candidate, paired in zip(self.candidates, result.candidates):
            candidate.add(paired)
        self.suspects.merge(result.suspects)


def _terms(run: ScoredRun, counts: DocumentCounts) -> dict[Statistic, Integers]:
    """What each document adds to the part and to the whole of each statistic, as two rows."""

    def by_document(documents: list[int]) -> Integers:
        return np.bincount(np.array(documents, np.intp), minlength=len(counts.fields))

    fields, correct, matched = map(np.array, (counts.fields, counts.correct, counts.matched))
    terms = {
        Statistic("accuracy"): np.array([correct, fields]),
        Statistic("f1"): np.array([2 * matched, np.add(counts.expected, counts.predicted)]),
    }
    if run.ruleset.rules.measure == "score":
        credit = [SCORE_STEPS * credit // FULL_SCORE for credit in counts.credit]
        terms[Statistic("score")] = np.array([SCORE_STEPS * correct + credit, SCORE_STEPS * fields])
    for field in run.scored_fields:
        scored, wrong = by_document(field.column.documents), by_document([e.document for e in field.errors])
        terms[Statistic("accuracy", field.type, field.name)] = np.array([scored - wrong, scored])
        whole_field = terms[Statistic("f1", field.type, field.name)] = np.zeros((2, len(fields)), np.int64)
        for path in field.matched.keys() | field.unmatched.keys():
            twice, rows = 2 * by_document(field.matched.get(path, [])), field.unmatched.get(path)
            both = np.array([twice, twice + by_document(rows.missed + rows.surplus) if rows else twice])
            terms[Statistic("f1", field.type, field.name, path)] = both
            whole_field += both
    return terms


def _differences(runs: list[dict[Statistic, Integers]], first: int) -> tuple[list[Statistic], Entries]:
    """Each run less the first, where that is not zero."""
    statistics = list(dict.fromkeys(statistic for run in runs for statistic in run))
    nothing, parts = np.zeros_like(runs[0][statistics[0]]), []
    reference = np.array([runs[0].get(statistic, nothing) for statistic in statistics])
    for number, run in enumerate(runs[1:], 1):
        gaps = np.array([run.get(statistic, nothing) for statistic in statistics]) - reference
        rows, documents = np.nonzero(gaps.any(axis=1))
        columns = first + documents, np.full(len(rows), number), rows, *gaps[rows, :, documents].T
        parts.append(Entries(*(column.astype(np.int32) for column in columns)))
    return statistics, Entries.joined(parts)
