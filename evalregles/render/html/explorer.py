"""The errors that the page lets a reader filter and search."""

from typing import NamedTuple

from evalregles.base.language import Language
from evalregles.comparing.trace import Stage
from evalregles.diagnosis.examined import TRACED, trace_key
from evalregles.render.html.marking import Piece, marked
from evalregles.render.outline import Cell, Row, Table, field_name, pair
from evalregles.render.score import failure_text, verdict_name
from evalregles.report.score import ScoreData
from evalregles.scoring.rows import Error

SHOWN = 1000
VALUES_PER_ERROR = 12


class Line(NamedTuple):
    place: str
    """Inside the field."""
    pieces: list[Piece]


class Entry(NamedTuple):
    error: Error
    field: int
    """Its number among the explorer's fields."""
    expected: list[Line]
    predicted: list[Line]
    hidden: int
    steps: list[Table]


class Explorer(NamedTuple):
    total: int
    entries: list[Entry]
    types: list[str]
    fields: dict[tuple[str | None, str], int]
    kinds: dict[str, str]


def explorer(report: ScoreData, t: Language) -> Explorer:
    errors = report.some_errors(SHOWN)
    fields = {key: n for n, key in enumerate(dict.fromkeys((error.type, error.field) for error in errors))}
    return Explorer(
        report.error_count,
        [_entry(report, error, fields[error.type, error.field], t) for error in errors],
        sorted({error.type for error in errors if error.type}),
        fields,
        {kind: verdict_name(t, kind) for kind in sorted({error.kind for error in errors})},
    )


def _entry(report: ScoreData, error: Error, field: int, t: Language) -> Entry:
    rows = error.rows()
    expected, predicted = (
        [
            Line(field_name(None, place.removeprefix(error.field)), marked(value, facing))
            for place, value, facing in side[:VALUES_PER_ERROR]
            if place is not None
        ]
        for side in (
            [(row.place, row.expected, row.predicted) for row in rows],
            [(row.predicted_place, row.predicted, row.expected) for row in rows],
        )
    )
    if error.kind == "failed":
        predicted = [Line("", [Piece(failure_text(t, error), False)])]
    traces = ((row.place, report.details.traces.get(trace_key(row))) for row in rows[:TRACED])
    steps = [_steps(place, stages, t) for place, stages in traces if stages]
    return Entry(error, field, expected, predicted, max(0, len(rows) - VALUES_PER_ERROR), steps)


def _steps(place: str | None, stages: list[Stage], t: Language) -> Table:
    rows = [
        Row(
            [
                Cell(stage.step or t("As written"), "weak" if stage.unread else ""),
                *pair(stage.expected, stage.predicted, 120),
                t("not read") * bool(stage.unread),
            ]
        )
        for stage in stages
    ]
    return Table([field_name(None, place), t("Expected"), t("Predicted"), ""], "wwwl", rows)
