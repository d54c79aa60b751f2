"""Score structured extraction field by field, under rules that you declare and can audit."""

from importlib import import_module
from typing import TYPE_CHECKING

from evalregles.base.problems import EvalreglesError
from evalregles.base.version import __version__ as __version__
from evalregles.hooks.api import (
    Answer,
    Judge,
    Matcher,
    Normaliser,
    Quantity,
    Reader,
    Record,
    Similarity,
    Source,
    TextPair,
    hookimpl,
)
from evalregles.steps.letters import fold
from evalregles.steps.letters import unicode as plain_unicode

if TYPE_CHECKING:
    from evalregles.auditing.evidence import Near
    from evalregles.auditing.finding import Example, Finding, Points
    from evalregles.auditing.ledger import Ledger
    from evalregles.commands.audit import Audit, audit
    from evalregles.commands.compare import Comparison, compare
    from evalregles.commands.evaluate import Report, evaluate
    from evalregles.commands.explain import explain
    from evalregles.commands.init import init
    from evalregles.commands.judge import judge
    from evalregles.commands.load import load
    from evalregles.commands.lock import lock
    from evalregles.commands.plugins import plugins
    from evalregles.commands.scorer import Result, Scorer
    from evalregles.diagnosis.hints import Hint
    from evalregles.diagnosis.patterns import Pattern
    from evalregles.judging.outcome import FieldJudging, Judging
    from evalregles.report.common import Provenance
    from evalregles.report.comparison import Candidate, Delta, System
    from evalregles.report.figures import Documents, FieldFigures, Figures, PathFigures, TypeFigures
    from evalregles.report.gates import Gate
    from evalregles.report.slices import SliceFigures
    from evalregles.report.tools import Explanation, Plugin
    from evalregles.scoring.changes import Change, Suspect
    from evalregles.scoring.rows import Error, Row

__all__ = [
    "Answer",
    "Audit",
    "Candidate",
    "Change",
    "Comparison",
    "Delta",
    "Documents",
    "Error",
    "EvalreglesError",
    "Example",
    "Explanation",
    "FieldFigures",
    "FieldJudging",
    "Figures",
    "Finding",
    "Gate",
    "Hint",
    "Judge",
    "Judging",
    "Ledger",
    "Matcher",
    "Near",
    "Normaliser",
    "PathFigures",
    "Pattern",
    "Plugin",
    "Points",
    "Provenance",
    "Quantity",
    "Reader",
    "Record",
    "Report",
    "Result",
    "Row",
    "Scorer",
    "Similarity",
    "SliceFigures",
    "Source",
    "Suspect",
    "System",
    "TextPair",
    "TypeFigures",
    "audit",
    "compare",
    "evaluate",
    "explain",
    "fold",
    "hookimpl",
    "init",
    "judge",
    "load",
    "lock",
    "plain_unicode",
    "plugins",
]

# These load on first use, so that importing a plugin stays cheap.
_ON_DEMAND = {
    "auditing.evidence": "Near",
    "auditing.finding": "Example Finding Points",
    "auditing.ledger": "Ledger",
    "commands.audit": "Audit audit",
    "commands.compare": "Comparison compare",
    "commands.evaluate": "Report evaluate",
    "commands.explain": "explain",
    "commands.init": "init",
    "commands.judge": "judge",
    "commands.load": "load",
    "commands.lock": "lock",
    "commands.plugins": "plugins",
    "commands.scorer": "Result Scorer",
    "diagnosis.hints": "Hint",
    "diagnosis.patterns": "Pattern",
    "judging.outcome": "FieldJudging Judging",
    "report.common": "Provenance",
    "report.comparison": "Candidate Delta System",
    "report.figures": "Documents FieldFigures Figures PathFigures TypeFigures",
    "report.gates": "Gate",
    "report.slices": "SliceFigures",
    "report.tools": "Explanation Plugin",
    "scoring.changes": "Change Suspect",
    "scoring.rows": "Error Row",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for module, names in _ON_DEMAND.items():
            if name in names.split():
                return getattr(import_module(f"evalregles.{module}"), name)
        raise AttributeError(f"module 'evalregles' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
