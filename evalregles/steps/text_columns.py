"""The step `text` on many values at once. Folding settles most of them, which then never meet its rules."""

from decimal import Decimal
from itertools import compress
from operator import eq, ne, not_

from evalregles.steps.boundaries import NUMERAL
from evalregles.steps.folding import folded_lines
from evalregles.steps.patterns import LETTER, Pattern
from evalregles.steps.text import IN_CONTEXT, text

_LATER_WORD_MAY_BE_VALUE = Pattern(rf" (?:.[ivxlcdm]*+\b|{NUMERAL})")
# Wherever a rule might look at case, and a little more.
_OPEN_UNITS = "cfgkmnptuμм"
_MAY_BE_UNIT = Pattern(rf"[0-9][\x20-\x2f:-`{{-~]*+[{_OPEN_UNITS}]{LETTER}{{0,3}}(?!{LETTER})")
_MAY_BE_PATH = Pattern(r"[/?#][^\n/?#a-z\x80-\uffff]*+[^\n/?#]")
_MAY_BE_SIGN = Pattern(rf"-(?<={LETTER}-)(?![^\W_])")
_ASCII_MARKS = bytes(code for code in range(32, 127) if not chr(code).isalnum())
_UNIT_OPENINGS = bytes(letter.encode()[0] for letter in _OPEN_UNITS)
_DIGITS_AND_UNITS = bytes.maketrans(b"0123456789" + _UNIT_OPENINGS, b"0" * 10 + b"u" * len(_UNIT_OPENINGS))

SAMPLED = 10

Normalised = str | int | float


def texts(values: list[str]) -> list[Normalised]:
    """`text` on each. Of a name, it only folds the letters and drops the spaces."""
    lines = _LATER_WORD_MAY_BE_VALUE.sub(IN_CONTEXT, folded_lines(values)).replace(" ", "").split("\n")
    if all(map(str.isalpha, lines)):
        return [*lines]
    others = {value: text(value) for value in set(compress(values, map(not_, map(str.isalpha, lines))))}
    return list(map(others.get, values, lines))


def text_keys(values: list[str]) -> list[str]:
    """Two values that get one key are equal under `text`. Most that differ by case and accents do."""
    return _keys(folded_lines(values), values)


def equal_texts(first: list[str], second: list[str]) -> list[bool]:
    """Pair by pair, `text(a) == text(b)`. Only the pairs that differ by their marks need the rules."""
    size, values = len(first), first + second
    folded = folded_lines(values)
    letters = _letters_and_digits(folded).split(b"\n")
    may_be_equal = list(map(eq, letters[:size], letters[size:]))
    if IN_CONTEXT in folded:
        may_be_equal = [a == b or 0 in a or 0 in b for a, b in zip(letters[:size], letters[size:])]
    if not any(may_be_equal):
        return may_be_equal
    keys = _keys(folded, values)
    equal = list(map(eq, keys[:size], keys[size:]))
    for n in compress(range(size), map(bool.__gt__, may_be_equal, equal)) if equal != may_be_equal else ():
        equal[n] = text(first[n]) == text(second[n])
    return equal


def text_stand_ins(values: list[str]) -> list[Normalised]:
    """Equal exactly when the values are under `text`, and blank when they are. They are not for showing."""
    if all(value.replace(" ", "").isalpha() for value in values[:SAMPLED]):  # `texts` is quicker on names
        return texts(values)
    distinct = list(set(values))
    folded = folded_lines(distinct)
    letters = _letters_and_digits(folded).decode().split("\n")
    if IN_CONTEXT in folded:
        unusual = [n for n, line in enumerate(letters) if IN_CONTEXT in line]
        normalised = folded_lines([_written_out(text(distinct[n])) for n in unusual])
        for n, line in zip(unusual, _letters_and_digits(normalised).decode().split("\n")):
            letters[n] = line
    stand_ins: dict[str, Normalised] = dict(zip(distinct, letters))
    # The letters stand for a value, unless another has the same and folding does not show the two equal.
    keys = _keys(folded, distinct)
    last_key = dict(zip(letters, keys))
    doubtful = {"", *compress(letters, map(ne, map(last_key.__getitem__, letters), keys))}
    for value in compress(distinct, map(doubtful.__contains__, letters)):
        stand_ins[value] = text(value)
    return list(map(stand_ins.__getitem__, values))


def _written_out(normalised: Normalised) -> str:
    return normalised if isinstance(normalised, str) else f"{Decimal(repr(normalised)):f}"


def _letters_and_digits(folded: str) -> bytes:
    """No rule adds or removes a letter or a digit, so texts whose own differ stay different."""
    return folded.encode().translate(None, _ASCII_MARKS)


def _keys(folded: str, values: list[str]) -> list[str]:
    has_digits = any(map(folded.__contains__, "0123456789"))
    if has_digits and b"0u" in folded.encode().translate(_DIGITS_AND_UNITS, _ASCII_MARKS):
        folded = _MAY_BE_UNIT.sub(IN_CONTEXT, folded)
    if "/" in folded or "?" in folded:
        folded = _MAY_BE_PATH.sub(IN_CONTEXT, folded)
    if "-" in folded:
        folded = _MAY_BE_SIGN.sub(IN_CONTEXT, folded)
    lines = folded.split("\n")
    if IN_CONTEXT not in folded and all(stripped := list(map(str.strip, lines))):
        return stripped
    return [
        IN_CONTEXT + value if IN_CONTEXT in line else line.strip() or line
        for line, value in zip(lines, values)
    ]
