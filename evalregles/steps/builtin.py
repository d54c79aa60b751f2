"""The built-in steps and similarities. They register like any plugin."""

import re
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any

from evalregles.hooks.api import Normaliser, Similarity, hookimpl
from evalregles.steps.boundaries import spaces
from evalregles.steps.digits import numerals
from evalregles.steps.letters import accents, case, fold, unicode
from evalregles.steps.marks import punctuation
from evalregles.steps.patterns import substitution
from evalregles.steps.text import six_steps as six_steps
from evalregles.steps.text import text as text

WITHIN_TEXT = ("trim", "unicode", "case", "accents", "punctuation", "spaces", "numerals")


def trim(value: str) -> str:
    return value.strip() or value[:1]


def word_order(value: str) -> str:
    return " ".join(sorted(value.split(), key=lambda word: (punctuation(fold(word)), word))) or value


def replace(pattern: str, by: str) -> Callable[[str], str]:
    try:
        substitute = substitution(pattern, by)
    except (re.error, IndexError) as error:
        raise ValueError(f"`pattern` and `by` must suit re.sub: {error}") from error
    # A value that is wiped out would equal every other one that is.
    return lambda value: substitute(value) or value


def synonyms(before: Callable[[Any], Any], groups: Sequence[Sequence[Any]]) -> Callable[[Any], Any]:
    def key(value: object) -> tuple[bool, object]:
        return isinstance(value, bool), value

    group_of: dict[tuple[bool, object], int] = {}
    for number, group in enumerate(groups):
        for member in group:
            if group_of.setdefault(key(before(member)), number) != number:
                raise ValueError(f"{member!r} is in two groups, once the steps before have run. Merge them")
    heads = {member: before(groups[number][0]) for member, number in group_of.items()}
    return lambda value: heads.get(key(value), value)


def _plain(
    function: Callable[[str], object], summary: str, equal: tuple[Any, Any], different: tuple[Any, Any]
) -> Normaliser:
    return Normaliser(
        function.__name__, summary, lambda: function, [equal], [different], _options(), libraries=()
    )


def _options(**properties: object) -> dict[str, object]:
    return {"properties": properties, "required": list(properties), "additionalProperties": False}


@hookimpl
def evalregles_normalisers() -> list[Normaliser]:
    group = {"type": "array", "minItems": 2, "items": {"type": ["string", "number", "boolean"]}}
    return [
        _plain(trim, "Spaces at both ends", (" Léa ", "Léa"), ("a b", "ab")),
        _plain(unicode, "Forms of one character, invisible marks", ("ﬁn", "fin"), ("10²", "102")),
        _plain(case, "Upper and lower case", ("Straße", "STRASSE"), ("é", "e")),
        _plain(accents, "Accents on Latin and Greek letters", ("cœur brisé", "coeur brise"), ("й", "и")),
        _plain(punctuation, "Marks outside numbers and addresses", ("S.A.R.L.", "SARL"), ("1.5", "15")),
        _plain(spaces, "Spaces, unless they part two numbers", ("Power BI", "PowerBI"), ("1 1/2", "11/2")),
        _plain(numerals, "A number and its one plain spelling", ("1988", 1988), ("01000", 1000)),
        _plain(
            text,
            "Case, accents, spaces and marks, unless they carry a value",
            ("Saint-Étienne", "saint etienne"),
            ("C++", "C#"),
        ),
        _plain(word_order, "The order of words", ("Léa Martin", "Martin Léa"), ("Léa Martin", "Léa")),
        Normaliser(
            name="replace",
            summary="Replace a regular expression, as re.sub does",
            build=replace,
            options=_options(pattern={"type": "string"}, by={"type": "string"}),
            example_options={"pattern": "^RM ?", "by": ""},
            equal=[("RM 9", "9")],
            different=[("RM 9", "90")],
            libraries=(),
        ),
        Normaliser(
            name="synonyms",
            summary="Members of one group",
            build=synonyms,
            # Reading the rules turns `file` into `groups`.
            options=_options(groups={"type": "array", "items": group}, file={"type": "string"})
            | {"required": ["groups"]},
            example_options={"groups": [["urgent", "high"]]},
            equal=[("urgent", "high")],
            different=[("urgent", "low")],
            accepts=(object,),
            sees_chain=True,
            libraries=(),
        ),
    ]


def _rapidfuzz(name: str, summary: str, module: str, function: str, scale: int = 1) -> Similarity:
    def scorer() -> Any:
        return getattr(import_module(f"rapidfuzz.{module}"), function)

    def build() -> Any:
        measure = scorer()
        return measure if scale == 1 else lambda first, second: measure(first, second) / scale

    def table(first: list[str], second: list[str]) -> Any:
        ratios = import_module("rapidfuzz.process").cdist(first, second, scorer=scorer(), dtype=float)
        ratios /= scale
        return ratios

    return Similarity(name, summary, build, ["rapidfuzz"], table)


def _word_f1() -> Callable[[str, str], float]:
    from evalregles.steps.words import word_f1

    return word_f1


@hookimpl
def evalregles_similarities() -> list[Similarity]:
    ratio = "normalized_similarity"
    return [
        _rapidfuzz("levenshtein", "Characters changed, added or removed", "distance.Levenshtein", ratio),
        _rapidfuzz("indel", "Characters added or removed", "distance.Indel", ratio),
        _rapidfuzz("jaro_winkler", "Shared characters, the first above all", "distance.JaroWinkler", ratio),
        _rapidfuzz("partial", "The shorter text inside the longer", "fuzz", "partial_ratio", scale=100),
        Similarity("words", "Shared words, as an F1", _word_f1, libraries=(), by_words=True),
    ]
