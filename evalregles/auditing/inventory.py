"""Every equivalence that the rules allow, from the rules alone."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from evalregles.base.language import say
from evalregles.base.paths import inline_toml
from evalregles.hooks.registry import Installed, registry
from evalregles.rules.model import FieldPath, Rule, Rules
from evalregles.rules.signature import written

MEANINGS = {
    "keys": say("Other keys are projected away"),
    "nulls": say("These values mean null"),
    "split": say("A text is cut into a list"),
    "unique": say("Repeats in a list count once"),
    "tolerance": say("Numbers this close are equal"),
    "threshold": say("Texts this similar are equal"),
    "weight": say("Weight in the weighted score"),
    "waive": say("These findings are accepted"),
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
    """A rule. With no field, it is that of every field that has none of its own."""

    type: str | None
    field: str | None
    reason: str | None
    allowances: list[Allowance]


def inventory(rules: Rules) -> list[Entry]:
    shared = [_entry(None, path, rule) for path, rule in rules.document.walk()]
    usual = {entry.field: (entry.reason, entry.allowances) for entry in shared}
    own = (
        _entry(kind, path, rule) for kind, root in sorted(rules.types.items()) for path, rule in root.walk()
    )
    return shared + [entry for entry in own if usual.get(entry.field) != (entry.reason, entry.allowances)]


def _entry(kind: str | None, path: FieldPath, rule: Rule) -> Entry:
    return Entry(kind, ".".join(path) if path else None, rule.reason, list(_allowances(rule)))


def _allowances(rule: Rule) -> Iterator[Allowance]:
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
    if rule.mode == "set":
        yield allowance("mode", say("The order of a list is ignored"))
    if rule.extra == "ignore" and not rule.keys:
        yield allowance("extra", say("Keys that the gold lacks are projected away"))
    if rule.similarity:
        yield allowance(
            "similarity", say("Similar texts earn credit"), "", registry().similarities[rule.similarity]
        )
    for key, meaning in MEANINGS.items():
        if getattr(rule, key) != getattr(Rule(), key):
            yield allowance(key, meaning)
