"""A rule with some of its leniencies switched off. The scorer's own code then runs it."""

from collections.abc import Collection
from typing import Any

from evalregles.comparing.acceptors import ACCEPTORS
from evalregles.comparing.compiled import CompiledRule
from evalregles.hooks.registry import registry
from evalregles.rules.model import Rule
from evalregles.steps.chain import Builder, Step

Leniency = str | Step
"""A step, or a key of the rules. "projection" is `extra = "ignore"`, and "order" is `mode = "set"`."""

ACCEPTOR_KEYS = tuple(acceptor.key for acceptor in ACCEPTORS)
BEFORE_STEPS = ("projection", "nulls", "split", "as_list")
AFTER_STEPS = ("order", "rows", "unique", *ACCEPTOR_KEYS)
SELECTIONS = ("keys", "ignore")
DECISIONS = "decisions"
EXCLUSIONS = ("only", "exclude")


def acceptor_keys_of(rule: Rule) -> tuple[str, ...]:
    return tuple(key for key in ACCEPTOR_KEYS if getattr(rule, key))


def name_of(leniency: Leniency) -> str:
    return leniency if isinstance(leniency, str) else leniency.name


def leniencies(rule: Rule) -> list[Leniency]:
    """Those in force at this rule or inside it, in the order of the ledger."""
    rules = [inner for _, inner in rule.walk()]

    def is_in_force(name: str) -> bool:
        if name == "projection":
            return any(inner.extra == "ignore" for inner in rules)
        if name == "order":
            return any(inner.mode == "set" for inner in rules)
        if name == "rows":
            return any(inner.rows == "set" for inner in rules)
        return any(getattr(inner, name) for inner in rules)

    steps = dict.fromkeys(step for inner in rules for step in inner.normalise)
    return [*filter(is_in_force, BEFORE_STEPS), *steps, *filter(is_in_force, AFTER_STEPS + SELECTIONS)]


def custom_steps(rule: Rule) -> list[Step]:
    """Those other than `text`, at this rule or inside it."""
    return [step for step in leniencies(rule) if isinstance(step, Step) and step.name != "text"]


def with_only(rule: CompiledRule, allowed: Collection[Leniency]) -> CompiledRule:
    return rule.with_settings(restricted(rule.settings, allowed))


def without(rule: CompiledRule, *removed: Leniency) -> CompiledRule:
    return with_only(rule, [leniency for leniency in leniencies(rule.settings) if leniency not in removed])


def restricted(rule: Rule, allowed: Collection[Leniency]) -> Rule:
    switched_off: dict[str, dict[str, Any]] = {
        "projection": {"extra": "error"},
        "nulls": {"nulls": []},
        "split": {"split": None},
        "order": {"mode": "ordered" if rule.mode == "set" else rule.mode},
        "as_list": {"as_list": False},
        "rows": {"rows": "ordered"},
        "unique": {"unique": False},
        "keys": {"keys": None},
        "ignore": {"ignore": False},
        **{acceptor.key: acceptor.switched_off for acceptor in ACCEPTORS if getattr(rule, acceptor.key)},
    }
    changes = {
        key: v for name, keys in switched_off.items() if name not in allowed for key, v in keys.items()
    }
    fields = {name: restricted(inner, allowed) for name, inner in rule.fields.items()}
    steps = tuple(step for step in rule.normalise if step in allowed)
    return rule.changed((), **changes, normalise=steps, fields=fields)


def default_rule(builder: Builder, *first_steps: Step) -> CompiledRule:
    text = builder.step(registry().normalisers["text"], {})
    return CompiledRule(Rule(normalise=(*first_steps, text)), builder)


def respelling_steps(rule: CompiledRule) -> list[Step]:
    """Its bundled steps, with the options under which they only change how a value is written."""
    return [
        rule.builder.step(step.installed, {**step.options, **options})
        for step in rule.settings.normalise
        if (options := step.installed.plugin.respelling) is not None and step.installed.package.is_bundled
    ]


def is_custom(rule: Rule) -> bool:
    """Whether the chain can merge what `text` keeps apart."""
    return any(step.name != "text" for step in rule.normalise)


def is_lenient(rule: Rule) -> bool:
    """Whether it can accept a scalar or a list that the default rule refuses, nulls aside."""
    return (
        is_custom(rule)
        or rule.rows == "set"
        or any(getattr(rule, key) for key in ("split", "unique", *ACCEPTOR_KEYS))
    )
