"""What each rule discards, found by probing every path."""

import re
from collections.abc import Iterator
from itertools import chain, combinations, islice
from random import Random
from typing import Any

from msgspec import Struct

from evalregles.auditing import vocabulary
from evalregles.auditing.breadth import share_accepted
from evalregles.auditing.evidence import Evidence
from evalregles.auditing.finding import EXAMPLES, Example, Finding, finding
from evalregles.auditing.leniencies import acceptor_keys_of, is_custom, is_lenient
from evalregles.auditing.probes import ACCEPTED, Passed, Probe, Prober
from evalregles.auditing.samples import OF_A_PLAIN_RULE, Sample, Samples, add_gold
from evalregles.auditing.signing import Discarded
from evalregles.base.language import say
from evalregles.base.merging import evenly
from evalregles.comparing.compiled import CompiledRule
from evalregles.comparing.ruleset import Ruleset
from evalregles.rules.model import SEVERE_LOSSES, Loss
from evalregles.scoring.tally import PathKey

RANDOM_VALUES = 40
ALL_VALUES = 3000  # shared between the paths, which bounds the time
FEWEST_VALUES = 12
MOST_EXAMPLES = 6
SYNONYM_PAIRS = 10  # of one group

NOTHING_TO_PROBE = say("There is no value to probe, in the gold or in the rule's examples.")
ROW_REVERSED = say("row reversed")
EXAMPLE, SYNONYM = say("an example of the rule"), say("declared as synonyms")


class Probed(Struct):
    type: str | None
    path: str
    probes: int
    passed: int


class Probing(Struct):
    """What came of probing every path."""

    discarded: list[Discarded] = []
    unprobed: list[Finding] = []
    paths: list[Probed] = []


