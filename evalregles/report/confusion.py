"""A field's confusion table, with the spellings of one value put together."""

from collections import Counter
from collections.abc import Callable, Hashable
from functools import cache
from typing import Any, NamedTuple

from msgspec import Struct

from evalregles.base import jsonio
from evalregles.comparing.compiled import CompiledRule
from evalregles.comparing.normalised import frozen_by_chain
from evalregles.comparing.normaliser import normalise
from evalregles.comparing.ruleset import Ruleset
from evalregles.comparing.verdict import Outcome
from evalregles.inputs.finding.cells import boolean
from evalregles.report.common import CellNumbers
from evalregles.scoring.confusion import MOST_CLASSES, ConfusionTally
from evalregles.scoring.tally import FieldKey, Tally

FOREIGN_VALUES = 10


class ConfusionCell(Struct):
    """Each value is in its most frequent spelling."""

    expected: Any
    predicted: Any
    verdict: Outcome
    count: int


class Confusion(Struct):
    type: str | None
    field: str
    cells: list[ConfusionCell]
    others: int
    """The predictions of rarer values that the gold never has."""


class _CellKey(NamedTuple):
    """Each value is in JSON."""

    expected: str
    predicted: str
    verdict: Outcome


def confusion_tables(ruleset: Ruleset, tally: Tally) -> tuple[list[Confusion], CellNumbers]:
    """With the cell of each wrong pair, numbered through all the tables."""
    tables, numbers, first = [], CellNumbers(), 0
    for key, field in tally.scored_fields().items():
        if label_of := _labeller(ruleset.field(*key), field.confusion):
            table, cell_of = _table(key, field.confusion, label_of)
            tables.append(table)
            numbers |= {(*key, *pair): first + number for pair, number in cell_of.items()}
            first += len(table.cells)
    return tables, numbers


def _labeller(rule: CompiledRule, tally: ConfusionTally) -> Callable[[str], str] | None:
    """Gives a value's most frequent spelling, or "" for a rare one that the gold never has.

    None unless the gold has few distinct values, which recur.
    """
    if tally.is_open or rule.makes_lists:
        return None
    has_booleans = "true" in tally.gold or "false" in tally.gold

    @cache
    def class_of(text: str) -> Hashable:
        value = jsonio.loads(text)
        # A cell that faced no prediction was left as text.
        if has_booleans and type(value) is str and text in tally.gold and boolean(value) is not None:
            value = boolean(value)
        return frozen_by_chain(normalise(rule, value))

    sizes: Counter[Hashable] = Counter()
    for text, count in tally.gold.items():
        sizes[class_of(text)] += count
    filled = [size for name, size in sizes.items() if name is not None]
    if not 0 < len(filled) <= MOST_CLASSES or sum(filled) < 2 * len(filled):
        return None

    predicted_texts: Counter[str] = Counter()
    for (_, predicted), count in tally.errors.items():
        predicted_texts[predicted or "null"] += count
    labels: dict[Hashable, str] = {None: "null"}
    for texts in (tally.gold, predicted_texts):
        for text in sorted(texts, key=lambda text: (-texts[text], text)):
            if class_of(text) in sizes or len(labels) <= len(filled) + FOREIGN_VALUES:
                labels.setdefault(class_of(text), text)
    return lambda text: labels.get(class_of(text), "")


def _table(
    key: FieldKey, tally: ConfusionTally, label_of: Callable[[str], str]
) -> tuple[Confusion, dict[tuple[str, str | None], int]]:
    counts, others = Counter[_CellKey](), 0
    cell_of: dict[tuple[str, str | None], _CellKey] = {}
    for text, count in tally.scored.items():
        counts[_CellKey(label_of(text), label_of(text), "right")] += count
    for (expected, predicted), count in tally.errors.items():
        row, column = label_of(expected), label_of(predicted or "null")
        counts[_CellKey(row, row, "right")] -= count
        if column:
            verdict: Outcome = "spurious" if row == "null" else "missing" if column == "null" else "wrong"
            cell = _CellKey(row, column, "failed" if predicted is None else verdict)
            cell_of[expected, predicted] = cell
            counts[cell] += count
        else:
            others += count
    numbers = {cell: number for number, cell in enumerate(sorted(cell for cell in counts if counts[cell]))}
    cells = [
        ConfusionCell(jsonio.loads(cell.expected), jsonio.loads(cell.predicted), cell.verdict, counts[cell])
        for cell in numbers
    ]
    return Confusion(*key, cells, others), {pair: numbers[cell] for pair, cell in cell_of.items()}
