"""What is left of a value once the rules have run. Two that are equal under `==` are right."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from types import NoneType
from typing import Any

from evalregles.base.jsonio import Opaque
from evalregles.rules.decisions import value_key
from evalregles.rules.model import ANY

SHORT_LIST = 16  # up to here, searching a list is quicker than hashing its items


class NormalisedObject(dict[str, Any]):
    """It has no null values."""

    __slots__ = ("written",)
    written: dict[str, Any]


class NormalisedMap(NormalisedObject):
    """Its keys have been through the chain too."""

    __slots__ = ("written_keys",)
    written_keys: dict[str, str]


class OrderedList(list[Any]):
    __slots__ = ("positions", "written")
    written: list[Any]
    positions: Sequence[int]
    """Where each item is in `written`, since repeats and nulls may have left."""


class UnorderedList(OrderedList):
    __slots__ = ()

    def __eq__(self, other: object) -> bool:
        if type(other) is not UnorderedList or len(self) != len(other):
            return False
        if len(self) > SHORT_LIST:
            return frozen(self) == frozen(other)
        left = other[:]
        try:
            for item in self:
                left.remove(item)
        except ValueError:
            return False
        return True

    def __ne__(self, other: object) -> bool:
        return not self == other


class AnyOf(dict[str, list[Any]]):
    """Several right answers: `{"$any": [...]}`."""

    __slots__ = ("projections", "written")
    written: dict[str, list[Any]]
    projections: list[Callable[[Any], Any]] | None
    """Where the alternatives hold objects: each normalises a prediction as if the gold had no other."""

    def facing(self, number: int, predicted: Any) -> Any:
        """A normalised prediction as one alternative sees it."""
        if self.projections is None or type(predicted) not in CONTAINERS:
            return predicted
        return self.projections[number](predicted.written)


class WholeList(list[Any]):
    """A list that a matcher takes as one value."""


class WholeObject(dict[str, Any]):
    """An object that a matcher takes as one value."""


class Spelt(Opaque):
    """A scalar at a path that has matchers or rulings, which need it as written.

    Two are equal only when written alike. `CompiledRule.acceptor_of` decides on the others.
    """

    __slots__ = ("key", "value", "written")

    def __init__(self, value: Any, written: Any) -> None:
        self.value, self.written, self.key = value, written, value_key(written)

    def __eq__(self, other: object) -> bool:
        return type(other) is Spelt and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)

    def __str__(self) -> str:
        return repr(self.key)

    def as_json(self) -> object:
        return self.value


WHOLES = frozenset({WholeList, WholeObject})
OBJECTS = frozenset({NormalisedObject, NormalisedMap})
LISTS = frozenset({OrderedList, UnorderedList})
CONTAINERS = OBJECTS | LISTS | {AnyOf}


def is_value(scalar: object) -> bool:
    """What precision and recall count: not null, not a blank text, not a list or an object."""
    if type(scalar) is str:
        return scalar != "" and not scalar.isspace()
    if type(scalar) is Spelt:
        return is_value(scalar.written)
    return scalar is not None and (not isinstance(scalar, (list, dict)) or type(scalar) in WHOLES)


def are_values(scalars: list[Any]) -> list[bool]:
    """`is_value` on each."""
    types = set(map(type, scalars))
    if types <= {int, float, bool}:
        return [True] * len(scalars)
    if types == {str} and all(map(str.strip, scalars)):
        return [True] * len(scalars)
    if types <= {str, int, float, bool, NoneType}:
        return [value.strip() != "" if type(value) is str else value is not None for value in scalars]
    return list(map(is_value, scalars))


def unspelt(value: Any) -> Any:
    """What the chain made of a scalar."""
    return value.value if type(value) is Spelt else value


def entry_place(place: str | None, key: str) -> str:
    """A record that is a map has no place of its own."""
    return f"{place}.{key}" if place else key


def count_values(value: Any) -> int:
    """Of several right answers, the first counts."""
    if type(value) not in CONTAINERS:
        return is_value(value)
    inside = value[ANY][:1] if type(value) is AnyOf else value.values() if type(value) in OBJECTS else value
    return sum(map(count_values, inside))


def holds_alternatives(value: Any) -> bool:
    if type(value) is AnyOf:
        return True
    if type(value) in CONTAINERS:
        for item in value.values() if type(value) in OBJECTS else value:
            if type(item) in CONTAINERS and holds_alternatives(item):
                return True
    return False


def frozen_by_chain(value: Any) -> Hashable:
    """As `frozen`, though two spellings of one scalar are equal."""
    if type(value) in OBJECTS:
        return frozenset(zip(value, map(frozen_by_chain, value.values())))
    if type(value) in LISTS:
        items = map(frozen_by_chain, value)
        return frozenset(Counter(items).items()) if type(value) is UnorderedList else tuple(items)
    return frozen(unspelt(value))


def frozen(value: Any) -> Hashable:
    """Hashable, and equal exactly when the normalised values are."""
    if type(value) not in CONTAINERS:
        return value  # type: ignore[no-any-return]
    if type(value) is UnorderedList:
        return "unordered", frozenset(Counter(map(frozen, value)).items())
    if type(value) is OrderedList:
        return "ordered", *map(frozen, value)
    if type(value) is AnyOf:
        return ANY, *map(frozen, value[ANY])
    return frozenset(zip(value, map(frozen, value.values())))


def sort_key(value: Any) -> str:
    """An order that owes nothing to how keys and set items were written, so that ties break alike."""
    if isinstance(value, dict):
        return "{" + ",".join(sorted(f"{key!r}:{sort_key(inner)}" for key, inner in value.items())) + "}"
    if isinstance(value, list):
        keys = list(map(sort_key, value))
        return "[" + ",".join(sorted(keys) if type(value) is UnorderedList else keys) + "]"
    return f"<{value}>" if isinstance(value, Opaque) else repr(value)
