"""Which marks carry a value, and the step `punctuation`, which removes the others.

A text is words, numbers and symbols, with gaps of marks and spaces between them. A gap between two numbers
is judged whole. Elsewhere a mark goes, unless its rule in `_RULES` keeps it.
"""

import re
import unicodedata
from collections.abc import Callable
from functools import cache

from evalregles.steps.addresses import around_addresses
from evalregles.steps.boundaries import (
    REMOVED,
    are_two_values,
    may_be_value,
    split_between_values,
    word_after,
    word_before,
)
from evalregles.steps.digits import join_marked_groups, join_spaced_groups
from evalregles.steps.patterns import LETTER, Match, Pattern
from evalregles.steps.units import CURRENCIES, CURRENCY_CODES, CURRENCY_SIGN

# Unicode classes these as punctuation, but they stand for words.
_SYMBOLS = "#%‰‱٪&@*§¶†‡′″"
_DASHES = "-‐‑‒–—―"
_PRIMES = "'\"’”"
# How far a rule looks from its mark, which keeps the work linear.
_REACH = 60


def is_mark(character: str) -> bool:
    return character == "`" or (unicodedata.category(character)[0] == "P" and character not in _SYMBOLS)


@cache
def _gaps(is_ascii: bool) -> re.Pattern[str]:
    """Gaps that hold a mark, except the plain one of 1.5, which stays. `re` has no class for marks."""
    marks = re.escape("".join(filter(is_mark, map(chr, range(0x80 if is_ascii else 0x1_0000)))))
    inside_number = r"(?<=\d[.,:/-])\d(?!\d{4} )"  # five digits may be a postcode
    return re.compile(rf"[{marks} ](?:(?<= )(?=[{marks}])|(?<! )(?!{inside_number}))[{marks} ]*")


# Amounts

_FIGURE = r"[-+]?[.,]?\d(?:[\d.,' ]{0,40}\d)?"
_NAME = r"[^\s\d.,;:!?()/%°$¢-¥₠-⃀฿-]{1,8}"
_AMOUNT = Pattern(
    rf"(?i) ?(?:[a-z]{{0,3}} ?(?P<sign>{CURRENCY_SIGN})|(?P<before>{_NAME})\.?)? ?(?P<figure>{_FIGURE})"
    r"(?: ?(?:k|m|mn|md|bn|b|millions?|milliards?|billions?)(?![a-z]))?"
    rf" ?(?:(?P<symbol>[%‰°]|[a-z]{{0,2}}{CURRENCY_SIGN})|(?P<after>{_NAME}))?"
)
_NOT_AN_AMOUNT = Pattern(r"0\d{3}|[\d.]++ ?[-/:] ?\d")  # a code, a range, a date or a time


def _opens_with_amount(text: str) -> bool:
    """A number with a currency, a percentage or degrees, or with no word beside it."""
    amount = _AMOUNT.match(text)
    if amount is None or _NOT_AN_AMOUNT.match(text, amount.start("figure")):
        return False
    name = amount["before"] or (None if amount["sign"] else amount["after"])
    return name is None or name.casefold() in CURRENCIES


# Pairs of marks

_BOUND = r" ?[-+]?(?:\d[\d.,]{0,20}|∞) ?"
_INTERVAL = rf"(?!(?<=\()[\d.,]+\)){_BOUND}[,;]{_BOUND}[\[\])]"
_ASIDE = rf"(?<=\()(?!\+)(?=[^()]{{0,12}}\d)(?P<aside>[^()]{{1,{_REACH}}})\)"
_BRACKETS = Pattern(rf"[\[\](](?:{_INTERVAL}|{_ASIDE})")
# The quote that closes "Lot 3" is not a prime.
_QUOTED = Pattern(r"""['"‘“](?<!\w.)(?<!\d .)([^'"‘“’”]*\d) ?['"’”](?!\w)""")


