"""Where two values meet, and the step `spaces`, which removes every other space."""

from evalregles.steps.digits import join_spaced_groups
from evalregles.steps.patterns import LETTER, Pattern

# Stands where a mark was removed. No text holds one once its spaces are single.
REMOVED = "\n"

NUMERAL = r"[\d〇零一二三四五六七八九十百千万萬億]"
_CASED = "[A-Za-zÀ-ÖØ-öø-ɏΆ-և]"
_ROMAN = "(?i:(?=[ivxlcdm])m{0,3}(?:c[md]|d?c{0,3})(?:x[cl]|l?x{0,3})(?:i[xv]|v?i{0,3}))"
ROMAN_LETTERS = "IVXLCDMivxlcdm"
LONGEST_ROMAN = 15

_FIRST_WORD = Pattern(rf"{LETTER}*")
_TWO_VALUES = Pattern(rf"(?:{_CASED} {_CASED}|{_ROMAN} {_ROMAN})\Z")
# A gap between two numbers, or before a word that may be a value.
_GAP = Pattern(
    rf"[ \n](?<![ \n][ \n])(?:(?<={NUMERAL}[ \n])[ \n]*+(?={NUMERAL})"
    rf"|(?<={LETTER}[ \n])[ \n]*+(?=([{ROMAN_LETTERS}]++|{_CASED})(?!{LETTER})))"
)


def word_before(text: str, end: int) -> str:
    """The letters that stop at `end`. A word too long to be a value counts as none."""
    word = word_after(text[max(end - LONGEST_ROMAN - 1, 0) : end][::-1], 0)[::-1]
    return word if len(word) <= LONGEST_ROMAN else ""


def word_after(text: str, start: int) -> str:
    word = _FIRST_WORD.match(text, start)
    return word[0] if word else ""


def may_be_value(word: str) -> bool:
    return len(word) == 1 or (word != "" and not word.strip(ROMAN_LETTERS))


def are_two_values(left: str, right: str) -> bool:
    """Two single letters or two Roman numerals. Case plays no part, so a copy in capitals reads alike."""
    return _TWO_VALUES.match(f"{left} {right}") is not None


def split_between_values(text: str) -> list[str]:
    pieces, start = [], 0
    for gap in _GAP.finditer(text):
        if gap[1] is None or are_two_values(word_before(text, gap.start()), gap[1]):
            pieces.append(text[start : gap.start()])
            start = gap.end()
    pieces.append(text[start:])
    return pieces


def close_gaps(text: str) -> str:
    """Leave one space between two values, and none elsewhere."""
    if not _GAP.search(text):
        return text.replace(" ", "").replace(REMOVED, "")
    return " ".join(["".join(piece.split()) for piece in split_between_values(text)])


def spaces(text: str) -> str:
    return close_gaps(join_spaced_groups(" ".join(text.split()))) or text[:1]
