"""`aliases`: other spellings of a key, replaced by its name on both sides."""

from typing import Any

from evalregles.rules.model import ANY, EVERY_KEY, Rule, has_alternatives


class TwoSpellings(Exception):
    """One object has two spellings of a key, with different values."""


def has_aliases(rule: Rule) -> bool:
    """Somewhere inside it."""
    return any(inner.aliases or has_aliases(inner) for inner in rule.fields.values())


def without_aliases(rule: Rule, value: Any) -> Any:
    if type(value) is list:
        return [without_aliases(rule, item) for item in value]
    if type(value) is not dict or not rule.fields:
        return value
    if has_alternatives(value):
        return {ANY: without_aliases(rule, value[ANY])}
    names = {alias: name for name, inner in rule.fields.items() for alias in inner.aliases}
    result: dict[str, Any] = {}
    for key, inner in value.items():
        name: str = names.get(key) or key
        if inner_rule := rule.fields.get(EVERY_KEY if rule.map else name):
            inner = without_aliases(inner_rule, inner)
        if result.get(name) is None:
            result[name] = inner
        elif inner is not None and inner != result[name]:
            raise TwoSpellings(f'two spellings of "{name}" have different values')
    return result
