"""The one document that holds the resolved rules and the versions behind them, and its hash."""

from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any
from unicodedata import unidata_version

from evalregles.base import jsonio
from evalregles.base.hashing import hash_of_bytes, hash_of_source
from evalregles.base.version import __version__
from evalregles.hooks.registry import Installed, registry
from evalregles.rules.model import INHERITED, NOT_INHERITED, Rule, Rules

# Those whose source can change a verdict.
DECIDING_FOLDERS = ("base", "comparing", "hooks", "inputs", "rules", "running", "scoring", "steps")
SHORT = 16  # hexadecimal digits


def resolved_document(rules: Rules, readers: Iterable[str] = ()) -> dict[str, Any]:
    """`readers` names those in use. The bundled ones are part of evalregles' own source."""
    installed = registry()
    steps = {step.name: step.installed for rule in rules.all() for step in rule.normalise}
    similarities = {
        rule.similarity: installed.similarities[rule.similarity] for rule in rules.all() if rule.similarity
    }
    plugin_readers = {n: installed.readers[n] for n in readers if not installed.readers[n].package.is_bundled}
    parts = {
        "measure": next((f.table["measure"] for f in reversed(rules.files) if "measure" in f.table), None),
        "gold": _side(rules, rules.gold.written),
        "predictions": _side(rules, rules.predictions.written),
        "policy": {k: sorted(v) if isinstance(v, list) else v for k, v in sorted(rules.policy.items())},
        "document": _table(rules.document, None),
        "types": {name: _table(rule, None) for name, rule in sorted(rules.types.items())},
        "steps": _suppliers(steps),
        "similarities": _suppliers(similarities),
        "matchers": _suppliers({use.name: use.installed for rule in rules.all() for use in rule.accept}),
        "readers": _suppliers(plugin_readers),
        "judges": dict(sorted(rules.judges.items())),
        "decisions": rules.decisions.hash[:SHORT] if rules.decisions.standing else None,
    }
    head = {"format": 1, "evalregles": __version__, "source": _own_source(), "unicode": unidata_version}
    return head | {key: part for key, part in parts.items() if part}


def signature(rules: Rules, readers: Iterable[str] = ()) -> str:
    return _digest(resolved_document(rules, readers))


@cache
def _own_source() -> str:
    package = Path(__file__).parent.parent
    return hash_of_source(package / folder for folder in DECIDING_FOLDERS)[:SHORT]


def written(rule: Rule, key: str) -> Any:
    """A setting as a rules file would have it."""
    value = getattr(rule, key)
    if key in ("normalise", "accept"):
        return [step.written() for step in value]
    if key == "tolerance":
        return {name: _plain_number(bound) for name, bound in sorted(value.items())}
    if key in ("keys", "nulls", "pair_by", "aliases", "waive") and value:
        return sorted(value, key=jsonio.canonical)
    return _plain_number(value)


def _plain_number(value: Any) -> Any:
    return int(value) if type(value) is float and value.is_integer() else value


def _table(rule: Rule, parent: Rule | None) -> dict[str, Any]:
    """A root states its chain, mode and `extra`; a field, what differs from the rule around it."""
    usual = parent.handed_down() if parent else Rule()
    table = {
        key: written(rule, key)
        for key in INHERITED + NOT_INHERITED
        if jsonio.canonical(written(rule, key)) != jsonio.canonical(written(usual, key))
        or (parent is None and key in ("normalise", "mode", "extra"))
    }
    fields = {name: inner for name, field in sorted(rule.fields.items()) if (inner := _table(field, rule))}
    return table | ({"fields": fields} if fields else {})


def _side(rules: Rules, settings: dict[str, Any]) -> dict[str, Any]:
    def content(path: str) -> str:
        return _digest(list(rules.schema_files(path).values()))

    side = {key: value for key, value in sorted(settings.items()) if key != "path"}
    for key in side.keys() & {"only", "exclude"}:
        side[key] = sorted(map(str, side[key]))
    if schema := side.get("schema"):
        side["schema"] = (
            content(schema) if isinstance(schema, str) else {t: content(p) for t, p in schema.items()}
        )
    return side


def _suppliers(plugins: Mapping[str, Installed[Any]]) -> dict[str, Any]:
    return {name: _supplier(plugins[name]) for name in sorted(plugins)}


def _supplier(installed: Installed[Any]) -> dict[str, Any]:
    libraries = installed.libraries()
    supplier = {"package": installed.package.name, "version": installed.package.version}
    if source := installed.source_hash():
        supplier["source"] = source[:SHORT]
    return supplier | ({"libraries": libraries} if libraries else {})


def _digest(value: object) -> str:
    return hash_of_bytes(jsonio.canonical(value).encode())[:SHORT]
