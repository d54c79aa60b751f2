"""The mistakes that extractors make, applied to a right value, each with the loss that would hide it."""

import re
from collections.abc import Iterator, Sequence
from math import isclose
from typing import Any, NamedTuple

from evalregles.auditing import vocabulary
from evalregles.base import jsonio
from evalregles.base.language import say
from evalregles.rules.model import Loss

PLACES = 24  # of a long value, the first and last few are probed
ITEMS = 4  # of a list or an object

NUMBER = r"\d+(?:[.,]\d+)*"
# At the start, after a label or a currency, or closing an amount.
MINUS_SIGN = (
    r"(?:^|(?<=: ))[-−–](?=\D{0,8}\d)|(?:(?<=[^\w-])|(?<=\b[A-Z]{3}))(?<!\d )[-−–](?=[^\w\s]?\d)|(?<=\d)-$"
)
COMPARATOR = r"(?<![^\s:(])(?:[<>]=?|[≤≥])(?= ?[-+]?\d)"
UNIT = r"(?:(?<=\d)|(?<=\d ))(?:°?[^\W\d]+²?|[%‰€$£])|[€$£](?= ?\d)|\b[A-Z]{3}(?= ?\d)"
# One number with decimals or a unit. Bare digits may be a code, which has no sign.
AMOUNT = r"[$€£]? ?(?:0|[1-9]\d{0,7}|[1-9]\d{0,2}(?:[ .,]\d{3}){1,2})(?:[.,]\d+)? ?(?P<unit>\D{0,8})"

DAY_MONTH, DAY_YEAR = say("day and month swapped"), say("day and year swapped")
DIGIT, DIGIT_ADDED, DECIMAL = say("digit changed"), say("digit added"), say("decimal mark moved")
DIGITS_SWAPPED, GROUPS_SWAPPED = say("two digits swapped"), say("two groups of digits swapped")
MINUS_DROPPED, MINUS_ADDED = say("minus sign dropped"), say("minus sign added")
SIGN_TURNED = say("sign turned")
COMPARATOR_DROPPED, COMPARATOR_ADDED = say("comparator dropped"), say("comparator added")
UNIT_CHANGED, UNIT_DROPPED, UNIT_ADDED = say("unit changed"), say("unit dropped"), say("unit added")
NEGATION_DROPPED, NEGATION_ADDED = say("negation dropped"), say("negation added")
FLIPPED = say("yes and no swapped")
LETTER, LETTERS_SWAPPED, ENDING = say("letter changed"), say("two letters swapped"), say("ending changed")
SYMBOL, WORDS_SWAPPED = say("symbol dropped"), say("words swapped")
WORD_DROPPED, WORD_ADDED, WORD_REPLACED = say("word dropped"), say("word added"), say("word replaced")
WORD_REPEATED, ITEM_REPEATED, ITEM_DROPPED = say("word repeated"), say("item repeated"), say("item dropped")


class Mistake(NamedTuple):
    """A wrong value, and what a rule must discard to accept it."""

    loss: Loss
    name: str
    value: Any


def mistakes(value: Any, other_words: Sequence[str] = ()) -> Iterator[Mistake]:
    """Of a scalar or of a list. `other_words` come from the field's other values."""
    if isinstance(value, list | dict):
        for key in list(value)[:ITEMS] if isinstance(value, dict) else range(min(ITEMS, len(value))):
            if type(value[key]) in (int, float):
                nudged = value.copy()
                nudged[key] += 1
                yield Mistake("digits", DIGIT, nudged)
    if isinstance(value, list):
        for index in _first_and_last(list(range(len(value))), ITEMS):
            yield Mistake("repeats", ITEM_REPEATED, value[: index + 1] + value[index:])
            yield Mistake("repeats", ITEM_DROPPED, value[:index] + value[index + 1 :])
    elif isinstance(value, dict):
        for key in list(value)[:ITEMS]:
            yield Mistake("repeats", ITEM_DROPPED, {k: v for k, v in value.items() if k != key})
    elif isinstance(value, bool):
        yield Mistake("negation", FLIPPED, not value)
    elif isinstance(value, str):
        for mistakes_in in (_dates, _digits, _scale, _signs, _units, _negations, _letters):
            yield from mistakes_in(value)
        yield from _words(value, other_words)
    else:
        text = jsonio.show(value)
        for mistake in (*_digits(text), *_scale(text)):
            if re.fullmatch(r"-?(0|[1-9]\d*)(\.\d+)?(e[-+]\d\d?)?", mistake.value):
                changed = jsonio.loads(mistake.value)
                # The last digits of a long float are rounding noise.
                if type(value) is not float or len(text) < 16 or not isclose(value, changed, rel_tol=1e-8):
                    yield mistake._replace(value=changed)
        if value and abs(value) < 10**8:
            yield Mistake("sign", MINUS_DROPPED if value < 0 else MINUS_ADDED, -value)


