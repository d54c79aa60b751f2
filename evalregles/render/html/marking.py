"""Where two texts differ, as ranges of their characters."""

from bisect import bisect_right
from functools import lru_cache
from re import finditer

from rapidfuzz.distance import Levenshtein

from evalregles.base.text import shared_start
from evalregles.steps.letters import fold

Range = tuple[int, int]

SHORTEST_LIKENESS = 4  # between two changes, fewer equal characters are a coincidence
LONGEST_ALIGNED = 10_000  # characters; aligning takes quadratic time

_folded = lru_cache(maxsize=4096)(fold)


def changes(first: str, second: str) -> tuple[list[Range], list[Range]]:
    start = shared_start(first, second)
    end = shared_start(first[start:][::-1], second[start:][::-1])
    middles = first[start : len(first) - end], second[start : len(second) - end]
    blocks = [[0, len(middles[0]), 0, len(middles[1])]]
    if min(map(len, middles)) > SHORTEST_LIKENESS and max(map(len, middles)) <= LONGEST_ALIGNED:
        blocks = []
        for change in Levenshtein.opcodes(*middles):
            if change.tag == "equal":
                continue
            block = [change.src_start, change.src_end, change.dest_start, change.dest_end]
            if blocks and block[0] - blocks[-1][1] < SHORTEST_LIKENESS:
                blocks[-1][1::2] = block[1::2]
            else:
                blocks.append(block)
    return (
        [(start + a, start + b) for a, b, _, _ in blocks if a < b],
        [(start + a, start + b) for _, _, a, b in blocks if a < b],
    )


def as_written(written: str, normalised: str, ranges: list[Range]) -> list[Range] | None:
    """Ranges of a normalised text, carried back. None when steps did more than drop and fold characters."""
    positions = range(len(written)) if written == normalised else _positions(written, normalised)
    if positions is None:
        return None
    return _whole_words(written, [(positions[start], positions[end - 1] + 1) for start, end in ranges])


def _positions(written: str, normalised: str) -> list[int] | None:
    """Where each normalised character was written."""
    if written.isascii():
        folded, origins = written.lower(), None
    else:
        pieces = list(map(_folded, written))
        folded, origins = "".join(pieces), None
        if len(folded) != len(written) or "" in pieces:
            origins = [n for n, piece in enumerate(pieces) for _ in piece]
    wanted = normalised.lower() if normalised.isascii() else [_folded(letter)[:1] for letter in normalised]
    positions, cursor = [], max(folded.find("".join(wanted)), 0)
    for letter in wanted:
        found = folded.find(letter, cursor) if letter else -1
        # A mark may stand for another, as the space that keeps two numbers apart does.
        if (
            found != cursor
            and not letter.isalnum()
            and (found < 0 or any(map(str.isalnum, folded[cursor:found])))
        ):
            positions.append(min(cursor, len(folded) - 1))
        elif found < 0:
            return None
        else:
            positions.append(found)
            cursor = found + 1
    if not folded:
        return None if positions else []
    return positions if origins is None else [origins[position] for position in positions]


def _whole_words(text: str, ranges: list[Range]) -> list[Range]:
    """A word that is mostly marked reads better marked whole."""
    words = [match.span() for match in finditer(r"\w+", text)] if ranges else []
    widened: list[Range] = []
    for start, end in ranges:
        for edge in (start, end - 1):
            if number := bisect_right(words, (edge, len(text))):
                left, right = words[number - 1]
                if 2 * (min(end, right) - max(start, left)) > right - left:
                    start, end = min(start, left), max(end, right)
        if widened and start <= widened[-1][1]:
            start = widened.pop()[0]
        widened.append((start, end))
    return widened
