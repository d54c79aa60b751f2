"""The matcher `person`. A name seldom says which word is the surname, so each possible reading is tried."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

from evalregles import fold, plain_unicode

MOST_WORDS = 10
# Each title, with the sex that it states: Mr and Mrs John Smith are two people.
TITLES = {
    **dict.fromkeys("mr mister monsieur sir herr senor signor".split(), "male"),
    **dict.fromkeys("mrs ms miss mme madame mlle mademoiselle frau senora sra signora".split(), "female"),
    **dict.fromkeys("dr dre docteur docteure doctor dott pr prof professeur professeure".split(), ""),
    **dict.fromkeys("professor me maitre mx rev".split(), ""),
}
DEGREE = re.compile(r"(?:,? (?:Ph\.? ?D|MBA|Esq)|, (?:M\.?D|Dr|Prof))\.?$")
GENERATION = re.compile(r",? (Jr|JR|jr|Sr|SR|sr|II|III|IV)\b\.?(?=,|$)")
PARTICLES = frozenset("da de del della den der des di dos du el la le les ten ter van von".split())


class Reading(NamedTuple):
    given: tuple[str, ...]
    surname: tuple[str, ...]
    is_likely: bool
    """The order is the usual one, or a comma, capitals or initials show it."""
    sex: str = ""
    generation: str = ""


def build() -> Callable[[str, str], bool]:
    return lambda expected, predicted: any(
        _agree(first, second) for first in _readings(expected) for second in _readings(predicted)
    )


def _agree(first: Reading, second: Reading) -> bool:
    if (first.surname, first.generation) != (second.surname, second.generation):
        return False
    if {first.sex, second.sex} == {"male", "female"} or len(first.given) != len(second.given):
        return False
    if first.given == second.given:
        return first.is_likely or second.is_likely
    # Otherwise "Léa M." would fit "Léa Martin", with Léa for a surname.
    are_likely = first.is_likely and second.is_likely
    return are_likely and all(a in (b, b[0]) or b == a[0] for a, b in zip(first.given, second.given))


@lru_cache(maxsize=2000)
def _readings(written: str) -> list[Reading]:
    text = " ".join(plain_unicode(written).split())
    if len(text) > 150 or re.search(r"[\d&/;()@]| (?:and|et|und) ", text):
        return []
    # "Morel, M.D." has initials where "Ana Morel, M.D." has a degree.
    if " " in (shorter := DEGREE.sub("", text)):
        text = shorter
    generation = match[1].lower() if (match := GENERATION.search(text)) else ""
    parts = [re.findall(r"(?:[^ .]|\.-)+\.?", part) for part in GENERATION.sub("", text).split(",")]
    if len(parts) > 2 or not all(parts) or sum(map(len, parts)) > MOST_WORDS:
        return []
    return [
        reading._replace(sex=sex, generation=generation)
        for sex, untitled in _without_titles(parts)
        for reading in _splits(untitled)
    ]


def _without_titles(parts: list[list[str]]) -> Iterator[tuple[str, list[list[str]]]]:
    sex, untitled = "", []
    for words in parts:
        while len(words) > 1 and (title := fold(words[0]).rstrip(".")) in TITLES:
            sex, words = sex or TITLES[title], words[1:]
        untitled.append(words)
    yield sex, untitled
    # "M." is an initial, or Monsieur.
    if not sex and untitled[0][0] in ("M", "M."):
        yield "male", [untitled[0][1:], *untitled[1:]]


def _splits(parts: list[list[str]]) -> Iterator[Reading]:
    words = [word for part in parts for word in part]
    has_small_letters = any(word != word.upper() for word in words)
    if len(parts) == 2:
        choices = [(parts[1], parts[0], True)]
    else:
        cuts = range(1, len(words))
        choices = [(words[:n], words[n:], True) for n in cuts] + [(words[n:], words[:n], False) for n in cuts]
    for given, surname, is_usual in choices:
        names, family = _names(given), _names(surname)
        if not family or len(family[0]) == 1 or len(family[-1]) == 1 or set(names) <= PARTICLES:
            continue
        is_marked = has_small_letters and all(map(str.isupper, surname))
        is_contradicted = has_small_letters and any(w.isupper() and w.isalpha() and len(w) > 3 for w in given)
        has_initials = all(len(name) == 1 for name in names)
        is_likely = len(parts) == 2 or is_marked or has_initials or (is_usual and not is_contradicted)
        yield Reading(names, family, is_likely)
        if has_small_letters and len(given) == 1 and re.fullmatch(r"[A-Z]{2,3}\.?", given[0]):
            yield Reading(tuple(names[0]), family, True)  # "Morel JP"


def _names(words: list[str]) -> tuple[str, ...]:
    """An apostrophe parts nothing: the O of O'Neil is no initial."""
    return tuple(re.findall(r"[^-. ]+", fold(" ".join(words)).replace("'", "")))
