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

# A dash between letters and digits is a hyphen (AB-123), except after these: currency codes and time zones.
_SIGNED = "|".join(
    """
    aed afn all amd aoa ars aud awg azn bam bbd bdt bgn bhd bif bmd bnd bob brl bsd btn bwp byn bzd cad
    cdf chf clp cny cop crc cup cve czk djf dkk dop dzd egp ern etb eur fjd fkp gbp gel ghs gip gmd gnf
    gtq gyd hkd hnl htg huf idr ils inr iqd irr isk jmd jod jpy kes kgs khr kmf kpw krw kwd kyd kzt lak
    lbp lkr lrd lsl lyd mad mdl mga mkd mmk mnt mop mru mur mvr mwk mxn myr mzn nad ngn nio nok npr nzd
    omr pab pen pgk php pkr pln pyg qar ron rsd rub rwf sar sbd scr sdg sek sgd shp sle sos srd ssp stn
    syp szl thb tjs tmt tnd top try ttd twd tzs uah ugx usd uyu uzs ves vnd vuv wst xaf xcd xcg xof xpf
    yer zar zmw zwg utc gmt
    """.split()
)
_DASH = "[-‐-―]"
_SIGN = "[$¢-¥₠-⃀฿∞]"

# Each line is one kind of thing that `punctuation` keeps. Spaces are single by then.
_KEPT = [
    r"\((?!\+|\d+(?:e|er|eme|ème|st|nd|rd|th)\))[^\d()]{0,7}\d[\d.,' ]{0,40}[^\d()]{0,12}\)",  # (500 euros)
    r"(?<=\d)(?![,;)] )[^\w\s]{1,8}+(?= ?\d)|(?<=\d)_+(?=\d)",  # 1.5, 1/12
    r"(?<=\d )[^\w\s(]{1,8}+(?= ?\d)",  # 3 - 5
    rf"(?<!\w){_DASH}(?= ?[.,]?\d| ?{_SIGN}|\))",  # -5, -$5, (-)
    rf"(?<![\w.]){_DASH}(?=\S\D{{0,7}}\d)",  # -Rp 5
    rf"(?:^|(?<=:)|(?<=: )){_DASH}(?= \D{{1,7}}\d)",  # Total: - Rp 5
    rf"(?<=\de){_DASH}(?=\d)",  # 1e-5
    rf"(?:{_DASH}|\.)(?=\d)(?<=\b[a-z]{{3}}.)(?<=(?-i:{_SIGNED}|{_SIGNED.upper()}).)",  # USD-5, USD.50
    rf"{_DASH}(?=\d)(?<=\b(?:rp|rm|rs|kr|z[lł]|k[cč]).)",  # Rp-5
    rf"(?<=[\w%]|{_SIGN})(?<![^\W\d]{{4}}){_DASH}++(?!\w)|{_DASH}(?= ?$)",  # O-, 500-
    r"(?<![^\W\d_])(?<!\.)[.,](?=\d)",  # .5
    r"""(?<=\d)['"’”]{1,2}(?!s\b)|(?<=\d )['"’”]{1,2}(?!\w)""",  # 5', but not 1990's
    "!(?==)",
]
_REGULAR_GROUPS = "|".join(
    [
        r"\+\d{1,3}(?:[.-]\d{1,4}){3,}",  # +33.6.11.22.33.44
        r"(?:\(\d{3}\) ?|\d{3} )\d{3}[ .-]\d{4}",  # (555) 123-4567
        r"(?:(?<=\+\d\d )\d[.-])?\d\d([.-])\d\d(?:\1\d\d){2,}",
        r"\d{3}([.-])(?:\d{3}\2)+\d{3,5}",
        r"\d{4}([.-])\d{4}(?:\3\d{4})+",
    ]
)
_ALL_ITS_GROUPS = rf"(?=[\d+(])(?<!\d)(?<!\d[.,/:-])(?:{_REGULAR_GROUPS})(?![.,/:-]?\d)"
# Node.js and ASP.NET are not addresses, so a bare one needs a usual ending, or a path with marks of its own.
_ADDRESS = (
    r"(?i)\w@\w|://|^\W*www\.|\w\.(?:com|org|edu|gov|info|biz|io|eu|fr|be|ch|ca|de|es|it|nl|pt|br|uk|us)\b"
    r"|-\w{1,63}\.net\b|\w\.[a-z]{2,20}/\w{1,200}[-_/.?=]\w"
)
_QUOTED = r"""(?<!\w)(?<!\d )(['"‘“])([^'"‘“’”]*\d) ?['"’”](?!\w)"""
_ANY_KEPT = rf"(?i)(?![^\W_]| )({'|'.join(_KEPT)})"
_SPACE_BETWEEN_NUMBERS = r"[.,/]\d+ (?=\d)| (?<=\d )(?=\d(?!\d)|\d+/\d)"

