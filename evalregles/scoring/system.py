"""What one system's runs yield for each batch, and where it is kept."""

from collections.abc import Iterator
from enum import IntEnum
from typing import Any

from msgspec import Struct, field, structs

from evalregles.base import jsonio
from evalregles.base.merging import Mergeable, evenly
from evalregles.base.problems import EvalreglesError
from evalregles.base.spool import Spool
from evalregles.comparing.columns.bulk import levels_of
from evalregles.measures.bascet import BascetDocument
from evalregles.measures.confidence import ConfidenceTally
from evalregles.rules.model import Rules
from evalregles.scoring.counts import DocumentBlock, DocumentCounts, count_by_document
from evalregles.scoring.on_request import bascet_by_document, tally_confidence
from evalregles.scoring.rows import Error, ErrorGroup, FieldRows, encode_errors, encode_right_values
from evalregles.scoring.run import ScoredRun
from evalregles.scoring.tally import FieldKey, PathKey, Tally, tally_runs

SAMPLE_PER_FIELD = 500
SAMPLE_BYTES = 2**24
ALWAYS_SAMPLED = 3
ENOUGH_ERRORS = 5000  # past them, a field gets only its even share


class Keep(IntEnum):
    """Which rows a report holds. The others are only counted."""

    NONE = 0
    SAMPLE = 1
    DIFFERENCES = 2
    VALUES = 3

    @classmethod
    def of(cls, details: "bool | Keep") -> "Keep":
        return details if isinstance(details, Keep) else cls.VALUES if details else cls.DIFFERENCES


def keeps_sources(rules: Rules, keep: Keep) -> bool:
    return rules.gold.source_key is not None and keep >= Keep.DIFFERENCES


class Scores(Mergeable):
    tally: Tally = field(default_factory=Tally)
    bascet: list[BascetDocument] = []  # noqa: RUF012
    confidence: ConfidenceTally = field(default_factory=ConfidenceTally)
    gold_values: list[tuple[PathKey, list[Any]]] = []  # noqa: RUF012
    """Those of the first batch, which a hint must not contradict."""
    sources: int = 0
    """How many documents have their text."""


class BatchResult(Struct):
    scores: Scores
    documents: bytes
    error_count: int
    errors: list[tuple[ErrorGroup, bytes]]
    right_values: bytes
    sources: bytes


class ScoreTask(Struct, frozen=True):
    run_names: list[str]
    keep: Keep
    bascet: bool = False
    confidence: bool = False
    sampled: frozenset[ErrorGroup] = frozenset()
    """The groups of which no more errors are wanted."""
    keeps_sources: bool = False
    open_fields: frozenset[FieldKey] = frozenset()
    """Those known to have too many values for a confusion table."""

    @property
    def counted(self) -> set[FieldKey]:
        """The fields whose differences no output will show."""
        return {FieldKey(group.type, group.field) for group in self.sampled if not group.is_failure}

    @property
    def keeps_right(self) -> bool:
        return self.keep is Keep.VALUES

    def __call__(self, runs: list[ScoredRun], counts: list[DocumentCounts] | None = None) -> BatchResult:
        counts, gold = counts or list(map(count_by_document, runs)), runs[0].gold
        scores = Scores(
            tally_runs(runs, counts, self.open_fields), sources=len(gold.sources) - gold.sources.count(None)
        )
        if gold.first == 0 and self.keep:
            scores.gold_values = [
                (PathKey(scored.type, level.rule.path), level.scalars.values)
                for scored in runs[0].scored_fields
                for level in levels_of(scored.rule, scored.column.expected)
            ]
        if self.bascet:
            scores.bascet = bascet_by_document(runs)
        if self.confidence:
            scores.confidence = tally_confidence(runs)
        failures = [{gold.ids[n]: why.reason for n, why in run.predictions.failures.items()} for run in runs]
        tracked = [run.predictions.tracked for run in runs]
        return BatchResult(
            scores,
            jsonio.dumps(DocumentBlock(gold.ids, gold.types, gold.tags, counts, failures, tracked)),
            sum(len(scored.errors) for run in runs for scored in run.fields),
            encode_errors(runs, self.run_names, self.sampled) if self.keep else [],
            encode_right_values(runs) if self.keeps_right else b"",
            jsonio.dumps(gold.sources) if self.keeps_sources else b"",
        )


