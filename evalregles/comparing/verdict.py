"""Two normalised values to rows: one for each scalar that is compared."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import zip_longest
from typing import Any, Literal

from msgspec import Struct, structs

from evalregles.comparing.compiled import CompiledRule
from evalregles.comparing.gain import best_alternative, pair_gain
from evalregles.comparing.lists.pairing import pair_items
from evalregles.comparing.normalised import (
    CONTAINERS,
    LISTS,
    OBJECTS,
    AnyOf,
    NormalisedMap,
    NormalisedObject,
    Spelt,
    entry_place,
    is_value,
)
from evalregles.comparing.normaliser import normalise_both
from evalregles.rules.model import ANY

BEST_WRONG_SCORE = 0.999999

ErrorKind = Literal["wrong", "missing", "spurious", "failed"]
Outcome = Literal["right", ErrorKind]
ItemCount = Literal["right", "paired", "expected", "predicted"]
ITEM_COUNTS: tuple[ItemCount, ...] = ("expected", "predicted", "paired", "right")


class ComparedValue(Struct, gc=False):
    """Two scalars as written. An empty list or object stands for itself where it is the difference."""

    rule: CompiledRule
    place: str | None
    predicted_place: str | None
    expected: Any
    predicted: Any
    verdict: Outcome

    @property
    def is_missed(self) -> bool:
        """Whether a difference costs recall."""
        return self.verdict != "spurious" and is_value(self.expected)

    @property
    def is_surplus(self) -> bool:
        """Whether a difference costs precision."""
        return self.verdict != "missing" and is_value(self.predicted)


class Accepted(Struct, gc=False):
    """A pair that an acceptor let through."""

    value: ComparedValue
    through: str
    slack: float


class Side(Struct, gc=False):
    """A normalised value, with how and where it was written."""

    value: Any
    written: Any
    place: str | None

    def item(self, number: int) -> "Side":
        position = self.value.positions[number]
        return Side(self.value[number], self.value.written[position], f"{self.place}[{position}]")

    def field(self, key: str) -> "Side":
        fields = self.value
        if type(fields) is not NormalisedMap:
            return Side(fields.get(key), fields.written.get(key), f"{self.place}.{key}")
        if (name := fields.written_keys.get(key)) is None:
            return NOWHERE
        return Side(fields[key], fields.written[name], entry_place(self.place, name))

    def alternative(self, number: int) -> "Side":
        return Side(self.value[ANY][number], self.value.written[ANY][number], self.place)


NOWHERE = Side(None, None, None)


class Verdict:
    """Right when `differences` is empty. Right values get a row only with `keeps_right`."""

    __slots__ = ("accepted", "credit", "differences", "items", "keeps_right", "matched", "places", "right")

    def __init__(self, keeps_right: bool = False) -> None:
        self.keeps_right = keeps_right
        self.differences: list[ComparedValue] = []
        self.right: list[ComparedValue] = []
        self.matched: list[str] = []  # the path of each right value
        self.places: list[str] = []  # where the two differ: a value, or a whole item
        self.items: list[tuple[str, ItemCount]] = []  # for the objects in lists, by path
        self.accepted: list[Accepted] = []
        self.credit = 0.0  # earned by values that do not match

    @property
    def score(self) -> float:
        return self.score_with(sum(row.is_missed + row.is_surplus for row in self.differences))

    def score_with(self, unmatched: int) -> float:
        """`unmatched` counts the values of the differences."""
        return wrong_score(len(self.matched), unmatched, self.credit) if self.differences else 1.0

    def compare(self, rule: CompiledRule, expected: Side, predicted: Side) -> None:
        wanted, given = type(expected.value), type(predicted.value)
        if rule.keeps_written:
            expected, predicted = _as_spelt(expected), _as_spelt(predicted)
            if not CONTAINERS.isdisjoint((wanted, given)) and self._follows_a_ruling(
                rule, expected, predicted
            ):
                return
        if wanted not in CONTAINERS and given not in CONTAINERS:
            self._scalars(rule, expected, predicted)
        elif wanted in OBJECTS and given in OBJECTS:
            self._objects(rule, expected, predicted)
        elif wanted in LISTS and given in LISTS:
            (self._exact_lists if rule.mode == "exact" else self._lists)(rule, expected, predicted)
        elif wanted is AnyOf and expected.value == predicted.value:
            self.compare(rule, expected.alternative(0), predicted.alternative(0))
        elif wanted is AnyOf:
            number, _ = best_alternative(rule, expected.value, predicted.value)
            facing = Side(expected.value.facing(number, predicted.value), predicted.written, predicted.place)
            self.compare(rule, expected.alternative(number), facing)
        else:
            self._unrelated(rule, expected, predicted)

    def _follows_a_ruling(self, rule: CompiledRule, expected: Side, predicted: Side) -> bool:
        """On a whole list or object, or on an item that faces nothing."""
        verdict = (
            rule.rulings.verdict(expected.written, predicted.written)
            if rule.rulings and expected is not predicted
            else None
        )
        if verdict == "same" and expected is not NOWHERE:
            self.compare(rule, expected, expected)
        elif verdict == "different":
            self._unrelated(rule, expected, predicted)
        return verdict is not None

    def fail(self, rule: CompiledRule, expected: Side) -> None:
        """The field of a document that has no usable prediction."""
        self._unrelated(rule, expected, NOWHERE)
        for row in self.differences:
            row.verdict = "failed"

    def _scalars(self, rule: CompiledRule, expected: Side, predicted: Side) -> None:
        wanted, given = expected.value, predicted.value
        if wanted != given:
            is_settled = rule.ruling_or_chain(wanted, given) if rule.keeps_written else None
            acceptor = rule.acceptor_of(wanted, given) if rule.acceptors and is_settled is None else None
            if acceptor:
                slack = acceptor.slack(*rule.as_read_by(acceptor, wanted, given))
                self.accepted.append(Accepted(_row(rule, expected, predicted, "right"), acceptor.key, slack))
            elif not is_settled:
                self.credit += rule.credit_of(wanted, given) if rule.credit and is_settled is None else 0
                self._differ(rule, expected, predicted)
                return
        if wanted is not None and is_value(expected.written):
            self.matched.append(rule.name)
            if self.keeps_right:
                self.right.append(_row(rule, expected, predicted, "right"))

    def _differ(self, rule: CompiledRule, expected: Side, predicted: Side) -> None:
        self.differences.append(
            _row(rule, expected, predicted, kind_of_error(expected.value, predicted.value))
        )
        self.places.append(expected.place or predicted.place or "")

    def _objects(self, rule: CompiledRule, expected: Side, predicted: Side) -> None:
        fields, wanted, given = rule.fields, expected.value, predicted.value
        only_counts = not self.keeps_right and type(wanted) is NormalisedObject
        for key, value in wanted.items():
            if only_counts and type(value) not in CONTAINERS and value == given.get(key):
                if is_value(value if type(value) is Spelt else wanted.written[key]):
                    self.matched.append(fields[key].name)
            else:
                self.compare(fields[key], expected.field(key), predicted.field(key))
        for key in given:
            if key not in wanted:
                self.compare(fields[key], expected.field(key), predicted.field(key))

    def _lists(self, rule: CompiledRule, expected: Side, predicted: Side) -> None:
        pairing = pair_items(rule, expected.value, predicted.value, pair_gain, by_likeness=True)
        faced: list[Any] = pairing.others + [(row, None) for row in pairing.missing]
        if self.keeps_right:
            faced += pairing.equal
        else:
            items = expected.value
            for row, _ in pairing.equal:
                self._count_right(rule.item, items[row], items.written[items.positions[row]])
        for row, column in sorted(faced) + [(None, column) for column in pairing.spurious]:
            self._items(rule.item, _item(expected, row), _item(predicted, column))

    def _count_right(self, rule: CompiledRule, value: Any, written: Any) -> None:
        """An item that has its equal on the other side, when no row is wanted."""
        if type(value) not in CONTAINERS:
            if value is not None and is_value(value if type(value) is Spelt else written):
                self.matched.append(rule.name)
        elif type(value) is NormalisedObject:
            self.items += _all_counts(rule.name) if rule.is_item else ()
            for key, inner in value.items():
                self._count_right(rule.fields[key], inner, value.written[key])
        else:
            side = Side(value, written, "")
            (self._items if rule.is_item else self.compare)(rule, side, side)

    def _exact_lists(self, rule: CompiledRule, expected: Side, predicted: Side) -> None:
        """When one item is wrong, so are all the others."""
        inner = Verdict(keeps_right=True)
        for row, column in zip_longest(range(len(expected.value)), range(len(predicted.value))):
            inner._items(rule.item, _item(expected, row), _item(predicted, column))
        self.accepted += inner.accepted
        if not inner.differences:
            self.matched += inner.matched
            self.right += inner.right if self.keeps_right else []
            self.items += inner.items
            return
        self.differences += inner.differences
        self.differences += [structs.replace(row, verdict="wrong") for row in inner.right]
        self.places += inner.places if len(expected.value) == len(predicted.value) else [expected.place or ""]
        self.items += [count for count in inner.items if count[1] != "right"]

    def _items(self, rule: CompiledRule, expected: Side, predicted: Side) -> None:
        if expected is NOWHERE or predicted is NOWHERE:
            if not (rule.keeps_written and self._follows_a_ruling(rule, expected, predicted)):
                self._unrelated(rule, expected, predicted)
            return
        differences = len(self.differences)
        self.compare(rule, expected, predicted)
        if _is_object(expected.value) and _is_object(predicted.value):
            self.items += _all_counts(rule.name)[: None if len(self.differences) == differences else -1]

    def _unrelated(self, rule: CompiledRule, expected: Side, predicted: Side) -> None:
        """Two things of different shapes, or one that faces nothing."""
        expected, predicted = _as_spelt(expected), _as_spelt(predicted)
        missing = list(self._values_inside(rule, expected, "expected"))
        spurious = list(self._values_inside(rule, predicted, "predicted"))
        if not missing and not spurious:
            row = _row(rule, _whole(expected), _whole(predicted), "wrong")
            if predicted is NOWHERE or (predicted.value is None and expected is not NOWHERE):
                row.verdict = "missing"
            elif expected.value is None:
                row.verdict = "spurious"
            if expected.value is None and row.verdict == "missing":
                row.expected = None  # or a text that `nulls` lists would read as a value
            if predicted.value is None and row.verdict == "spurious":
                row.predicted = None
            self.differences.append(row)
        else:
            if not missing and expected.value is not None:
                missing = [(rule, _whole(expected))]
            if not spurious and predicted.value is not None:
                spurious = [(rule, _whole(predicted))]
            self.differences += [_row(inner, side, NOWHERE, "missing") for inner, side in missing]
            self.differences += [_row(inner, NOWHERE, side, "spurious") for inner, side in spurious]
        self.places.append(expected.place or predicted.place or "")

    def _values_inside(
        self, rule: CompiledRule, side: Side, count: ItemCount, is_inside: bool = False
    ) -> Iterator[tuple[CompiledRule, Side]]:
        value, side = side.value, _as_spelt(side)
        if type(value) in OBJECTS:
            if rule.is_item:
                self.items.append((rule.name, count))
            for key in value:
                yield from self._values_inside(rule.fields[key], side.field(key), count, True)
        elif type(value) in LISTS:
            for number in range(len(value)):
                yield from self._values_inside(rule.item, side.item(number), count, True)
        elif type(value) is AnyOf:
            yield from self._values_inside(rule, side.alternative(0), count, True)
        elif is_inside and value is not None and is_value(side.written):
            yield rule, side


def wrong_score(matched: int, unmatched: int, credit: float = 0.0) -> float:
    """Of a field that has a difference: the F1 of its values."""
    values = 2 * matched + unmatched
    return min(2 * (matched + credit) / values, BEST_WRONG_SCORE) if values else 0.0


def kind_of_error(expected: Any, predicted: Any) -> ErrorKind:
    """Of two normalised values that differ."""
    return "spurious" if expected is None else "missing" if predicted is None else "wrong"


def verdict_on(rule: CompiledRule, expected: Any, predicted: Any, keeps_right: bool = False) -> Verdict:
    """The verdict on two values as written."""
    wanted, given = normalise_both(rule, expected, predicted, [])
    verdict = Verdict(keeps_right)
    verdict.compare(rule, Side(wanted, expected, rule.place), Side(given, predicted, rule.place))
    return verdict


def _row(rule: CompiledRule, expected: Side, predicted: Side, verdict: Outcome) -> ComparedValue:
    return ComparedValue(rule, expected.place, predicted.place, expected.written, predicted.written, verdict)


def _as_spelt(side: Side) -> Side:
    """With a list that a matcher takes whole marked as the one value that it is."""
    is_whole = type(side.value) is Spelt and side.value.written is not side.written
    return Side(side.value, side.value.written, side.place) if is_whole else side


def _whole(side: Side) -> Side:
    """A text that `split` cut is shown as its pieces."""
    return Side(side.value, side.value.written, side.place) if type(side.value) in CONTAINERS else side


def _item(items: Side, number: int | None) -> Side:
    return NOWHERE if number is None else items.item(number)


def _is_object(value: Any) -> bool:
    return type(value) in OBJECTS or (type(value) is AnyOf and all(map(_is_object, value[ANY])))


@lru_cache(maxsize=1024)
def _all_counts(path: str) -> list[tuple[str, ItemCount]]:
    return [(path, count) for count in ITEM_COUNTS]
