"""The mistakes that extractors make, applied to a right value."""

import re
from collections.abc import Iterator
from typing import Any

from evalregles.base import jsonio
from evalregles.base.language import say

PLACES = 32  # of a long value, the first and last few are probed
# At the start, after a label or a currency, or closing an amount.
MINUS_SIGN = (
    r"(?:^|(?<=: ))[-−–](?=\D{0,8}\d)|(?:(?<=[^\w-])|(?<=\b[A-Z]{3}))(?<!\d )[-−–](?=[^\w\s]?\d)|(?<=\d)-$"
)

DAY_MONTH, DAY_YEAR = say("day and month swapped"), say("day and year swapped")
MINUS, DECIMAL = say("minus sign dropped"), say("decimal mark moved")
DIGIT, SWAP = say("digit changed"), say("two digits swapped")
GROUPS = say("two groups of digits swapped")
ADDED, LETTERS, SYMBOL = say("digit added"), say("two letters swapped"), say("symbol dropped")
LETTER, WORD = say("letter changed"), say("word dropped")
DROPPED, REPEATED, FLIPPED = say("item dropped"), say("item repeated"), say("boolean flipped")


def corruptions(value: Any) -> Iterator[tuple[str, Any]]:
    """Each mistake's name, and what it makes of a scalar or of a list."""
    if isinstance(value, list):
        for index in _spread(list(range(len(value))), 4):
            yield DROPPED, value[:index] + value[index + 1 :]
            yield REPEATED, value[: index + 1] + value[index:]
    elif isinstance(value, bool):
        yield FLIPPED, not value
    elif isinstance(value, str):
        yield from _digits(value)
        yield from _words(value)
    else:
        for name, text in _digits(jsonio.show(value)):
            if re.fullmatch(r"-?(0|[1-9]\d*)(\.\d+)?(e[-+]\d\d?)?", text):
                yield name, jsonio.loads(text)


def _digits(text: str) -> Iterator[tuple[str, str]]:
    if date := re.search(r"(?<![\d.])(\d\d)(\d\d)([-/.])(\d\d?)\3(\d\d?)(?![\d.])", text):
        century, year, mark, month, day = date.groups()
        yield DAY_YEAR, _put(text, date, mark.join([century + day.zfill(2), month, year]))
        yield DAY_MONTH, _put(text, date, mark.join([century + year, day, month]))
    elif date := re.search(r"(?<![\d./-])(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)(?![\d./-])", text):
        day, mark, month, year = date.groups()
        if int(day) != int(month):
            yield DAY_MONTH, _put(text, date, mark.join([month, day, year]))
    if re.search("[1-9]", text):  # zero has no sign and no scale
        yield from _sign_and_scale(text)
    groups = re.finditer(r"(?<![\d.,])(?=((\d\d+)([ /-])(\d\d+))(?![\d,]))", text)
    for found in [match for match in groups if match[2] != match[4] and len(match[2]) == len(match[4])][:8]:
        yield GROUPS, text[: found.start()] + found[4] + found[3] + found[2] + text[found.end(1) :]
    places = _spread([match.start() for match in re.finditer("[0-9]", text)], PLACES)
    for at in places:
        for change in (1, -1):
            yield DIGIT, text[:at] + str((int(text[at]) + change) % 10) + text[at + 1 :]
    for at in places:
        if text[at + 1 : at + 2].isdecimal() and text[at] != text[at + 1]:
            yield SWAP, text[:at] + text[at + 1] + text[at] + text[at + 2 :]


def _sign_and_scale(text: str) -> Iterator[tuple[str, str]]:
    if minus := re.search(MINUS_SIGN, text):
        yield MINUS, _put(text, minus, "")
    if bracketed := re.fullmatch(r"(\D{0,7})\((\D{0,7}\d[\d.,\s]*\D{0,7})\)(\D{0,7})", text):
        yield MINUS, "".join(bracketed.groups())
    if text.isdecimal():
        yield ADDED, text + text[-1]
    if number := re.fullmatch(r"(\D*)(\d[\d\s.,']*)([.,])(\d)(\d*)(\D*)", text):
        before, whole, mark, first, others, after = number.groups()
        may_be_thousands = len(others) == 2 and re.fullmatch(r"[1-9]\d{0,2}", whole)
        if mark not in whole and not may_be_thousands:
            yield DECIMAL, before + whole + first + (mark + others if others else "") + after


def _words(text: str) -> Iterator[tuple[str, str]]:
    for at in _spread([index for index, character in enumerate(text) if character.isalpha()], PLACES):
        before, letter, after = text[:at], text[at], text[at + 1 :]
        neighbours = [other for other in (chr(ord(letter) + 1), chr(ord(letter) - 1)) if other.isalpha()]
        # The neighbour of "é" is "ê", which the default rules call equal.
        for other in neighbours[:1] + ([] if letter.isascii() else [""]):
            yield LETTER, before + other + after
        if after[:1].isalpha():
            yield LETTERS, before + after[0] + letter + after[1:]
    if symbol := re.search(r"(?<=[^\W\d])[+#]+(?!\s?\d)", text):
        yield SYMBOL, _put(text, symbol, "")
    words = text.split()
    droppable = [index for index, word in enumerate(words) if word not in "+-−–" and len(words) > 1]
    for index in _spread(droppable, PLACES // 4):
        yield WORD, " ".join(words[:index] + words[index + 1 :])


def _put(text: str, match: re.Match[str], new: str) -> str:
    return text[: match.start()] + new + text[match.end() :]


def _spread(places: list[int], limit: int) -> list[int]:
    return places if len(places) <= limit else places[: limit // 2] + places[-limit // 2 :]
