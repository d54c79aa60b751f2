"""Many nested values laid out as columns, one for each path. A value goes by its number in its column."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import accumulate, chain, compress, pairwise, repeat
from operator import add, and_, eq, is_not
from types import NoneType
from typing import Any, TypeVar

from evalregles.comparing.columns.objects import MOST_KEYS, values_at
from evalregles.comparing.compiled import CompiledRule
from evalregles.comparing.lists.likeness import joined_texts, texts_of_scalars
from evalregles.comparing.normalised import are_values, is_value
from evalregles.comparing.normaliser import LeftOut, normalise_scalars
from evalregles.rules.model import ANY

T = TypeVar("T")
Numbers = Sequence[int]
NO_VALUE = object()


class Omissions:
    """What the columns leave out."""

    def __init__(self) -> None:
        self.documents: set[int] = set()  # those that have a shape that columns cannot hold
        self.keys: list[tuple[int, LeftOut]] = []  # predicted but not scored, with their documents


class Cells:
    """`written` is reshaped. The expected values come first, and the predicted ones from `middle`."""

    stand_ins: list[Any]
    """Equal exactly when the normalised values are, and None for null."""
    can_be_weighed = True

    def __init__(
        self, rule: CompiledRule, written: list[Any], documents: list[int], middle: int, omissions: Omissions
    ) -> None:
        self.rule, self.written, self.documents = rule, written, documents

    def gains(self, rows: Numbers, columns: Numbers) -> Iterable[int]:
        """Two by two, as `pair_gain` weighs them."""
        raise NotImplementedError

    def texts(self, numbers: Numbers) -> Iterator[list[str | None]]:
        """For each path inside, what likeness looks at in each of these values."""
        raise NotImplementedError

    def inside(self, numbers: Numbers) -> Iterator[tuple["Cells", Numbers]]:
        """The scalars that count as values, and the objects, that these hold or are."""
        raise NotImplementedError

    def without_value(self, numbers: Numbers) -> Numbers:
        raise NotImplementedError


class ScalarCells(Cells):
    @cached_property
    def stand_ins(self) -> list[Any]:  # type: ignore[override]
        return normalise_scalars(self.rule, self.written, self.rule.chain.stand_ins_of_texts)

    @cached_property
    def are_values(self) -> list[bool]:
        return are_values(self.written)

    def gains(self, rows: Numbers, columns: Numbers) -> Iterable[int]:
        expected = select(self.stand_ins, rows)
        blanks = {value: NO_VALUE for value in set(expected) if not is_value(value)}
        return map(eq, map(blanks.get, expected, expected), select(self.stand_ins, columns))

    def texts(self, numbers: Numbers, are_items: bool = False) -> Iterator[list[str | None]]:
        written = select(self.written, numbers)
        yield texts_of_scalars(normalise_scalars(self.rule, written), written, are_items)

    def inside(self, numbers: Numbers) -> Iterator[tuple[Cells, Numbers]]:
        flags = self.are_values
        yield self, numbers if all(flags) else list(compress(numbers, select(flags, numbers)))

    def without_value(self, numbers: Numbers) -> Numbers:
        flags = self.are_values
        return [number for number in numbers if not flags[number]]


class ObjectCells(Cells):
    def __init__(
        self, rule: CompiledRule, written: list[Any], documents: list[int], middle: int, omissions: Omissions
    ) -> None:
        super().__init__(rule, written, documents, middle, omissions)
        objects = [value or {} for value in written] if None in written else written
        keys = scored_keys(rule, objects, documents, middle, omissions)
        self.fields = [
            cells_of(rule.fields[key], values, documents, middle, omissions)
            for key, values in zip(keys, values_at(keys, objects))
        ]
        self.can_be_weighed = all(field.can_be_weighed for field in self.fields)
        rows = zip(*(field.stand_ins for field in self.fields)) if keys else repeat((), len(written))
        self.stand_ins = list(rows) if objects is written else _unless_null(rows, written)

    def gains(self, rows: Numbers, columns: Numbers) -> Iterable[int]:
        gains: Iterable[int] = repeat(0, len(rows))
        for field in self.fields:
            gains = map(add, gains, field.gains(rows, columns))
        return gains

    def texts(self, numbers: Numbers) -> Iterator[list[str | None]]:
        for field in self.fields:
            yield from field.texts(numbers)

    def inside(self, numbers: Numbers) -> Iterator[tuple[Cells, Numbers]]:
        yield self, numbers
        for field in self.fields:
            yield from field.inside(numbers)

    def without_value(self, numbers: Numbers) -> Numbers:
        for field in self.fields:
            numbers = numbers and field.without_value(numbers)
        return numbers


class ListCells(Cells):
    def __init__(
        self, rule: CompiledRule, written: list[Any], documents: list[int], middle: int, omissions: Omissions
    ) -> None:
        super().__init__(rule, written, documents, middle, omissions)
        lists = [value or () for value in written] if None in written else written
        lengths = list(map(len, lists))
        self.bounds = [0, *accumulate(lengths)]  # the items of list n are from bounds[n] to bounds[n + 1]
        holders = list(chain.from_iterable(map(repeat, documents, lengths)))
        items = self.items = cells_of(
            rule.item, list(chain.from_iterable(lists)), holders, self.bounds[middle], omissions
        )
        is_flat = type(items) is ScalarCells
        if (rule.drops_null_items or not is_flat) and None in items.written:
            omissions.documents.update(n for n, item in zip(holders, items.written) if item is None)
        self.can_be_weighed = is_flat and rule.mode == "set"

    @cached_property
    def stand_ins(self) -> list[Any]:  # type: ignore[override]
        items, bounds = tuple(self.items.stand_ins), self.bounds
        lists: list[Any] = [items[start:end] for start, end in pairwise(bounds)]
        if self.rule.mode == "set":
            lists = _bags(lists)
        return _unless_null(lists, self.written) if None in self.written else lists

    def gains(self, rows: Numbers, columns: Numbers) -> Iterable[int]:
        bags, items = self.stand_ins, self.items.stand_ins
        if None in bags:
            bags = [bag or frozenset() for bag in bags]
        common = map(and_, select(bags, rows), select(bags, columns))
        if blanks := [item for item, flag in zip(items, are_values(items)) if not flag]:
            [all_blanks] = _bags([blanks])
            common = map(frozenset.difference, common, repeat(all_blanks))
        return map(len, common)

    def texts(self, numbers: Numbers) -> Iterator[list[str | None]]:
        ends = list(accumulate(self.bounds[number + 1] - self.bounds[number] for number in numbers))
        for texts in self.items.texts(self._items_of(numbers)):
            yield [joined_texts(texts[start:end]) for start, end in zip([0, *ends], ends)]

    def inside(self, numbers: Numbers) -> Iterator[tuple[Cells, Numbers]]:
        return self.items.inside(self._items_of(numbers))

    def without_value(self, numbers: Numbers) -> Numbers:
        empty = set(self.items.without_value(self._items_of(numbers)))
        return [number for number in numbers if empty.issuperset(range(*self.bounds[number : number + 2]))]

    def _items_of(self, numbers: Numbers) -> Numbers:
        starts, ends = select(self.bounds, numbers), select(self.bounds[1:], numbers)
        return list(chain.from_iterable(map(range, starts, ends)))


def cells_of(
    rule: CompiledRule, values: list[Any], documents: list[int], middle: int, omissions: Omissions
) -> Cells:
    """The first value that is not null gives the column its shape."""
    values = rule.reshape_all(values)
    types = set(map(type, values)) - {NoneType}
    shape = type(next(compress(values, map(is_not, values, repeat(None))), None))
    cells_class: type[Cells] = ScalarCells
    odd = types & {list, dict}
    if shape is list and rule.mode != "exact":
        cells_class, odd = ListCells, types - {list}
    elif shape is dict and not rule.is_map:
        cells_class, odd = ObjectCells, types - {dict}
    if odd:
        omissions.documents.update(compress(documents, map(odd.__contains__, map(type, values))))
        values = [None if type(value) in odd else value for value in values]
    return cells_class(rule, values, documents, middle, omissions)


def scored_keys(
    rule: CompiledRule, objects: list[dict[str, Any]], documents: list[int], middle: int, omissions: Omissions
) -> list[str]:
    written = set().union(*objects)
    scored = {key for key in written if rule.keeps_predicted(key, rule.gold_keys or frozenset())}
    if len(scored) > MOST_KEYS:
        omissions.documents.update(documents)
        return []
    if ANY in written:
        omissions.documents.update(n for n, fields in zip(documents, objects) if ANY in fields)
    if scored != written:
        omissions.keys += [
            (document, LeftOut(rule, key, value))
            for document, fields in zip(documents[middle:], objects[middle:])
            for key, value in fields.items()
            if key not in scored and value is not None
        ]
    return sorted(scored - {ANY})


def select(column: Sequence[T] | Mapping[int, T], numbers: Numbers) -> list[T]:
    return [column[number] for number in numbers]


def _bags(lists: list[Any]) -> list[frozenset[Hashable]]:
    """Sets in which repeats count."""
    bags = list(map(frozenset, lists))
    if sum(map(len, bags)) < sum(map(len, lists)):
        for number, items in enumerate(lists):
            if len(bags[number]) < len(items):
                counts = Counter(items).items()
                bags[number] |= {(NO_VALUE, item, n) for item, count in counts for n in range(1, count)}
    return bags


def _unless_null(stand_ins: Iterable[Any], written: list[Any]) -> list[Any]:
    return [None if value is None else stand_in for stand_in, value in zip(stand_ins, written)]
