"""Which expected item faces which predicted one."""

from collections.abc import Hashable
from typing import Any, Protocol

from msgspec import Struct

from evalregles.base import limits
from evalregles.comparing.compiled import CompiledRule
from evalregles.comparing.lists.assignment import Pairs, Table, align, assign, only_best
from evalregles.comparing.lists.likeness import Texts, likeness, texts_of
from evalregles.comparing.lists.weights import LIKENESS, RIGHT, Gain, PairGain, check_size, highest_gain
from evalregles.comparing.normalised import (
    CONTAINERS,
    OBJECTS,
    SHORT_LIST,
    NormalisedObject,
    OrderedList,
    frozen,
    holds_alternatives,
    sort_key,
)

SMALL_TABLE = 100  # pairs; beyond, numpy pays
LONG_LIST = 500  # items; beyond, ordered lists are aligned without their whole table


class Pairing(Struct, gc=False):
    """Items go by their numbers in the two normalised lists."""

    equal: Pairs
    missing: list[int]
    spurious: list[int]
    others: Pairs = []
    gain: float = 0.0
    """Of the other pairs."""
    others_are_right: bool = True

    @property
    def is_right(self) -> bool:
        return self.others_are_right and not self.missing and not self.spurious

    def add(self, row: int, column: int, gain: Gain) -> None:
        self.others.append((row, column))
        self.gain += gain[0]
        self.others_are_right &= gain[1]

    def without_the_paired(self) -> "Pairing":
        if len(self.others) == len(self.missing) == len(self.spurious):
            self.missing, self.spurious = [], []
        elif self.others:
            paired_rows, paired_columns = map(set, zip(*self.others))
            self.missing = [row for row in self.missing if row not in paired_rows]
            self.spurious = [column for column in self.spurious if column not in paired_columns]
        return self


class GainTable(Protocol):
    """What every expected item would earn facing every predicted one."""

    def gain(self, row: int, column: int) -> Gain: ...

    def is_related(self, row: int, column: int) -> bool:
        """Whether the two may be called a pair."""

    def keep_only(self, same_keys: Any) -> None:
        """Rule out the pairs that are not right in another table of this class."""

    def add_likeness(self, expected: list[Texts], predicted: list[Texts]) -> None: ...

    def worths(self) -> Any: ...


class SmallTable:
    def __init__(
        self, rule: CompiledRule, expected: list[Any], predicted: list[Any], gain_of: PairGain
    ) -> None:
        self._width = width = len(predicted)
        self._gains = [gain_of(rule, item, other) for item in expected for other in predicted]
        worths = [gain + RIGHT if right else gain for gain, right in self._gains]
        self._worths = [worths[start : start + width] for start in range(0, len(worths), width)]
        self._ruled_out: set[tuple[int, int]] = set()

    def gain(self, row: int, column: int) -> Gain:
        return self._gains[row * self._width + column]

    def is_related(self, row: int, column: int) -> bool:
        return self._worths[row][column] > 0

    def keep_only(self, same_keys: "SmallTable") -> None:
        for cell, (_, right) in enumerate(same_keys._gains):
            if not right:
                row, column = divmod(cell, self._width)
                self._worths[row][column] = 0
                self._ruled_out.add((row, column))

    def add_likeness(self, expected: list[Texts], predicted: list[Texts]) -> None:
        for row, (texts, worths) in enumerate(zip(expected, self._worths)):
            for column, other in enumerate(predicted):
                percents, is_alike = likeness(texts, other)
                if worths[column] or (is_alike and (row, column) not in self._ruled_out):
                    worths[column] += LIKENESS * percents

    def worths(self) -> list[list[float]]:
        return self._worths


