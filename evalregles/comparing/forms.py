"""A value's form: what is left of it once the rules have run. Equal forms are right."""

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Any

from evalregles.base.jsonio import Opaque
from evalregles.comparing.place import Place

ANY = "$any"
SHORT_LIST = 16  # up to here, searching a list is quicker than hashing its items


class Row(list[Any]):
    """A list whose order matters."""

    positions: Sequence[int] | None = None  # where each item was written, once `unique` has removed some


class Bag(Row):
    """A list whose order does not."""

    def __eq__(self, other: object) -> bool:
        if type(other) is not Bag or len(self) != len(other):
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

    foreign_keys: list[set[str]]  # for each, the keys that only the others annotate


CONTAINERS = frozenset({dict, Row, Bag, AnyOf})


class Former:
    """Makes the forms of one expected value, then of the prediction, projected on the keys it had."""

    __slots__ = ("annotated", "is_prediction", "left_out")

    def __init__(self, left_out: list[Place]) -> None:
        self.annotated: dict[Place, dict[str, Any]] = {}
        self.is_prediction = False
        self.left_out = left_out

    def form(self, place: Place, value: Any) -> Any:
        if place.reshapes:
            value = place.reshape(value)
        kind = type(value)
        if kind is str:
            return place.chain[value]
        if kind is dict:
            return self._object(place, value)
        if kind is list:
            item = place.item
            items = Bag() if place.mode == "set" else Row()
            for inner in value:
                items.append(self.form(item, inner))
            return _without_repeats(items) if place.unique else items
        return None if value is None else place.chain.apply(value)

    def _object(self, place: Place, value: dict[str, Any]) -> Any:
        if ANY in value and has_alternatives(value):
            return self._alternatives(place, value[ANY])
        annotated = self.annotated.get(place)
        if self.is_prediction:
            if place.selects or (annotated and not value.keys() <= annotated.keys()):
                value = self._project(place, value, annotated or {})
        else:
            if annotated is None:
                self.annotated[place] = value.copy()
            else:
                annotated.update(value)
            if place.selects:
                value = {key: inner for key, inner in value.items() if place.scores(key)}
        fields, result = place.fields, {}
        for key, inner in value.items():
            inner = self.form(fields[key], inner)
            if inner is not None:
                result[key] = inner
        return None if place.empty_is_null and not result else result

    def _alternatives(self, place: Place, values: list[Any]) -> AnyOf:
        form = AnyOf({ANY: [self.form(place, value) for value in values]})
        projects = place.keys is None and place.rule.extra == "ignore"
        keys = [set(value) if projects and type(value) is dict else set() for value in values]
        everyones = set[str]().union(*keys)
        form.foreign_keys = [everyones - own if own else own for own in keys]
        return form

    def _project(self, place: Place, value: dict[str, Any], annotated: dict[str, Any]) -> dict[str, Any]:
        kept = {}
        for key, inner in value.items():
            is_asked = place.scores(key) and (place.keys is not None or not annotated or key in annotated)
            is_forbidden = place.rule.extra == "error" and key not in annotated and key not in place.ignored
            if is_asked or is_forbidden:
                kept[key] = inner
            elif place.fields[key].reshape(inner) is not None:
                self.left_out.append(place.fields[key])
        return kept


def forms_of(place: Place, expected: Any, predicted: Any, left_out: list[Place]) -> tuple[Any, Any]:
    """`left_out` gets the predicted keys that were projected away."""
    if type(expected) is str and type(predicted) is str and not place.reshapes:
        return place.chain[expected], place.chain[predicted]
    former = Former(left_out)
    wanted = former.form(place, expected)
    former.is_prediction = True
    return wanted, former.form(place, predicted)


def form_of(place: Place, value: Any) -> Any:
    return Former([]).form(place, value)


def has_alternatives(value: dict[str, Any]) -> bool:
    return len(value) == 1 and type(value.get(ANY)) is list and bool(value[ANY])


def holds_alternatives(form: Any) -> bool:
    kind = type(form)
    if kind is AnyOf:
        return True
    for item in () if kind not in CONTAINERS else form.values() if kind is dict else form:
        if type(item) in CONTAINERS and holds_alternatives(item):
            return True
    return False


def frozen(form: Any) -> Hashable:
    """Hashable, and equal exactly when the forms are."""
    kind = type(form)
    if kind not in CONTAINERS:
        return form  # type: ignore[no-any-return]
    if kind is Bag:
        return "bag", frozenset(Counter(map(frozen, form)).items())
    if kind is Row:
        return "row", *map(frozen, form)
    if kind is AnyOf:
        return ANY, *map(frozen, form[ANY])
    return frozenset(zip(form, map(frozen, form.values())))


def sort_key(form: Any) -> str:
    """An order that owes nothing to how keys and set items were written, so that ties break alike."""
    if isinstance(form, dict):
        return "{" + ",".join(sorted(f"{key!r}:{sort_key(value)}" for key, value in form.items())) + "}"
    if isinstance(form, list):
        keys = list(map(sort_key, form))
        return "[" + ",".join(sorted(keys) if type(form) is Bag else keys) + "]"
    return f"<{form}>" if isinstance(form, Opaque) else repr(form)


def collect_values(place: Place, form: Any, into: list[Place]) -> None:
    """Add the place of each non-null scalar of a form. Of several right answers, the first counts."""
    kind = type(form)
    if kind not in CONTAINERS:
        if form is not None:
            into.append(place)
    elif kind is dict:
        fields = place.fields
        for key, value in form.items():
            if type(value) in CONTAINERS:
                collect_values(fields[key], value, into)
            else:
                into.append(fields[key])
    elif kind is AnyOf:
        collect_values(place, form[ANY][0], into)
    else:
        for value in form:
            collect_values(place.item, value, into)


def _without_repeats(items: Row) -> Row:
    first: dict[Hashable, int] = {}
    for position, item in enumerate(items):
        first.setdefault(frozen(item), position)
    distinct = type(items)(items[position] for position in first.values())
    distinct.positions = list(first.values())
    return distinct
