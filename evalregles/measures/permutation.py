"""One family of paired tests on ratios, by dealing each document's runs between two systems at random."""

from collections.abc import Iterator
from itertools import combinations
from math import ceil, comb
from typing import Any

import numpy as np
from msgspec import Struct, structs
from numpy.typing import NDArray

SEED = 20_260_101
MOST_DRAWS = 2**14
FEWEST_DRAWS = 2000
WORK = 4e9  # multiplications, beyond which there are fewer draws
MOST_CELLS = 2**23  # in one array
TIE = 1e-9

Integers = NDArray[np.integer[Any]]
Numbers = NDArray[np.floating[Any]]


class Entries(Struct):
    """Where a run of a document adds more, or less, to a ratio than the first run does."""

    documents: Integers
    runs: Integers
    statistics: Integers
    parts: Integers
    wholes: Integers

    @classmethod
    def joined(cls, pieces: list["Entries"]) -> "Entries":
        return cls(*map(np.concatenate, zip(*map(structs.astuple, pieces))))

    def where(self, selection: NDArray[Any] | slice) -> "Entries":
        return Entries(*(column[selection] for column in structs.astuple(self)))


class Ratios(Struct):
    """One system's sums, for each statistic."""

    parts: Numbers
    wholes: Numbers
    runs: int


class Tests(Struct):
    """For each statistic. It is significant exactly when its delta is further from zero than its margin."""

    p_values: list[float]
    p_adjusted: list[float]
    margins: list[float]


def permutation_tests(
    baseline: Ratios, candidate: Ratios, entries: Entries, is_total: NDArray[np.bool_], level: float
) -> Tests:
    """The totals and the rest are two halves of one family, so that many fields don't drown a total."""
    count = len(is_total)
    p_values, p_adjusted, margins = np.ones(count), np.ones(count), np.zeros(count)
    varying, numbers = np.unique(entries.statistics, return_inverse=True)
    if len(varying):
        baseline, candidate = (
            Ratios(side.parts[varying], side.wholes[varying], side.runs) for side in (baseline, candidate)
        )
        sizes = np.abs(_null_deltas(baseline, candidate, structs.replace(entries, statistics=numbers)))
        spread = np.sqrt(np.einsum("ij,ij->j", sizes, sizes) / len(sizes))
        sizes /= np.maximum(spread, TIE)
        p_values[varying] = (sizes >= sizes[0] - TIE).mean(axis=0)
        p_adjusted[varying], critical = _adjusted(sizes, is_total[varying], level)
        margins[varying] = critical * spread
    return Tests(p_values.tolist(), np.maximum(p_adjusted, p_values).tolist(), margins.tolist())


def _adjusted(sizes: Numbers, is_total: NDArray[np.bool_], level: float) -> tuple[Numbers, Numbers]:
    """Each p-value against the largest statistic of its half, and the size that it must exceed."""
    draws, largest = len(sizes), sizes.max(axis=0)
    can_be_significant = (sizes >= largest - TIE).mean(axis=0) < level
    halves = [half for half in (can_be_significant & is_total, can_be_significant & ~is_total) if half.any()]
    p_adjusted, critical = np.where(is_total, (sizes >= sizes[0] - TIE).mean(axis=0), 1.0), largest
    maxima = [sizes.max(axis=1, where=half, initial=0) for half in halves]
    ranked = [np.sort(values) for values in maxima]

    def reached(half: int, values: Numbers) -> Integers:
        """How many draws have a maximum this large."""
        return draws - np.searchsorted(ranked[half], values - TIE)

    rarest = np.sort(
        np.min([reached(n, values) for n, values in enumerate(maxima)], axis=0, initial=draws).ravel()
    )
    for number, half in enumerate(halves):
        p_adjusted[half] = np.searchsorted(rarest, reached(number, sizes[0, half]), "right") / draws
        p_of_draws = np.searchsorted(rarest, reached(number, ranked[number]), "right") / draws
        critical[half] = ranked[number][p_of_draws >= level].max()
    return p_adjusted, critical


