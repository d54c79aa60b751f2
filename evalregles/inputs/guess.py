"""Guessing a gold file's layout, for `init`."""

import re
from contextlib import ExitStack
from itertools import islice
from typing import Any

from evalregles.base.problems import EvalreglesError
from evalregles.inputs.layout import ENVELOPE, decode_lines, label
from evalregles.inputs.opening import open_store
from evalregles.inputs.values import decoded

SPANS = 8  # of a megabyte each
ID = (
    r"(?i)(.*[-_ .])?(id|uid|uuid|key|identifiant)|(?-i:.*[a-z]I[dD])"
    r"|file([-_ ]?name)?|fichier|doc(ument)?|path"
)
TYPE = r"(?i)(doc(ument)?[-_ ]?)?type|kind|cat[eé]gor(y|ie)"
VALUES = (
    r"(?i)attendu|expected([-_ ]\w+)?|gold(en)?|ground[-_ ]?truth|truth|gt(_parse)?"
    r"|labels?|annotations?|fields|values|data|target|reference|answer|output|extraction|entities"
)
SOURCE = r"(?i)texte?|source|input|content|contenu|prompt|image|url|meta(data)?"


def guess_layout(path: str) -> dict[str, Any]:
    """The keys of [gold] that this data needs."""
    with ExitStack() as files:
        store = open_store(path, path, {"join": "position"}, "attendu", files)
        lines = [line for span in islice(store.spans(), SPANS) for line in span.read()[0].splitlines()]
        records = decode_lines(lines, [()])
    if store.layout.enveloped:  # the file gives ids, and maybe types
        records = [record[ENVELOPE] for record in records if isinstance(record, dict)]
    records = [record for record in records if isinstance(record, dict)]
    if not records:
        raise EvalreglesError(f"{path}: no record that is an object, so there is nothing to draw rules from.")
    shared = [key for key in records[0] if all(record.get(key) is not None for record in records)]
    id_key = None if store.layout.enveloped else _id_key(records, shared)
    type_key = next((key for key in shared if re.fullmatch(TYPE, key) and label(records[0][key])), None)
    layout = _values(records, [key for key in shared if key not in (id_key, type_key)], id_key, type_key)
    if layout["values"] == [] and not (type_key and _shapes_follow(records, type_key)):
        type_key = None
    if not store.layout.enveloped:
        layout |= {"id": id_key}
    if type_key or any(key.casefold() == "type" for record in records for key in record):
        layout |= {"type": type_key or False}
    return layout


def _id_key(records: list[dict[str, Any]], shared: list[str]) -> str | None:
    if named := [key for key in shared if key.casefold() == "id"]:
        return named[0]
    candidates = (key for key in shared if re.fullmatch(ID, key))
    return next((k for k in candidates if len({label(r[k]) for r in records} - {None}) == len(records)), None)


def _values(records: list[dict[str, Any]], keys: list[str], *others: str | None) -> dict[str, Any]:
    def holds_objects(key: str) -> bool:
        return all(type(decoded(r[key]) if type(r[key]) is str else r[key]) is dict for r in records)

    objects = [key for key in keys if holds_objects(key)]
    unknown = {
        key for record in records for key in record if key not in others and not re.fullmatch(SOURCE, key)
    }
    chosen = [key for key in objects if re.fullmatch(VALUES, key)] or [
        key for key in objects if unknown == {key}
    ]
    if not chosen:
        return {"values": []}
    return {"values": chosen[0]} | ({"decode": True} if type(records[0][chosen[0]]) is str else {})


def _shapes_follow(records: list[dict[str, Any]], type_key: str) -> bool:
    """Among flat records, a type is one only if each has fields that the others never fill."""
    filled: dict[str | None, set[str]] = {}
    for record in records:
        filled.setdefault(label(record[type_key]), set()).update(
            k for k, v in record.items() if v is not None
        )
    everywhere = set.intersection(*filled.values())
    return len(filled) > 1 and all(own - everywhere for own in filled.values())