def remove_marks(text: str) -> str:
    """Put `REMOVED` for the marks that carry no value, in a text with single spaces and no address."""
    if "°" in text:
        text = _NUMBER_SIGN.sub("o", text)
    if "'" in text or '"' in text or not text.isascii():
        text = _QUOTED.sub(lambda quoted: f"{{{quoted[1]}}}", text)  # no rule takes a brace for a prime
    sift = _gaps(text.isascii()).sub
    if "(" not in text and "[" not in text and "]" not in text:
        return sift(_sifted, text)
    pieces, start = [], 0
    for pair in _BRACKETS.finditer(text):
        if pair["aside"] is None or _opens_with_amount(pair["aside"]):
            outside, inside = sift(_sifted, text[start : pair.start()]), sift(_sifted, pair[0][1:-1])
            pieces += [outside, pair[0][0], inside, pair[0][-1]]
            start = pair.end()
    return "".join(pieces) + sift(_sifted, text[start:])


# Gaps

_NUMBER_SIGN = Pattern(r"°(?<=\b[Nn]°)")  # n° is nº, which `unicode` spells no
_SEPARATOR = Pattern(r"[.,](?=[.,]{0,3} )|[;、()\[\]{}]")
_POSTCODE = Pattern(rf"\d{{5}} ({LETTER}{{3,}})")


def _sifted(gap: Match) -> str:
    """What stays of one gap."""
    text, marks, (start, end) = gap.string, gap[0], gap.span()
    left, right = text[start - 1 : start], text[end : end + 1]
    if left.isdecimal() and right.isdecimal():
        return _between_numbers(marks, text[end : end + _REACH])
    if marks[0] in ".'’" and left.isalpha() and right.isalpha() and _is_inside_word(text, start, end):
        return ""
    if not marks.strip(" ,.:;()") and (marks[-1] == " " or not right.isdecimal()):  # no rule to ask
        return REMOVED + " " if " " in marks else REMOVED
    kept = ""
    for place, mark in enumerate(marks, start):
        rule = _RULES.get(mark)
        stays = rule and rule(text[max(place - _REACH, 0) : place], text[place + 1 : place + _REACH])
        kept += mark if stays or mark == " " else REMOVED
    return kept


def _between_numbers(marks: str, after: str) -> str:
    """Marks link two numbers, as in 3 - 5, except those of a list or a sentence, which only part them."""
    links = _SEPARATOR.sub("", marks).replace(" ", "")
    if links in _DASHES and (town := _POSTCODE.match(after)) and town[1].casefold() not in CURRENCIES:
        links = ""
    if not links:
        return REMOVED + " "
    # The second number keeps its own sign or point: 1, -2 is not 1-2, and 1 .5 is not 1.5.
    is_apart = links != marks.replace(" ", "") or marks in (" .", " ,")
    return f";{links}" if is_apart else links


def _is_inside_word(text: str, start: int, end: int) -> bool:
    """The gap is that of dotted initials, or of a possessive."""
    if text[end + 1 : end + 2].isalpha():
        return False
    if text[start] == ".":
        return not text[start:end].strip(". -") and not text[start - 2 : start - 1].isalpha()
    return text[start : end + 1] in ("'s", "'S", "’s", "’S")


# Single marks. Each rule gets the text before its mark and the text after it.

_NUMBER_AHEAD = Pattern(r"\S\D{0,7}\d|\d|∞")
_SHORT_NUMBER = Pattern(r"\d{1,3}(?!\d)")
_ONE_LETTER_UNIT = Pattern(rf"\d ?{LETTER} \Z")
_MEASURE = Pattern(rf" {_FIGURE} ?{LETTER}{{1,2}}\Z")
_UNIT = r"[^\s\d/,;:()]{1,12}\d?"
_MONTH_IN_SLASHES = Pattern(rf"\d/{LETTER}{{3,9}}/\d")  # 14/oct/2026
_QUANTITY = Pattern(rf"\d(?<!\d\d)(?<!{LETTER}/\d)\d*+ ?(?:{_UNIT} ?/ ?){{0,3}}({_UNIT})? ?\Z")


