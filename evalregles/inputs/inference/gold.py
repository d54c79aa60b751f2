"""Guessing the gold's layout, for `init`."""

import re
from collections import Counter
from typing import Any

from evalregles.base.paths import KeyPath
from evalregles.base.problems import EvalreglesError, some
from evalregles.base.text import label
from evalregles.inputs.finding.answers import decoded, is_json_text
from evalregles.inputs.finding.layout import key_path_of, pick
from evalregles.inputs.inference.sample import Sample
from evalregles.rules.inputs import InputSettings, Location

ID = (
    r"(?i)(.*[-_ .])?(id|uid|uuid|key|identifiant|no\.?|n°|#)|(?-i:.*[a-z]I[dD])"
    r"|n°.*|file([-_ ]?name)?|fichier|doc(ument)?|path"
)
TYPE = r"(?i)(doc(ument)?[-_ ]?)?type|kind|cat[eé]gor(y|ie)"
# Beside one of these, the other keys are not fields.
GOLD_NAMES = r"(?i)attendu|expected([-_ ]\w+)?|gold(en)?|ground[-_ ]?truth|truth|gt(_parse)?"
VALUES = GOLD_NAMES + "|labels?|annotations?"
ANSWER = r"(?i).*(llm|pred|model|generat|response|output|answer|donnees).*"
SOURCE = r"(?i)texte?|source|input|content|contenu|prompt|image|url|meta(data)?"


def guess_gold(sample: Sample, known: dict[str, Any]) -> dict[str, Any]:
    """The table [gold], with the keys that it lacks."""
    records = [record for record in sample.records if type(record) is dict]
    # Most records are enough: scoring will point at those that lack their id or their values.
    filled = Counter(key for record in records for key, value in record.items() if value is not None)
    shared = [key for key, count in filled.items() if 2 * count >= len(records)]
    id_key = None if sample.names else _id_key(records, shared)
    type_key = next(
        (key for key in shared if re.fullmatch(TYPE, key) and all(label(r.get(key)) for r in records)), None
    )
    others = [key for key in shared if key not in (id_key, type_key)]
    values = known["values"] if "values" in known else _values(records, others, id_key, type_key)
    if values == [] and not (type_key and _types_differ_in_fields(records, type_key)):
        type_key = None
    guessed: dict[str, Any] = {"id": id_key} if id_key else {}
    if type_key or any(key.casefold() == "type" for record in records for key in record):
        guessed["type"] = type_key or False
    guessed["values"] = values
    places = map(key_path_of, InputSettings(values=values).places_of_values())
    if any(_crosses_a_text(sample.records, path) for path in places):
        guessed["decode"] = True
    return known | {key: value for key, value in guessed.items() if key not in known}


def _crosses_a_text(records: list[Any], path: KeyPath) -> bool:
    return any(str in map(type, pick(records, path[:depth])) for depth in range(len(path) + 1))


def _id_key(records: list[dict[str, Any]], shared: list[str]) -> str | None:
    if named := [key for key in shared if key.casefold() == "id"]:
        return named[0]
    candidates = (key for key in shared if re.fullmatch(ID, key))
    return next(
        (k for k in candidates if len({label(r.get(k)) for r in records} - {None}) == len(records)), None
    )


def _values(
    records: list[dict[str, Any]], keys: list[str], id_key: str | None, type_key: str | None
) -> Location:
    def holds_values(key: str) -> bool:
        held = [value for record in records if (value := record.get(key)) is not None]
        if all(type(value) is list for value in held):  # else it is an ordinary field
            return bool(re.fullmatch(GOLD_NAMES, key))
        if all(type(value) is str for value in held):
            return 2 * sum(is_json_text(text) or decoded(text) == [] for text in held[:100]) > len(held[:100])
        return all(type(value) is dict or is_json_text(value) for value in held)

    holders = [key for key in keys if holds_values(key)]
    if named := [key for key in holders if re.fullmatch(VALUES, key)]:
        return _deepest(records, named[0])
    unknown = {key for record in records for key in record} - {id_key, type_key}
    unknown = {key for key in unknown if not re.fullmatch(SOURCE, key)}
    texts = [key for key in holders if any(type(record.get(key)) is str for record in records)]
    # In a table, JSON in a cell is an ordinary field, unless the row holds nothing else.
    if (
        not unknown
        or not unknown <= set(holders)
        or (len(unknown) > 1 and not texts and not any(re.fullmatch(ANSWER, k) for k in unknown))
    ):
        return []
    likely = sorted(key for key in unknown if not re.fullmatch(ANSWER, key)) or sorted(unknown)
    if len(likely) > 1:
        raise EvalreglesError(
            f"The gold's values could be under {some(likely)}. Write the right one as `values` under "
            "[gold] in the rules file, or `values = []` if each is a field, and run `init` again."
        )
    return _deepest(records, likely[0])


def _deepest(records: list[dict[str, Any]], key: str) -> Location:
    """`ground_truth` may itself hold `gt_parse`, beside other things."""
    first = next(record[key] for record in records if record.get(key) is not None)
    inside = decoded(first) if type(first) is str else first
    for name in inside if type(inside) is dict else ():
        if re.fullmatch(GOLD_NAMES, name) and type(inside[name]) is dict:
            return [key, name]
    return key


def _types_differ_in_fields(records: list[dict[str, Any]], type_key: str) -> bool:
    """Among flat records, a type is one only if each has fields that the others never fill."""
    filled: dict[str | None, set[str]] = {}
    for record in records:
        filled.setdefault(label(record[type_key]), set()).update(
            k for k, v in record.items() if v is not None
        )
    everywhere = set.intersection(*filled.values())
    return len(filled) > 1 and all(fields - everywhere for fields in filled.values())
