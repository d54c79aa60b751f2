"""The steps that remove marks and spaces, but never those that are part of a number."""

import re
import unicodedata
from collections.abc import Callable
from decimal import Decimal
from functools import cache
from itertools import groupby

from evalregles.steps.letters import Table

# Unicode classes these as punctuation, but they stand for words.
_SYMBOLS = "#%‰‱٪&@*§¶†‡′″"

_CURRENCY = r"(?:[^\W\d_]{1,4}\.?)?[$¢-¥₠-⃀฿]?"
_CODES = "usd|eur|gbp|chf|jpy|cny|cad|aud|inr|idr|myr|sgd|brl|mxn|sek|nok|dkk|pln|zar"
_DASH = "[-‐-―]"

# Each line is one kind of thing that `punctuation` keeps. Spaces are single by then.
_KEPT = [
    rf"\( ?{_DASH}?{_CURRENCY} ?{_DASH}?[.,]?\d[\d.,' ]{{0,40}}(?:%|{_CURRENCY}) ?\)",  # (500)
    r"(?<=\d)(?![,;] )[^\w\s]{1,8}+(?= ?\d)|(?<=\d)_+(?=\d)",  # 1.5, 1/12
    r"(?<=\d )[^\w\s(]{1,8}+(?= ?\d)",  # 3 - 5
    rf"(?<!\w){_DASH}(?= ?[.,]?\d|{_CURRENCY} ?[.,]?\d| ?[$¢-¥₠-⃀฿∞])",  # -5, -Rp 5
    rf"^ ?{_DASH}(?= {_CURRENCY} ?\d)",  # - Rp 5
    rf"(?<=\de){_DASH}(?=\d)",  # 1e-5
    rf"{_DASH}(?=\d)(?:(?<=\b(?:{_CODES}).)|(?<=\b(?:rp|rm|rs|kr).))",  # USD-5
    rf"(?<=[\w%$¢-¥₠-⃀]){_DASH}++(?!\w)|{_DASH}(?= ?$)",  # O-, 500-
    r"(?<![^\W\d_])(?<!\.)[.,](?=\d)",  # .5
    r"""(?<=\d)['"’”]{1,2}(?![^\W\d_])""",  # 5'
    "!(?==)",
]
_REGULAR_GROUPS = (
    r"(?=\d)(?<![\d.,/:-])(?:(?:(?<=\+\d\d )\d[.-])?\d\d([.-])\d\d(?:\1\d\d){2,}"
    r"|\d{3}([.-])(?:\d{3}\2)+\d{3,5}|\d{4}([.-])\d{4}(?:\3\d{4})+)(?![.,/:-]?\d)"
)
_ADDRESS = r"(?i)\w@\w|://|^\W*www\.|\w\.[a-z]{2,6}/"
_QUOTED = r"""(?<!\w)(['"‘“])([^'"‘“’”]*\d)['"’”](?!\w)"""
_MARK_OUTSIDE_NUMBER = re.compile(r"[^\w ](?:(?<!\d.)|(?!\d))|_")
_SPACE_BETWEEN_NUMBERS = r"[.,/]\d+ (?=\d)| (?<=\d )(?=\d(?!\d)|\d+/\d)"


def _unmarked(character: str) -> str | None:
    return None if unicodedata.category(character)[0] == "P" and character not in _SYMBOLS else character


_UNMARKED = Table(_unmarked)


# Each is compiled on first use: together they take milliseconds.
_compiled: Callable[[str], re.Pattern[str]] = cache(re.compile)
_ANY_KEPT = rf"(?i)(?![^\W_]| )({'|'.join(_KEPT)})"


def punctuation(text: str) -> str:
    marks = len(text) - len(text.translate(_UNMARKED))
    if not marks:
        return text
    words = text.split()
    if "@" in text or "/" in text or "w." in text or "W." in text:
        address = _compiled(_ADDRESS)
        runs = groupby(words, lambda word: bool(address.search(word)))
        bare = " ".join(
            " ".join(word.lstrip("\"'([").rstrip("\"')].,;:!?") for word in run)
            if is_address
            else _without_marks(" ".join(run), marks)
            for is_address, run in runs
        )
    else:
        bare = _without_marks(" ".join(words), marks)
    return " ".join(bare.split()) or text


def _without_marks(text: str, marks: int) -> str:
    if marks > 1:
        text = _compiled(_REGULAR_GROUPS).sub(lambda match: match[0].translate(_UNMARKED), text)
    if not _MARK_OUTSIDE_NUMBER.search(text):
        return text
    if marks > 1 and (not text.isascii() or "'" in text or '"' in text):
        text = _compiled(_QUOTED).sub(r" \2 ", text)
    pieces = _compiled(_ANY_KEPT).split(text)
    pieces[::2] = [piece.translate(_UNMARKED) for piece in pieces[::2]]
    return "".join(pieces)


def spaces(text: str) -> str:
    words = text.split()
    if len(words) < 2:
        return words[0] if words else text[:1]
    single = " ".join(words)
    if not _compiled(_SPACE_BETWEEN_NUMBERS).search(single):
        return "".join(words)
    # The space after a country code is never one between two numbers.
    every_space = _compiled(rf"\+\d{{1,3}} (?=\d)|({_SPACE_BETWEEN_NUMBERS})| ")
    return every_space.sub(lambda match: match[1] or match[0][:-1], single)


_PLAIN_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,3999}|(-?(?:0|[1-9][0-9]{0,16})\.[0-9]{0,400}[1-9])")


def numerals(text: str) -> str | int | float:
    match = _PLAIN_NUMBER.fullmatch(text)
    if match is None:
        return text
    if match[1] is None:
        return int(text)
    number = float(text)
    return number if Decimal(repr(number)) == Decimal(text) else text
