"""Comparing two values: where they differ, and which of their scalars match."""

from typing import Any

from msgspec import Struct

from evalregles.base.paths import KeyPath
from evalregles.comparing.forms import (
    ANY,
    CONTAINERS,
    AnyOf,
    Row,
    collect_values,
    forms_of,
    holds_alternatives,
)
from evalregles.comparing.pairing import pair_items
from evalregles.comparing.place import Place
from evalregles.comparing.worth import worth

BEST_WRONG_SCORE = 0.999999
SHALLOW = 3


class Spot(Struct, gc=False):
    """One place inside two values. A side that has no item there has no path."""

    place: Place
    expected_at: KeyPath | None
    predicted_at: KeyPath | None
    expected: Any
    predicted: Any

    def __str__(self) -> str:
        """`actions[0].echeance`. An item that only the prediction has takes its number from there."""
        path = self.predicted_at if self.expected_at is None else self.expected_at
        text, previous = "", None
        for key in path or ():
            if ANY not in (key, previous):
                text += f"[{key}]" if type(key) is int else f".{key}"
            previous = key
        return text[1:]


class Verdict:
    """Right when `differences` is empty. The three lists of places count values."""

    __slots__ = ("credit", "differences", "gains", "matched", "missed", "near", "surplus")

    def __init__(self, gains: dict[tuple[int, int], tuple[float, bool]] | None = None) -> None:
        self.differences: list[Spot] = []
        self.near: list[Spot] = []  # accepted through `tolerance` or `threshold`
        self.matched: list[Place] = []
        self.missed: list[Place] = []
        self.surplus: list[Place] = []
        self.credit = 0.0  # earned by values that do not match
        self.gains = gains

    @property
    def score(self) -> float:
        if not self.differences:
            return 1.0
        earned = 2 * (len(self.matched) + self.credit)
        values = 2 * len(self.matched) + len(self.missed) + len(self.surplus)
        return min(earned / values, BEST_WRONG_SCORE) if earned else 0.0

    def explore(self, place: Place, expected: Any, predicted: Any, left: KeyPath, right: KeyPath) -> None:
        """Record how two forms compare; `left` and `right` are their paths."""
        kind = type(expected)
        if kind not in CONTAINERS and type(predicted) not in CONTAINERS:
            self._scalars(place, expected, predicted, left, right)
        elif kind is dict and type(predicted) is dict:
            fields = place.fields
            for key, value in expected.items():
                other = predicted.get(key)
                if type(value) not in CONTAINERS and value == other:
                    self.matched.append(fields[key])
                else:
                    self.explore(fields[key], value, other, (*left, key), (*right, key))
            for key, other in predicted.items():
                if key not in expected:
                    self._unrelated(Spot(fields[key], (*left, key), (*right, key), None, other))
        elif isinstance(expected, Row) and isinstance(predicted, Row):
            compare_lists = self._exact_lists if place.mode == "exact" else self._lists
            compare_lists(place, expected, predicted, left, right)
        elif kind is AnyOf and expected == predicted:
            collect_values(place, expected, self.matched)
        elif kind is AnyOf:
            self._alternatives(place, expected, predicted, left, right)
        else:
            self._unrelated(Spot(place, left, right, expected, predicted))

    def _scalars(self, place: Place, expected: Any, predicted: Any, left: KeyPath, right: KeyPath) -> None:
        if expected == predicted:
            if expected is not None:
                self.matched.append(place)
            return
        spot = Spot(place, left, right, expected, predicted)
        if place.grades:
            if place.accepts(expected, predicted):
                self.matched.append(place)
                self.near.append(spot)
                return
            self.credit += place.credit(expected, predicted)
        self.differences.append(spot)
        if expected is not None:
            self.missed.append(place)
        if predicted is not None:
            self.surplus.append(place)

    def _alternatives(
        self, place: Place, expected: AnyOf, predicted: Any, left: KeyPath, right: KeyPath
    ) -> None:
        trials = []
        for number, (alternative, foreign) in enumerate(zip(expected[ANY], expected.foreign_keys)):
            given = predicted
            if foreign and type(predicted) is dict:
                given = {key: value for key, value in predicted.items() if key not in foreign}
            trials.append(Verdict(self._memory()))
            trials[-1].explore(place, alternative, given, (*left, ANY, number), right)
        self._absorb(max(trials, key=lambda trial: (not trial.differences, len(trial.matched), trial.credit)))

    def _unrelated(self, spot: Spot) -> None:
        self.differences.append(spot)
        collect_values(spot.place, spot.expected, self.missed)
        collect_values(spot.place, spot.predicted, self.surplus)

    def _lists(self, place: Place, expected: Row, predicted: Row, left: KeyPath, right: KeyPath) -> None:
        item = place.item
        equal, pairs = pair_items(place, expected, predicted, self._weigh)
        for value in equal:
            collect_values(item, value, self.matched)
        written, given = (
            expected.positions or range(len(expected)),
            predicted.positions or range(len(predicted)),
        )
        for i, j in pairs:
            if j < 0:
                self._unrelated(Spot(item, (*left, written[i]), None, expected[i], None))
            elif i < 0:
                self._unrelated(Spot(item, None, (*right, given[j]), None, predicted[j]))
            else:
                self.explore(item, expected[i], predicted[j], (*left, written[i]), (*right, given[j]))

    def _exact_lists(
        self, place: Place, expected: Row, predicted: Row, left: KeyPath, right: KeyPath
    ) -> None:
        if len(expected) != len(predicted):
            self._unrelated(Spot(place, left, right, expected, predicted))
            return
        trial = Verdict(self._memory())
        written, given = (
            expected.positions or range(len(expected)),
            predicted.positions or range(len(predicted)),
        )
        for i, j, value, other in zip(written, given, expected, predicted):
            trial.explore(place.item, value, other, (*left, i), (*right, j))
        if trial.differences:
            trial.missed += trial.matched
            trial.surplus += trial.matched
            trial.matched, trial.credit = [], 0.0
        self._absorb(trial)

    def _weigh(self, place: Place, expected: Any, predicted: Any) -> tuple[float, bool]:
        """What pairing two forms would be worth, and whether the pair would be right."""
        if type(expected) is dict is type(predicted) and not place.grades and _is_flat(expected):
            return len(expected.items() & predicted.items()), expected == predicted
        memory, key = self._memory(), (id(expected), id(predicted))
        if key in memory:
            return memory[key]
        trial = Verdict(memory)
        trial.explore(place, expected, predicted, (), ())
        result = worth(len(trial.matched), trial.credit), not trial.differences
        # A chosen pair is explored again, so without this, each level of nesting would double the work.
        if place.depth > SHALLOW and type(expected) in CONTAINERS and type(predicted) in CONTAINERS:
            memory[key] = result
        return result

    def _memory(self) -> dict[tuple[int, int], tuple[float, bool]]:
        if self.gains is None:
            self.gains = {}
        return self.gains

    def _absorb(self, other: "Verdict") -> None:
        self.differences += other.differences
        self.near += other.near
        self.matched += other.matched
        self.missed += other.missed
        self.surplus += other.surplus
        self.credit += other.credit


