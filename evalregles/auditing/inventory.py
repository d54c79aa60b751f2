"""Every scored field, with all that applies to it and who supplies it."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from evalregles.base.language import say
from evalregles.base.paths import inline_toml
from evalregles.comparing.acceptors import ACCEPTORS
from evalregles.comparing.compiled import CompiledRule
from evalregles.comparing.ruleset import Ruleset
from evalregles.hooks.registry import Installed, registry
from evalregles.rules.model import Rule
from evalregles.rules.signature import written

MEANINGS = {
    "keys": say("Only these keys are scored"),
    "pair_by": say("Items are paired only when these keys are equal"),
    "nulls": say("These values mean null"),
    "split": say("A text is cut into a list"),
    "as_list": say("A lone value is a list of one"),
    "aliases": say("These keys are other spellings of this one"),
    "rows": say("The order of a list inside a list is ignored"),
    "judge": say("This model rules on the texts that the rules reject"),
    "question": say("What the judge is asked"),
    "unique": say("Repeats in a list count once"),
    **{acceptor.key: acceptor.meaning for acceptor in ACCEPTORS if acceptor.key != "accept"},
    "weight": say("Weight in the weighted score"),
    "waive": say("These losses are signed for"),
}


class Allowance(Struct):
    kind: str
    setting: str
    meaning: str
    package: str | None
    version: str | None
    origin: str | None
    """None for a default."""


class Entry(Struct):
    """The rule of a field, or of a path inside one. With no field, it is that of the record."""

    type: str | None
    field: str | None
    reason: str | None
    allowances: list[Allowance]


def inventory(ruleset: Ruleset) -> list[Entry]:
    """With gold, each path that it has. Without, each that the rules name."""
    types = sorted(ruleset.shapes, key=lambda name: name or "") or [None, *sorted(ruleset.rules.types)]
    return [entry for name in types for entry in _entries(name, ruleset.rule(name))]


def _entries(document_type: str | None, rule: CompiledRule) -> Iterator[Entry]:
    yield Entry(document_type, rule.place or None, rule.settings.reason, list(_allowances(rule)))
    if not rule.settings.ignore:
        for key in sorted(rule.settings.fields.keys() | filter(rule.scores, rule.shape.all_keys())):
            yield from _entries(document_type, rule.fields[key])


def _allowances(compiled: CompiledRule) -> Iterator[Allowance]:
    rule = compiled.settings

    def allowance(
        key: str, meaning: str, setting: str = "", supplier: Installed[Any] | None = None
    ) -> Allowance:
        package, version = (supplier.package.name, supplier.package.version) if supplier else (None, None)
        origin = str(rule.origins[key]) if key in rule.origins else None
        setting = setting or f"{key} = {inline_toml(written(rule, key))}"
        return Allowance(key, setting, meaning, package, version, origin)

    if rule.ignore:
        yield allowance("ignore", say("The field is not scored"))
        return
    for step in rule.normalise:
        yield allowance("normalise", step.installed.plugin.summary, str(step), step.installed)
    for matcher in rule.accept:
        yield allowance("accept", matcher.installed.plugin.summary, f"accept {matcher}", matcher.installed)
    if rule.mode == "set":
        yield allowance("mode", say("The order of a list is ignored"))
    if compiled.is_map:
        yield allowance("map", say("The keys are data, and go through the chain"), "map = true")
    elif rule.extra == "ignore" and not rule.keys:
        yield allowance("extra", say("Keys that the gold never has are not scored"))
    if rule.similarity:
        yield allowance(
            "similarity", say("Similar texts earn credit"), "", registry().similarities[rule.similarity]
        )
    for key, meaning in MEANINGS.items():
        if getattr(rule, key) != getattr(Rule(), key):
            yield allowance(key, meaning)
