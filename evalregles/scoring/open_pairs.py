"""The pairs of texts that the rules reject, and that a judge has yet to rule on."""

import re
from collections.abc import Iterable, Iterator
from hashlib import blake2b
from typing import Any, NamedTuple

from evalregles.base import jsonio
from evalregles.comparing.compiled import CompiledRule
from evalregles.comparing.likeness import LONGEST, percent_in_common
from evalregles.comparing.normalised import is_value
from evalregles.comparing.quantities import quantities_differ
from evalregles.comparing.ruleset import Ruleset
from evalregles.comparing.verdict import ComparedValue, verdict_on
from evalregles.rules.decisions import fingerprint
from evalregles.scoring.run import ScoredField, ScoredRun

CANDIDATES = 3


class JudgedField(NamedTuple):
    """Types that have the same judge and question at one path share its rulings."""

    judge: str
    path: str
    question: str | None
    asked: str
    """The fingerprint that its rulings carry."""

    @classmethod
    def of(cls, ruleset: Ruleset, rule: CompiledRule) -> "JudgedField":
        asked = fingerprint(ruleset.rules.judges, rule.settings)
        return cls(rule.settings.judge or "", rule.name, rule.settings.question, asked or "")


class OpenPair(NamedTuple):
    field: JudgedField
    expected: str
    predicted: str

    def digest(self) -> bytes:
        """Enough to count distinct pairs without holding their texts."""
        return blake2b(jsonio.dumps(self), digest_size=8).digest()


def has_a_judge(scored: ScoredField) -> bool:
    return any(rule.judge for _, rule in scored.rule.settings.walk())


def open_pairs(run: ScoredRun) -> Iterator[OpenPair]:
    """In the order of the data, with repeats."""
    unruled = Ruleset(run.ruleset.rules, run.ruleset.shapes)
    fields: dict[tuple[str | None, str], JudgedField] = {}
    for scored in filter(has_a_judge, run.scored_fields):
        plain = unruled.field(scored.type, scored.name)
        for error in scored.errors:
            if error.kind == "failed":
                continue
            # Rulings change how items pair. Were candidates to follow, each run would find new ones.
            if scored.rule.has_rulings:
                rows = verdict_on(plain, error.expected, error.predicted).differences
            else:
                rows = error.differences(scored.rule)
            run.ruleset.book.document = run.gold.ids[error.document]
            for path, expected, predicted in _candidates(row for row in rows if row.rule.settings.judge):
                rule = run.ruleset.rule(scored.type, path)
                if rule.rulings.verdict(expected, predicted) or quantities_differ(expected, predicted):
                    continue
                if verdict_on(unruled.rule(scored.type, path).item, expected, predicted).differences:
                    if (key := (scored.type, rule.name)) not in fields:
                        fields[key] = JudgedField.of(run.ruleset, rule)
                    yield OpenPair(fields[key], expected, predicted)


def _candidates(rows: Iterable[ComparedValue]) -> Iterator[tuple[tuple[str, ...], str, str]]:
    """Each expected text with the one that it faces, then with the likest others of its list."""
    expected: list[ComparedValue] = []
    predicted: dict[str, dict[str, str]] = {}  # by place without indexes, each text with its sorted words
    for row in rows:
        if row.place and row.verdict != "spurious" and _is_text(row.expected):
            expected.append(row)
        if row.predicted_place and row.verdict != "missing" and _is_text(row.predicted):
            texts = predicted.setdefault(_without_indexes(row.predicted_place), {})
            texts[row.predicted] = _sorted_words(row.predicted)
    for row in expected:
        chosen = [row.predicted] if row.verdict == "wrong" and _is_text(row.predicted) else []
        place = _without_indexes(row.place or "")
        # The items of an exact list can only face each other by position.
        if "[]" in place and row.rule.settings.mode != "exact":
            others = _likest(row.expected, predicted.get(place, {}))
            chosen += [text for text in others if text not in chosen]
        for text in chosen[:CANDIDATES]:
            yield row.rule.path, row.expected, text


def _likest(text: str, others: dict[str, str]) -> list[str]:
    from rapidfuzz.process import extract

    # Sorted, so that ties owe nothing to the order of the list.
    choices = dict(sorted(others.items()))
    found = extract(_sorted_words(text), choices, scorer=percent_in_common(), limit=CANDIDATES)
    return [other for _, _, other in found]


def _sorted_words(text: str) -> str:
    """A paraphrase often moves words."""
    return " ".join(sorted(text[:LONGEST].casefold().split()))


def _without_indexes(place: str) -> str:
    return re.sub(r"\[\d+\]", "[]", place)


def _is_text(value: Any) -> bool:
    return type(value) is str and is_value(value)
