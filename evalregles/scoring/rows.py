"""Rows and errors as reports keep them. They are written as JSON where they are found."""

from collections.abc import Container
from typing import Any, NamedTuple

from msgspec import Struct

from evalregles.base import jsonio
from evalregles.comparing.normalised import CONTAINERS
from evalregles.comparing.normaliser import normalise, normalise_both
from evalregles.comparing.verdict import ErrorKind, Outcome
from evalregles.inputs.joining.batches import PredictionBatch
from evalregles.scoring.field import FieldError, RightValues, ScoredField
from evalregles.scoring.run import ScoredRun

SCALARS = (str, int, float)
FEW_FIELDS = 20


class Row(Struct, gc=False):
    """One compared value."""

    id: str
    type: str | None
    run: str | None
    field: str
    path: str
    place: str | None
    predicted_place: str | None
    expected: Any
    predicted: Any
    verdict: Outcome


class Error(Struct, omit_defaults=True, gc=False):
    """A field of a document that is not right."""

    id: str
    type: str | None
    field: str
    kind: ErrorKind
    expected: Any
    predicted: Any
    expected_normalised: Any
    predicted_normalised: Any
    places: list[str]
    score: float
    run: str | None = None
    reason: str | None = None
    """Why the document failed."""
    detail: str | None = None
    found_in: str | None = None
    """Another field, where the predicted value belongs or where the expected one went."""
    differences: list[Row] = []
    """In a list or an object: the rows that are not right."""
    differences_normalised: list[Any] = []
    """For each of those that is `wrong`, its two values as normalised. Null for the others."""

    def rows(self) -> list[Row]:
        if self.differences:
            return self.differences
        field, expected, has_failed = self.field, self.expected, self.kind == "failed"
        if has_failed and self.expected_normalised is None:
            expected = None  # or a text that `nulls` lists would read as a value
        places = field, None if has_failed else field
        return [Row(self.id, self.type, self.run, field, field, *places, expected, self.predicted, self.kind)]

    def normalised_rows(self) -> list[Any]:
        """What goes with each of `rows`: its two values as normalised, or None where they are not known."""
        if self.differences:
            return self.differences_normalised or [None] * len(self.differences)
        return [(self.expected_normalised, self.predicted_normalised)]

    @classmethod
    def decode(cls, line: bytes) -> "Error":
        keys = jsonio.loads(line)
        return cls(**keys | {"differences": [Row(**row) for row in keys.get("differences", ())]})


class ErrorGroup(NamedTuple):
    """Errors are sampled by field, those of failed documents apart."""

    type: str | None
    field: str
    is_failure: bool


class FieldRows(Struct):
    """The right values of one field, in one run of one batch."""

    run: int
    field: str
    paths: list[RightValues]

    @classmethod
    def decode(cls, block: bytes) -> list["FieldRows"]:
        return [
            cls(**keys | {"paths": [RightValues(**rows) for rows in keys["paths"]]})
            for keys in jsonio.loads(block)
        ]


def encode_errors(
    runs: list[ScoredRun], names: list[str], unwanted: Container[ErrorGroup]
) -> list[tuple[ErrorGroup, bytes]]:
    """By document, run and field."""
    encoded = []
    for run, name in zip(runs, names if len(runs) > 1 else [None]):
        others = _OtherFields(run.predictions)
        for field in sorted(run.fields, key=lambda field: field.name):
            groups = [ErrorGroup(field.type, field.name, is_failure) for is_failure in (False, True)]
            is_wanted = [group not in unwanted for group in groups]
            for error in field.errors if any(is_wanted) else ():
                if is_wanted[is_failure := error.kind == "failed"]:
                    line = jsonio.dumps(_stored(run, name, field, error, others))
                    encoded.append((error.document, groups[is_failure], line))
    encoded.sort(key=lambda entry: entry[0])
    return [(group, line) for _, group, line in encoded]


def encode_right_values(runs: list[ScoredRun]) -> bytes:
    return jsonio.dumps(
        [
            FieldRows(number, field.name, field.right_values)
            for number, run in enumerate(runs)
            for field in run.fields
        ]
    )


def _stored(
    run: ScoredRun, run_name: str | None, field: ScoredField, error: FieldError, others: "_OtherFields"
) -> Error:
    name = run.gold.ids[error.document]
    normalised = error.normalised or normalise_both(field.rule, error.expected, error.predicted, [])
    stored = Error(
        name,
        field.type,
        field.name,
        error.kind,
        error.expected,
        error.predicted,
        *normalised,
        [field.name],
        error.verdict.score_with(error.missed + error.surplus) if error.verdict else 0.0,
        run_name,
    )
    if error.kind == "failed":
        failure = run.predictions.failures[error.document]
        stored.reason, stored.detail = failure.reason, failure.detail
    if error.verdict and not CONTAINERS.isdisjoint(map(type, normalised)):
        stored.places = [place or field.name for place in dict.fromkeys(error.verdict.places)]
        where = name, field.type, run_name, field.name
        stored.differences = [
            Row(
                *where,
                row.rule.name,
                row.place,
                row.predicted_place,
                row.expected,
                row.predicted,
                row.verdict,
            )
            for row in error.verdict.differences
        ]
        stored.differences_normalised = [
            (normalise(row.rule.item, row.expected), normalise(row.rule.item, row.predicted))
            if row.verdict == "wrong" and type(row.expected) in SCALARS and type(row.predicted) in SCALARS
            else None
            for row in error.verdict.differences
        ]
    elif error.kind != "failed":
        stored.found_in = others.holder(error)
    return stored


class _OtherFields:
    def __init__(self, predictions: PredictionBatch) -> None:
        self.predictions = predictions
        self._keys_by_value: dict[int, dict[Any, str]] = {}  # by the `id` of a record

    def holder(self, error: FieldError) -> str | None:
        """The field that the predicted value belongs to, or that the expected one went to."""
        gold, prediction = self.predictions.expected[error.document], self.predictions.values[error.document]
        if key := self._find(error.predicted, gold):
            return key
        key = self._find(error.expected, prediction)
        is_right_there = key is not None and gold.get(key) == error.expected
        return None if is_right_there else key

    def _find(self, value: Any, record: dict[str, Any]) -> str | None:
        if (
            not value
            or type(value) not in SCALARS
            or (len(record) <= FEW_FIELDS and value not in record.values())
        ):
            return None
        if id(record) not in self._keys_by_value:
            self._keys_by_value[id(record)] = {v: key for key, v in record.items() if type(v) in SCALARS}
        key = self._keys_by_value[id(record)].get(value)
        return key if len(str(value)) > 2 else None  # short values meet by chance
