"""The pairs of rows and columns that are worth most. A table is a list of lists, or an array when large."""

from collections.abc import Sequence
from itertools import accumulate, permutations
from math import perm
from operator import add, getitem
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from evalregles.comparing.lists.matrix import Numbers

Pairs = list[tuple[int, int]]
Table = Sequence[Sequence[float]]
FEW_PAIRINGS = 120  # trying them all is quicker than importing a solver


def only_best(table: Table, must_be_full: bool = False) -> Pairs | None:
    """The best pairing, if it is plain that no other is as good. It has no pair that is worth nothing.

    One that is full pairs every row or every column.
    """
    if len(table) > len(table[0]):
        pairs = only_best(list(zip(*table)), must_be_full)
        return pairs and [(row, column) for column, row in pairs]
    pairs, taken, is_contested = [], [], False
    for row, worths in enumerate(table):
        if best := max(worths):
            column = worths.index(best)
            is_contested = is_contested or column in taken or worths.count(best) > 1
            taken.append(column)
            pairs.append((row, column))
        elif must_be_full:
            return None
    if not is_contested:
        return pairs
    chosen = _only_best_of_all(table, [row for row, _ in pairs])
    return None if chosen is None or (must_be_full and len(chosen) < len(table)) else chosen


def _only_best_of_all(table: Table, rows: list[int]) -> Pairs | None:
    """Row by row, it keeps the best way to use each set of columns."""
    ways: dict[int, tuple[float, Pairs, bool]] = {0: (0, [], False)}  # by the bits of the columns
    for row in rows:
        choices = [(1 << column, column, worth) for column, worth in enumerate(table[row]) if worth]
        if len(ways) * len(choices) > FEW_PAIRINGS:
            return None
        for used, (total, pairs, is_tied) in list(ways.items()):
            for bit, column, worth in choices:
                if not used & bit:
                    known = ways.get(used | bit)
                    if known is None or total + worth > known[0]:
                        ways[used | bit] = total + worth, [*pairs, (row, column)], is_tied
                    elif total + worth == known[0]:
                        ways[used | bit] = known[0], known[1], True
    totals = [way[0] for way in ways.values()]
    total, pairs, is_tied = list(ways.values())[totals.index(max(totals))]
    return None if is_tied or totals.count(total) > 1 else pairs


def assign(table: Any) -> Pairs:
    """In any order. An array comes from `new_array`, and may be scaled."""
    if isinstance(table, list):
        if len(table) > len(table[0]):
            return [(row, column) for column, row in assign(list(zip(*table)))]
        best = {row: worths.index(max(worths)) for row, worths in enumerate(table) if any(worths)}
        if len(set(best.values())) == len(best):
            return list(best.items())
        if perm(len(table[0]), len(table)) <= FEW_PAIRINGS:
            pairings = permutations(range(len(table[0])), len(table))
            return list(enumerate(max(pairings, key=lambda columns: sum(map(getitem, table, columns)))))
    return _assign_with_solver(table)


def align(table: Any) -> Pairs:
    """Keeping both orders."""
    if isinstance(table, list):
        best: Any = [[0.0] * (len(table[0]) + 1)]
        for worths in table:
            best.append([0.0, *accumulate(map(max, map(add, best[-1], worths), best[-1][1:]), max)])
    else:
        import numpy as np

        best = np.zeros((table.shape[0] + 1, table.shape[1] + 1))
        for row, worths in enumerate(table):
            np.maximum.accumulate(np.maximum(best[row, :-1] + worths, best[row, 1:]), out=best[row + 1, 1:])
    pairs, row, column = [], len(table), len(table[0])
    while row and column:
        if best[row][column] == best[row - 1][column - 1] + table[row - 1][column - 1]:
            row, column = row - 1, column - 1
            pairs.append((row, column))
        elif best[row][column] == best[row - 1][column]:
            row -= 1
        else:
            column -= 1
    return pairs


def new_array(height: int, width: int) -> "Numbers":
    """Zeros, inside the square that the solver needs: a padded copy could take 200 MB more."""
    import numpy as np

    short, long = sorted((height, width))
    rows = np.zeros((short if long > 2 * short else long, long))[:short]
    return rows.T if height > width else rows


def _assign_with_solver(table: Any) -> Pairs:
    import numpy as np
    from lap import lapjv

    worths = np.asarray(table, dtype=np.float64)
    if worths.shape[0] > worths.shape[1]:
        return [(row, column) for column, row in _assign_with_solver(worths.T)]
    (height, width), square = worths.shape, worths.base
    kept = np.arange(width)
    if width > 2 * height:  # a row never needs more candidates than there are rows
        is_kept = np.zeros(width, bool)
        for row in worths:
            is_kept[np.argsort(-row, kind="stable")[:height]] = True
        kept = kept[is_kept]
    if square is None or square.shape != (width, width):
        square = np.zeros((len(kept), len(kept)))
        for number, row in enumerate(worths):
            square[number] = row[kept]
    # It minimises, and takes a million for infinity.
    square[:height] *= -(2.0 ** -int(worths.max()).bit_length())
    return list(enumerate(kept[lapjv(square, return_cost=False)[0][:height]].tolist()))
