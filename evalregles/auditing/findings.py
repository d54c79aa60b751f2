"""What the audit has to say."""

from collections import Counter
from collections.abc import Iterator
from random import Random
from typing import Any, Literal

from msgspec import Struct

from evalregles.auditing.evidence import AS_WRITTEN, Evidence, Sample, add_samples, is_custom
from evalregles.auditing.probes import Passed, default_place, probe
from evalregles.auditing.variants import leniencies
from evalregles.base.language import say
from evalregles.base.problems import EvalreglesError
from evalregles.comparing.place import Place
from evalregles.comparing.ruleset import Ruleset
from evalregles.comparing.verdict import is_right
from evalregles.measures.patterns import EXAMPLES, Example
from evalregles.rules.model import FieldPath, Rule
from evalregles.scoring.checks import keys_that_compare_nothing, types_of, unused_rules
from evalregles.scoring.tally import Type
from evalregles.steps.chain import BadOptions, Step, needs_options

RANDOM_VALUES = 40
VALUES_OF_A_PLAIN_RULE = 3

Samples = dict[tuple[Type, FieldPath], Sample]


class Finding(Struct):
    kind: Literal["blind", "example", "unused", "collision", "unread", "idle", "unprobed"]
    level: Literal["error", "note"]
    type: str | None
    field: str | None
    path: str | None
    message: str
    examples: list[Example]


class Probed(Struct):
    type: str | None
    path: str
    probes: int
    passed: int


def _finding(
    kind: Any,
    is_error: bool,
    where: tuple[Type, FieldPath],
    message: str,
    examples: list[Example] | None = None,
) -> Finding:
    path = where[1]
    level: Any = "error" if is_error else "note"
    return Finding(
        kind, level, where[0], path[0] if path else None, ".".join(path) or None, message, examples or []
    )


def find(
    ruleset: Ruleset, evidence: Evidence | None, has_predictions: bool
) -> tuple[list[Finding], list[Probed]]:
    findings, probed = [*_rule_examples(ruleset), *_plugin_examples(ruleset)], []
    for where, sample in sorted(
        _samples(ruleset, evidence).items(), key=lambda item: (item[0][0] or "", item[0][1])
    ):
        place = ruleset.place(*where)
        tried, passed = probe(place, _to_probe(place, sample))
        probed.append(Probed(where[0], ".".join(where[1]), tried, len(passed)))
        findings += _blind(ruleset, where, passed)
        if not tried:
            findings.append(
                _finding(
                    "unprobed",
                    False,
                    where,
                    say("There is no value to probe. Give the gold, or `equal` examples."),
                )
            )
    if evidence is not None:
        for where, sample in evidence.samples.items():
            if is_custom(place := ruleset.place(*where)):
                findings += [*_collisions(place, where, sample), *_unread(place, where, sample)]
        for found, message in unused_rules(ruleset.rules, evidence.tally):
            is_error = not found.origin.extended and found.type in (None, *types_of(evidence.tally))
            findings.append(_finding("unused", is_error, (found.type, found.path), message))
        for kind, path, message in keys_that_compare_nothing(ruleset.rules, evidence.tally):
            findings.append(_finding("unused", True, (kind, path), message))
        findings += _idle(ruleset, evidence) if has_predictions else ()
    return sorted(findings, key=lambda f: (f.level, f.kind, f.type or "", f.path or "")), probed


def _samples(ruleset: Ruleset, evidence: Evidence | None) -> Samples:
    """The gold's values, and the rules' own examples. Without gold, every declared field has an entry."""
    samples: Samples = {}
    types = types_of(evidence.tally) if evidence else []
    for found in ruleset.rules.declarations:
        rule = ruleset.rules.declared(found)
        values = [
            value for key in ("equal", "different") for pair in found.table.get(key, ()) for value in pair
        ]
        if not rule.ignore and (values or (evidence is None and found.path and not rule.fields)):
            users = (
                [
                    kind
                    for kind in types
                    if found.type in (None, kind) and (kind, found.path, "gold") in evidence.tally.keys
                ]
                if evidence
                else []
            )
            for kind in users or [found.type]:
                add_samples(samples, kind, ruleset.place(kind, found.path), values)
    for where, sample in evidence.samples.items() if evidence else ():
        samples.setdefault(where, Sample()).add(sample)
    return samples


def _to_probe(place: Place, sample: Sample) -> list[Any]:
    rule, distinct = place.rule, list(sample.distinct.values())
    values = [*sample.shapes.values(), *Random(0).sample(distinct, min(RANDOM_VALUES, len(distinct)))]
    if not (is_custom(place) or rule.tolerance or rule.threshold or rule.nulls):
        values = values[
            :VALUES_OF_A_PLAIN_RULE
        ]  # it is no more lenient than the default, by which probes are judged
    return [*{(type(value), value): value for value in values}.values(), *sample.lists.values()]


