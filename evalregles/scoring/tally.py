"""All that is counted for one system, over its runs."""

from collections import Counter, defaultdict
from collections.abc import Container
from decimal import Decimal
from heapq import nsmallest
from itertools import chain
from operator import add, mul, sub
from types import NoneType
from typing import Any, NamedTuple

from msgspec import Struct, field

from evalregles.base.merging import LISTED, Mergeable, counter
from evalregles.comparing.compiled import CompiledRule
from evalregles.comparing.gain import is_right
from evalregles.comparing.shape import Shape, shape_of_records
from evalregles.comparing.verdict import ErrorKind, ItemCount
from evalregles.inputs.joining.batches import take
from evalregles.measures.intervals import RatioSums
from evalregles.rules.model import ANY, FieldPath
from evalregles.scoring.confusion import OPEN, ConfusionTally
from evalregles.scoring.counts import DocumentCounts, GroupTally, count_by_document
from evalregles.scoring.decisions import DecisionTally, tally_decisions
from evalregles.scoring.field import ScoredField, count_written_values
from evalregles.scoring.run import ScoredRun

WORST_DOCUMENTS = 10


class FieldKey(NamedTuple):
    type: str | None
    field: str


class PathKey(NamedTuple):
    type: str | None
    path: FieldPath


class PathTally(Mergeable):
    keys: FieldPath = ()
    """The path itself, once it has a difference."""
    matched: int = 0
    missed: int = 0
    surplus: int = 0
    differences: Counter[str] = counter()
    """Rows, by verdict."""

    def merge(self, other: "PathTally") -> None:
        super().merge(other)
        self.keys = self.keys or other.keys


class FieldTally(Mergeable):
    documents: int = 0
    """Those that it is scored in, in one run at least."""
    scored: int = 0
    errors: Counter[ErrorKind] = counter()
    credit: int = 0
    annotated: int = 0
    null: int = 0
    """The annotated ones that a null prediction gets right."""
    paths: dict[str, PathTally] = {}  # noqa: RUF012
    items: Counter[tuple[str, ItemCount]] = counter()
    f1: RatioSums = field(default_factory=RatioSums)
    unstable: int = 0
    always_wrong: int = 0
    confusion: ConfusionTally = field(default_factory=ConfusionTally)


class LeftOutTally(Mergeable):
    keys: int = 0
    values: int = 0


class TrackedTally(Mergeable):
    count: int = 0
    sum: Decimal = Decimal(0)


class RunTally(Mergeable):
    counts: GroupTally = field(default_factory=GroupTally)
    found: Counter[str] = counter()
    """As in a `PredictionBatch`."""


class WorstDocument(Struct):
    errors: int
    position: int
    id: str
    type: str | None
    fields: int


class UnstableDocument(Struct):
    id: str
    fields: list[str]


class Tally(Mergeable):
    types: dict[str | None, GroupTally] = {}  # noqa: RUF012
    runs: dict[int, RunTally] = {}  # noqa: RUF012
    fields: dict[FieldKey, FieldTally] = {}  # noqa: RUF012
    left_out: dict[PathKey, LeftOutTally] = {}  # noqa: RUF012
    tracked: dict[str, TrackedTally] = {}  # noqa: RUF012
    predicted_shapes: dict[str | None, Shape] = {}  # noqa: RUF012
    """As deep as the rules go."""
    renamed: set[tuple[str, str]] = set()  # noqa: RUF012
    """Each side, with the keys of its `rename` that were met."""
    decisions: DecisionTally = field(default_factory=DecisionTally)
    unjudged: set[bytes] = set()  # noqa: RUF012
    """The digest of each pair that awaits a judge."""
    perfect: int = 0
    failures: Counter[str] = counter()
    other_types: int = 0
    worst: list[WorstDocument] = []  # noqa: RUF012
    unstable: int = 0
    always_wrong: int = 0
    unstable_documents: list[UnstableDocument] = []  # noqa: RUF012
    """Those with the most unstable fields."""
    spread: Counter[tuple[float, float]] = counter()
    """Documents, by their accuracy over all runs and in their best one, from 0 to 100."""

    def merge(self, other: "Tally") -> None:
        super().merge(other)
        self.worst = nsmallest(WORST_DOCUMENTS, self.worst, key=lambda worst: (-worst.errors, worst.position))
        if other.unstable_documents:
            self.unstable_documents = _most_unstable(self.unstable_documents)

    def total(self) -> GroupTally:
        total = GroupTally()
        for group in self.types.values():
            total.merge(group)
        return total

    def scored_fields(self) -> dict[FieldKey, FieldTally]:
        keys = sorted(self.fields, key=lambda key: (key.type or "", key.field))
        return {key: self.fields[key] for key in keys if self.fields[key].scored}

    def sorted_types(self) -> list[str | None]:
        return sorted(self.types, key=lambda name: name or "")


