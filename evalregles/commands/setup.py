"""What the commands share: loading the rules, and finding the data."""

import os
from collections.abc import Iterable
from typing import Any

from evalregles.base.problems import EvalreglesError
from evalregles.comparing.ruleset import Ruleset
from evalregles.rules.files import RulesSource
from evalregles.rules.resolve import load_rules
from evalregles.rules.signature import check_lock

Data = str | os.PathLike[str] | Iterable[Any]
"""A path or a glob, records in memory (dicts, dataclasses, pydantic models, a frame), or a list of either."""


def compile_rules(rules: RulesSource, locked: bool = False, examples: bool = True) -> Ruleset:
    ruleset = Ruleset(load_rules(rules))
    if locked:
        check_lock(ruleset.rules)
    if examples:
        ruleset.check_examples()
    return ruleset


def data_of(ruleset: Ruleset, side: str, given: Data | None) -> Any:
    """An argument overrides the path in the rules."""
    return getattr(ruleset.rules, side).path if given is None else given


def required_data(ruleset: Ruleset, side: str, given: Data | None) -> Any:
    if (data := data_of(ruleset, side, given)) is None:
        raise EvalreglesError(
            f"No {side} to read. Give it as an argument, or as `path` under [{side}] in the rules."
        )
    return data
