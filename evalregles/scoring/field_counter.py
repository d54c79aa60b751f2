"""The counts of one field of one document. Rows are made only where the counts can't do without them."""

from typing import Any

from evalregles.comparing.columns.bulk import can_count_in_bulk, levels_of
from evalregles.comparing.compiled import CompiledRule
from evalregles.comparing.gain import pair_gain
from evalregles.comparing.normalised import CONTAINERS, OBJECTS, AnyOf, is_value
from evalregles.comparing.verdict import Side, Verdict, wrong_score
from evalregles.scoring.field import count_written_values
from evalregles.steps.builtin import WITHIN_TEXT

FieldCounts = tuple[int, int, float]
"""The values that match, those of both sides that don't, and the score, which is 1 only when it is right."""


class FieldCounter:
    """In each method, `is_plain` says that the gold has no `$any`."""

    def __init__(self, rule: CompiledRule) -> None:
        settings = [inner for _, inner in rule.settings.walk()]
        self.rule = rule
        self.can_skip = can_count_in_bulk(rule)  # whether two equal values need no comparing
        self._is_strict = self.can_skip and not rule.has_fuzzy_match  # whether two others are wrong
        self._keeps_blanks = all(s.name in ("text", *WITHIN_TEXT) for r in settings for s in r.normalise)
        self._is_as_written = not any(
            r.nulls or r.split or r.accept or r.ignore or r.keys is not None for r in settings
        )

    def of_right(self, expected: Any, is_plain: bool) -> int:
        if self._is_as_written and is_plain:
            return count_written_values(expected) if type(expected) in (list, dict) else is_value(expected)
        return sum(len(level.scalars.values) for level in levels_of(self.rule, [expected]))

    def of_pair(self, expected: Any, predicted: Any, wanted: Any, given: Any, is_plain: bool) -> FieldCounts:
        """Two values as written, then as normalised. If `can_skip`, they differ."""
        rule = self.rule
        if self._is_strict and type(wanted) not in CONTAINERS and type(given) not in CONTAINERS:
            missed, surplus = (
                wanted is not None and is_value(expected),
                given is not None and is_value(predicted),
            )
            return 0, missed + surplus, 0.0
        if self._is_strict and is_plain and self._keeps_blanks and (values := _count([wanted, given])) > 0:
            # Weighing spares the likeness of texts, which decides what faces what but changes no count.
            matched = int(pair_gain(rule, wanted, given)[0])
            return matched, values - 2 * matched, wrong_score(matched, values - 2 * matched)
        verdict = Verdict()
        verdict.compare(rule, Side(wanted, expected, rule.place), Side(given, predicted, rule.place))
        unmatched = sum(row.is_missed + row.is_surplus for row in verdict.differences)
        return len(verdict.matched), unmatched, verdict.score_with(unmatched)


def _count(pending: list[Any]) -> int:
    """Of normalised values. It is 0 where only rows can tell: a blank may have been written as a value."""
    count = 0
    for value in pending:
        if type(value) not in CONTAINERS:
            if type(value) is str and not value.strip():
                return 0
            count += value is not None
        elif type(value) is AnyOf:
            return 0
        else:
            pending += value.values() if type(value) in OBJECTS else value
    return count
