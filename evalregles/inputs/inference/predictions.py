"""Guessing where predictions have their values, and under which names, from the gold that they face."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from evalregles.base.paths import KeyPath
from evalregles.inputs.finding.answers import decoded, is_json_text, joined_parts
from evalregles.inputs.finding.repair import usual_item
from evalregles.inputs.inference.columns import spelling
from evalregles.steps.letters import fold

DEEPEST = 10
MOST_KEYS = 100
CONFIDENCE = r"(?i).*(conf|score|prob|certain).*"


class Pair(NamedTuple):
    expected: Any
    """The gold's values: an object or a list."""
    record: Any
    """The whole record of the prediction."""


class Place(NamedTuple):
    values: Any
    is_in_a_text: bool


def guess_predictions(pairs: list[Pair], known_paths: list[KeyPath]) -> dict[str, Any]:
    """`values`, `decode`, `unwrap` and `rename`, as far as the data shows them."""
    places = [dict(_places(pair.record, (), False, type(pair.expected) is list)) for pair in pairs]
    paths = known_paths or _best_paths(pairs, places)
    if not paths:
        return {}
    found = [
        (pair.expected, place)
        for pair, own in zip(pairs, places)
        if (place := next((own[path] for path in paths if path in own), None))
    ]
    written = [list(path) for path in paths]
    keys: dict[str, Any] = {
        "values": written
        if paths[1:]
        else paths[0][0]
        if len(paths[0]) == 1 and isinstance(paths[0][0], str)
        else written[0]
    }
    facing = [(expected, place.values) for expected, place in found]
    unwrap = _wrapper_keys(facing)
    extra = {
        "decode": any(place.is_in_a_text for _, place in found),
        "unwrap": unwrap,
        "rename": _new_names(facing, unwrap.get("value")),
    }
    return keys | {key: value for key, value in extra.items() if value}


def _places(
    value: Any, path: KeyPath, is_in_a_text: bool, wants_list: bool
) -> Iterator[tuple[KeyPath, Place]]:
    """Each object and list of a record, raw answers included."""
    if is_json_text(text := joined_parts(value) or value) or (
        wants_list and type(text) is str and "[" in text
    ):
        value, is_in_a_text = decoded(text, wants_list), True
    if type(value) not in (dict, list) or len(path) > DEEPEST:
        return
    yield path, Place(value, is_in_a_text)
    keys = list(value)[:MOST_KEYS] if type(value) is dict else [0, -1][: len(value)]
    for key in keys:
        yield from _places(value[key], (*path, key), is_in_a_text, wants_list)


def _best_paths(pairs: list[Pair], places: list[dict[KeyPath, Place]]) -> list[KeyPath]:
    """The one that is most like the gold, then another for the records that have nothing there."""
    paths: list[KeyPath] = []
    remaining = list(zip(pairs, places))
    while remaining and len(paths) < 3:
        scores, differs = Counter[KeyPath](), set[KeyPath]()
        for pair, own in remaining:
            for path, place in own.items():
                scores[path] += _likeness(pair.expected, place.values)
                differs |= {path} if place.values != pair.expected else set()
        ranked = sorted(+scores, key=lambda path: (-scores[path], len(path)))
        # Predictions often carry a copy of the gold, which would score 100%.
        copies = [path for path in ranked if path not in differs]
        others = [p for p in ranked if not any(p[: len(c)] == c or c[: len(p)] == p for c in copies)]
        is_rival = others and 3 * scores[others[0]] >= scores[ranked[0]]
        if not ranked or (
            paths
            and not is_rival
            and set(copies) & {path for own in places if paths[0] in own for path in own}
        ):
            break
        paths.append(others[0] if is_rival else ranked[0])
        remaining = [(pair, own) for pair, own in remaining if paths[-1] not in own]
        remaining = [
            (pair, {p: v for p, v in own.items() if p != paths[-1][: len(p)]}) for pair, own in remaining
        ]
    return paths


