"""Many objects read at once, as columns."""

from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from itertools import chain, repeat
from operator import itemgetter
from typing import Any

MOST_KEYS = 64  # objects that have more between them are not worth laying out as columns


def count_keys(objects: list[dict[str, Any]]) -> Counter[str]:
    """How many objects have each key, in the order that the keys turn up."""
    first = objects[0] if objects else {}
    if len(first) * len(objects) == sum(map(len, objects)) and len(set().union(*objects)) == len(first):
        return Counter(dict.fromkeys(first, len(objects)))
    return Counter(chain.from_iterable(objects))


def are_sparse(keys: Counter[str], objects: list[dict[str, Any]]) -> bool:
    """Whether their columns would be mostly nulls."""
    return len(keys) * len(objects) > 4 * keys.total()


def values_at(keys: Collection[str], objects: list[dict[str, Any]]) -> list[list[Any]]:
    """A column for each key, with null where an object lacks it."""
    if len(keys) > MOST_KEYS and objects:
        with suppress(KeyError):  # wide objects are read sooner one by one, while each is in the cache
            return list(map(list, zip(*map(itemgetter(*keys), objects))))
    return [list(map(dict.get, objects, repeat(key))) for key in keys]
