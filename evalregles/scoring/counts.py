"""Rows added up by document, and documents by group: a type, a run, a slice or the total."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, repeat
from operator import add
from typing import Any

import msgspec
from msgspec import Struct

from evalregles.base import jsonio
from evalregles.base.merging import Mergeable
from evalregles.inputs.joining.batches import Reason, take
from evalregles.measures.intervals import RatioSums
from evalregles.rules.model import Rule
from evalregles.scoring.field import FULL_SCORE
from evalregles.scoring.run import ScoredRun

FULL_WEIGHT = 10**12  # weights add up as integers too


class DocumentCounts(Struct):
    """One run of one batch: in each list, an entry for each document."""

    fields: list[int]
    correct: list[int]
    credit: list[int]
    """The scores of the wrong fields."""
    matched: list[int]
    expected: list[int]
    predicted: list[int]
    weight: list[int]
    """Empty, like the next, when the rules set no weight."""
    weighted_score: list[int]


class DocumentBlock(Struct):
    """One batch of the table `documents`."""

    ids: list[str]
    types: list[str | None]
    tags: dict[str, list[Any]]
    runs: list[DocumentCounts]
    failures: list[dict[str, Reason]]
    """For each run: the reasons, by id."""
    tracked: list[dict[str, list[Any]]]

    @classmethod
    def decode(cls, block: bytes) -> "DocumentBlock":
        keys = jsonio.loads(block)
        return cls(**keys | {"runs": [DocumentCounts(**run) for run in keys["runs"]]})


class GroupTally(Mergeable):
    """Some documents, over one run or several."""

    documents: int = 0
    accuracy: RatioSums = msgspec.field(default_factory=RatioSums)
    f1: RatioSums = msgspec.field(default_factory=RatioSums)
    expected: int = 0
    credit: int = 0
    weight: int = 0
    weighted_score: int = 0
    weighted_documents: int = 0

    @classmethod
    def of(cls, runs: Sequence[DocumentCounts], documents: Sequence[int]) -> "GroupTally":
        def pooled(name: str) -> list[int]:
            columns = [take(column, documents) for run in runs if (column := getattr(run, name))]
            return columns[0] if len(columns) == 1 else list(map(sum, zip(*columns)))

        matched, expected = pooled("matched"), pooled("expected")
        return cls(
            len(documents),
            RatioSums.of(pooled("correct"), pooled("fields")),
            RatioSums.of(list(map(add, matched, matched)), list(map(add, expected, pooled("predicted")))),
            sum(expected),
            sum(pooled("credit")),
            sum(pooled("weight")),
            sum(pooled("weighted_score")),
            len(documents) if runs[0].weight else 0,
        )


def count_by_document(run: ScoredRun) -> DocumentCounts:
    size = len(run.gold.ids)

    everyone = list(range(size))
    scored_everywhere = [field.column.documents == everyone for field in run.scored_fields]
    others = (
        field.column.documents
        for field, is_everywhere in zip(run.scored_fields, scored_everywhere)
        if not is_everywhere
    )
    fields = _column(Counter(chain.from_iterable(others)), size, sum(scored_everywhere))
    # A field that most documents have is added as a column, and the others value by value.
    common = [field for field in run.fields if not field.is_scalar and 4 * len(field.column.documents) > size]
    rare = (documents for field in set(run.fields).difference(common) for documents in field.matched.values())
    matched = _column(Counter(chain.from_iterable(rare)), size)
    for field in common:
        matched = list(map(add, matched, _column(field.matched_by_document, size)))
    counts = DocumentCounts(fields, fields[:], [0] * size, matched, matched[:], matched[:], [], [])
    for scored in run.fields:
        for error in scored.errors:
            counts.expected[error.document] += error.missed
            counts.predicted[error.document] += error.surplus
            if not scored.column.is_extra:
                counts.correct[error.document] -= 1
                counts.credit[error.document] += error.score
    if any(rule.weight != 1 for rule in run.ruleset.rules.all()):
        _add_weights(counts, run)
    return counts


def _column(counts: Counter[int], size: int, more: int = 0) -> list[int]:
    column = list(map(counts.get, range(size), repeat(0)))
    return [count + more for count in column] if more else column


def weight_of(root: Rule, name: str) -> int:
    return round(FULL_WEIGHT * root.weight * (root.fields[name].weight if name in root.fields else 1))


def _add_weights(counts: DocumentCounts, run: ScoredRun) -> None:
    counts.weight, lost = [0] * len(counts.fields), [0] * len(counts.fields)
    for scored in run.scored_fields:
        weight = weight_of(run.ruleset.rules.of_type(scored.type), scored.name)
        for document in scored.column.documents:
            counts.weight[document] += weight
        for error in scored.errors:
            lost[error.document] += weight * (FULL_SCORE - error.score)
    counts.weighted_score = [weight * FULL_SCORE - loss for weight, loss in zip(counts.weight, lost)]
