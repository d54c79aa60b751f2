"""The figures that every report shares, computed from tallies."""

from collections import Counter
from typing import Any, get_args

from msgspec import Struct

from evalregles.comparing.ruleset import Ruleset
from evalregles.comparing.verdict import ErrorKind
from evalregles.inputs.joining.batches import Reason
from evalregles.inputs.joining.join import Join
from evalregles.inputs.joining.sides import Run
from evalregles.measures.intervals import Interval, clustered_interval, wilson
from evalregles.report.redaction import Counts
from evalregles.rules.model import Measure
from evalregles.scoring.counts import GroupTally, weight_of
from evalregles.scoring.field import FULL_SCORE
from evalregles.scoring.tally import FieldKey, FieldTally, Tally


class ValueCounts(Counts):
    matched: int
    expected: int
    predicted: int


class ItemCounts(Counts):
    """The objects of a list."""

    right: int
    paired: int
    expected: int
    predicted: int


class InnerList(Struct):
    path: str
    items: ItemCounts


class Figures(Struct, kw_only=True):
    correct: int
    total: int
    accuracy: float | None
    interval: Interval | None
    score: float | None
    weighted_score: float | None
    precision: float | None
    recall: float | None
    f1: float | None
    f1_interval: Interval | None = None
    values: ValueCounts

    def value_of(self, measure: Measure) -> float | None:
        return {"accuracy": self.accuracy, "f1": self.f1, "score": self.score}[measure]

    def rank(self, measure: Measure) -> tuple[float, float]:
        """Sorts the weakest first. A field with no value has nothing wrong with its F1."""
        value = self.value_of(measure)
        return 1 if value is None else value, self.accuracy or 0


class TypeFigures(Figures):
    type: str | None


class PathFigures(Struct, kw_only=True):
    path: str
    precision: float | None
    recall: float | None
    f1: float | None
    values: ValueCounts
    differences: dict[str, int] = {}
    """Its rows that are not right, by verdict."""


class FieldFigures(Figures):
    type: str | None
    field: str
    errors: dict[str, int]
    paths: list[PathFigures]
    unstable: int
    """Documents where it is right in some runs and wrong in others."""
    always_wrong: int
    items: ItemCounts | None = None
    """When it is a list of objects."""
    inner_lists: list[InnerList] = []

    def inside(self, name: str) -> PathFigures | None:
        """A path together with those under it."""
        paths = [path for path in self.paths if path.path == name or path.path.startswith(name + ".")]
        return PathFigures(path=name, **_sum_of(paths)) if paths else None


class Documents(Struct):
    """`gold` and `excluded` count documents; the others add up over runs."""

    gold: int
    perfect: int
    failed: int
    excluded: int
    unknown: int
    joined: int
    failed_by_reason: dict[str, int]
    excluded_by_key: dict[str, int]
    skipped_predictions: int
    """Records that `id_pattern` does not match."""
    unreadable_records: int
    other_type: int = 0
    """Predictions whose type is not the gold's."""
    repaired: int = 0
    """Predictions that `repair` mended."""


class Tracked(Struct):
    name: str
    count: int
    """The predictions that have this number."""
    sum: float
    mean: float | None


def ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def group_figures(group: GroupTally, runs: int) -> dict[str, Any]:
    """The keys of `Figures`."""
    correct, total = group.accuracy.parts, group.accuracy.wholes
    score = ratio(correct * FULL_SCORE + group.credit, total * FULL_SCORE)
    weighted_score = ratio(group.weighted_score, group.weight * FULL_SCORE)
    return {
        "correct": correct,
        "total": total,
        "accuracy": ratio(correct, total),
        "interval": clustered_interval(group.accuracy, runs),
        "score": score,
        "weighted_score": weighted_score if group.weighted_documents else score,
        "f1_interval": clustered_interval(group.f1, 2 * runs),
        **_value_figures(group.f1.parts // 2, group.expected, group.f1.wholes - group.expected),
    }


def type_figures(tally: Tally) -> list[TypeFigures]:
    return [
        TypeFigures(name, **group_figures(tally.types[name], len(tally.runs)))
        for name in tally.sorted_types()
    ]


def field_figures(ruleset: Ruleset, tally: Tally) -> list[FieldFigures]:
    return [_field(ruleset, key, field, len(tally.runs)) for key, field in tally.scored_fields().items()]


def tracked(tally: Tally) -> list[Tracked]:
    return [
        Tracked(
            name,
            numbers.count,
            float(numbers.sum),
            float(numbers.sum / numbers.count) if numbers.count else None,
        )
        for name, numbers in tally.tracked.items()
    ]


def documents(join: Join, runs: list[Run], tally: Tally) -> Documents:
    gold = len(join.gold.scored)
    failed = {reason: tally.failures[reason] for reason in get_args(Reason)}
    return Documents(
        gold=gold,
        perfect=tally.perfect,
        failed=sum(failed.values()),
        excluded=join.gold.left_out.total(),
        unknown=sum(run.left_out["unknown"] for run in runs),
        joined=gold * len(runs) - failed["absent"] - failed["unreadable"],
        failed_by_reason=failed,
        excluded_by_key={key: join.gold.left_out[key] for key in ("only", "exclude", "id_pattern")},
        skipped_predictions=sum(run.left_out["id_pattern"] for run in runs),
        unreadable_records=sum(run.left_out["unreadable"] for run in runs),
        other_type=tally.other_types,
        repaired=sum(run.found["repaired"] for run in tally.runs.values()),
    )


def _field(ruleset: Ruleset, key: FieldKey, tally: FieldTally, runs: int) -> FieldFigures:
    paths = [
        PathFigures(
            path=name,
            differences=dict(sorted(path.differences.items())),
            **_value_figures(path.matched, path.matched + path.missed, path.matched + path.surplus),
        )
        for name, path in sorted(tally.paths.items())
    ]
    correct = tally.scored - tally.errors.total()
    score = (correct * FULL_SCORE + tally.credit) / (tally.scored * FULL_SCORE)
    lists = {path: _items(tally.items, path) for path in sorted({path for path, _ in tally.items})}
    return FieldFigures(
        *key,
        correct=correct,
        total=tally.scored,
        accuracy=correct / tally.scored,
        # For one field, a document is one observation, however many runs there are.
        interval=wilson(correct / tally.scored, tally.documents),
        score=score,
        weighted_score=score if weight_of(ruleset.rules.of_type(key.type), key.field) else None,
        f1_interval=clustered_interval(tally.f1, 2 * runs),
        **_sum_of(paths),
        errors={kind: tally.errors[kind] for kind in get_args(ErrorKind)},
        paths=paths,
        unstable=tally.unstable,
        always_wrong=tally.always_wrong,
        items=lists.pop(key.field, None),
        inner_lists=[InnerList(*entry) for entry in lists.items()],
    )


def _sum_of(paths: list[PathFigures]) -> dict[str, Any]:
    return _value_figures(
        *(sum(getattr(path.values, name) for path in paths) for name in ValueCounts.__struct_fields__)
    )


def _items(counts: Counter[Any], path: str) -> ItemCounts:
    return ItemCounts(*(counts[path, name] for name in ItemCounts.__struct_fields__))


def _value_figures(matched: int, expected: int, predicted: int) -> dict[str, Any]:
    return {
        "precision": ratio(matched, predicted),
        "recall": ratio(matched, expected),
        "f1": ratio(2 * matched, expected + predicted),
        "values": ValueCounts(matched, expected, predicted),
    }
