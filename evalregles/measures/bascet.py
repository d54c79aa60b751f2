"""The measures of the BASCET evaluation, as inferred from its summary and tables."""

from collections import Counter
from collections.abc import Iterable, Sequence
from math import fsum
from typing import NamedTuple

from msgspec import Struct

from evalregles.measures.distribution import ROUNDING, Band, Threshold, distribution

GOOD = 350  # of 400, for the sum of the four scores


class BascetScores(NamedTuple):
    """One run of one document, each from 0 to 100."""

    mp: float
    """The mean score of the expected fields, weighted by their length."""
    mn: float
    """Their plain mean."""
    recall: float
    precision: float


class ExpectedField(NamedTuple):
    score: float
    length: int
    is_answered: bool


class BascetDocument(NamedTuple):
    id: str
    runs: list[BascetScores]
    """Empty when the document has no expected field."""


class BascetMeasures(Struct, rename={"overall": "global"}):
    mp: float
    mn: float
    recall: float
    precision: float
    overall: float


class DocumentMeasures(Struct):
    id: str
    mean: BascetMeasures
    best: float
    runs: list[BascetMeasures]


class Bascet(Struct):
    mean: BascetMeasures | None
    min: BascetMeasures | None
    max: BascetMeasures | None
    best: BascetMeasures | None
    """The mean of each document's best run."""
    normalised: float | None
    runs_above_350: int
    documents_above_350: int
    left_out: int
    bands: list[Band]
    thresholds: list[Threshold]
    documents: list[DocumentMeasures]


def measure_document(fields: Sequence[ExpectedField], filled: int) -> BascetScores:
    """`filled` counts all the fields that got a value, expected or not."""
    if not filled:
        return BascetScores(0.0, 0.0, 0.0, 0.0)
    length, answered = sum(field.length for field in fields), sum(field.is_answered for field in fields)
    mn = 100 * fsum(field.score for field in fields) / len(fields)
    mp = 100 * fsum(field.score * field.length for field in fields) / length if length else mn
    return BascetScores(mp, mn, 100 * answered / len(fields), 100 * answered / filled)


def mean(scores: Iterable[Sequence[float]]) -> BascetMeasures | None:
    columns = list(zip(*scores))
    return _with_sum([fsum(column) / len(column) for column in columns]) if columns else None


def summarise(documents: list[BascetDocument]) -> Bascet:
    kept = [(name, runs) for name, runs in documents if runs]
    means = [[fsum(column) / len(runs) for column in zip(*runs)] for _, runs in kept]
    bests = [max(runs, key=fsum) for _, runs in kept]
    columns = [*zip(*means), list(map(fsum, means))]
    bands, thresholds = distribution(
        Counter((fsum(average) / 4, fsum(best) / 4) for average, best in zip(means, bests))
    )
    overall = mean(means)
    return Bascet(
        mean=overall,
        min=BascetMeasures(*map(min, columns)) if kept else None,
        max=BascetMeasures(*map(max, columns)) if kept else None,
        best=mean(bests),
        normalised=overall.overall / 4 if overall else None,
        runs_above_350=sum(fsum(scores) > GOOD + ROUNDING for _, runs in kept for scores in runs),
        documents_above_350=sum(fsum(scores) > GOOD + ROUNDING for scores in bests),
        left_out=len(documents) - len(kept),
        bands=bands,
        thresholds=thresholds,
        documents=[
            DocumentMeasures(name, _with_sum(average), fsum(best), list(map(_with_sum, runs)))
            for (name, runs), average, best in zip(kept, means, bests)
        ],
    )


def _with_sum(scores: Sequence[float]) -> BascetMeasures:
    return BascetMeasures(scores[0], scores[1], scores[2], scores[3], fsum(scores))
