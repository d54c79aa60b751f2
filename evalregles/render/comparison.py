"""The outline of a comparison."""

from typing import NamedTuple

from evalregles.base.language import Language
from evalregles.base.merging import evenly
from evalregles.base.paths import short_names
from evalregles.render import links, summary, tiles
from evalregles.render.by_system import by_system
from evalregles.render.figures import figure_cells, figure_table, legend, measure_names
from evalregles.render.outline import (
    Bar,
    Block,
    Cell,
    Outline,
    Row,
    Section,
    Table,
    Text,
    Tone,
    field_name,
    more,
    pair,
    value,
    warnings_section,
)
from evalregles.report.comparison import Candidate, ComparisonData, Delta, Tested, regressed_tests
from evalregles.report.figures import Figures
from evalregles.report.slices import slice_names
from evalregles.rules.model import Measure
from evalregles.scoring.changes import Change

VALUES_PER_CHANGE = 2
HEADLINE_ORDER: list[Tone] = ["bad", "weak", "good", ""]  # the worst conclusion is the headline


class DeltaLine(NamedTuple):
    name: str
    before: float | None
    after: float | None
    tested: Tested
    link: str


def outline(report: ComparisonData, t: Language, room: int) -> Outline:
    conclusions = [Text(t.translate(c.conclusion), _overall_tone(c)) for c in report.comparisons]
    conclusions.sort(key=lambda text: HEADLINE_ORDER.index(text.tone))
    if report.regressions:
        conclusions.append(
            Text(t("{n:regression is|regressions are} listed below.", n=len(report.regressions)), "bad")
        )
    short = short_names([system.name for system in report.systems])
    sections = [
        Section(t("Regressions"), _regressions(report, t, room)),
        Section(t("Systems, best first"), _systems(report, short, t)),
        Section(t("Fields by system"), by_system(report, short, t, room)),
    ]
    for number, candidate in enumerate(report.comparisons, 1):
        names = {"name": short[candidate.name], "baseline": short[report.systems[0].name]}
        changes = [
            *_changes(candidate.broken_verdicts, candidate.total.broken, False, t, room // 2),
            *_changes(candidate.fixed_verdicts, candidate.total.fixed, True, t, room // 2),
        ]
        sections += [
            Section(t("{name} against {baseline}", **names), _candidate(report, number, t, room)),
            Section(t("What {name} changes", name=names["name"]), changes, is_a_sample=True),
        ]
    sections += [Section(t("Suspect gold"), _suspects(report, t, room)), warnings_section(t, report.warnings)]
    footer = summary.footer(t, report)
    return Outline(
        t("Comparison"),
        conclusions[0],
        conclusions[1:],
        sections,
        footer,
        report.title,
        tiles.of_comparison(report, short, t),
    )


def _link(number: int, delta: float, **filters: str | int | None) -> str:
    """To the values that a candidate broke or, where it gains, to those that it fixed."""
    return links.differences(system=number, change="fixed" if delta > 0 else "broken", **filters)


def _regressions(report: ComparisonData, t: Language, room: int) -> list[Block]:
    link_of, typed = {}, len({field.type for field in report.systems[0].fields}) > 1
    for number, candidate in enumerate(report.comparisons, 1):
        slices = {name: n for n, name in enumerate(slice_names(candidate.slices))}
        for message, test in regressed_tests(candidate, report.max_drop):
            where = {test.level: slices.get(test.name or "") if test.level == "slice" else test.name}
            link_of[message] = _link(number, test.tested.delta, type=test.type if typed else None, **where)
    blocks: list[Block] = [Text(t.translate(m), "bad", link_of.get(m)) for m in report.regressions[:room]]
    return blocks + more(t, len(report.regressions) - room, "regressions")


def _tone(tested: Tested) -> Tone:
    return "" if not tested.is_significant else "good" if tested.delta > 0 else "bad"


def _overall_tone(candidate: Candidate) -> Tone:
    """A better total is not all good news when something else got worse."""
    totals = {_tone(tested) for tested in candidate.totals().values()}
    if "bad" in totals:
        return "bad"
    if any(test.tested.is_regression for test in candidate.tests()):
        return "weak"
    return "good" if "good" in totals else ""


def _systems(report: ComparisonData, short: dict[str, str], t: Language) -> list[Block]:
    tracked = list(dict.fromkeys(number.name for system in report.systems for number in system.tracked))
    rows, notes = [], list[Block]()
    for number in report.ranked():
        system, link = report.systems[number], links.differences(system=number)
        means = {each.name: summary.significant(t, each.mean) for each in system.tracked}
        name = f"{system.rank}. {short[system.name]}" if system.rank else short[system.name]
        figures = figure_cells(t, system.total, report.measure, link)
        answers = system.documents.gold * len(system.runs)
        perfect = Cell(
            f"{t.number(system.documents.perfect)}/{t.number(answers)}",
            link=links.documents(system=number, show="perfect"),
        )
        rows.append(Row([Cell(name, link=link), *figures, perfect, *(means.get(n, "–") for n in tracked)]))
        lines = summary.coverage(t, system.documents, len(system.runs), number)[1:]
        notes += [
            Text(
                t("{title}: {message}", title=short[system.name], message=line.text),
                line.tone or "quiet",
                line.link,
            )
            for line in lines + summary.unjudged(t, system.unjudged) + summary.decisions(t, system.decisions)
        ]
    headers = [t("With no error"), *(t("{name}, mean", name=name) for name in tracked)]
    return [figure_table(t, t("System"), rows, report.measure, headers), *legend(t), *notes]


def _candidate(report: ComparisonData, number: int, t: Language, room: int) -> list[Block]:
    measures: list[Measure] = ["f1", "accuracy"] if report.measure == "f1" else ["accuracy", "f1"]
    tables: list[Block] = [
        _delta_table(measure_names(t)[measure], _lines(report, number, measure, t, room), t)
        for measure in measures
        if measure in report.comparisons[number - 1].totals()
    ]
    template = (
        "Deltas are in points. p is the chance of so large a difference between two equal systems, "
        "allowing for all these tests; * marks those below 5%."
    )
    return [*tables, Text(t(template), "quiet")]


def _lines(report: ComparisonData, number: int, measure: Measure, t: Language, room: int) -> list[DeltaLine]:
    """The total; then fields, each with its paths, from the largest drop; then slices."""
    baseline, system, candidate = report.systems[0], report.systems[number], report.comparisons[number - 1]

    def line(
        name: str, before: Figures, after: Figures, delta: Delta, **filters: str | int | None
    ) -> DeltaLine:
        tested = delta.f1 if measure == "f1" and delta.f1 else delta
        link = _link(number, tested.delta, **filters)
        return DeltaLine(name, before.value_of(measure), after.value_of(measure), tested, link)

    typed = len({row.type for row in candidate.fields}) > 1
    inner, f1_before, f1_after = candidate.inner_paths(), baseline.f1_by_path(), system.f1_by_path()
    groups = []
    for before, after, delta in zip(baseline.fields, system.fields, candidate.fields):
        type_name = delta.type if typed else None
        paths = [p for p in inner.get((delta.type, delta.field), []) if p.f1.delta and measure == "f1"]
        paths.sort(key=lambda path: (not path.f1.is_significant, path.f1.delta))
        groups.append(
            [
                line(
                    field_name(type_name, delta.field),
                    before,
                    after,
                    delta,
                    type=type_name,
                    field=delta.field,
                )
            ]
        )
        groups[-1] += [
            DeltaLine(
                field_name(type_name, p.path),
                f1_before.get((p.type, p.path)),
                f1_after.get((p.type, p.path)),
                p.f1,
                _link(number, p.f1.delta, type=type_name, path=p.path),
            )
            for p in paths[:room]
        ]
    groups.sort(key=lambda group: group[0].tested.delta)
    slices = zip(slice_names(candidate.slices), baseline.slices, system.slices, candidate.slices)
    return [
        line(t("All fields"), baseline.total, system.total, candidate.total),
        *(each for group in groups for each in group),
        *(line(*each, slice=n) for n, each in enumerate(slices)),
    ]


def _delta_table(title: str, lines: list[DeltaLine], t: Language) -> Table:
    reach = 2.1 * max(0.001, *(abs(x) for line in lines for x in (line.tested.delta, *line.tested.interval)))
    rows = []
    for name, before, after, tested, link in lines:
        end, low, high = (0.5 + x / reach for x in (tested.delta, *tested.interval))
        tone, p = _tone(tested), tested.p_adjusted
        cells: list[str | Cell] = [
            Cell(name, link=link),
            t.percent(before),
            t.percent(after),
            Cell(t("{delta:+}", delta=tested.delta), tone, link=link),
            Cell("", tone or "quiet", Bar(min(0.5, end), max(0.5, end), (low, high), 0.5)),
            Cell(t("{low:+} to {high:+}", low=tested.interval[0], high=tested.interval[1]), "quiet"),
            Cell(
                ("<" + t.number(0.001, 3) if p < 0.001 else t.number(p, 3)) + (" *" if tone else "  "), tone
            ),
        ]
        rows.append(Row(cells))
    return Table(
        [t("Field"), t("Baseline"), t("Candidate"), t("Delta"), "", t("Interval"), "p  "],
        "lrrrbrr",
        rows,
        spare=(4, 1),
        title=title,
    )


def _changes(changes: list[Change], count: int, is_fixed: bool, t: Language, room: int) -> list[Block]:
    by_field: dict[tuple[str | None, str], list[Change]] = {}
    for change in changes:
        by_field.setdefault((change.type, change.field), []).append(change)
    shown, rows = evenly(by_field.values(), room), []
    for change in shown:
        for number, changed in enumerate(change.changed_values()[:VALUES_PER_CHANGE]):
            wrong, right = (
                (changed.baseline, changed.candidate) if is_fixed else (changed.candidate, changed.baseline)
            )
            expected, wrong_cell = pair(t, changed.expected, wrong, 32)
            if change.reason:
                wrong_cell = Cell(summary.failure_name(t, change.reason), "quiet")
            sides = (
                (wrong_cell, value(t, right, 32, wrong))
                if is_fixed
                else (value(t, right, 32, wrong), wrong_cell)
            )
            name = "" if number else field_name(None, change.id)
            rows.append(Row([name, field_name(None, changed.place or changed.path), expected, *sides]))
    table = Table(
        [t("Document"), t("Place"), t("Expected"), t("Baseline"), t("Candidate")],
        "llwww",
        rows,
        title=t("Fixed") if is_fixed else t("Broken"),
    )
    cut = (
        [Text(t("{shown} of {n:field|fields} shown.", shown=len(shown), n=count), "quiet")]
        if count > len(shown)
        else []
    )
    return [table, *cut] if rows else []


def _suspects(report: ComparisonData, t: Language, room: int) -> list[Block]:
    rows = [
        Row(
            [
                Cell(field_name(None, s.id), link=links.document(s.id)),
                field_name(None, s.place or s.field),
                *pair(t, s.expected, s.predicted, 40),
            ]
        )
        for s in report.suspect_gold[:room]
    ]
    if not rows:
        return []
    template = "On {n:value|values}, all the systems agree with each other and not with the gold."
    return [
        Text(t(template, n=report.suspect_gold_count), link=links.differences(list="suspects")),
        Table([t("Document"), t("Place"), t("Expected"), t("Predicted")], "llww", rows),
        *more(t, len(report.suspect_gold) - room, "values"),
    ]
