"""What two normalised values would earn if they faced each other, without saying where they differ."""

from typing import Any

from evalregles.base.language import say
from evalregles.comparing.compiled import CompiledRule
from evalregles.comparing.lists.pairing import pair_items
from evalregles.comparing.lists.weights import CREDIT, Gain, TooManyItems
from evalregles.comparing.normalised import (
    CONTAINERS,
    LISTS,
    OBJECTS,
    AnyOf,
    OrderedList,
    count_values,
    holds_alternatives,
    is_value,
)
from evalregles.comparing.normaliser import normalise_both
from evalregles.rules.model import ANY

NOTHING: Gain = 0, False
FEW_ALTERNATIVES = 100
MOST_PROJECTED = 1_000_000  # beyond a few alternatives: their number, times the size of the prediction


def is_right(rule: CompiledRule, expected: Any, predicted: Any) -> bool:
    """The verdict on two values as written."""
    wanted, given = normalise_both(rule, expected, predicted, [])
    if wanted == given:
        return True
    return (rule.has_fuzzy_match or holds_alternatives(wanted)) and pair_gain(rule, wanted, given)[1]


def pair_gain(rule: CompiledRule, expected: Any, predicted: Any) -> Gain:
    if type(expected) not in CONTAINERS:
        if expected == predicted or (rule.has_fuzzy_match and rule.accepts(expected, predicted)):
            return is_value(expected), True
        return (CREDIT * rule.credit_of(expected, predicted), False) if rule.credit else NOTHING
    if type(expected) in OBJECTS and type(predicted) in OBJECTS:
        fields, gain, right = rule.fields, 0.0, True
        for key, value in expected.items():
            if rule.has_fuzzy_match or type(value) in CONTAINERS:
                inner_gain, inner_right = pair_gain(fields[key], value, predicted.get(key))
                gain, right = gain + inner_gain, right and inner_right
            elif value == predicted.get(key):
                gain += is_value(value)
            else:
                right = False
        if right and (added := predicted.keys() - expected.keys()):
            right = rule.has_rulings and all(fields[key].accepts(None, predicted[key]) for key in added)
        return gain, right
    if type(expected) in LISTS and type(predicted) in LISTS:
        return _list_gain(rule, expected, predicted)
    if type(expected) is AnyOf and expected == predicted:
        return count_values(expected), True
    return best_alternative(rule, expected, predicted)[1] if type(expected) is AnyOf else NOTHING


def best_alternative(rule: CompiledRule, expected: AnyOf, predicted: Any) -> tuple[int, Gain]:
    can_face = [_can_face(value, predicted) for value in expected[ANY]]
    if expected.projections and type(predicted) in CONTAINERS and (count := sum(can_face)) > FEW_ALTERNATIVES:
        _check_projections(rule, count, _size(predicted.written))
    gains = (
        pair_gain(rule, value, expected.facing(number, predicted)) if can_face[number] else NOTHING
        for number, value in enumerate(expected[ANY])
    )
    return max(enumerate(gains), key=lambda numbered: numbered[1][::-1])


def _can_face(expected: Any, predicted: Any) -> bool:
    """Each alternative normalises the prediction again, which one of another shape is spared."""
    if type(expected) in OBJECTS:
        return type(predicted) in OBJECTS
    return type(expected) not in LISTS or type(predicted) in LISTS


def _check_projections(rule: CompiledRule, alternatives: int, size: int) -> None:
    if alternatives * size > MOST_PROJECTED:
        template = "{path} has {n} values to try on {other_n} alternatives, and the limit is {total} tries"
        raise TooManyItems(say(template, path=rule.name, n=size, other_n=alternatives, total=MOST_PROJECTED))


def _size(written: Any) -> int:
    if not isinstance(written, list | dict):
        return 1
    return sum(map(_size, written.values() if isinstance(written, dict) else written)) or 1


def _list_gain(rule: CompiledRule, expected: OrderedList, predicted: OrderedList) -> Gain:
    if not expected or not predicted:
        return 0, not expected and not predicted
    if rule.mode == "exact":
        gains = [pair_gain(rule.item, item, other) for item, other in zip(expected, predicted)]
        is_whole = len(expected) == len(predicted) and all(right for _, right in gains)
        return (sum(gain for gain, _ in gains), True) if is_whole else NOTHING
    pairing = pair_items(rule, expected, predicted, pair_gain, by_likeness=False)
    gain = pairing.gain
    for row, _ in pairing.equal:
        gain += count_values(expected[row])
    return gain, pairing.is_right
