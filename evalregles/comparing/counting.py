"""The rows that a `Verdict` would give, only counted, and a column at a time.

It takes the usual shapes: objects, maps, and lists of scalars or of flat objects. It leaves the documents
that have any other to `Verdict`.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, compress, repeat
from operator import eq, not_
from types import NoneType
from typing import Any, Literal

from msgspec import Struct

from evalregles.comparing.bulk import Column, can_count_in_bulk
from evalregles.comparing.compiled import CompiledRule
from evalregles.comparing.lineup import Cells, LineUp
from evalregles.comparing.normalised import are_values
from evalregles.comparing.normaliser import normalise_scalars
from evalregles.comparing.objects import values_at
from evalregles.comparing.sieve import MOST_KEYS, equal_scalars
from evalregles.comparing.verdict import ErrorKind, ItemCount, kind_of_error
from evalregles.rules.model import ANY, EVERY_KEY

Counted = Literal["matched", "missed", "surplus", ErrorKind, ItemCount]
"""Values that match or don't; rows that differ; objects in lists."""
CONTAINERS = list, dict


class Facing(Struct):
    """Values as written at one path, two by two."""

    expected: list[Any]
    predicted: list[Any]
    documents: list[int]

    def where(self, flags: Iterable[Any]) -> "Facing":
        if all(flags := list(flags)):
            return self
        return Facing(
            *(list(compress(part, flags)) for part in (self.expected, self.predicted, self.documents))
        )


def can_count_rows(rule: CompiledRule) -> bool:
    """Only where `==` decides, and where the keys in play are the same in every document."""
    return can_count_in_bulk(rule) and not rule.has_fuzzy_match and rule.gold_keys is not None


