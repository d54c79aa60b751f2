"""From values as written to normalised ones. A prediction is projected on the keys in play."""

from collections.abc import Callable, Hashable, Set
from functools import partial
from types import NoneType
from typing import Any, NamedTuple

from evalregles.comparing.compiled import CompiledRule
from evalregles.comparing.normalised import (
    WHOLES,
    AnyOf,
    NormalisedMap,
    NormalisedObject,
    OrderedList,
    Spelt,
    UnorderedList,
    frozen_by_chain,
    sort_key,
)
from evalregles.rules.model import ANY, EVERY_KEY, FieldPath, has_alternatives

NUMBERS = (int, float)


class LeftOut(NamedTuple):
    """A predicted key that is not scored, and its value as written."""

    rule: CompiledRule
    key: str
    value: Any


class ValueNormaliser:
    """Normalises one expected value, then its prediction. Each alternative of `$any` gets its own."""

    __slots__ = ("alternative_keys", "gold_keys", "is_prediction", "left_out", "outer")

    def __init__(self, left_out: list[LeftOut], outer: "ValueNormaliser | None" = None) -> None:
        self.left_out, self.outer, self.is_prediction = left_out, outer, False
        self.gold_keys: dict[FieldPath, set[str]] = {}
        self.alternative_keys: dict[FieldPath, set[str]] = {}

    def normalise(self, rule: CompiledRule, value: Any) -> Any:
        if rule.reshapes:
            value = rule.reshape(value)
        if rule.keeps_written and value is not None and type(value) is not dict and type(value) is not list:
            return _spelt(rule, value)
        if type(value) is str:
            return rule.chain.apply_to_text(value)
        if type(value) is dict:
            return self._object(rule, value)
        if type(value) is list:
            return self._list(rule, value)
        return None if value is None else rule.chain.apply(value)

    def _list(self, rule: CompiledRule, written: list[Any]) -> OrderedList | None:
        item_rule, items = rule.item, UnorderedList() if rule.mode == "set" else OrderedList()
        of_text = rule.chain.apply_to_text if rule.is_plain else None
        for item in written:
            items.append(of_text(item) if type(item) is str and of_text else self.normalise(item_rule, item))
        items.written, items.positions = written, range(len(written))
        if rule.unique or (rule.drops_null_items and None in items):
            items.positions = _positions_kept(rule, items)
            items[:] = [items[position] for position in items.positions]
        return None if not items and [] in rule.other_nulls else items

    def _object(self, rule: CompiledRule, written: dict[str, Any]) -> Any:
        if ANY in written and has_alternatives(written):
            return self._alternatives(rule, written)
        if rule.is_map:
            return self._map(rule, written)
        scored = written
        if self.is_prediction:
            in_play = self._keys_in_play(rule) if rule.gold_keys is None or self.outer else rule.gold_keys
            if rule.selects_keys or (in_play and not written.keys() <= in_play):
                scored = self._projected(rule, written, in_play)
        else:
            if rule.gold_keys is None or self.outer:
                self.gold_keys.setdefault(rule.path, set()).update(written)
            if rule.selects_keys:
                scored = {key: value for key, value in written.items() if rule.scores(key)}
        fields, result = rule.fields, NormalisedObject()
        for key, value in scored.items():
            inner = fields[key]
            if type(value) is str and inner.is_plain:
                result[key] = inner.chain.apply_to_text(value)
            elif (type(value) in NUMBERS and inner.chain.keeps_numbers and inner.is_plain) or (
                value := self.normalise(inner, value)
            ) is not None:
                result[key] = value
        result.written = written
        return None if not result and {} in rule.other_nulls else result

    def _map(self, rule: CompiledRule, written: dict[str, Any]) -> NormalisedMap | None:
        entries: dict[str, list[tuple[str, Any]]] = {}
        for key, value in written.items():
            if (value := self.normalise(rule.fields[EVERY_KEY], value)) is not None:
                entries.setdefault(str(rule.chain.apply_to_text(key)), []).append((key, value))
        result = NormalisedMap()
        result.written, result.written_keys = written, {}
        for name, spellings in entries.items():
            # Two spellings of one key are two entries.
            if len(spellings) > 1:
                spellings.sort(key=lambda entry: sort_key(entry[1]))
            for number, (key, value) in enumerate(spellings):
                unique_name = name + "\0" * number
                result[unique_name], result.written_keys[unique_name] = value, key
        return None if not result and {} in rule.other_nulls else result

    def _alternatives(self, rule: CompiledRule, written: dict[str, list[Any]]) -> AnyOf:
        normalisers = [self if self.is_prediction else ValueNormaliser([], self) for _ in written[ANY]]
        result = AnyOf({ANY: [n.normalise(rule, value) for n, value in zip(normalisers, written[ANY])]})
        result.written, result.projections = written, None
        if self.is_prediction:
            return result
        for inner in normalisers:
            inner.is_prediction = True
            for path, keys in (*inner.gold_keys.items(), *inner.alternative_keys.items()):
                self.alternative_keys.setdefault(path, set()).update(keys)
        if any(inner.gold_keys for inner in normalisers):
            result.projections = [partial(inner.normalise, rule) for inner in normalisers]
        return result

    def _keys_in_play(self, rule: CompiledRule) -> Set[str]:
        return self._keys_outside_alternatives(rule).union(self.alternative_keys.get(rule.path, ()))

    def _keys_outside_alternatives(self, rule: CompiledRule) -> set[str]:
        keys = self.gold_keys.get(rule.path, set())
        if self.outer:
            return keys | self.outer._keys_outside_alternatives(rule)
        return keys if rule.gold_keys is None else set(rule.shape.keys)

    def _projected(self, rule: CompiledRule, written: dict[str, Any], in_play: Set[str]) -> dict[str, Any]:
        kept = {}
        for key, value in written.items():
            if rule.keeps_predicted(key, in_play):
                kept[key] = value
            elif value is not None and not self.outer:  # nobody reads an alternative's
                self.left_out.append(LeftOut(rule, key, value))
        return kept


