"""Whether a step may be proposed, by a hint or by `init`."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from evalregles.comparing.compiled import CompiledRule
from evalregles.comparing.gain import is_right
from evalregles.hooks.api import Normaliser
from evalregles.hooks.registry import Installed, registry
from evalregles.rules.policy import permits
from evalregles.steps.builtin import WITHIN_TEXT
from evalregles.steps.chain import Step


def permitted_steps(policy: Mapping[str, Any]) -> Iterator[Installed[Normaliser]]:
    """The narrowest come first. Nothing of a step that the policy forbids may run."""
    installed = registry().normalisers
    names = [*WITHIN_TEXT, *sorted(installed.keys() - set(WITHIN_TEXT))]
    return (installed[name] for name in names if name in installed and permits(policy, installed[name]))


def suggested_options(installed: Installed[Normaliser], values: Sequence[Any]) -> Sequence[Mapping[str, Any]]:
    try:
        return installed.plugin.suggest(values) if installed.plugin.suggest and values else []
    except Exception:  # advice must never stop a run
        return []


def keeps_examples(rule: CompiledRule) -> bool:
    settings = rule.settings
    return all(is_right(rule, *p) for p in settings.equal) and not any(
        is_right(rule, *p) for p in settings.different
    )


def is_safe(
    before: CompiledRule, after: CompiledRule, step: Step, probed: Sequence[Any], gold: Sequence[Any]
) -> bool:
    """The step loses nothing that the rule did not lose already, and merges no two gold values."""
    from evalregles.auditing.probes import Prober

    examples = [pair[0] for pair in step.installed.plugin.equal]
    prober = Prober(after)
    passed = prober.passing([*prober.of_gold([*probed, *examples]), *prober.of_other_values(gold)])
    return keeps_examples(after) and all(
        is_right(before, p.example.expected, p.example.predicted) for p in passed
    )
