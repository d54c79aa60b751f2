"""The similarity `words`."""

from collections import Counter
from functools import lru_cache

# Marks inside a word or a number stay, and so do signs: 1.5, -5, C++.
OPENING_MARKS, CLOSING_MARKS = "\"'([{«“‘¿¡", "\"')]}»”’.,;:!?…"


def word_f1(first: str, second: str) -> float:
    """A repeated word counts each time, and order does not count."""
    wanted, given = _words(first), _words(second)
    size = wanted.total() + given.total()
    return 2 * (wanted & given).total() / size if size else float(first == second)


@lru_cache(maxsize=2000)
def _words(text: str) -> Counter[str]:
    return Counter(filter(None, (word.lstrip(OPENING_MARKS).rstrip(CLOSING_MARKS) for word in text.split())))