def _likeness(expected: Any, values: Any) -> int:
    if type(expected) is not type(values):
        return 0
    if type(values) is list:
        items = usual_item(expected), usual_item(values)
        return 1 + (_likeness(*items) if type(items[0]) is dict else len(_texts(expected) & _texts(values)))
    names = set(map(spelling, expected)) & set(map(spelling, values))
    scalars = [_texts([v for v in side.values() if type(v) is not dict], 2) for side in (expected, values)]
    wrapped = _texts(list(values.values()), 2)
    return 2 * len(names) + len(scalars[0] & scalars[1]) + min(len(scalars[0] & wrapped), len(values))


def _texts(value: Any, depth: int = DEEPEST) -> set[str]:
    """The scalars inside, roughly as the default rules see them."""
    if type(value) in (dict, list):
        inner = value.values() if type(value) is dict else value
        return set().union(*(_texts(item, depth - 1) for item in inner)) if depth else set()
    return set() if value is None else {" ".join(fold(str(value)).removesuffix(".0").split())} - {""}


def _wrapper_keys(facing: list[tuple[Any, Any]]) -> dict[str, str]:
    """Most of the gold's scalars face an object, which holds them under one key."""
    met = [pair for expected, values in facing for pair in _facing_scalars(expected, values)]
    wrappers = [(wanted, given) for wanted, given in met if type(given) is dict]
    if not wrappers or 4 * len(wrappers) < len(met):
        return {}
    holders = Counter(
        key
        for wanted, given in wrappers
        for key, v in given.items()
        if key == "value" or _texts(v, 1) & wanted
    )
    if not holders:
        return {}
    value = max(holders, key=lambda key: (key == "value", holders[key]))
    ratios = Counter(
        key
        for _, given in wrappers
        for key, n in given.items()
        if key != value and type(n) in (int, float) and 0 <= n <= 1
    )
    rated = [key for key, _ in ratios.most_common() if re.fullmatch(CONFIDENCE, key)]
    return {"value": value} | ({"confidence": rated[0]} if rated else {})


def _facing_scalars(expected: Any, values: Any) -> Iterator[tuple[set[str], Any]]:
    """What stands where the gold has no object, with the texts that the gold has there."""
    if type(expected) is dict and type(values) is dict:
        names = {spelling(key): key for key in expected}
        loose = _texts([v for key, v in expected.items() if key not in values], 1)
        for key, given in values.items():
            if spelling(key) in names:
                yield from _facing_scalars(expected[names[spelling(key)]], given)
            elif _texts(given, 1) & loose:
                yield loose, given
    elif type(expected) is list and type(values) is list:
        item = usual_item(expected)
        for given in values[:MOST_KEYS]:
            yield from _facing_scalars(item, given) if type(item) is dict else [(_texts(expected), given)]
    elif expected is not None and type(expected) is not dict:
        yield _texts(expected), values


def _new_names(facing: list[tuple[Any, Any]], value_key: str | None) -> dict[str, str]:
    """A predicted key takes the name of a field that nothing predicts, if their spelling or values agree."""
    objects = [(wanted, given) for wanted, given in facing if type(wanted) is type(given) is dict]
    fields, keys = (
        ({key for side in pair for key in side} for pair in zip(*objects)) if objects else (set(), set())
    )
    lacking, foreign = sorted(fields - keys)[:MOST_KEYS], sorted(keys - fields)[:MOST_KEYS]
    agreeing: dict[tuple[str, str], list[frozenset[str]]] = {}
    for wanted, given in objects:
        expected = {field: _texts(wanted.get(field)) for field in lacking}
        for key in foreign:
            value = given.get(key)
            texts = _texts(value.get(value_key, value) if type(value) is dict else value)
            for field in lacking if texts else ():
                if 2 * len(texts & expected[field]) > len(expected[field]):
                    agreeing.setdefault((key, field), []).append(frozenset(expected[field]))
    filled = Counter(field for wanted, _ in objects for field in lacking if _texts(wanted.get(field)))
    candidates = [(key, field) for key in foreign for field in lacking if spelling(key) == spelling(field)]
    candidates += [
        pair
        for pair, values in sorted(agreeing.items(), key=lambda entry: -len(entry[1]))
        if 2 * len(values) > filled[pair[1]] and len(set(values)) > 1
    ]
    names: dict[str, str] = {}
    for key, field in candidates:
        if key not in names and field not in names.values():
            names[key] = field
    return names
