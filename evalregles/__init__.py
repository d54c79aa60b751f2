"""Score structured extraction field by field, under rules that you declare and can audit."""

from importlib import import_module
from typing import TYPE_CHECKING

from evalregles.base.problems import EvalreglesError
from evalregles.hooks.api import Normaliser, Quantity, Reader, Record, Similarity, Source, hookimpl
from evalregles.steps.letters import fold
from evalregles.steps.letters import unicode as plain_unicode

if TYPE_CHECKING:
    from evalregles.commands.audit import audit
    from evalregles.commands.compare import compare
    from evalregles.commands.evaluate import evaluate
    from evalregles.commands.explain import explain
    from evalregles.commands.init import init
    from evalregles.commands.lock import lock
    from evalregles.commands.plugins import plugins
    from evalregles.report.audit import Audit
    from evalregles.report.comparison import Comparison
    from evalregles.report.score import Report

__version__ = "0.1.0"
__all__ = [
    "Audit",
    "Comparison",
    "EvalreglesError",
    "Normaliser",
    "Quantity",
    "Reader",
    "Record",
    "Report",
    "Similarity",
    "Source",
    "audit",
    "compare",
    "evaluate",
    "explain",
    "fold",
    "hookimpl",
    "init",
    "lock",
    "plain_unicode",
    "plugins",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        # Commands load on first use, so that importing a plugin stays cheap.
        if name not in __all__:
            raise AttributeError(f"module 'evalregles' has no attribute {name!r}")
        command = {"Audit": "audit", "Comparison": "compare", "Report": "evaluate"}.get(name, name)
        return getattr(import_module(f"evalregles.commands.{command}"), name)
