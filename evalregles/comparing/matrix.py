"""The gain of every pair of two long lists, key by key with numpy rather than pair by pair."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evalregles.base import limits
from evalregles.comparing.compiled import CompiledRule
from evalregles.comparing.likeness import ALIKE, Texts, percent_in_common
from evalregles.comparing.normalised import (
    CONTAINERS,
    OBJECTS,
    AnyOf,
    frozen,
    holds_alternatives,
    is_value,
    unspelt,
)
from evalregles.comparing.weights import CREDIT, LIKENESS, RIGHT, Gain, PairGain, check_size
from evalregles.rules.model import ANY

Numbers = NDArray[np.float64]
Flags = NDArray[np.bool_]
Values = dict[int, Any]
"""Normalised values, by the row or the column of the item that holds them."""
Method = Callable[[CompiledRule, Values, Values], Flags]


class LargeTable:
    def __init__(
        self, rule: CompiledRule, expected: list[Any], predicted: list[Any], gain_of: PairGain
    ) -> None:
        self.gains, self._gain_of = np.zeros((len(expected), len(predicted))), gain_of
        self.right = self._add_gains(rule, dict(enumerate(expected)), dict(enumerate(predicted)))
        self._related = self.right | (self.gains > 0)
        self._allowed: Flags | bool = True
        self._percents: NDArray[np.uint32] | None = None

    def gain(self, row: int, column: int) -> Gain:
        return float(self.gains[row, column]), bool(self.right[row, column])

    def is_related(self, row: int, column: int) -> bool:
        return bool(self._related[row, column])

    def keep_only(self, same_keys: "LargeTable") -> None:
        self._allowed = same_keys.right
        self._related &= same_keys.right

    def add_likeness(self, expected: list[Texts], predicted: list[Texts]) -> None:
        from rapidfuzz.process import cdist

        self._percents = np.zeros(self.gains.shape, np.uint32)
        for _, rows, columns in _shared_keys(dict(enumerate(expected)), dict(enumerate(predicted))):
            texts = list(rows.values()), list(columns.values())
            percents = cdist(*texts, scorer=percent_in_common(), dtype=np.uint8)
            cells = _cells(self.gains, list(rows), list(columns))
            self._percents[cells] += percents
            self._related[cells] |= percents > ALIKE
        self._related &= self._allowed

    def worths(self) -> Numbers:
        worths = np.zeros(self.gains.shape)
        if self._percents is not None:
            np.multiply(self._percents, LIKENESS, out=worths)
        self._percents = None  # the solver needs the room
        worths += self.gains
        np.add(worths, RIGHT, out=worths, where=self.right)
        worths *= self._related
        return worths

    def _add_gains(self, rule: CompiledRule, rows: Values, columns: Values) -> Flags:
        """Add what these values earn to their cells, and say which of their pairs are right."""
        right = np.zeros((len(rows), len(columns)), bool)
        columns_by_method = self._by_method(columns)
        open_rows = {row: value for row, value in rows.items() if _is_open(value)}
        closed_rows = {row: value for row, value in rows.items() if row not in open_rows}
        # Alternatives may be of any type, so they face every column.
        groups: list[tuple[Method, Values, Values]] = [(self._pair_by_pair, open_rows, columns)]
        groups += [
            (m, some, columns_by_method.get(m, {})) for m, some in self._by_method(closed_rows).items()
        ]
        for method, some_rows, some_columns in groups:
            if some_rows and some_columns:
                cells = _cells(right, _ranks(some_rows, rows), _ranks(some_columns, columns))
                right[cells] = method(rule, some_rows, some_columns)
        return right

    def _by_method(self, values: Values) -> dict[Method, Values]:
        groups: dict[Method, Values] = {}
        for number, value in values.items():
            if type(value) in OBJECTS:
                method = self._objects
            else:
                method = self._pair_by_pair if type(value) in CONTAINERS else self._scalars
            groups.setdefault(method, {})[number] = value
        return groups

    def _objects(self, rule: CompiledRule, rows: Values, columns: Values) -> Flags:
        row_rank, column_rank = (
            {number: rank for rank, number in enumerate(side)} for side in (rows, columns)
        )
        right_keys = np.zeros((len(rows), len(columns)), np.int32)
        for key, some_rows, some_columns in _shared_keys(rows, columns):
            cells = _cells(
                right_keys, [row_rank[n] for n in some_rows], [column_rank[n] for n in some_columns]
            )
            right_keys[cells] += self._add_gains(rule.fields[key], some_rows, some_columns)
        row_sizes, column_sizes = (np.array(list(map(len, side.values()))) for side in (rows, columns))
        right: Flags = (right_keys == row_sizes[:, None]) & (right_keys == column_sizes)
        return right

    def _pair_by_pair(self, rule: CompiledRule, rows: Values, columns: Values) -> Flags:
        # Alternatives project a prediction again, from what was written.
        can_merge = not any(map(holds_alternatives, rows.values()))
        (expected, row_codes), (predicted, column_codes) = (
            _distinct(rows, True),
            _distinct(columns, can_merge),
        )
        if len(expected) * len(predicted) > limits.NESTED_ITEMS_TO_PAIR**2:
            check_size(rule, len(expected), len(predicted), limits.NESTED_ITEMS_TO_PAIR)
        table = np.array([np.array([self._gain_of(rule, v, other) for other in predicted]) for v in expected])
        spread = np.ix_(row_codes, column_codes)
        self.gains[_cells(self.gains, list(rows), list(columns))] += table[..., 0][spread]
        return table[..., 1].astype(bool)[spread]

    def _scalars(self, rule: CompiledRule, rows: Values, columns: Values) -> Flags:
        expected, predicted = list(rows.values()), list(columns.values())
        by_chain = [list(map(unspelt, side)) for side in (expected, predicted)]
        codes: dict[Hashable, int] = {}
        row_codes, column_codes = (
            np.array([codes.setdefault(value, len(codes)) for value in side]) for side in by_chain
        )
        right: Flags = row_codes[:, None] == column_codes
        if rule.settings.accept and len(expected) * len(predicted) > limits.NESTED_ITEMS_TO_PAIR**2:
            check_size(rule, len(expected), len(predicted), limits.NESTED_ITEMS_TO_PAIR)
        for acceptor in rule.acceptors:
            acceptor.mark_accepted(
                right, *(list(rule.as_read_by(acceptor, *side)) for side in (expected, predicted))
            )
        for row, value in enumerate(expected) if rule.rulings else ():
            if rule.rulings.names(None if value is None else value.written):
                right[row] = [value == other or rule.accepts(value, other) for other in predicted]
        cells = _cells(self.gains, list(rows), list(columns))
        if rule.credit:
            ratios = rule.credit.table(
                *(list(rule.as_read_by(rule.credit, *side)) for side in (expected, predicted))
            )
            ratios[right] = 0
            ratios *= CREDIT
            self.gains[cells] += ratios
        self.gains[cells] += right & np.array(list(map(is_value, expected)))[:, None]
        return right


def _shared_keys(
    rows: Mapping[int, Mapping[str, Any]], columns: Mapping[int, Mapping[str, Any]]
) -> Iterator[tuple[str, Values, Values]]:
    by_key: dict[str, tuple[Values, Values]] = {}
    for side, objects in enumerate((rows, columns)):
        for number, fields in objects.items():
            for key, value in fields.items():
                by_key.setdefault(key, ({}, {}))[side][number] = value
    return ((key, *sides) for key, sides in sorted(by_key.items()) if all(sides))


def _is_open(value: Any) -> bool:
    """Whether a value has alternatives, or a key whose alternatives may let it be absent."""
    if type(value) in OBJECTS:
        return any(type(inner) is AnyOf and _accepts_null(inner) for inner in value.values())
    return type(value) is AnyOf


def _accepts_null(choice: AnyOf) -> bool:
    return any(value is None or (type(value) is AnyOf and _accepts_null(value)) for value in choice[ANY])


def _ranks(some: Values, every: Values) -> list[int]:
    return [rank for rank, number in enumerate(every) if number in some]


def _cells(matrix: NDArray[Any], rows: Sequence[int], columns: Sequence[int]) -> Any:
    return ... if matrix.shape == (len(rows), len(columns)) else np.ix_(rows, columns)


def _distinct(values: Values, can_merge: bool) -> tuple[list[Any], list[int]]:
    """The distinct values, and the number of each value among them."""
    keys = [
        frozen(value) if can_merge or type(value) not in CONTAINERS else (repr(value.written),)
        for value in values.values()
    ]
    distinct = dict(zip(keys, values.values()))
    codes = {key: number for number, key in enumerate(distinct)}
    return list(distinct.values()), [codes[key] for key in keys]
