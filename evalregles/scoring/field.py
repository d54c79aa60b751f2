"""One field of a batch, scored: a column at once where that can be, else one by one."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import chain, compress
from operator import eq, not_
from types import NoneType
from typing import Any, cast

from msgspec import Struct

from evalregles.base import jsonio
from evalregles.base.jsonio import same_as_written
from evalregles.comparing.columns.bulk import Column, can_count_in_bulk, levels
from evalregles.comparing.columns.counting import Facing, RowCounts, can_count_rows
from evalregles.comparing.columns.sieve import equal_scalars, surely_equal
from evalregles.comparing.compiled import CompiledRule
from evalregles.comparing.lists.weights import TooManyItems
from evalregles.comparing.normalised import are_values, is_value
from evalregles.comparing.normaliser import LeftOut, normalise, normalise_both
from evalregles.comparing.verdict import (
    ITEM_COUNTS,
    Accepted,
    ComparedValue,
    ErrorKind,
    ItemCount,
    Outcome,
    Side,
    Verdict,
    kind_of_error,
    verdict_on,
    wrong_score,
)
from evalregles.inputs.joining.batches import take
from evalregles.rules.model import FieldPath
from evalregles.scoring.columns import FAILED, FieldColumn

FULL_SCORE = 2**60  # scores add up as integers, so that the order of documents cannot change a digit


class FieldError(Struct, gc=False):
    document: int
    kind: ErrorKind
    expected: Any
    predicted: Any
    missed: int
    """How many expected values it does not match."""
    surplus: int
    score: int = 0
    """Out of `FULL_SCORE`."""
    verdict: Verdict | None = None
    """None for two scalars that can earn nothing, and where the rows were only counted."""
    normalised: tuple[Any, Any] | None = None
    """Set with the verdict."""

    def differences(self, rule: CompiledRule) -> list[ComparedValue]:
        if self.verdict:
            return self.verdict.differences
        has_failed = self.kind == "failed"
        if not has_failed and (rule.makes_lists or isinstance(self.expected, list | dict)):
            return verdict_on(rule, self.expected, self.predicted).differences
        expected = None if has_failed and rule.reshape(self.expected) is None else self.expected
        return [
            ComparedValue(
                rule, rule.place, None if has_failed else rule.place, expected, self.predicted, self.kind
            )
        ]


class Unmatched(Struct, gc=False):
    """The rows at one path that are not right."""

    keys: FieldPath = ()
    differences: list[Outcome] = []
    missed: list[int] = []
    """The document of each expected value."""
    surplus: list[int] = []


class RightValues(Struct, omit_defaults=True):
    """The rows of the right values at one path, as columns.

    The predicted ones are None when they are the same.
    """

    path: str
    documents: list[int] = []
    places: list[Any] = []
    expected: list[Any] = []
    predicted_places: list[Any] | None = None
    predicted: list[Any] | None = None

    def add(
        self, place: str | None, expected: Any, predicted: Any, predicted_place: str | None = None
    ) -> None:
        self.places.append(place)
        self.expected.append(expected)
        if self.predicted is not None:
            self.predicted.append(predicted)
        if self.predicted_places is not None:
            self.predicted_places.append(predicted_place)


class ScoredField:
    def __init__(
        self,
        column: FieldColumn,
        keeps_right: bool,
        left_out: list[LeftOut],
        ids: Sequence[str] = (),
        only_counts: bool = False,
    ) -> None:
        """Rulings that are narrowed to one document need the batch's `ids`.

        With `only_counts`, errors may have no `verdict`, and finding their `differences` costs more.
        """
        self._ids, self._only_counts = ids, only_counts
        self.column, self.type, self.name, self.rule = column, column.type, column.field, column.rule
        self.gold_types = set(map(type, column.expected))
        self.is_scalar = self.gold_types.isdisjoint((list, dict)) and not self.rule.makes_lists  # in the gold
        self.errors: list[FieldError] = []
        self.lenient: list[int] = []  # the entries of the column that are right, but not as written
        self.accepted: list[tuple[int, Accepted]] = []
        self.matched: defaultdict[str, list[int]] = defaultdict(list)  # by path, each right value's document
        self.unmatched: defaultdict[str, Unmatched] = defaultdict(Unmatched)  # by path
        self.items: defaultdict[tuple[str, ItemCount], int] = defaultdict(int)
        self.overflows: dict[int, TooManyItems] = {}
        self._keeps_right, self._left_out = keeps_right, left_out
        self._bulk_rows: list[RightValues] = []
        self._other_rows: dict[str, RightValues] = {}
        self._score()

    @cached_property
    def matched_by_document(self) -> Counter[int]:
        return Counter(chain.from_iterable(self.matched.values()))

    @property
    def right_values(self) -> list[RightValues]:
        return [*self._bulk_rows, *self._other_rows.values()]

    def _score(self) -> None:
        """Each step takes the entries of the column that it can settle, and gives back the others."""
        column, rule = self.column, self.rule
        identical = identical_entries(column)
        if not can_count_in_bulk(rule):
            self._score_one_by_one(range(len(identical)), identical, None)
            return
        entries, is_right = list(compress(range(len(identical)), map(not_, identical))), identical[:]
        if entries and self.is_scalar and not rule.has_fuzzy_match:
            entries = self._score_scalars(entries)
        if entries and not self._keeps_right:
            entries = self._sift(entries, is_right)
        if entries and self._only_counts and can_count_rows(rule):
            entries = self._count_rows(entries)
        equal: list[int] = []
        self._score_one_by_one(entries, identical, None if self._keeps_right else equal)
        places = [rule.place] * len(identical) if self._keeps_right else None
        self._count(Column(column.expected, column.documents, places).where(is_right), self._left_out)
        if equal:  # normalising them has already noted what they leave out
            self.lenient += equal
            self._count(Column(take(column.expected, equal), take(column.documents, equal)), [])

    def _facing(self, entries: list[int]) -> Facing:
        expected, predicted, documents = self.column.expected, self.column.predicted, self.column.documents
        return Facing(take(expected, entries), take(predicted, entries), take(documents, entries))

    def _answered(self, entries: list[int]) -> list[int]:
        predicted = self.column.predicted
        return [entry for entry in entries if predicted[entry] is not FAILED]

    def _sift(self, entries: list[int], is_right: list[bool]) -> list[int]:
        """Mark in `is_right` the entries that surely are."""
        if answered := self._answered(entries):
            values = self._facing(answered)
            for entry in compress(answered, surely_equal(self.rule, values.expected, values.predicted)):
                is_right[entry] = True
                self.lenient.append(entry)
        return [entry for entry in entries if not is_right[entry]]

    def _score_scalars(self, entries: list[int]) -> list[int]:
        """A column at once. It gives back the entries whose prediction is a list or an object."""
        rule, values, containers = self.rule, self._facing(entries), []
        types = set(map(type, values.predicted))
        if list in types or dict in types:
            containers = [n for n, value in zip(entries, values.predicted) if type(value) in (list, dict)]
            entries = sorted(set(entries).difference(containers))
            values = self._facing(entries)
        answers, failed = values.predicted, []
        if type(FAILED) in types:
            failed = [n for n, value in enumerate(answers) if value is FAILED]
            answers = [None if value is FAILED else value for value in answers]
        equal = equal_scalars(rule, rule.reshape_all(values.expected), rule.reshape_all(answers))
        for n in failed:
            equal[n] = False
        self.lenient += compress(entries, equal)
        self._add_right_scalars(values.where(equal))
        if not all(equal):
            self._add_wrong_scalars(values.where(map(not_, equal)))
        return containers

    def _add_right_scalars(self, values: Facing) -> None:
        rule, right = self.rule, values.where(are_values(self.rule.reshape_all(values.expected)))
        if right.documents:
            self.matched[rule.name] += right.documents
        if right.documents and self._keeps_right:
            places = [rule.place] * len(right.documents)
            self._bulk_rows.append(
                RightValues(rule.name, right.documents, places, right.expected, None, right.predicted)
            )

    def _add_wrong_scalars(self, wrong: Facing) -> None:
        rule, documents = self.rule, wrong.documents
        answers = [None if value is FAILED else value for value in wrong.predicted]
        wanted, given = rule.reshape_all(wrong.expected), rule.reshape_all(answers)
        kinds: list[Any] = [
            "failed" if written is FAILED else kind_of_error(gold, answer)
            for gold, answer, written in zip(wanted, given, wrong.predicted)
        ]
        missed, surplus = are_values(wanted), are_values(given)
        self.errors += map(FieldError, documents, kinds, wrong.expected, answers, missed, surplus)
        self.unmatched[rule.name] = Unmatched(
            rule.path, kinds, list(compress(documents, missed)), list(compress(documents, surplus))
        )

    def _count_rows(self, entries: list[int]) -> list[int]:
        """A column at once, with no rows. It gives back the entries that could not be counted so."""
        answered = self._answered(entries)
        values = self._facing(answered)
        counts, wrong = RowCounts(self.rule, values), set[int]()
        matched, missed, surplus = Counter[int](), Counter[int](), Counter[int]()
        for rule, counted, documents in counts:
            if counted == "matched":
                self.matched[rule.name] += documents
                matched.update(documents)
            elif counted == "missed":
                self.unmatched[rule.name].missed += documents
                missed.update(documents)
            elif counted == "surplus":
                self.unmatched[rule.name].surplus += documents
                surplus.update(documents)
            elif counted in ITEM_COUNTS:
                self.items[rule.name, counted] += len(documents)
            else:
                self.unmatched[rule.name].keys = rule.path
                self.unmatched[rule.name].differences += [cast(Outcome, counted)] * len(documents)
                wrong.update(documents)
        self._left_out += counts.left_out()
        left = set(entries).difference(answered)
        kinds = map(kind_of_error, *map(self.rule.reshape_all, (values.expected, values.predicted)))
        for entry, n, kind, gold, answer in zip(
            answered, values.documents, kinds, values.expected, values.predicted
        ):
            if n in wrong:
                lost, added = missed.get(n, 0), surplus.get(n, 0)
                score = int(FULL_SCORE * wrong_score(matched[n], lost + added)) if n in matched else 0
                self.errors.append(FieldError(n, kind, gold, answer, lost, added, score))
            elif n in counts.uncounted:
                left.add(entry)
            else:
                self.lenient.append(entry)
        return sorted(left)

    def _score_one_by_one(
        self, entries: Sequence[int], identical: list[bool], equal: list[int] | None
    ) -> None:
        """`equal`, if given, gets the entries that are equal once normalised, to be counted in bulk."""
        column, rule = self.column, self.rule
        for entry in entries:
            document, expected, predicted = (
                column.documents[entry],
                column.expected[entry],
                column.predicted[entry],
            )
            if rule.book and self._ids:
                rule.book.document = self._ids[document]
            if predicted is FAILED:
                wanted, verdict = normalise(rule, expected), Verdict()
                verdict.fail(rule, Side(wanted, expected, rule.place))
                self._add_verdict(
                    FieldError(document, "failed", expected, None, 0, 0, 0, verdict, (wanted, None)), verdict
                )
                continue
            wanted, given = normalise_both(rule, expected, predicted, self._left_out)
            if equal is not None and wanted == given:
                equal.append(entry)
                continue
            verdict = Verdict(self._keeps_right)
            try:
                verdict.compare(rule, Side(wanted, expected, rule.place), Side(given, predicted, rule.place))
            except TooManyItems as overflow:
                self.overflows[document] = overflow
                continue
            kind = kind_of_error(wanted, given)
            error = FieldError(document, kind, expected, predicted, 0, 0, 0, verdict, (wanted, given))
            self._add_verdict(error, verdict)
            if not verdict.differences and not identical[entry]:
                self.lenient.append(entry)

    def _add_verdict(self, error: FieldError, verdict: Verdict) -> None:
        """`error` is kept only if the verdict has differences."""
        document = error.document
        for name in verdict.matched:
            self.matched[name].append(document)
        for count in verdict.items:
            self.items[count] += 1
        for accepted in verdict.accepted:
            self.accepted.append((document, accepted))
        for row in verdict.right:
            if (rows := self._other_rows.get(row.rule.name)) is None:
                rows = self._other_rows[row.rule.name] = RightValues(row.rule.name, [], [], [], [], [])
            rows.documents.append(document)
            rows.add(row.place, row.expected, row.predicted, row.predicted_place)
        for row in verdict.differences:
            path = self.unmatched[row.rule.name]
            path.keys = row.rule.path
            path.differences.append(row.verdict)
            if row.is_missed:
                error.missed += 1
                path.missed.append(document)
            if row.is_surplus:
                error.surplus += 1
                path.surplus.append(document)
        if verdict.differences:
            error.score = int(FULL_SCORE * verdict.score_with(error.missed + error.surplus))
            self.errors.append(error)

    def _count(self, right: Column, left_out: list[LeftOut]) -> None:
        for level in levels(self.rule, right) if right.values else ():
            path, scalars = level.rule.name, level.scalars
            if scalars.values:
                self.matched[path] += scalars.documents
            if scalars.places:
                self._bulk_rows.append(RightValues(path, scalars.documents, scalars.places, scalars.values))
            for count in ITEM_COUNTS if level.rule.is_item and level.objects else ():
                self.items[path, count] += len(level.objects)
            for key, values in level.left_out.items():
                left_out += [LeftOut(level.rule, key, value) for value in values if value is not None]


def count_written_values(value: Any) -> int:
    if isinstance(value, list | dict):
        return sum(map(count_written_values, value.values() if isinstance(value, dict) else value))
    return is_value(value)


def identical_entries(column: FieldColumn) -> list[bool]:
    """`==`, except that true is not 1."""
    sides = column.expected, column.predicted
    identical, gold_types = list(map(eq, *sides)), set(map(type, column.expected))
    if gold_types <= {str, NoneType}:
        return identical
    if gold_types.isdisjoint((list, dict)):
        has_booleans = bool in gold_types or bool in map(type, column.predicted)
    else:  # two columns that are written alike have no such pair
        first, second = (jsonio.dumps(list(compress(side, identical))) for side in sides)
        has_booleans = first != second and re.search(b"true|false", first + second) is not None
    return list(map(same_as_written, *sides)) if has_booleans else identical
