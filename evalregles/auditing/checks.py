"""The findings that need no probe: failing examples, unused rules, collisions, unread values, idle steps."""

from collections.abc import Iterator
from typing import Any

from evalregles.auditing.evidence import Evidence, Sample, is_custom
from evalregles.auditing.finding import Finding, Where, finding
from evalregles.auditing.probes import default_place
from evalregles.auditing.variants import leniencies
from evalregles.base.language import say
from evalregles.comparing.place import Place
from evalregles.comparing.ruleset import Ruleset
from evalregles.comparing.verdict import is_right
from evalregles.measures.patterns import EXAMPLES, Example
from evalregles.rules.model import Rule
from evalregles.scoring.checks import keys_that_compare_nothing, types_of, unused_rules
from evalregles.steps.chain import BadOptions, Builder, Step, needs_options


def check_examples(ruleset: Ruleset) -> Iterator[Finding]:
    for failed in ruleset.failed_examples():
        found, example = failed.declaration, Example(failed.pair[0], failed.pair[1], note=failed.key)
        message = say("{rule}: this example fails.", rule=str(found.origin.at(failed.key, failed.number)))
        yield finding("example", (found.type, found.path), message, example, is_error=True)
    first_uses: dict[str, tuple[Step, Where]] = {}
    for kind, root in [(None, ruleset.rules.document), *ruleset.rules.types.items()]:
        for path, rule in root.walk():
            for step in rule.normalise:
                first_uses.setdefault(step.name, (step, (kind, path)))
    for name, (step, where) in first_uses.items():
        if examples := _failed_examples_of(step, ruleset.rules.builder):
            template = 'The step "{name}", from {package}, fails its own examples.'
            message = say(template, name=name, package=step.installed.package.name)
            yield finding("example", where, message, *examples, is_error=True)


def _failed_examples_of(step: Step, builder: Builder) -> list[Example]:
    plugin = step.installed.plugin
    options = plugin.example_options or (step.options if needs_options(plugin) else {})
    try:
        place = Place(Rule(normalise=(builder.step(step.installed, options),)), builder)
    except BadOptions as bad:
        raise step.installed.failure(ValueError(bad.violations[0][1]), "on its example options") from bad
    return [
        Example(first, second, note=key)
        for key, pairs in (("equal", plugin.equal), ("different", plugin.different))
        for first, second in pairs
        if is_right(place, first, second) != (key == "equal")
    ]


def check_against_gold(ruleset: Ruleset, evidence: Evidence) -> Iterator[Finding]:
    for where, sample in evidence.samples.items():
        if is_custom(place := ruleset.place(*where)):
            yield from _collisions(place, where, sample)
            yield from _unread(place, where, sample)
    types = types_of(evidence.tally)
    for found, message in unused_rules(ruleset.rules, evidence.tally):
        is_error = not found.origin.extended and found.type in (None, *types)
        yield finding("unused", (found.type, found.path), message, is_error=is_error)
    for kind, path, message in keys_that_compare_nothing(ruleset.rules, evidence.tally):
        yield finding("unused", (kind, path), message, is_error=True)


def _collisions(place: Place, where: Where, sample: Sample) -> Iterator[Finding]:
    default, merged = default_place(place.builder).chain, dict[Any, dict[Any, Any]]()
    for value in sample.distinct.values():
        merged.setdefault(place.chain.apply(value), {}).setdefault(default.apply(value), value)
    if pairs := [Example(*list(values.values())[:2]) for values in merged.values() if len(values) > 1]:
        template = "In {n:group|groups} of gold values, this chain merges what `text` keeps apart."
        yield finding("collision", where, say(template, n=len(pairs)), *pairs[:EXAMPLES])


def _unread(place: Place, where: Where, sample: Sample) -> Iterator[Finding]:
    values, unread = sample.distinct | sample.predicted, dict[Step, list[Example]]()
    for key, value in values.items():
        for step, _, was_unread in place.chain.trace(value):
            if was_unread:
                example = Example(value, None) if key in sample.distinct else Example(None, value)
                unread.setdefault(step, []).append(example)
    for step, examples in unread.items():
        template = "`{step}` could not read {n} of the {sampled:distinct value|distinct values} sampled."
        message = say(template, step=str(step), n=len(examples), sampled=len(values))
        yield finding("unread", where, message, *examples[:EXAMPLES])


def idle_steps(ruleset: Ruleset, evidence: Evidence) -> Iterator[Finding]:
    """The declared steps that no verdict turns on, in any of the fields they are declared for."""
    met, useful = set(), set()
    for kind, field in evidence.tally.scored:
        for number, leniency in enumerate(leniencies(ruleset.place(kind, (field,)).rule)):
            met.add(leniency)
            if evidence.gained[kind, field, number] or (kind, field, number) in evidence.needed:
                useful.add(leniency)
    for found in ruleset.rules.declarations:
        rule = ruleset.rules.declared(found)
        if rule.origins.get("normalise") == found.origin.at("normalise"):
            idle = [
                step for step in rule.normalise if step in met and step not in useful and step.name != "text"
            ]
            for step in idle:
                yield finding(
                    "idle", (found.type, found.path), say("`{step}` changed no verdict.", step=str(step))
                )