def _null_deltas(baseline: Ratios, candidate: Ratios, entries: Entries) -> Numbers:
    """A row for each way of dealing the runs. The first is the one observed."""
    count, runs = len(baseline.parts), baseline.runs + candidate.runs
    documents, numbers = np.unique(entries.documents, return_inverse=True)
    order = np.argsort(numbers, kind="stable")
    entries = structs.replace(entries, documents=numbers).where(order)
    deals, generator = _deals(baseline.runs, candidate.runs), np.random.default_rng(SEED)
    # With few documents, every way is tried.
    is_exact = len(documents) <= 14 and comb(runs, baseline.runs) ** len(documents) <= MOST_DRAWS
    affordable = min(WORK / (len(documents) * (runs - 1) * (count + 20)), MOST_CELLS / count)
    draws = len(deals) ** len(documents) if is_exact else int(np.clip(affordable, FEWEST_DRAWS, MOST_DRAWS))

    moved = np.zeros((draws, 2, count))
    chunk_size = max(1, MOST_CELLS // 4 // (draws * (runs - 1)))
    for start, size, chunk in _chunks(entries, len(documents), chunk_size):
        if is_exact:
            choices = np.arange(draws)[:, None] // len(deals) ** np.arange(start, start + size) % len(deals)
            dealt = deals[choices].reshape(draws, -1)
        else:
            dealt = _random_deals(deals, draws, size, generator)
        columns, numbers = np.unique(chunk.statistics, return_inverse=True)
        terms = np.zeros((size * (runs - 1), 2, len(columns)), np.float32)
        rows = (chunk.documents - start) * (runs - 1) + chunk.runs - 1
        terms[rows, 0, numbers], terms[rows, 1, numbers] = chunk.parts, chunk.wholes
        sums = (dealt @ terms.reshape(len(terms), -1)).reshape(draws, 2, -1)
        moved[:, :, slice(None) if len(columns) == count else columns] += sums
    moved -= moved[0]
    parts, wholes = moved[:, 0], moved[:, 1]
    after = (candidate.parts + parts) / np.maximum(candidate.wholes + wholes, 1)
    return after - (baseline.parts - parts) / np.maximum(baseline.wholes - wholes, 1)


def _deals(baseline_runs: int, candidate_runs: int) -> Numbers:
    """Ways to give the candidate its runs, the observed one first.

    The first run adds nothing, and has no column.
    """
    runs = baseline_runs + candidate_runs
    observed = np.arange(runs) >= baseline_runs
    if comb(runs, candidate_runs) <= MOST_DRAWS:
        deals = np.array(
            [np.isin(range(runs), chosen) for chosen in combinations(range(runs), candidate_runs)]
        )[::-1]
    else:
        deals = np.random.default_rng(SEED).permuted(np.tile(observed, (MOST_DRAWS, 1)), axis=1)
        deals[0] = observed
    return deals[:, 1:].astype(np.float32)


def _random_deals(deals: Numbers, draws: int, documents: int, generator: np.random.Generator) -> Numbers:
    if len(deals) == 2:  # one run each: a bit a document is enough
        bits = np.frombuffer(generator.bytes(ceil(draws * documents / 8)), np.uint8)
        dealt = np.unpackbits(bits, count=draws * documents).reshape(draws, documents).astype(np.float32)
    else:
        choices = generator.integers(len(deals), size=(draws, documents), dtype=np.uint16)
        dealt = deals.take(choices, axis=0).reshape(draws, -1)
    dealt[0] = np.tile(deals[0], documents)
    return dealt


def _chunks(entries: Entries, documents: int, size: int) -> Iterator[tuple[int, int, Entries]]:
    for start in range(0, documents, size):
        low, high = np.searchsorted(entries.documents, [start, start + size])
        yield start, min(size, documents - start), entries.where(slice(low, high))
