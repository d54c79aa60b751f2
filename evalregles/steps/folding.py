"""Many texts at once without case or accents: they are joined into lines, and folded in a few calls."""

import codecs
import re
from functools import cache, lru_cache

from evalregles.base.limits import TEXT_CHARACTERS
from evalregles.steps.letters import Table
from evalregles.steps.text import IN_CONTEXT, PLAIN

# Letters that the rules treat alike in both cases, and that `unicode` and `accents` leave alone.
_USUAL = " -~€£Α-ΡΣ-Ωα-ωЀ-џ"
_LATIN_1 = bytes(range(256)).decode("latin-1")
_ASCII = {IN_CONTEXT, "\n", *_LATIN_1[32:127]}
_FIRST_IDEOGRAPH = "\u2e80"

_alphabet = _LATIN_1  # of the last texts that were beyond Latin-1: the next ones will most often fit it


def folded_lines(values: list[str]) -> str:
    """A line for each value. One that holds `IN_CONTEXT` says nothing."""
    lines = "\n".join(values)
    if len(lines) > TEXT_CHARACTERS:
        values = [IN_CONTEXT if len(value) > TEXT_CHARACTERS else value for value in values]
        lines = "\n".join(values)
    if lines.count("\n") >= len(values):
        lines = "\n".join([value.replace("\n", " ") for value in values])
    # With one byte for each character, folding is many times quicker.
    try:
        return _fold_bytes(lines.encode("latin-1"), _LATIN_1)
    except UnicodeEncodeError:
        if in_bytes := _in_own_code_page(lines):
            return _fold_bytes(*in_bytes)
    pieces = _cut_at_unusual().split(lines)
    pieces[1::2] = [piece.translate(_FOLDS) for piece in pieces[1::2]]
    return "".join(pieces).casefold()


def _in_own_code_page(lines: str) -> tuple[bytes, str] | None:
    """Each character as its number in an alphabet, and that alphabet. None if 256 are too few."""
    global _alphabet
    alphabet = _alphabet
    try:
        return _encode(lines, alphabet), alphabet
    except UnicodeEncodeError as error:
        if lines[error.start] >= _FIRST_IDEOGRAPH:
            return None
    needed = _ASCII.union(lines)
    if len(needed) > 256 or max(needed) >= _FIRST_IDEOGRAPH:
        return None
    both = needed.union(alphabet)
    alphabet = _alphabet = "".join(sorted(both if len(both) <= 256 else needed))
    return _encode(lines, alphabet), alphabet


def _encode(lines: str, alphabet: str) -> bytes:
    return codecs.charmap_encode(lines, "strict", _code_page(alphabet))[0]


def _fold_bytes(lines: bytes, alphabet: str) -> str:
    folds, long_folds = _folds_of(alphabet)
    folded = codecs.charmap_decode(lines, "strict", folds)[0]
    for character, fold in long_folds.items():
        folded = folded.replace(character, fold)
    return folded


_code_page = lru_cache(maxsize=2)(codecs.charmap_build)


@lru_cache(maxsize=4)
def _folds_of(alphabet: str) -> tuple[str, dict[str, str]]:
    """What each character becomes; and apart, those that become several, such as ß."""
    folds = {character: character.translate(_FOLDS) for character in alphabet} | {"\n": "\n"}
    long_folds = {character: fold for character, fold in folds.items() if len(fold) != 1}
    return "".join(fold if len(fold) == 1 else character for character, fold in folds.items()), long_folds


def _fold(character: str) -> str:
    plain = character.translate(PLAIN)
    is_usual = plain.isascii() or all(
        re.match(f"[{_USUAL}]", part) or (part.isalpha() and part.upper() == part.casefold())
        for part in plain
    )
    return plain.casefold() if is_usual else IN_CONTEXT


_FOLDS = Table(_fold)


@cache
def _cut_at_unusual() -> re.Pattern[str]:
    usual = f"\n{_USUAL}\u4e00-\u9fff"
    return re.compile(f"([^{usual}][^{usual}]*)")  # `re` skips ahead only to a class that stands alone
