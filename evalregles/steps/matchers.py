"""Matchers built with their options."""

from collections.abc import Callable, Mapping
from typing import Any

from evalregles.base.paths import inline_toml
from evalregles.base.problems import shorten
from evalregles.hooks.api import Matcher
from evalregles.hooks.registry import Installed
from evalregles.steps.chain import AcceptedTypes, build


class MatcherUse:
    def __init__(self, installed: Installed[Matcher], options: Mapping[str, Any]) -> None:
        """Raises BadOptions."""
        self.installed, self.options, self.name = installed, options, installed.plugin.name
        self.takes = AcceptedTypes(installed.plugin.accepts)
        self._function: Callable[[Any, Any], bool] = build(installed, options)

    def accepts(self, expected: Any, predicted: Any) -> bool:
        if not (self.takes[type(expected)] and self.takes[type(predicted)]):
            return False
        try:
            return bool(self._function(expected, predicted))
        except (Exception, SystemExit) as error:
            pair = " and ".join(shorten(repr(value), 40) for value in (expected, predicted))
            raise self.installed.failure(error, f"on {pair}") from error

    def written(self) -> dict[str, Any]:
        return {"use": self.name, **dict(sorted(self.options.items()))}

    def __str__(self) -> str:
        return inline_toml(self.written())