def normalise_both(
    rule: CompiledRule, expected: Any, predicted: Any, left_out: list[LeftOut]
) -> tuple[Any, Any]:
    if type(expected) is str and type(predicted) is str and rule.is_plain:
        return rule.chain.apply_to_text(expected), rule.chain.apply_to_text(predicted)
    normaliser = ValueNormaliser(left_out)
    wanted = normaliser.normalise(rule, expected)
    normaliser.is_prediction = True
    return wanted, normaliser.normalise(rule, predicted)


def normalise(rule: CompiledRule, value: Any) -> Any:
    """One value on its own, with nothing projected away but what the rule itself leaves out."""
    if type(value) is str and rule.is_plain:
        return rule.chain.apply_to_text(value)
    return ValueNormaliser([]).normalise(rule, value)


def normalise_scalars(
    rule: CompiledRule, values: list[Any], of_texts: Callable[[list[str]], list[Any]] | None = None
) -> list[Any]:
    """What the chain gives, never a `Spelt`, for a column that is reshaped and holds no list or object.

    `of_texts` is a cheaper way to tell texts apart, for a column that holds nothing else.
    """
    chain, types = rule.chain, set(map(type, values))
    if of_texts is None or not types <= {str, NoneType}:
        of_texts = chain.apply_to_texts
    if types == {str}:
        return of_texts(values)
    if chain.keeps_numbers and types.isdisjoint((str, bool)):
        return values
    texts = iter(of_texts([value for value in values if type(value) is str]) if str in types else ())
    return [
        next(texts) if type(value) is str else None if value is None else chain.apply(value)
        for value in values
    ]


def _spelt(rule: CompiledRule, value: Any) -> Spelt:
    if type(value) not in WHOLES:
        return Spelt(rule.chain.apply(value), value)
    entries = sorted(value.items()) if isinstance(value, dict) else enumerate(value)
    inside = [(key, None if item is None else rule.chain.apply(item)) for key, item in entries]
    return Spelt(tuple(inside) if isinstance(value, dict) else tuple(item for _, item in inside), value)


def _positions_kept(rule: CompiledRule, items: OrderedList) -> list[int]:
    first_positions: dict[Hashable, int] = {}
    for position, item in enumerate(items):
        if item is not None or not rule.drops_null_items:
            first_positions.setdefault(frozen_by_chain(item) if rule.unique else position, position)
    return list(first_positions.values())
