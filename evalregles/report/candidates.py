"""Building a comparison: each system's figures, then each candidate against the baseline."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from msgspec import structs

from evalregles.base.language import say
from evalregles.base.merging import LISTED, evenly
from evalregles.base.paths import short_names
from evalregles.comparing.ruleset import Ruleset
from evalregles.diagnosis.warnings import IS_THE_GOLD, reading_warnings, scoring_warnings
from evalregles.inputs.joining.join import Join
from evalregles.inputs.joining.sides import Run
from evalregles.report import figures
from evalregles.report.common import Details, common_keys
from evalregles.report.comparison import (
    MEASURE_NAMES,
    Candidate,
    ComparisonData,
    FieldDelta,
    PathDelta,
    SliceDelta,
    System,
    Tested,
    TotalDelta,
    regressions,
)
from evalregles.report.decisions import decision_figures, used_rulings
from evalregles.report.figures import Figures, PathFigures
from evalregles.report.significance import Sums, SystemSums, tested_deltas
from evalregles.report.slices import Slicing, slice_figures, slice_numbers
from evalregles.report.sources import source_warnings
from evalregles.rules.model import Measure
from evalregles.scoring.changes import Change, ChangeGroup, Changes
from evalregles.scoring.paired import SCORE_STEPS, CompareResults, Statistic
from evalregles.scoring.system import SystemResults


def build_comparison(
    ruleset: Ruleset,
    join: Join,
    names: list[str],
    results: CompareResults,
    slicings: list[Slicing],
    fail_on_regression: bool,
    max_drop: float,
    title: str | None,
) -> ComparisonData:
    measure = ruleset.rules.measure
    systems = [_system(ruleset, join, slicings, *each) for each in zip(names, join.systems, results.systems)]
    for system in systems:
        system.rank = 1 + sum(
            (other.total.value_of(measure) or 0) > (system.total.value_of(measure) or 0) for other in systems
        )
    ids = [join.gold.ids[record] for record in join.gold.scored]
    short = short_names(names)
    baseline, candidates = _sums_of(systems[0], measure), []
    for system, paired in zip(systems[1:], results.candidates):
        tests = tested_deltas(baseline, _sums_of(system, measure), paired, ids, slicings, len(systems) - 1)
        candidate = _candidate(system, tests, paired.changes, slicings)
        is_alike = not any(len(entries.documents) for entries in paired.entries)
        candidate.conclusion = _conclusion(candidate, measure, short[system.name], short[names[0]], is_alike)
        candidates.append(candidate)
    failures = regressions(candidates, max_drop)
    if any(map(join.is_the_gold, join.systems[1:])):
        failures.insert(0, IS_THE_GOLD)
    scoring = (
        warning for system in results.systems for warning in scoring_warnings(ruleset, system.scores.tally)
    )
    sources = source_warnings(ruleset.rules, results.systems[0].scores)
    details = Details(systems=[system.rows for system in results.systems], slices=slice_numbers(slicings))
    details.rulings = used_rulings(ruleset.rules, [each.scores.tally.decisions for each in results.systems])
    return ComparisonData(
        **common_keys(ruleset.rules, join, title, details),
        warnings=list(dict.fromkeys([*reading_warnings(join), *scoring, *sources])),
        measure=measure,
        systems=systems,
        comparisons=candidates,
        suspect_gold_count=results.suspects.count,
        suspect_gold=list(results.suspects.cases),
        fail_on_regression=fail_on_regression,
        max_drop=max_drop,
        regressions=failures,
    )


def _system(
    ruleset: Ruleset, join: Join, slicings: list[Slicing], name: str, runs: list[Run], results: SystemResults
) -> System:
    tally = results.scores.tally
    return System(
        name,
        [run.name for run in runs],
        Figures(**figures.group_figures(tally.total(), len(runs))),
        figures.field_figures(ruleset, tally),
        figures.documents(join, runs, tally),
        slices=slice_figures(results.rows, slicings, tally.total(), ruleset.rules.measure),
        tracked=figures.tracked(tally),
        decisions=decision_figures(ruleset.rules, tally.decisions, len(runs)),
        unjudged=len(tally.unjudged),
    )


def _sums_of(system: System, measure: Measure) -> SystemSums:
    sums: Sums = {}

    def add(statistic: Statistic, row: Figures | PathFigures) -> None:
        sums[statistic] = 2 * row.values.matched, row.values.expected + row.values.predicted
        if isinstance(row, Figures):
            sums[statistic._replace(measure="accuracy")] = row.correct, row.total

    add(Statistic("f1"), system.total)
    if measure == "score":
        whole = SCORE_STEPS * system.total.total
        sums[Statistic("score")] = (system.total.score or 0) * whole, whole
    for field in system.fields:
        add(Statistic("f1", field.type, field.field), field)
        for path in field.paths:
            add(Statistic("f1", field.type, field.field, path.path), path)
    for number, row in enumerate(system.slices):
        add(Statistic("f1", slice=number), row)
    return SystemSums(sums, len(system.runs))


def _candidate(
    system: System, tests: dict[Statistic, Tested], changes: Changes, slicings: list[Slicing]
) -> Candidate:
    def keys(statistic: Statistic, fixed: int, broken: int) -> dict[str, Any]:
        f1 = tests[statistic._replace(measure="f1")]
        return structs.asdict(tests[statistic]) | {"fixed": fixed, "broken": broken, "f1": f1}

    fields = []
    for row in system.fields:
        counts = (changes.counts[ChangeGroup(row.type, row.field, is_fixed)] for is_fixed in (True, False))
        fields.append(
            FieldDelta(row.type, row.field, **keys(Statistic("accuracy", row.type, row.field), *counts))
        )
    total = keys(Statistic("accuracy"), sum(row.fixed for row in fields), sum(row.broken for row in fields))
    paths = [
        PathDelta(key.type, key.field, key.path, tested)
        for key, tested in tests.items()
        if key.field is not None and key.path is not None
    ]
    slices = [
        SliceDelta(row.by, row.value, **keys(Statistic("accuracy", slice=number), *counts))
        for number, (row, counts) in enumerate(zip(system.slices, _changes_by_slice(changes, slicings)))
    ]
    return Candidate(
        name=system.name,
        conclusion="",
        total=TotalDelta(**total, score=tests.get(Statistic("score"))),
        fields=fields,
        fixed_verdicts=_listed(changes, is_fixed=True),
        broken_verdicts=_listed(changes, is_fixed=False),
        paths=sorted(paths, key=lambda path: (path.type or "", path.path)),
        slices=slices,
    )


def _changes_by_slice(changes: Changes, slicings: list[Slicing]) -> Iterator[tuple[int, int]]:
    for slicing in slicings:
        fixed, broken = (
            Counter(map(slicing.of_documents.__getitem__, side)) for side in (changes.fixed, changes.broken)
        )
        yield from ((fixed[number], broken[number]) for number in range(len(slicing.values)))


def _listed(changes: Changes, is_fixed: bool) -> list[Change]:
    by_field: dict[ChangeGroup, list[int]] = {}
    for number, group in enumerate(changes.groups):
        if group.is_fixed == is_fixed:
            by_field.setdefault(group, []).append(number)
    return [changes.listed[number] for number in sorted(evenly(by_field.values(), LISTED))]


def _conclusion(candidate: Candidate, measure: Measure, name: str, baseline: str, is_alike: bool) -> str:
    """It follows the leading measure, unless only another total shows a difference."""
    if is_alike:
        return say("{name} and {baseline} get the same verdicts.", name=name, baseline=baseline)
    totals = candidate.totals()
    shown = max(totals, key=lambda other: (totals[other].is_significant, other == measure))
    tested = totals[shown]
    if not tested.is_significant:
        template = (
            "The data does not show that {name} differs from {baseline} in total: {delta:+} points "
            "of {measure} (95% interval {low:+} to {high:+})."
        )
    elif tested.delta > 0:
        template = (
            "{name} is better than {baseline}: {delta:+} points of {measure} (95% interval {low:+} to "
            "{high:+})."
        )
    else:
        template = (
            "{name} is worse than {baseline}: {delta:+} points of {measure} (95% interval {low:+} to "
            "{high:+})."
        )
    low, high = tested.interval
    return say(
        template,
        name=name,
        baseline=baseline,
        delta=tested.delta,
        measure=MEASURE_NAMES[shown],
        low=low,
        high=high,
    )
