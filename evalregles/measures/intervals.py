"""95% Wilson intervals that allow for errors coming in clusters, by document."""

from collections.abc import Sequence
from math import sqrt
from operator import mul

from evalregles.base.merging import Mergeable

Z = 1.959963984540054

Interval = tuple[float, float]


class RatioSums(Mergeable):
    """What an interval needs, for a ratio to which each document adds a part and a whole."""

    documents: int = 0
    parts: int = 0
    wholes: int = 0
    squared_parts: int = 0
    products: int = 0
    squared_wholes: int = 0

    @classmethod
    def of(cls, parts: Sequence[int], wholes: Sequence[int]) -> "RatioSums":
        products = (sum(map(mul, *pair)) for pair in ((parts, parts), (parts, wholes), (wholes, wholes)))
        return cls(len(wholes) - wholes.count(0), sum(parts), sum(wholes), *products)


def wilson(ratio: float, size: float) -> Interval:
    spread = Z * Z / size
    centre, half = ratio + spread / 2, Z * sqrt(ratio * (1 - ratio) / size + spread / (4 * size))
    low, high = (centre - half) / (1 + spread), (centre + half) / (1 + spread)
    return 0.0 if ratio == 0 else low, 1.0 if ratio == 1 else high


def clustered_interval(sums: RatioSums, repeats: int) -> Interval | None:
    if not sums.wholes:
        return None
    ratio, size = sums.parts / sums.wholes, effective_size(sums, repeats)
    # The lower bound starts from the ratio that half an unseen all-wrong document would leave.
    # It is never below that of documents that are each all right or all wrong.
    cautious, _ = wilson(ratio * sums.documents / (sums.documents + 0.5), size)
    floor, _ = wilson(ratio, min(size, sums.wholes**2 / sums.squared_wholes))
    return max(cautious, floor), wilson(ratio, size)[1]


def effective_size(sums: RatioSums, repeats: int) -> float:
    """`repeats` is how many times one observation counts in the wholes: once a run, and twice in F1."""
    # Documents that are each all right or all wrong would be worth this many observations.
    fewest, most = sums.wholes**2 / sums.squared_wholes, sums.wholes / repeats
    seen = _size_from_variance(sums, with_unseen=False)
    # A sample may hold no document that failed outright, though the population does.
    cautious = _size_from_variance(sums, with_unseen=True)
    return min(max(min(seen, cautious), fewest), most)


def _size_from_variance(sums: RatioSums, with_unseen: bool) -> float:
    """p(1-p) over the variance by document, perhaps with one more that is all wrong and of the mean size.

    It stays in integers until its one division, since the squares nearly cancel.
    """
    documents, scale = sums.documents + with_unseen, sums.documents
    unseen = sums.wholes if with_unseen else 0  # times `scale`, like the next two
    parts, wholes = sums.parts * scale, sums.wholes * scale + unseen
    squares = (
        sums.squared_parts * wholes**2
        - 2 * sums.products * parts * wholes
        + sums.squared_wholes * parts**2
        + (sums.parts * unseen) ** 2
    )
    if not squares:
        return 0.0
    return parts * (wholes - parts) * wholes**2 * (documents - 1) / (scale**2 * squares * documents)
