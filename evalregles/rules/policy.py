"""`[policy]`: the steps and packages that rules may use, and whether they must say why."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from evalregles.base.problems import EvalreglesError, some
from evalregles.hooks.api import Reader
from evalregles.hooks.registry import Installed, registry
from evalregles.rules.model import FieldPath, Origin, Rules

LENIENT_KEYS = (
    "normalise",
    "keys",
    "nulls",
    "unique",
    "split",
    "ignore",
    "tolerance",
    "similarity",
    "threshold",
    "accept",
    "as_list",
    "aliases",
    "judge",
)
LENIENT_DEFAULTS = {"mode": "set", "extra": "ignore"}


def merge_policies(tables: list[tuple[dict[str, Any], Origin]]) -> tuple[dict[str, Any], list[str]]:
    """The policy in force, and each attempt to loosen that of an extended file."""
    policy: dict[str, Any] = {}
    problems = []
    for table, origin in tables:
        for key, value in table.get("policy", {}).items():
            earlier = policy.get(key, value)
            is_looser = (earlier and not value) if key == "require_reason" else set(value) - set(earlier)
            if is_looser:
                problems.append(
                    f"{origin.at('policy', key)}: it loosens the policy of a file that it extends."
                )
            else:
                policy[key] = value
    return policy, problems


def breaches(rules: Rules) -> Iterator[str]:
    if rules.policy.keys() & {"allow", "packages"}:
        yield from _forbidden_steps(rules)
    if rules.policy.get("require_reason"):
        yield from _missing_reasons(rules)
        yield from _replaced_chains(rules)


def _forbidden_steps(rules: Rules) -> Iterator[str]:
    allowed, packages = rules.policy.get("allow"), rules.policy.get("packages", ())
    for rule in rules.all():
        where = rule.origins.get("normalise") or f"{rules.files[-1].name}: the default chain"
        used: list[tuple[Any, Any]] = [(where, step.installed) for step in rule.normalise]
        used += [(rule.origins["accept"], matcher.installed) for matcher in rule.accept]
        if judge := registry().judges.get(rules.judges.get(rule.judge or "", {}).get("use", "")):
            used.append((rule.origins["judge"], judge))
        for origin, installed in used:
            if allowed is not None and installed.plugin.name not in allowed:
                yield f'{origin}: the policy allows {some(allowed, 30)}, not "{installed.plugin.name}".'
        if rule.similarity in registry().similarities:
            used.append((rule.origins["similarity"], registry().similarities[rule.similarity]))
        for origin, installed in used:
            if not _is_trusted(rules.policy, installed):
                yield (
                    f'{origin}: "{installed.plugin.name}" comes from {installed.package.name}, '
                    f"and the policy's packages are {some(packages, 30)}."
                )


def _missing_reasons(rules: Rules) -> Iterator[str]:
    strict: set[tuple[FieldPath, str]] = set()
    for declaration in rules.declarations:
        table = declaration.table
        lenient = [key for key in LENIENT_KEYS if table.get(key) not in (None, False, "", [], {}, ["text"])]
        if table.get("rows") == "set":
            lenient.append("rows")
        # A default needs no reason, unless it undoes a stricter setting.
        for key in table.keys() & LENIENT_DEFAULTS.keys():
            if table[key] != LENIENT_DEFAULTS[key]:
                strict.add((declaration.path, key))
            elif any((declaration.path[:depth], key) in strict for depth in range(len(declaration.path) + 1)):
                lenient.append(key)
        if lenient and not table.get("reason", "").strip():
            yield f"{declaration.origin}: the policy requires a `reason` for `{min(lenient)}`."


def _replaced_chains(rules: Rules) -> Iterator[str]:
    earlier: set[str] = set()
    for file in rules.files:
        defined = file.table["chains"].keys() if isinstance(file.table.get("chains"), dict) else set()
        for name in sorted(defined & earlier):
            yield (
                f"{Origin(file.name, ('chains', name))}: this replaces a chain of an extended file, "
                "whose reasons would then cover other steps. Rename it."
            )
        earlier |= defined


def permits(policy: Mapping[str, Any], installed: Installed[Any]) -> bool:
    name = installed.plugin.name
    return name in policy.get("allow", [name]) and _is_trusted(policy, installed)


def check_reader(policy: Mapping[str, Any], reader: Installed[Reader], path: str) -> None:
    """The bundled readers are always allowed, since nothing could be scored without one."""
    if not reader.package.is_bundled and not permits(policy, reader):
        key = "allow" if _is_trusted(policy, reader) else "packages"
        raise EvalreglesError(
            f'{path}: the reader "{reader.plugin.name}" comes from {reader.package.name}, and the policy\'s '
            f"`{key}` has only {some(policy[key], 30)}. Add it there, or save the file in another format."
        )


def _is_trusted(policy: Mapping[str, Any], installed: Installed[Any]) -> bool:
    return "packages" not in policy or _spelling(installed.package.name) in map(_spelling, policy["packages"])


def _spelling(package: str) -> str:
    """As pip compares names."""
    return re.sub(r"[-_.]+", "-", package).lower()