def probe_everything(ruleset: Ruleset, evidence: Evidence | None) -> Probing:
    probing, samples = Probing(), _samples(ruleset, evidence)
    lenient = sum(is_lenient(ruleset.rule(*where).settings) for where in samples)
    room = max(FEWEST_VALUES, ALL_VALUES // max(lenient, 1))
    outer = {PathKey(where.type, where.path[:depth]) for where in samples for depth in range(len(where.path))}
    for where in sorted(samples, key=lambda where: (where.type or "", where.path)):
        rule, sample = ruleset.rule(*where), samples[where]
        is_empty = not sample.by_pattern and not sample.lists
        if is_empty and where in outer:  # its values are further in
            continue
        # A rule no more lenient than the default, by which probes are judged, has little to show.
        values = _values_to_probe(sample, room if is_lenient(rule.settings) else OF_A_PLAIN_RULE)
        prober = Prober(rule)
        passed = prober.passing(
            chain(
                prober.of_accepted(islice(sample.accepted.values(), room)),
                prober.of_other_values(list(sample.gold.values())),
                _synonyms(rule),
                prober.of_gold([*values, *sample.lists.values()]),
                map(_reversed_row, sample.rows.values()),
            )
        )
        probing.paths.append(Probed(where.type, ".".join(where.path), prober.tried, len(passed)))
        if is_empty:
            probing.unprobed.append(finding("unprobed", where, NOTHING_TO_PROBE))
        if rule.wholes:
            values += sample.lists.values()
        probing.discarded += _by_loss(rule, where, _close_pairs(evidence, where, rule) + passed, values)
    probing.discarded += _real_answers_as_null(ruleset, samples)
    probing.discarded += _left_out(evidence) if evidence else []
    return probing


def _samples(ruleset: Ruleset, evidence: Evidence | None) -> Samples:
    """The rules' own examples, then the gold's values. Without gold, each declared chain has an entry."""
    samples: Samples = {}
    for declaration in ruleset.rules.declarations:
        settings, table, path = ruleset.rules.declared(declaration), declaration.table, declaration.path
        values = [value for key in ("equal", "different") for pair in table.get(key, ()) for value in pair]
        is_leaf = not settings.fields if path else is_custom(settings)
        if settings.ignore or not (values or (evidence is None and is_leaf)):
            continue
        types = [
            name
            for name, shape in ruleset.shapes.items()
            if declaration.type in (None, name) and path and shape.has(path)
        ]
        for name in types or [declaration.type]:
            add_gold(samples, name, ruleset.rule(name, path), values)
            scalars = [
                pair for pair in table.get("equal", ()) if not any(isinstance(v, list | dict) for v in pair)
            ]
            examples: Any = {number: Example(a, b, note=EXAMPLE) for number, (a, b) in enumerate(scalars)}
            if examples:
                samples.setdefault(PathKey(name, path), Sample()).merge(Sample(accepted=examples))
    for where, sample in (evidence.samples if evidence else {}).items():
        samples.setdefault(where, Sample()).merge(sample)
    return samples


def _values_to_probe(sample: Sample, room: int) -> list[Any]:
    distinct = list(sample.gold.values())
    # A negation has no marks of its own, so no pattern would single it out.
    negated = [
        v for v in distinct if type(v) is str and not set(v.lower().split()).isdisjoint(vocabulary.NEGATIONS)
    ]
    picks = Random(0).sample(distinct, min(RANDOM_VALUES, len(distinct)))
    values = evenly([list(sample.by_pattern.values()), negated[:FEWEST_VALUES], picks], room)
    return list({(type(value), value): value for value in values}.values())


def _reversed_row(row: list[Any]) -> Probe:
    return Probe("order", Example([row], [row[::-1]], note=ROW_REVERSED))


def _synonyms(rule: CompiledRule) -> Iterator[Probe]:
    for step in rule.settings.normalise:
        for group in step.options["groups"] if step.name == "synonyms" else ():
            for pair in islice(combinations(group, 2), SYNONYM_PAIRS):
                yield Probe("words", Example(*pair, note=SYNONYM))


def _close_pairs(evidence: Evidence | None, where: PathKey, rule: CompiledRule) -> list[Passed]:
    if evidence is None or not evidence.near_counts[where]:
        return []
    at_path = (
        pair
        for pair in evidence.near
        if (pair.type, re.sub(r"\[\d+\]", "", pair.path)) == (where.type, rule.name)
    )
    examples = [
        Example(pair.expected, pair.predicted, pair.id, ACCEPTED) for pair in islice(at_path, EXAMPLES)
    ]
    return [Passed("near", example, acceptor_keys_of(rule.settings)) for example in examples]


def _by_loss(
    rule: CompiledRule, where: PathKey, passed: list[Passed], values: list[Any]
) -> Iterator[Discarded]:
    groups: dict[Loss, list[Passed]] = {}
    for case in passed:
        groups.setdefault(case.loss, []).append(case)
    for loss, cases in groups.items():
        by_mistake: dict[str | None, list[Example]] = {}
        for case in cases:
            by_mistake.setdefault(case.example.note, []).append(case.example)
        real = by_mistake.pop(ACCEPTED, [])[:EXAMPLES]
        examples = [*real, *(group[0] for group in by_mistake.values())][:MOST_EXAMPLES]
        settings = list(dict.fromkeys(str(leniency) for case in cases for leniency in case.through))
        if loss == "near":
            is_error = share_accepted(rule, values) > 0.5
        else:
            is_error = loss in SEVERE_LOSSES and not all(case.is_declared for case in cases)
        yield Discarded(loss, where, settings, examples, is_error)


def _real_answers_as_null(ruleset: Ruleset, samples: Samples) -> Iterator[Discarded]:
    """One finding for each table that sets `nulls`, however many fields inherit it."""
    for declaration in ruleset.rules.declarations:
        origin, rule = declaration.origin.at("nulls"), ruleset.rules.declared(declaration)
        if rule.origins.get("nulls") != origin or rule.ignore:
            continue
        in_gold: set[str] = set()
        for where, sample in samples.items():
            if ruleset.rule(*where).settings.origins.get("nulls") == origin:
                in_gold.update(sample.nulls)
        real = [
            Example(null, None)
            for null in rule.nulls
            if not vocabulary.is_usual_blank(null, isinstance(null, str) and null.strip() in in_gold)
        ]
        if real:
            yield Discarded(
                "nulls", PathKey(declaration.type, declaration.path), ["nulls"], real[:MOST_EXAMPLES]
            )


def _left_out(evidence: Evidence) -> Iterator[Discarded]:
    for selection, hidden in evidence.hidden.items():
        if hidden.count:
            yield Discarded("left_out", selection.where, [selection.key], hidden.examples, count=hidden.count)
