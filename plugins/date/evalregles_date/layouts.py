"""The layouts in which CLDR writes a language's dates and months, as patterns."""

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from evalregles_date.names import load_locales, plain

if TYPE_CHECKING:
    from babel import Locale


def layout_patterns(languages: Sequence[str]) -> list[re.Pattern[str]]:
    """Their groups are named after the directives of `strptime`."""
    patterns = []
    for locale in load_locales(languages):
        layouts = [locale.date_formats[length] for length in ("full", "long", "medium")]
        layouts += filter(None, map(locale.datetime_skeletons.get, ("yMMMEd", "yMMMM", "yMMM")))
        patterns += [_pattern(layout.pattern, locale) for layout in layouts]
    return [re.compile(pattern) for pattern in dict.fromkeys(patterns) if pattern]


def _pattern(layout: str, locale: "Locale") -> str | None:
    from babel.dates import tokenize_pattern

    pieces, fields = [], ""
    for _, token in tokenize_pattern(layout):
        if isinstance(token, str):
            pieces.append(" ?".join(map(re.escape, plain(token).split())))
            continue
        letter, width = token
        if letter in "ML" and width > 2:
            field, piece = "B", _any_of(_names(locale.months))
        elif letter in "Ec":
            field, piece = "A", _any_of(_names(locale.days))
        elif letter == "G":
            field, piece = "G", _any_of(names[1] for names in locale.eras.values())
        elif letter in "yMLd":
            field, piece = {"y": ("Y", r"\d{4}"), "d": ("d", r"\d\d?")}.get(letter, ("m", r"\d\d?"))
        else:
            return None
        fields += field
        # No field may start or end inside a number.
        pieces.append(rf"(?!(?<=\d)\d)(?P<{field}>{piece})(?!(?<=\d)\d)")
    # Only `order` says which of two numbers is the month, unless the year comes first.
    is_clear = "B" in fields or re.sub("[AG]", "", fields) in ("Ymd", "Ym")
    return " ?".join(filter(None, pieces)) if is_clear and "Y" in fields else None


def _names(contexts: Any) -> list[str]:
    tables = [contexts[c][width] for c in ("format", "stand-alone") for width in ("wide", "abbreviated")]
    return [name for table in tables for name in table.values()]


def _any_of(names: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(set(map(plain, names)))))