def _is_flat(form: dict[str, Any]) -> bool:
    return CONTAINERS.isdisjoint(map(type, form.values()))


def verdict_on(place: Place, wanted: Any, given: Any) -> Verdict:
    """The verdict on two forms."""
    verdict = Verdict()
    verdict.explore(place, wanted, given, place.path, place.path)
    return verdict


def examine(place: Place, expected: Any, predicted: Any) -> Verdict:
    """The verdict on two values as written."""
    return verdict_on(place, *forms_of(place, expected, predicted, []))


def is_right(place: Place, expected: Any, predicted: Any) -> bool:
    wanted, given = forms_of(place, expected, predicted, [])
    if wanted == given:
        return True
    return (place.grades or holds_alternatives(wanted)) and not verdict_on(place, wanted, given).differences


def written_at(place: Place, value: Any, path: KeyPath | None) -> Any:
    """What a spot holds as written, given the whole value of `place`."""
    if path is None:
        return None
    previous = None
    for key in path[len(place.path) :]:
        if type(value) is str:
            value = place.reshape(value)
        if not isinstance(value, dict | list):
            return None
        value = value.get(key) if isinstance(value, dict) else value[int(key)]
        if ANY not in (key, previous):
            place = place.item if isinstance(key, int) else place.fields[key]
        previous = key
    return value