def _blind(ruleset: Ruleset, where: tuple[Type, FieldPath], passed: list[Passed]) -> Iterator[Finding]:
    kind, path = where
    around = (ruleset.place(kind, path[:depth]).rule for depth in range(len(path), -1, -1))
    waiver = next((rule for rule in around if "blind" in rule.waive), None)
    for is_deliberate in (False, True):
        first: dict[str, Passed] = {}
        for case in passed:
            if case.is_deliberate == is_deliberate:
                first.setdefault(case.mistake, case)
        if first:
            if is_deliberate:
                message = say("Wrong values pass as right, through a leniency that is there to accept them.")
            elif waiver:
                message = say("Wrong values pass as right. Waived: {reason}", reason=waiver.reason)
            else:
                message = say(
                    "Wrong values pass as right. Tighten the chain, "
                    'or set `waive = ["blind"]` with a `reason`.'
                )
            examples = [Example(case.value, case.corrupted, note=mistake) for mistake, case in first.items()]
            yield _finding("blind", not (is_deliberate or waiver), where, message, examples)


def _rule_examples(ruleset: Ruleset) -> Iterator[Finding]:
    for failed in ruleset.failed_examples():
        found = failed.declaration
        message = say("{rule}: this example fails.", rule=str(found.origin.at(failed.key, failed.number)))
        yield _finding(
            "example",
            True,
            (found.type, found.path),
            message,
            [Example(failed.pair[0], failed.pair[1], note=failed.key)],
        )


def _plugin_examples(ruleset: Ruleset) -> Iterator[Finding]:
    rules, uses = ruleset.rules, dict[str, tuple[Step, tuple[Type, FieldPath]]]()
    for kind, root in [(None, rules.document), *rules.types.items()]:
        for path, rule in root.walk():
            for step in rule.normalise:
                uses.setdefault(step.name, (step, (kind, path)))
    for name, (step, where) in uses.items():
        plugin, package = step.installed.plugin, step.installed.package.name
        options = plugin.example_options or (step.options if needs_options(plugin) else {})
        try:
            place = Place(Rule(normalise=(rules.builder.step(step.installed, options),)), rules.builder)
        except BadOptions as bad:
            raise EvalreglesError(
                f'The example options of "{name}", from {package}: {bad.violations[0][1]}'
            ) from bad
        failed = [
            Example(first, second, note=key)
            for key, pairs in (("equal", plugin.equal), ("different", plugin.different))
            for first, second in pairs
            if is_right(place, first, second) != (key == "equal")
        ]
        if failed:
            message = say(
                'The step "{name}", from {package}, fails its own examples.', name=name, package=package
            )
            yield _finding("example", True, where, message, failed)


def _collisions(place: Place, where: tuple[Type, FieldPath], sample: Sample) -> Iterator[Finding]:
    default, merged = default_place(place.builder).chain, dict[Any, dict[Any, Any]]()
    for value in sample.distinct.values():
        merged.setdefault(place.chain.apply(value), {}).setdefault(default.apply(value), value)
    if groups := [list(values.values()) for values in merged.values() if len(values) > 1]:
        template = "In {n:group|groups} of gold values, this chain merges what `text` keeps apart."
        yield _finding(
            "collision",
            False,
            where,
            say(template, n=len(groups)),
            [Example(*g[:2]) for g in groups[:EXAMPLES]],
        )


def _unread(place: Place, where: tuple[Type, FieldPath], sample: Sample) -> Iterator[Finding]:
    values, unread = sample.distinct | sample.predicted, dict[Step, list[Example]]()
    for key, value in values.items():
        for step, _, was_unread in place.chain.trace(value):
            if was_unread:
                example = Example(value, None) if key in sample.distinct else Example(None, value)
                unread.setdefault(step, []).append(example)
    for step, examples in unread.items():
        template = "`{step}` could not read {n} of the {sampled:distinct value|distinct values} sampled."
        message = say(template, step=str(step), n=len(examples), sampled=len(values))
        yield _finding("unread", False, where, message, examples[:EXAMPLES])


def _idle(ruleset: Ruleset, evidence: Evidence) -> Iterator[Finding]:
    """A step is idle when it gains nothing in any field that it is declared for."""
    gains: Counter[Any] = Counter()
    for kind, field in evidence.tally.scored:
        for number, leniency in enumerate(leniencies(ruleset.place(kind, (field,)).rule), AS_WRITTEN + 1):
            gains[leniency] += abs(evidence.gained[kind, field, number]) + (
                (kind, field, number) in evidence.needed
            )
    for found in ruleset.rules.declarations:
        rule = ruleset.rules.declared(found)
        for step in rule.normalise if rule.origins.get("normalise") == found.origin.at("normalise") else ():
            if step in gains and not gains[step] and step.name != "text":
                yield _finding(
                    "idle",
                    False,
                    (found.type, found.path),
                    say("`{step}` changed no verdict.", step=str(step)),
                )
