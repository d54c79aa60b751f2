"""Guessing a gold file's layout, for `init`."""

import re
from collections import Counter
from contextlib import ExitStack
from typing import Any

from evalregles.base.problems import EvalreglesError
from evalregles.inputs.finding.layout import GOLD_KEY
from evalregles.inputs.inference.records import open_input
from evalregles.inputs.reading.answers import is_json_text
from evalregles.inputs.reading.lines import ENVELOPE, label
from evalregles.rules.inputs import InputSettings

SPANS = 8  # of a megabyte each
ID = (
    r"(?i)(.*[-_ .])?(id|uid|uuid|key|identifiant|no\.?|n°|#)|(?-i:.*[a-z]I[dD])"
    r"|n°.*|file([-_ ]?name)?|fichier|doc(ument)?|path"
)
TYPE = r"(?i)(doc(ument)?[-_ ]?)?type|kind|cat[eé]gor(y|ie)"
# Beside one of these, the other keys are not fields.
VALUES = r"(?i)attendu|expected([-_ ]\w+)?|gold(en)?|ground[-_ ]?truth|truth|gt(_parse)?|labels?|annotations?"
SOURCE = r"(?i)texte?|source|input|content|contenu|prompt|image|url|meta(data)?"


def guess_layout(path: str) -> dict[str, Any]:
    """The keys of [gold] that this data needs."""
    with ExitStack() as files:
        gold = open_input(path, path, InputSettings.of({"join": "position"}), GOLD_KEY, {}, files)
        records = gold.store.first_records(SPANS)
    if gold.layout.enveloped:  # the file gives ids, and maybe types
        records = [record[ENVELOPE] for record in records if isinstance(record[ENVELOPE], dict)]
    if not records:
        raise EvalreglesError(f"{path}: no record that is an object, so there is nothing to draw rules from.")
    # Most records are enough: scoring will point at those that lack their id or their values.
    filled = Counter(key for record in records for key, value in record.items() if value is not None)
    shared = [key for key, count in filled.items() if 2 * count >= len(records)]
    id_key = None if gold.layout.enveloped else _id_key(records, shared)
    type_key = next(
        (key for key in shared if re.fullmatch(TYPE, key) and all(label(r.get(key)) for r in records)), None
    )
    layout = _values(records, [key for key in shared if key not in (id_key, type_key)], id_key, type_key)
    if layout["values"] == [] and not (type_key and _shapes_follow(records, type_key)):
        type_key = None
    if not gold.layout.enveloped:
        layout |= {"id": id_key}
    if type_key or any(key.casefold() == "type" for record in records for key in record):
        layout |= {"type": type_key or False}
    return layout


def _id_key(records: list[dict[str, Any]], shared: list[str]) -> str | None:
    if named := [key for key in shared if key.casefold() == "id"]:
        return named[0]
    candidates = (key for key in shared if re.fullmatch(ID, key))
    return next(
        (k for k in candidates if len({label(r.get(k)) for r in records} - {None}) == len(records)), None
    )


def _values(records: list[dict[str, Any]], keys: list[str], *others: str | None) -> dict[str, Any]:
    def holds_objects(key: str) -> bool:
        return all(r.get(key) is None or type(r[key]) is dict or is_json_text(r[key]) for r in records)

    objects = [key for key in keys if holds_objects(key)]
    unknown = {
        key for record in records for key in record if key not in others and not re.fullmatch(SOURCE, key)
    }
    chosen = [key for key in objects if re.fullmatch(VALUES, key)] or [
        key for key in objects if unknown == {key}
    ]
    if not chosen:
        return {"values": []}
    return {"values": chosen[0]} | (
        {"decode": True} if any(type(r.get(chosen[0])) is str for r in records) else {}
    )


def _shapes_follow(records: list[dict[str, Any]], type_key: str) -> bool:
    """Among flat records, a type is one only if each has fields that the others never fill."""
    filled: dict[str | None, set[str]] = {}
    for record in records:
        filled.setdefault(label(record[type_key]), set()).update(
            k for k, v in record.items() if v is not None
        )
    everywhere = set.intersection(*filled.values())
    return len(filled) > 1 and all(fields - everywhere for fields in filled.values())
