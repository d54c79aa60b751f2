"""The gain of every pair of two long lists, key by key with numpy rather than pair by pair."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evalregles.base import limits
from evalregles.comparing.compiled import CompiledRule
from evalregles.comparing.lists.assignment import new_array
from evalregles.comparing.lists.likeness import ALIKE, Texts, percent_in_common
from evalregles.comparing.lists.weights import CREDIT, LIKENESS, RIGHT, Gain, PairGain, check_size
from evalregles.comparing.normalised import (
    CONTAINERS,
    LISTS,
    OBJECTS,
    AnyOf,
    frozen,
    holds_alternatives,
    is_value,
    unspelt,
)
from evalregles.rules.model import ANY

Numbers = NDArray[np.float64]
Flags = NDArray[np.bool_]
Values = dict[int, Any]
"""Normalised values, by the row or the column of the item that holds them."""
Method = Callable[[CompiledRule, Values, Values], Flags]

STRIP_CELLS = 2**20
WIDEST_ROW = 24  # cells; beyond, two rows that may match loosely are weighed on their own


class LargeTable:
    """It is worked out in strips, so that only the worths are ever held whole."""

    _worths: Numbers
    _whole: "_Strip | None"
    """Set when one strip is enough."""

    def __init__(
        self, rule: CompiledRule, expected: list[Any], predicted: list[Any], gain_of: PairGain
    ) -> None:
        self._rule, self._expected, self._predicted, self._gain_of = rule, expected, predicted, gain_of
        self._same_keys: LargeTable | None = None
        self._texts: tuple[list[Texts], list[Texts]] | None = None

    def gain(self, row: int, column: int) -> Gain:
        if self._whole:
            return float(self._whole.gains[row, column]), bool(self._whole.right[row, column])
        return self._gain_of(self._rule, self._expected[row], self._predicted[column])

    def is_related(self, row: int, column: int) -> bool:
        return bool(self._worths[row, column])  # the solver only scales them

    def keep_only(self, same_keys: "LargeTable") -> None:
        self._same_keys = same_keys

    def add_likeness(self, expected: list[Texts], predicted: list[Texts]) -> None:
        self._texts = expected, predicted

    def worths(self) -> Numbers:
        height, width = len(self._expected), len(self._predicted)
        step = max(STRIP_CELLS // width, 1)
        # The limit on pairs that are weighed one by one is for the whole table.
        items = self._expected + self._predicted
        if step < height and not all(_is_weighed_in_bulk(self._rule, item) for item in items):
            step = height
        self._whole = self._strip(slice(None)) if step >= height else None
        self._worths = new_array(height, width)
        for top in range(0, height, step):
            self._fill(slice(top, top + step))
        return self._worths

    def _strip(self, rows: slice) -> "_Strip":
        strip = _Strip(len(self._expected[rows]), len(self._predicted), self._gain_of)
        strip.right = strip.add_gains(
            self._rule, dict(enumerate(self._expected[rows])), dict(enumerate(self._predicted))
        )
        return strip

    def _fill(self, rows: slice) -> None:
        strip, worths = self._whole or self._strip(rows), self._worths[rows]
        percents, related = np.zeros(worths.shape, np.uint32), strip.right | (strip.gains > 0)
        if self._texts:
            _add_likeness(self._texts[0][rows], self._texts[1], percents, related)
        if self._same_keys:
            related &= self._same_keys._strip(rows).right
        np.multiply(percents, LIKENESS, out=worths)
        worths += strip.gains
        np.add(worths, RIGHT, out=worths, where=strip.right)
        worths *= related


class _Strip:
    """Some expected items, facing all the predicted ones."""

    right: Flags

    def __init__(self, height: int, width: int, gain_of: PairGain) -> None:
        self.gains, self._gain_of = np.zeros((height, width)), gain_of

    def add_gains(self, rule: CompiledRule, rows: Values, columns: Values) -> Flags:
        """Add what these values earn to their cells, and say which of their pairs are right."""
        right = np.zeros((len(rows), len(columns)), bool)
        objects, lists, scalars = _by_kind(columns)
        open_rows = {row: value for row, value in rows.items() if _is_open(value)}
        own_objects, own_lists, own_scalars = _by_kind(_less(rows, open_rows))
        flat_rows = {row: value for row, value in own_lists.items() if _is_flat_list(rule, value)}
        wide = {n: items for n, items in lists.items() if rule.has_fuzzy_match and len(items) > WIDEST_ROW}
        groups: list[tuple[Method, Values, Values]] = [
            (self._pair_by_pair, open_rows, columns),  # alternatives may be of any type
            (self._objects, own_objects, objects),
            (self._loose_lists if rule.has_fuzzy_match else self._plain_lists, flat_rows, _less(lists, wide)),
            (self._pair_by_pair, flat_rows, wide),
            (self._pair_by_pair, _less(own_lists, flat_rows), lists),
            (self._scalars, own_scalars, scalars),
        ]
        for method, some_rows, some_columns in groups:
            if some_rows and some_columns:
                cells = _cells(right, _ranks(some_rows, rows), _ranks(some_columns, columns))
                right[cells] = method(rule, some_rows, some_columns)
        return right

    def _objects(self, rule: CompiledRule, rows: Values, columns: Values) -> Flags:
        row_rank, column_rank = (
            {number: rank for rank, number in enumerate(side)} for side in (rows, columns)
        )
        right_keys = np.zeros((len(rows), len(columns)), np.int32)
        for key, some_rows, some_columns in _shared_keys(rows, columns):
            cells = _cells(
                right_keys, [row_rank[n] for n in some_rows], [column_rank[n] for n in some_columns]
            )
            right_keys[cells] += self.add_gains(rule.fields[key], some_rows, some_columns)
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

    def _plain_lists(self, rule: CompiledRule, rows: Values, columns: Values) -> Flags:
        """Two lists match as many values as their longest common subsequence has, once sets are sorted."""
        from rapidfuzz.distance import LCSseq
        from rapidfuzz.process import cdist

        codes: dict[Hashable, int] = {}

        def code(value: Any) -> int:
            return codes.setdefault(frozen(value), len(codes))

        def sequence(items: list[Any]) -> list[int]:
            values = [code(item) for item in items if is_value(item)]
            return sorted(values) if rule.mode == "set" else values

        sides = rows.values(), columns.values()
        matched = cdist(*(list(map(sequence, side)) for side in sides), scorer=LCSseq.similarity)
        row_codes, column_codes = (np.array(list(map(code, side))) for side in sides)
        right: Flags = row_codes[:, None] == column_codes
        self.gains[_cells(self.gains, list(rows), list(columns))] += (
            matched * right if rule.mode == "exact" else matched
        )
        return right

    def _loose_lists(self, rule: CompiledRule, rows: Values, columns: Values) -> Flags:
        """`align`, on every pair of lists at once: each cell of its table is an array."""
        row_sizes, column_sizes = (np.array(list(map(len, side.values()))) for side in (rows, columns))
        right: Flags = row_sizes[:, None] == column_sizes
        facing = _by_position(columns)
        best = [np.zeros(right.shape)] * (len(facing) + 1)
        for position, cells in enumerate(_by_position(rows)):
            before = best[0]
            for other, other_cells in enumerate(facing):
                strip = _Strip(len(rows), len(columns), self._gain_of)
                if position == other or rule.mode != "exact":
                    are_right = strip.add_gains(rule.item, cells, other_cells)
                if position == other:
                    right[_cells(right, list(cells), list(other_cells))] &= are_right
                paired = np.add(strip.gains, before, out=strip.gains)
                before = best[other + 1]
                best[other + 1] = np.maximum(np.maximum(paired, before, out=paired), best[other], out=paired)
        self.gains[_cells(self.gains, list(rows), list(columns))] += (
            best[-1] * right if rule.mode == "exact" else best[-1]
        )
        return right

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


def _add_likeness(expected: list[Texts], predicted: list[Texts], sums: NDArray[Any], related: Flags) -> None:
    from rapidfuzz.process import cdist

    for _, rows, columns in _shared_keys(dict(enumerate(expected)), dict(enumerate(predicted))):
        texts = list(rows.values()), list(columns.values())
        percents = cdist(*texts, scorer=percent_in_common(), dtype=np.uint8)
        cells = _cells(sums, list(rows), list(columns))
        sums[cells] += percents
        related[cells] |= percents > ALIKE


def _is_weighed_in_bulk(rule: CompiledRule, value: Any) -> bool:
    if type(value) in OBJECTS:
        return all(_is_weighed_in_bulk(rule.fields[key], inner) for key, inner in value.items())
    return _is_flat_list(rule, value) if type(value) in CONTAINERS else not rule.settings.accept


def _is_flat_list(rule: CompiledRule, value: Any) -> bool:
    """A list of scalars, under a rule that `_plain_lists` or `_loose_lists` can follow."""
    if type(value) not in LISTS or not CONTAINERS.isdisjoint(map(type, value)) or rule.pair_by:
        return False
    return not rule.has_fuzzy_match or (
        rule.mode != "set" and len(value) <= WIDEST_ROW and not rule.has_rulings and not rule.settings.accept
    )


def _by_kind(values: Values) -> tuple[Values, Values, Values]:
    """Objects, lists and scalars. A predicted `$any` is none of them."""
    kinds: tuple[Values, Values, Values] = {}, {}, {}
    for number, value in values.items():
        if type(value) is not AnyOf:
            kinds[0 if type(value) in OBJECTS else 1 if type(value) in LISTS else 2][number] = value
    return kinds


def _by_position(lists: Values) -> list[Values]:
    """What the lists have at each position, by their rank."""
    positions: dict[int, Values] = {}
    for rank, items in enumerate(lists.values()):
        for position, item in enumerate(items):
            positions.setdefault(position, {})[rank] = item
    return list(positions.values())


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


def _less(values: Values, others: Values) -> Values:
    return {number: value for number, value in values.items() if number not in others}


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
