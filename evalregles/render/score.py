"""The outline of a score."""

from evalregles.base.language import Language
from evalregles.base.paths import short_names
from evalregles.render import figures, links, runs, summary, tiles
from evalregles.render.outline import (
    Block,
    Cell,
    Code,
    Outline,
    Row,
    Section,
    Table,
    Text,
    field_name,
    more,
    names,
    pair,
    warnings_section,
)
from evalregles.report.score import ScoreData
from evalregles.scoring.rows import Error

VALUES_PER_ERROR = 3
FEW_FIELDS = 2


def outline(report: ScoreData, t: Language, room: int) -> Outline:
    """`room` is how many rows a list may take."""
    measures, coverage = summary.measures(report, t), summary.coverage(t, report.documents, len(report.runs))
    lines = [*measures, *summary.cautions(report, t), *coverage]
    lines += [Text(summary.tracked_line(t, tracked)) for tracked in report.tracked if tracked.count]
    sections = [
        Section(
            t("Gates"),
            [Text(t.translate(gate.message), "good" if gate.passed else "bad") for gate in report.gates],
        ),
        Section(t("Fields, weakest first"), figures.fields_and_types(report, t, room)),
        Section(t("Slices"), figures.slices(report, t)),
        Section(t("Confusions"), figures.confusions(report, t, room)),
        Section(t("Patterns"), _patterns(report, t, room) + _worst_documents(report, t, room)),
        Section(t("Hints"), _hints(report, t, room)),
        *runs.sections(report, t, room),
        Section(t("Errors"), _errors(report, t, room), is_a_sample=True),
        Section(t("Predicted, but not scored"), _unscored(report, t, room)),
        warnings_section(t, report.warnings),
    ]
    return Outline(
        t("Score"),
        summary.headline(report, t),
        lines,
        sections,
        summary.footer(t, report),
        report.title,
        tiles.of_score(report, t),
        [*measures, coverage[0]],
    )


def verdict_name(t: Language, verdict: str) -> str:
    return {"wrong": t("wrong"), "missing": t("missing"), "spurious": t("spurious"), "failed": t("failed")}[
        verdict
    ]


def failure_text(t: Language, error: Error) -> str:
    reason = summary.failure_name(t, error.reason)
    return (
        t("{title}: {message}", title=reason, message=t.translate(error.detail)) if error.detail else reason
    )


def _difference_counts(report: ScoreData) -> dict[tuple[str | None, str], int]:
    """By type and field, less those of failed documents, which hold nothing to examine."""
    return {
        (row.type, row.field): max(
            row.total - row.correct - row.errors["failed"],
            sum(n for path in row.paths for verdict, n in path.differences.items() if verdict != "failed"),
        )
        for row in report.fields
    }


def _patterns(report: ScoreData, t: Language, room: int) -> list[Block]:
    typed, rows, differences = len(report.types) > 1, [], _difference_counts(report)
    for number, pattern in enumerate(report.patterns[: room // 2]):
        count, example = t.number(pattern.count), pattern.examples[0]
        if pattern.examined < differences.get((pattern.type, pattern.field), 0):
            count = t("{n} of {examined} examined", n=pattern.count, examined=pattern.examined)
        type_name = pattern.type if typed else None
        of_path = links.differences(type=type_name, path=pattern.path)
        link = links.differences(pattern=number) if report.details.pattern_rows else of_path
        name = Cell(field_name(type_name, pattern.path), link=of_path)
        cells = [Cell(text, link=link) for text in (t.translate(pattern.summary), count)]
        rows.append(Row([name, *cells, *pair(t, example.expected, example.predicted, 28)]))
    headers = [t("Path"), t("Pattern"), t("Values"), t("Expected"), t("Predicted")]
    hidden = len(report.patterns) - len(rows)
    return [Table(headers, "llrww", rows), *more(t, hidden, "patterns")] if rows else []


def _worst_documents(report: ScoreData, t: Language, room: int) -> list[Block]:
    """A ranking says nothing of a lone document, or of those with a field or two."""
    if report.documents.gold == 1:
        return []
    worst = [d for d in report.concentration if d.fields > FEW_FIELDS * len(report.runs)]
    cells = [
        Cell(
            t("{id} ({n} of {total})", id=field_name(None, d.id), n=d.errors, total=d.fields),
            link=links.document(d.id),
        )
        for d in worst[: room // 4]
    ]
    return names(t, t("Documents with the most wrong fields"), cells)


def _hints(report: ScoreData, t: Language, room: int) -> list[Block]:
    blocks: list[Block] = []
    differences = _difference_counts(report)
    for hint in report.hints[: room // 4]:
        message = t.translate(hint.message)
        if hint.examined < differences.get((hint.type, hint.field), 0):
            message += " " + t(
                "Only the first {n:difference was|differences were} examined.", n=hint.examined
            )
        type_name = hint.type if len(report.types) > 1 else None
        link = (
            links.differences(type=type_name, field=hint.field)
            if (hint.type, hint.field) in differences
            else None
        )
        blocks += [Text(message, link=link), Code(hint.toml)]
    return blocks + more(t, len(report.hints) - room // 4, "hints")


def _errors(report: ScoreData, t: Language, room: int) -> list[Block]:
    errors, rows, failures = report.some_errors(room), list[Row](), dict[str, Text]()
    short = short_names([run.name for run in report.runs])
    for error in errors:
        name = field_name(None, error.id) + (f" ({short[error.run]})" if error.run else "")
        if error.kind == "failed":
            sentence = t("Document {id} failed: {cause}.", id=name, cause=failure_text(t, error))
            failures[name] = Text(sentence, "bad")
            continue
        values = error.rows()
        for number, row in enumerate(values[:VALUES_PER_ERROR], 1):
            place = field_name(None, row.place or row.predicted_place or row.path)
            if number == VALUES_PER_ERROR < len(values):
                place += " " + t("and {n} more", n=len(values) - number)
            rows.append(
                Row(
                    [
                        name if number == 1 else "",
                        place,
                        verdict_name(t, row.verdict),
                        *pair(t, row.expected, row.predicted, 40),
                    ]
                )
            )
    headers = [t("Document"), t("Place"), t("Verdict"), t("Expected"), t("Predicted")]
    blocks: list[Block] = [*([Table(headers, "lllww", rows)] if rows else []), *failures.values()]
    if len(errors) < report.error_count:
        template = (
            "{shown} of {n:wrong field|wrong fields} shown. Explore them with `--report report.html`, "
            "or get them all with `--export differences=FILE.csv`."
        )
        blocks.append(Text(t(template, shown=len(errors), n=report.error_count), "quiet"))
    return blocks


def _unscored(report: ScoreData, t: Language, room: int) -> list[Block]:
    typed, most = len(report.types) > 1, sorted(report.unscored, key=lambda row: -row.count)[: room // 2]
    listed = [
        Cell(f"{field_name(row.type, row.path, typed)} ({t.number(row.values or row.count)})") for row in most
    ]
    hidden = len(report.unscored) - len(most)
    return names(t, t("Keys, with how many values each has"), listed) + more(t, hidden, "keys")
