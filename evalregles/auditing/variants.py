"""A rule with some of its leniencies switched off. The scorer's own code then runs it."""

from collections.abc import Collection, Iterator

from evalregles.comparing.place import Place
from evalregles.rules.model import Rule
from evalregles.steps.chain import Step

Leniency = str | Step

BEFORE_STEPS = ("projection", "nulls", "split")
AFTER_STEPS = ("order", "unique", "tolerance", "threshold")


def leniencies(rule: Rule) -> Iterator[Leniency]:
    """Those in force at this rule or inside it, in the order of the ledger."""
    rules = [inner for _, inner in rule.walk()]

    def in_force(name: str) -> bool:
        if name in ("projection", "order"):
            return name == "projection" or any(inner.mode == "set" for inner in rules)
        return any(getattr(inner, name) for inner in rules)

    yield from filter(in_force, BEFORE_STEPS)
    yield from dict.fromkeys(step for inner in rules for step in inner.normalise)
    yield from filter(in_force, AFTER_STEPS)


def with_only(place: Place, allowed: Collection[Leniency]) -> Place:
    return Place(_restricted(place.rule, allowed), place.builder, place.path, is_item=place.is_item)


def _restricted(rule: Rule, allowed: Collection[Leniency]) -> Rule:
    off: dict[str, dict[str, object]] = {
        "projection": {"keys": None, "extra": "error", "ignore": False},
        "nulls": {"nulls": []},
        "split": {"split": None},
        "order": {"mode": "ordered" if rule.mode == "set" else rule.mode},
        "unique": {"unique": False},
        "tolerance": {"tolerance": {}},
        "threshold": {"threshold": None, "similarity": None},
    }
    changes = {
        key: value for name, settings in off.items() if name not in allowed for key, value in settings.items()
    }
    fields = {name: _restricted(inner, allowed) for name, inner in rule.fields.items()}
    steps = tuple(step for step in rule.normalise if step in allowed)
    return rule.changed((), **changes, normalise=steps, fields=fields)
