"""A plugin's measure of two texts, checked, one pair at a time or a whole table."""

from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

from evalregles.base.language import say
from evalregles.comparing.lists.weights import TooManyItems
from evalregles.hooks.registry import registry
from evalregles.rules.model import Rule
from evalregles.steps.chain import REMEMBERED_TEXTS, Builder

if TYPE_CHECKING:
    from evalregles.comparing.lists.matrix import Numbers

# These take a time that grows as the product of the two lengths. Each limit on it is a few seconds' work.
MOST_WORK = {"levenshtein": 250_000**2, "indel": 250_000**2, "jaro_winkler": 10**12, "partial": 5 * 10**9}
LONGEST_PART = 5_000  # `partial` also grows as the cube of the shorter length
BAND_WORK = 2 * 10**10  # two edit distances need only the longer length, times the edits


class TextSimilarity:
    """It is 0 unless the chain left text on both sides."""

    def __init__(self, rule: Rule, builder: Builder) -> None:
        assert rule.similarity
        self._installed, self._builder = registry().similarities[rule.similarity], builder
        self._name, self._steps = rule.similarity, rule.normalise
        self.reads_as_written = self._installed.plugin.by_words
        self._spaced = lru_cache(REMEMBERED_TEXTS, typed=True)(self._with_spaces)

    def _with_spaces(self, value: Any) -> Any:
        """What the chain gives, with the steps that close spaces run on each word apart."""
        for step in self._steps:
            if step.name in ("text", "spaces") and type(value) is str:
                value = " ".join(str(step.function(word)) for word in value.split())
            elif (result := step.read(value)) is not None:
                value = result
        return value

    def _prepared(self, value: Any) -> Any:
        return self._spaced(value) if self.reads_as_written and type(value) is str else value

    @cached_property
    def _measure(self) -> Callable[[str, str], float]:
        return self._builder.measure(self._installed)

    def ratio(self, expected: object, predicted: object) -> float:
        return self._ratio(self._prepared(expected), self._prepared(predicted))

    def _ratio(self, expected: object, predicted: object) -> float:
        if type(expected) is not str or type(predicted) is not str:
            return 0.0
        if self._is_past_limit(len(expected), len(predicted)):
            return self._ratio_if_close(expected, predicted)
        try:
            ratio = self._measure(expected, predicted)
            if not 0 <= ratio <= 1:
                raise ValueError(f"it gave {ratio!r}, which is not between 0 and 1")
        except (Exception, SystemExit) as error:
            raise self._installed.failure(error, "on two texts") from error
        return float(ratio)

    def _is_past_limit(self, length: int, other: int) -> bool:
        if length * other <= LONGEST_PART**2 or self._name not in MOST_WORK:
            return False
        is_long_part = self._name == "partial" and min(length, other) > LONGEST_PART
        return is_long_part or length * other > MOST_WORK[self._name]

    def _ratio_if_close(self, expected: str, predicted: str) -> float:
        """Exact, or refused."""
        shorter, longer = sorted((expected, predicted), key=len)
        if shorter == longer or (self._name == "partial" and shorter in longer):
            return 1.0
        if self._name in ("levenshtein", "indel"):
            measure: Any = self._measure  # rapidfuzz's own, which gives 0 below the cutoff
            if ratio := measure(expected, predicted, score_cutoff=1 - BAND_WORK / len(longer) ** 2):
                return float(ratio)
        template = "two texts of {n} and {other_n} characters are past the limit of the similarity `{name}`"
        raise TooManyItems(say(template, n=len(expected), other_n=len(predicted), name=self._name))

    def table(self, expected: list[Any], predicted: list[Any]) -> "Numbers":
        import numpy as np

        expected, predicted = (list(map(self._prepared, side)) for side in (expected, predicted))
        rows, columns = ([n for n, v in enumerate(side) if type(v) is str] for side in (expected, predicted))
        if len(rows) == len(expected) and len(columns) == len(predicted):
            return self._table_of_texts(expected, predicted)
        ratios = np.zeros((len(expected), len(predicted)))
        if rows and columns:
            texts = [expected[row] for row in rows], [predicted[column] for column in columns]
            ratios[np.ix_(rows, columns)] = self._table_of_texts(*texts)
        return ratios

    def _table_of_texts(self, expected: list[str], predicted: list[str]) -> "Numbers":
        import numpy as np

        table = self._installed.plugin.table
        if table is None or self._is_past_limit(max(map(len, expected)), max(map(len, predicted))):
            return np.array(
                [np.array([self._ratio(text, other) for other in predicted]) for text in expected]
            )
        try:
            ratios = np.asarray(table(expected, predicted), dtype=np.float64)
            if ratios.shape != (len(expected), len(predicted)) or not 0 <= ratios.min() <= ratios.max() <= 1:
                raise ValueError("`table` must give a number from 0 to 1 for each pair")
        except (Exception, SystemExit) as error:
            raise self._installed.failure(error, "on two lists of texts") from error
        return ratios
