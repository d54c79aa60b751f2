"""Which items face each other, in many short lists at once. It weighs them as `SmallTable` does."""

from collections.abc import Callable, Iterator
from itertools import chain, product, repeat, starmap
from operator import add, eq, mul
from typing import Any

from msgspec import Struct

from evalregles.comparing.assignment import Pairs, align, assign, clear_choices
from evalregles.comparing.likeness import ALIKE, percent_in_common, texts_of_scalars
from evalregles.comparing.normalised import are_values, sort_key
from evalregles.comparing.pairing import SMALL_TABLE, common_ends, common_items
from evalregles.comparing.weights import LIKENESS, RIGHT


class Cells(Struct):
    """One scalar of every item: what an object has at a key, or, with no key, the item itself."""

    key: str | None
    written: list[Any]
    normalised: list[Any]


class LineUp:
    """`table` holds the items of all the expected lists, then of the predicted ones. `ends` parts them."""

    def __init__(self, table: list[Cells], ends: list[int], is_ordered: bool) -> None:
        self.table, self.is_ordered, self.are_objects = table, is_ordered, table[0].key is not None
        columns = [cells.normalised for cells in table]
        self.items = list(zip(*columns)) if self.are_objects else columns[0]
        self.pairs: Pairs = []  # items go by their numbers in the table
        self.too_long: list[int] = []  # an item of each list that has too many left to pair here
        self._rows: list[list[int]] = []  # of each two lists that both have items left, those items
        self._columns: list[list[int]] = []
        self._pair_equal_items([0, *ends])
        if self._rows:
            self._pair_the_others()

    def _pair_equal_items(self, bounds: list[int]) -> None:
        items, common, half = self.items, common_ends if self.is_ordered else common_items, len(bounds) // 2
        for start, end, other_start, other_end in zip(bounds, bounds[1:], bounds[half:], bounds[half + 1 :]):
            pairing = common(items[start:end], items[other_start:other_end], start, other_start)
            rows, columns = pairing.missing, pairing.spurious
            self.pairs += pairing.equal
            if len(rows) * len(columns) > SMALL_TABLE:
                self.too_long.append(start)
            elif rows and columns:
                self._rows.append(rows)
                self._columns.append(columns)

    def _pair_the_others(self) -> None:
        """In a set, the values that match often settle it, and likeness is only asked of the other lists."""
        gains = self._gains()
        if self.are_objects and not self.is_ordered and any(gains):
            gains = self._pair_clear_choices(gains)
        for rows, columns, table in self._tables(self._with_likeness(gains)):
            if any(map(any, table)):
                chosen = align(table) if self.is_ordered else clear_choices(table)
                for row, column in chosen or self._assign(table, rows, columns):
                    if table[row][column]:
                        self.pairs.append((rows[row], columns[column]))

    def _pair_clear_choices(self, gains: list[float]) -> list[float]:
        """It gives back the gains of the lists that are left."""
        tables, gains = list(self._tables(gains)), []
        self._rows, self._columns = [], []
        for rows, columns, table in tables:
            if chosen := clear_choices(table):
                self.pairs += [(rows[row], columns[column]) for row, column in chosen]
            else:
                self._rows.append(rows)
                self._columns.append(columns)
                gains += chain.from_iterable(table)
        return gains

    def _tables(self, worths: list[float]) -> Iterator[tuple[list[int], list[int], list[list[float]]]]:
        end = 0
        for rows, columns in zip(self._rows, self._columns):
            start, width = end, len(columns)
            end += len(rows) * width
            yield rows, columns, [worths[first : first + width] for first in range(start, end, width)]

    def _assign(self, table: list[list[float]], rows: list[int], columns: list[int]) -> Pairs:
        """Items are sorted first, so that ties break alike however they were written."""
        down, across = self._in_order(rows), self._in_order(columns)
        chosen = assign([[table[row][column] for column in across] for row in down])
        return [(down[row], across[column]) for row, column in chosen]

    def _in_order(self, numbers: list[int]) -> list[int]:
        items = [self.items[number] for number in numbers]
        if self.are_objects:
            items = [{c.key: v for c, v in zip(self.table, item) if v is not None} for item in items]
        return sorted(range(len(items)), key=list(map(sort_key, items)).__getitem__)

    def _gains(self) -> list[float]:
        """Of every pair of every table, row by row."""
        gains: Iterator[float] = repeat(0, sum(map(mul, map(len, self._rows), map(len, self._columns))))
        if self.is_ordered:
            gains = map(RIGHT.__mul__, self._each_pair(eq, self.items))
        # The scalars that are left in a set all differ.
        for cells in self.table if self.is_ordered or self.are_objects else ():
            values = cells.normalised
            if not all(flags := are_values(values)):
                values = [value if flag else object() for value, flag in zip(values, flags)]
            gains = map(add, gains, self._each_pair(eq, values))
        return list(gains)

    def _with_likeness(self, gains: list[float]) -> list[float]:
        percents = []
        for cells in self.table if gains else ():
            texts = texts_of_scalars(cells.normalised, cells.written, are_items=not self.are_objects)
            if texts.count(None) < len(texts):
                percents.append([int(ratio + 0.5) for ratio in self._each_pair(percent_in_common(), texts)])
        if not percents:
            return gains
        sums = best = percents[0]
        if len(percents) > 1:
            sums, best = list(map(sum, zip(*percents))), list(map(max, *percents))
        return [
            gain + LIKENESS * percent if gain or most > ALIKE else 0
            for gain, percent, most in zip(gains, sums, best)
        ]

    def _each_pair(self, function: Callable[[Any, Any], Any], values: list[Any]) -> Iterator[Any]:
        rows, columns = (map(map, repeat(values.__getitem__), side) for side in (self._rows, self._columns))
        return starmap(function, chain.from_iterable(map(product, rows, columns)))
