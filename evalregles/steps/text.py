"""The step `text`: the rules of six steps in one pass, and shortcuts for the commonest values."""

import re

from evalregles.steps.addresses import address_case, around_addresses
from evalregles.steps.boundaries import close_gaps
from evalregles.steps.digits import IDENTIFIER_DIGITS, join_marked_groups, join_spaced_groups, numerals
from evalregles.steps.letters import Table, accents, fold, unicode
from evalregles.steps.marks import remove_marks
from evalregles.steps.patterns import Pattern
from evalregles.steps.units import case_outside_units


def six_steps(value: str) -> str | int | float:
    """What `text` gives, without its shortcuts."""
    return _apply_rules(accents(unicode(value)))


def _apply_rules(plain: str) -> str | int | float:
    words = " ".join(plain.split())
    bare = close_gaps(around_addresses(words, _prose, address_case))
    # A value that is wiped out would equal every other one that is.
    return numerals(bare or words.replace(" ", "") or plain[:1])


def _prose(text: str) -> str:
    # Case goes last: it tells a unit from another, and a name from a word with a sign.
    return case_outside_units(remove_marks(join_spaced_groups(join_marked_groups(text))))


def text(value: str) -> str | int | float:
    latin = value.encode("latin-1", "replace").translate(_LATIN_FOLDS)
    letters = latin.replace(b" ", b"")
    if letters.isalpha():
        if letters is latin or not _short_latin_word(latin):
            return letters.decode()
    elif letters.isdigit():
        if (letters is latin or len(letters) >= IDENTIFIER_DIGITS) and value.isascii():
            return numerals(letters.decode())
    elif _AS_WRITTEN.match(value):
        return numerals(value)
    plain = _plain(value)
    if _WORDS.match(plain):
        return (
            plain.casefold()
            .replace(" ", "")
            .replace("-", "")
            .replace("'", "")
            .replace(",", "")
            .replace(".", "")
        )
    return _apply_rules(plain)


def _plain(value: str) -> str:
    """`unicode` then `accents`, looked up character by character wherever that gives the same."""
    if not _MAY_CHANGE.search(value):
        return value
    plain = value.translate(_PLAIN)
    return accents(unicode(value)) if _IN_CONTEXT in plain else plain


def _plain_alone(character: str) -> str:
    joins_neighbours = "\u1100" <= character <= "\u11ff" or "\u3130" <= character <= "\u318f"
    is_plain = character.isalpha() or " " <= character <= "~" or character in "\xa0°«»’“”–—€£"
    if is_plain and character < "\ud7a4" and not joins_neighbours:
        return accents(unicode(character))
    return _IN_CONTEXT


def _latin_fold(character: str) -> int:
    folded = fold(character) if character.isalpha() or character.isascii() or character == "\xa0" else ""
    return ord(folded) if len(folded) == 1 and folded.isascii() else ord(_IN_CONTEXT)


_IN_CONTEXT = "\0"
_PLAIN = Table(_plain_alone)
_LATIN_FOLDS = bytes(map(_latin_fold, map(chr, range(256))))
_MAY_CHANGE = Pattern("[^ -~Ѐ-џ°€£]")
_AS_WRITTEN = Pattern(r"(?:-?[0-9]+[.,][0-9]+|[0-9]{4}-[0-9]{2}-[0-9]{2})\Z")
# Words parted by plain marks, where none after the first can be a value, or the one before cannot.
_WORD = r"(?![IVXLCDMivxlcdm]++\b)[A-Za-zЀ-џ]{2,}+"
_WORDS = Pattern(rf"[A-Za-zЀ-џ]++(?:(?:[ '-]|[,.] ){_WORD})*+\.?\Z")
_short_latin_word = re.compile(rb" (?:[ivxlcdm]++|.)\b").search
