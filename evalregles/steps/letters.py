"""The steps that work on characters: `unicode`, `case` and `accents`."""

import re
import unicodedata
from collections.abc import Callable


class Table(dict[int, str | None]):
    """A `str.translate` table, filled as characters turn up."""

    def __init__(self, rule: Callable[[str], str | None]) -> None:
        self.rule = rule

    def __missing__(self, code: int) -> str | None:
        self[code] = self.rule(chr(code))
        return self[code]


_LOOK_ALIKES = {
    **dict.fromkeys("‘’‚‛‹›′ʼ´", "'"),
    **dict.fromkeys("“”„‟«»″", '"'),
    **dict.fromkeys("−⁃", "-"),
    **dict.fromkeys("⁄∕", "/"),
}
_WAVE_DASHES = "〜〰゠"  # classed as dashes, but they mean "about" or "="
_RAISED, _LOWERED, _ENCLOSED = "⁰¹²³⁴-⁹⁺⁻", "₀-₉", "¼-¾⅐-⅟↉①-⒛⓪㉑-㉟㊱-㊿"
_SMALL_DIGITS = f"([{_RAISED}]+)|([{_LOWERED}]+)|[{_ENCLOSED}]"


def _plain_character(character: str) -> str:
    category = unicodedata.category(character)
    if category == "Cf" or "\ufe00" <= character <= "\ufe0f":
        return ""
    if category == "Pd" and character not in _WAVE_DASHES:
        return "-"
    return " " if character.isspace() else _LOOK_ALIKES.get(character, character)


def _set_apart(match: re.Match[str]) -> str:
    """Keep small digits from joining their neighbours once they are full size."""
    before = match.string[match.start() - 1 : match.start()]
    after = match.string[match.end() : match.end() + 1]
    mark = "^" if match[1] else "_" if match[2] else " "
    is_needed = before.isnumeric() or match[0][0] in "⁺⁻"
    return (mark if is_needed else "") + match[0] + ("_" if after.isdecimal() else "")


_PLAIN = Table(_plain_character)


def unicode(text: str) -> str:
    if text.isascii() and text.isprintable():
        return text
    plain = text.translate(_PLAIN)
    if not unicodedata.is_normalized("NFKC", plain):
        plain = unicodedata.normalize("NFKC", re.sub(_SMALL_DIGITS, _set_apart, plain)).translate(_PLAIN)
    return plain or text


def case(text: str) -> str:
    return text.casefold()


_TWO_LETTERS = {"œ": "oe", "æ": "ae", "þ": "th", "ð": "d", "ı": "i"}
_LOOSE_ACCENTS = "(?<=[A-Za-zÀ-ɏͰ-Ͽḁ-ῼ])[\u0300-\u036f]+"


def _bare_letter(character: str) -> str:
    name = unicodedata.name(character, "")
    if not (name.startswith(("LATIN", "GREEK")) and character.isalpha()):
        return character
    # A capital follows its small letter, so that `case` may come before or after.
    if (small := character.lower()) != character and len(small) == 1:
        bare = _bare_letter(small)
        return character if bare == small else bare.upper()
    letter, _, addition = name.removeprefix("LATIN SMALL LETTER ").partition(" WITH ")
    if len(letter) == 1 and not addition.startswith("SMALL"):
        return letter.lower()
    base = unicodedata.normalize("NFD", character)[0]
    return _TWO_LETTERS.get(base, base)


_BARE = Table(_bare_letter)


def accents(text: str) -> str:
    if text.isascii():
        return text
    bare = text.translate(_BARE)
    return bare if bare.isascii() else re.sub(_LOOSE_ACCENTS, "", bare)


def fold(text: str) -> str:
    return accents(case(unicode(text)))
