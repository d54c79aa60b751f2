"""The rows that a `Verdict` would give, only counted, and a column at a time.

It leaves to `Verdict` the documents that have `$any`, an exact list, or two shapes at one path.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, compress, repeat
from operator import and_, eq, gt, ne, not_
from typing import Any, Literal

from msgspec import Struct

from evalregles.comparing.columns.bulk import can_count_in_bulk
from evalregles.comparing.columns.cells import (
    Cells,
    ListCells,
    Numbers,
    ObjectCells,
    Omissions,
    ScalarCells,
    cells_of,
    scored_keys,
    select,
)
from evalregles.comparing.columns.lineup import LineUp
from evalregles.comparing.columns.objects import values_at
from evalregles.comparing.columns.sieve import equal_scalars
from evalregles.comparing.compiled import CompiledRule
from evalregles.comparing.normalised import are_values
from evalregles.comparing.normaliser import LeftOut
from evalregles.comparing.verdict import ITEM_COUNTS, ErrorKind, ItemCount, kind_of_error
from evalregles.rules.model import ANY, EVERY_KEY

Counted = Literal["matched", "missed", "surplus", ErrorKind, ItemCount]
"""Values that match or don't; rows that differ; objects in lists."""
WRONG_ITEM_COUNTS: tuple[ItemCount, ...] = ("expected", "predicted", "paired")
LONE_COUNTS: dict[ErrorKind, tuple[list[Counted], list[Counted]]] = {
    "missing": (["missing", "missed"], ["expected"]),
    "spurious": (["spurious", "surplus"], ["predicted"]),
}
"""What a value adds to, and an object, when it faces nothing."""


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
        self._omissions = Omissions()
        self.uncounted = self._omissions.documents
        self._documents: defaultdict[tuple[CompiledRule, Counted], list[int]] = defaultdict(list)
        self._values(rule, values)

    def __iter__(self) -> Iterator[tuple[CompiledRule, Counted, list[int]]]:
        """With the document of each thing counted."""
        for (rule, counted), documents in self._documents.items():
            if kept := [n for n in documents if n not in self.uncounted] if self.uncounted else documents:
                yield rule, counted, kept

    def left_out(self) -> list[LeftOut]:
        return [key for document, key in self._omissions.keys if document not in self.uncounted]

    def _values(self, rule: CompiledRule, values: Facing) -> None:
        values = Facing(
            rule.reshape_all(values.expected), rule.reshape_all(values.predicted), values.documents
        )
        types = set(map(type, chain(values.expected, values.predicted)))
        if types.isdisjoint((list, dict)):
            self._scalars(rule, values, equal_scalars(rule, values.expected, values.predicted))
            return
        by_shape = {_shapes(values.expected[0], values.predicted[0]): values}
        if len(types) > 1:
            shapes = list(map(_shapes, values.expected, values.predicted))
            by_shape = {shape: values.where(map(eq, shapes, repeat(shape))) for shape in set(shapes)}
        for shape, part in by_shape.items():
            if shape == "scalars":
                self._values(rule, part)
            elif shape == "objects":
                (self._maps if rule.is_map else self._objects)(rule, part)
            else:
                size = len(part.documents)
                cells = cells_of(
                    rule, part.expected + part.predicted, part.documents * 2, size, self._omissions
                )
                self._compare(cells, range(size), range(size, 2 * size))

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
        both, documents = objects.expected + objects.predicted, objects.documents
        keys = scored_keys(rule, both, documents * 2, len(documents), self._omissions)
        for key, wanted, given in zip(
            keys, values_at(keys, objects.expected), values_at(keys, objects.predicted)
        ):
            self._values(rule.fields[key], Facing(wanted, given, documents))

    def _maps(self, rule: CompiledRule, maps: Facing) -> None:
        written = maps.expected + maps.predicted
        keys = list(set().union(*written))
        names = dict(zip(keys, map(str, rule.chain.stand_ins_of_texts(keys))))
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

    def _compare(self, cells: Cells, expected: Numbers, predicted: Numbers) -> None:
        """Some values of one column, two by two."""
        if type(cells) is ScalarCells:
            equal = list(map(eq, select(cells.stand_ins, expected), select(cells.stand_ins, predicted)))
            written = select(cells.written, expected), select(cells.written, predicted)
            self._scalars(cells.rule, Facing(*written, select(cells.documents, expected)), equal)
            return
        if None in cells.written:
            expected, predicted = self._without_nulls(cells, expected, predicted)
        if type(cells) is ListCells:
            self._lists(cells, expected, predicted)
        elif type(cells) is ObjectCells:
            for field in cells.fields:
                self._compare(field, *self._without_equals(field, expected, predicted))

    def _without_nulls(self, cells: Cells, expected: Numbers, predicted: Numbers) -> tuple[Numbers, Numbers]:
        """A list or an object that faces null is counted as one that faces nothing."""
        wanted, given = ([cells.written[n] is not None for n in side] for side in (expected, predicted))
        self._lone(cells, list(compress(expected, map(gt, wanted, given))), "missing")
        self._lone(cells, list(compress(predicted, map(gt, given, wanted))), "spurious")
        both = list(map(and_, wanted, given))
        return list(compress(expected, both)), list(compress(predicted, both))

    def _without_equals(self, cells: Cells, expected: Numbers, predicted: Numbers) -> tuple[Numbers, Numbers]:
        differ = list(map(ne, select(cells.stand_ins, expected), select(cells.stand_ins, predicted)))
        self._right(cells, list(compress(expected, map(not_, differ))))
        return list(compress(expected, differ)), list(compress(predicted, differ))

    def _lists(self, lists: ListCells, expected: Numbers, predicted: Numbers) -> None:
        items, line_up = lists.items, LineUp(lists, expected, predicted, self.uncounted)
        self._right(items, [row for row, _ in line_up.equal])
        self._lone(items, line_up.missing, "missing")
        self._lone(items, line_up.spurious, "spurious")
        if line_up.others:
            rows, columns = self._without_equals(items, *zip(*line_up.others))
            self._compare(items, rows, columns)
            for count in WRONG_ITEM_COUNTS if type(items) is ObjectCells else ():
                self._documents[items.rule, count] += select(items.documents, rows)

    def _right(self, cells: Cells, numbers: Numbers) -> None:
        for inner, documents in _inside(cells, numbers):
            counts: Sequence[Counted] = ["matched"] if type(inner) is ScalarCells else ITEM_COUNTS
            for counted in counts:
                self._documents[inner.rule, counted] += documents

    def _lone(self, cells: Cells, numbers: Numbers, kind: Literal["missing", "spurious"]) -> None:
        """Each value inside is a row. What holds none is one itself."""
        of_values, of_objects = LONE_COUNTS[kind]
        for inner, documents in _inside(cells, numbers):
            for counted in of_values if type(inner) is ScalarCells else of_objects:
                self._documents[inner.rule, counted] += documents
        self._documents[cells.rule, kind] += select(cells.documents, numbers and cells.without_value(numbers))


def _inside(cells: Cells, numbers: Numbers) -> Iterator[tuple[Cells, list[int]]]:
    """The values, and the objects that are items, by their documents."""
    for inner, inner_numbers in cells.inside(numbers) if numbers else ():
        if type(inner) is ScalarCells or inner.rule.is_item:
            yield inner, select(inner.documents, inner_numbers)


def _shapes(expected: Any, predicted: Any) -> str:
    if type(expected) is list or type(predicted) is list:
        return "a list"
    if type(expected) is dict:
        return "objects" if type(predicted) is dict else "an object"
    return "an object" if type(predicted) is dict else "scalars"
