"""The second pass: a batch's lines, decoded and validated into gold and predicted values."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import compress
from typing import Any, Literal, TypeVar

from msgspec import Struct, structs

from evalregles.base import jsonio, limits
from evalregles.base.problems import EvalreglesError
from evalregles.base.text import label
from evalregles.inputs.finding.answers import is_json_text, joined_parts
from evalregles.inputs.finding.cells import container, type_cells
from evalregles.inputs.finding.corrections import corrected
from evalregles.inputs.finding.layout import ABSENT, GOLD_KEY, PREDICTION_KEY, pick
from evalregles.inputs.finding.long_texts import field_past_the_limit
from evalregles.inputs.finding.records import DecodedRecords
from evalregles.inputs.finding.values import Values, bad_alternatives, is_too_deep
from evalregles.inputs.joining.index import BatchPart
from evalregles.inputs.joining.join import Batch
from evalregles.inputs.reading.lines import Unreadable
from evalregles.rules.aliases import TwoSpellings, has_aliases, without_aliases
from evalregles.rules.model import Decision, Rules
from evalregles.rules.schemas import compile_schema

T = TypeVar("T")
Reason = Literal["absent", "null", "invalid", "unreadable", "empty"]
SOURCE = "\0source"  # read as a tag is, under a name that none has


class BadGold(Exception):
    """Raised with the document's position and the cause. `Session` knows its file and line."""


class GoldBatch(Struct):
    first: int
    """The position of its first document among those that are scored."""
    ids: list[str]
    types: list[str | None]
    values: list[Values]
    decimal_marks: list[str | None]
    """Set for each document that is a row of untyped cells."""
    is_scored: bool
    tags: dict[str, list[Any]] = {}
    lists: set[int] = set()
    """The documents whose values are a list."""
    renamed: set[str] = set()
    sources: list[str | None] = []
    """Each document's text, when the rules say where it is."""


class Failure(Struct, frozen=True):
    reason: Reason
    detail: str | None = None


class PredictionBatch(Struct):
    """One run's predictions, with `{}` for those that failed, and the gold values that face them."""

    expected: list[Values]
    values: list[Values]
    failures: dict[int, Failure]
    confidence: list[Any]
    found: Counter[str]
    """How many records had their values where the rules say ("located"), as an "object" or a "json_text",
    and how many were "repaired"."""
    other_types: int = 0
    """How many give a type that is not the gold's."""
    rows: set[int] = set()
    """The documents whose prediction is a row of a table."""
    tracked: dict[str, list[Any]] = {}
    used_corrections: set[int] = set()
    stale_corrections: set[int] = set()
    renamed: set[str] = set()


