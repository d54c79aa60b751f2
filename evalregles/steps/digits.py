"""Which groups of digits make one number, and the step `numerals`. Spaces are single by then."""

import re
from decimal import Decimal

from evalregles.steps.patterns import Match, Pattern

IDENTIFIER_DIGITS = 9

# A group that continues a decimal, a date or a time does not open a number.
_OPENS = r"(?<!\d)(?<!\d[.,/:-])"
_REGULAR_SHAPES = [
    r"\+\d{1,3}(?:[.-]\d{1,4}){3,}",  # +33.6.11.22.33.44
    r"(?:\(\d{3}\) ?|\d{3} )\d{3}[ .-]\d{4}",  # (555) 123-4567
    r"(?:(?<=\+\d\d )\d[.-])?\d\d([.-])\d\d(?:\1\d\d){2,}",
    r"\d{3}([.-])(?:\d{3}\2)+\d{3,5}",
    r"\d{4}([.-])\d{4}(?:\3\d{4})+",
]
_REGULAR = Pattern(rf"(?=[\d+(]){_OPENS}(?:{'|'.join(_REGULAR_SHAPES)})(?![.,/:-]?\d)")
_SERIES = Pattern(r"(?<!\d)\d++(?:(\. ?)\d++(?:\1\d++)+|(?: ?/ ?\d++){2,})")
_THREE_GROUPS = Pattern(r"[ ./)-](?<=\d.)[ /]{0,2}\d++ ?[ ./-] ?\d")
# An area code may be in parentheses, and a group may hold letters, as in an IBAN.
_SPACED_GROUPS = Pattern(
    rf"(?=[\d+(]){_OPENS}(?:(?<!\w)\+ ?)?(?:(?:(?<=\+)\d{{1,3}} ?)?\(\+?\d{{1,4}}\) ?(?=\d))?"
    r"\d++(?:(?:[A-Za-z]{1,2}\d*+)? \d++)+(?![.,/:]\d)"
)
# Not after a lone letter: in "B12 500 mg", the 12 is part of a name.
_THOUSANDS = Pattern(r"[1-9](?<!\d.)(?<!\d[.,/:].)(?<!\B[.,].)(?<!\b[A-Za-z].)\d{0,2}(?: \d{3}(?!\d))+")
_SPACED_DIGITS = Pattern(r" (?<=\d )\d")
_SEPARATORS = Pattern(r"[ ()./-]+")


def join_marked_groups(text: str) -> str:
    """Join regular groups, and give one mark to any other series of three groups or more."""
    if not _THREE_GROUPS.search(text):
        return text
    return _SERIES.sub(_one_mark, _REGULAR.sub(_joined, text))


def join_spaced_groups(text: str) -> str:
    """Join long identifiers and thousands."""
    if not _SPACED_DIGITS.search(text):
        return text
    return _THOUSANDS.sub(_joined, _SPACED_GROUPS.sub(_identifier, text))


def _joined(groups: Match) -> str:
    return _SEPARATORS.sub("", groups[0])


def _one_mark(series: Match) -> str:
    text, (start, end) = series.string, series.span()
    # Beside a dash, as in a range of dates, dashes would hide where the series ends.
    beside_dash = re.search(r"\d ?- ?$", text[max(start - 4, 0) : start]) or re.match(
        r" ?- ?\d", text[end : end + 4]
    )
    return _SEPARATORS.sub("/" if beside_dash else "-", series[0])


def _identifier(run: Match) -> str:
    groups = [group for group in _SEPARATORS.sub(" ", run[0]).replace("+", "").split() if group.isdecimal()]
    digits = sum(map(len, groups))
    has_country_code = "+" in run[0] and len(groups) > 2 and digits > 4
    return _joined(run) if digits >= IDENTIFIER_DIGITS or has_country_code else run[0]


_PLAIN_NUMBER = Pattern(r"(?:0|-?[1-9][0-9]{0,3999}|(-?(?:0|[1-9][0-9]{0,16})\.[0-9]{0,400}[1-9]))\Z")


def numerals(text: str) -> str | int | float:
    match = _PLAIN_NUMBER.match(text)
    if match is None:
        return text
    if match[1] is None:
        return int(text)
    number = float(text)
    return number if Decimal(repr(number)) == Decimal(text) else text
