"""Which expected item faces which predicted one: an optimal assignment, or an alignment."""

from collections.abc import Hashable
from itertools import accumulate, permutations, zip_longest
from math import perm
from operator import add, getitem
from typing import Any

from evalregles.base import limits
from evalregles.comparing.forms import CONTAINERS, SHORT_LIST, Row, frozen, holds_alternatives, sort_key
from evalregles.comparing.place import Place
from evalregles.comparing.worth import RIGHT, Weigh, check_size

Pairs = list[tuple[int, int]]
SMALL_TABLE = 100  # pairs; beyond, numpy pays
FEW_PAIRINGS = 120  # trying them all is quicker than importing a solver
_TAKEN = object()


def pair_items(place: Place, expected: Row, predicted: Row, weigh: Weigh) -> tuple[list[Any], Pairs]:
    """The items found equal on both sides, then the others by position, with -1 facing a lone one."""
    ordered = place.mode != "set"
    if ordered:
        equal, rows, columns = _common_ends(expected, predicted)
    elif place.grades or holds_alternatives(expected):
        # Here an item equal to one candidate may be needed for another.
        equal, rows, columns = [], list(range(len(expected))), list(range(len(predicted)))
    else:
        equal, rows, columns = _common_items(expected, predicted)
    if len(rows) == len(columns) == 1:
        return equal, [(rows[0], columns[0])]
    if not rows or not columns or not (ordered or place.grades or _any_container(expected, rows)):
        return equal, list(zip_longest(rows, columns, fillvalue=-1))
    check_size(place, len(rows), len(columns), limits.ITEMS_TO_PAIR)
    if not ordered:
        rows.sort(key=lambda row: sort_key(expected[row]))
        columns.sort(key=lambda column: sort_key(predicted[column]))
    table = _worth_table(place.item, [expected[i] for i in rows], [predicted[j] for j in columns], weigh)
    chosen = {rows[i]: columns[j] for i, j in (_align if ordered else _assign)(table)}
    lone = sorted(set(columns).difference(chosen.values()))
    return equal, [(row, chosen.get(row, -1)) for row in sorted(rows)] + [(-1, column) for column in lone]


def _common_ends(expected: Row, predicted: Row) -> tuple[list[Any], list[int], list[int]]:
    start, end, shorter = 0, 0, min(len(expected), len(predicted))
    while start < shorter and expected[start] == predicted[start]:
        start += 1
    while start + end < shorter and expected[-1 - end] == predicted[-1 - end]:
        end += 1
    equal = expected[:start] + expected[len(expected) - end :]
    return equal, list(range(start, len(expected) - end)), list(range(start, len(predicted) - end))


def _common_items(expected: Row, predicted: Row) -> tuple[list[Any], list[int], list[int]]:
    equal, rows = [], []
    if len(predicted) <= SHORT_LIST:
        free = predicted[:]
        for row, item in enumerate(expected):
            if item in free:
                free[free.index(item)] = _TAKEN
                equal.append(item)
            else:
                rows.append(row)
        return equal, rows, [column for column, item in enumerate(free) if item is not _TAKEN]
    waiting: dict[Hashable, list[int]] = {}
    for column in reversed(range(len(predicted))):
        waiting.setdefault(frozen(predicted[column]), []).append(column)
    for row, item in enumerate(expected):
        if twins := waiting.get(frozen(item)):
            twins.pop()
            equal.append(item)
        else:
            rows.append(row)
    return equal, rows, sorted(column for twins in waiting.values() for column in twins)


def _any_container(items: Row, rows: list[int]) -> bool:
    return any(type(items[row]) in CONTAINERS for row in rows)


def _worth_table(place: Place, expected: list[Any], predicted: list[Any], weigh: Weigh) -> Any:
    if len(expected) * len(predicted) > SMALL_TABLE:
        from evalregles.comparing.matrix import worth_matrix

        return worth_matrix(place, expected, predicted, weigh)
    rows = ((weigh(place, item, other) for other in predicted) for item in expected)
    return [[gain + RIGHT * right for gain, right in row] for row in rows]


def _assign(table: Any) -> Pairs:
    if isinstance(table, list):
        if len(table) > len(table[0]):
            return [(row, column) for column, row in _assign(list(zip(*table)))]
        # When no two items want the same partner, nothing can beat giving each its best.
        best = {row: gains.index(max(gains)) for row, gains in enumerate(table) if any(gains)}
        columns = range(len(table[0]))
        if len(set(best.values())) == len(best):
            free = (column for column in columns if column not in best.values())
            return [(row, best[row] if row in best else next(free)) for row in range(len(table))]
        if perm(len(columns), len(table)) <= FEW_PAIRINGS:
            pairings = permutations(columns, len(table))
            return list(enumerate(max(pairings, key=lambda chosen: sum(map(getitem, table, chosen)))))
    from evalregles.comparing.matrix import optimal_assignment

    return optimal_assignment(table)


def _align(table: Any) -> Pairs:
    """The pairs worth most among those that keep both orders."""
    if isinstance(table, list):
        best: Any = [[0.0] * (len(table[0]) + 1)]
        for gains in table:
            best.append([0.0, *accumulate(map(max, map(add, best[-1], gains), best[-1][1:]), max)])
    else:
        from evalregles.comparing.matrix import best_alignments

        best = best_alignments(table)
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
