"""How documents spread over scores from 0 to 100."""

from collections.abc import Mapping

from msgspec import Struct

ROUNDING = 1e-9  # so that a score that is 60 on paper falls in the band of 60


class Band(Struct):
    low: int
    high: int
    documents: int
    """Those whose mean score is in the band."""
    best_runs: int
    """Those whose best run is."""


class Threshold(Struct):
    threshold: int
    documents: int
    share: float


def distribution(documents: Mapping[tuple[float, float], int]) -> tuple[list[Band], list[Threshold]]:
    """`documents` counts them by their mean score and their best."""
    bands = [Band(low, low + 10, 0, 0) for low in range(0, 100, 10)]
    for (mean, best), count in documents.items():
        bands[min(int((mean + ROUNDING) // 10), 9)].documents += count
        bands[min(int((best + ROUNDING) // 10), 9)].best_runs += count
    reached = {
        limit: sum(count for (mean, _), count in documents.items() if mean + ROUNDING >= limit)
        for limit in range(30, 95, 5)
    }
    return bands, [Threshold(limit, n, n / max(sum(documents.values()), 1)) for limit, n in reached.items()]
