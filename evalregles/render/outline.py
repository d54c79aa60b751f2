"""A report as sections of text, tables and charts, worded but not yet laid out."""

import json
import re
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any, Literal

from msgspec import Struct

from evalregles.base import jsonio
from evalregles.base.language import Language
from evalregles.base.problems import shorten
from evalregles.base.text import shared_start
from evalregles.report.redaction import REDACTED
from evalregles.steps.letters import fold

Tone = Literal["", "good", "weak", "bad", "quiet", "title"]
LOOK_AHEAD = 20_000  # characters

# Controls, lone surrogates, direction overrides and non-characters: each would act, or break a file.
_UNSAFE = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


class Bar(Struct):
    """All from 0 to 1: the filled stretch, a whisker, and an axis."""

    start: float
    end: float
    whisker: tuple[float, float] | None = None
    axis: float | None = None


class Cell(Struct):
    text: str
    tone: Tone = ""
    bar: Bar | None = None
    is_value: bool = False


class Row(Struct):
    cells: list[str | Cell]
    inside: list["Row"] = []
    link: tuple[str | None, str] | None = None
    """The type and field whose errors it leads to."""


class Table(Struct, tag=True):
    headers: list[str]
    align: str
    """A letter for each column: l, r, b for a bar, or w for text that may wrap."""
    rows: list[Row]
    spare: tuple[int, ...] = ()
    """The columns that a narrow terminal may do without, in that order."""


class Text(Struct, tag=True):
    text: str
    tone: Tone = ""


class Code(Struct, tag=True):
    text: str


class Chart(Struct, tag=True):
    """Shown in HTML only, beside a table that has its figures."""

    title: str
    kind: Literal["bars", "line"]
    points: list[tuple[float, float]]
    x_label: str
    y_label: str
    x_range: tuple[float, float] = (0, 100)
    y_range: tuple[float, float] = (0, 100)
    diagonal: bool = False


Block = Table | Text | Code | Chart


class Section(Struct):
    title: str
    blocks: list[Block]
    is_errors: bool = False


class Outline(Struct):
    kind: str
    headline: Text
    summary: list[Text]
    sections: list[Section]
    footer: list[str]
    title: str | None = None


def visible(text: str, as_json: bool = False) -> str:
    if text.isprintable():
        return text
    return _UNSAFE.sub(lambda match: (json.dumps if as_json else ascii)(match[0])[1:-1], text)


def value(shown: Any, limit: int = 60, facing: Any = None) -> Cell:
    """A document's value. A long one is cut so that its difference from the one it faces stays in view."""
    if shown == REDACTED:
        return Cell(REDACTED, "quiet")
    if isinstance(shown, str) and isinstance(facing, str):
        text = jsonio.show(from_difference(shown, facing, limit))
    else:
        text = from_difference(jsonio.show(shown), jsonio.show(facing), limit)
    return Cell(shorten(text, limit), is_value=True)


def pair(expected: Any, predicted: Any, limit: int = 60) -> list[Cell]:
    return [value(expected, limit, predicted), value(predicted, limit, expected)]


def from_difference(text: str, other: str, limit: int) -> str:
    """Case, accents and marks are seldom what is wrong, so it looks past them for a letter or a digit."""
    if text == other or max(len(text), len(other)) <= limit - 2:
        return text
    start = shared_start(text, other)
    for (position, letter), (_, other_letter) in zip_longest(
        _letters(text, start), _letters(other, start), fillvalue=(len(text), "")
    ):
        if letter != other_letter:
            start = position
            break
    return "…" + text[start - limit // 3 :] if start > limit // 2 else text


def _letters(text: str, start: int) -> Iterator[tuple[int, str]]:
    characters = enumerate(text[start : start + LOOK_AHEAD], start)
    return (
        (position, letter)
        for position, character in characters
        if character.isalnum()
        for letter in fold(character)
    )


def field_name(kind: str | None, field: str | None, with_type: bool = True) -> str:
    return shorten(" ".join(filter(None, (kind if with_type else None, field))), 80)


def interval(t: Language, bounds: tuple[float, float] | None) -> str:
    return "–" if bounds is None else f"{t.number(100 * bounds[0], 1)}–{t.number(100 * bounds[1], 1)}"


def more(t: Language, hidden: int) -> list[Block]:
    return [Text(t("{n} more in the JSON report.", n=hidden), "quiet")] if hidden > 0 else []


def warnings_section(t: Language, warnings: list[str]) -> Section:
    return Section(t("Warnings"), [Text(t.translate(warning), "weak") for warning in warnings])
