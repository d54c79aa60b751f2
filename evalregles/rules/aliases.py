"""`aliases`: other spellings of a key, replaced by its name on both sides."""

from collections.abc import Iterable
from typing import Any

from evalregles.rules.model import ANY, EVERY_KEY, Rule, has_alternatives


class TwoSpellings(Exception):
    """One object has two spellings of a key, with different values."""

    def __init__(self, name: str) -> None:
        super().__init__(f'two spellings of "{name}" have different values')
        self.name = name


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

    def entry(key: str, inner: Any) -> tuple[str, Any]:
        name = names.get(key) or key
        inner_rule = rule.fields.get(EVERY_KEY if rule.map else name)
        return name, without_aliases(inner_rule, inner) if inner_rule else inner

    return merged(entry(key, inner) for key, inner in value.items())


def merged(entries: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """One object, from keys that now have their names. Under one name, a value beats a null."""
    result: dict[str, Any] = {}
    for name, value in entries:
        if result.get(name) is None:
            result[name] = value
        elif value is not None and value != result[name]:
            raise TwoSpellings(name)
    return result
