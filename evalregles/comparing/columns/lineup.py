"""Which items face each other, in many lists at once. What is not plain is left to `pair_items`."""

from collections.abc import Iterator
from itertools import chain
from operator import add, eq

from evalregles.comparing.columns.cells import ListCells, Numbers, ScalarCells, select
from evalregles.comparing.gain import pair_gain
from evalregles.comparing.lists.assignment import Pairs, Table, align, only_best
from evalregles.comparing.lists.likeness import ALIKE, as_compared, percent_in_common
from evalregles.comparing.lists.pairing import SMALL_TABLE, break_tie, common_ends, common_items, pair_items
from evalregles.comparing.lists.weights import LIKENESS, RIGHT, TooManyItems
from evalregles.comparing.normalised import OrderedList
from evalregles.comparing.normaliser import normalise_both

SMALL_SET_TABLE = 1000  # pairs; beyond, numpy pays even against columns

Rest = tuple[list[int], list[int]]
"""The items of two lists that have no equal."""


class LineUp:
    """Items go by their numbers in their column."""

    def __init__(self, lists: ListCells, expected: Numbers, predicted: Numbers, uncounted: set[int]) -> None:
        """`uncounted` are documents to skip. It gets those whose lists are past a limit."""
        self._uncounted = uncounted
        self._rule, self._items, self._is_ordered = lists.rule, lists.items, lists.rule.mode != "set"
        self.equal: Pairs = []
        self.others: Pairs = []
        self.missing: list[int] = []
        self.spurious: list[int] = []

        rests = self._pair_equal_items(lists.bounds, expected, predicted)
        is_plain = self._items.can_be_weighed and not self._rule.pair_by and not self._rule.is_item
        most_pairs, small = SMALL_TABLE if self._is_ordered else SMALL_SET_TABLE, []
        for rest in rests:
            if is_plain and len(rest[0]) * len(rest[1]) <= most_pairs:
                small.append(rest)
            else:
                self._pair_on_their_own(*rest)
        if small:
            self._pair_by_column(small)
        paired = set(chain.from_iterable(self.others))
        self.missing = [row for row in self.missing if row not in paired]
        self.spurious = [column for column in self.spurious if column not in paired]

    def _pair_equal_items(self, bounds: list[int], expected: Numbers, predicted: Numbers) -> list[Rest]:
        items, common, rests = self._items.stand_ins, common_ends if self._is_ordered else common_items, []
        documents = self._items.documents
        for first, second in zip(expected, predicted):
            start, other_start = bounds[first], bounds[second]
            pairing = common(
                items[start : bounds[first + 1]], items[other_start : bounds[second + 1]], start, other_start
            )
            self.equal += pairing.equal
            self.missing += pairing.missing
            self.spurious += pairing.spurious
            if pairing.missing and pairing.spurious and documents[start] not in self._uncounted:
                rests.append((pairing.missing, pairing.spurious))
        return rests

    def _pair_by_column(self, rests: list[Rest]) -> None:
        rows, columns = _every_pair(rests)
        gains: list[float]
        if self._is_ordered:
            right = map(eq, select(self._items.stand_ins, rows), select(self._items.stand_ins, columns))
            gains = list(map(add, self._items.gains(rows, columns), map(RIGHT.__mul__, right)))
        elif type(self._items) is ScalarCells:  # those that are left in a set all differ
            gains = [0] * len(rows)
        elif any(gains := list(self._items.gains(rows, columns))):
            rests, gains = self._pair_by_gain(rests, gains)
            rows, columns = _every_pair(rests)
        worths = self._with_likeness(rests, rows, columns, gains) if rests else []
        for rows, columns, table in _tables(rests, worths):
            chosen = align(table) if self._is_ordered else only_best(table)
            if chosen is None and len(rows) * len(columns) > SMALL_TABLE:  # the solver breaks their ties
                self._pair_on_their_own(rows, columns)
                continue
            if chosen is None:
                chosen = break_tie(table, *self._normalised(rows, columns))
            for row, column in chosen:
                if table[row][column]:
                    self.others.append((rows[row], columns[column]))

    def _pair_by_gain(self, rests: list[Rest], gains: list[float]) -> tuple[list[Rest], list[float]]:
        """It gives back the lists that need likeness, and their gains."""
        left, left_gains = [], list[float]()
        for rows, columns, table in _tables(rests, gains):
            if chosen := only_best(table, must_be_full=True):
                for row, column in chosen:
                    self.others.append((rows[row], columns[column]))
            else:
                left.append((rows, columns))
                left_gains += chain.from_iterable(table)
        return left, left_gains

    def _with_likeness(
        self, rests: list[Rest], rows: Numbers, columns: Numbers, gains: list[float]
    ) -> list[float]:
        percents = list(self._percents(list(chain.from_iterable(chain.from_iterable(rests))), rows, columns))
        if not percents:
            return gains
        sums = best = percents[0]
        if len(percents) > 1:
            sums, best = list(map(sum, zip(*percents))), list(map(max, *percents))
        return [
            gain + LIKENESS * percent if gain or most > ALIKE else 0
            for gain, percent, most in zip(gains, sums, best)
        ]

    def _percents(self, numbers: Numbers, rows: Numbers, columns: Numbers) -> Iterator[list[float]]:
        """For each path that has texts: how alike every pair is there."""
        items = self._items
        for texts in (
            items.texts(numbers, are_items=True) if type(items) is ScalarCells else items.texts(numbers)
        ):
            if texts.count(None) < len(texts):
                text_of = dict(zip(numbers, as_compared(texts)))
                ratios = map(percent_in_common(), select(text_of, rows), select(text_of, columns))
                yield [(ratio + 0.5) // 1 for ratio in ratios]

    def _pair_on_their_own(self, rows: list[int], columns: list[int]) -> None:
        wanted, given = self._normalised(rows, columns)
        try:
            pairing = pair_items(self._rule, wanted, given, pair_gain, by_likeness=True)
        except TooManyItems:
            self._uncounted.add(self._items.documents[rows[0]])
        else:
            self.others += [(rows[row], columns[column]) for row, column in pairing.others]

    def _normalised(self, rows: Numbers, columns: Numbers) -> tuple[OrderedList, OrderedList]:
        written = self._items.written
        return normalise_both(self._rule, select(written, rows), select(written, columns), [])


def _tables(rests: list[Rest], worths: list[float]) -> Iterator[tuple[list[int], list[int], Table]]:
    end = 0
    for rows, columns in rests:
        start, width = end, len(columns)
        end += len(rows) * width
        if len(rows) == 1:
            yield rows, columns, [worths[start:end]]
        else:
            yield rows, columns, [worths[first : first + width] for first in range(start, end, width)]


def _every_pair(rests: list[Rest]) -> tuple[Numbers, Numbers]:
    """List by list, then row by row."""
    return (
        [row for rows, columns in rests for row in rows for _ in columns],
        [column for rows, columns in rests for _ in rows for column in columns],
    )
