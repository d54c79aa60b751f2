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
MOST_PATHS = 3
CONFIDENCE = r"(?i).*(conf|score|prob|certain).*"


class RecordPair(NamedTuple):
    expected: Any
    """The gold's values: an object or a list."""
    record: Any
    """The whole record of the prediction."""


class Candidate(NamedTuple):
    """An object or a list inside a record, which may be its values."""

    values: Any
    is_in_a_text: bool


def guess_predictions(pairs: list[RecordPair], known_paths: list[KeyPath]) -> dict[str, Any]:
    """`values`, `decode`, `unwrap` and `rename`, as far as the data shows them."""
    candidates = [dict(_candidates(pair.record, (), False, type(pair.expected) is list)) for pair in pairs]
    paths = known_paths or _best_paths(pairs, candidates)
    if not paths:
        return {}
    chosen = [
        (pair.expected, candidate)
        for pair, by_path in zip(pairs, candidates)
        if (candidate := next((by_path[path] for path in paths if path in by_path), None))
    ]
    facing = [(expected, candidate.values) for expected, candidate in chosen]
    unwrap = _wrapper_keys(facing)
    extra = {
        "decode": any(candidate.is_in_a_text for _, candidate in chosen),
        "unwrap": unwrap,
        "rename": _new_names(facing, unwrap.get("value")),
    }
    return {"values": _as_setting(paths)} | {key: value for key, value in extra.items() if value}


def _as_setting(paths: list[KeyPath]) -> Any:
    """The shortest way to write `values`: a key, a path, or several paths."""
    if len(paths) > 1:
        return [list(path) for path in paths]
    path = paths[0]
    return path[0] if len(path) == 1 and isinstance(path[0], str) else list(path)


def _candidates(
    value: Any, path: KeyPath, is_in_a_text: bool, wants_list: bool
) -> Iterator[tuple[KeyPath, Candidate]]:
    """Each object and list of a record, raw answers included."""
    text = joined_parts(value) or value
    if is_json_text(text) or (wants_list and type(text) is str and "[" in text):
        value, is_in_a_text = decoded(text, wants_list), True
    if type(value) not in (dict, list) or len(path) > DEEPEST:
        return
    yield path, Candidate(value, is_in_a_text)
    keys = list(value)[:MOST_KEYS] if type(value) is dict else [0, -1][: len(value)]
    for key in keys:
        yield from _candidates(value[key], (*path, key), is_in_a_text, wants_list)


def _best_paths(pairs: list[RecordPair], candidates: list[dict[KeyPath, Candidate]]) -> list[KeyPath]:
    """The one that is most like the gold, then another for the records that have nothing there."""
    paths: list[KeyPath] = []
    remaining = list(zip(pairs, candidates))
    while remaining and len(paths) < MOST_PATHS:
        scores, differs = Counter[KeyPath](), set[KeyPath]()
        for pair, by_path in remaining:
            for path, candidate in by_path.items():
                scores[path] += _likeness(pair.expected, candidate.values)
                if candidate.values != pair.expected:
                    differs.add(path)
        ranked = sorted(+scores, key=lambda path: (-scores[path], len(path)))
        if not ranked:
            break
        # Predictions often carry a copy of the gold, which would score 100%.
        copies = {path for path in ranked if path not in differs}
        others = [p for p in ranked if not any(p[: len(c)] == c or c[: len(p)] == p for c in copies)]
        if others and 3 * scores[others[0]] >= scores[ranked[0]]:
            best = others[0]
        elif paths and any(paths[0] in by_path and copies & by_path.keys() for by_path in candidates):
            break  # a copy that also stands beside the answers is no place to fall back on
        else:
            best = ranked[0]
        paths.append(best)
        remaining = [
            (pair, {path: candidate for path, candidate in by_path.items() if path != best[: len(path)]})
            for pair, by_path in remaining
            if best not in by_path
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
    fields = {field for wanted, _ in objects for field in wanted}
    keys = {key for _, given in objects for key in given}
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
