"""Corrupt right values, and see whether the rules notice."""

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

from evalregles.auditing.corruptions import corruptions
from evalregles.auditing.variants import leniencies, with_only
from evalregles.base import jsonio
from evalregles.base.problems import EvalreglesError
from evalregles.comparing.place import Place
from evalregles.comparing.verdict import is_right
from evalregles.hooks.registry import registry
from evalregles.rules.model import Rule
from evalregles.steps.chain import Builder, Step

# These accept different values by design: what passes only through them is no surprise.
DELIBERATE = ("tolerance", "threshold", "unique", "nulls", "synonyms")

Excuse = Literal["deliberate", "optional"] | None


class Passed(NamedTuple):
    mistake: str
    value: Any
    corrupted: Any
    excuse: Excuse


def default_place(builder: Builder) -> Place:
    return Place(Rule(normalise=(builder.step(registry().normalisers["text"], {}),)), builder)


def probe(place: Place, values: Iterable[Any]) -> tuple[int, list[Passed]]:
    """How many corruptions were tried, and those that passed as equal."""
    values = list(values)
    # A number may be predicted as text, which other steps then see.
    values += [jsonio.show(value) for value in values if type(value) in (int, float)]
    trials = [(mistake, value, corrupted) for value in values for mistake, corrupted in corruptions(value)]
    try:
        accepted = [trial for trial in trials if is_right(place, *trial[1:])]
    except EvalreglesError as error:
        advice = "That value is one of the audit's probes: a step must return None for what it cannot read."
        raise EvalreglesError(f"{error} {advice}") from error
    if not accepted:
        return len(trials), []
    default, steps = default_place(place.builder), place.rule.normalise
    strict = with_only(
        place, [own for own in leniencies(place.rule) if getattr(own, "name", own) not in DELIBERATE]
    )
    trusted = [
        step for step in steps if step.installed.package.name == "evalregles" and step.name != "replace"
    ]
    declared = place.rule.equal + [pair[::-1] for pair in place.rule.equal]
    passed = []
    for mistake, *pair in accepted:
        if is_right(default, *pair) or pair in declared or is_right(default, *_essentials(trusted, pair)):
            continue
        # What a team's step or a pattern declares optional is its author's word, so it is shown.
        excuse: Excuse = "optional" if is_right(default, *_essentials(steps, pair)) else None
        passed.append(Passed(mistake, pair[0], pair[1], excuse if is_right(strict, *pair) else "deliberate"))
    return len(trials), passed


def _essentials(steps: Iterable[Step], values: list[Any]) -> list[Any]:
    """Texts without what the steps declare optional."""
    for step in steps:
        values = [step.without_optional(value) if isinstance(value, str) else value for value in values]
    return values
