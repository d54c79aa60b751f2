"""The report of `evaluate`."""

from collections.abc import Iterator
from math import fsum, sqrt

from msgspec import Struct

from evalregles.base.language import say
from evalregles.base.problems import some
from evalregles.comparing.ruleset import Ruleset
from evalregles.diagnosis.examined import examine, traces
from evalregles.diagnosis.hints import Hint, find_hints, shape_hints
from evalregles.diagnosis.patterns import Pattern, find_patterns
from evalregles.diagnosis.warnings import reading_warnings, scoring_warnings
from evalregles.inputs.joining.join import Join
from evalregles.measures import bascet, confidence
from evalregles.measures.bascet import Bascet, BascetMeasures
from evalregles.measures.confidence import Confidence
from evalregles.measures.distribution import Band, Threshold, distribution
from evalregles.report import figures
from evalregles.report.common import Details, ReportData, common_keys
from evalregles.report.confusion import Confusion, confusion_tables
from evalregles.report.decisions import DecisionFigures, decision_figures, used_rulings
from evalregles.report.figures import Documents, FieldFigures, Figures, Tracked, TypeFigures
from evalregles.report.gates import Gate, Gatekeeper
from evalregles.report.slices import SliceFigures, Slicing, slice_figures, slice_numbers
from evalregles.report.sources import source_warnings
from evalregles.rules.model import Measure
from evalregles.scoring.rows import Error
from evalregles.scoring.system import Scores, SystemResults
from evalregles.scoring.tally import Tally, UnstableDocument

POOR_F1 = 0.75  # below it, the layout is looked at again


class RunFigures(Figures, omit_defaults=True):
    name: str
    bascet: BascetMeasures | None = None


class Unscored(Struct):
    type: str | None
    path: str
    count: int
    """How many times the key was predicted."""
    values: int | None = None


class Concentration(Struct):
    id: str
    type: str | None
    errors: int
    fields: int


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


