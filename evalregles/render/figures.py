"""Tables of figures: by field and path, by type and by slice; and confusion tables."""

from collections import Counter

from evalregles.base import jsonio
from evalregles.base.language import Language
from evalregles.base.problems import shorten
from evalregles.render.outline import (
    Bar,
    Block,
    Cell,
    Row,
    Table,
    Text,
    Tone,
    field_name,
    interval,
    more,
    value,
)
from evalregles.report.confusion import Confusion
from evalregles.report.figures import FieldFigures, Figures, ItemCounts, PathFigures
from evalregles.report.score import ScoreData
from evalregles.report.slices import slice_names
from evalregles.rules.model import Measure

WEAK, BAD = 0.95, 0.8
TAKEN = ("wrong", "missing", "spurious")
WIDEST_CONFUSION = 7  # columns; a wider table is shown as a list


def tone_of(ratio: float | None) -> Tone:
    return "" if ratio is None or ratio >= WEAK else "weak" if ratio >= BAD else "bad"


def figure_cells(t: Language, figures: Figures, measure: Measure) -> list[str | Cell]:
    """The leading measure comes first, with its bar and its interval."""
    leading = figures.value_of(measure)
    bounds = {"accuracy": figures.interval, "f1": figures.f1_interval, "score": None}[measure]
    others = [figures.value_of(other) for other in _after(measure)]
    return [
        f"{t.number(figures.correct)}/{t.number(figures.total)}",
        Cell(t.percent(leading), tone_of(leading)),
        Cell("", tone_of(leading), Bar(0, leading or 0, bounds)),
        Cell(interval(t, bounds), "quiet"),
        *map(t.percent, (others[0], figures.precision, figures.recall, others[1])),
    ]


def figure_table(
    t: Language, first: str, rows: list[Row], measure: Measure, last: list[str] | None = None
) -> Table:
    names = {"accuracy": t("Accuracy"), "f1": "F1", "score": t("Score")}
    before, after = (names[other] for other in _after(measure))
    headers = [
        first,
        t("Correct"),
        names[measure],
        "",
        t("Interval"),
        before,
        t("Precision"),
        t("Recall"),
        after,
    ]
    return Table(headers + (last or []), "lrrbrrrrr" + "r" * len(last or []), rows, spare=(5, 3, 4, 8, 6))


