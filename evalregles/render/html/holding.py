"""Which documents a page holds: all of them or, past its size, the worst and a fair sample."""

from collections import Counter
from collections.abc import Iterator
from heapq import nsmallest
from random import Random
from typing import NamedTuple

from evalregles.base import jsonio
from evalregles.render.html.batches import Batch, batches
from evalregles.report.comparison import ComparisonData
from evalregles.report.score import ScoreData

MOST_DOCUMENTS = 25_000
MOST_BYTES = 2**26  # of rows and sources, before they are compressed
WORST_SHARE = 0.4  # of both limits, with those that the overview names
LISTED = 100  # no list of the overview is longer


class RankedDocument(NamedTuple):
    position: int
    size: float
    is_named: bool
    badness: int
    draw: float
    """A seeded random number, which picks the sample and breaks ties."""


def held_positions(report: ScoreData | ComparisonData, count: int) -> set[int] | None:
    """None when all `count` documents fit."""
    systems = report.details.systems
    spools = (spool for rows in systems for spool in (rows.errors, rows.right_values, rows.sources))
    if count <= MOST_DOCUMENTS and sum(spool.size for spool in spools if spool) <= MOST_BYTES:
        return None
    worst, sample, named, draws, first = (
        list[RankedDocument](),
        list[RankedDocument](),
        _named(report),
        Random(0),
        0,
    )
    for batch in batches(systems):
        documents = list(_ranked_documents(batch, first, named, draws))
        worst += (each for each in documents if each.is_named or each.badness)
        sample += documents
        first += len(documents)
        if len(sample) > 4 * MOST_DOCUMENTS:
            worst, sample = _shortlists(worst, sample)
    held: set[int] = set()
    size = 0.0
    for shortlist, share in zip(_shortlists(worst, sample), (WORST_SHARE, 1)):
        for each in shortlist:
            fits = len(held) < share * MOST_DOCUMENTS and size + each.size <= share * MOST_BYTES
            if fits and each.position not in held:
                held.add(each.position)
                size += each.size
    return held


def _shortlists(
    worst: list[RankedDocument], sample: list[RankedDocument]
) -> tuple[list[RankedDocument], list[RankedDocument]]:
    return (
        nsmallest(MOST_DOCUMENTS, worst, key=lambda each: (not each.is_named, -each.badness, each.draw)),
        nsmallest(MOST_DOCUMENTS, sample, key=lambda each: each.draw),
    )


def _ranked_documents(batch: Batch, first: int, named: set[str], draws: Random) -> Iterator[RankedDocument]:
    sizes, wrong = Counter[str](), [Counter[str]() for _ in batch.errors]
    for block, of_system in zip(batch.errors, wrong):
        for line in block.splitlines():
            error = jsonio.loads(line)
            sizes[error["id"]] += len(line)
            if error["kind"] != "failed":  # there is nothing to look at
                of_system[error["id"]] += len(error.get("differences", ())) or 1
    badness = wrong[0]
    if len(wrong) > 1:  # of a comparison, those on which the systems are furthest apart
        badness = Counter({name: max(w[name] for w in wrong) - min(w[name] for w in wrong) for name in sizes})
    share = (sum(map(len, batch.right_values)) + len(batch.sources)) / len(batch.ids)
    for position, name in enumerate(batch.ids, first):
        yield RankedDocument(
            position, share + sizes.get(name, 0), name in named, badness.get(name, 0), draws.random()
        )


def _named(report: ScoreData | ComparisonData) -> set[str]:
    """The documents that the overview leads to."""
    if isinstance(report, ComparisonData):
        changes = (
            change for each in report.comparisons for change in each.broken_verdicts + each.fixed_verdicts
        )
        return {change.id for change in changes} | {suspect.id for suspect in report.suspect_gold}
    named = {document.id for document in report.concentration}
    named.update(row.id for rows in report.details.pattern_rows for row in rows)
    named.update(error.id for error in report.some_errors(10 * LISTED))
    if report.repeats:
        named.update(document.id for document in report.repeats.unstable_documents[:LISTED])
    if report.bascet:
        named.update(d.id for d in nsmallest(LISTED, report.bascet.documents, key=lambda d: d.mean.overall))
    return named
