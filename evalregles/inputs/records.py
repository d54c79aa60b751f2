"""The second pass: a batch's lines, decoded and validated into documents and answers."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any

from msgspec import Struct

from evalregles.base import limits
from evalregles.inputs.cells import face
from evalregles.inputs.join import Batch
from evalregles.inputs.layout import ABSENT, Unreadable, label, pick
from evalregles.inputs.page import Page
from evalregles.inputs.values import Values, bad_alternatives, is_json_text, is_too_deep
from evalregles.rules.model import Rules
from evalregles.rules.schemas import compile_schema


class BadGold(Exception):
    """Raised with the row in the batch and the cause. The driver knows the row's file and line."""


class Documents(Struct):
    ids: list[str]
    types: list[str | None]
    values: list[Values]
    marks: list[str | None]
    """The decimal mark of each one that is a row of untyped cells."""


class Failure(Struct, frozen=True):
    reason: str
    detail: str | None = None


class Answers(Struct):
    """One run's predictions, with `{}` for those that failed, and the gold values that face them."""

    expected: list[Values]
    values: list[Values]
    failures: dict[int, Failure]
    confidence: list[Any]
    found: Counter[str]
    """How many records had "anything" where the rules put their values; an "object"; a "json_text"."""


class RecordReader:
    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self._schema = cache(lambda path: compile_schema(rules.schema_files(path)))

    def documents(self, batch: Batch) -> Documents:
        size = len(batch.ids)
        gold = Documents(batch.ids, [None] * size, [{}] * size, [None] * size)
        for rows, extract in batch.gold:
            page = Page(extract, take(batch.ids, rows))
            types = self._read_gold(page)
            if page.problems:
                raise BadGold(rows[min(page.problems)], page.problems[min(page.problems)])
            _scatter(gold.types, rows, types)
            _scatter(gold.values, rows, page.values)
            _scatter(gold.marks, rows, [page.layout.cell_mark] * len(rows))
        return gold

    def _read_gold(self, page: Page) -> list[str | None]:
        written = [None if kind is ABSENT else kind for kind in pick(page.records, page.layout.type)]
        page.check_shape("gold", "attendu", written)
        if page.may_hold_alternatives:
            for n, own in enumerate(page.values):
                for why in bad_alternatives(own):
                    page.refuse(n, why)
        if page.problems:
            return []
        types = list(map({kind: label(kind) for kind in set(written)}.__getitem__, written))
        page.drop_id_and_type(None)
        if foreign := page.layout.foreign_columns:
            for own, kind in zip(page.values, types):
                for name in foreign.get(kind, ()):
                    own.pop(name, None)
        page.check_schema(self._schema, types, is_gold=True)
        page.rename()
        return types

    def answers(self, batch: Batch, run: int, gold: Documents) -> Answers:
        size = len(batch.ids)
        answers = Answers(gold.values, [ABSENT] * size, {}, [None] * size, Counter())
        marks: list[str | None] = [None] * size
        for rows, extract in batch.runs[run]:
            self._read_answers(answers, Page(extract, take(gold.ids, rows)), rows, gold)
            _scatter(marks, rows, [extract.layout.cell_mark] * len(rows))
        for row in [row for row, values in enumerate(answers.values) if values is ABSENT]:
            cause = batch.unreadable[run].get(row)
            answers.failures[row] = Failure("unreadable", cause) if cause else Failure("absent")
            answers.values[row] = {}
        return self._with_typed_cells(answers, gold, marks)

    def echo(self, gold: Documents) -> Answers:
        """The gold as its own prediction, for the commands that can do without one."""
        answers = Answers(gold.values, list(gold.values), {}, [None] * len(gold.ids), Counter())
        return self._with_typed_cells(answers, gold, gold.marks)

    def _read_answers(self, answers: Answers, page: Page, rows: Sequence[int], gold: Documents) -> None:
        others = {n: own for n, own in enumerate(page.values) if type(own) is not dict}
        objects, texts = (
            len(rows) - len(others.keys() | page.problems.keys()),
            sum(map(is_json_text, others.values())),
        )
        answers.found.update(anything=page.located, object=objects, json_text=texts)
        page.check_shape("prediction", "donnees")
        nulls = [n for n, own in others.items() if own is None]
        for n in nulls:
            page.refuse(n, "null")
        if page.layout.confidence is not None:
            _scatter(answers.confidence, rows, page.confidence())
        expected = take(gold.values, rows)
        page.drop_id_and_type(expected)
        page.check_schema(self._schema, take(gold.types, rows), is_gold=False)
        page.drop_confidence(expected)
        page.rename()
        for n, why in page.problems.items():
            answers.failures[rows[n]] = Failure(
                "unreadable" if isinstance(page.records[n], Unreadable) else "invalid", why
            )
        answers.failures |= {rows[n]: Failure("null") for n in nulls}
        _scatter(answers.values, rows, page.values)

    def _with_typed_cells(self, answers: Answers, gold: Documents, marks: list[str | None]) -> Answers:
        if not any(marks) and not any(gold.marks):
            return answers
        answers.expected = list(gold.values)
        for row, (kind, both) in enumerate(zip(gold.types, zip(gold.marks, marks))):
            expected, predicted = face(gold.values[row], answers.values[row], both, self.rules.of_type(kind))
            if both[0]:
                for why in [limits.TOO_DEEP] if is_too_deep(expected) else bad_alternatives(expected):
                    raise BadGold(row, why)
            if both[1] and is_too_deep(predicted):
                answers.failures[row], predicted = Failure("invalid", limits.TOO_DEEP), {}
            answers.expected[row], answers.values[row] = expected, predicted
        return answers


def take(column: list[Any], rows: Sequence[int]) -> list[Any]:
    return column if len(rows) == len(column) else [column[row] for row in rows]


def _scatter(column: list[Any], rows: Sequence[int], part: list[Any]) -> None:
    if len(rows) == len(column):
        column[:] = part
    else:
        for row, value in zip(rows, part):
            column[row] = value
