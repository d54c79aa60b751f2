"""The outline of an audit."""

from evalregles.auditing.finding import Finding
from evalregles.auditing.inventory import Entry
from evalregles.auditing.ledger import Ledger
from evalregles.base.language import Language
from evalregles.base.paths import inline_toml
from evalregles.render.outline import (
    Bar,
    Block,
    Cell,
    Code,
    Outline,
    Row,
    Section,
    Table,
    Text,
    field_name,
    footer,
    more,
    pair,
    value,
    warnings_section,
)
from evalregles.render.score import coverage
from evalregles.report.audit import Audit
from evalregles.rules.model import INHERITED


def outline(report: Audit, t: Language, room: int) -> Outline:
    errors = sum(finding.level == "error" for finding in report.findings)
    counts = {"errors": errors, "notes": len(report.findings) - errors}
    if errors:
        headline = Text(t("The audit fails: {errors:error|errors}, {notes:note|notes}", **counts), "bad")
    else:
        headline = Text(t("The audit passes: no error, {notes:note|notes}", **counts), "good")
    tried, passed = sum(row.probes for row in report.probes), sum(row.passed for row in report.probes)
    template = "{n:wrong value was|wrong values were} tried on {paths:path|paths}; {passed} passed as right."
    summary = [Text(t(template, n=tried, paths=len(report.probes), passed=passed))]
    if (ledger := report.ledger) and report.documents:
        template = (
            "Of {total:field|fields}, {written:is|are} right as written ({before:%}) and {correct} "
            "under the rules ({after:%})."
        )
        shares = {"before": ledger.as_written / ledger.total, "after": ledger.correct / ledger.total}
        summary.append(
            Text(t(template, total=ledger.total, written=ledger.as_written, correct=ledger.correct, **shares))
        )
        summary += coverage(t, report.documents, ledger.runs)
    elif report.documents:
        summary.append(Text(t("Give predictions too, to see what each equivalence is worth."), "quiet"))
    else:
        summary.append(Text(t("Only the rules were read. Give the gold too, to probe real values."), "quiet"))
    sections = [
        Section(t("Findings"), [block for finding in report.findings for block in _finding(finding, t)]),
        Section(t("Ledger"), _ledger(ledger, t) if ledger else []),
        Section(t("Accepted as close enough, weakest first"), _near(report, t, room)),
        Section(t("Inventory"), _inventory(report, t)),
        warnings_section(t, report.warnings),
    ]
    return Outline(t("Audit"), headline, summary, sections, footer(t, report.signature))


def _finding(finding: Finding, t: Language) -> list[Block]:
    level, where = (
        t("Error") if finding.level == "error" else t("Note"),
        field_name(finding.type, finding.path),
    )
    title = ", ".join(filter(None, (f"{level} `{finding.kind}`", where)))
    text = Text(
        t("{title}: {message}", title=title, message=finding.message),
        "bad" if finding.level == "error" else "",
    )
    if finding.kind == "unread":
        unread = ", ".join(
            value(e.predicted if e.expected is None else e.expected, 40).text for e in finding.examples
        )
        return [Text(text.text + " " + t("For example: {values}.", values=unread))]
    rows = [Row([*pair(e.expected, e.predicted, 40), t.translate(e.note or "")]) for e in finding.examples]
    headers = (
        [t("Value"), t("Passes as"), t("Mistake")]
        if finding.kind in ("blind", "optional")
        else [t("Value"), t("Other value"), ""]
    )
    return [text, Table(headers, "wwl", rows)] if rows else [text]


