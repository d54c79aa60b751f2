"""A value as lines of text, with the characters and items that differ marked."""

from collections.abc import Iterator
from typing import Any

from rapidfuzz.distance import Levenshtein

from evalregles.base import jsonio
from evalregles.base.paths import KeyPath
from evalregles.base.problems import shorten
from evalregles.render.outline import from_difference

LONGEST_TEXT = 400
MOST_LINES = 12
MOST_PIECES = 150

Piece = tuple[str, bool]
Marks = dict[KeyPath, Any]
"""The paths that differ, each with the value that faces it."""


def marked_lines(value: Any, marks: Marks) -> list[list[Piece]]:
    """A list or an object takes a line for each item. Of many, those that differ come first."""
    touched = {path[:depth] for path in marks for depth in range(len(path) + 1)}
    if not isinstance(value, list | dict) or not value:
        return [_bounded(_pieces(value, (), marks, touched))]
    keys = list(value) if isinstance(value, dict) else list(range(len(value)))
    shown = set(sorted(keys, key=lambda key: (key,) not in touched)[:MOST_LINES])
    lines: list[list[Piece]] = []
    for key in keys:
        if key in shown:
            pieces = _whole(value[key]) if () in marks else _pieces(value[key], (key,), marks, touched)
            lines.append(
                [(f"[{key}] " if isinstance(key, int) else f"{shorten(key, 80)}: ", False), *_bounded(pieces)]
            )
        elif lines[-1:] != [[("…", False)]]:
            lines.append([("…", False)])
    return lines


def _bounded(pieces: Iterator[Piece]) -> list[Piece]:
    kept = [piece for _, piece in zip(range(MOST_PIECES), pieces)]
    return kept + [("…", False)] * (len(kept) == MOST_PIECES)


def _whole(value: Any) -> Iterator[Piece]:
    yield shorten(jsonio.show(value), LONGEST_TEXT), True


def _pieces(value: Any, path: KeyPath, marks: Marks, touched: set[KeyPath]) -> Iterator[Piece]:
    if path not in touched:
        yield shorten(jsonio.show(value), LONGEST_TEXT), False
    elif path in marks and isinstance(value, str) and isinstance(marks[path], str):
        yield from _characters(value, marks[path])
    elif path in marks or not isinstance(value, list | dict):
        yield from _whole(value)
    else:
        yield "{" if isinstance(value, dict) else "[", False
        for number, (key, item) in enumerate(value.items() if isinstance(value, dict) else enumerate(value)):
            yield (
                ", " * bool(number) + (f"{jsonio.show(shorten(key, 80))}: " if isinstance(key, str) else ""),
                False,
            )
            yield from _pieces(item, (*path, key), marks, touched)
        yield "}" if isinstance(value, dict) else "]", False


def _characters(text: str, other: str) -> Iterator[Piece]:
    text, other = (
        shorten(from_difference(a, b, LONGEST_TEXT), LONGEST_TEXT) for a, b in ((text, other), (other, text))
    )
    # Case is seldom what is wrong, and marking it would hide what is.
    is_foldable = text.lower() != other.lower() and len(text.lower() + other.lower()) == len(text + other)
    first, second = (text.lower(), other.lower()) if is_foldable else (text, other)
    if Levenshtein.normalized_similarity(first, second) < 0.5 and first not in second and second not in first:
        yield from _whole(text)
        return
    yield '"', False
    for change in Levenshtein.opcodes(first, second):
        if change.src_end > change.src_start:
            yield jsonio.show(text[change.src_start : change.src_end])[1:-1], change.tag != "equal"
    yield '"', False
