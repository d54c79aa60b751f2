"""`[policy]`: the steps and packages that rules may use, and whether they must say why."""

import re
from typing import Any

from evalregles.base.problems import some
from evalregles.rules.model import Origin, Rules
from evalregles.steps.chain import Step
from evalregles.steps.registry import Installed, registry

LENIENCIES = (
    "normalise",
    "keys",
    "nulls",
    "unique",
    "split",
    "ignore",
    "tolerance",
    "similarity",
    "threshold",
)


def merge_policies(tables: list[tuple[dict[str, Any], Origin]]) -> tuple[dict[str, Any], list[str]]:
    """The policy in force, and each attempt to loosen that of an extended file."""
    policy: dict[str, Any] = {}
    problems = []
    for table, origin in tables:
        for key, value in table.get("policy", {}).items():
            earlier = policy.get(key, value)
            if (earlier and not value) if key == "require_reason" else not set(value) <= set(earlier):
                problems.append(
                    f"{origin.at('policy', key)}: it loosens the policy of a file that it extends."
                )
            else:
                policy[key] = value
    return policy, problems


def breaches(rules: Rules) -> list[str]:
    problems = []
    allowed, packages = rules.policy.get("allow"), rules.policy.get("packages")
    for rule in rules.all() if allowed is not None or packages is not None else ():
        where = rule.origins.get("normalise") or f"{rules.files[-1].name}: the default chain"
        used: list[tuple[Any, Any]] = [(where, step.installed) for step in rule.normalise]
        for step in rule.normalise:
            if allowed is not None and step.name not in allowed:
                problems.append(f'{where}: the policy allows {some(allowed, 30)}, not "{step.name}".')
        if rule.similarity in registry().similarities:
            used.append((rule.origins["similarity"], registry().similarities[rule.similarity]))
        for origin, installed in used:
            if not _is_trusted(rules.policy, installed):
                problems.append(
                    f'{origin}: "{installed.plugin.name}" comes from {installed.package.name}, '
                    f"and the policy's packages are {some(packages or (), 30)}."
                )
    for found in rules.declarations if rules.policy.get("require_reason") else ():
        lenient = [key for key in LENIENCIES if found.table.get(key) not in (None, False, [], {}, ["text"])]
        if lenient and not found.table.get("reason", "").strip():
            problems.append(f"{found.origin}: the policy requires a `reason` for `{lenient[0]}`.")
    return problems


def permits(policy: dict[str, Any], step: Step) -> bool:
    return step.name in policy.get("allow", [step.name]) and _is_trusted(policy, step.installed)


def _is_trusted(policy: dict[str, Any], installed: Installed[Any]) -> bool:
    return "packages" not in policy or _spelling(installed.package.name) in map(_spelling, policy["packages"])


def _spelling(package: str) -> str:
    return re.sub(r"[-_.]+", "-", package).lower()
