"""List what is installed."""

from typing import Any

from evalregles.hooks.api import Judge, Matcher, Normaliser, Reader
from evalregles.hooks.registry import Installed, registry
from evalregles.report.tools import Plugin
from evalregles.steps.chain import option_names


def plugins() -> list[Plugin]:
    """Every step, similarity, matcher, judge and reader, with the package that supplies it."""
    kinds: dict[str, dict[str, Any]] = {
        "step": registry().normalisers,
        "similarity": registry().similarities,
        "matcher": registry().matchers,
        "judge": registry().judges,
        "reader": registry().readers,
    }
    return [
        _describe(kind, installed)
        for kind, by_name in kinds.items()
        for _, installed in sorted(by_name.items())
    ]


def _describe(kind: str, installed: Installed[Any]) -> Plugin:
    plugin = installed.plugin
    entry = Plugin(kind, plugin.name, plugin.summary, installed.package.name, installed.package.version)
    if isinstance(plugin, Normaliser | Matcher):
        entry.options, entry.example_options = option_names(plugin), dict(plugin.example_options or {})
        entry.equal, entry.different = list(map(list, plugin.equal)), list(map(list, plugin.different))
    elif isinstance(plugin, Judge):
        entry.options = option_names(plugin)
    elif isinstance(plugin, Reader):
        entry.extensions = list(plugin.extensions)
    return entry
