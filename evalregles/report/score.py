"""The report of `evaluate`."""

from collections import Counter
from collections.abc import Iterator
from math import fsum, sqrt

from msgspec import Struct, structs

from evalregles.auditing.hints import Hint, find_hints
from evalregles.base.language import say
from evalregles.base.problems import some
from evalregles.comparing.ruleset import Ruleset
from evalregles.comparing.verdict import examine, written_at
from evalregles.inputs.joining.join import Join
from evalregles.measures import bascet, confidence
from evalregles.measures.bascet import Bascet, Five
from evalregles.measures.confidence import Confidence
from evalregles.measures.distribution import Band, Threshold, distribution
from evalregles.measures.patterns import Case, Pattern, find_patterns
from evalregles.report.figures import Documents, FieldFigures, Figures, Summary, TypeFigures, documents, ratio
from evalregles.report.gates import Gate, gates
from evalregles.report.result import FORMAT, Context, Result, without_values
from evalregles.rules.signature import signature
from evalregles.scoring.checks import reading_warnings, scoring_warnings
from evalregles.scoring.errors import Error, ErrorLog
from evalregles.scoring.tally import Tally
from evalregles.scoring.tasks import Score, Scores

EXAMINED_ERRORS = 1500
EXAMINED_BYTES = 20_000  # of one error, beyond which comparing it again would show in the running time


class RunFigures(Figures, omit_defaults=True):
    name: str
    bascet: Five | None = None


class Unscored(Struct):
    type: str | None
    path: str
    count: int


class Concentration(Struct):
    id: str
    type: str | None
    errors: int
    fields: int


class UnstableDocument(Struct):
    id: str
    fields: list[str]


class Repeats(Struct):
    """The spread of accuracy over runs, and of documents over their own accuracy."""

    mean: float
    deviation: float
    min: float
    max: float
    unstable: int
    always_wrong: int
    """Documents with a field that is wrong in every run."""
    unstable_documents: list[UnstableDocument]
    bands: list[Band]
    thresholds: list[Threshold]


class Report(Result, kw_only=True):
    total: Figures
    types: list[TypeFigures]
    fields: list[FieldFigures]
    documents: Documents
    empty_baseline: float | None
    unscored: list[Unscored]
    gates: list[Gate]
    runs: list[RunFigures]
    repeats: Repeats | None = None
    bascet: Bascet | None = None
    confidence: Confidence | None = None
    patterns: list[Pattern]
    hints: list[Hint]
    concentration: list[Concentration]
    log: ErrorLog

    @property
    def errors(self) -> list[Error]:
        """All of them at once. `iter_errors` keeps them on disk."""
        return list(self.iter_errors())

    def iter_errors(self) -> Iterator[Error]:
        return map(without_values, self.log) if self.redacted else iter(self.log)

    def some_errors(self, limit: int) -> list[Error]:
        """The first few of each field, the weakest field first, and failed documents last."""
        rank = {(row.type, row.field): (row.accuracy or 0, row.type or "", row.field) for row in self.fields}
        chosen = self.log.sample(limit, failed=False)
        failures = self.log.sample(max(limit - len(chosen), limit // 10), failed=True)
        chosen = self.log.sample(limit - len(failures), failed=False) + failures
        chosen.sort(
            key=lambda error: (error.kind == "failed", rank.get((error.type, error.field), (2, "", "")))
        )
        return without_values(chosen) if self.redacted else chosen

    def failures(self) -> list[str]:
        return [gate.message for gate in self.gates if not gate.passed]


def build_report(
    ruleset: Ruleset, join: Join, task: Score, scores: Scores, log: ErrorLog, fail_under: float | None
) -> Report:
    rules, tally, count = ruleset.rules, scores.tally, len(join.runs)
    summary = Summary(rules, tally, count)
    total, types, fields = summary.total(), summary.types(), summary.fields()
    runs = [
        RunFigures(
            run.name,
            bascet.mean(own[number] for _, own in scores.bascet if own),
            **structs.asdict(Summary(rules, tally, count, number).total() if count > 1 else total),
        )
        for number, run in enumerate(join.runs)
    ]
    cases = [
        case
        for error in log.sample(EXAMINED_ERRORS, False, EXAMINED_BYTES)
        if (case := case_of(ruleset, error))
    ]
    warnings = [*reading_warnings(join), *scoring_warnings(rules, tally)]
    patterns = find_patterns(cases)
    if serials := sorted({pattern.path for pattern in patterns if pattern.kind == "date_serial"}):
        template = (
            "In {names}, a spreadsheet has saved dates as serial numbers. "
            "Format those cells as dates, and save again."
        )
        warnings.append(say(template, names=some(serials)))
    trust = confidence.summarise(scores.confidence) if task.confidence else None
    if trust and not trust.fields:
        warnings.append(say("No prediction has a confidence from 0 to 1 where `confidence` says."))
    return Report(
        format=FORMAT,
        signature=signature(rules),
        redacted=False,
        context=Context(ruleset, join.paths),
        warnings=warnings,
        total=total,
        types=types,
        fields=fields,
        documents=documents(join, join.runs, tally),
        empty_baseline=ratio(tally.right_if_empty.total(), tally.scored.total()),
        unscored=_unscored(tally),
        gates=list(gates(rules, total, types, fields, fail_under)),
        runs=runs,
        repeats=_repeats(runs, tally) if count > 1 else None,
        bascet=bascet.summarise(scores.bascet) if task.bascet else None,
        confidence=trust,
        patterns=patterns,
        hints=find_hints(ruleset, cases, scores.context),
        concentration=[
            Concentration(name, kind, n, size) for n, _, name, kind, size in tally.worst if n > count
        ],
        log=log,
    )


def case_of(ruleset: Ruleset, error: Error) -> Case | None:
    """An error compared again, for the places where it differs."""
    if error.kind == "failed":
        return None
    place = ruleset.place(error.type, (error.field,))
    spots = [
        (
            spot,
            written_at(place, error.expected, spot.expected_at),
            written_at(place, error.predicted, spot.predicted_at),
        )
        for spot in examine(place, error.expected, error.predicted).differences
    ]
    return Case(error.id, error.type, error.field, error.expected, error.predicted, error.found_in, spots)


def _unscored(tally: Tally) -> list[Unscored]:
    counts: Counter[tuple[str | None, str]] = Counter()
    for (_, kind, path, outcome), count in tally.values.items():
        if outcome == "unscored":
            counts[kind, ".".join(path)] += count
    return [Unscored(*key, counts[key]) for key in sorted(counts, key=lambda key: (key[0] or "", key[1]))]


def _repeats(runs: list[RunFigures], tally: Tally) -> Repeats:
    accuracies = [run.accuracy or 0.0 for run in runs]
    mean = sum(run.correct for run in runs) / sum(run.total for run in runs)
    deviation = sqrt(fsum((accuracy - mean) ** 2 for accuracy in accuracies) / (len(runs) - 1))
    return Repeats(
        mean,
        deviation,
        min(accuracies),
        max(accuracies),
        tally.documents["unstable"],
        tally.documents["always_wrong"],
        [UnstableDocument(*case) for case in tally.unstable],
        *distribution(tally.spread),
    )
