"""Whether values call for a step. Hints ask on most runs, so a cheap test comes before any pattern."""

import re
from collections.abc import Callable, Sequence
from typing import Any

Options = list[dict[str, Any]]

TRUTHS = frozenset("yes no true false oui non vrai faux".split())
# A few common names tell such a field from any other, with no need to load Babel.
COUNTRIES = frozenset(
    """
    algeria algérie allemagne argentina argentine australia australie austria autriche belgique belgium
    brazil brésil canada china chine danemark denmark egypt égypte espagne états-unis finland finlande france
    germany grèce greece inde india ireland irlande italie italy japan japon luxembourg maroc mexico mexique
    morocco netherlands nigeria norvège norway pays-bas poland pologne portugal romania roumanie royaume-uni
    russia russie senegal sénégal spain suède suisse sweden switzerland tunisia tunisie turkey turquie usa
    """.split()
) | {"united kingdom", "united states"}
LANGUAGES = frozenset(
    """
    allemand anglais arabe arabic chinese chinois coréen dutch english espagnol français french german hindi
    italian italien japanese japonais korean néerlandais polish polonais portugais portuguese russe russian
    spanish suédois swedish turc turkish
    """.split()
)
UNITS = frozenset("mg g kg µg μg mcg lb ml cl dl l mm cm km m² m2 m³ m3 kw kwh °c °f km/h".split())


def boolean(values: Sequence[Any]) -> Options:
    words = {text.lower() for text in _texts(values)}
    others = any(type(value) in (int, float) for value in values)
    return [{}] if words and words <= TRUTHS and not others else []


def time(values: Sequence[Any]) -> Options:
    """A lone 3:16 may be a verse, a score or a duration."""
    clock = r"(?i)(?:[01]\d|2[0-3]) ?[:h] ?[0-5]\d(?::[0-5]\d)?|\d\d?(?::[0-5]\d)? ?[ap]\.?m\.?|\dh[0-5]\d"

    def fits(text: str) -> bool:
        has_mark = ":" in text[:3] or "h" in text[:4] or text.lower().endswith(("am", "pm", ".m."))
        return text[:1].isdecimal() and has_mark and bool(re.fullmatch(clock, text))

    return [{}] if _most(values, fits, share=0.4) else []


def percent(values: Sequence[Any]) -> Options:
    def fits(text: str) -> bool:
        return text.endswith("%") and bool(re.fullmatch(r"[-+]?\d+(?:[.,]\d+)?\s?%", text))

    return [{}] if _most(values, fits) else []


def quantity(values: Sequence[Any]) -> Options:
    """Only where units are mixed, since pint is slow to load."""
    measures = [text for text in _texts(values) if text[:1].isdecimal() and _unit(text) in UNITS]
    # 3G and 12L are codes as often as measures.
    units = {_unit(text) for text in measures if len(_unit(text)) > 1 or not text[-2].isdecimal()}
    if len(units) < 2 or 2 * len(measures) <= len(values):
        return []
    # 1.250 kg needs a locale, which nothing here settles.
    return [] if any(re.match(r"[1-9]\d{0,2}[.,]\d{3}(?!\d)", text) for text in measures) else [{}]


def country(values: Sequence[Any]) -> Options:
    return [{}] if _most(values, lambda text: text.lower() in COUNTRIES, share=0.4) else []


def language(values: Sequence[Any]) -> Options:
    return [{}] if _most(values, lambda text: text.lower() in LANGUAGES, share=0.4) else []


def url(values: Sequence[Any]) -> Options:
    def fits(text: str) -> bool:
        return text.lower().startswith(("https://", "http://", "www.")) and " " not in text

    return [{}] if _most(values, fits, share=0.4) else []


def identifier(values: Sequence[Any]) -> Options:
    """Only kinds whose shape and check digits leave no doubt."""
    kinds = {"iban": _is_iban, "isbn": _is_isbn}
    return [{"kind": kind} for kind, fits in kinds.items() if _most(values, fits, share=0.4)]


def latex(values: Sequence[Any]) -> Options:
    markup = r"\\['`^\"~](?:\{\\?[a-zA-Z]\}|[a-zA-Z])|\\[cvH]\{[a-zA-Z]\}|\\&|\\(?:emph|textit|textbf)\{"
    texts = (value for value in values if isinstance(value, str) and "\\" in value)
    # An escaped quote is more often JSON than an umlaut.
    return [{}] if any(re.search(markup, re.sub(r'(?<!\{)\\"(?!\{)', "", text)) for text in texts) else []


def _texts(values: Sequence[Any]) -> list[str]:
    return [value.strip() for value in values if isinstance(value, str)]


def _most(values: Sequence[Any], fits: Callable[[str], bool], share: float = 0.5) -> bool:
    """A share under a half suits hints, where only one side of each pair may have the telling form."""
    return sum(map(fits, _texts(values))) > share * len(values)


def _unit(text: str) -> str:
    return text.lstrip("0123456789., \xa0\u202f").lower()


def _is_iban(text: str) -> bool:
    if not (text[:2].isalpha() and text[2:4].isdecimal()):
        return False
    compact = text.replace(" ", "")
    if not (15 <= len(compact) <= 34 and compact.isascii() and compact.isalnum()):
        return False
    return int("".join(str(int(character, 36)) for character in compact[4:] + compact[:4])) % 97 == 1


def _is_isbn(text: str) -> bool:
    digits = text.replace("-", "") if text.startswith(("978", "979")) else ""
    if not (len(digits) == 13 and digits.isdecimal()):
        return False
    return sum(int(digit) * (3 if place % 2 else 1) for place, digit in enumerate(digits)) % 10 == 0