def _is_sign(before: str, after: str) -> bool:
    """A dash is judged by the sides that it touches."""
    left, right = before[-1:], after[:1]
    if left.isalnum() and right.isdecimal():
        return _takes_sign(word_before(before, len(before)), after)
    if left.isalnum() and right.isalnum():
        return left.isalpha() and _is_range(before, after)
    if not right or right == ")" or _is_range(before, after):  # O-, (-)
        return True
    touches_left = bool(left) and left != " " and not is_mark(left)
    if touches_left and not after.lstrip(_DASHES)[:1].isalnum():
        # Gram- bacilli, unless it is a name with a stray space: Jean- Pierre.
        word = word_before(before, len(before))
        return not (len(word) > 3 and word.istitle() and word_after(after, 1).istitle())
    if right == " ":
        is_whole_measure = not before and _MEASURE.match(after) is not None  # - 5 kg
        is_range = _ONE_LETTER_UNIT.search(before) and _SHORT_NUMBER.match(after, 1)  # 9h - 12h, as 9h-12h
        return bool(_opens_with_amount(after) or is_whole_measure or is_range or before.endswith("+/"))
    if left.isalnum() or left == ".":
        return right.isdecimal() or _opens_with_amount(after)  # Fr.-50, but not J.-P. 2
    return _NUMBER_AHEAD.match(after) is not None  # -5, -Rp 5


def _takes_sign(word: str, number: str) -> bool:
    """J-1, USD-5 and UTC-5 have a minus. COVID-19 and F-75011 have a hyphen."""
    if len(word) == 1 and word.lower() != word.upper():
        return _SHORT_NUMBER.match(number) is not None
    return word.casefold() in CURRENCIES or word.casefold() in ("utc", "gmt")


def _is_range(before: str, after: str) -> bool:
    """I-III is not I, III. In a longer chain, as in a-t-il, the dash is a hyphen."""
    before, after = before.removesuffix(" "), after.removeprefix(" ")
    last = word_after(after, 0)
    if not may_be_value(last):
        return False
    first = word_before(before, len(before))
    neighbours = before.removesuffix(first)[-1:] + after.removeprefix(last)[:1]
    return are_two_values(first, last) and "-" not in neighbours and "'" not in neighbours


def _is_decimal_point(before: str, after: str) -> bool:
    """.5 and USD.50, but not No.5."""
    if not after[:1].isdecimal() or before.endswith("."):
        return False
    return not before[-1:].isalpha() or word_before(before, len(before)).casefold() in CURRENCY_CODES


def _is_prime(before: str, after: str) -> bool:
    """5' and 5", but not 1990's."""
    before = before.rstrip(_PRIMES)
    if before[-1:].isdecimal():
        return word_after(after, 0) not in ("s", "S")
    return before[-2:-1].isdecimal() and before[-1] == " " and not after[:1].isalnum()


def _is_per(before: str, after: str) -> bool:
    """The slash of 5 m/s or 3/day: it follows a number, and has a short word on one side."""
    quantity = _QUANTITY.search(before)
    if quantity is None:
        return False
    after = after.lstrip()
    unit, per = quantity[1] or "", word_after(after, 0)
    if _MONTH_IN_SLASHES.search(f"{before[-12:]}/{after[:12]}"):
        return False
    return 0 < len(per) <= 5 or (0 < len(unit) <= 4 and after[:1].isalnum())


def _is_unknown_digit(before: str, after: str) -> bool:
    """19?? and __/10: two marks or more, beside a digit."""
    doubled = before.endswith(("?", "_")) or after.startswith(("?", "_"))
    return doubled and (before.rstrip("?_./-")[-1:].isdecimal() or after.lstrip("?_./-")[:1].isdecimal())


_RULES: dict[str, Callable[[str, str], bool]] = {
    **dict.fromkeys(_DASHES, _is_sign),
    **dict.fromkeys(".,", _is_decimal_point),
    **dict.fromkeys(_PRIMES, _is_prime),
    **dict.fromkeys("?_", _is_unknown_digit),
    "/": _is_per,
    "!": lambda before, after: after.startswith("="),
}


def punctuation(text: str) -> str:
    if not any(map(is_mark, set(text))) and "°" not in text:
        return text
    marked = around_addresses(" ".join(text.split()), _without_marks, str)
    return " ".join(marked.split()) or text


def _without_marks(prose: str) -> str:
    grouped = join_marked_groups(prose)
    bare = " ".join(split_between_values(remove_marks(grouped))).replace(REMOVED, "")
    if join_spaced_groups(bare) == bare:
        return bare
    # Without its comma, 1, 234 would be one number to a later `spaces`.
    joined = remove_marks(join_spaced_groups(grouped))
    if re.findall(r"\d+", join_spaced_groups(bare)) != re.findall(r"\d+", joined):
        return ", ".join(split_between_values(joined)).replace(REMOVED, "")
    return bare
