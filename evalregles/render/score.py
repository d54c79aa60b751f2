"""The outline of a score."""

from evalregles.base.language import Language
from evalregles.base.paths import short_names
from evalregles.render import runs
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
    Tone,
    field_name,
    footer,
    interval,
    more,
    pair,
    warnings_section,
)
from evalregles.report.figures import Documents, FieldFigures, Figures, PathFigures
from evalregles.report.score import Report, case_of
from evalregles.scoring.errors import Error

WEAK, BAD = 0.95, 0.8


def outline(report: Report, t: Language, room: int) -> Outline:
    """`room` is how many rows a list may take."""
    total, values = report.total, report.total.values
    headline = t(
        "{correct}/{total} fields correct ({accuracy:%})",
        correct=total.correct,
        total=total.total,
        accuracy=total.accuracy,
    )
    low, high = total.interval or (None, None)
    summary = [
        Text(
            t(
                "95% interval {low:%} to {high:%}. An empty prediction would get {empty:%}.",
                low=low,
                high=high,
                empty=report.empty_baseline,
            )
        ),
        Text(
            t(
                "Values: precision {precision:%}, recall {recall:%}, "
                "F1 {f1:%} ({matched} matched, {predicted} predicted, {expected} expected).",
                precision=total.precision,
                recall=total.recall,
                f1=total.f1,
                matched=values.matched,
                predicted=values.predicted,
                expected=values.expected,
            )
        ),
        *coverage(t, report.documents, len(report.runs)),
    ]
    if total.weighted_score != total.score:
        summary.append(
            Text(
                t(
                    "Score {score:%}; weighted, {weighted:%}.",
                    score=total.score,
                    weighted=total.weighted_score,
                )
            )
        )
    gates: list[Block] = [
        Text(t.translate(gate.message), "good" if gate.passed else "bad") for gate in report.gates
    ]
    sections = [
        Section(t("Gates"), gates),
        Section(t("Fields, weakest first"), _figures(report, t, room)),
        Section(t("Patterns"), _patterns(report, t, room)),
        Section(t("Hints"), _hints(report, t, room)),
        *runs.sections(report, t, room),
        Section(t("Errors"), _errors(report, t, room), is_errors=True),
        Section(t("Predicted, but not scored"), _unscored(report, t, room)),
        warnings_section(t, report.warnings),
    ]
    return Outline(t("Score"), Text(headline), summary, sections, footer(t, report.signature))


def coverage(t: Language, documents: Documents, run_count: int) -> list[Text]:
    failed = documents.failed_by_reason
    template = (
        "{joined} joined, {absent} absent, {null} null, {invalid} invalid, {unreadable} unreadable, "
        "{excluded} excluded, {unknown} unknown"
    )
    parts = [
        t(template, joined=documents.joined, excluded=documents.excluded, unknown=documents.unknown, **failed)
    ]
    parts += [t("{n} skipped", n=documents.skipped_predictions)] if documents.skipped_predictions else []
    size = t("{n:document|documents}", n=documents.gold)
    if run_count > 1:
        size = t("{documents} in {n:run|runs}", documents=size, n=run_count)
    line = t(
        "{documents}, {perfect} perfect: {coverage}.",
        documents=size,
        perfect=documents.perfect,
        coverage=", ".join(parts),
    )
    return [Text(line, "weak" if documents.failed else "")]


def tone_of(accuracy: float | None) -> Tone:
    return "" if accuracy is None or accuracy >= WEAK else "weak" if accuracy >= BAD else "bad"


def figure_cells(t: Language, figures: Figures) -> list[str | Cell]:
    tone = tone_of(figures.accuracy)
    return [
        f"{t.number(figures.correct)}/{t.number(figures.total)}",
        Cell(t.percent(figures.accuracy), tone),
        Cell("", tone, Bar(0, figures.accuracy or 0, figures.interval)),
        Cell(interval(t, figures.interval), "quiet"),
        *map(t.percent, (figures.score, figures.precision, figures.recall, figures.f1)),
    ]


def figure_table(t: Language, first: str, rows: list[Row]) -> Table:
    headers = [t("Correct"), t("Accuracy"), "", t("Interval"), t("Score"), t("Precision"), t("Recall"), "F1"]
    return Table([first, *headers], "lrrbrrrrr", rows, spare=(8, 5, 3, 4))


def _figures(report: Report, t: Language, room: int) -> list[Block]:
    typed = len(report.types) > 1

    def paths(field: FieldFigures) -> list[Row]:
        inner = sorted(
            (path for path in field.paths if path.path != field.field), key=lambda path: path.f1 or 0
        )
        return [_path_row(t, path, field.field) for path in inner[:room]]

    fields = [
        Row(
            [field_name(row.type, row.field, typed), *figure_cells(t, row)],
            paths(row),
            (row.type, row.field) if row.correct < row.total else None,
        )
        for row in sorted(report.fields, key=lambda row: row.accuracy or 0)
    ]
    types = [
        Row([row.type or "–", *figure_cells(t, row)])
        for row in sorted(report.types, key=lambda row: row.accuracy or 0)
    ]
    return [figure_table(t, t("Field"), fields), *([figure_table(t, t("Type"), types)] if typed else [])]