def numbers_in(value: object) -> list[str]:
    return re.findall(NUMBER, value if isinstance(value, str) else jsonio.show(value))


def unit_in(text: str) -> re.Match[str] | None:
    """The first known unit beside a number."""
    return next((match for match in re.finditer(UNIT, text) if _units_like(match[0])), None)


def _units_like(unit: str) -> list[str]:
    """Those that could be taken for it."""
    for group in vocabulary.UNITS:
        if unit.casefold() in map(str.casefold, group):
            return [other for other in group if other.casefold() != unit.casefold()]
    return []


def _is_zero(text: str) -> bool:
    return not re.search("[1-9]", text)


def _dates(text: str) -> Iterator[Mistake]:
    if date := re.search(r"(?<![\d.])(\d\d)(\d\d)([-/.])(\d\d?)\3(\d\d?)(?![\d.])", text):
        century, year, mark, month, day = date.groups()
        yield Mistake("digits", DAY_YEAR, _put(text, date, mark.join([century + day.zfill(2), month, year])))
        if int(day) != int(month):
            yield Mistake("digits", DAY_MONTH, _put(text, date, mark.join([century + year, day, month])))
    elif date := re.search(r"(?<![\d./-])(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)(?![\d./-])", text):
        day, mark, month, year = date.groups()
        if int(day) != int(month):
            yield Mistake("digits", DAY_MONTH, _put(text, date, mark.join([month, day, year])))


def _digits(text: str) -> Iterator[Mistake]:
    places = _first_and_last([match.start() for match in re.finditer("[0-9]", text)], PLACES)
    for at in places:
        for change in (1, -1):
            yield Mistake("digits", DIGIT, text[:at] + str((int(text[at]) + change) % 10) + text[at + 1 :])
    for at in places:
        if text[at + 1 : at + 2].isdecimal() and text[at] != text[at + 1]:
            yield Mistake("digits", DIGITS_SWAPPED, text[:at] + text[at + 1] + text[at] + text[at + 2 :])
    groups = re.finditer(r"(?<![\d.,])(?=((\d\d+)([ /-])(\d\d+))(?![\d,]))", text)
    for match in [match for match in groups if match[2] != match[4] and len(match[2]) == len(match[4])][:8]:
        swapped = text[: match.start()] + match[4] + match[3] + match[2] + text[match.end(1) :]
        # Numbers that stand apart, as in "10 20", have an order rather than being one number.
        yield Mistake("order" if match[3] == " " else "digits", GROUPS_SWAPPED, swapped)


def _scale(text: str) -> Iterator[Mistake]:
    if _is_zero(text):
        return
    if text.isdecimal():
        yield Mistake("digits", DIGIT_ADDED, text + text[-1])
    if number := re.fullmatch(r"(\D*)(\d[\d\s.,']*)([.,])(\d)(\d*)(\D*)", text):
        before, whole, mark, first, others, after = number.groups()
        may_be_thousands = len(others) == 2 and re.fullmatch(r"[1-9]\d{0,2}", whole)
        if mark not in whole and not may_be_thousands:
            yield Mistake(
                "digits", DECIMAL, before + whole + first + (mark + others if others else "") + after
            )


def _signs(text: str) -> Iterator[Mistake]:
    if comparator := re.search(COMPARATOR, text):
        yield Mistake("sign", SIGN_TURNED, _put(text, comparator, vocabulary.TURNED[comparator[0]]))
        yield Mistake("sign", COMPARATOR_DROPPED, _put(text, comparator, "").strip())
    if sign := re.search(r"(?<=[^\W\d])[-+]$", text):
        yield Mistake("sign", SIGN_TURNED, _put(text, sign, "+" if sign[0] == "-" else "-"))
    if _is_zero(text):
        return
    if minus := re.search(MINUS_SIGN, text):
        yield Mistake("sign", MINUS_DROPPED, _put(text, minus, ""))
    if bracketed := re.fullmatch(r"([^\d\s]{0,3} ?)\(([^\d\s]{0,3} ?\d[\d.,\s]*\D{0,7})\)(\D{0,7})", text):
        yield Mistake("sign", MINUS_DROPPED, "".join(bracketed.groups()))
    amount = re.fullmatch(AMOUNT, text)
    if amount and (unit_in(text) or (not amount["unit"] and re.search("[.,]", text))):
        yield Mistake("sign", MINUS_ADDED, "-" + text)
        yield Mistake("sign", COMPARATOR_ADDED, "<" + text)


