"""Whether the extractor's confidence tells right fields from wrong ones."""

from collections import Counter
from math import fsum
from typing import NamedTuple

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
    """The fields that have none."""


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


class _Level(NamedTuple):
    """The fields that have one confidence."""

    confidence: float
    right: int
    wrong: int


def summarise(tally: ConfidenceTally) -> Confidence:
    levels = [_Level(c, tally.right[c], tally.wrong[c]) for c in sorted(tally.documents, reverse=True)]
    everything = tally.right.total() + tally.wrong.total() + tally.without
    best = {target: Automation(None, 0, 0.0, None, target / 1000) for target in TARGETS}
    curve: list[Cut] = []
    right = count = observations = ordered_pairs = 0
    for level in levels:
        ordered_pairs += level.wrong * (2 * right + level.right)  # ties count half
        right += level.right
        count += level.right + level.wrong
        observations += tally.documents[level.confidence]
        cut = level.confidence, count, count / everything, right / count
        lower_bound = wilson(right / count, observations)[0]
        for target in TARGETS:
            if 1000 * lower_bound >= target:
                best[target] = Automation(*cut, target / 1000)
        if not curve or level is levels[-1] or (count - curve[-1].fields) * CURVE_POINTS >= everything:
            curve.append(Cut(*cut))
    bins = _bins(levels)
    squares = fsum(
        level.right * (1 - level.confidence) ** 2 + level.wrong * level.confidence**2 for level in levels
    )
    gaps = fsum(b.fields * abs(b.accuracy - b.confidence) for b in bins)
    return Confidence(
        fields=count,
        without=everything - count,
        auroc=ordered_pairs / (2 * right * (count - right)) if 0 < right < count else None,
        brier=squares / count if count else None,
        calibration_error=gaps / count if count else None,
        automation=list(best.values()),
        reliability=bins,
        curve=curve,
    )


def _bins(levels: list[_Level]) -> list[Bin]:
    groups: dict[int, list[_Level]] = {}
    for level in reversed(levels):
        groups.setdefault(min(int(level.confidence * BINS), BINS - 1), []).append(level)
    bins = []
    for group in groups.values():
        size = sum(level.right + level.wrong for level in group)
        stated = fsum(level.confidence * (level.right + level.wrong) for level in group)
        bins.append(Bin(size, stated / size, sum(level.right for level in group) / size))
    return bins
