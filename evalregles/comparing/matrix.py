"""What every pair of two long lists is worth, key by key with numpy rather than pair by pair."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evalregles.base import limits
from evalregles.comparing.forms import CONTAINERS, AnyOf, frozen
from evalregles.comparing.place import ROUNDING, Place
from evalregles.comparing.worth import CREDIT, RIGHT, Weigh, check_size
from evalregles.steps.values import as_quantity

Gains = NDArray[np.float64]
Flags = NDArray[np.bool_]


def worth_matrix(place: Place, expected: list[Any], predicted: list[Any], weigh: Weigh) -> Gains:
    gains = np.zeros((len(expected), len(predicted)))
    right = _add_gains(gains, place, dict(enumerate(expected)), dict(enumerate(predicted)), weigh)
    np.add(gains, RIGHT, out=gains, where=right)
    return gains


def optimal_assignment(table: Any) -> list[tuple[int, int]]:
    from lap import lapjv

    gains = np.asarray(table, dtype=np.float64)
    if gains.shape[0] > gains.shape[1]:
        return [(row, column) for column, row in optimal_assignment(gains.T)]
    # lap pads to a square. A row never needs more candidates than there are rows.
    height, kept = len(gains), np.arange(gains.shape[1])
    if len(kept) > 2 * height:
        kept = np.unique(np.argsort(-gains, axis=1, kind="stable")[:, :height])
        gains = gains[:, kept]
    # It minimises, and takes a million for infinity.
    gains *= -(2.0 ** -int(gains.max()).bit_length())
    columns = lapjv(np.ascontiguousarray(gains), extend_cost=len(kept) > height, return_cost=False)[0]
    return list(enumerate(kept[columns].tolist()))


def best_alignments(gains: Gains) -> Gains:
    best = np.zeros((gains.shape[0] + 1, gains.shape[1] + 1))
    for row, line in enumerate(gains):
        np.maximum.accumulate(np.maximum(best[row, :-1] + line, best[row, 1:]), out=best[row + 1, 1:])
    return best


def _add_gains(
    gains: Gains, place: Place, rows: dict[int, Any], columns: dict[int, Any], weigh: Weigh
) -> Flags:
    """Add what these forms earn to their cells of `gains`, and say which of their pairs are right."""
    right = np.zeros((len(rows), len(columns)), bool)
    for method, some_rows in _by_method(rows, in_gold=True).items():
        # Alternatives may be of any type, so they face every column.
        some_columns = columns if method is None else _by_method(columns, in_gold=False).get(method)
        if some_columns:
            cells = _cells(right, _ranks(some_rows, rows), _ranks(some_columns, columns))
            right[cells] = (method or _pair_by_pair)(gains, place, some_rows, some_columns, weigh)
    return right


def _by_method(forms: dict[int, Any], in_gold: bool) -> dict[Callable[..., Flags] | None, dict[int, Any]]:
    groups: dict[Callable[..., Flags] | None, dict[int, Any]] = {}
    for index, form in forms.items():
        method = _objects if type(form) is dict else _pair_by_pair if type(form) in CONTAINERS else _scalars
        groups.setdefault(None if in_gold and _is_open(form) else method, {})[index] = form
    return groups


def _is_open(form: Any) -> bool:
    """Whether a form has alternatives, or a key whose alternatives let it be absent."""
    if type(form) is dict:
        return any(type(inner) is AnyOf and None in inner["$any"] for inner in form.values())
    return type(form) is AnyOf


def _ranks(some: dict[int, Any], every: dict[int, Any]) -> list[int]:
    return [rank for rank, index in enumerate(every) if index in some]


def _cells(matrix: NDArray[Any], rows: list[int], columns: list[int]) -> Any:
    return ... if matrix.shape == (len(rows), len(columns)) else np.ix_(rows, columns)


def _objects(
    gains: Gains, place: Place, rows: dict[int, Any], columns: dict[int, Any], weigh: Weigh
) -> Flags:
    by_key: dict[str, tuple[dict[int, Any], dict[int, Any]]] = {}
    for side, forms in enumerate((rows, columns)):
        for index, form in forms.items():
            for key, value in form.items():
                by_key.setdefault(key, ({}, {}))[side][index] = value
    row_rank, column_rank = ({index: rank for rank, index in enumerate(forms)} for forms in (rows, columns))
    right_keys = np.zeros((len(rows), len(columns)), np.int32)
    for key, (some_rows, some_columns) in sorted(by_key.items()):
        if some_rows and some_columns:
            cells = _cells(
                right_keys, [row_rank[r] for r in some_rows], [column_rank[c] for c in some_columns]
            )
            right_keys[cells] += _add_gains(gains, place.fields[key], some_rows, some_columns, weigh)
    row_sizes, column_sizes = (np.array([len(form) for form in forms.values()]) for forms in (rows, columns))
    right: Flags = (right_keys == row_sizes[:, None]) & (right_keys == column_sizes)
    return right


def _pair_by_pair(
    gains: Gains, place: Place, rows: dict[int, Any], columns: dict[int, Any], weigh: Weigh
) -> Flags:
    (expected, row_codes), (predicted, column_codes) = _distinct(rows), _distinct(columns)
    if len(expected) * len(predicted) > limits.NESTED_ITEMS_TO_PAIR**2:
        check_size(place, len(expected), len(predicted), limits.NESTED_ITEMS_TO_PAIR)
    table = np.array([np.array([weigh(place, form, other) for other in predicted]) for form in expected])
    spread = np.ix_(row_codes, column_codes)
    gains[_cells(gains, list(rows), list(columns))] += table[..., 0][spread]
    return table[..., 1].astype(bool)[spread]


def _distinct(forms: dict[int, Any]) -> tuple[list[Any], list[int]]:
    keys = list(map(frozen, forms.values()))
    distinct = dict(zip(keys, forms.values()))
    code = {key: number for number, key in enumerate(distinct)}
    return list(distinct.values()), [code[key] for key in keys]


def _scalars(
    gains: Gains, place: Place, rows: dict[int, Any], columns: dict[int, Any], weigh: Weigh
) -> Flags:
    expected, predicted = list(rows.values()), list(columns.values())
    codes: dict[Hashable, int] = {None: 0}
    row_codes, column_codes = (
        np.array([codes.setdefault(form, len(codes)) for form in forms]) for forms in (expected, predicted)
    )
    right: Flags = row_codes[:, None] == column_codes
    cells = _cells(gains, list(rows), list(columns))
    if place.tolerates:
        _accept_within_tolerance(right, place, expected, predicted)
    if place.measures:
        ratios = _similarities(place, expected, predicted)
        if place.rule.threshold is None:
            ratios[right] = 0
            ratios *= CREDIT
            gains[cells] += ratios
        else:
            right |= ratios >= place.rule.threshold - ROUNDING
    gains[cells] += right & (column_codes != 0)
    return right


def _accept_within_tolerance(right: Flags, place: Place, expected: list[Any], predicted: list[Any]) -> None:
    given = sorted((q.unit, q.number, j) for j, form in enumerate(predicted) if (q := as_quantity(form)))
    order = np.array([column for _, _, column in given], dtype=np.intp)
    for row, form in enumerate(expected):
        if wanted := as_quantity(form):
            low, high = place.bounds(wanted.number)
            first = bisect_left(given, (wanted.unit, low, -1))
            right[row, order[first : bisect_right(given, (wanted.unit, high, len(predicted)))]] = True


def _similarities(place: Place, expected: list[Any], predicted: list[Any]) -> Gains:
    rows, columns = (
        [i for i, form in enumerate(side) if type(form) is str] for side in (expected, predicted)
    )
    ratios = np.zeros((len(expected), len(predicted)))
    if rows and columns:
        first, second = [expected[i] for i in rows], [predicted[j] for j in columns]
        installed = place.installed_similarity.plugin
        if installed.table is not None:
            ratios[_cells(ratios, rows, columns)] = installed.table(first, second)
        else:
            for row, text in zip(rows, first):
                ratios[row, columns] = [place.similarity(text, other) for other in second]
    return ratios