class BatchReader:
    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self._schema = cache(lambda path: compile_schema(rules.schema_files(path)))
        self._has_aliases = any(map(has_aliases, (rules.document, *rules.types.values())))
        self._corrections: dict[str | None, list[Decision]] = {}
        for line in rules.decisions.standing:
            if line.place:
                self._corrections.setdefault(line.id, []).append(line)

    def with_corrections(self, predictions: PredictionBatch, gold: GoldBatch) -> PredictionBatch:
        """A copy that faces the corrected gold. Its cells are typed by now, as reports show them."""
        result = structs.replace(
            predictions,
            expected=list(predictions.expected),
            values=list(predictions.values),
            failures=dict(predictions.failures),
            used_corrections=set(),
            stale_corrections=set(),
        )
        for n, name in enumerate(gold.ids) if self._corrections else ():
            for line in self._corrections.get(name, ()):
                if line.type not in (None, gold.types[n]):
                    continue
                values, key = corrected(result.expected[n], line), line.place or ""
                is_uncorrected = result.expected[n].get(key) is predictions.expected[n].get(key)
                if values is None and gold.decimal_marks[n] and is_uncorrected:
                    values = corrected(result.expected[n] | self._cell_as_quoted(gold, n, line), line)
                if values is None:
                    result.stale_corrections.add(line.number)
                    continue
                for why in [limits.TOO_DEEP] if is_too_deep(values) else bad_alternatives(values):
                    raise EvalreglesError(f"{line.where}: {why}. Mend this line, or remove it.")
                result.expected[n] = values
                result.used_corrections.add(line.number)
        return result

    def _cell_as_quoted(self, gold: GoldBatch, document: int, line: Decision) -> Values:
        """A cell takes the type of what it faces, and the correction may have been made on another answer."""
        cell = {key: value for key, value in gold.values[document].items() if key == line.place}
        facing = dict.fromkeys(cell, line.expected)
        marks, rule = (gold.decimal_marks[document], None), self.rules.of_type(gold.types[document])
        return type_cells(cell, facing, marks, rule)[0]

    def gold(self, batch: Batch) -> GoldBatch:
        size = len(batch.ids)
        gold = GoldBatch(batch.first, batch.ids, [None] * size, [{}] * size, [None] * size, batch.is_scored)
        for part in batch.gold:
            records = DecodedRecords(
                part.layout.with_source(SOURCE), part.ranges, take(batch.ids, part.positions)
            )
            _scatter_extras(gold.tags, size, part.positions, records)
            types = self._read_gold(records)
            gold.lists.update(part.positions[n] for n in records.lists)
            gold.renamed |= records.rename()
            self._replace_aliases(records, types)
            if records.problems and batch.is_scored:
                first = min(records.problems)
                raise BadGold(batch.first + part.positions[first], records.problems[first])
            _scatter(gold.types, part.positions, types)
            _scatter(gold.values, part.positions, records.values)
            _scatter(gold.decimal_marks, part.positions, [part.layout.cell_mark] * len(types))
        gold.sources = list(map(_as_text, gold.tags.pop(SOURCE, ())))
        return gold

    def predictions(self, batch: Batch, run: int, gold: GoldBatch) -> PredictionBatch:
        size = len(batch.ids)
        predictions = PredictionBatch(gold.values, [ABSENT] * size, {}, [None] * size, Counter())
        marks: list[str | None] = [None] * size
        for part in batch.runs[run]:
            lists = (
                {n for n, document in enumerate(part.positions) if document in gold.lists}
                if gold.lists
                else ()
            )
            records = DecodedRecords(part.layout, part.ranges, take(gold.ids, part.positions), lists)
            self._read_predictions(predictions, records, part.positions, gold)
            _scatter(marks, part.positions, [part.layout.cell_mark] * len(part.positions))
        for document in [n for n, values in enumerate(predictions.values) if values is ABSENT]:
            cause = batch.unreadable[run].get(document)
            predictions.failures[document] = Failure("unreadable", cause) if cause else Failure("absent")
            predictions.values[document] = {}
        predictions = self._with_typed_cells(predictions, gold, marks)
        for part in batch.runs[run]:
            self._refuse_long_texts(predictions, gold, part)
        return predictions

    def _refuse_long_texts(self, predictions: PredictionBatch, gold: GoldBatch, part: BatchPart) -> None:
        is_long = map(limits.TEXT_CHARACTERS.__lt__, part.ranges.lengths)
        for n in compress(part.positions, is_long):
            rule = self.rules.of_type(gold.types[n])
            if key := field_past_the_limit(rule, predictions.expected[n], predictions.values[n]):
                why = (
                    f"`{key}` has a text of over {limits.TEXT_CHARACTERS:,} characters, the limit of `text`. "
                    "Give it another `normalise`"
                )
                predictions.failures[n], predictions.values[n] = Failure("invalid", why), {}

    def gold_as_prediction(self, gold: GoldBatch) -> PredictionBatch:
        """For the commands that can do without predictions."""
        predictions = PredictionBatch(gold.values, list(gold.values), {}, [None] * len(gold.ids), Counter())
        return self._with_typed_cells(predictions, gold, gold.decimal_marks)

    def _read_gold(self, records: DecodedRecords) -> list[str | None]:
        written = [None if name is ABSENT else name for name in pick(records.records, records.layout.type)]
        records.check_shape("gold", GOLD_KEY, written)
        if records.may_hold_alternatives:
            for n, values in enumerate(records.values):
                for why in bad_alternatives(values):
                    records.refuse(n, why)
        written = [None if n in records.problems else name for n, name in enumerate(written)]
        types = list(map({name: label(name) for name in set(written)}.__getitem__, written))
        records.drop_id_and_type(None)
        _drop_source(records)
        if foreign := records.layout.foreign_columns:
            for values, document_type in zip(records.values, types):
                for name in foreign.get(document_type, ()):
                    values.pop(name, None)
        records.check_schema(self._schema, types, is_gold=True)
        if records.layout.settings.unwrap:
            records.unwrap(None)
        return types

    def _read_predictions(
        self, predictions: PredictionBatch, records: DecodedRecords, positions: Sequence[int], gold: GoldBatch
    ) -> None:
        _scatter_extras(predictions.tracked, len(gold.ids), positions, records)
        predictions.other_types += _count_other_types(records, take(gold.types, positions))
        predictions.rows.update(positions if records.layout.is_row else ())
        non_objects = {n: values for n, values in enumerate(records.values) if type(values) is not dict}
        predictions.found.update(
            located=records.located,
            object=len(positions) - len(non_objects.keys() | records.problems.keys()),
            json_text=sum(is_json_text(joined_parts(values) or values) for values in non_objects.values()),
        )
        records.check_shape("prediction", PREDICTION_KEY)
        nulls = [n for n, values in non_objects.items() if values is None]
        for n in nulls:
            records.refuse(n, "null")
        if records.layout.confidence is not None:
            _scatter(predictions.confidence, positions, records.confidence())
        expected = take(gold.values, positions)
        records.drop_id_and_type(expected)
        records.repair_inner_texts(expected)
        records.check_schema(self._schema, take(gold.types, positions), is_gold=False)
        records.drop_confidence_and_extras(expected)
        if records.layout.settings.unwrap:
            confidence = records.unwrap(expected)
            records.repair_inner_texts(expected)
            if records.layout.confidence is None:
                _scatter(predictions.confidence, positions, confidence)
        predictions.renamed |= records.rename()
        self._replace_aliases(records, take(gold.types, positions))
        predictions.found["repaired"] += len(records.repaired - records.problems.keys())
        for n, why in records.problems.items():
            is_unreadable = isinstance(records.records[n], Unreadable)
            predictions.failures[positions[n]] = Failure("unreadable" if is_unreadable else "invalid", why)
        predictions.failures |= {positions[n]: Failure("null") for n in nulls}
        _scatter(predictions.values, positions, records.values)

    def _replace_aliases(self, records: DecodedRecords, types: list[str | None]) -> None:
        for n, document_type in enumerate(types) if self._has_aliases else ():
            values, rule = records.values[n], self.rules.of_type(document_type)
            if records.layout.cell_mark:  # a cell may hold a list or an object, with aliases inside
                nested = (
                    key for key, cell in values.items() if type(cell) is str and has_aliases(rule.field(key))
                )
                values = values | {key: container(values[key]) or values[key] for key in nested}
            try:
                records.values[n] = without_aliases(rule, values)
            except TwoSpellings as clash:
                records.refuse(n, str(clash))

    def _with_typed_cells(
        self, predictions: PredictionBatch, gold: GoldBatch, marks: list[str | None]
    ) -> PredictionBatch:
        if not any(marks) and not any(gold.decimal_marks):
            return predictions
        predictions.expected = list(gold.values)
        for n, (gold_mark, mark) in enumerate(zip(gold.decimal_marks, marks)):
            rule = self.rules.of_type(gold.types[n])
            expected, predicted = type_cells(gold.values[n], predictions.values[n], (gold_mark, mark), rule)
            if gold_mark and gold.is_scored:
                for why in [limits.TOO_DEEP] if is_too_deep(expected) else bad_alternatives(expected):
                    raise BadGold(gold.first + n, why)
            if mark and is_too_deep(predicted):
                predictions.failures[n], predicted = Failure("invalid", limits.TOO_DEEP), {}
            predictions.expected[n], predictions.values[n] = expected, predicted
        return predictions


