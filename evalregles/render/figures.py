"""Tables of figures: by field and path, by type and by slice; and confusion tables."""

from collections import Counter
from itertools import accumulate

from evalregles.base import jsonio
from evalregles.base.language import Language
from evalregles.base.problems import shorten
from evalregles.render import links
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
from evalregles.report.confusion import Confusion, ConfusionCell
from evalregles.report.figures import FieldFigures, Figures, ItemCounts, PathFigures
from evalregles.report.score import ScoreData
from evalregles.report.slices import slice_names
from evalregles.rules.model import Measure

WEAK, BAD = 0.95, 0.8
MISTAKES = ("wrong", "missing", "spurious")
WIDEST_CONFUSION = 7  # columns; a wider table is shown as a list


def tone_of(ratio: float | None) -> Tone:
    return "" if ratio is None or ratio >= WEAK else "weak" if ratio >= BAD else "bad"


def interval_of(figures: Figures, measure: Measure) -> tuple[float, float] | None:
    return {"accuracy": figures.interval, "f1": figures.f1_interval, "score": None}[measure]


def figure_cells(
    t: Language, figures: Figures, measure: Measure, link: str | None = None
) -> list[str | Cell]:
    """The leading measure comes first, with its bar and its interval."""
    leading = figures.value_of(measure)
    bounds = interval_of(figures, measure)
    others = [figures.value_of(other) for other in _after(measure)]
    return [
        Cell(f"{t.number(figures.correct)}/{t.number(figures.total)}", link=link),
        Cell(t.percent(leading), tone_of(leading), link=link),
        Cell("", tone_of(leading), Bar(0, leading or 0, bounds)),
        Cell(interval(t, bounds), "quiet"),
        *(Cell(t.percent(r), link=link) for r in (others[0], figures.precision, figures.recall, others[1])),
    ]


def measure_names(t: Language) -> dict[Measure, str]:
    return {"accuracy": t("Accuracy"), "f1": "F1", "score": t("Score")}


def legend(t: Language) -> list[Block]:
    sentences = (
        t("Correct and accuracy count the fields that are wholly right; the score gives part credit."),
        t("Precision is the share of predicted values that match, recall that of expected ones."),
        t("F1 balances those two. The interval is where the true figure lies, with 95% confidence."),
    )
    return [Text(sentence, "quiet") for sentence in sentences]


def figure_table(
    t: Language, first: str, rows: list[Row], measure: Measure, last: list[str] | None = None, title: str = ""
) -> Table:
    names = measure_names(t)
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
    return Table(
        headers + (last or []), "lrrbrrrrr" + "r" * len(last or []), rows, spare=(5, 3, 4, 8, 6), title=title
    )


