"""The exact paired test of a difference in counts, where it is affordable."""

from collections import Counter
from collections.abc import Mapping
from math import gcd, lgamma, log

import numpy as np

EXACT_WORK = 200_000_000  # multiplications


def sign_flip(differences: Mapping[int, int]) -> float | None:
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
    if len(groups) > 1 and reach * reach > EXACT_WORK:
        return None
    chances = np.ones(1)  # of each total of the differences that come out positive
    for size, count in groups:
        spaced = np.zeros(size * count + 1)
        spaced[::size] = _fair_binomial(count)
        chances = np.convolve(chances, spaced)
    return min(1.0, 2 * float(chances[: (reach - observed) // 2 + 1].sum()))


def _fair_binomial(count: int) -> list[float]:
    if count <= 1000:
        ways = [1]
        for heads in range(count):
            ways.append(ways[-1] * (count - heads) // (heads + 1))
        return [way / 2**count for way in ways]
    factorials = np.array([lgamma(n + 1) for n in range(count + 1)])
    return list(np.exp(factorials[-1] - factorials - factorials[::-1] - count * log(2)))
