"""A value as text, with the characters that differ from the one it faces marked."""

from typing import Any, NamedTuple

from rapidfuzz.distance import Levenshtein

from evalregles.base import jsonio
from evalregles.base.problems import shorten
from evalregles.render.outline import from_difference
from evalregles.report.redaction import REDACTED

LONGEST_TEXT = 400


class Piece(NamedTuple):
    text: str
    is_marked: bool


def marked(value: Any, facing: Any) -> list[Piece]:
    if value is None or value == REDACTED:
        return [Piece(value or "null", False)]
    if not (isinstance(value, str) and isinstance(facing, str)):
        return [Piece(shorten(jsonio.show(value), LONGEST_TEXT), True)]
    text, other = (
        shorten(from_difference(a, b, LONGEST_TEXT), LONGEST_TEXT)
        for a, b in ((value, facing), (facing, value))
    )
    # Case is seldom what is wrong, and marking it would hide what is.
    is_foldable = text.lower() != other.lower() and len(text.lower() + other.lower()) == len(text + other)
    first, second = (text.lower(), other.lower()) if is_foldable else (text, other)
    if Levenshtein.normalized_similarity(first, second) < 0.5 and first not in second and second not in first:
        return [Piece(jsonio.show(text), True)]
    pieces = [
        Piece(jsonio.show(text[change.src_start : change.src_end])[1:-1], change.tag != "equal")
        for change in Levenshtein.opcodes(first, second)
        if change.src_end > change.src_start
    ]
    return [Piece('"', False), *pieces, Piece('"', False)]
