"""The errors that the page lets a reader filter and search."""

from typing import NamedTuple

from evalregles.base.language import Language
from evalregles.comparing.trace import stages
from evalregles.render.html.marking import Marks, Piece, marked_lines
from evalregles.render.outline import Cell, Row, Table, field_name, pair, value
from evalregles.render.score import failure_text, kind_name
from evalregles.report.score import Report, case_of
from evalregles.scoring.errors import Error

SHOWN = 1000
TRACED = 2


class Entry(NamedTuple):
    error: Error
    field: int
    """Its number among the explorer's fields."""
    places: str
    expected: list[list[Piece]]
    predicted: list[list[Piece]]
    steps: list[Table]


class Explorer(NamedTuple):
    total: int
    entries: list[Entry]
    types: list[str]
    fields: dict[tuple[str | None, str], int]
    kinds: dict[str, str]


def explorer(report: Report, t: Language) -> Explorer:
    errors = report.some_errors(SHOWN)
    fields = {key: n for n, key in enumerate(dict.fromkeys((error.type, error.field) for error in errors))}
    return Explorer(
        len(report.log),
        [_entry(report, error, fields[error.type, error.field], t) for error in errors],
        sorted({error.type for error in errors if error.type}),
        fields,
        {kind: kind_name(t, kind) for kind in sorted({error.kind for error in errors})},
    )


def _entry(report: Report, error: Error, field: int, t: Language) -> Entry:
    case = None if report.redacted else case_of(report.context.ruleset, error)
    left: Marks = {}
    right: Marks = {}
    steps: list[Table] = []
    for spot, expected, predicted in case.spots if case else ():
        if spot.expected_at is not None:
            left[spot.expected_at[1:]] = predicted
        if spot.predicted_at is not None:
            right[spot.predicted_at[1:]] = expected
        if len(steps) < TRACED and spot.expected is not None and spot.predicted is not None:
            rows = [
                Row(
                    [
                        Cell(stage.step or t("As written"), "weak" if stage.unread else ""),
                        *pair(stage.expected, stage.predicted, 120),
                        t("not read") * bool(stage.unread),
                    ]
                )
                for stage in stages(spot.place, expected, predicted)
            ]
            steps.append(
                Table([field_name(None, str(spot)), t("Expected"), t("Predicted"), ""], "wwwl", rows)
            )
    sides = [
        [[(value(own).text, False)]] if report.redacted else marked_lines(own, marks)
        for own, marks in ((error.expected, left), (error.predicted, right))
    ]
    if error.kind == "failed":
        sides[1] = [[(failure_text(t, error), False)]]
    places = field_name(None, ", ".join(error.places))
    return Entry(error, field, places, sides[0], sides[1], steps)