def fields_and_types(report: ScoreData, t: Language, room: int) -> list[Block]:
    typed, measure = len(report.types) > 1, report.measure
    fields = []
    for row in report.weakest_fields():
        type_name, count = row.type if typed else None, _count(t, row.paths)
        link = links.differences(type=type_name, field=row.field) if count else None
        name = Cell(field_name(type_name, row.field), link=link)
        # The paths of a field that is always right would say nothing.
        paths = _paths(t, row, type_name, measure, room) if count else []
        fields.append(Row([name, *figure_cells(t, row, measure, link), Cell(count, link=link)], paths))
    blocks: list[Block] = [figure_table(t, t("Field"), fields, measure, [t("Differences")]), *legend(t)]
    lists = [(row, row.field, row.items) for row in report.weakest_fields() if row.items]
    lists += [(row, inner.path, inner.items) for row in report.fields for inner in row.inner_lists]
    if lists:
        headers = [t("List"), t("Expected"), t("Predicted"), t("Paired"), t("Wholly right")]
        rows = [_items(t, field, name, items, typed) for field, name, items in lists[: room // 4]]
        blocks += [Table(headers, "lrrrr", rows, title=t("Items of lists"))]
        blocks += more(t, len(lists) - len(rows), "lists")
    if typed:
        rows = []
        for each in sorted(report.types, key=lambda row: row.rank(measure)):
            link = links.differences(type=each.type or "")
            rows.append(Row([Cell(each.type or "–", link=link), *figure_cells(t, each, measure, link)]))
        blocks.append(figure_table(t, t("Type"), rows, measure, title=t("Types of document")))
    return blocks


def slices(report: ScoreData, t: Language) -> list[Block]:
    rows, weak = [], list[Block]()
    for number, (name, row) in enumerate(zip(slice_names(report.slices), report.slices)):
        link = links.differences(slice=number)
        documents = Cell(t.number(row.documents), link=links.documents(slice=number))
        cells = figure_cells(t, row, report.measure, link)
        rows.append(Row([Cell(field_name(None, name), link=link), *cells, documents]))
        if row.is_weak:
            template = "{name} does worse than the other documents, by more than chance explains."
            weak.append(Text(t(template, name=name), "bad", link))
    return [*weak, figure_table(t, t("Slice"), rows, report.measure, [t("Documents")])] if rows else []


def confusions(report: ScoreData, t: Language, room: int) -> list[Block]:
    """Only for the fields where some value is taken for another."""
    tables = [
        table
        for table in report.confusions
        if table.others or any(c.verdict in MISTAKES for c in table.cells)
    ]
    tables.sort(key=lambda table: -sum(cell.count for cell in table.cells if cell.verdict in MISTAKES))
    sizes = accumulate((len(table.cells) for table in report.confusions), initial=0)
    firsts = {(table.type, table.field): first for table, first in zip(report.confusions, sizes)}
    blocks: list[Block] = []
    for table in [] if report.redacted else tables[: room // 4]:
        first = firsts[table.type, table.field] if report.details.confusion_cells else None
        blocks += _confusion(t, table, first, len(report.types) > 1, room)
    return blocks + more(t, len(tables) - room // 4, "confusion tables") if blocks else []


def _after(measure: Measure) -> list[Measure]:
    """The two other measures, in the order of their columns."""
    order: list[Measure] = ["score", "accuracy", "f1"]
    return [other for other in order if other != measure]


def _count(t: Language, paths: list[PathFigures]) -> str:
    count = sum(sum(path.differences.values()) for path in paths)
    return t.number(count) if count else ""


def _paths(t: Language, field: FieldFigures, type_name: str | None, measure: Measure, room: int) -> list[Row]:
    """The most differences first."""
    inner = [path for path in field.paths if path.path != field.field]
    inner.sort(key=lambda path: (-sum(path.differences.values()), path.f1 or 0))
    rows = []
    for path in inner[:room]:
        link = links.differences(type=type_name, path=path.path) if path.differences else None
        precision, recall, f1 = (
            Cell(t.percent(r), tone_of(r) or "quiet", link=link)
            for r in (path.precision, path.recall, path.f1)
        )
        bar = Cell("", tone_of(path.f1), Bar(0, path.f1 or 0))
        leading: list[str | Cell] = [f1, bar] if measure == "f1" else ["", ""]
        name = Cell(field_name(None, path.path.removeprefix(field.field)), "quiet", link=link)
        count = Cell(_count(t, [path]), "quiet", link=link)
        rows.append(
            Row([name, "", *leading, "", "", precision, recall, "" if measure == "f1" else f1, count])
        )
    if hidden := inner[room:]:
        name = Cell(t("{n:more path|more paths}", n=len(hidden)), "quiet")
        rows.append(Row([name, *[""] * 8, Cell(_count(t, hidden), "quiet")]))
    return rows


def _items(t: Language, field: FieldFigures, path: str, items: ItemCounts, typed: bool) -> Row:
    type_name = field.type if typed else None
    link = links.differences(type=type_name, field=field.field) if field.correct < field.total else None
    counts = items.expected, items.predicted, items.paired, items.right
    return Row([Cell(field_name(type_name, path), link=link), *map(t.number, counts)])


def _confusion(t: Language, confusion: Confusion, first: int | None, typed: bool, room: int) -> list[Block]:
    """`first` is the number of its first cell, when the report knows the rows of each."""
    failed, type_name = t("failed"), confusion.type if typed else None
    name = field_name(type_name, confusion.field)

    def link(cell: ConfusionCell) -> str | None:
        return None if first is None else links.differences(cell=first + confusion.cells.index(cell))

    cell_links: dict[tuple[str, str], str | None] = {}
    counts: Counter[tuple[str, str]] = Counter()
    for cell in confusion.cells:
        key = jsonio.show(cell.expected), failed if cell.verdict == "failed" else jsonio.show(cell.predicted)
        counts[key] += cell.count
        if cell.verdict != "right":
            cell_links[key] = link(cell)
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
            (cell for cell in confusion.cells if cell.verdict in MISTAKES),
            key=lambda c: -c.count,
        )
        rows = [
            Row([value(t, c.expected, 40), value(t, c.predicted, 40), Cell(t.number(c.count), link=link(c))])
            for c in wrong[: room // 2]
        ]
        table = Table([t("Expected"), t("Predicted"), t("Documents")], "wwr", rows, title=name)
        return [table, *more(t, len(wrong) - len(rows), "pairs"), *notes]
    rows = [
        Row(
            [
                Cell(shorten(expected, 30), is_value=True),
                *(
                    Cell(t.number(n), "" if expected == p else "bad", link=cell_links.get((expected, p)))
                    if (n := counts[expected, p])
                    else Cell("·", "quiet")
                    for p in columns
                ),
            ]
        )
        for expected in gold
    ]
    headers = [t("Expected ↓, predicted →"), *(shorten(column, 30) for column in columns)]
    return [Table(headers, "l" + "r" * len(columns), rows, title=name), *notes]
