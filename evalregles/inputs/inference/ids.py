"""Guessing how predictions meet the gold: by which id, less which prefix and suffix, or by position."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

from evalregles.base.problems import EvalreglesError, some
from evalregles.base.text import label
from evalregles.inputs.finding.layout import key_path_of, pick
from evalregles.inputs.inference.gold import ID
from evalregles.inputs.inference.sample import Sample
from evalregles.rules.inputs import Location

WORD = r"\d+|[^\W\d_]+"
MOST_WORDS = 6  # dropped from each end of an id
EXAMINED = 300  # ids, to find a prefix and a suffix


class CutIds(NamedTuple):
    """A side's ids under one `id_pattern`."""

    pattern: str | None
    ids: set[str]
    dropped: int
    """How many words the pattern cuts off."""


class Choice(NamedTuple):
    """One way to join."""

    shared: int
    dropped: int
    place: Location | None
    gold_pattern: str | None
    pattern: str | None


def guess_join(gold: Sample, gold_keys: dict[str, Any], given: Sample, given_keys: dict[str, Any]) -> None:
    """Adds to both tables the keys that they lack."""
    wanted = _ids(gold, gold_keys.get("id"))
    places = [given_keys["id"]] if "id" in given_keys else list(_likely_places(given, set(wanted)))
    ids: list[str | None] = []
    if given_keys.get("join") == "position" or not any(wanted) or not places:
        given_keys.setdefault("join", "position")
    else:
        ids = _choose_ids(gold, gold_keys, wanted, given, given_keys, places)
    if len(given.sizes) > 1 and "parts" not in given_keys:
        files_by_id = Counter(name for name, _ in set(zip(ids, given.files)) if name)
        are_runs = (
            2 * len(files_by_id) <= files_by_id.total() if ids else set(given.sizes) == {sum(gold.sizes)}
        )
        if not are_runs:
            given_keys["parts"] = True


def _choose_ids(
    gold: Sample,
    gold_keys: dict[str, Any],
    wanted: list[str | None],
    given: Sample,
    given_keys: dict[str, Any],
    places: list[Location | None],
) -> list[str | None]:
    # A gold record that its pattern skipped would leave the score.
    of_gold = [
        cut
        for cut in _ways_to_cut(wanted, gold_keys)
        if "id_pattern" in gold_keys or len(cut.ids) == len(set(wanted) - {None})
    ]
    choices = (
        Choice(len(a.ids & b.ids), a.dropped + b.dropped, place, a.pattern, b.pattern)
        for place in places
        for b in _ways_to_cut(_ids(given, place), given_keys)
        for a in of_gold
    )
    # On a tie, the first place wins.
    shared, _, place, gold_pattern, pattern = max(
        choices, key=lambda c: (c.shared, -c.dropped), default=Choice(0, 0, places[0], None, None)
    )
    ids = _ids(given, place)
    enough = min(len(set(wanted)), len(set(ids))) / 2 if gold.is_whole and given.is_whole else 1
    if shared < enough and (gold_pattern or pattern or not shared):
        raise EvalreglesError(
            f"The gold's ids, such as {some(filter(None, wanted[:3]))}, are not found in those of the "
            f"predictions, such as {some(filter(None, ids[:3]))}. Write `id` and `id_pattern`, or "
            '`join = "position"`, under [predictions] in the rules file, and run `init` again.'
        )
    if gold_pattern is not None:
        gold_keys["id_pattern"] = gold_pattern
    if place is not None:
        given_keys["id"] = place
    if pattern is not None:
        given_keys["id_pattern"] = pattern
    return ids


def _ids(sample: Sample, place: Location | None) -> list[str | None]:
    if place is None:
        return list(map(label, sample.names or [""] * len(sample.records)))
    return list(map(label, pick(sample.records, key_path_of(place))))


def _likely_places(sample: Sample, wanted: set[str | None]) -> Iterator[Location | None]:
    """None stands for the file's name. A key that is not named like an id must hold the gold's ids."""
    if sample.names is not None:
        yield None
    paths: dict[tuple[str, ...], None] = {}
    for record in (record for record in sample.records[:EXAMINED] if type(record) is dict):
        for key, value in record.items():
            paths |= dict.fromkeys([(key, inner) for inner in value] if type(value) is dict else [(key,)])
    for path in sorted(paths, key=lambda path: (len(path), path != ("id",)))[:EXAMINED]:
        ids = set(_ids(sample, list(path))) - {None}
        is_named = re.fullmatch(ID, path[-1]) and (len(path) == 1 or path[0].startswith("meta"))
        is_distinct = 2 * len(ids) * len(sample.sizes) >= len(sample.records)
        holds_them = len(ids & wanted) >= 0.9 * len(ids) and not all(str(name).isdecimal() for name in ids)
        if ids and is_distinct and (is_named or holds_them):
            yield path[0] if len(path) == 1 else list(path)


def _ways_to_cut(ids: list[str | None], keys: dict[str, Any]) -> Iterator[CutIds]:
    names = list(dict.fromkeys(filter(None, ids)))
    known = keys.get("id_pattern")
    for pattern, dropped in [(known, 0), *({} if known else _patterns(names[:EXAMINED])).items()]:
        matches = filter(None, map(re.compile(pattern or "(?s).*").fullmatch, names))
        cores = [match[match.re.groups] for match in matches]
        if len(set(cores)) == len(cores):  # it fuses no two documents
            yield CutIds(pattern, set(cores), dropped)


def _patterns(names: list[str]) -> dict[str, int]:
    """Each drops a few words from both ends of most ids. With it comes how many."""
    words, patterns = [list(re.finditer(WORD, name)) for name in names], dict[str, int]()
    for first, last in product(range(MOST_WORDS + 1), repeat=2):
        cuts = [
            (n, w[first].start(), w[-1 - last].end()) for n, w in zip(names, words) if len(w) > first + last
        ]
        if 2 * len(cuts) <= len(names):
            continue
        prefix = _affix([name[:start] for name, start, _ in cuts])
        suffix = _affix([name[end:] for name, _, end in cuts])
        if prefix is not None and suffix is not None:
            if prefix or suffix:
                patterns.setdefault(f"{prefix}(.+){suffix}", first + last)
            if 2 * sum(name[start:end].isdecimal() for name, start, end in cuts) > len(cuts):
                patterns.setdefault(rf"{prefix}0*(\d+){suffix}", first + last + 1)
    return patterns


def _affix(texts: list[str]) -> str | None:
    """A regex for most of them: the text itself or, where it varies, its shape."""

    def escaped(text: str) -> str:
        return re.sub(r"[.^$*+?{}\[\]\\|()]", r"\\\g<0>", text)

    literal = list(map(escaped, texts))
    numbered = [re.sub(r"\d+", r"\\d+", text) for text in literal]
    shaped = [re.sub(r"[^\W_]+", r"[^\\W_]+", text) for text in literal]
    for share, regexes in ((0.9, literal), (0.9, numbered), (0.9, shaped), (0.6, literal)):
        regex, count = Counter(regexes).most_common(1)[0]
        if count >= share * len(texts):
            return regex
    return None
