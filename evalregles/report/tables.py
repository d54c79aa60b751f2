"""A report as tables: `values`, `differences`, `documents` and `fields`."""

import re
from collections.abc import Iterator
from functools import lru_cache
from operator import itemgetter
from typing import Any, Literal, NamedTuple

from msgspec import structs

from evalregles.base.problems import EvalreglesError, did_you_mean, some
from evalregles.report.comparison import ComparisonData
from evalregles.report.figures import FieldFigures, Figures, PathFigures, ratio
from evalregles.report.score import ScoreData
from evalregles.scoring.counts import DocumentBlock, DocumentCounts
from evalregles.scoring.field import FULL_SCORE
from evalregles.scoring.rows import Error, FieldRows, Row
from evalregles.scoring.system import StoredRows

TABLES = ("values", "differences", "documents", "fields")
LAST = "\U0010ffff"  # for the items that only the prediction has

ColumnType = Literal["text", "integer", "number", "value", "tag"]
"""A value or a tag may be of any JSON type."""

ROW_COLUMNS: dict[str, ColumnType] = {
    name: "value" if name in ("expected", "predicted") else "text" for name in Row.__struct_fields__
}
FIGURE_COLUMNS: dict[str, ColumnType] = {
    "correct": "integer",
    "total": "integer",
    "accuracy": "number",
    "score": "number",
    "matched": "integer",
    "expected": "integer",
    "predicted": "integer",
    "precision": "number",
    "recall": "number",
    "f1": "number",
}


class Table(NamedTuple):
    columns: dict[str, ColumnType]
    rows: Iterator[tuple[Any, ...]]


def check_table_name(name: str) -> None:
    if name not in TABLES:
        raise EvalreglesError(f'No table "{name}". There are {some(TABLES)}.{did_you_mean(name, TABLES)}')


def table_of(report: ScoreData | ComparisonData, name: str) -> Table:
    check_table_name(name)
    if isinstance(report, ScoreData):
        return _table(name, report.details.systems[0], report.fields)
    tables = [
        _table(name, rows, system.fields) for rows, system in zip(report.details.systems, report.systems)
    ]
    rows = ((system.name, *row) for system, table in zip(report.systems, tables) for row in table.rows)
    return Table({"system": "text", **tables[0].columns}, rows)


def _table(name: str, stored: StoredRows, fields: list[FieldFigures]) -> Table:
    if name == "fields":
        names: dict[str, ColumnType] = dict.fromkeys(("level", "type", "field", "path"), "text")
        return Table(names | FIGURE_COLUMNS, (row for field in fields for row in _field_rows(field)))
    if name == "documents":
        return _documents(stored)
    if name == "differences":
        rows = (row for block in stored.error_blocks() for row in _differences(block))
        return Table(ROW_COLUMNS, map(structs.astuple, rows))
    batches = zip(stored.right_blocks(), stored.document_blocks(), stored.error_blocks())
    return Table(ROW_COLUMNS, (row for batch in batches for row in _values(stored.run_names, *batch)))


def _differences(block: bytes) -> Iterator[Row]:
    return (row for line in block.splitlines() for row in Error.decode(line).rows())


def _values(
    run_names: list[str], right: list[FieldRows], documents: DocumentBlock, errors: bytes
) -> Iterator[tuple[Any, ...]]:
    """By document, run, field and place."""
    names: list[str | None] = [*run_names] if len(run_names) > 1 else [None]
    ids, types = documents.ids, documents.types
    keyed: list[tuple[tuple[int, int, str, str], tuple[Any, ...]]] = []
    for field in right:
        for path in field.paths:
            places = path.places, path.predicted_places or path.places
            values = path.expected, path.predicted or path.expected
            for n, place, *others in zip(path.documents, *places, *values):
                cells = ids[n], types[n], names[field.run], field.field, path.path, place, *others, "right"
                keyed.append(((n, field.run, field.field, _place_order(place)), cells))
    positions = {name: n for n, name in enumerate(ids)}
    runs = {name: n for n, name in enumerate(names)}
    for row in _differences(errors):
        order = _place_order(row.place or LAST + (row.predicted_place or ""))
        keyed.append(((positions[row.id], runs[row.run], row.field, order), structs.astuple(row)))
    keyed.sort(key=itemgetter(0))
    return (cells for _, cells in keyed)


@lru_cache(maxsize=4096)
def _place_order(place: str) -> str:
    """`lines[2]` before `lines[10]`."""
    return re.sub(r"(?<=\[)\d+", lambda digits: digits[0].zfill(9), place)


def _documents(stored: StoredRows) -> Table:
    first = next(stored.document_blocks())
    columns: dict[str, ColumnType] = {
        "id": "text",
        "type": "text",
        "run": "text",
        "failure": "text",
        **FIGURE_COLUMNS,
    }
    tags, tracked = [name for name in first.tags if name != "type"], list(first.tracked[0])
    # A name that is taken gets a prefix. `system` is the first column of a comparison.
    for name in tags:
        columns[f"tag_{name}" if name in (*columns, "system") else name] = "tag"
    for name in tracked:
        columns[f"tracked_{name}" if name in (*columns, "system") else name] = "number"

    def rows() -> Iterator[tuple[Any, ...]]:
        for block in stored.document_blocks():
            for n, (name, document_type) in enumerate(zip(block.ids, block.types)):
                for run, counts in enumerate(block.runs):
                    numbers = (
                        block.tracked[run][key][n] if key in block.tracked[run] else None for key in tracked
                    )
                    yield (
                        name,
                        document_type,
                        stored.run_names[run] if len(block.runs) > 1 else None,
                        block.failures[run].get(name),
                        *_document_figures(counts, n),
                        *(block.tags[tag][n] for tag in tags),
                        *(number if type(number) in (int, float) else None for number in numbers),
                    )

    return Table(columns, rows())


def _document_figures(counts: DocumentCounts, n: int) -> tuple[float | None, ...]:
    """In the order of `FIGURE_COLUMNS`."""
    correct, total = counts.correct[n], counts.fields[n]
    score = ratio(correct * FULL_SCORE + counts.credit[n], total * FULL_SCORE)
    matched, expected, predicted = counts.matched[n], counts.expected[n], counts.predicted[n]
    precision, recall = ratio(matched, predicted), ratio(matched, expected)
    f1 = ratio(2 * matched, expected + predicted)
    return correct, total, ratio(correct, total), score, matched, expected, predicted, precision, recall, f1


def _field_rows(field: FieldFigures) -> Iterator[tuple[Any, ...]]:
    def figures(row: Figures | PathFigures) -> tuple[Any, ...]:
        verdicts = (
            (row.correct, row.total, row.accuracy, row.score) if isinstance(row, Figures) else (None,) * 4
        )
        return *verdicts, *structs.astuple(row.values), row.precision, row.recall, row.f1

    yield "field", field.type, field.field, field.field, *figures(field)
    if [path.path for path in field.paths] != [field.field]:
        yield from (("path", field.type, field.field, path.path, *figures(path)) for path in field.paths)
