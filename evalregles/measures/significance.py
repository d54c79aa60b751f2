"""Paired tests over documents. Those with the same difference are drawn together, so size costs little."""

from collections import Counter
from collections.abc import Mapping
from math import gcd, lgamma, log

import numpy as np

SEED = 20_260_101
DRAWS = 10_000
EXACT_WORK = 200_000_000  # multiplications


def sign_flip(differences: Mapping[int, int]) -> float:
    """The two-sided p-value. `differences` counts documents by their difference."""
    sizes: Counter[int] = Counter()
    for difference, count in differences.items():
        if difference:
            sizes[abs(difference)] += count
    unit = gcd(*sizes)
    observed = abs(sum(difference * count for difference, count in differences.items()))
    if not observed:
        return 1.0
    groups = sorted((size // unit, count) for size, count in sizes.items())
    reach, observed = sum(size * count for size, count in groups), observed // unit
    if len(groups) == 1 or reach * reach <= EXACT_WORK:
        chances = np.ones(1)  # of each total of the differences that come out positive
        for size, count in groups:
            spaced = np.zeros(size * count + 1)
            spaced[::size] = _fair_binomial(count)
            chances = np.convolve(chances, spaced)
        return min(1.0, 2 * float(chances[: (reach - observed) // 2 + 1].sum()))
    generator = np.random.default_rng(SEED)
    totals = sum(size * (2 * generator.binomial(count, 0.5, 10 * DRAWS) - count) for size, count in groups)
    return (1 + int((np.abs(totals) >= observed).sum())) / (1 + 10 * DRAWS)


def _fair_binomial(count: int) -> list[float]:
    if count <= 1000:
        ways = [1]
        for heads in range(count):
            ways.append(ways[-1] * (count - heads) // (heads + 1))
        return [way / 2**count for way in ways]
    factorials = np.array([lgamma(n + 1) for n in range(count + 1)])
    return list(np.exp(factorials[-1] - factorials - factorials[::-1] - count * log(2)))


def bootstrap(documents: Mapping[tuple[int, int], int], scale: int) -> tuple[float, float]:
    """The 95% interval of a delta. `documents` counts them by their difference and their number of fields."""
    classes = sorted(key for key, count in documents.items() if count and key[1])
    counts = np.array([documents[key] for key in classes])
    generator, values = np.random.default_rng(SEED), np.array(classes)
    sums = np.concatenate(
        [generator.multinomial(counts.sum(), counts / counts.sum(), DRAWS // 10) @ values for _ in range(10)]
    )
    low, high = np.quantile(sums[:, 0] / (sums[:, 1] * scale), [0.025, 0.975])
    return float(low), float(high)


def holm(p_values: list[float]) -> list[float]:
    adjusted, floor = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        floor = adjusted[index] = max(floor, min(1.0, p_values[index] * (len(p_values) - rank)))
    return adjusted