class ScoreData(ReportData, kw_only=True):
    measure: Measure = "accuracy"
    total: Figures
    types: list[TypeFigures]
    fields: list[FieldFigures]
    slices: list[SliceFigures] = []  # noqa: RUF012
    confusions: list[Confusion] = []  # noqa: RUF012
    documents: Documents
    empty_baseline: float | None
    """The share of gold fields that are null."""
    unscored: list[Unscored]
    tracked: list[Tracked] = []  # noqa: RUF012
    decisions: DecisionFigures | None = None
    unjudged: int = 0
    """The distinct pairs that `evalregles judge` would ask about. Until then they are wrong."""
    gates: list[Gate]
    runs: list[RunFigures]
    repeats: Repeats | None = None
    bascet: Bascet | None = None
    confidence: Confidence | None = None
    patterns: list[Pattern]
    hints: list[Hint]
    concentration: list[Concentration]

    @property
    def errors(self) -> list[Error]:
        """All of them at once. `iter_errors` spares the memory."""
        return list(self.iter_errors())

    def iter_errors(self) -> Iterator[Error]:
        return (
            Error.decode(line)
            for block in self.details.systems[0].error_blocks()
            for line in block.splitlines()
        )

    @property
    def error_count(self) -> int:
        return self.details.systems[0].error_count

    def some_errors(self, limit: int) -> list[Error]:
        """The first few of each field, the weakest field first, and failed documents last."""
        sample = self.details.systems[0].sample
        rank = {(row.type, row.field): number for number, row in enumerate(self.weakest_fields())}
        compared = min(
            limit, sum(len(lines) for group, lines in sample.lines.items() if not group.is_failure)
        )
        failures = sample.first(max(limit - compared, limit // 10), of_failures=True)
        chosen = sample.first(limit - len(failures), of_failures=False) + failures
        return sorted(chosen, key=lambda e: (e.kind == "failed", rank.get((e.type, e.field), len(rank))))

    def weakest_fields(self) -> list[FieldFigures]:
        return sorted(self.fields, key=lambda row: row.rank(self.measure))

    def failures(self) -> list[str]:
        return [gate.message for gate in self.gates if not gate.passed]


def build_score(
    ruleset: Ruleset,
    join: Join,
    results: SystemResults,
    slicings: list[Slicing],
    fail_under: float | None,
    title: str | None,
) -> ScoreData:
    rules, scores = ruleset.rules, results.scores
    tally, run_count = scores.tally, len(join.runs)
    total = Figures(**figures.group_figures(tally.total(), run_count))
    types, fields = figures.type_figures(tally), figures.field_figures(ruleset, tally)
    annotated = tally.fields.values()
    empty_baseline = figures.ratio(sum(f.null for f in annotated), sum(f.annotated for f in annotated))
    gatekeeper = Gatekeeper(rules, total, types, fields, empty_baseline, join.is_the_gold(join.runs))
    runs = _runs(join, scores)
    differences = examine(ruleset, tally, results.rows.sample)
    patterns_with_rows = find_patterns(differences)
    patterns = [pattern for pattern, _ in patterns_with_rows]
    confusions, cells = confusion_tables(ruleset, tally)
    details = Details(
        systems=[results.rows],
        slices=slice_numbers(slicings),
        pattern_rows=[rows for _, rows in patterns_with_rows],
        traces=traces(differences) if results.rows.right_values is not None else {},
        rulings=used_rulings(rules, [tally.decisions]),
        confusion_cells=cells,
    )
    calibration = confidence.summarise(scores.confidence) if rules.predictions.has_confidence else None
    return ScoreData(
        **common_keys(rules, join, title, details),
        warnings=[
            *reading_warnings(join),
            *scoring_warnings(ruleset, tally),
            *_warnings(patterns, calibration),
            *source_warnings(rules, scores),
        ],
        measure=rules.measure,
        total=total,
        types=types,
        fields=fields,
        slices=slice_figures(results.rows, slicings, tally.total(), rules.measure),
        confusions=confusions,
        documents=figures.documents(join, join.runs, tally),
        empty_baseline=empty_baseline,
        unscored=_unscored(tally),
        tracked=figures.tracked(tally),
        decisions=decision_figures(rules, tally.decisions, run_count),
        unjudged=len(tally.unjudged),
        gates=list(gatekeeper.gates(fail_under)),
        runs=runs,
        repeats=_repeats(runs, tally) if run_count > 1 else None,
        bascet=bascet.summarise(scores.bascet) if scores.bascet else None,
        confidence=calibration,
        patterns=patterns,
        hints=[
            *_layout_hints(join, total),
            *shape_hints(ruleset, tally, differences),
            *find_hints(rules, differences, scores.gold_values),
        ],
        concentration=[
            Concentration(d.id, d.type, d.errors, d.fields) for d in tally.worst if d.errors > run_count
        ],
    )


def _layout_hints(join: Join, total: Figures) -> list[Hint]:
    if total.f1 is None or total.f1 >= POOR_F1:
        return []
    from evalregles.diagnosis.layout import layout_hints

    return layout_hints(join)


def _warnings(patterns: list[Pattern], calibration: Confidence | None) -> Iterator[str]:
    if serials := sorted({pattern.path for pattern in patterns if pattern.kind == "date_serial"}):
        template = (
            "In {names}, a spreadsheet has saved dates as serial numbers. "
            "Format those cells as dates, and save again."
        )
        yield say(template, names=some(serials))
    if calibration and not calibration.fields:
        yield say("No prediction has a confidence from 0 to 1 where `confidence` says.")


def _runs(join: Join, scores: Scores) -> list[RunFigures]:
    tally = scores.tally
    return [
        RunFigures(
            run.name,
            bascet.mean(document.runs[number] for document in scores.bascet if document.runs),
            **figures.group_figures(tally.runs[number].counts if len(join.runs) > 1 else tally.total(), 1),
        )
        for number, run in enumerate(join.runs)
    ]


def _unscored(tally: Tally) -> list[Unscored]:
    keys = sorted(tally.left_out, key=lambda key: (key.type or "", key.path))
    return [
        Unscored(key.type, ".".join(key.path), tally.left_out[key].keys, tally.left_out[key].values)
        for key in keys
    ]


def _repeats(runs: list[RunFigures], tally: Tally) -> Repeats:
    accuracies = [run.accuracy or 0.0 for run in runs]
    mean = fsum(accuracies) / len(runs)
    deviation = sqrt(fsum((accuracy - mean) ** 2 for accuracy in accuracies) / (len(runs) - 1))
    stability = tally.unstable, tally.always_wrong, list(tally.unstable_documents)
    return Repeats(mean, deviation, min(accuracies), max(accuracies), *stability, *distribution(tally.spread))