# Quick tests that spare most texts the patterns above. `re` is fast when a pattern opens on a set.
_DIGIT = re.compile(r"\d")
_KEPT_WITHOUT_DIGITS = re.compile(r"[-‐-―!](?!\w)")
_MAYBE_ADDRESS = re.compile(r"[@:.](?:(?<=@)|//|[A-Za-z]{2})")
_THREE_GROUPS = re.compile(r"[ .)-](?<=\d.) ?\d+[ .-]\d")
_MARK_OUTSIDE_NUMBER = re.compile(r"[^0-9A-Za-z ](?<![^\W_])(?:(?<!\d.)|(?!\d)|(?<=_))")
_SPACE_BETWEEN_DIGITS = re.compile(r" (?<=\d )\d")


def _unmarked(character: str) -> str | None:
    return None if unicodedata.category(character)[0] == "P" and character not in _SYMBOLS else character


_UNMARKED = Table(_unmarked)
_ASCII_MARKS = bytes(code for code in range(128) if _unmarked(chr(code)) is None)

# Each is compiled on first use: together they take milliseconds.
_compiled: Callable[[str], re.Pattern[str]] = cache(re.compile)


def _bare(text: str) -> str:
    return (
        text.encode().translate(None, _ASCII_MARKS).decode() if text.isascii() else text.translate(_UNMARKED)
    )


def punctuation(text: str) -> str:
    marks = len(text) - len(_bare(text))
    if not marks:
        return text
    words = text.split()
    if not (_MAYBE_ADDRESS.search(text) and any(addresses := list(map(_compiled(_ADDRESS).search, words)))):
        return " ".join(_without_marks(" ".join(words), marks).split()) or text
    pieces = []
    for is_address, run in groupby(zip(words, addresses), lambda pair: pair[1] is not None):
        if is_address:
            pieces += [word.lstrip("\"'([").rstrip("\"')].,;:!?") for word, _ in run]
        else:
            pieces += _without_marks(" ".join(word for word, _ in run), marks).split()
    return " ".join(filter(None, pieces)) or text


def _without_marks(text: str, marks: int) -> str:
    if not (_DIGIT.search(text) or _KEPT_WITHOUT_DIGITS.search(text)):
        return _bare(text)
    if (marks > 1 or "-" in text) and _THREE_GROUPS.search(text):
        text = _compiled(_ALL_ITS_GROUPS).sub(lambda match: _bare(match[0]), text)
    if not _MARK_OUTSIDE_NUMBER.search(text):
        return text
    if marks > 1 and (not text.isascii() or "'" in text or '"' in text):
        text = _compiled(_QUOTED).sub(r" \2 ", text)
    pieces = _compiled(_ANY_KEPT).split(text)
    pieces[::2] = map(_bare, pieces[::2])
    return "".join(pieces)


def spaces(text: str) -> str:
    words = text.split()
    if len(words) < 2:
        return words[0] if words else text[:1]
    single = " ".join(words)
    if not (_SPACE_BETWEEN_DIGITS.search(single) and _compiled(_SPACE_BETWEEN_NUMBERS).search(single)):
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
