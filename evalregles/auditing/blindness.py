"""Probing every path, and what comes of it."""

from collections.abc import Iterator
from random import Random
from typing import Any

from msgspec import Struct

from evalregles.auditing.evidence import Evidence, Sample, add_samples, is_custom
from evalregles.auditing.finding import Finding, Where, finding
from evalregles.auditing.probes import Passed, probe
from evalregles.base.language import say
from evalregles.comparing.place import Place
from evalregles.comparing.ruleset import Ruleset
from evalregles.measures.patterns import Example
from evalregles.scoring.checks import types_of
from evalregles.scoring.tally import Tally

RANDOM_VALUES = 40
VALUES_OF_A_PLAIN_RULE = 3

NOTHING_TO_PROBE = say("There is no value to probe, in the gold or in the rule's examples.")
BLIND = say('Wrong values pass as right. Tighten the chain, or set `waive = ["blind"]` with a `reason`.')
DELIBERATE = say("Wrong values pass as right, through a leniency that is there to accept them.")
OPTIONAL = say("These pass as right because a step declares that part optional. Check that it is.")


class Probed(Struct):
    type: str | None
    path: str
    probes: int
    passed: int


def probe_everything(ruleset: Ruleset, evidence: Evidence | None) -> tuple[list[Finding], list[Probed]]:
    findings, probed, samples = list[Finding](), [], _samples(ruleset, evidence)
    for where in sorted(samples, key=lambda where: (where[0] or "", where[1])):
        place = ruleset.place(*where)
        tried, passed = probe(place, _to_probe(place, samples[where]))
        probed.append(Probed(where[0], ".".join(where[1]), tried, len(passed)))
        findings += (
            _findings(ruleset, where, passed) if tried else [finding("unprobed", where, NOTHING_TO_PROBE)]
        )
    return findings, probed


def _samples(ruleset: Ruleset, evidence: Evidence | None) -> dict[Where, Sample]:
    """The rules' own examples, then the gold's values. Without gold, each declared chain has an entry."""
    samples: dict[Where, Sample] = {}
    tally = evidence.tally if evidence else Tally()
    gold_types = types_of(tally)
    for found in ruleset.rules.declarations:
        rule = ruleset.rules.declared(found)
        values = [
            value for key in ("equal", "different") for pair in found.table.get(key, ()) for value in pair
        ]
        is_leaf = not rule.fields if found.path else is_custom(ruleset.place(found.type))
        if not rule.ignore and (values or (evidence is None and is_leaf)):
            types = [kind for kind in gold_types if found.type in (None, kind)]
            for kind in [kind for kind in types if (kind, found.path, "gold") in tally.keys] or [found.type]:
                add_samples(samples, kind, ruleset.place(kind, found.path), values)
    for where, sample in (evidence.samples if evidence else {}).items():
        samples.setdefault(where, Sample()).add(sample)
    return samples


def _to_probe(place: Place, sample: Sample) -> list[Any]:
    rule, distinct = place.rule, list(sample.distinct.values())
    values = [*sample.shapes.values(), *Random(0).sample(distinct, min(RANDOM_VALUES, len(distinct)))]
    # A rule no more lenient than the default, by which probes are judged, has little to show.
    if not (is_custom(place) or rule.tolerance or rule.threshold or rule.nulls):
        values = values[:VALUES_OF_A_PLAIN_RULE]
    return [*{(type(value), value): value for value in values}.values(), *sample.lists.values()]


def _findings(ruleset: Ruleset, where: Where, passed: list[Passed]) -> Iterator[Finding]:
    kind, path = where
    around = (ruleset.place(kind, path[:depth]).rule for depth in range(len(path), -1, -1))
    waiver = next((rule for rule in around if "blind" in rule.waive), None)
    groups: dict[str | None, dict[str, Example]] = {}
    for case in passed:
        groups.setdefault(case.excuse, {}).setdefault(
            case.mistake, Example(case.value, case.corrupted, note=case.mistake)
        )
    for excuse, examples in groups.items():
        if excuse == "optional":
            yield finding("optional", where, OPTIONAL, *examples.values())
        elif excuse == "deliberate":
            yield finding("blind", where, DELIBERATE, *examples.values())
        else:
            message = (
                say("Wrong values pass as right. Waived: {reason}", reason=waiver.reason) if waiver else BLIND
            )
            yield finding("blind", where, message, *examples.values(), is_error=waiver is None)
