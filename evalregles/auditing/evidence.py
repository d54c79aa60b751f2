"""What the audit takes from each batch: the ledger's counts, near pairs, and values to probe."""

import re
from collections import Counter
from collections.abc import Iterator
from heapq import nsmallest
from typing import Any

from msgspec import Struct, field

from evalregles.auditing.variants import Leniency, leniencies, with_only
from evalregles.comparing.columns import descend
from evalregles.comparing.place import Place
from evalregles.comparing.verdict import Spot, Verdict, is_right, written_at
from evalregles.comparing.worth import TooManyItems
from evalregles.measures.patterns import EXAMPLES, Example
from evalregles.rules.model import FieldPath
from evalregles.scoring.merging import Mergeable, counter
from evalregles.scoring.tally import Tally, Type, tally_runs
from evalregles.scoring.verdicts import FAILED, Judgement
from evalregles.steps.chain import Step
from evalregles.steps.values import as_quantity

NEAR_PAIRS = 100
DISTINCT_VALUES = 2000
SHAPES = 150
LISTS = 5
LONGEST = 2000
LONGEST_LIST = 100
AS_WRITTEN = -1
ONLY_IN_CONTAINERS = ("projection", "order", "unique")

_SHAPE = bytes(57 if 48 <= n <= 57 else 97 if n > 127 or chr(n).isalpha() else n for n in range(256))


class Near(Struct):
    """A pair accepted through `tolerance` or `threshold`."""

    id: str
    type: str | None
    field: str
    path: str
    through: str
    slack: float
    """How much of the allowance is left: 0 is on the very limit."""
    expected: Any
    predicted: Any


class Sample(Struct):
    """Values of one path, keyed so that true is not 1: the first met, and one of each shape."""

    distinct: dict[Any, Any] = {}
    shapes: dict[tuple[bytes, int], Any] = {}
    lists: dict[int, Any] = {}
    predicted: dict[Any, Any] = {}

    def add(self, other: "Sample") -> None:
        limits = DISTINCT_VALUES, SHAPES, LISTS, DISTINCT_VALUES
        for name, limit in zip(self.__struct_fields__, limits):
            mine = getattr(self, name)
            for key, value in getattr(other, name).items():
                if len(mine) >= limit:
                    break
                mine.setdefault(key, value)


class Evidence(Mergeable):
    tally: Tally = field(default_factory=Tally)
    gained: Counter[tuple[Type, str, int]] = counter()
    """By type, field and the number of a leniency among those of that field."""
    needed: set[tuple[Type, str, int]] = set()  # noqa: RUF012
    """The steps without which a right field would be wrong, though the ledger may credit a later line."""
    near_count: Counter[str] = counter()
    near: list[Near] = []  # noqa: RUF012
    pairs: dict[tuple[Type, str, int], list[Example]] = {}  # noqa: RUF012
    samples: dict[tuple[Type, FieldPath], Sample] = {}  # noqa: RUF012

    def merge(self, other: "Evidence") -> None:
        super().merge(other)
        self.near = nsmallest(NEAR_PAIRS, self.near, key=lambda near: near.slack)
        for line, pairs in other.pairs.items():
            self.pairs[line] = (self.pairs.get(line, []) + pairs)[:EXAMPLES]
        for key, sample in other.samples.items():
            self.samples.setdefault(key, Sample()).add(sample)


def gather(runs: list[Judgement], first: int) -> Evidence:
    evidence = Evidence(tally_runs(runs, first))
    for column in runs[0].columns:
        add_samples(evidence.samples, column.type, column.place, column.expected)
    for run in runs:
        _note_predicted(evidence, run)
        _fill_ledger(evidence, run)
        _note_needed(evidence, run)
        near = [pair for case in _with_near_pairs(run) for pair in _near(run, *case)]
        evidence.near_count.update(pair.through for pair in near)
        evidence.near += nsmallest(NEAR_PAIRS, near, key=lambda pair: pair.slack)
    return evidence


def add_samples(
    samples: dict[tuple[Type, FieldPath], Sample], kind: Type, root: Place, values: list[Any]
) -> None:
    for place, scalars, lists, objects in descend(root, values):
        if scalars or lists or not objects:
            distinct = _distinct(scalars)
            own = Sample(
                distinct if is_custom(place) else {}, dict(zip(_shapes(distinct), distinct.values()))
            )
            if not place.is_item:
                own.lists = {len(items): items for items in lists if 0 < len(items) <= LONGEST_LIST}
            samples.setdefault((kind, place.path), Sample()).add(own)


def is_custom(place: Place) -> bool:
    """Whether the chain can merge what `text` keeps apart."""
    return any(step.name != "text" for step in place.rule.normalise)


