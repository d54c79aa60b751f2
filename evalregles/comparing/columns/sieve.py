"""Which pairs of two columns are equal, found a column at a time."""

from collections.abc import Hashable
from itertools import accumulate, chain, compress
from operator import eq, not_
from typing import Any

from evalregles.comparing.columns.objects import MOST_KEYS, values_at
from evalregles.comparing.compiled import CompiledRule
from evalregles.comparing.normaliser import normalise_scalars
from evalregles.rules.model import ANY

TRIED_FIRST = 12


def surely_equal(rule: CompiledRule, expected: list[Any], predicted: list[Any]) -> list[bool]:
    """When in doubt, it says no."""
    if rule.has_rulings or any(
        use.takes[list] or use.takes[dict] for _, inner in rule.settings.walk() for use in inner.accept
    ):
        return [False] * len(expected)
    # Where nearly everything is wrong, it would only add to the work.
    if len(expected) > 4 * TRIED_FIRST and not any(
        surely_equal(rule, expected[:TRIED_FIRST], predicted[:TRIED_FIRST])
    ):
        return [False] * len(expected)
    keys = _keys(rule, expected + predicted)
    return list(map(eq, keys, keys[len(expected) :]))


def equal_scalars(rule: CompiledRule, expected: list[Any], predicted: list[Any]) -> list[bool]:
    """Whether they are equal once normalised, with no doubt left. Both columns are reshaped."""
    types = set(map(type, chain(expected, predicted)))
    if types == {str}:
        return rule.chain.equal_texts(expected, predicted)
    are_texts = [type(first) is type(second) is str for first, second in zip(expected, predicted)]
    if str not in types or not any(are_texts):
        return list(map(eq, normalise_scalars(rule, expected), normalise_scalars(rule, predicted)))
    texts, others = (
        iter(equal_scalars(rule, list(compress(expected, flags)), list(compress(predicted, flags))))
        for flags in (are_texts, list(map(not_, are_texts)))
    )
    return [next(texts) if is_text else next(others) for is_text in are_texts]


def _keys(rule: CompiledRule, values: list[Any]) -> list[Hashable]:
    """Two values that get one key are equal once normalised."""
    values = rule.reshape_all(values)
    types = set(map(type, values))
    if types.isdisjoint((list, dict)):
        return normalise_scalars(rule, values, rule.chain.keys_of_texts)
    keys: list[Hashable] = [None] * len(values)
    for value_type, keys_of in ((list, _keys_of_lists), (dict, _keys_of_objects)):
        if types == {value_type}:
            return keys_of(rule, values)
        positions = [n for n, value in enumerate(values) if type(value) is value_type]
        for n, key in zip(positions, keys_of(rule, [values[n] for n in positions]) if positions else ()):
            keys[n] = value_type, key
    scalars = (n for n, value in enumerate(values) if value is not None and type(value) not in (list, dict))
    for n in scalars:
        keys[n] = rule.chain.apply(values[n])
    return keys


def _keys_of_lists(rule: CompiledRule, lists: list[list[Any]]) -> list[Hashable]:
    items, ends = tuple(_keys(rule.item, list(chain.from_iterable(lists)))), list(accumulate(map(len, lists)))
    groups = [items[start:end] for start, end in zip([0, *ends], ends)]
    if rule.mode != "set":
        return [*groups]
    # A set would lose repeats, so a list that has some keeps its order.
    return [key if len(key) == len(group) else group for key, group in zip(map(frozenset, groups), groups)]


def _keys_of_objects(rule: CompiledRule, objects: list[dict[str, Any]]) -> list[Hashable]:
    names = set().union(*objects)
    if rule.is_map or ANY in names or not 0 < len(names) <= MOST_KEYS or not all(map(rule.scores, names)):
        return [object() for _ in objects]
    return list(zip(*map(_keys, map(rule.fields.__getitem__, names), values_at(names, objects))))