class RowCounts:
    def __init__(self, rule: CompiledRule, values: Facing) -> None:
        self.uncounted: set[int] = set()  # documents
        self._documents: defaultdict[tuple[CompiledRule, Counted], list[int]] = defaultdict(list)
        self._values(rule, values)

    def __iter__(self) -> Iterator[tuple[CompiledRule, Counted, list[int]]]:
        """With the document of each thing counted."""
        for (rule, counted), documents in self._documents.items():
            if kept := [n for n in documents if n not in self.uncounted] if self.uncounted else documents:
                yield rule, counted, kept

    def _values(self, rule: CompiledRule, values: Facing) -> None:
        values = Facing(
            rule.reshape_all(values.expected), rule.reshape_all(values.predicted), values.documents
        )
        types = set(map(type, chain(values.expected, values.predicted)))
        if types.isdisjoint(CONTAINERS):
            self._scalars(rule, values, equal_scalars(rule, values.expected, values.predicted))
            return
        by_shape = {next(iter(types)): values}
        if len(types) > 1:
            shapes = list(map(_common_shape, values.expected, values.predicted))
            by_shape = {shape: values.where(map(eq, shapes, repeat(shape))) for shape in set(shapes)}
        for shape, part in by_shape.items():
            if shape is list and rule.mode != "exact" and not rule.pair_by:
                self._lists(rule, part)
            elif shape is dict:
                (self._maps if rule.is_map else self._objects)(rule, part)
            elif shape is object:
                self._values(rule, part)
            else:
                self.uncounted.update(part.documents)

    def _scalars(self, rule: CompiledRule, values: Facing, equal: list[bool]) -> None:
        right, wrong = values.where(equal), values.where(map(not_, equal))
        self._documents[rule, "matched"] += compress(right.documents, are_values(right.expected))
        self._documents[rule, "missed"] += compress(wrong.documents, are_values(wrong.expected))
        self._documents[rule, "surplus"] += compress(wrong.documents, are_values(wrong.predicted))
        if None not in wrong.expected and None not in wrong.predicted:
            self._documents[rule, "wrong"] += wrong.documents
            return
        for document, kind in zip(wrong.documents, map(kind_of_error, wrong.expected, wrong.predicted)):
            self._documents[rule, kind].append(document)

    def _objects(self, rule: CompiledRule, objects: Facing) -> None:
        keys = self._keys(rule, objects.expected + objects.predicted, objects.documents * 2)
        for key, wanted, given in zip(
            keys, values_at(keys, objects.expected), values_at(keys, objects.predicted)
        ):
            self._values(rule.fields[key], Facing(wanted, given, objects.documents))

    def _keys(self, rule: CompiledRule, objects: list[dict[str, Any]], documents: list[int]) -> list[str]:
        """Those that are scored. A document that has another is not counted."""
        written = set().union(*objects)
        scored = set(filter(rule.scores, written.intersection(rule.gold_keys or ()))) - {ANY}
        if len(scored) > MOST_KEYS:
            scored = set()
        if scored != written:
            self.uncounted.update(compress(documents, map(not_, map(scored.issuperset, objects))))
        return sorted(scored)

    def _maps(self, rule: CompiledRule, maps: Facing) -> None:
        written = maps.expected + maps.predicted
        keys = list(set().union(*written))
        names = dict(zip(keys, map(str, rule.chain.apply_to_texts(keys))))
        renamed = [{names[key]: value for key, value in each.items()} for each in written]
        # Two keys that become one are two entries, which face others by their values.
        is_odd = (len(new) < len(old) or ANY in old for old, new in zip(written, renamed))
        self.uncounted.update(compress(maps.documents * 2, is_odd))
        entries = Facing([], [], [])
        for document, wanted, given in zip(maps.documents, renamed, renamed[len(maps.documents) :]):
            all_keys = wanted | given
            entries.expected += map(wanted.get, all_keys)
            entries.predicted += map(given.get, all_keys)
            entries.documents += [document] * len(all_keys)
        self._values(rule.fields[EVERY_KEY], entries)

    def _lists(self, rule: CompiledRule, lists: Facing) -> None:
        written, item = lists.expected + lists.predicted, rule.item
        items = Column(written, lists.documents * 2).items()
        table, documents = self._table(item, item.reshape_all(items.values), items.documents), items.documents
        if not self.uncounted.isdisjoint(lists.documents):
            self._lists(rule, lists.where(n not in self.uncounted for n in lists.documents))
            return
        if not documents:
            return
        rules = [item if key is None else item.fields[key] for key in table]
        cells = [
            Cells(key, part, normalise_scalars(inner, part))
            for inner, (key, part) in zip(rules, table.items())
        ]
        ends = list(accumulate(map(len, written)))
        line_up, middle = LineUp(cells, ends, rule.mode != "set"), ends[len(lists.expected) - 1]
        self.uncounted.update(_take(documents, line_up.too_long))
        rows, columns = zip(*line_up.pairs) if line_up.pairs else ((), ())
        faced = _take(documents, rows)
        missing = list(set(range(middle)).difference(rows))
        spurious = list(set(range(middle, len(documents))).difference(columns))
        for inner, part in zip(rules, cells):
            equal = list(map(eq, _take(part.normalised, rows), _take(part.normalised, columns)))
            self._scalars(
                inner, Facing(_take(part.written, rows), _take(part.written, columns), faced), equal
            )
            self._lone(inner, _take(part.written, missing), _take(documents, missing), "missing", "missed")
            self._lone(
                inner, _take(part.written, spurious), _take(documents, spurious), "spurious", "surplus"
            )
        if line_up.are_objects:
            self._documents[item, "expected"] += documents[:middle]
            self._documents[item, "predicted"] += documents[middle:]
            self._documents[item, "paired"] += faced
            equal = list(map(eq, _take(line_up.items, rows), _take(line_up.items, columns)))
            self._documents[item, "right"] += compress(faced, equal)

    def _table(
        self, rule: CompiledRule, items: list[Any], documents: list[int]
    ) -> dict[str | None, list[Any]]:
        """The items' scalars, by key. A document with a null, empty or nested item is not counted."""
        types = set(map(type, items))
        if dict not in types:
            self._refuse(items, documents, (list, NoneType))
            return {None: items}
        if len(types) > 1 or rule.is_map:
            self.uncounted.update(
                n for n, item in zip(documents, items) if rule.is_map or type(item) is not dict
            )
            return {}
        table: dict[str | None, list[Any]] = {}
        keys = self._keys(rule, items, documents)
        for key, cells in zip(keys, values_at(keys, items)):
            table[key] = rule.fields[key].reshape_all(cells)
            self._refuse(table[key], documents, CONTAINERS)
        if not any(all(are_values(cells)) for cells in table.values()):
            has_values = map(any, zip([False] * len(items), *map(are_values, table.values())))
            self.uncounted.update(compress(documents, map(not_, has_values)))
        return table

    def _refuse(self, values: list[Any], documents: list[int], types: tuple[type, ...]) -> None:
        if not set(map(type, values)).isdisjoint(types):
            self.uncounted.update(compress(documents, map(isinstance, values, repeat(types))))

    def _lone(
        self, rule: CompiledRule, scalars: list[Any], documents: list[int], kind: ErrorKind, cost: Counted
    ) -> None:
        """Of items that face nothing. A blank is a row when it is the item, and not inside an object."""
        with_value = list(compress(documents, are_values(scalars)))
        self._documents[rule, kind] += documents if rule.is_item else with_value
        self._documents[rule, cost] += with_value


def _common_shape(expected: Any, predicted: Any) -> type:
    """`list`, `dict`, `object` for two scalars, and `NoneType` for two things that differ in shape."""
    if type(expected) not in CONTAINERS and type(predicted) not in CONTAINERS:
        return object
    return type(expected) if type(expected) is type(predicted) else NoneType


def _take(values: list[Any], numbers: Sequence[int]) -> list[Any]:
    return [values[number] for number in numbers]
