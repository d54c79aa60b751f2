"""The figures that every report shares, computed from a tally."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from msgspec import Struct

from evalregles.inputs.joining.join import Join
from evalregles.inputs.joining.sides import Run
from evalregles.measures.intervals import Interval, clustered_interval, wilson
from evalregles.report.result import Counts
from evalregles.rules.model import FieldPath, Rules
from evalregles.scoring.checks import types_of
from evalregles.scoring.merging import ONE
from evalregles.scoring.tally import ALL_RUNS, Tally, Type

KINDS = ("wrong", "missing", "spurious", "failed")
REASONS = ("absent", "null", "invalid", "unreadable")

FieldKey = tuple[Type, str]


class ValueCounts(Counts):
    matched: int
    expected: int
    predicted: int


class ValueFigures(Struct, kw_only=True):
    precision: float | None
    recall: float | None
    f1: float | None
    values: ValueCounts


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
    values: ValueCounts


class TypeFigures(Figures):
    type: str | None


class PathFigures(ValueFigures):
    path: str


class FieldFigures(Figures):
    type: str | None
    field: str
    errors: dict[str, int]
    paths: list[PathFigures]
    unstable: int
    """Documents where it is right in some runs and wrong in others."""
    always_wrong: int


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


def ratio(part: float | Fraction, whole: float | Fraction) -> float | None:
    return float(part / whole) if whole else None


class Summary:
    """A tally seen over all its runs, or over one."""

    def __init__(self, rules: Rules, tally: Tally, runs: int, run: int = ALL_RUNS) -> None:
        self.rules, self.tally, self.run = rules, tally, run
        self.runs = runs if run == ALL_RUNS else 1
        self.keys = sorted(tally.scored, key=lambda key: (key[0] or "", key[1]))
        self.errors: Counter[tuple[Type, str, str]] = self._pooled(tally.errors)
        self.earned: Counter[FieldKey] = self._pooled(tally.earned)
        self.values: dict[FieldKey, dict[FieldPath, Counter[str]]] = {}
        for (kind, path, outcome), count in self._pooled(tally.values).items():
            if outcome != "unscored":
                self.values.setdefault((kind, path[0]), {}).setdefault(path, Counter())[outcome] += count
        self.clusters: defaultdict[Type, Counter[tuple[int, int]]] = defaultdict(Counter)
        for (own_run, kind, size, errors), count in tally.clusters.items():
            if own_run == run:
                self.clusters[kind][size, errors] = count

    def total(self) -> Figures:
        return Figures(**self._figures(self.keys, self.values, self._interval(self.clusters)))

    def types(self) -> list[TypeFigures]:
        scored, valued = _by_type(self.keys), _by_type(self.values)
        return [
            TypeFigures(kind, **self._figures(scored[kind], valued[kind], self._interval([kind])))
            for kind in types_of(self.tally)
        ]

    def fields(self) -> list[FieldFigures]:
        return list(map(self._field, self.keys))

    def _field(self, key: FieldKey) -> FieldFigures:
        documents, wrong = self.tally.scored[key], self._wrong(key)
        # For one field, a document is one observation, however many runs there are.
        interval = wilson((documents * self.runs - wrong) / (documents * self.runs), documents)
        paths = sorted(self.values.get(key, {}).items())
        return FieldFigures(
            *key,
            errors={kind: self.errors[*key, kind] for kind in KINDS},
            paths=[PathFigures(".".join(path), **_value_figures(counts)) for path, counts in paths],
            unstable=self.tally.stability[*key, "unstable"],
            always_wrong=self.tally.stability[*key, "always_wrong"] if self.runs > 1 else wrong,
            **self._figures([key], [key], interval),
        )

    def _pooled(self, counts: Counter[Any]) -> Counter[Any]:
        pooled: Counter[Any] = Counter()
        for key, count in counts.items():
            if self.run in (ALL_RUNS, key[0]):
                pooled[key[1:]] += count
        return pooled

    def _wrong(self, key: FieldKey) -> int:
        return sum(self.errors[*key, kind] for kind in KINDS)

    def _interval(self, types: Iterable[Type]) -> Interval | None:
        documents: Counter[tuple[int, int]] = Counter()
        for kind in types:
            documents.update(self.clusters[kind])
        return clustered_interval(documents, self.runs)

    def _figures(
        self, keys: list[FieldKey], valued: Iterable[FieldKey], interval: Interval | None
    ) -> dict[str, Any]:
        correct = total = earned = 0
        weighted = weights = Fraction()
        for key in keys:
            size = self.tally.scored[key] * self.runs
            right, root = size - self._wrong(key), self.rules.of_type(key[0])
            own = right * ONE + self.earned[key]
            weight = Fraction(root.weight) * Fraction(
                root.fields[key[1]].weight if key[1] in root.fields else 1
            )
            correct, total, earned = correct + right, total + size, earned + own
            weighted, weights = weighted + weight * own, weights + weight * size * ONE
        values: Counter[str] = Counter()
        for key in valued:
            for counts in self.values.get(key, {}).values():
                values.update(counts)
        return {
            "correct": correct,
            "total": total,
            "accuracy": ratio(correct, total),
            "interval": interval,
            "score": ratio(earned, total * ONE),
            "weighted_score": ratio(weighted, weights),
            **_value_figures(values),
        }


def _by_type(keys: Iterable[FieldKey]) -> defaultdict[Type, list[FieldKey]]:
    groups = defaultdict(list)
    for key in keys:
        groups[key[0]].append(key)
    return groups


def _value_figures(counts: Counter[str]) -> dict[str, Any]:
    matched = counts["matched"]
    expected, predicted = matched + counts["missed"], matched + counts["surplus"]
    return {
        "precision": ratio(matched, predicted),
        "recall": ratio(matched, expected),
        "f1": ratio(2 * matched, expected + predicted),
        "values": ValueCounts(matched, expected, predicted),
    }


def documents(join: Join, runs: list[Run], tally: Tally) -> Documents:
    failed, gold = {reason: tally.documents[reason] for reason in REASONS}, len(join.gold.scored)
    return Documents(
        gold=gold,
        perfect=tally.documents["perfect"],
        failed=sum(failed.values()),
        excluded=join.gold.left_out.total(),
        unknown=sum(run.left_out["unknown"] for run in runs),
        joined=gold * len(runs) - failed["absent"] - failed["unreadable"],
        failed_by_reason=failed,
        excluded_by_key={key: join.gold.left_out[key] for key in ("only", "exclude", "id_pattern")},
        skipped_predictions=sum(run.left_out["id_pattern"] for run in runs),
        unreadable_records=sum(run.left_out["unreadable"] for run in runs),
    )