def tally_runs(
    runs: list[ScoredRun], counts: list[DocumentCounts] | None = None, open_fields: Container[FieldKey] = ()
) -> Tally:
    """`open_fields` are known to have too many values for a confusion table."""
    counts, tally = counts or list(map(count_by_document, runs)), Tally()
    tally.types = {name: GroupTally.of(counts, documents) for name, documents in runs[0].by_type.items()}
    by_field: dict[FieldKey, list[ScoredField]] = {}
    for number, run in enumerate(runs):
        tally.runs[number] = RunTally(found=run.predictions.found)
        if len(runs) > 1:
            tally.runs[number].counts = GroupTally.of([counts[number]], range(len(run.gold.ids)))
        _tally_documents(tally, run)
        _tally_left_out(tally, run)
        for scored in run.fields:
            by_field.setdefault(FieldKey(scored.type, scored.name), []).append(scored)
    tally.fields = {
        key: _tally_field(scored, len(runs), key in open_fields) for key, scored in by_field.items()
    }
    if runs[0].ruleset.rules.decisions.standing:
        tally.decisions = tally_decisions(runs)
    if runs[0].ruleset.rules.judges:
        from evalregles.scoring.open_pairs import open_pairs

        tally.unjudged = {pair.digest() for run in runs for pair in open_pairs(run)}
    tally.worst = _worst_documents(runs, counts)
    if len(runs) > 1:
        _tally_stability(tally, runs, counts)
    return tally


def wrong_runs(runs: list[ScoredRun]) -> Counter[tuple[int, str]]:
    """In how many runs each field of each document is wrong."""
    return Counter(chain.from_iterable(run.errors for run in runs))


def _tally_field(runs: list[ScoredField], run_count: int, is_open: bool) -> FieldTally:
    paths = _tally_paths(runs)
    items: Counter[tuple[str, ItemCount]] = Counter()
    for scored in runs:
        for key, count in scored.items.items():
            items[key] += count
    if not (runs := [scored for scored in runs if not scored.column.is_extra]):
        return FieldTally(paths=paths, items=items)
    first, errors = runs[0].column, [error for scored in runs for error in scored.errors]
    invented = {n for scored in runs for n in scored.column.documents[scored.column.annotated :]}
    always_wrong, unstable = len(errors), 0
    if run_count > 1:
        times = Counter(error.document for error in errors)
        always_wrong = list(times.values()).count(run_count)
        unstable = len(times) - always_wrong
    return FieldTally(
        documents=first.annotated + len(invented),
        scored=sum([len(scored.column.documents) for scored in runs]),
        errors=Counter([error.kind for error in errors]),
        credit=sum([error.score for error in errors]),
        annotated=first.annotated,
        null=_count_nulls(runs[0]),
        paths=paths,
        items=items,
        f1=_f1_sums(runs),
        unstable=unstable,
        always_wrong=always_wrong,
        confusion=OPEN if is_open else ConfusionTally.of(runs),
    )


def _tally_paths(runs: list[ScoredField]) -> dict[str, PathTally]:
    paths: defaultdict[str, PathTally] = defaultdict(PathTally)
    for scored in runs:
        for path, documents in scored.matched.items():
            paths[path].matched += len(documents)
        for path, rows in scored.unmatched.items():
            tally = paths[path]
            tally.keys = rows.keys or tally.keys
            tally.missed += len(rows.missed)
            tally.surplus += len(rows.surplus)
            tally.differences.update(rows.differences)
    return dict(paths)


def _f1_sums(runs: list[ScoredField]) -> RatioSums:
    """A document's part is twice its matched values. Its whole adds those that are not matched."""
    unmatched = Counter(
        chain.from_iterable(rows.missed + rows.surplus for field in runs for rows in field.unmatched.values())
    )
    if len(runs) == 1 and runs[0].is_scalar:
        # A document has one value at most, so it is either matched or not.
        count = sum(map(len, runs[0].matched.values()))
        others = list(unmatched.values())
        squares = sum(map(mul, others, others))
        return RatioSums(
            count + len(others), 2 * count, 2 * count + sum(others), 4 * count, 4 * count, 4 * count + squares
        )
    matched = (
        runs[0].matched_by_document
        if len(runs) == 1
        else sum((f.matched_by_document for f in runs), Counter())
    )
    counts, others = list(matched.values()), list(unmatched.values())
    parts, squares = 2 * sum(counts), 4 * sum(map(mul, counts, counts))
    products = 2 * sum(count * matched.get(document, 0) for document, count in unmatched.items())
    return RatioSums(
        documents=len(matched) + len(unmatched.keys() - matched.keys()),
        parts=parts,
        wholes=parts + sum(others),
        squared_parts=squares,
        products=squares + products,
        squared_wholes=squares + 2 * products + sum(map(mul, others, others)),
    )


