"""A report as sections of text, tables and charts, worded but not yet laid out."""

import json
import re
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any, Literal
from zlib import crc32

from msgspec import Struct

from evalregles.base import jsonio
from evalregles.base.language import Language
from evalregles.base.problems import shorten
from evalregles.base.text import shared_start
from evalregles.report.redaction import REDACTED
from evalregles.steps.letters import fold

Tone = Literal["", "good", "weak", "bad", "quiet", "title"]
LOOK_AHEAD, LONGEST_NAME, VALUE_ON_PAGE = 20_000, 300, 200  # characters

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
    link: str | None = None
    longer: str | None = None
    """What the page shows, since it has more room."""
    facing: str | None = None
    """The page marks where the text differs from this one."""


class Row(Struct):
    cells: list[str | Cell]
    inside: list["Row"] = []
    """Rows that detail this one."""


class Table(Struct, tag=True):
    headers: list[str]
    align: str
    """A letter for each column: l, r, b for a bar, or w for text that may wrap."""
    rows: list[Row]
    spare: tuple[int, ...] = ()
    """The columns that a narrow terminal may do without, in that order."""
    title: str = ""


class Text(Struct, tag=True):
    text: str
    tone: Tone = ""
    link: str | None = None


class Names(Struct, tag=True):
    """A short list: of documents, for example."""

    title: str
    cells: list[Cell]
    sentence: Text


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
    marks: list[tuple[float, float, str]] = []
    """Points that have a label."""


class Card(Struct, tag=True):
    """One finding, with all that belongs to it."""

    label: str
    subject: str
    lead: str
    sentence: Text
    """The label, the subject and the lead in one line, for text and Markdown."""
    blocks: list["Block"]
    tone: Tone = ""


Block = Table | Text | Code | Chart | Names | Card


class Tile(Struct):
    """A figure at the top of the page."""

    label: str
    figure: str
    detail: str
    tone: Tone = ""
    bar: Bar | None = None
    link: str | None = None


class Section(Struct):
    title: str
    blocks: list[Block]
    is_a_sample: bool = False
    """Whether it shows only some rows. A page that holds all the rows leaves the section out."""


class Outline(Struct):
    kind: str
    headline: Text
    summary: list[Text]
    sections: list[Section]
    footer: list[str]
    title: str | None = None
    tiles: list[Tile] = []
    tiled: list[Text] = []
    """The sentences of the summary that the tiles stand for."""


def plain_blocks(blocks: list[Block]) -> Iterator[Table | Text | Code]:
    """For the formats that have no boxes and no charts."""
    for block in blocks:
        if isinstance(block, Names | Card):
            yield block.sentence
        if isinstance(block, Card):
            yield from plain_blocks(block.blocks)
        elif isinstance(block, Table | Text | Code):
            yield block


def visible(text: str, as_json: bool = False) -> str:
    if text.isprintable():
        return text
    return _UNSAFE.sub(lambda match: (json.dumps if as_json else ascii)(match[0])[1:-1], text)


def value(t: Language, shown: Any, limit: int = 60, facing: Any = None) -> Cell:
    """A document's value. A long one is cut so that its difference from the one it faces stays in view."""
    if shown == REDACTED:
        return Cell(t("[redacted]"), "quiet")
    return Cell(_cut(shown, facing, limit), is_value=True, longer=_cut(shown, facing, VALUE_ON_PAGE))


def _cut(shown: Any, facing: Any, limit: int) -> str:
    if isinstance(shown, str) and isinstance(facing, str):
        return shorten(jsonio.show(from_difference(shown, facing, limit)), limit)
    return shorten(from_difference(jsonio.show(shown), jsonio.show(facing), limit), limit)


def pair(t: Language, expected: Any, predicted: Any, limit: int = 60) -> list[Cell]:
    return [value(t, expected, limit, predicted), value(t, predicted, limit, expected)]


def marked_pair(t: Language, expected: Any, predicted: Any, limit: int = 60) -> list[Cell]:
    """For two values that the rules make equal: what differs as written is what they discard."""
    first, second = pair(t, expected, predicted, limit)
    first.facing, second.facing = second.longer, first.longer
    return [first, second]


def from_difference(text: str, other: str, limit: int) -> str:
    """Drops the start of a long text, up to near the first letter or digit that differs.

    Case, accents and marks are passed over, since they are seldom what is wrong.
    """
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


def field_name(type_name: str | None, field: str | None, with_type: bool = True) -> str:
    """A very long name loses its middle, and gains a checksum so that two stay distinct."""
    name = " ".join(filter(None, (type_name if with_type else None, field)))
    if len(name) <= LONGEST_NAME:
        return name
    return f"{name[:100]}…{name[-100:]} #{crc32(name.encode(errors='replace')):08x}"


def interval(t: Language, bounds: tuple[float, float] | None) -> str:
    return "–" if bounds is None else f"{t.number(100 * bounds[0], 1)}–{t.number(100 * bounds[1], 1)}"


def names(t: Language, title: str, cells: list[Cell]) -> list[Block]:
    sentence = t("{title}: {message}", title=title, message=", ".join(cell.text for cell in cells) + ".")
    return [Names(title, cells, Text(sentence))] if cells else []


def more(t: Language, hidden: int, things: str) -> list[Block]:
    """The line under a list that was cut."""
    if hidden <= 0:
        return []
    counts = {
        "confusion tables": t("{n:more confusion table|more confusion tables}", n=hidden),
        "documents": t("{n:more document|more documents}", n=hidden),
        "fields": t("{n:more field|more fields}", n=hidden),
        "hints": t("{n:more hint|more hints}", n=hidden),
        "keys": t("{n:more key|more keys}", n=hidden),
        "lists": t("{n:more list|more lists}", n=hidden),
        "pairs": t("{n:more pair|more pairs}", n=hidden),
        "patterns": t("{n:more pattern|more patterns}", n=hidden),
        "regressions": t("{n:more regression|more regressions}", n=hidden),
        "values": t("{n:more value|more values}", n=hidden),
    }
    return [Text(t("The JSON report has {counts}.", counts=counts[things]), "quiet")]


def warnings_section(t: Language, warnings: list[str]) -> Section:
    return Section(t("Warnings"), [Text(t.translate(warning), "weak") for warning in warnings])
