"""Questions asked of many values as written at once, so that most never need a form."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, repeat
from typing import Any

from evalregles.comparing.forms import ANY, collect_values, form_of, has_alternatives
from evalregles.comparing.place import Place
from evalregles.comparing.verdict import is_right


def descend(place: Place, values: list[Any]) -> Iterator[tuple[Place, list[Any], list[Any], list[Any]]]:
    """This place and each scored one inside it, with its scalars, lists and objects."""
    scalars, lists, objects = sort_out(place, values)
    yield place, scalars, lists, objects
    if lists:
        yield from descend(place.item, list(chain.from_iterable(lists)))
    for key, column in by_key(objects):
        if place.scores(key):
            yield from descend(place.fields[key], column)


def count_values(place: Place, values: list[Any], counts: Counter[Place], left_out: Counter[Place]) -> None:
    """Count the scalars that forms would hold, and the non-null keys that the rules leave out."""
    scalars, lists, objects = sort_out(place, values)
    if scalars:
        counts[place] += len(scalars)
    if lists and place.unique:
        found: list[Place] = []
        for items in lists:
            collect_values(place, form_of(place, items), found)
        counts.update(found)
    if lists:
        count_values(
            place.item, list(chain.from_iterable(lists)), Counter() if place.unique else counts, left_out
        )
    for key, column in by_key(objects):
        inner = place.fields[key]
        if place.scores(key):
            count_values(inner, column, counts, left_out)
        elif given := sum(inner.reshape(value) is not None for value in column):
            left_out[inner] += given


def count_nulls(place: Place, values: list[Any]) -> int:
    """How many of these expected values a null prediction gets right."""
    if place.reshapes:
        values = list(map(place.reshape, values))
    nulls = values.count(None)
    if dict in map(type, values):
        open_ended = (v for v in values if type(v) is dict and (ANY in v or place.empty_is_null))
        nulls += sum(is_right(place, value, None) for value in open_ended)
    return nulls


def sort_out(place: Place, values: list[Any]) -> tuple[list[Any], list[Any], list[Any]]:
    """The scalars, the lists and the objects, after `nulls` and `split`. Of alternatives, the first."""
    if place.reshapes:
        values = list(map(place.reshape, values))
    kinds = set(map(type, values))
    if type(None) in kinds:
        kinds.remove(type(None))
        values = [value for value in values if value is not None]
    if dict in kinds and any(ANY in value for value in values if type(value) is dict):
        chosen = [v[ANY][0] if type(v) is dict and has_alternatives(v) else v for v in values]
        if any(first is not value for first, value in zip(chosen, values)):
            return sort_out(place, chosen)
    if list not in kinds and dict not in kinds:
        return values, [], []
    if len(kinds) == 1:
        return ([], values, []) if list in kinds else ([], [], values)
    lists, objects = ([value for value in values if type(value) is kind] for kind in (list, dict))
    return [value for value in values if type(value) not in (list, dict)], lists, objects


def by_key(objects: list[dict[str, Any]]) -> Iterator[tuple[str, list[Any]]]:
    """Each key with its values. Objects that lack it may add nulls."""
    keys = dict.fromkeys(chain.from_iterable(objects))
    if len(keys) * len(objects) <= 4 * sum(map(len, objects)):
        return ((key, list(map(dict.get, objects, repeat(key)))) for key in keys)
    columns: dict[str, list[Any]] = {key: [] for key in keys}
    for value in objects:
        for key, inner in value.items():
            columns[key].append(inner)
    return iter(columns.items())
