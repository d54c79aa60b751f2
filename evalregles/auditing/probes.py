"""Corrupt right values, and see whether the rules notice."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from evalregles.auditing.corruptions import corruptions
from evalregles.auditing.variants import leniencies, with_only
from evalregles.comparing.place import Place
from evalregles.comparing.verdict import is_right
from evalregles.comparing.worth import TooManyItems
from evalregles.rules.model import Rule
from evalregles.steps.chain import Builder
from evalregles.steps.registry import registry

# These accept different values by design: what passes only through them is no surprise.
DELIBERATE = ("tolerance", "threshold", "unique", "nulls", "synonyms")


class Passed(NamedTuple):
    mistake: str
    value: Any
    corrupted: Any
    is_deliberate: bool


def default_place(builder: Builder) -> Place:
    return Place(Rule(normalise=(builder.step(registry().normalisers["text"], {}),)), builder)


def probe(place: Place, values: Iterable[Any]) -> tuple[int, list[Passed]]:
    """How many corruptions were tried, and those that passed as equal."""
    default, essentials = default_place(place.builder), _essentials(place)
    strict = with_only(
        place, [own for own in leniencies(place.rule) if getattr(own, "name", own) not in DELIBERATE]
    )
    declared = place.rule.equal + [pair[::-1] for pair in place.rule.equal]
    tried, passed = 0, []
    for value in values:
        for mistake, corrupted in corruptions(value):
            tried += 1
            try:
                is_blind = is_right(place, value, corrupted)
            except TooManyItems:
                continue
            if is_blind and not (
                is_right(default, value, corrupted)
                or is_right(default, essentials(value), essentials(corrupted))
                or [value, corrupted] in declared
            ):
                passed.append(Passed(mistake, value, corrupted, not is_right(strict, value, corrupted)))
    return tried, passed


def _essentials(place: Place) -> Callable[[Any], Any]:
    """A function that removes from a text what the steps declare optional."""

    def strip(value: Any) -> Any:
        for step in place.rule.normalise if isinstance(value, str) else ():
            value = step.without_optional(value)
        return value

    return strip
