"""The step `text` on many values at once: they are joined into lines, and folded in a few calls."""

import re
from functools import cache
from itertools import compress
from operator import eq, not_

from evalregles.base.limits import TEXT_CHARACTERS
from evalregles.steps.boundaries import NUMERAL
from evalregles.steps.letters import Table
from evalregles.steps.patterns import LETTER, Pattern
from evalregles.steps.text import IN_CONTEXT, PLAIN, text

_LATER_WORD_MAY_BE_VALUE = Pattern(rf" (?:.[ivxlcdm]*+\b|{NUMERAL})")
# Wherever a rule might look at case, and a little more.
_OPEN_UNITS = "cfgkmnptuμм"
_MAY_BE_UNIT = Pattern(rf"[0-9][\x20-\x2f:-`{{-~]*+[{_OPEN_UNITS}]{LETTER}{{0,3}}(?!{LETTER})")
_MAY_BE_PATH = Pattern(r"[/?#][^\n/?#a-z\x80-\uffff]*+[^\n/?#]")
_MAY_BE_SIGN = Pattern(rf"-(?<={LETTER}-)(?![^\W_])")
_ASCII_MARKS = bytes(code for code in range(32, 127) if not chr(code).isalnum())


def texts(values: list[str]) -> list[str | int | float]:
    """`text` on each. Of a name, it only folds the letters and drops the spaces."""
    lines = _LATER_WORD_MAY_BE_VALUE.sub(IN_CONTEXT, _folded(values)).replace(" ", "").split("\n")
    if all(map(str.isalpha, lines)):
        return [*lines]
    # A column holds both sides, so most of its texts come twice.
    others = {value: text(value) for value in set(compress(values, map(not_, map(str.isalpha, lines))))}
    return list(map(others.get, values, lines))


def text_keys(values: list[str]) -> list[str]:
    """Two values that get one key are equal under `text`. Most that differ by case and accents do."""
    return _keys(_folded(values), values)


def equal_texts(first: list[str], second: list[str]) -> list[bool]:
    """Pair by pair, `text(a) == text(b)`. Only the pairs that differ by their marks need the rules."""
    size, values = len(first), first + second
    folded = _folded(values)
    # No rule adds or removes a letter or a digit, so texts whose own differ stay different.
    bare = folded.encode().translate(None, _ASCII_MARKS).split(b"\n")
    may_be_equal = list(map(eq, bare[:size], bare[size:]))
    if IN_CONTEXT in folded:
        may_be_equal = [a == b or 0 in a or 0 in b for a, b in zip(bare[:size], bare[size:])]
    if not any(may_be_equal):
        return may_be_equal
    keys = _keys(folded, values)
    equal = list(map(eq, keys[:size], keys[size:]))
    for n in compress(range(size), map(bool.__gt__, may_be_equal, equal)) if equal != may_be_equal else ():
        equal[n] = text(first[n]) == text(second[n])
    return equal


def _keys(folded: str, values: list[str]) -> list[str]:
    if any(map(folded.__contains__, "0123456789")) and any(map(folded.__contains__, _OPEN_UNITS)):
        folded = _MAY_BE_UNIT.sub(IN_CONTEXT, folded)
    if "/" in folded or "?" in folded:
        folded = _MAY_BE_PATH.sub(IN_CONTEXT, folded)
    lines = (_MAY_BE_SIGN.sub(IN_CONTEXT, folded) if "-" in folded else folded).split("\n")
    return [
        IN_CONTEXT + value if IN_CONTEXT in line else line.strip() or line
        for line, value in zip(lines, values)
    ]


def _folded(values: list[str]) -> str:
    """A line for each value, without case or accents. One that holds `IN_CONTEXT` says nothing."""
    lines = "\n".join(values)
    if len(lines) > TEXT_CHARACTERS:
        values = [IN_CONTEXT if len(value) > TEXT_CHARACTERS else value for value in values]
        lines = "\n".join(values)
    if lines.count("\n") >= len(values):
        lines = "\n".join([value.replace("\n", " ") for value in values])
    for encoding in _CODE_PAGES:
        try:
            return lines.encode(encoding).translate(_byte_folds(encoding)).decode(encoding)
        except UnicodeEncodeError:
            continue
    pieces = _cut_at_unusual().split(lines)
    pieces[1::2] = [piece.translate(_FOLDS) for piece in pieces[1::2]]
    return "".join(pieces).casefold()


# With one byte for each character, folding is many times quicker: Western, Cyrillic, Greek, Central European.
_CODE_PAGES = "latin-1", "cp1252", "cp1251", "cp1253", "cp1250"
# Letters that the rules treat alike in both cases, and that `unicode` and `accents` leave alone.
_USUAL = " -~€£Α-ΡΣ-Ωα-ωЀ-џ"


def _fold(character: str) -> str:
    plain = character.translate(PLAIN)
    is_usual = plain.isascii() or all(
        re.match(f"[{_USUAL}]", part) or (part.isalpha() and part.upper() == part.casefold())
        for part in plain
    )
    return plain.casefold() if is_usual else IN_CONTEXT


_FOLDS = Table(_fold)


@cache
def _byte_folds(encoding: str) -> bytes:
    characters = bytes(range(256)).decode(encoding, "replace")
    folds = ("\n" if character == "\n" else _FOLDS[ord(character)] or "" for character in characters)
    encoded = (fold.encode(encoding, "ignore") if len(fold) == 1 else b"" for fold in folds)
    return b"".join(fold or IN_CONTEXT.encode() for fold in encoded)


@cache
def _cut_at_unusual() -> re.Pattern[str]:
    usual = f"\n{_USUAL}\u4e00-\u9fff"
    return re.compile(f"([^{usual}][^{usual}]*)")  # `re` skips ahead only to a class that stands alone
