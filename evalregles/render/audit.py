"""The outline of an audit."""

from evalregles.auditing.finding import Finding, Points
from evalregles.auditing.ledger import Ledger
from evalregles.base.language import Language
from evalregles.base.merging import evenly
from evalregles.render import summary, tiles
from evalregles.render.inventory import inventory
from evalregles.render.outline import (
    Bar,
    Block,
    Card,
    Cell,
    Code,
    Outline,
    Row,
    Section,
    Table,
    Text,
    Tone,
    field_name,
    marked_pair,
    value,
    warnings_section,
)
from evalregles.report.audit import AuditData

TONES: dict[str, Tone] = {"error": "bad", "review": "weak", "note": ""}


def outline(report: AuditData, t: Language, room: int) -> Outline:
    def findings(wanted: list[Finding]) -> list[Block]:
        return [_finding(finding, t) for finding in wanted]

    notes = [finding for finding in report.findings if finding.level == "note"]
    sections = [
        Section(t("To mend or to sign for"), findings([f for f in report.findings if f.level != "note"])),
        Section(t("Signed losses"), findings([note for note in notes if note.signed])),
        Section(t("Notes"), findings([note for note in notes if not note.signed])),
        Section(t("Ledger"), _ledger(report.ledger, t) if report.ledger else []),
        Section(t("Accepted as close enough, weakest first"), _near(report, t, room)),
        Section(t("Decisions"), _decisions(report, t)),
        Section(t("Inventory"), inventory(report, t, room)),
        warnings_section(t, report.warnings),
    ]
    return Outline(
        t("Audit"),
        _headline(report, t),
        _summary(report, t),
        sections,
        summary.footer(t, report),
        report.title,
        tiles.of_audit(report, t),
    )


def _headline(report: AuditData, t: Language) -> Text:
    levels = [finding.level for finding in report.findings]
    if report.outcome == "fails":
        return Text(t("The audit fails: {n:error|errors}", n=levels.count("error")), "bad")
    if report.outcome == "needs sign-off":
        return Text(
            t("The audit needs sign-off: {n:loss|losses} to review", n=levels.count("review")), "weak"
        )
    if unprobed := sum(finding.kind == "unprobed" for finding in report.findings):
        return Text(
            t(
                "The audit passes where it could probe: {n:field has|fields have} nothing to probe",
                n=unprobed,
            ),
            "weak",
        )
    if signed := sum(finding.signed is not None for finding in report.findings):
        return Text(t("The audit passes, with {n:signed loss|signed losses}", n=signed), "good")
    return Text(t("The audit passes"), "good")


def _summary(report: AuditData, t: Language) -> list[Text]:
    tried, passed = sum(row.probes for row in report.probes), sum(row.passed for row in report.probes)
    template = (
        "{n:value was|values were} made wrong on purpose, at {paths:path|paths}; {passed} passed as right."
    )
    lines = [Text(t(template, n=tried, paths=len(report.probes), passed=passed))] if tried else []
    if not report.documents:
        return [
            *lines,
            Text(t("Only the rules were read. Give the gold too, to probe real values."), "quiet"),
        ]
    if not (ledger := report.ledger):
        return [*lines, Text(t("Give predictions too, to see what each equivalence is worth."), "quiet")]
    before, after = ledger.as_written / (ledger.annotated or ledger.total), ledger.correct / ledger.total
    if before == after:
        lines.append(Text(t("The rules leave accuracy as it is, at {after:%}.", after=after)))
    else:
        template = "The rules take accuracy from {before:%} as written to {after:%}."
        lines.append(Text(t(template, before=before, after=after)))
    if ledger.start and ledger.end:
        start, end = ledger.start.f1, ledger.end.f1
        if start == end:
            lines.append(Text(t("They leave F1 as it is, at {after:%}.", after=end)))
        else:
            lines.append(Text(t("They take F1 from {before:%} to {after:%}.", before=start, after=end)))
    return lines + summary.unjudged(t, report.unjudged) + summary.coverage(t, report.documents, ledger.runs)


def _finding(finding: Finding, t: Language) -> Card:
    level = {"error": t("Error"), "review": t("To review"), "note": t("Note")}[finding.level]
    kind, name = f"`{finding.loss or finding.kind}`", field_name(finding.type, finding.path)
    lead, tone = t.translate(finding.message), TONES[finding.level]
    if finding.kind == "unread":
        unread = (
            value(t, e.predicted if e.expected is None else e.expected, 40).text for e in finding.examples
        )
        lead += " " + t("For example: {values}.", values=", ".join(unread))
    title = ", ".join(filter(None, (kind if finding.signed else f"{level} {kind}", name)))
    return Card(
        f"{t('Signed') if finding.signed else level} {kind}",
        name,
        lead,
        Text(t("{title}: {message}", title=title, message=lead), tone),
        [] if finding.kind == "unread" else _evidence(finding, t),
        "good" if finding.signed else tone,
    )