def _count_nulls(scored: ScoredField) -> int:
    rule, column = scored.rule, scored.column
    if not rule.reshapes and scored.gold_types.isdisjoint((list, dict, NoneType)):
        return 0
    values = rule.reshape_all(column.expected[: column.annotated])
    types = set(map(type, values)) if rule.reshapes else scored.gold_types
    # `$any` may accept null, and a list or an object may be left empty.
    if dict in types or (list in types and [] in rule.other_nulls):
        may_be_null = (v for v in values if type(v) in (list, dict) and (rule.other_nulls or ANY in v))
        return values.count(None) + sum(is_right(rule, value, None) for value in may_be_null)
    return values.count(None)


def _tally_documents(tally: Tally, run: ScoredRun) -> None:
    predictions = run.predictions
    imperfect = {error.document for scored in run.fields for error in scored.errors}
    tally.perfect += len(run.gold.ids) - len(imperfect.union(predictions.failures))
    tally.failures.update(failure.reason for failure in predictions.failures.values())
    tally.other_types += predictions.other_types
    tally.renamed |= {("gold", key) for key in run.gold.renamed}
    tally.renamed |= {("predictions", key) for key in predictions.renamed}
    for name, values in predictions.tracked.items():
        numbers = [Decimal(repr(value)) for value in values if type(value) in (int, float)]
        tally.tracked.setdefault(name, TrackedTally()).merge(
            TrackedTally(len(numbers), sum(numbers, Decimal(0)))
        )
    for document_type, documents in run.by_type.items():
        shape = shape_of_records(
            run.ruleset.rules.of_type(document_type), take(predictions.values, documents), named_only=True
        )
        tally.predicted_shapes.setdefault(document_type, Shape()).merge(shape)


def _tally_left_out(tally: Tally, run: ScoredRun) -> None:
    for document_type, keys in run.left_out.items():
        by_key: defaultdict[tuple[CompiledRule, str], list[Any]] = defaultdict(list)
        for rule, key, value in keys:
            by_key[rule, key].append(value)
        for (rule, key), written in by_key.items():
            # A key that no rule names has its parent's `nulls`, and may be one of thousands.
            reshaped = (rule.fields[key] if key in rule.settings.fields else rule).reshape_all(written)
            if values := [value for value, kept in zip(written, reshaped) if kept is not None]:
                counts = tally.left_out.setdefault(PathKey(document_type, (*rule.path, key)), LeftOutTally())
                counts.keys += len(values)
                counts.values += count_written_values(values)


def _worst_documents(runs: list[ScoredRun], counts: list[DocumentCounts]) -> list[WorstDocument]:
    """Failed documents aside: there is nothing to look at in them."""
    gold = runs[0].gold
    errors = [0] * len(gold.ids)
    for run, of_run in zip(runs, counts):
        wrong = list(map(sub, of_run.fields, of_run.correct))
        for document in run.predictions.failures:
            wrong[document] = 0
        errors = list(map(add, errors, wrong))
    return [
        WorstDocument(
            errors[n], gold.first + n, gold.ids[n], gold.types[n], sum(run.fields[n] for run in counts)
        )
        for n in sorted(range(len(errors)), key=errors.__getitem__, reverse=True)[:WORST_DOCUMENTS]
        if errors[n]
    ]


def _most_unstable(documents: list[UnstableDocument]) -> list[UnstableDocument]:
    return sorted(documents, key=lambda document: -len(document.fields))[:LISTED]


def _tally_stability(tally: Tally, runs: list[ScoredRun], counts: list[DocumentCounts]) -> None:
    unstable: dict[int, list[str]] = {}
    always_wrong = set()
    for (document, name), times in sorted(wrong_runs(runs).items()):
        if times == len(runs):
            always_wrong.add(document)
        else:
            unstable.setdefault(document, []).append(name)
    tally.unstable, tally.always_wrong = len(unstable), len(always_wrong)
    tally.unstable_documents = _most_unstable(
        [UnstableDocument(runs[0].gold.ids[n], names) for n, names in unstable.items()]
    )
    for correct, fields in zip(zip(*(run.correct for run in counts)), zip(*(run.fields for run in counts))):
        if any(fields):
            best = max(100 * right / size for right, size in zip(correct, fields) if size)
            tally.spread[100 * sum(correct) / sum(fields), best] += 1
