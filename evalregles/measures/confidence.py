"""Whether the extractor's confidence tells right fields from wrong ones."""

from collections import Counter
from math import fsum

from msgspec import Struct

from evalregles.base.merging import Mergeable, counter
from evalregles.measures.intervals import wilson

TARGETS = (950, 990, 999)  # in thousandths
BINS = 10
CURVE_POINTS = 100


class ConfidenceTally(Mergeable):
    """Fields, by confidence."""

    right: Counter[float] = counter()
    wrong: Counter[float] = counter()
    documents: Counter[float] = counter()
    """The fields and runs of a document that share a confidence may fail together, so they count once."""
    without: int = 0


class Cut(Struct):
    """The fields at or above a confidence: their share of all fields, and their accuracy."""

    cutoff: float | None
    fields: int
    coverage: float
    accuracy: float | None


class Automation(Cut):
    target: float


class Bin(Struct):
    fields: int
    confidence: float
    accuracy: float


class Confidence(Struct):
    fields: int
    without: int
    auroc: float | None
    brier: float | None
    calibration_error: float | None
    automation: list[Automation]
    reliability: list[Bin]
    curve: list[Cut]


def summarise(tally: ConfidenceTally) -> Confidence:
    stated = sorted(tally.documents, reverse=True)
    levels = [(level, tally.right[level], tally.wrong[level]) for level in stated]
    everything = tally.right.total() + tally.wrong.total() + tally.without
    best = {target: Automation(None, 0, 0.0, None, target / 1000) for target in TARGETS}
    curve: list[Cut] = []
    right = count = observations = ordered_pairs = 0
    for level, good, bad in levels:
        ordered_pairs += bad * (2 * right + good)  # ties count half
        right, count = right + good, count + good + bad
        cut = level, count, count / everything, right / count
        observations += tally.documents[level]
        lower_bound = wilson(right / count, observations)[0]
        for target in TARGETS:
            if 1000 * lower_bound >= target:
                best[target] = Automation(*cut, target / 1000)
        if not curve or level == stated[-1] or (count - curve[-1].fields) * CURVE_POINTS >= everything:
            curve.append(Cut(*cut))
    bins = _bins(levels)
    squares = fsum(good * (1 - level) ** 2 + bad * level**2 for level, good, bad in levels)
    return Confidence(
        fields=count,
        without=everything - count,
        auroc=ordered_pairs / (2 * right * (count - right)) if 0 < right < count else None,
        brier=squares / count if count else None,
        calibration_error=fsum(b.fields * abs(b.accuracy - b.confidence) for b in bins) / count
        if count
        else None,
        automation=list(best.values()),
        reliability=bins,
        curve=curve,
    )


def _bins(levels: list[tuple[float, int, int]]) -> list[Bin]:
    groups: dict[int, list[tuple[float, int, int]]] = {}
    for entry in reversed(levels):
        groups.setdefault(min(int(entry[0] * BINS), BINS - 1), []).append(entry)
    bins = []
    for group in groups.values():
        size = sum(good + bad for _, good, bad in group)
        stated = fsum(level * (good + bad) for level, good, bad in group)
        bins.append(Bin(size, stated / size, sum(good for _, good, _ in group) / size))
    return bins