def _evidence(finding: Finding, t: Language) -> list[Block]:
    blocks: list[Block] = []
    if finding.settings:
        cause = t("Through {settings}.", settings=", ".join(f"`{setting}`" for setting in finding.settings))
        if points := finding.points:
            template = "In the ledger, that is {accuracy:+} points of accuracy and {f1:+} of F1."
            cause += " " + t(template, accuracy=points.accuracy, f1=points.f1)
        blocks.append(Text(cause))
    if finding.signed:
        blocks.append(Text(t("Signed: {reason}", reason=finding.signed), "good"))
    if rows := [
        Row([*marked_pair(t, e.expected, e.predicted, 40), t.translate(e.note or ""), field_name(None, e.id)])
        for e in finding.examples
    ]:
        # Stored audits of 0.1.0 have the kind `optional`.
        facing = t("Passes as") if finding.kind in ("blind", "optional") else t("Other value")
        has_notes, has_ids = (any(getattr(e, name) for e in finding.examples) for name in ("note", "id"))
        headers = [t("Value"), facing, t("Mistake") if has_notes else "", t("Document") if has_ids else ""]
        blocks.append(Table(headers, "wwll", rows))
    if finding.toml:
        blocks += [
            Text(t("To sign for it, put this in the rules, with a reason that covers it:"), "quiet"),
            Code(finding.toml),
        ]
    return blocks


def _decisions(report: AuditData, t: Language) -> list[Block]:
    rows = [
        Row(
            [
                t("{name} (judge)", name=who.name)
                if who.is_judge
                else field_name(None, who.name) or t("unsigned"),
                *map(t.number, (who.same, who.different, who.corrections)),
                f"{who.agreed}/{who.also_ruled}" if who.also_ruled else "",
            ]
        )
        for who in report.deciders
    ]
    agreement = t("Agrees with people") if any(who.also_ruled for who in report.deciders) else ""
    headings = [t("By"), t("Same"), t("Different"), t("Corrections"), agreement]
    return [*summary.decisions(t, report.decisions), Table(headings, "lrrrr", rows)] if rows else []


def _points(t: Language, points: Points | None) -> list[str]:
    return [t("{delta:+}", delta=ratio) for ratio in (points.accuracy, points.f1)] if points else ["", ""]


def _leniency(t: Language, name: str) -> str:
    """Any other is a step or a key, and stays as the rules write it."""
    return {"order": t("list order"), "projection": t("extra keys")}.get(name, name)


def _ledger(ledger: Ledger, t: Language) -> list[Block]:
    def row(
        name: str, correct: int, total: int, f1: float | None, points: Points | None, start: float
    ) -> Row:
        accuracy, gains = correct / max(total, 1), _points(t, points)
        bar = Cell("", "weak" if start else "", Bar(min(start, accuracy), max(start, accuracy)))
        return Row(
            [
                name,
                f"{t.number(correct)}/{t.number(total)}",
                t.percent(accuracy),
                gains[0],
                t.percent(f1),
                gains[1],
                bar,
            ]
        )

    annotated = ledger.annotated or ledger.total
    rows = [
        row(t("As written"), ledger.as_written, annotated, ledger.start.f1 if ledger.start else None, None, 0)
    ]
    reached = ledger.as_written / annotated
    for step in ledger.subtotals:
        total = ledger.total if step.total is None else step.total
        rows.append(row(_leniency(t, step.step), step.correct, total, step.f1, step.points, reached))
        reached = step.correct / max(total, 1)
    rows.append(
        row(
            t("Under the rules"), ledger.correct, ledger.total, ledger.end.f1 if ledger.end else None, None, 0
        )
    )
    blocks: list[Block] = [
        Table(
            [t("Leniency"), t("Correct"), t("Accuracy"), t("Points"), "F1", t("Points"), ""],
            "lrrrrrb",
            rows,
            title=t("From the values as written to the score"),
        ),
        Text(
            t("Each line adds one thing that the rules allow, and gives the points that it gains."), "quiet"
        ),
    ]
    typed, lines = len({line.type for line in ledger.steps}) > 1, []
    for line in ledger.steps:
        example = (
            marked_pair(t, line.examples[0].expected, line.examples[0].predicted, 36)
            if line.examples
            else [Cell("")] * 2
        )
        name = field_name(line.type, line.field, typed)
        lines.append(Row([name, _leniency(t, line.step), *_points(t, line.points), *example]))
    headers = [
        t("Field"),
        t("Leniency"),
        t("Accuracy"),
        "F1",
        t("Expected"),
        t("Predicted"),
    ]
    return blocks + (
        [Table(headers, "llrrww", lines, title=t("The same gains by field, in points"))] if lines else []
    )


def _near(report: AuditData, t: Language, room: int) -> list[Block]:
    by_field: dict[tuple[str | None, str], list[int]] = {}
    for number, near in enumerate(report.near):
        by_field.setdefault((near.type, near.field), []).append(number)
    shown = [report.near[number] for number in sorted(evenly(by_field.values(), room))]
    rows = [
        Row(
            [
                field_name(None, n.id),
                field_name(None, n.path),
                n.through,
                t.percent(n.slack),
                *marked_pair(t, n.expected, n.predicted, 36),
            ]
        )
        for n in shown
    ]
    headers = [t("Document"), t("Place"), t("Leniency"), t("Slack left"), t("Expected"), t("Predicted")]
    blocks: list[Block] = [Table(headers, "lllrww", rows)]
    if len(rows) < report.near_count:
        blocks.append(
            Text(t("{shown} of {n:pair|pairs} shown.", shown=len(rows), n=report.near_count), "quiet")
        )
    return blocks if rows else []
