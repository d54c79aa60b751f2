"""The pairs of texts that the rules reject, and that a judge has yet to rule on."""

import re
from collections.abc import Iterator
from hashlib import blake2b
from typing import Any, NamedTuple

from evalregles.base import jsonio
from evalregles.comparing.compiled import CompiledRule
from evalregles.comparing.lists.likeness import LONGEST, percent_in_common
from evalregles.comparing.normalised import is_value
from evalregles.comparing.quantities import quantities_differ
from evalregles.comparing.ruleset import Ruleset
from evalregles.comparing.verdict import ComparedValue, verdict_on
from evalregles.rules.decisions import fingerprint
from evalregles.rules.model import ANY, FieldPath, Rules, has_alternatives
from evalregles.scoring.field import ScoredField
from evalregles.scoring.run import ScoredRun

CANDIDATES = 3


class JudgedField(NamedTuple):
    judge: str
    type: str | None
    """None when all types have the same rules, and so share their rulings."""
    keys: FieldPath
    path: str
    question: str | None
    asked: str
    """The fingerprint that its rulings carry."""

    @classmethod
    def of(cls, rules: Rules, document_type: str | None, rule: CompiledRule) -> "JudgedField":
        asked = fingerprint(rules.judges, rule.settings) or ""
        narrowed = document_type if rules.types else None
        return cls(rule.settings.judge or "", narrowed, rule.path, rule.name, rule.settings.question, asked)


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
            for path, expected, predicted in _candidates(rows, dict(_alternatives(error.expected))):
                rule = run.ruleset.rule(scored.type, path)
                if rule.rulings.verdict(expected, predicted) or quantities_differ(expected, predicted):
                    continue
                # Two texts of different items may be equal.
                if verdict_on(unruled.rule(scored.type, path).item, expected, predicted).differences:
                    if (key := (scored.type, rule.name)) not in fields:
                        fields[key] = JudgedField.of(run.ruleset.rules, scored.type, rule)
                    yield OpenPair(fields[key], expected, predicted)


def _candidates(
    rows: list[ComparedValue], alternatives: dict[str, list[str]]
) -> Iterator[tuple[FieldPath, str, str]]:
    """Each expected text with the one that it faces, then with the likest others of its list."""
    expected: list[ComparedValue] = []
    predicted: dict[str, dict[str, str]] = {}  # by place without indexes, each text with its sorted words
    for row in (row for row in rows if row.rule.settings.judge):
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
        for right_answer in alternatives.get(row.expected, [row.expected]):
            yield from ((row.rule.path, right_answer, text) for text in chosen[:CANDIDATES])


def _alternatives(value: Any) -> Iterator[tuple[str, list[str]]]:
    """Each text of a `$any`, with all of them. A row shows only one."""
    if isinstance(value, dict) and has_alternatives(value):
        texts = list(filter(_is_text, value[ANY]))
        yield from ((text, texts) for text in texts)
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _alternatives(inner)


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
