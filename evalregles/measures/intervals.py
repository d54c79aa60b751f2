"""95% Wilson intervals that allow for errors coming in clusters, by document."""

from collections.abc import Mapping
from fractions import Fraction
from math import sqrt

Z = 1.959963984540054

Interval = tuple[float, float]


def wilson(ratio: float, size: float) -> Interval:
    spread = Z * Z / size
    centre, half = ratio + spread / 2, Z * sqrt(ratio * (1 - ratio) / size + spread / (4 * size))
    low, high = (centre - half) / (1 + spread), (centre + half) / (1 + spread)
    return 0.0 if ratio == 0 else low, 1.0 if ratio == 1 else high


def clustered_interval(documents: Mapping[tuple[int, int], int], runs: int) -> Interval | None:
    """`documents` counts them by their number of fields in one run, and of errors in all runs."""
    count = sum(n for (size, _), n in documents.items() if size)
    fields = sum(size * n for (size, _), n in documents.items())
    if not fields:
        return None
    total, wrong = fields * runs, sum(errors * n for (_, errors), n in documents.items())
    # In integers, so that a variance of zero is exactly zero.
    squares = sum((errors * fields - wrong * size) ** 2 * n for (size, errors), n in documents.items())
    effective: float = count
    if squares:
        variance = Fraction(squares * count, (count - 1) * (fields * total) ** 2)
        effective = min(max(float(Fraction(wrong * (total - wrong), total**2) / variance), count), fields)
    return wilson((total - wrong) / total, effective)
