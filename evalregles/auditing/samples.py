"""The values that the audit probes, taken from each batch."""

import re
from collections.abc import Iterable
from string import ascii_letters
from typing import Any

from msgspec import Struct

from evalregles.auditing.finding import Example
from evalregles.auditing.leniencies import custom_steps, default_rule, is_custom, is_lenient
from evalregles.base.jsonio import same_as_written
from evalregles.comparing.columns.bulk import levels_of
from evalregles.comparing.compiled import CompiledRule
from evalregles.comparing.normalised import WHOLES
from evalregles.comparing.verdict import verdict_on
from evalregles.scoring.columns import FAILED
from evalregles.scoring.field import ScoredField
from evalregles.scoring.tally import PathKey

DISTINCT_VALUES = 2000
PATTERNS = 150
LISTS = 5
LONGEST = 2000
LONGEST_LIST = 100
OF_A_PLAIN_RULE = 3  # values, where the rule is no more lenient than the default
LIMITS = {
    "gold": DISTINCT_VALUES,
    "by_pattern": PATTERNS,
    "lists": LISTS,
    "predicted": DISTINCT_VALUES,
    "accepted": PATTERNS,
    "nulls": PATTERNS,
    "rows": LISTS,
}

# Each digit becomes 9, and each letter a. So does each byte of a character that is not ASCII.
_LETTERS = ascii_letters.encode() + bytes(range(128, 256))
_DIGIT_OR_LETTER = bytes.maketrans(b"0123456789" + _LETTERS, b"9" * 10 + b"a" * len(_LETTERS))

Pattern = tuple[bytes, int]
"""A value's marks and rough length: `-12.5` and `-80.1` have the same."""


class Sample(Struct):
    """The values of one path. They are keyed so that true is not 1."""

    gold: dict[Any, Any] = {}
    """The first distinct ones."""
    by_pattern: dict[Pattern, Any] = {}
    """One of each pattern, so that rare kinds are not crowded out."""
    lists: dict[int, Any] = {}
    predicted: dict[Any, Any] = {}
    accepted: dict[tuple[Pattern, Pattern], Example] = {}
    """Pairs that the rule accepts, and the default rule would not."""
    nulls: dict[Any, Any] = {}
    """Gold values that `nulls` takes for null."""
    rows: dict[int, Any] = {}
    """Lists inside lists, whose order the rule ignores."""

    def merge(self, other: "Sample") -> None:
        for name, limit in LIMITS.items():
            mine = getattr(self, name)
            for key, value in getattr(other, name).items():
                if len(mine) >= limit:
                    break
                mine.setdefault(key, value)


Samples = dict[PathKey, Sample]


def add_gold(samples: Samples, document_type: str | None, root: CompiledRule, values: list[Any]) -> None:
    for level in levels_of(root, values):
        rule, scalars = level.rule, level.scalars.values
        wholes = [value for value in scalars if type(value) in WHOLES] if rule.wholes else []
        scalars = [value for value in scalars if type(value) not in WHOLES] if wholes else scalars
        if rule.is_map and level.objects:
            scalars = [*scalars, *(key for entries in level.objects for key in entries if key.strip())]
        if rule.split:  # the texts that were cut, since their pieces may be swapped
            scalars = scalars + [text for text in level.written if type(text) is str and rule.split in text]
        if scalars or wholes or level.lists or not level.objects:
            distinct = _distinct(scalars if is_lenient(rule.settings) else scalars[:OF_A_PLAIN_RULE])
            sample = Sample(distinct, dict(zip(_patterns(distinct.values()), distinct.values())))
            if rule.unique:
                by_size = {len(items): items for items in level.lists if 0 < len(items) <= LONGEST_LIST}
                sample.lists = {size: _unmarked(items) for size, items in by_size.items()}
            if wholes:
                sample.lists = dict(enumerate(_unmarked(wholes[:LISTS])))
            elif rule.is_item and rule.settings.rows == "set":
                rows = [row for row in level.lists if 1 < len(row) <= LONGEST_LIST and row != row[::-1]]
                sample.rows = dict(enumerate(rows[:LISTS]))
            if rule.null_texts:
                texts = {value.strip() for value in level.written if type(value) is str}
                sample.nulls = {text: text for text in sorted(texts & rule.null_texts)}
            samples.setdefault(PathKey(document_type, rule.path), Sample()).merge(sample)


def add_predictions(samples: Samples, field: ScoredField, ids: list[str]) -> None:
    """Only under a chain of the rules' own, since nothing else can be unread or accepted wrongly."""
    if not custom_steps(field.rule.settings):
        return
    column, default = field.column, default_rule(field.rule.builder).chain
    for level in levels_of(field.rule, [value for value in column.predicted if value is not FAILED]):
        if is_custom(level.rule.settings) and (sample := samples.get(PathKey(field.type, level.rule.path))):
            sample.merge(Sample(predicted=_distinct(level.scalars.values)))
    fields = [(column.documents[n], column.expected[n], column.predicted[n]) for n in sorted(field.lenient)]
    fields += [(e.document, e.expected, e.predicted) for e in field.errors if e.verdict and e.verdict.matched]
    accepted: dict[PathKey, list[Example]] = {}
    for document, expected, predicted in fields:
        for row in verdict_on(field.rule, expected, predicted, keeps_right=True).right:
            pair = row.expected, row.predicted
            if same_as_written(*pair) or max(len(str(value)) for value in pair) > LONGEST:
                continue
            if WHOLES.isdisjoint(map(type, pair)) and default.apply(pair[0]) != default.apply(pair[1]):
                example = Example(*pair, ids[document])
                accepted.setdefault(PathKey(field.type, row.rule.path), []).append(example)
    for where, pairs in accepted.items():
        patterns = zip(
            _patterns(pair.expected for pair in pairs), _patterns(pair.predicted for pair in pairs)
        )
        samples.setdefault(where, Sample()).merge(Sample(accepted=dict(zip(patterns, pairs))))


def _unmarked(values: list[Any]) -> list[Any]:
    """What a matcher takes whole, as a plain list or object again, since probes also run without it."""
    return [value.copy() if type(value) in WHOLES else value for value in values]


def _distinct(scalars: list[Any]) -> dict[Any, Any]:
    short = (v for v in scalars if (len(v) <= LONGEST if type(v) is str else type(v) not in WHOLES))
    return {(type(v) is bool, v): v for v in short}


def _patterns(values: Iterable[Any]) -> list[Pattern]:
    texts = [str(value).replace("\0", "") for value in values]
    classes = "\0".join(texts).encode(errors="replace").translate(_DIGIT_OR_LETTER)
    marks = re.sub(rb"(?<=a)[a ]+|(?<=9)9+", b"", classes)
    return list(zip(marks.split(b"\0"), map(int.bit_length, map(len, texts))))