def fields_and_types(report: ScoreData, t: Language, room: int) -> list[Block]:
    typed, measure = len(report.types) > 1, report.measure
    fields = [
        Row(
            [field_name(row.type, row.field, typed), *figure_cells(t, row, measure), _count(t, row.paths)],
            _paths(t, row, measure, room),
            (row.type, row.field) if row.correct < row.total else None,
        )
        for row in report.weakest_fields()
    ]
    blocks: list[Block] = [figure_table(t, t("Field"), fields, measure, [t("Differences")])]
    lists = [(row, row.field, row.items) for row in report.weakest_fields() if row.items]
    lists += [(row, inner.path, inner.items) for row in report.fields for inner in row.inner_lists]
    blocks += [_items(t, field_name(row.type, name, typed), items) for row, name, items in lists[: room // 4]]
    if typed:
        types = sorted(report.types, key=lambda row: row.rank(measure))
        blocks.append(
            figure_table(
                t,
                t("Type"),
                [Row([row.type or "–", *figure_cells(t, row, measure)]) for row in types],
                measure,
            )
        )
    return blocks


def slices(report: ScoreData, t: Language) -> list[Block]:
    named = list(zip(slice_names(report.slices), report.slices))
    rows = [
        Row([field_name(None, name), *figure_cells(t, row, report.measure), t.number(row.documents)])
        for name, row in named
    ]
    weak = [
        Text(t("{name} does worse than the other documents, by more than chance explains.", name=name), "bad")
        for name, row in named
        if row.is_weak
    ]
    return [*weak, figure_table(t, t("Slice"), rows, report.measure, [t("Documents")])] if rows else []


def confusions(report: ScoreData, t: Language, room: int) -> list[Block]:
    """Only for the fields where some value is taken for another."""
    tables = [
        table for table in report.confusions if table.others or any(c.verdict in TAKEN for c in table.cells)
    ]
    tables.sort(key=lambda table: -sum(cell.count for cell in table.cells if cell.verdict in TAKEN))
    blocks: list[Block] = []
    for table in [] if report.redacted else tables[: room // 4]:
        blocks += _confusion(t, field_name(table.type, table.field, len(report.types) > 1), table, room)
    return blocks + more(t, len(tables) - room // 4) if blocks else []


def _after(measure: Measure) -> list[Measure]:
    """The two other measures, in the order of their columns."""
    order: list[Measure] = ["score", "accuracy", "f1"]
    return [other for other in order if other != measure]


def _count(t: Language, paths: list[PathFigures]) -> str:
    count = sum(sum(path.differences.values()) for path in paths)
    return t.number(count) if count else ""


def _paths(t: Language, field: FieldFigures, measure: Measure, room: int) -> list[Row]:
    """The most differences first."""
    inner = [path for path in field.paths if path.path != field.field]
    inner.sort(key=lambda path: (-sum(path.differences.values()), path.f1 or 0))
    rows = []
    for path in inner[:room]:
        precision, recall, f1 = (
            Cell(t.percent(r), tone_of(r) or "quiet") for r in (path.precision, path.recall, path.f1)
        )
        first, last = (f1, "") if measure == "f1" else ("", f1)
        name = Cell(field_name(None, path.path.removeprefix(field.field)), "quiet")
        rows.append(
            Row([name, "", first, "", "", "", precision, recall, last, Cell(_count(t, [path]), "quiet")])
        )
    if hidden := inner[room:]:
        name = Cell(t("{n:more path|more paths}", n=len(hidden)), "quiet")
        rows.append(Row([name, *[""] * 8, Cell(_count(t, hidden), "quiet")]))
    return rows


def _items(t: Language, name: str, items: ItemCounts) -> Text:
    template = (
        "{name}: of {expected:expected item|expected items} and {predicted} predicted, {paired} "
        "{paired:~is|are} paired "
        "and {right} wholly right."
    )
    counts = {
        "expected": items.expected,
        "predicted": items.predicted,
        "paired": items.paired,
        "right": items.right,
    }
    return Text(t(template, name=name, **counts), "quiet")


def _confusion(t: Language, name: str, confusion: Confusion, room: int) -> list[Block]:
    failed = t("failed")
    counts: Counter[tuple[str, str]] = Counter()
    for cell in confusion.cells:
        counts[
            jsonio.show(cell.expected), failed if cell.verdict == "failed" else jsonio.show(cell.predicted)
        ] += cell.count
    gold = list(dict.fromkeys(expected for expected, _ in counts))
    columns = list(dict.fromkeys([*gold, *(predicted for _, predicted in counts)]))
    notes: list[Block] = []
    if confusion.others:
        notes.append(
            Text(
                t("{n:other prediction has|other predictions have} rarer values.", n=confusion.others),
                "quiet",
            )
        )
    if len(columns) > WIDEST_CONFUSION:
        wrong = sorted(
            (cell for cell in confusion.cells if cell.verdict in TAKEN),
            key=lambda c: -c.count,
        )
        rows = [
            Row([value(c.expected, 40), value(c.predicted, 40), t.number(c.count)])
            for c in wrong[: room // 2]
        ]
        table = Table([t("{name}, expected", name=name), t("Predicted"), t("Documents")], "wwr", rows)
        return [table, *more(t, len(wrong) - len(rows)), *notes]
    rows = [
        Row(
            [
                Cell(shorten(expected, 30), is_value=True),
                *(
                    Cell(t.number(n), "" if expected == p else "bad")
                    if (n := counts[expected, p])
                    else Cell("·", "quiet")
                    for p in columns
                ),
            ]
        )
        for expected in gold
    ]
    headers = [t("{name}: expected ↓, predicted →", name=name), *(shorten(column, 14) for column in columns)]
    return [Table(headers, "l" + "r" * len(columns), rows), *notes]
