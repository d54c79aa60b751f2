"""The one document that holds the resolved rules and the versions behind them, and its hash."""

import hashlib
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from evalregles import __version__
from evalregles.base import jsonio
from evalregles.base.paths import KeyPath, inline_toml, key_path
from evalregles.base.problems import EvalreglesError
from evalregles.base.text import read_text
from evalregles.hooks.registry import Installed, registry
from evalregles.rules.files import UNNAMED
from evalregles.rules.model import INHERITED, OWN, Rule, Rules

# These say where the data is and how it is stored, not what is scored.
STORAGE_KEYS = ("path", "format", "encoding", "delimiter", "parts")
LOCK_HEADER = "# Written by `evalregles lock`. Review it like code; `--locked` fails when the rules drift.\n"


def resolved_document(rules: Rules) -> dict[str, Any]:
    steps = {step.name: step.installed for rule in rules.all() for step in rule.normalise}
    measures = {
        rule.similarity: registry().similarities[rule.similarity] for rule in rules.all() if rule.similarity
    }
    parts = {
        "gold": _side(rules, rules.gold.written),
        "predictions": _side(rules, rules.predictions.written),
        "policy": {k: sorted(v) if isinstance(v, list) else v for k, v in sorted(rules.policy.items())},
        "document": _table(rules.document, None),
        "types": {name: _table(rule, None) for name, rule in sorted(rules.types.items())},
        "steps": {name: _supplier(installed) for name, installed in sorted(steps.items())},
        "similarities": {name: _supplier(installed) for name, installed in sorted(measures.items())},
    }
    return {"format": 1, "evalregles": __version__} | {key: part for key, part in parts.items() if part}


def signature(rules: Rules) -> str:
    return _digest(resolved_document(rules))


def lock_path(rules: Rules) -> Path:
    if rules.files[-1].name == UNNAMED:
        raise EvalreglesError("A lock stands beside a rules file. Name one with --regles.")
    return Path(rules.files[-1].name).with_suffix(".lock")


def lock_text(rules: Rules) -> str:
    import tomli_w

    return LOCK_HEADER + tomli_w.dumps({"signature": signature(rules)} | resolved_document(rules))


def check_lock(rules: Rules) -> None:
    path = lock_path(rules)
    fix = f"run `evalregles lock --regles {rules.files[-1].name}`"
    if not path.exists():
        raise EvalreglesError(f"{path}: no such lock. To write it, {fix}.")
    try:
        stored = tomllib.loads(read_text(path))
    except ValueError as error:
        raise EvalreglesError(f"{path}: not valid TOML: {error}. To write it again, {fix}.") from error
    stored.pop("signature", None)
    locked, now = dict(_settings(stored, ())), dict(_settings(resolved_document(rules), ()))
    lines = [
        f"  {sign} {key} = {side[key]}"
        for key in sorted(locked.keys() | now.keys())
        if locked.get(key) != now.get(key)
        for sign, side in (("-", locked), ("+", now))
        if key in side
    ]
    if lines:
        heading = f"The rules have drifted from {path} (- locked, + now):"
        raise EvalreglesError("\n".join([heading, *lines, f"If the change is meant, {fix}."]))


def written(rule: Rule, key: str) -> Any:
    """A setting as a rules file would have it."""
    value = getattr(rule, key)
    if key == "normalise":
        return [step.written() for step in value]
    if key == "tolerance":
        return {name: _plain_number(bound) for name, bound in sorted(value.items())}
    return sorted(value, key=jsonio.canonical) if key in ("keys", "nulls") and value else _plain_number(value)


def _plain_number(value: Any) -> Any:
    return int(value) if type(value) is float and value.is_integer() else value


def _table(rule: Rule, parent: Rule | None) -> dict[str, Any]:
    """A root states its chain, mode and `extra`; a field, what differs from the rule around it."""
    usual = parent.handed_down() if parent else Rule()
    table = {
        key: written(rule, key)
        for key in INHERITED + OWN
        if jsonio.canonical(written(rule, key)) != jsonio.canonical(written(usual, key))
        or (parent is None and key in ("normalise", "mode", "extra"))
    }
    fields = {name: inner for name, field in sorted(rule.fields.items()) if (inner := _table(field, rule))}
    return table | ({"fields": fields} if fields else {})


def _side(rules: Rules, settings: dict[str, Any]) -> dict[str, Any]:
    def content(path: str) -> str:
        return _digest(list(rules.schema_files(path).values()))

    side = {key: value for key, value in sorted(settings.items()) if key not in STORAGE_KEYS}
    for key in side.keys() & {"only", "exclude"}:
        side[key] = sorted(map(str, side[key]))
    if schema := side.get("schema"):
        side["schema"] = (
            content(schema) if isinstance(schema, str) else {t: content(p) for t, p in schema.items()}
        )
    return side


def _supplier(installed: Installed[Any]) -> dict[str, Any]:
    libraries = installed.libraries()
    supplier = {"package": installed.package.name, "version": installed.package.version}
    return supplier | ({"libraries": libraries} if libraries else {})


def _digest(value: object) -> str:
    return hashlib.sha256(jsonio.canonical(value).encode()).hexdigest()[:16]


def _settings(table: dict[str, Any], path: KeyPath) -> Iterator[tuple[str, str]]:
    for key, value in table.items():
        if isinstance(value, dict) and value:
            yield from _settings(value, (*path, key))
        else:
            yield key_path((*path, key)), inline_toml(jsonio.loads(jsonio.canonical(value)))