def _distinct(scalars: list[Any]) -> dict[Any, Any]:
    return {(type(v) is bool, v): v for v in scalars if type(v) is not str or len(v) <= LONGEST}


def _shapes(distinct: dict[Any, Any]) -> list[tuple[bytes, int]]:
    """Marks and rough length. `-12.5` and `-80.1` are alike, so rare kinds are not crowded out."""
    texts = [str(value).replace("\0", "") for value in distinct.values()]
    marks = re.sub(rb"(?<=a)[a ]+|(?<=9)9+", b"", "\0".join(texts).encode(errors="replace").translate(_SHAPE))
    return list(zip(marks.split(b"\0"), map(int.bit_length, map(len, texts))))


def _note_predicted(evidence: Evidence, run: Judgement) -> None:
    for column in run.columns:
        if any(step.name != "text" for _, rule in column.place.rule.walk() for step in rule.normalise):
            values = [value for value in column.predicted if value is not FAILED]
            for place, scalars, _, _ in descend(column.place, values):
                if is_custom(place) and (sample := evidence.samples.get((column.type, place.path))):
                    sample.add(Sample(predicted=_distinct(scalars)))


def _fill_ledger(evidence: Evidence, run: Judgement) -> None:
    """Each field that is right only thanks to the rules goes through them one leniency at a time."""
    stages: dict[Place, list[tuple[int, Leniency, Place]]] = {}
    for column in run.columns:
        evidence.gained[column.type, column.field, AS_WRITTEN] += column.identical
    for column, at, _ in run.lenient:
        if column.place not in stages:
            order: list[Leniency] = list(leniencies(column.place.rule))
            stages[column.place] = [
                (n, order[n] if n >= 0 else "", with_only(column.place, order[: n + 1]))
                for n in range(AS_WRITTEN, len(order))
            ]
        expected, predicted = column.expected[at], column.predicted[at]
        own = stages[column.place]
        if not (
            isinstance(expected, list | dict) or isinstance(predicted, list | dict) or column.place.split
        ):
            own = [stage for stage in own if stage[1] not in ONLY_IN_CONTAINERS]
        was_right = False
        for stage in own:
            right = stage is own[-1] or _is_right(stage[2], expected, predicted)
            if right != was_right:
                line = column.type, column.field, stage[0]
                evidence.gained[line] += right - was_right
                if right and len(pairs := evidence.pairs.setdefault(line, [])) < EXAMPLES:
                    pairs.append(Example(expected, predicted, run.gold.ids[column.rows[at]]))
            was_right = right


def _note_needed(evidence: Evidence, run: Judgement) -> None:
    for column in run.columns:
        order = list(leniencies(column.place.rule))
        for number, step in enumerate(order):
            line = column.type, column.field, number
            if isinstance(step, Step) and step.name != "text" and not evidence.gained[line]:
                without = with_only(column.place, [other for other in order if other is not step])
                pairs = ((own.expected[at], own.predicted[at]) for own, at, _ in run.lenient if own is column)
                if not all(_is_right(without, *pair) for pair in pairs):
                    evidence.needed.add(line)


def _is_right(place: Place, expected: Any, predicted: Any) -> bool:
    try:
        return is_right(place, expected, predicted)
    except TooManyItems:  # only a list that is far from right, at this stage, has so many left to pair
        return False


def _with_near_pairs(run: Judgement) -> Iterator[tuple[int, str, Verdict]]:
    yield from ((column.rows[at], column.field, v) for column, at, v in run.lenient if v and v.near)
    yield from (
        (miss.row, miss.field, miss.verdict) for miss in run.misses if miss.verdict and miss.verdict.near
    )


def _near(run: Judgement, row: int, name: str, verdict: Verdict) -> Iterator[Near]:
    kind = run.gold.types[row]
    place = run.ruleset.place(kind, (name,))
    for spot in verdict.near:
        expected = written_at(place, run.answers.expected[row].get(name), spot.expected_at)
        predicted = written_at(place, run.answers.values[row].get(name), spot.predicted_at)
        yield Near(run.gold.ids[row], kind, name, str(spot), *_slack(spot), expected, predicted)


def _slack(spot: Spot) -> tuple[str, float]:
    wanted, given = as_quantity(spot.expected), as_quantity(spot.predicted)
    if wanted and given:
        allowed = spot.place.bounds(wanted.number)[1] - wanted.number
        return "tolerance", 1 - float(abs(given.number - wanted.number) / allowed) if allowed else 0.0
    threshold = spot.place.rule.threshold or 0
    above = max(spot.place.similarity(spot.expected, spot.predicted) - threshold, 0)
    return "threshold", above / (1 - threshold) if threshold < 1 else 0.0
