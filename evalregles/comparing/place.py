"""A rule compiled for one place in the documents."""

from collections.abc import Callable
from decimal import MAX_EMAX, MAX_PREC, MIN_EMIN, Context, Decimal
from functools import cached_property
from typing import Any

from evalregles.hooks.api import Similarity
from evalregles.hooks.registry import Installed, registry
from evalregles.rules.model import FieldPath, Rule
from evalregles.steps.chain import Builder
from evalregles.steps.values import as_quantity

EXACT = Context(prec=MAX_PREC, Emax=MAX_EMAX, Emin=MIN_EMIN)
ROUNDING = 1e-9  # 1 - 7/100 must reach a threshold of 0.93


class Place:
    """Places inside this one are compiled as the data shows them: `fields[key]`, and `item` for a list's."""

    def __init__(
        self, rule: Rule, builder: Builder, path: FieldPath = (), depth: int = 0, is_item: bool = False
    ) -> None:
        self.rule, self.builder, self.path, self.depth = rule, builder, path, depth
        self.is_item = is_item
        self.chain = builder.chain(rule.normalise)
        self.fields = _Fields(self)
        # A list directly inside a list is a row.
        self.mode = "ordered" if is_item and rule.mode == "set" else rule.mode
        self.unique = rule.unique and not is_item
        self.split = None if is_item else rule.split
        self.keys = None if rule.keys is None else frozenset(rule.keys)
        self.ignored = frozenset(name for name, field in rule.fields.items() if field.ignore)
        self.selects = self.keys is not None or bool(self.ignored)
        self.reshapes = bool(rule.nulls or self.split)
        self.null_texts = frozenset(null.strip() for null in rule.nulls if isinstance(null, str))
        self.other_nulls = [null for null in rule.nulls if not isinstance(null, str)]
        self.empty_is_null = {} in self.other_nulls
        self.tolerates = bool(rule.tolerance)
        self.measures = rule.similarity is not None
        # Whether two different scalars, here or further in, can be worth something.
        self.grades = any(inner.tolerance or inner.similarity for _, inner in rule.walk())

    @cached_property
    def item(self) -> "Place":
        return Place(self.rule, self.builder, self.path, self.depth + 1, is_item=True)

    def scores(self, key: str) -> bool:
        return key not in self.ignored and (self.keys is None or key in self.keys)

    def reshape(self, value: Any) -> Any:
        """The value after `nulls` and `split`."""
        if type(value) is str:
            if value.strip() in self.null_texts:
                return None
            if self.split is None:
                return value
            value = [piece for piece in map(str.strip, value.split(self.split)) if piece]
        if self.other_nulls and value in self.other_nulls:
            return None if any(same_as_written(value, null) for null in self.other_nulls) else value
        return value

    def accepts(self, expected: Any, predicted: Any) -> bool:
        """Whether `tolerance` or `threshold` makes two different normalised scalars equal."""
        if type(expected) is str:
            threshold = self.rule.threshold
            return threshold is not None and self.similarity(expected, predicted) >= threshold - ROUNDING
        if not self.tolerates:
            return False
        wanted, given = as_quantity(expected), as_quantity(predicted)
        if wanted is None or given is None or wanted.unit != given.unit:
            return False
        low, high = self.bounds(wanted.number)
        return low <= given.number <= high

    def credit(self, expected: Any, predicted: Any) -> float:
        """What a wrong scalar earns."""
        return self.similarity(expected, predicted) if self.rule.threshold is None else 0.0

    def bounds(self, number: Decimal) -> tuple[Decimal, Decimal]:
        absolute, relative = (Decimal(repr(self.rule.tolerance.get(k, 0))) for k in ("absolute", "relative"))
        margin = max(absolute, EXACT.multiply(relative, number.copy_abs()))
        return EXACT.subtract(number, margin), EXACT.add(number, margin)

    def similarity(self, expected: Any, predicted: Any) -> float:
        if not (self.measures and type(expected) is str and type(predicted) is str):
            return 0.0
        try:
            ratio = self.measure(expected, predicted)
            if not 0 <= ratio <= 1:
                raise ValueError(f"it gave {ratio!r}, which is not between 0 and 1")
        except (Exception, SystemExit) as error:
            raise self.installed_similarity.failure(error, "on two texts") from error
        return float(ratio)

    @property
    def installed_similarity(self) -> Installed[Similarity]:
        return registry().similarities[self.rule.similarity or ""]

    @cached_property
    def measure(self) -> Callable[[str, str], float]:
        return self.builder.measure(self.installed_similarity)


class _Fields(dict[str, Place]):
    def __init__(self, parent: Place) -> None:
        self.parent = parent

    def __missing__(self, key: str) -> Place:
        parent = self.parent
        self[key] = Place(parent.rule.field(key), parent.builder, (*parent.path, key), parent.depth + 1)
        return self[key]


def same_as_written(first: Any, second: Any) -> bool:
    """`==`, except that true is not 1."""
    if first != second:
        return False
    if type(first) is list:
        return all(map(same_as_written, first, second))
    if type(first) is dict:
        return all(same_as_written(value, second[key]) for key, value in first.items())
    return (type(first) is bool) == (type(second) is bool)