def pair_items(
    rule: CompiledRule, expected: OrderedList, predicted: OrderedList, gain_of: PairGain, by_likeness: bool
) -> Pairing:
    """`by_likeness` changes no count, so it is left out when a pair of lists is only being weighed."""
    is_ordered = rule.mode != "set"
    if is_ordered:
        pairing = common_ends(expected, predicted)
    elif rule.has_fuzzy_match or holds_alternatives(expected):
        # Here an item equal to one candidate may be needed for another.
        pairing = Pairing([], list(range(len(expected))), list(range(len(predicted))))
    else:
        pairing = common_items(expected, predicted)
    rows, columns = pairing.missing, pairing.spurious
    if not rows or not columns:
        return pairing
    can_earn = (
        is_ordered or rule.has_fuzzy_match or not CONTAINERS.isdisjoint([type(expected[n]) for n in rows])
    )
    if not can_earn and (not by_likeness or max(len(rows), len(columns)) > limits.SCALARS_TO_PAIR):
        return pairing
    if len(rows) == len(columns) == 1 and not rule.pair_by:
        return _last_two(rule, expected, predicted, gain_of, pairing, by_likeness)
    is_long = is_ordered and max(len(rows), len(columns)) > LONG_LIST
    if is_long and (aligned := _long_lists(rule, expected, predicted, gain_of, pairing, by_likeness)):
        return aligned
    check_size(rule, len(rows), len(columns), limits.ITEMS_TO_PAIR)
    return _by_table(rule, expected, predicted, gain_of, pairing, by_likeness)


def _by_table(
    rule: CompiledRule,
    expected: OrderedList,
    predicted: OrderedList,
    gain_of: PairGain,
    pairing: Pairing,
    by_likeness: bool,
) -> Pairing:
    rows, columns, is_ordered = pairing.missing, pairing.spurious, rule.mode != "set"
    is_small_set = not is_ordered and len(rows) * len(columns) <= SMALL_TABLE
    if not is_ordered and not is_small_set:  # as `break_tie` does
        rows = sorted(rows, key=lambda row: sort_key(expected[row]))
        columns = sorted(columns, key=lambda column: sort_key(predicted[column]))
    wanted, given = [expected[row] for row in rows], [predicted[column] for column in columns]
    table = _gain_table(rule, wanted, given, gain_of)

    # The values that match most often settle it.
    chosen = only_best(table.worths(), must_be_full=True) if is_small_set else None
    if chosen is None:
        if by_likeness:
            table.add_likeness(
                [texts_of(expected, n) for n in rows], [texts_of(predicted, n) for n in columns]
            )
        worths = table.worths()
        chosen = align(worths) if is_ordered else only_best(worths) if is_small_set else assign(worths)
        if chosen is None:
            chosen = break_tie(worths, wanted, given)

    for row, column in chosen:
        # The cells of a row face each other by their column, whatever they hold.
        if table.is_related(row, column) or (rule.is_item and is_ordered and not rule.pair_by):
            pairing.add(rows[row], columns[column], table.gain(row, column))
    return pairing.without_the_paired()


def break_tie(worths: Table, expected: list[Any], predicted: list[Any]) -> Pairs:
    """The items are sorted first, so that it breaks alike however they were written."""
    down, across = (
        sorted(range(len(items)), key=list(map(sort_key, items)).__getitem__)
        for items in (expected, predicted)
    )
    chosen = assign([[worths[row][column] for column in across] for row in down])
    return [(down[row], across[column]) for row, column in chosen]


def _long_lists(
    rule: CompiledRule,
    expected: OrderedList,
    predicted: OrderedList,
    gain_of: PairGain,
    pairing: Pairing,
    by_likeness: bool,
) -> Pairing | None:
    """None when only the whole table will do: it weighs the items that repeat only once."""
    from evalregles.comparing.lists.band import align_in_band

    rows, columns = pairing.missing, pairing.spurious
    wanted, given = [expected[row] for row in rows], [predicted[column] for column in columns]
    wanted_texts = [texts_of(expected, row) if by_likeness else {} for row in rows]
    given_texts = [texts_of(predicted, column) if by_likeness else {} for column in columns]

    def worths(some_rows: slice, some_columns: slice) -> Any:
        import numpy as np

        table = _gain_table(rule, wanted[some_rows], given[some_columns], gain_of)
        if by_likeness:
            table.add_likeness(wanted_texts[some_rows], given_texts[some_columns])
        return np.asarray(table.worths(), float)

    ceilings = [
        highest_gain(item) + RIGHT + LIKENESS * 100 * len(texts) for item, texts in zip(wanted, wanted_texts)
    ]
    limit = limits.ORDERED_ITEMS_TO_PAIR if all(map(_is_flat, wanted)) else limits.NESTED_ITEMS_TO_PAIR
    alignment = align_in_band(worths, ceilings, len(given), limit**2)
    if alignment is None:
        if max(len(rows), len(columns)) > limits.ITEMS_TO_PAIR:
            check_size(rule, len(rows), len(columns), limit, " for ordered lists that differ this much")
        return None
    for row, column in alignment.pairs + (alignment.unrelated if rule.is_item and not rule.pair_by else []):
        pairing.add(rows[row], columns[column], gain_of(rule.item, wanted[row], given[column]))
    return pairing.without_the_paired()


