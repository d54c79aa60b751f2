"""Put wrong values in the place of right ones, and see which the rule lets pass."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

from evalregles.auditing import vocabulary
from evalregles.auditing.finding import Example
from evalregles.auditing.leniencies import (
    ACCEPTOR_KEYS,
    Leniency,
    acceptor_keys_of,
    custom_steps,
    default_rule,
    respelling_steps,
    without,
)
from evalregles.auditing.mistakes import NEGATION_ADDED, WORDS_SWAPPED, Mistake, mistakes, numbers_in, unit_in
from evalregles.base import jsonio
from evalregles.base.language import say
from evalregles.base.problems import EvalreglesError
from evalregles.comparing.compiled import CompiledRule
from evalregles.comparing.gain import is_right
from evalregles.rules.model import SEVERE_LOSSES, Loss
from evalregles.steps.chain import Step
from evalregles.steps.letters import fold

OTHER_WORDS = 6
NEIGHBOURS = 200
ANOTHER_VALUE, ACCEPTED = say("another gold value"), say("accepted in the data")


class Probe(NamedTuple):
    """A right value and a wrong one, and the loss that it shows if they pass as equal."""

    loss: Loss
    example: Example


class Passed(NamedTuple):
    """A probe that the rule accepts, and the leniencies that it needs for that."""

    loss: Loss
    example: Example
    through: tuple[Leniency, ...]
    is_declared: bool = False
    """It only touches what a team's step declares optional."""


class Prober:
    """Makes probes for one rule, and tries them."""

    def __init__(self, rule: CompiledRule) -> None:
        self.rule, self.tried = rule, 0
        self._default, self._respellings = default_rule(rule.builder), respelling_steps(rule)
        # What this accepts is one value in two spellings.
        self._respelt = default_rule(rule.builder, *self._respellings)

    def passing(self, probes: Iterable[Probe]) -> list[Passed]:
        passed = []
        try:
            for probe in probes:
                self.tried += 1
                pair = probe.example.expected, probe.example.predicted
                if is_right(self.rule, *pair) and self._is_a_loss(probe):
                    passed.append(self._explained(probe))
        except EvalreglesError as error:
            advice = (
                "That value is one of the audit's probes: a step must return None for what it cannot read."
            )
            raise EvalreglesError(f"{error} {advice}") from error
        return [case for case in passed if case.through != ("nulls",)]

    def of_gold(self, values: Sequence[Any]) -> Iterator[Probe]:
        words = _edge_words(values)
        # A number may be predicted as text, which other steps then see.
        for value in [*values, *(jsonio.show(value) for value in values if type(value) in (int, float))]:
            for mistake in mistakes(value, words):
                yield Probe(mistake.loss, Example(value, mistake.value, note=mistake.name))
            if self.rule.split and type(value) is str and self.rule.split in value:
                swapped = self.rule.split.join(reversed(value.split(self.rule.split)))
                yield Probe("order", Example(value, swapped, note=WORDS_SWAPPED))

    def of_accepted(self, pairs: Iterable[Example]) -> Iterator[Probe]:
        """Pairs that the rule really accepts: the prediction itself, then mistakes made on it."""
        for pair in pairs:
            if loss := _plain_difference(pair.expected, pair.predicted):
                yield Probe(loss, Example(pair.expected, pair.predicted, pair.id, pair.note or ACCEPTED))
            for mistake in mistakes(pair.predicted):
                if self._respellings and is_right(self._respelt, pair.predicted, mistake.value):
                    continue  # the same prediction, spelt another way
                loss = "words" if _is_in_an_added_part(mistake, pair) else mistake.loss
                yield Probe(loss, Example(pair.expected, mistake.value, note=mistake.name))

    def of_other_values(self, values: Sequence[Any]) -> Iterator[Probe]:
        """Gold values that the chain merges, and neighbours that an acceptor might."""
        spellings: dict[Any, dict[Any, Any]] = {}
        for value in values:
            spelling = self._respelt.chain.apply(value)
            spellings.setdefault(self.rule.chain.apply(value), {}).setdefault(spelling, value)
        if any(step.name == "number" for step in self._respellings):
            # As clauses or versions, 4.10 and 4.1 are two values.
            texts = dict.fromkeys(value for value in values if type(value) is str)
            for text in texts:
                if re.fullmatch(r"\d+\.[1-9]0", text) and text[:-1] in texts:
                    yield Probe("merged", Example(text, text[:-1], note=ANOTHER_VALUE))
        for merged in spellings.values():
            if len(merged) > 1:
                first, second, *_ = merged.values()
                yield Probe("merged", Example(first, second, note=ANOTHER_VALUE))
        if self.rule.acceptors:
            distinct = [next(iter(merged.values())) for merged in spellings.values()]
            distinct.sort(key=lambda value: (isinstance(value, str), value))  # numbers, then texts
            for first, second in pairwise(distinct[:NEIGHBOURS]):
                yield Probe("near", Example(first, second, note=ANOTHER_VALUE))

    def _is_a_loss(self, probe: Probe) -> bool:
        pair = probe.example.expected, probe.example.predicted
        if is_right(self._default, *pair):
            return False
        with_any_word = f"{vocabulary.UNKNOWN_WORD} {pair[0]}"
        if probe.example.note == NEGATION_ADDED and is_right(self.rule, pair[0], with_any_word):
            return False  # any word would do, and another probe says so
        if not self._respellings or probe.loss in ("unit", "merged") or not is_right(self._respelt, *pair):
            return True
        # Even a bundled step may change no digit, apart from those that it declares optional.
        return probe.loss in SEVERE_LOSSES and not self._differ_only_in_optional(self._respellings, pair)

    def _differ_only_in_optional(self, steps: Iterable[Step], pair: Sequence[Any]) -> bool:
        for step in steps:
            pair = [step.without_optional(value) if isinstance(value, str) else value for value in pair]
        return is_right(self._default, *pair)

    def _explained(self, probe: Probe) -> Passed:
        pair, steps = (probe.example.expected, probe.example.predicted), self.rule.settings.normalise
        if self.rule.has_fuzzy_match and not is_right(self._exact, *pair):
            return Passed("near", probe.example, acceptor_keys_of(self.rule.settings))
        needed = tuple(leniency for leniency, rule in self._without_each.items() if not is_right(rule, *pair))
        team_steps = [step for step in steps if not step.installed.package.is_bundled]
        is_declared = self._differ_only_in_optional(team_steps, pair)
        return Passed(probe.loss, probe.example, needed or tuple(self._without_each), is_declared)

    @cached_property
    def _exact(self) -> CompiledRule:
        return without(self.rule, *ACCEPTOR_KEYS)

    @cached_property
    def _without_each(self) -> dict[Leniency, CompiledRule]:
        suspects: list[Leniency] = [*custom_steps(self.rule.settings)]
        suspects += [key for key in ("nulls", "split", "unique") if getattr(self.rule.settings, key)]
        if self.rule.settings.rows == "set":
            suspects.append("rows")
        return {leniency: without(self._exact, leniency) for leniency in suspects}