def _units(text: str) -> Iterator[Mistake]:
    if _is_zero(text):
        return
    if unit := unit_in(text):
        yield from (Mistake("unit", UNIT_CHANGED, _put(text, unit, other)) for other in _units_like(unit[0]))
        yield Mistake("words", UNIT_DROPPED, _put(text, unit, "").strip())
    elif re.fullmatch(NUMBER, text):
        yield from (Mistake("words", UNIT_ADDED, f"{text} {unit}") for unit in ("€", "$", "kg", "mg"))


def _negations(text: str) -> Iterator[Mistake]:
    for pair in vocabulary.OPPOSITES:
        if text.casefold() in pair:
            yield Mistake("negation", FLIPPED, pair[1 - pair.index(text.casefold())])
    negation = rf"(?i)\b(?:{'|'.join(vocabulary.NEGATIONS)})[ -](?=[^\W\d]{{2}})|(?<=\w)n['’]t\b"
    for match in list(re.finditer(negation, text))[:4]:
        yield Mistake("negation", NEGATION_DROPPED, _put(text, match, ""))
    if text[:1].isalpha() and not re.search(r"\d", text):
        for word in vocabulary.ADDED_NEGATIONS:
            yield Mistake("negation", NEGATION_ADDED, f"{word} {text}")


def _letters(text: str) -> Iterator[Mistake]:
    unit = unit_in(text)
    letters = [
        at for at, c in enumerate(text) if c.isalpha() and not (unit and unit.start() <= at < unit.end())
    ]
    for at in _first_and_last(letters, PLACES):
        before, letter, after = text[:at], text[at], text[at + 1 :]
        neighbours = [other for other in (chr(ord(letter) + 1), chr(ord(letter) - 1)) if other.isalpha()]
        # The neighbour of "é" is "ê", which the default rules call equal.
        for other in neighbours[:1] + ([] if letter.isascii() else [""]):
            yield Mistake("letters", LETTER, before + other + after)
        if after[:1].isalpha():
            yield Mistake("letters", LETTERS_SWAPPED, before + after[0] + letter + after[1:])
    for group in vocabulary.ALIKE if letters else ():
        if present := re.search(f"[{group}]", text):
            others = group.replace(present[0], "")
            yield from (Mistake("letters", LETTER, _put(text, present, other)) for other in others)
    for word in list(re.finditer(r"[^\W\d]{4,}", text))[:3]:
        endings = word[0] + "s", word[0] + "e", word[0][:-1], word[0][:-2]
        yield from (Mistake("letters", ENDING, _put(text, word, ending)) for ending in endings)
    if symbol := re.search(r"(?<=[^\W\d])[+#]+(?!\s?\d)", text):
        yield Mistake("letters", SYMBOL, _put(text, symbol, ""))


def _words(text: str, other_words: Sequence[str]) -> Iterator[Mistake]:
    words = text.split()
    # Dropping or moving the others is a matter of digits, signs or negations.
    plain = [
        n
        for n, word in enumerate(words)
        if re.search(r"[^\W\d]", word) and word.lower() not in vocabulary.NEGATIONS
    ]
    for index in _first_and_last(plain, PLACES // 4):
        before, word, after = words[:index], words[index], words[index + 1 :]
        if before or after:
            yield Mistake("words", WORD_DROPPED, " ".join(before + after))
        if after:
            yield Mistake("order", WORDS_SWAPPED, " ".join([*before, after[0], word, *after[1:]]))
        yield Mistake("repeats", WORD_REPEATED, " ".join([*before, word, word, *after]))
        if not re.search(r"\d", word):
            yield Mistake("words", WORD_REPLACED, " ".join([*before, vocabulary.UNKNOWN_WORD, *after]))
    for word in (vocabulary.UNKNOWN_WORD, *other_words):
        if word not in words:
            yield Mistake("words", WORD_ADDED, f"{word} {text}")
            yield Mistake("words", WORD_ADDED, f"{text} {word}")
    for addition in (f"{text} ({vocabulary.UNKNOWN_WORD})", f"{text}, {vocabulary.UNKNOWN_WORD}"):
        yield Mistake("words", WORD_ADDED, addition)


def _put(text: str, match: re.Match[str], new: str) -> str:
    return text[: match.start()] + new + text[match.end() :]


def _first_and_last(places: list[int], limit: int) -> list[int]:
    return places if len(places) <= limit else places[: limit // 2] + places[-limit // 2 :]
