"""Which keys the documents have at each path. The gold's shape decides what is scored."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, repeat
from typing import Any

from msgspec import Struct, field

from evalregles.comparing.columns.objects import are_sparse, count_keys, values_at
from evalregles.rules.model import ANY, EVERY_KEY, FieldPath, Rule

MANY_KEYS = 200  # from here, keys that seldom recur are data
TOO_MANY_KEYS = 10_000  # from here they are data in any case, which bounds memory
SELDOM = 0.1


class Shape(Struct):
    """The objects at one path. Lists are looked through."""

    objects: int = 0
    keys: Counter[str] = field(default_factory=Counter)
    """How many objects have each key, leaving aside those inside `$any`."""
    alternative_keys: set[str] = set()
    inside: dict[str, "Shape"] = {}
    is_map: bool = False
    """Set where the keys were found to be data. Only `inside[EVERY_KEY]` is then kept."""
    is_named: bool = False
    """Whether a rule says what the keys are, so that nothing is inferred."""

    def all_keys(self) -> set[str]:
        return self.keys.keys() | self.alternative_keys

    def at(self, path: FieldPath) -> "Shape":
        return self.inside.get(path[0], Shape()).at(path[1:]) if path else self

    def has(self, path: FieldPath) -> bool:
        return path[-1] in self.at(path[:-1]).all_keys()

    def walk(self, path: FieldPath = ()) -> Iterator[tuple[FieldPath, "Shape"]]:
        yield path, self
        for key, inner in sorted(self.inside.items()):
            yield from inner.walk((*path, key))

    def covers(self, other: "Shape") -> bool:
        return (
            other.keys.keys() <= self.keys.keys()
            and other.alternative_keys <= self.alternative_keys
            and all(key in self.inside and self.inside[key].covers(v) for key, v in other.inside.items())
        )

    def merge(self, other: "Shape") -> None:
        self.objects, self.is_named = self.objects + other.objects, self.is_named or other.is_named
        self.keys.update(other.keys)
        self.alternative_keys |= other.alternative_keys
        for key, inner in other.inside.items():
            self.inside.setdefault(key, Shape()).merge(inner)
        if self.is_map or other.is_map or (len(self.keys) > TOO_MANY_KEYS and not self.is_named):
            self._become_map()

    def may_hold_a_map(self) -> bool:
        return any(s.is_map or (len(s.keys) >= MANY_KEYS and not s.is_named) for _, s in self.walk())

    def infer_maps(self) -> None:
        if len(self.keys) >= MANY_KEYS and self.objects > 1 and not self.is_named:
            recurring = sum(count > max(1, SELDOM * self.objects) for count in self.keys.values())
            if recurring <= SELDOM * len(self.keys):
                self._become_map()
        for inner in self.inside.values():
            inner.infer_maps()

    def _become_map(self) -> None:
        values = self.inside.pop(EVERY_KEY, Shape())
        for inner in self.inside.values():
            values.merge(inner)
        self.keys, self.alternative_keys = Counter([EVERY_KEY]), set()
        self.inside, self.is_map = {EVERY_KEY: values}, True


def shape_of_records(rule: Rule, records: list[dict[str, Any]], named_only: bool = False) -> Shape:
    """With `named_only`, it goes no further than the rules do."""
    shape = Shape()
    _add_objects(shape, rule, records, False, named_only)
    shape.is_named = True  # top-level keys are fields, unless the rules say otherwise
    return shape


def shape_of_values(rule: Rule, values: list[Any]) -> Shape:
    shape = Shape()
    _add_values(shape, rule, values, False, False)
    return shape


def _named_values(objects: list[dict[str, Any]], rule: Rule | None) -> dict[str, list[Any]]:
    """Only where a rule names keys further in."""
    keys = (
        key
        for key, inner in (rule.fields if rule else {}).items()
        if inner.fields or inner.keys or inner.pair_by
    )
    return {key: list(map(dict.get, objects, repeat(key))) for key in keys}


def _values_by_key(objects: list[dict[str, Any]], keys: Counter[str]) -> dict[str, list[Any]]:
    """Those that are lists or objects, at least."""
    if not are_sparse(keys, objects):
        return dict(zip(keys, values_at(keys, objects)))
    columns: dict[str, list[Any]] = {}
    for value in objects:
        for key, inner in value.items():
            if type(inner) is list or type(inner) is dict:
                columns.setdefault(key, []).append(inner)
    return columns


def _add_values(shape: Shape, rule: Rule | None, values: list[Any], in_any: bool, named_only: bool) -> None:
    types = set(map(type, values))
    if list in types:
        lists = values if len(types) == 1 else [value for value in values if type(value) is list]
        _add_values(shape, rule, list(chain.from_iterable(lists)), in_any, named_only)
    if dict in types:
        objects = values if len(types) == 1 else [value for value in values if type(value) is dict]
        _add_objects(shape, rule, objects, in_any, named_only)


def _add_objects(
    shape: Shape, rule: Rule | None, objects: list[dict[str, Any]], in_any: bool, named_only: bool
) -> None:
    # How often a key recurs matters only in the gold.
    keys = Counter(set().union(*objects)) if named_only else count_keys(objects)
    if ANY in keys:
        _add_values(shape, rule, [value[ANY] for value in objects if ANY in value], True, named_only)
        objects = [value for value in objects if ANY not in value]
        keys = count_keys(objects)
    if rule is not None and rule.map:
        columns = {EVERY_KEY: list(chain.from_iterable(map(dict.values, objects)))}
        keys = Counter(columns.keys())
    else:
        columns = _named_values(objects, rule) if named_only else _values_by_key(objects, keys)
    shape.is_named = rule is not None and bool(rule.map is not None or rule.keys or rule.fields)
    if in_any:
        shape.alternative_keys.update(keys)
    else:
        shape.objects += len(objects)
        shape.keys.update(keys)
    for key, values in columns.items():
        inner_rule = rule.fields.get(key) if rule else None
        if inner_rule or not named_only:
            inner = shape.inside.get(key) or Shape()
            _add_values(inner, inner_rule, values, in_any, named_only)
            if inner.objects or inner.alternative_keys:
                shape.inside[key] = inner
