"""Which value is predicted for which, in a field whose gold has few distinct values."""

from collections import Counter
from typing import Any

from evalregles.base import jsonio
from evalregles.base.merging import Mergeable, counter
from evalregles.base.problems import shorten
from evalregles.scoring.field import ScoredField

MOST_CLASSES = 20
MOST_SPELLINGS = 5 * MOST_CLASSES
LONGEST = 200


class ConfusionTally(Mergeable):
    """Values are JSON texts, as written: `true` and `1` would otherwise be one key."""

    is_open: bool = False
    """Set once the gold has shown a list, an object or too many values."""
    gold: Counter[str] = counter()
    """The annotated values of one run."""
    scored: Counter[str] = counter()
    errors: Counter[tuple[str, str | None]] = counter()
    """By expected and predicted value. None is a failed document."""

    def merge(self, other: "ConfusionTally") -> None:
        if self.is_open:
            return
        super().merge(other)
        if other.is_open or len(self.gold) > MOST_SPELLINGS:
            self.is_open, self.gold, self.scored, self.errors = True, Counter(), Counter(), Counter()

    @classmethod
    def of(cls, runs: list[ScoredField]) -> "ConfusionTally":
        first = runs[0].column
        # The first values are most often enough to tell.
        if not runs[0].gold_types.isdisjoint((list, dict)) or any(
            len(set(first.expected[:end])) > MOST_SPELLINGS for end in (2 * MOST_SPELLINGS, None)
        ):
            return OPEN
        tally = cls(gold=_by_text(first.expected[: first.annotated]))
        for field in runs:
            is_all_annotated = field is runs[0] and first.annotated == len(first.expected)
            tally.scored.update(tally.gold if is_all_annotated else _by_text(field.column.expected))
            for error in field.errors:
                predicted = None if error.kind == "failed" else value_text(error.predicted)
                tally.errors[value_text(error.expected), predicted] += 1
        return tally


OPEN = ConfusionTally(is_open=True)  # nothing merges into it, so all can share it


def _by_text(values: list[Any]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for (_, value), count in Counter(zip(map(type, values), values)).items():
        counts[value_text(value)] += count
    return counts


def value_text(value: Any) -> str:
    text = jsonio.dumps(value).decode()
    return text if len(text) <= LONGEST else jsonio.dumps(shorten(str(value), LONGEST)).decode()