def _ledger(ledger: Ledger, t: Language) -> list[Block]:
    def bar(start: int, end: int) -> Bar:
        return Bar(min(start, end) / ledger.total, max(start, end) / ledger.total)

    def level(name: str, count: int) -> Row:
        return Row([name, "", t.number(count), t.percent(count / ledger.total), Cell("", bar=bar(0, count))])

    steps = [
        Row(
            [
                row.step,
                t.number(row.gained, sign="+"),
                t.number(row.correct),
                t.percent(row.correct / ledger.total),
                Cell("", "weak", bar(row.correct - row.gained, row.correct)),
            ]
        )
        for row in ledger.subtotals
    ]
    waterfall = [
        level(t("As written"), ledger.as_written),
        *steps,
        level(t("Under the rules"), ledger.correct),
    ]
    typed, lines = len({line.type for line in ledger.steps}) > 1, []
    for line in ledger.steps:
        example: list[str | Cell] = (
            [*pair(line.examples[0].expected, line.examples[0].predicted, 36)] if line.examples else []
        )
        lines.append(
            Row(
                [
                    field_name(line.type, line.field, typed),
                    line.step,
                    t.number(line.gained, sign="+"),
                    *(example or ["", ""]),
                ]
            )
        )
    return [
        Table([t("Leniency"), t("Gained"), t("Correct"), t("Accuracy"), ""], "lrrrb", waterfall),
        *(
            [Table([t("Field"), t("Leniency"), t("Gained"), t("Expected"), t("Predicted")], "llrww", lines)]
            if lines
            else []
        ),
    ]


def _near(report: Audit, t: Language, room: int) -> list[Block]:
    rows = [
        Row(
            [
                field_name(None, near.id),
                field_name(None, near.path),
                near.through,
                t.percent(near.slack),
                *pair(near.expected, near.predicted, 36),
            ]
        )
        for near in report.near[:room]
    ]
    if not rows:
        return []
    headers = [t("Document"), t("Field"), t("Leniency"), t("Slack left"), t("Expected"), t("Predicted")]
    return [
        Text(t("{n:pair|pairs} in all.", n=report.near_count)),
        Table(headers, "lllrww", rows),
        *more(t, len(report.near) - room),
    ]


def _inventory(report: Audit, t: Language) -> list[Block]:
    rows = [row for entry in report.inventory for row in _entry(entry, _around(entry, report.inventory), t)]
    suppliers = [
        Row(
            [
                name,
                f"{own['package']} {own['version']}",
                ", ".join(map(" ".join, own.get("libraries", {}).items())),
            ]
        )
        for kind in ("steps", "similarities")
        for name, own in report.rules.get(kind, {}).items()
    ]
    reading = [
        f"[{side}] {key} = {inline_toml(setting)}"
        for side in ("gold", "predictions", "policy")
        for key, setting in report.rules.get(side, {}).items()
    ]
    return [
        Table([t("Field"), t("Allowed"), t("Meaning")], "lww", rows),
        *([Table([t("Step"), t("Package"), t("Libraries")], "lll", suppliers)] if suppliers else []),
        *([Code("\n".join(reading))] if reading else []),
    ]


def _around(entry: Entry, entries: list[Entry]) -> Entry | None:
    """The rule that an entry inherits from."""
    outer = [
        other
        for other in entries
        if entry.field
        and other.type in (None, entry.type)
        and entry.field.startswith(f"{other.field}." if other.field else "")
    ]
    return max(outer, key=lambda other: (len(other.field or ""), other.type is not None), default=None)


def _entry(entry: Entry, around: Entry | None, t: Language) -> list[Row]:
    """Apart from the chain, what a field inherits is said once, where it is set."""
    inherited = [own for own in around.allowances if own.kind in INHERITED[1:]] if around else []
    kinds = {own.kind for own in entry.allowances}
    lines = [(own.setting, t.look_up(own.meaning)) for own in entry.allowances if own not in inherited]
    if not kinds & {"normalise", "ignore"}:
        lines.insert(0, ("normalise = []", t("Compared as written")))
    if "ignore" not in kinds and (dropped := [own.kind for own in inherited if own.kind not in kinds]):
        lines.append(("", t("Switched off here: {keys}", keys=", ".join(dropped))))
    rows = [Row(["", Cell(setting, is_value=True), meaning]) for setting, meaning in lines]
    if entry.reason:
        rows.append(Row(["", Cell(t("Reason"), "quiet"), Cell(entry.reason, "quiet")]))
    rows[0].cells[0] = field_name(entry.type, entry.field or t("(any field)"))
    return rows
