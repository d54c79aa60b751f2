"""The words and letters that multiply a number, as in 3 M or 2.4 billion."""

import re
from collections.abc import Callable

from evalregles import fold, plain_unicode
from evalregles_number import load_locale

EVERYWHERE = {"k": 3, "K": 3, "M": 6}
# In common use, but not in CLDR.
BY_LANGUAGE = {
    "en": {"mn": 6, "mln": 6, "bn": 9, "bln": 9, "tn": 12, "millions": 6, "billions": 9},
    "fr": {"mio": 6, "mds": 9, "mrd": 9},
}
# Beside a currency, these are no metres or bits.
OF_MONEY = {"en": {"m": 6, "mm": 6, "b": 9}}


def scale_reader(locale: str | None, *, money: bool = False) -> Callable[[str], int | None]:
    """Gives a scale's power of ten. The locale decides: a French billion is a thousand English ones."""
    data = load_locale(locale or "en")
    claims: dict[str, set[int]] = {}
    for length in ("short", "long"):
        for layouts in data.compact_decimal_formats.get(length, {}).values():
            for magnitude, layout in layouts.items():
                if match := re.fullmatch(r"(0+)([^0;]+)", layout.pattern):
                    claims.setdefault(_key(match[2]), set()).add(len(magnitude) - len(match[1]))
    powers: dict[str, int | None] = {**EVERYWHERE, **BY_LANGUAGE.get(data.language, {})}
    powers |= OF_MONEY.get(data.language, {}) if money else {}
    powers |= {word: min(claimed) if len(claimed) == 1 else None for word, claimed in claims.items() if word}
    return lambda written: powers.get(_key(written))


def _key(written: str) -> str:
    """A lone letter keeps its case."""
    word = " ".join(plain_unicode(written).replace("'.'", "").replace(".", "").split())
    return word if len(word) == 1 else fold(word)
