"""One run of one batch, judged field by field: identical values in bulk, the others one by one."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import chain, compress, repeat
from operator import le, ne, not_
from types import NoneType
from typing import Any, Literal

from msgspec import Struct

from evalregles.base import jsonio
from evalregles.comparing.columns import count_values
from evalregles.comparing.forms import CONTAINERS, collect_values, form_of, forms_of
from evalregles.comparing.place import Place, same_as_written
from evalregles.comparing.ruleset import Ruleset
from evalregles.comparing.verdict import Verdict, verdict_on
from evalregles.comparing.worth import TooManyItems
from evalregles.inputs.joining.batches import BadGold, Failure, GoldBatch, PredictionBatch, take

FAILED = object()

Kind = Literal["wrong", "missing", "spurious", "failed"]


class Column(Struct):
    """One field of one type, in the documents that it is scored in."""

    type: str | None
    field: str
    place: Place
    rows: list[int]
    expected: list[Any]
    predicted: list[Any]
    identical: int = 0


class Miss(Struct, gc=False):
    """An error. `wanted` and `given` are the two forms."""

    row: int
    type: str | None
    field: str
    kind: Kind
    expected: Any
    predicted: Any
    wanted: Any
    given: Any
    verdict: Verdict | None = None


class Judgement:
    def __init__(self, ruleset: Ruleset, gold: GoldBatch, answers: PredictionBatch) -> None:
        self.ruleset, self.gold, self.answers = ruleset, gold, answers
        self.groups = _rows_by_type(gold.types)
        # A prediction past a limit fails its document, which changes fields already judged.
        while overflows := self._judge():
            for row, why in overflows.items():
                answers.failures[row], answers.values[row] = Failure("invalid", why), {}

    @cached_property
    def missed(self) -> dict[tuple[int, str], Miss]:
        """The errors, by row and field."""
        return {(miss.row, miss.field): miss for miss in self.misses}

    def _judge(self) -> dict[int, str]:
        self.columns: list[Column] = []
        self.sizes = [0] * len(self.gold.ids)  # scored fields, by document
        self.misses: list[Miss] = []
        self.extras: list[Miss] = []  # unrequested top-level keys, under `extra = "error"`
        self.lenient: list[tuple[Column, int, Verdict | None]] = []  # right, but not as written
        self.values: dict[str | None, dict[str, Counter[Place]]] = {}
        self._overflows: dict[int, str] = {}
        for kind, rows in self.groups.items():
            counts = self.values[kind] = {n: Counter() for n in ("matched", "missed", "surplus", "unscored")}
            for column in self._columns(kind, rows):
                self.columns.append(column)
                self._judge_column(column, counts)
            self._judge_other_keys(kind, rows, counts)
        return self._overflows

    def _columns(self, kind: str | None, rows: list[int]) -> Iterator[Column]:
        root, failures = self.ruleset.place(kind), self.answers.failures
        expected, predicted = (take(side, rows) for side in (self.answers.expected, self.answers.values))
        keys = root.rule.keys or list(dict.fromkeys(chain.from_iterable(expected)))
        fields = [key for key in keys if key not in root.ignored]
        if failures:
            failed = dict.fromkeys(fields, FAILED)
            predicted = [failed if row in failures else values for row, values in zip(rows, predicted)]
        if root.keys or len(keys) * len(rows) == sum(map(len, expected)):
            for row in rows:
                self.sizes[row] = len(fields)
            for key in fields:
                wanted_values, given_values = (
                    list(map(dict.get, side, repeat(key))) for side in (expected, predicted)
                )
                yield Column(kind, key, root.fields[key], rows, wanted_values, given_values)
            return
        columns = {key: Column(kind, key, root.fields[key], [], [], []) for key in fields}
        for row, wanted, given in zip(rows, expected, predicted):
            for key, value in wanted.items():
                if column := columns.get(key):
                    self.sizes[row] += 1
                    column.rows.append(row)
                    column.expected.append(value)
                    column.predicted.append(given.get(key))
        yield from columns.values()

    def _judge_column(self, column: Column, counts: dict[str, Counter[Place]]) -> None:
        place, kind, field, rows = column.place, column.type, column.field, column.rows
        differs = self._differences(column)
        column.identical = differs.count(False)
        agreed, left_out, matched, missed, surplus = [], list[Place](), [], list[Place](), []
        for at in compress(range(len(rows)), differs):
            expected, predicted = column.expected[at], column.predicted[at]
            if predicted is FAILED:
                wanted = form_of(place, expected)
                collect_values(place, wanted, missed)
                self.misses.append(Miss(rows[at], kind, field, "failed", expected, None, wanted, None))
                continue
            wanted, given = forms_of(place, expected, predicted, left_out)
            if wanted == given:
                agreed.append(expected)
                self.lenient.append((column, at, None))
                continue
            error: Kind = "spurious" if wanted is None else "missing" if given is None else "wrong"
            if not place.grades and type(wanted) not in CONTAINERS and type(given) not in CONTAINERS:
                # Two scalars that cannot earn anything have no inside to explore.
                missed += [place] * (wanted is not None)
                surplus += [place] * (given is not None)
                self.misses.append(Miss(rows[at], kind, field, error, expected, predicted, wanted, given))
                continue
            try:
                verdict = verdict_on(place, wanted, given)
            except TooManyItems as overflow:
                if overflow.in_gold:
                    raise BadGold(self.gold.first + rows[at], str(overflow)) from overflow
                self._overflows[rows[at]] = str(overflow)
                continue
            matched += verdict.matched
            if verdict.differences:
                missed += verdict.missed
                surplus += verdict.surplus
                self.misses.append(
                    Miss(rows[at], kind, field, error, expected, predicted, wanted, given, verdict)
                )
            else:
                self.lenient.append((column, at, verdict))
        count_values(
            place, list(compress(column.expected, map(not_, differs))), counts["matched"], counts["unscored"]
        )
        if agreed:
            count_values(place, agreed, counts["matched"], Counter())
        for name, places in (
            ("matched", matched),
            ("missed", missed),
            ("surplus", surplus),
            ("unscored", left_out),
        ):
            counts[name].update(places)

    def _differences(self, column: Column) -> list[bool]:
        differs = list(map(ne, column.expected, column.predicted))
        if not set(map(type, column.expected)) <= {str, NoneType}:
            # Python finds true equal to 1. Two columns that are written alike have no such pair.
            alike = list(map(not_, differs))
            first, second = (
                jsonio.dumps(list(compress(side, alike))) for side in (column.expected, column.predicted)
            )
            if first != second and re.search(b"true|false", first + second):
                return list(map(not_, map(same_as_written, column.expected, column.predicted)))
        return differs

    def _judge_other_keys(self, kind: str | None, rows: list[int], counts: dict[str, Counter[Place]]) -> None:
        """Predicted top-level keys that are not scored fields."""
        root, gold, predictions = self.ruleset.place(kind), self.answers.expected, self.answers.values
        if not root.selects:
            within = map(le, map(dict.keys, take(predictions, rows)), map(dict.keys, take(gold, rows)))
            rows = list(compress(rows, map(not_, within)))
        is_error, unscored = root.rule.extra == "error", []
        scored = None if root.keys is None else root.keys - root.ignored
        for row in rows:
            expected, predicted = gold[row], predictions[row]
            for key in predicted.keys() - (expected.keys() - root.ignored if scored is None else scored):
                place = root.fields[key]
                if predicted[key] is None or (place.reshapes and place.reshape(predicted[key]) is None):
                    continue
                if is_error and key not in expected and key not in root.ignored:
                    given, values = form_of(place, predicted[key]), list[Place]()
                    collect_values(place, given, values)
                    counts["surplus"].update(values)
                    self.extras.append(Miss(row, kind, key, "spurious", None, predicted[key], None, given))
                else:
                    unscored.append(place)
        counts["unscored"].update(unscored)


def _rows_by_type(types: list[str | None]) -> dict[str | None, list[int]]:
    if types.count(types[0]) == len(types):
        return {types[0]: list(range(len(types)))}
    groups: dict[str | None, list[int]] = {}
    for row, kind in enumerate(types):
        groups.setdefault(kind, []).append(row)
    return groups
