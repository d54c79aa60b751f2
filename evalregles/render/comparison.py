"""The outline of a comparison."""

from evalregles.base.language import Language
from evalregles.base.paths import short_names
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
    footer,
    more,
    pair,
    value,
    warnings_section,
)
from evalregles.render.score import coverage, figure_cells, figure_table
from evalregles.report.comparison import Candidate, Comparison, Delta, System
from evalregles.report.figures import Figures
from evalregles.scoring.tasks import Change


def outline(report: Comparison, t: Language, room: int) -> Outline:
    conclusions = [Text(t.translate(c.conclusion), _tone(c.total)) for c in report.comparisons]
    short = short_names([system.name for system in report.systems])
    systems = [Row([short[system.name], *figure_cells(t, system.total)]) for system in report.systems]
    joined = [
        Text(t("{name}: {coverage}", name=short[system.name], coverage=line.text), line.tone or "quiet")
        for system in report.systems
        for line in coverage(t, system.documents, len(system.runs))
    ]
    sections = [
        Section(t("Regressions"), [Text(t.translate(message), "bad") for message in report.regressions]),
        Section(t("Systems"), [figure_table(t, t("System"), systems), *joined]),
        *(
            _candidate(report.systems[0], *own, short, t, room)
            for own in zip(report.systems[1:], report.comparisons)
        ),
        Section(t("Suspect gold"), _suspects(report, t, room)),
        warnings_section(t, report.warnings),
    ]
    return Outline(t("Comparison"), conclusions[0], conclusions[1:], sections, footer(t, report.signature))


def _tone(delta: Delta) -> Tone:
    return "" if not delta.is_significant else "good" if delta.delta > 0 else "bad"


def _p(t: Language, p: float) -> str:
    return "<" + t.number(0.001, 3) if p < 0.001 else t.number(p, 3)


def _candidate(
    baseline: System, system: System, candidate: Candidate, short: dict[str, str], t: Language, room: int
) -> Section:
    typed = len({row.type for row in candidate.fields}) > 1
    lines: list[tuple[str, Figures, Figures, Delta]] = [
        (field_name(delta.type, delta.field, typed), before, after, delta)
        for before, after, delta in zip(baseline.fields, system.fields, candidate.fields)
    ]
    lines = [
        (t("All fields"), baseline.total, system.total, candidate.total),
        *sorted(lines, key=lambda line: line[3].delta),
    ]
    reach = 2.1 * max(0.001, *(abs(x) for *_, delta in lines for x in (delta.delta, *delta.interval)))
    rows = []
    for name, before, after, delta in lines:
        end, low, high = (0.5 + x / reach for x in (delta.delta, *delta.interval))
        tone = _tone(delta)
        rows.append(
            Row(
                [
                    name,
                    t.percent(before.accuracy),
                    t.percent(after.accuracy),
                    Cell(t("{delta:+}", delta=delta.delta), tone),
                    Cell("", tone or "quiet", Bar(min(0.5, end), max(0.5, end), (low, high), 0.5)),
                    Cell(t("{low:+} to {high:+}", low=delta.interval[0], high=delta.interval[1]), "quiet"),
                    _p(t, delta.p_value),
                    Cell(_p(t, delta.p_adjusted) + (" *" if tone else "  "), tone),
                    t.number(delta.fixed),
                    t.number(delta.broken),
                ]
            )
        )
    headers = [
        t("Field"),
        t("Baseline"),
        t("Candidate"),
        t("Delta"),
        "",
        t("Interval"),
        "p",
        t("p, Holm"),
        t("Fixed"),
        t("Broken"),
    ]
    return Section(
        t("{name} against {baseline}", name=short[candidate.name], baseline=short[baseline.name]),
        [
            Table(headers, "lrrrbrrrrr", rows, spare=(6, 4, 1, 5)),
            Text(
                t(
                    "Deltas are in points. * marks a difference that is significant at 5%, "
                    "after Holm's correction."
                ),
                "quiet",
            ),
            *_changes(t("Broken"), candidate.broken_verdicts, candidate.total.broken, t, room // 2),
            *_changes(t("Fixed"), candidate.fixed_verdicts, candidate.total.fixed, t, room // 2),
        ],
    )


def _changes(title: str, changes: list[Change], count: int, t: Language, room: int) -> list[Block]:
    rows = [
        Row(
            [
                field_name(None, c.id),
                field_name(None, c.field),
                *(value(v, 32) for v in (c.expected, c.baseline, c.candidate)),
            ]
        )
        for c in changes[:room]
    ]
    table = Table([title, t("Field"), t("Expected"), t("Baseline"), t("Candidate")], "llwww", rows)
    cut = [Text(t("{shown} of {n} shown.", shown=len(rows), n=count), "quiet")] if count > len(rows) else []
    return [table, *cut] if rows else []


def _suspects(report: Comparison, t: Language, room: int) -> list[Block]:
    rows = [
        Row([field_name(None, s.id), field_name(None, s.field), *pair(s.expected, s.predicted, 40)])
        for s in report.suspect_gold[:room]
    ]
    if not rows:
        return []
    return [
        Text(
            t(
                "On {n:field|fields}, all the systems agree with each other and not with the gold.",
                n=report.suspect_gold_count,
            )
        ),
        Table([t("Document"), t("Field"), t("Expected"), t("Predicted")], "llww", rows),
        *more(t, len(report.suspect_gold) - room),
    ]