def _is_flat(item: Any) -> bool:
    """Whether it holds no list and no alternatives, which are weighed pair by pair."""
    return all(map(_is_flat, item.values())) if type(item) in OBJECTS else type(item) not in CONTAINERS


def _last_two(
    rule: CompiledRule,
    expected: OrderedList,
    predicted: OrderedList,
    gain_of: PairGain,
    pairing: Pairing,
    by_likeness: bool,
) -> Pairing:
    """The commonest case by far, which needs no table."""
    [row], [column] = pairing.missing, pairing.spurious
    gain, right = gain_of(rule.item, expected[row], predicted[column])
    if (
        gain
        or right
        or (rule.is_item and rule.mode != "set")
        or (by_likeness and likeness(texts_of(expected, row), texts_of(predicted, column))[1])
    ):
        return Pairing(pairing.equal, [], [], [(row, column)], gain, right)
    return pairing


def _gain_table(
    rule: CompiledRule, expected: list[Any], predicted: list[Any], gain_of: PairGain
) -> GainTable:
    table_class: Any = SmallTable
    if len(expected) * len(predicted) > SMALL_TABLE:
        from evalregles.comparing.lists.matrix import LargeTable as table_class
    table: GainTable = table_class(rule.item, expected, predicted, gain_of)
    if rule.pair_by:
        keys = ([_only_keys(item, rule.pair_by) for item in items] for items in (expected, predicted))
        table.keep_only(table_class(rule.item, *keys, gain_of))
    return table


def _only_keys(item: Any, keys: list[str]) -> Any:
    if type(item) not in OBJECTS:
        return item if holds_alternatives(item) else None
    part = NormalisedObject({key: item[key] for key in keys if key in item})
    part.written = item.written
    return part


def common_ends(
    expected: list[Any], predicted: list[Any], first_row: int = 0, first_column: int = 0
) -> Pairing:
    """The equal items that two ordered lists open and close with. The first items have the given numbers."""
    start, end, shorter = 0, 0, min(len(expected), len(predicted))
    while start < shorter and expected[start] == predicted[start]:
        start += 1
    while start + end < shorter and expected[-1 - end] == predicted[-1 - end]:
        end += 1
    rows = list(range(first_row, first_row + len(expected)))
    columns = list(range(first_column, first_column + len(predicted)))
    last_row, last_column = len(rows) - end, len(columns) - end
    equal = [*zip(rows[:start], columns), *zip(rows[last_row:], columns[last_column:])]
    return Pairing(equal, rows[start:last_row], columns[start:last_column])


def common_items(
    expected: list[Any], predicted: list[Any], first_row: int = 0, first_column: int = 0
) -> Pairing:
    """The equal items of two sets. The first items have the given numbers."""
    equal, rows = [], []
    columns = list(range(first_column, first_column + len(predicted)))
    if len(predicted) <= SHORT_LIST:
        free = predicted[:]
        for row, item in enumerate(expected, first_row):
            if item in free:
                position = free.index(item)
                del free[position]
                equal.append((row, columns.pop(position)))
            else:
                rows.append(row)
        return Pairing(equal, rows, columns)
    waiting: dict[Hashable, list[int]] = {}
    for column, item in zip(reversed(columns), reversed(predicted)):
        waiting.setdefault(frozen(item), []).append(column)
    for row, item in enumerate(expected, first_row):
        if twins := waiting.get(frozen(item)):
            equal.append((row, twins.pop()))
        else:
            rows.append(row)
    return Pairing(equal, rows, sorted(column for twins in waiting.values() for column in twins))