def _edge_words(values: Sequence[Any]) -> list[str]:
    """Those that open or close other values: titles, articles and legal forms sit there."""
    texts = (value.split() for value in values if isinstance(value, str))
    words = (word for words in texts if len(words) > 1 for word in (words[0], words[-1]))
    plain = (
        word for word in words if word.rstrip(".").isalpha() and word.lower() not in vocabulary.NEGATIONS
    )
    return sorted(dict.fromkeys(plain), key=len)[:OTHER_WORDS]


def _plain_difference(expected: Any, predicted: Any) -> Loss | None:
    """What parts two texts. Where their numbers differ, only mistakes can tell a conversion from a loss."""
    if not isinstance(expected, str) or not isinstance(predicted, str):
        return None
    if sorted(re.findall(r"\d", expected)) != sorted(re.findall(r"\d", predicted)):
        return None
    first, second = (re.findall(r"\d+|[^\W\d_]+", fold(text)) for text in (expected, predicted))
    if first == second:
        return None if any(map(str.isdecimal, first)) and fold(expected) != fold(predicted) else "letters"
    if sorted(first) == sorted(second):
        return "order"
    first, second = ([word for word in words if not word.isdecimal()] for words in (first, second))
    if first == second:
        return None
    is_respelt = len(first) == len(second) and all(a[:3] == b[:3] for a, b in zip(first, second))
    return "letters" if is_respelt else "words"


def _is_in_an_added_part(mistake: Mistake, pair: Example) -> bool:
    """A time after a date, or a currency after a bare number: the gold says nothing of it."""
    if mistake.loss == "unit":
        return not (isinstance(pair.expected, str) and unit_in(pair.expected))
    wanted, given = numbers_in(pair.expected), numbers_in(pair.predicted)
    return mistake.loss in ("digits", "sign") and len(given) > len(wanted)
