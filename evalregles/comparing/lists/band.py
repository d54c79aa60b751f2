"""The best alignment of two long ordered lists, from the pairs near the diagonal.

An alignment that strays from the diagonal leaves as many items unpaired, which caps its worth. The band
widens until that cap is below the best alignment inside it, so the result is that of the whole table.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evalregles.comparing.lists.assignment import Pairs
from evalregles.comparing.lists.matrix import STRIP_CELLS, Numbers

FIRST_MARGIN = 2
GROWTH = 8
FEWEST_ROWS = 16  # of a strip

Worths = Callable[[slice, slice], Numbers]
"""The part of the table that some rows and columns hold."""


class Strip(NamedTuple):
    rows: slice
    columns: slice


class Alignment(NamedTuple):
    worth: float
    pairs: Pairs
    unrelated: Pairs
    """Items that face each other, and are worth nothing."""


def align_in_band(worths: Worths, ceilings: list[float], width: int, most_cells: int) -> Alignment | None:
    """`ceilings` bound what each row can be worth. None when it would take more than `most_cells`."""
    height = len(ceilings)
    # The most that an alignment is worth when it leaves 1, 2, 3… more rows unpaired than it must.
    caps = np.cumsum([0, *sorted(ceilings, reverse=True)])[: min(height, width)][::-1]

    def cells(margin: int) -> int:
        strips = _strips(height, width, margin)
        return sum((rows.stop - rows.start) * (columns.stop - columns.start) for rows, columns in strips)

    margin = FIRST_MARGIN
    if cells(margin) > most_cells:
        return None
    while True:
        best = _align(worths, _strips(height, width, margin), width)
        needed = int(np.count_nonzero(caps >= best.worth))
        if needed <= margin:
            return best
        # A narrow band may miss a shifted run. A wider one is tried first, as long as it is cheap.
        if margin * GROWTH * 2 < needed and cells(margin * GROWTH) <= most_cells // 8:
            margin *= GROWTH
        elif cells(needed) <= most_cells:
            margin = needed
        else:
            return None


def _strips(height: int, width: int, margin: int) -> list[Strip]:
    """Rectangles that cover the band."""
    left, right = margin + max(height - width, 0), margin + max(width - height, 0)
    span = min(left + right, width)
    step = max(FEWEST_ROWS, min(span // 4, STRIP_CELLS // span))
    return [
        Strip(slice(top, min(top + step, height)), slice(max(top - left, 0), min(top + step + right, width)))
        for top in range(0, height, step)
    ]


def _align(worths: Worths, strips: list[Strip], width: int) -> Alignment:
    best, reached = np.zeros(width + 1), 0  # for the rows so far, by the number of columns
    moves = []
    for rows, columns in strips:
        best[reached : columns.stop + 1], reached = best[reached], columns.stop
        moves.append(_advance(best[columns.start : columns.stop + 1], worths(rows, columns)))

    alignment, column = Alignment(float(best[-1]), [], []), width - 1
    for (rows, columns), packed in zip(reversed(strips), reversed(moves)):
        is_paired, is_skipped, is_related = np.unpackbits(packed, axis=2)
        row, column = rows.stop - 1, min(column, columns.stop - 1)
        while row >= rows.start and column >= columns.start:
            cell = row - rows.start, column - columns.start
            if is_paired[cell]:
                (alignment.pairs if is_related[cell] else alignment.unrelated).append((row, column))
                row, column = row - 1, column - 1
            elif is_skipped[cell]:
                row -= 1
            else:
                column -= 1
    return alignment


def _advance(best: Numbers, table: Numbers) -> NDArray[np.uint8]:
    """Take `best` past these rows. Three bits a cell are all that the way back needs."""
    is_paired, is_skipped = np.empty((2, *table.shape), bool)
    for row, worths in enumerate(table):
        paired = best[:-1] + worths
        after = np.maximum.accumulate(np.maximum(paired, best[1:]))
        is_paired[row], is_skipped[row] = after == paired, after == best[1:]
        best[1:] = after
    return np.packbits([is_paired, is_skipped, table > 0], axis=2)
