"""The matcher `contains`."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from evalregles import fold, plain_unicode

SYMBOLS = "%‰$€£¥<>≤≥=≠≈±~&@°"
# Not \w, which leaves out the vowel signs of many scripts.
LETTER = rf"[^\s\d!-/:-@\[-`{{-~{SYMBOLS}¿¡•·、。،]"
TOKEN = re.compile(
    rf"(?P<word>\d+(?:[-.,:/]\d+)*|{LETTER}+(?:[+#]+|-(?!\w))?)"
    rf"|[{SYMBOLS}]|(?<!\w)[-+](?=[$€£¥]?\.?\d)|(?<![\w.])\.(?=\d)|(?<=\d)[-+](?!\w)"
)
NEGATIONS = frozenset(
    """
    no not non none never neither nor without cannot except excluding excluded absent absence negative
    denies denied ne pas sans ni jamais aucun aucune sauf hors absente negatif exclu exclue kein keine keinen
    keiner keinem keines nicht nie ohne nein sin nunca ningun ninguna ninguno senza nessun nessuna nessuno
    nao sem nenhum nenhuma niet geen zonder nooit не нет без
    """.split()
)
NEGATING_PHRASE = re.compile(r"(?i)n't\b|\bn'(?=\w)|\brule[ds]? out\b|\bfree (?:of|from)\b")

# What, just outside the expected text, makes it a piece of a longer word or number.
JOINED_BEFORE, JOINED_AFTER = re.compile(r"\w[-._&@]?\Z"), re.compile(r"[-._&@]?\w|[-+]")
NUMBER_BEFORE = re.compile(r"(?:[-+<>≤≥≠≈±~]=? ?[$€£¥]? ?|(?<!\w)\.|\d'|\w/)\Z")
NUMBER_AFTER = re.compile(
    r"(?: ?[-/x×^] ?|')\d| \d{3}(?!\d)| \d+/\d| (?:[kKM]|bn|Mds?|thousand|mille|[mb]illions?|milliards?)\b"
)


class Token(NamedTuple):
    key: str
    start: int
    end: int
    is_word: bool


def build(extra: int = 10) -> Callable[[str, str], bool]:
    def accepts(expected: str, predicted: str) -> bool:
        (_, wanted), (text, given) = _tokens(expected), _tokens(predicted)
        size = sum(token.is_word for token in wanted)
        if not size or sum(token.is_word for token in given) - size > extra:
            return False
        if _negations(predicted) > _negations(expected):
            return False
        keys = [token.key for token in wanted]
        starts = (at for at in range(len(given) - len(keys) + 1) if given[at].key == keys[0])
        runs = (given[at : at + len(keys)] for at in starts)
        return any([token.key for token in run] == keys and _stands_alone(text, run) for run in runs)

    return accepts


@lru_cache(maxsize=2000)
def _tokens(written: str) -> tuple[str, list[Token]]:
    text = " ".join(plain_unicode(written).split())
    tokens: list[Token] = []
    for match in TOKEN.finditer(text):
        # After a number, mW is not MW, nor Mb MB.
        follows_number = bool(tokens) and tokens[-1].key[-1:].isdecimal()
        is_unit = follows_number and re.fullmatch("[mM][A-Z][a-z]?|[kKMGT][bB]", match[0])
        key = match[0] if is_unit and match[0] not in ("MG", "ML", "mL", "MM") else fold(match[0])
        tokens.append(Token(key, match.start(), match.end(), bool(match["word"])))
    return text, tokens


def _negations(written: str) -> int:
    text, tokens = _tokens(written)
    return sum(token.key in NEGATIONS for token in tokens) + len(NEGATING_PHRASE.findall(text))


def _stands_alone(text: str, run: list[Token]) -> bool:
    start, end = run[0].start, run[-1].end
    before, held, after = text[max(0, start - 8) : start], text[start:end], text[end:]
    if JOINED_BEFORE.search(before) or JOINED_AFTER.match(after):
        return False
    if re.match(r"[-+$€£¥ ]*\d", held):
        ends_thousands = re.search(r"\d \Z", before) and re.match(r"\d{3}(?!\d)", held)
        # Accounts write a minus as parentheses.
        is_negative = re.fullmatch(r"\S{0,3} ?\([^()]*\) ?\S{0,3}", text) and "(" in before
        if NUMBER_BEFORE.search(before) or ends_thousands or is_negative:
            return False
    is_rate = after.startswith("/") and re.search(r"\d", held)
    return not (is_rate or (held[-1].isdecimal() and NUMBER_AFTER.match(after)))