class ErrorSample(Struct):
    """The first errors of each field, as JSON."""

    lines: dict[ErrorGroup, list[bytes]] = {}
    size: int = 0
    count: int = 0

    def add(self, errors: list[tuple[ErrorGroup, bytes]]) -> None:
        for group, line in errors:
            if len(lines := self.lines.setdefault(group, [])) < self._room():
                lines.append(line)
                self.size += len(line)
                self.count += 1

    def full_groups(self) -> frozenset[ErrorGroup]:
        return frozenset(group for group, lines in self.lines.items() if len(lines) >= self._room())

    def first(self, limit: int, of_failures: bool) -> list[Error]:
        """From each field, as evenly as `limit` allows."""
        groups = (lines for group, lines in self.lines.items() if group.is_failure == of_failures)
        return list(map(Error.decode, evenly(groups, limit)))

    def _room(self) -> int:
        if self.size >= SAMPLE_BYTES:
            return ALWAYS_SAMPLED
        if self.count < ENOUGH_ERRORS:
            return SAMPLE_PER_FIELD
        return min(max(ENOUGH_ERRORS // len(self.lines), ALWAYS_SAMPLED), SAMPLE_PER_FIELD)


class StoredRows(Struct):
    """One system's rows. Each spool has a block for each batch, or is None when that was not kept."""

    run_names: list[str]
    documents: Spool | None
    errors: Spool | None
    right_values: Spool | None
    sample: ErrorSample = field(default_factory=ErrorSample)
    error_count: int = 0
    sources: Spool | None = None

    def document_blocks(self) -> Iterator[DocumentBlock]:
        return map(DocumentBlock.decode, _kept(self.documents, "a row for each document"))

    def error_blocks(self) -> Iterator[bytes]:
        """Whole lines of JSON."""
        return _kept(self.errors, "all the differences")

    def right_blocks(self) -> Iterator[list[FieldRows]]:
        return map(FieldRows.decode, _kept(self.right_values, "the right values"))


def _kept(spool: Spool | None, what: str) -> Iterator[bytes]:
    if spool is None:
        raise EvalreglesError(
            f"This report does not hold {what}: it was loaded from JSON, or made with `details=False`. "
            "Score again with `details=True`, or with --export."
        )
    return iter(spool)


class SystemResults:
    """Gathers the batches of one system."""

    def __init__(self, task: ScoreTask) -> None:
        self._task, self.scores = task, Scores()
        errors, right_values = (
            Spool() if task.keep >= keep else None for keep in (Keep.DIFFERENCES, Keep.VALUES)
        )
        self.rows = StoredRows(task.run_names, Spool(), errors, right_values)
        self.rows.sources = Spool() if task.keeps_sources else None

    def task(self) -> ScoreTask:
        sampled = self.rows.sample.full_groups() if self._task.keep is Keep.SAMPLE else frozenset()
        open_fields = frozenset(
            key for key, field in self.scores.tally.fields.items() if field.confusion.is_open
        )
        return structs.replace(self._task, sampled=sampled, open_fields=open_fields)

    def add(self, result: BatchResult) -> None:
        self.scores.merge(result.scores)
        self.rows.sample.add(result.errors)
        self.rows.error_count += result.error_count
        if self.rows.errors is not None:
            self.rows.errors.append(b"".join(line + b"\n" for _, line in result.errors))
        for spool, block in (
            (self.rows.documents, result.documents),
            (self.rows.right_values, result.right_values),
            (self.rows.sources, result.sources),
        ):
            if spool is not None:
                spool.append(block)