def _drop_source(records: DecodedRecords) -> None:
    """In a flat record the text sits among the values, as the id does, and is no field."""
    layout = records.layout
    for path in () if layout.written(layout.values) else layout.extras.get(SOURCE, ()):
        for values in records.values if len(key := layout.written(path)) == 1 else ():
            values.pop(str(key[0]), None)


def _as_text(source: Any) -> str | None:
    """A list holds pages, lines or tokens."""
    if type(source) is list and all(type(part) is str for part in source):
        return ("\n" if any(" " in part for part in source) else " ").join(source)
    return source if source is None or type(source) is str else jsonio.show(source)


def _count_other_types(records: DecodedRecords, gold_types: list[str | None]) -> int:
    written = pick(records.records, records.layout.type)
    if written == gold_types or written.count(ABSENT) == len(written):
        return 0
    return sum(bool(gold) and label(name) not in (None, gold) for name, gold in zip(written, gold_types))


def _scatter_extras(
    columns: dict[str, list[Any]], size: int, positions: Sequence[int], records: DecodedRecords
) -> None:
    for name, values in records.extras().items():
        _scatter(columns.setdefault(name, [None] * size), positions, values)


def take(column: list[T], positions: Sequence[int]) -> list[T]:
    return column if len(positions) == len(column) else [column[position] for position in positions]


def _scatter(column: list[T], positions: Sequence[int], part: list[T]) -> None:
    if len(positions) == len(column):
        column[:] = part
    else:
        for position, value in zip(positions, part):
            column[position] = value