def _path_row(t: Language, path: PathFigures, field: str) -> Row:
    figures = (
        Cell(t.percent(ratio), tone_of(ratio) or "quiet") for ratio in (path.precision, path.recall, path.f1)
    )
    return Row([Cell(field_name(None, path.path.removeprefix(field)), "quiet"), "", "", "", "", "", *figures])


def _compared_errors(report: Report) -> dict[tuple[str | None, str], int]:
    """Each field's errors, less those of failed documents, which hold nothing to examine."""
    return {(row.type, row.field): row.total - row.correct - row.errors["failed"] for row in report.fields}


def _patterns(report: Report, t: Language, room: int) -> list[Block]:
    typed, rows = len(report.types) > 1, []
    compared = _compared_errors(report)
    for pattern in report.patterns[: room // 2]:
        count, example = t.number(pattern.count), pattern.examples[0]
        if pattern.examined < compared.get((pattern.type, pattern.field), 0):
            count = t("{n} of {examined} examined", n=pattern.count, examined=pattern.examined)
        name, sides = (
            field_name(pattern.type, pattern.path, typed),
            pair(example.expected, example.predicted, 28),
        )
        rows.append(Row([name, t.translate(pattern.summary), count, *sides]))
    headers = [t("Field"), t("Pattern"), t("Errors"), t("Expected"), t("Predicted")]
    blocks: list[Block] = (
        [Table(headers, "llrww", rows), *more(t, len(report.patterns) - len(rows))] if rows else []
    )
    if report.concentration:
        worst = ", ".join(
            f"{field_name(None, d.id)} ({d.errors}/{d.fields})" for d in report.concentration[:5]
        )
        blocks.append(Text(t("Documents with the most errors: {documents}.", documents=worst)))
    return blocks


def _hints(report: Report, t: Language, room: int) -> list[Block]:
    blocks: list[Block] = []
    compared = _compared_errors(report)
    for hint in report.hints[: room // 4]:
        message = t.translate(hint.message)
        if hint.examined < compared.get((hint.type, hint.field), 0):
            message += " " + t("Only the first {n:error was|errors were} examined.", n=hint.examined)
        blocks += [Text(message), Code(hint.toml)]
    return blocks + more(t, len(report.hints) - room // 4)


def kind_name(t: Language, kind: str) -> str:
    return {"wrong": t("wrong"), "missing": t("missing"), "spurious": t("spurious"), "failed": t("failed")}[
        kind
    ]


def failure_text(t: Language, error: Error) -> str:
    reasons = {
        "absent": t("no prediction"),
        "null": t("null prediction"),
        "invalid": t("invalid prediction"),
        "unreadable": t("unreadable prediction"),
    }
    reason = reasons[error.reason or "absent"]
    return t("{title}: {message}", title=reason, message=error.detail) if error.detail else reason


def _errors(report: Report, t: Language, room: int) -> list[Block]:
    errors, rows, failures = report.some_errors(room), list[Row](), dict[str, Text]()
    short = short_names([run.name for run in report.runs])
    for error in errors:
        name = field_name(None, error.id) + (f" ({short[error.run]})" if error.run else "")
        if error.kind == "failed":
            failures[name] = Text(t("{id} failed: {cause}.", id=name, cause=failure_text(t, error)), "bad")
            continue
        case = None if report.redacted else case_of(report.context.ruleset, error)
        spots = (
            [(str(spot), *sides) for spot, *sides in case.spots]
            if case
            else [(error.field, error.expected, error.predicted)]
        )
        for number, (place, expected, predicted) in enumerate(spots[:3]):
            place += f" (+{len(spots) - 3})" if number == 2 and len(spots) > 3 else ""
            first = [
                "" if number else name,
                field_name(None, place),
                "" if number else kind_name(t, error.kind),
            ]
            rows.append(Row([*first, *pair(expected, predicted, 40)]))
    headers = [t("Document"), t("Field"), t("Kind"), t("Expected"), t("Predicted")]
    blocks: list[Block] = [*([Table(headers, "lllww", rows)] if rows else []), *failures.values()]
    if len(errors) < len(report.log):
        template = (
            "{shown} of {n:error|errors} shown. Explore them with `--report report.html`; "
            "CSV and JSON have them all."
        )
        blocks.append(Text(t(template, shown=len(errors), n=len(report.log)), "quiet"))
    return blocks


def _unscored(report: Report, t: Language, room: int) -> list[Block]:
    typed, most = len(report.types) > 1, sorted(report.unscored, key=lambda row: -row.count)[: room // 2]
    listed = ", ".join(f"{field_name(row.type, row.path, typed)} ({t.number(row.count)})" for row in most)
    return [Text(listed), *more(t, len(report.unscored) - len(most))] if most else []
