"""The findings that need no probe: failing examples, unused rules, unread values, idle steps."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from evalregles.auditing.evidence import Evidence
from evalregles.auditing.finding import EXAMPLES, Example, Finding, finding
from evalregles.auditing.leniencies import custom_steps, is_custom
from evalregles.auditing.samples import Sample
from evalregles.auditing.stages import LineKey
from evalregles.base.language import say
from evalregles.comparing.compiled import CompiledRule
from evalregles.comparing.gain import is_right
from evalregles.comparing.ruleset import Ruleset
from evalregles.rules.model import Rule
from evalregles.scoring.checks import keys_that_compare_nothing, unused_rules
from evalregles.scoring.tally import PathKey
from evalregles.steps.chain import BadOptions, Builder, Step, needs_options
from evalregles.steps.matchers import MatcherUse


def check_examples(ruleset: Ruleset) -> Iterator[Finding]:
    for failed in ruleset.failed_examples():
        declaration, example = failed.declaration, Example(failed.pair[0], failed.pair[1], note=failed.key)
        origin = declaration.origin.at(failed.key, failed.number)
        message = say("{rule}: this example fails.", rule=str(origin))
        yield finding("example", PathKey(declaration.type, declaration.path), message, example, level="error")
    first_uses: dict[str, tuple[Step, PathKey]] = {}
    for where, rule in _all_rules(ruleset):
        for step in rule.normalise:
            first_uses.setdefault(step.name, (step, where))
    matchers = {use.name: (use, where) for where, rule in _all_rules(ruleset) for use in rule.accept}
    uses: list[tuple[Step | MatcherUse, PathKey]] = [*first_uses.values(), *matchers.values()]
    for use, where in uses:
        if examples := _failed_examples_of(use, ruleset.rules.builder):
            if isinstance(use, Step):
                template = 'The step "{name}", from {package}, fails its own examples.'
            else:
                template = 'The matcher "{name}", from {package}, fails its own examples.'
            message = say(template, name=use.name, package=use.installed.package.name)
            yield finding("example", where, message, *examples, level="error")


def _all_rules(ruleset: Ruleset) -> Iterator[tuple[PathKey, Rule]]:
    for document_type, root in [(None, ruleset.rules.document), *ruleset.rules.types.items()]:
        yield from ((PathKey(document_type, path), rule) for path, rule in root.walk())


def _failed_examples_of(use: Step | MatcherUse, builder: Builder) -> list[Example]:
    plugin = use.installed.plugin
    options = plugin.example_options or (use.options if needs_options(plugin) else {})
    accepts: Callable[[Any, Any], bool]
    try:
        if isinstance(use, Step):
            alone = Rule(normalise=(builder.step(use.installed, options),))
            accepts = partial(is_right, CompiledRule(alone, builder))
        else:
            accepts = MatcherUse(use.installed, options).accepts
    except BadOptions as bad:
        raise use.installed.failure(ValueError(bad.violations[0][1]), "on its example options") from bad
    return [
        Example(first, second, note=key)
        for key, pairs in (("equal", plugin.equal), ("different", plugin.different))
        for first, second in pairs
        if accepts(first, second) != (key == "equal")
    ]


def check_against_gold(ruleset: Ruleset, evidence: Evidence) -> Iterator[Finding]:
    for where, sample in evidence.samples.items():
        if is_custom((rule := ruleset.rule(*where)).settings):
            yield from _unread(rule, where, sample)
    for declaration, message in unused_rules(ruleset, evidence.tally):
        is_error = not declaration.origin.extended and declaration.type in (None, *evidence.tally.types)
        where = PathKey(declaration.type, declaration.path)
        yield finding("unused", where, message, level="error" if is_error else "note")
    for unknown in keys_that_compare_nothing(ruleset, [evidence.tally]):
        yield finding("unused", PathKey(unknown.type, unknown.path), unknown.message, level="error")


def _unread(rule: CompiledRule, where: PathKey, sample: Sample) -> Iterator[Finding]:
    values, unread = sample.gold | sample.predicted, dict[Step, list[Example]]()
    for key, value in values.items():
        for result in rule.chain.trace(value):
            if result.unread:
                example = Example(value, None) if key in sample.gold else Example(None, value)
                unread.setdefault(result.step, []).append(example)
    for step, examples in unread.items():
        template = "`{step}` could not read {n} of the {sampled:distinct value|distinct values} sampled."
        message = say(template, step=str(step), n=len(examples), sampled=len(values))
        yield finding("unread", where, message, *examples[:EXAMPLES])


def idle_steps(ruleset: Ruleset, evidence: Evidence) -> Iterator[Finding]:
    """The declared steps that no verdict turns on, in any of the fields they are declared for."""
    met, useful = set(), set()
    for key in evidence.tally.scored_fields():
        for step in custom_steps(ruleset.field(*key).settings):
            met.add(step)
            if LineKey(*key, step.name, str(step)) in evidence.needed:
                useful.add(step)
    for declaration in ruleset.rules.declarations:
        rule = ruleset.rules.declared(declaration)
        if rule.origins.get("normalise") == declaration.origin.at("normalise"):
            for step in rule.normalise:
                if step in met and step not in useful:
                    message = say("`{step}` changed no verdict.", step=str(step))
                    yield finding("idle", PathKey(declaration.type, declaration.path), message)
