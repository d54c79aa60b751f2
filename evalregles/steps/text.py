"""The step `text`: the rules of six steps in one pass, and shortcuts for the commonest values."""

import re
from functools import lru_cache

from evalregles.base.limits import TEXT_CHARACTERS
from evalregles.steps.addresses import address_case, around_addresses
from evalregles.steps.boundaries import ROMAN_LETTERS, close_gaps
from evalregles.steps.digits import join_marked_groups, join_spaced_groups, numerals
from evalregles.steps.letters import Table, accents, unicode
from evalregles.steps.marks import remove_marks
from evalregles.steps.patterns import Pattern
from evalregles.steps.units import case_outside_units


def six_steps(value: str) -> str | int | float:
    """What `text` gives, without its shortcuts."""
    return numerals(_apply_rules(accents(unicode(value))))


def _apply_rules(plain: str) -> str:
    words = " ".join(plain.split())
    bare = close_gaps(around_addresses(words, _prose, address_case))
    # A value that is wiped out would equal every other one that is.
    return bare or words.replace(" ", "") or plain[:1]


def _prose(text: str) -> str:
    # Case goes last: it tells a unit from another, and a name from a word with a sign.
    return case_outside_units(remove_marks(join_spaced_groups(join_marked_groups(text))))


def text(value: str) -> str | int | float:
    """`six_steps`, with a shortcut for names, one for figures and one for simple prose."""
    if len(value) > TEXT_CHARACTERS:
        return value
    latin = value.encode("latin-1", "replace").translate(_LATIN_FOLDS)
    letters = latin.replace(b" ", b"")
    # `replace` gives back the same object when there is no space.
    if letters.isalpha() and (letters is latin or not _LATER_WORD_MAY_BE_VALUE.search(latin)):
        return letters.decode()
    return (_remembered if len(value) <= LONGEST_REMEMBERED else _not_a_latin_name)(value, latin)


def _not_a_latin_name(value: str, latin: bytes) -> str | int | float:
    if "’" in value:  # most often the only character that is beyond Latin-1
        return text(value.replace("’", "'"))
    plain = _plain(value, latin)
    if (word := plain.replace(" ", "")).isalpha():
        return word.casefold() if word is plain else close_gaps(plain.casefold())
    if len(plain) <= LONGEST_LAYOUT and not ("/" in plain and "10." in plain):
        written = plain.encode("utf-8", "surrogatepass")
        if digits := written.translate(None, _NOT_DIGITS):
            layout, may_be_number = _layout(written.translate(_SHAPE))
            return numerals(layout % tuple(digits)) if may_be_number else layout % tuple(digits)
    return numerals(_bare(plain))


# Most texts come twice in a row, once from each side.
LONGEST_REMEMBERED = 1000  # characters
_remembered = lru_cache(maxsize=1000)(_not_a_latin_name)


def _bare(plain: str) -> str:
    if _SIMPLE_PROSE.match(plain):
        if plain.isascii() and (letters := plain.encode().translate(None, b" ,().:;!?'-")).isalpha():
            return letters.decode().lower()
        bare = case_outside_units(plain).replace(", ", "").replace(" ", "")
        return bare if bare.isalpha() else _LOOSE_MARK.sub("", bare)
    return _apply_rules(plain)


# Letters

IN_CONTEXT = "\0"  # stands for a character whose neighbours may change what becomes of it


_PLAIN_MARKS = "\xa0°«»’“”–—€£。、،，：；！？（）"  # beyond ASCII, and the same whatever their neighbours


def _plain(value: str, latin: bytes) -> str:
    """`unicode` then `accents`, looked up character by character wherever that gives the same."""
    if 0 not in latin:
        return value if value.isascii() else value.encode("latin-1").translate(_LATIN_PLAIN).decode()
    if not _MAY_CHANGE.search(value):
        return value
    plain = value.translate(PLAIN)
    return accents(unicode(value)) if IN_CONTEXT in plain else plain


def _plain_alone(character: str) -> str:
    if " " <= character <= "~":
        return character
    joins_neighbours = "\u1100" <= character <= "\u11ff" or "\u3130" <= character <= "\u318f"
    is_plain_letter = character.isalpha() and character < "\ud7a4" and not joins_neighbours
    if is_plain_letter or character in _PLAIN_MARKS:
        return accents(unicode(character))
    return IN_CONTEXT


PLAIN = Table(_plain_alone)
# "?" stands for any character beyond Latin-1.
_LATIN_PLAIN = bytes(
    ord(plain) if len(plain) == 1 and plain.isascii() and plain != "?" else ord(IN_CONTEXT)
    for plain in (chr(code).translate(PLAIN) for code in range(256))
)
_LATIN_FOLDS = _LATIN_PLAIN.lower()
_MAY_CHANGE = Pattern("[^ -~Ѐ-џ°€£\u4e00-\u9fff]")
_LATER_WORD_MAY_BE_VALUE = re.compile(rb" .[ivxlcdm]*+\b")

# Figures: phones, dates, prices, doses and references come in few shapes. Outside a DOI, the rules ask of
# a digit only whether it is zero.

LONGEST_LAYOUT = 100  # characters
_SHAPE = bytes.maketrans(b"123456789", b"222222222")
_NOT_DIGITS = bytes(code for code in range(256) if code not in b"0123456789")


@lru_cache(maxsize=20_000)
def _layout(shape: bytes) -> tuple[str, bool]:
    """What the rules make of a shape, as a format for its digits, and whether it may be a number."""
    bare = _bare(shape.decode("utf-8", "surrogatepass"))
    return bare.replace("%", "%%").replace("0", "%c").replace("2", "%c"), not bare.strip("02.-")


# Simple prose: no two values side by side, and no mark that a rule keeps but a decimal one.

_LETTER = "[A-Za-zЀ-џ]"
_LONG_WORD = rf"(?![{ROMAN_LETTERS}]++(?!{_LETTER})){_LETTER}{{2,}}+"
_ANY_WORD = rf"(?:{_LETTER}\.[ -]?(?={_LETTER}\b))*+{_LETTER}++"
_GAP = rf"(?:\)?(?:[,.]| ?[:;!?])? (?:\((?=[^\d()]*+\)))?|['-](?={_LETTER})|\)?(?:\.| ?[!?])?\Z)"
_NUMBER = rf"[0-9]++(?:[.,][0-9]++)?(?:,? ?(?={_LETTER}(?!\.{_LETTER}))(?<!,)|\Z)"
_SIMPLE_PROSE = Pattern(
    rf"(?![0-9.,]*+\Z)(?:{_LONG_WORD}{_GAP}|{_NUMBER}|{_ANY_WORD}{_GAP}(?={_LONG_WORD}|[0-9]|\Z))++\Z"
)
_LOOSE_MARK = Pattern(r"[().:;!?'-](?!(?<=[0-9]\.)[0-9])")
