"""The measures of the BASCET evaluation, as inferred from its summary and tables."""

from collections import Counter
from collections.abc import Iterable, Sequence
from math import fsum

from msgspec import Struct

from evalregles.measures.distribution import ROUNDING, Band, Threshold, distribution

Four = tuple[float, float, float, float]

GOOD = 350


class Five(Struct, rename={"overall": "global"}):
    mp: float
    mn: float
    recall: float
    precision: float
    overall: float


class DocumentMeasures(Struct):
    id: str
    mean: Five
    best: float
    runs: list[Five]


class Bascet(Struct):
    mean: Five | None
    min: Five | None
    max: Five | None
    best: Five | None
    """The mean of each document's best run."""
    normalised: float | None
    runs_above_350: int
    documents_above_350: int
    left_out: int
    bands: list[Band]
    thresholds: list[Threshold]
    documents: list[DocumentMeasures]


def measure_document(fields: Sequence[tuple[float, int, bool]], filled: int) -> Four:
    """Each expected field comes as its score, its length, and whether it got a value.

    `filled` counts all the fields that got one.
    """
    if not filled:
        return 0.0, 0.0, 0.0, 0.0
    length, answered = sum(size for _, size, _ in fields), sum(given for _, _, given in fields)
    mn = 100 * fsum(score for score, _, _ in fields) / len(fields)
    mp = 100 * fsum(score * size for score, size, _ in fields) / length if length else mn
    return mp, mn, 100 * answered / len(fields), 100 * answered / filled


def mean(measures: Iterable[Sequence[float]]) -> Five | None:
    columns = list(zip(*measures))[:4]
    return _five([fsum(column) / len(column) for column in columns]) if columns else None


def summarise(documents: list[tuple[str, list[Four] | None]]) -> Bascet:
    kept = [(name, runs) for name, runs in documents if runs]
    means = [[fsum(column) / len(runs) for column in zip(*runs)] for _, runs in kept]
    bests = [max(runs, key=fsum) for _, runs in kept]
    columns = [*zip(*means), list(map(fsum, means))]
    bands, thresholds = distribution(
        Counter((fsum(own) / 4, fsum(best) / 4) for own, best in zip(means, bests))
    )
    overall = mean(means)
    return Bascet(
        mean=overall,
        min=Five(*map(min, columns)) if kept else None,
        max=Five(*map(max, columns)) if kept else None,
        best=mean(bests),
        normalised=overall.overall / 4 if overall else None,
        runs_above_350=sum(fsum(four) > GOOD + ROUNDING for _, runs in kept for four in runs),
        documents_above_350=sum(fsum(four) > GOOD + ROUNDING for four in bests),
        left_out=len(documents) - len(kept),
        bands=bands,
        thresholds=thresholds,
        documents=[
            DocumentMeasures(name, _five(own), fsum(best), list(map(_five, runs)))
            for (name, runs), own, best in zip(kept, means, bests)
        ],
    )


def _five(four: Sequence[float]) -> Five:
    return Five(four[0], four[1], four[2], four[3], fsum(four))
