"""The report of `compare`."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from msgspec import Struct

from evalregles.base.language import say
from evalregles.base.paths import short_names
from evalregles.comparing.ruleset import Ruleset
from evalregles.inputs.joining.join import Join
from evalregles.inputs.joining.sides import Run
from evalregles.measures.intervals import Interval
from evalregles.measures.significance import bootstrap, holm, sign_flip
from evalregles.report.figures import Documents, FieldFigures, Figures, Summary, documents
from evalregles.report.result import FORMAT, Context, Result
from evalregles.rules.signature import signature
from evalregles.scoring.checks import reading_warnings, scoring_warnings
from evalregles.scoring.tally import Tally
from evalregles.scoring.tasks import Change, Differences, Suspect, Suspects

LEVEL = 0.05


class Delta(Struct, kw_only=True):
    delta: float
    interval: Interval
    p_value: float
    p_adjusted: float
    fixed: int
    broken: int

    @property
    def is_significant(self) -> bool:
        return self.p_adjusted < LEVEL


class FieldDelta(Delta):
    type: str | None
    field: str


class System(Struct):
    name: str
    runs: list[str]
    total: Figures
    fields: list[FieldFigures]
    documents: Documents


class Candidate(Struct):
    name: str
    conclusion: str
    total: Delta
    fields: list[FieldDelta]
    fixed_verdicts: list[Change]
    broken_verdicts: list[Change]


class Comparison(Result, kw_only=True):
    systems: list[System]
    """The baseline comes first."""
    comparisons: list[Candidate]
    suspect_gold_count: int
    suspect_gold: list[Suspect]
    fail_on_regression: bool
    regressions: list[str]

    def failures(self) -> list[str]:
        return self.regressions if self.fail_on_regression else []


def build_comparison(
    ruleset: Ruleset, join: Join, names: list[str], parts: list[Any], fail_on_regression: bool
) -> Comparison:
    tallies: list[Tally] = parts[: len(names)]
    suspects: Suspects = parts[-1]
    systems = [_system(ruleset, join, *own) for own in zip(names, join.systems, tallies)]
    candidates = [
        _candidate(system, found, tallies[0], len(systems[0].runs) * len(system.runs))
        for system, found in zip(systems[1:], parts[len(names) : -1])
    ]
    for family in ([c.total for c in candidates], [row for c in candidates for row in c.fields]):
        for delta, adjusted in zip(family, holm([delta.p_value for delta in family])):
            delta.p_adjusted = adjusted
    short = short_names(names)
    for candidate in candidates:
        candidate.conclusion = _conclusion(candidate.total, short[candidate.name], short[names[0]])
    warnings = [
        *reading_warnings(join),
        *(w for tally in tallies for w in scoring_warnings(ruleset.rules, tally)),
    ]
    return Comparison(
        format=FORMAT,
        signature=signature(ruleset.rules),
        redacted=False,
        context=Context(ruleset, join.paths),
        warnings=list(dict.fromkeys(warnings)),
        systems=systems,
        comparisons=candidates,
        suspect_gold_count=suspects.count.total(),
        suspect_gold=suspects.cases,
        fail_on_regression=fail_on_regression,
        regressions=[message for candidate in candidates for message in _regressions(candidate)],
    )


def _system(ruleset: Ruleset, join: Join, name: str, runs: list[Run], tally: Tally) -> System:
    summary = Summary(ruleset.rules, tally, len(runs))
    return System(
        name, [run.name for run in runs], summary.total(), summary.fields(), documents(join, runs, tally)
    )


def _candidate(system: System, found: Differences, baseline: Tally, scale: int) -> Candidate:
    by_field: dict[tuple[str | None, str], Counter[tuple[int, int]]] = {}
    for (kind, field, difference), count in found.by_field.items():
        by_field.setdefault((kind, field), Counter())[difference, 1] = count
    fields = []
    for row in system.fields:
        own = by_field.get((row.type, row.field), Counter())
        own[0, 1] = baseline.scored[row.type, row.field] - own.total()
        fixed, broken = (
            sum(n for (difference, _), n in own.items() if sign * difference > 0) for sign in (1, -1)
        )
        fields.append(FieldDelta(row.type, row.field, fixed=fixed, broken=broken, **_paired(own, scale)))
    fixed, broken = sum(row.fixed for row in fields), sum(row.broken for row in fields)
    total = Delta(fixed=fixed, broken=broken, **_paired(found.by_document, scale))
    return Candidate(system.name, "", total, fields, found.fixed, found.broken)


def _paired(by_document: Mapping[tuple[int, int], int], scale: int) -> dict[str, Any]:
    differences: Counter[int] = Counter()
    for (difference, _), count in by_document.items():
        differences[difference] += count
    fields = sum(size * count for (_, size), count in by_document.items())
    return {
        "delta": sum(difference * count for difference, count in differences.items()) / (fields * scale),
        "interval": bootstrap(by_document, scale),
        "p_value": sign_flip(differences),
        "p_adjusted": 1.0,
    }


def _conclusion(total: Delta, name: str, baseline: str) -> str:
    if not total.fixed and not total.broken:
        template = "{name} and {baseline} get the same verdicts."
    elif not total.is_significant:
        template = (
            "The data does not show that {name} differs from {baseline}: {delta:+} points, "
            "which chance could explain (p = {p:3})."
        )
    elif total.delta > 0:
        template = "{name} is better than {baseline}: {delta:+} points (95% interval {low:+} to {high:+})."
    else:
        template = "{name} is worse than {baseline}: {delta:+} points (95% interval {low:+} to {high:+})."
    low, high = total.interval
    return say(
        template, name=name, baseline=baseline, delta=total.delta, p=total.p_adjusted, low=low, high=high
    )


def _regressions(candidate: Candidate) -> list[str]:
    named: list[tuple[str, Delta]] = [(say("All fields"), candidate.total)]
    named += [(" ".join(filter(None, (row.type, row.field))), row) for row in candidate.fields]
    template = "{name}, {field}: a significant drop of {delta:+} points."
    return [
        say(template, name=candidate.name, field=field, delta=delta.delta)
        for field, delta in named
        if delta.delta < 0 and delta.is_significant
    ]
