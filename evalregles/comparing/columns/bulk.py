"""The scalars inside many values at once, without normalising them. It is for values known to be right."""

from collections.abc import Iterator
from itertools import chain, compress, repeat
from operator import is_, is_not
from typing import Any

from msgspec import Struct

from evalregles.comparing.columns.objects import are_sparse, count_keys, values_at
from evalregles.comparing.compiled import CompiledRule
from evalregles.comparing.normalised import entry_place, is_value
from evalregles.rules.model import ANY, EVERY_KEY, has_alternatives


class Column(Struct):
    """Values as written at one path, each with its document and, when rows are wanted, its place."""

    values: list[Any]
    documents: list[int]
    places: list[str] | None = None

    def where(self, flags: list[Any]) -> "Column":
        if all(flags):
            return self
        places = self.places and list(compress(self.places, flags))
        return Column(list(compress(self.values, flags)), list(compress(self.documents, flags)), places)

    def of_type(self, wanted: type) -> "Column":
        return self.where(list(map(is_, map(type, self.values), repeat(wanted))))

    def items(self) -> "Column":
        """Of a column of lists."""
        lengths = list(map(len, self.values))
        places = self.places and [
            f"{p}[{n}]" for p, length in zip(self.places, lengths) for n in range(length)
        ]
        return Column(list(chain.from_iterable(self.values)), self._repeated(lengths), places)

    def entries(self) -> "Column":
        """Of a column of maps."""
        places = self.places and [
            entry_place(p, key) for p, keys in zip(self.places, self.values) for key in keys
        ]
        values = list(chain.from_iterable(map(dict.values, self.values)))
        return Column(values, self._repeated(list(map(len, self.values))), places)

    def fields(self) -> Iterator[tuple[str, "Column"]]:
        """Of a column of objects. Those that lack a key may add nulls."""
        keys = count_keys(self.values)
        if not are_sparse(keys, self.values):
            for key, values in zip(keys, values_at(keys, self.values)):
                places = self.places and [f"{place}.{key}" for place in self.places]
                yield key, Column(values, self.documents, places)
            return
        holders: dict[str, list[int]] = {key: [] for key in keys}
        for number, fields in enumerate(self.values):
            for key in fields:
                holders[key].append(number)
        for key, numbers in holders.items():
            places = self.places and [f"{self.places[number]}.{key}" for number in numbers]
            yield (
                key,
                Column([self.values[n][key] for n in numbers], [self.documents[n] for n in numbers], places),
            )

    def _repeated(self, lengths: list[int]) -> list[int]:
        return list(chain.from_iterable(map(repeat, self.documents, lengths)))


class Level(Struct):
    """What one rule finds in a column, after `nulls` and `split`."""

    rule: CompiledRule
    written: list[Any]
    scalars: Column
    lists: list[Any]
    objects: list[Any]
    left_out: dict[str, list[Any]]
    """The values of the keys that the rule does not score."""


def levels(rule: CompiledRule, column: Column) -> Iterator[Level]:
    """This rule's, then those of the scored rules inside it. Of several right answers, it takes the first."""
    values = written = column.values
    while True:
        values = rule.reshape_all(values)
        types = set(map(type, values))
        if dict not in types or not any(map(_is_choice, _holding_any(values, types))):
            break
        values = [value[ANY][0] if _is_choice(value) else value for value in values]
    column = Column(values, column.documents, column.places)
    nothing = Column([], [])
    lists, objects = (
        nothing if wanted not in types else column if len(types) == 1 else column.of_type(wanted)
        for wanted in (list, dict)
    )
    scalars = nothing if types <= {list, dict, type(None)} else _only_values(column, types)
    level = Level(rule, written, scalars, lists.values, objects.values, {})
    inner = [(rule.item, lists.items())] if lists.values else []
    if objects.values:
        for key, part in [(EVERY_KEY, objects.entries())] if rule.is_map else objects.fields():
            if rule.scores(key):
                inner.append((rule.fields[key], part))
            else:
                level.left_out[key] = part.values
    yield level
    for inner_rule, part in inner:
        yield from levels(inner_rule, part)


def levels_of(rule: CompiledRule, values: list[Any]) -> Iterator[Level]:
    """For callers that need no documents."""
    return levels(rule, Column(values, [0] * len(values)))


def can_count_in_bulk(rule: CompiledRule) -> bool:
    """Not where normalising removes items: repeats, or objects that are left empty."""
    return not any(inner.unique or {} in inner.nulls for _, inner in rule.settings.walk())


def _holding_any(values: list[Any], types: set[type]) -> Iterator[Any]:
    objects = values if len(types) == 1 else [value for value in values if type(value) is dict]
    return compress(objects, map(dict.__contains__, objects, repeat(ANY)))


def _is_choice(value: Any) -> bool:
    return type(value) is dict and has_alternatives(value)


def _only_values(column: Column, types: set[type]) -> Column:
    if type(None) in types:
        column = column.where(list(map(is_not, column.values, repeat(None))))
    types = types - {type(None)}
    if types == {str}:
        return column.where(list(map(str.strip, column.values)))
    return column if types.isdisjoint((str, list, dict)) else column.where(list(map(is_value, column.values)))
