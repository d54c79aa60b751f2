"""The report of `audit`."""

from typing import Any

from evalregles.auditing.blindness import Probed, probe_everything
from evalregles.auditing.checks import check_against_gold, check_examples, idle_steps
from evalregles.auditing.evidence import Evidence, Near
from evalregles.auditing.finding import Finding
from evalregles.auditing.inventory import Entry, inventory
from evalregles.auditing.ledger import Ledger, ledger
from evalregles.comparing.ruleset import Ruleset
from evalregles.hooks.registry import registry
from evalregles.inputs.joining.join import Join
from evalregles.report.figures import Documents, documents
from evalregles.report.result import FORMAT, Context, Result
from evalregles.rules.signature import resolved_document, signature
from evalregles.scoring.checks import reading_warnings


class Audit(Result, kw_only=True):
    findings: list[Finding]
    documents: Documents | None
    """None without gold."""
    ledger: Ledger | None
    """None without predictions."""
    near_count: int
    near: list[Near]
    """The weakest pairs accepted through `tolerance` or `threshold`."""
    probes: list[Probed]
    inventory: list[Entry]
    rules: dict[str, Any]
    """The resolved rules and the versions behind them, as `lock` writes them."""

    def failures(self) -> list[str]:
        errors = (finding for finding in self.findings if finding.level == "error")
        return [f"{' '.join(filter(None, (f.kind, f.type, f.path)))}: {f.message}" for f in errors]


def build_audit(ruleset: Ruleset, join: Join | None, evidence: Evidence | None) -> Audit:
    runs = join.runs if join else []
    findings, probed = probe_everything(ruleset, evidence)
    findings += check_examples(ruleset)
    if evidence:
        findings += check_against_gold(ruleset, evidence)
        findings += idle_steps(ruleset, evidence) if runs else []
    findings.sort(key=lambda found: (found.level, found.kind, found.type or "", found.path or ""))
    return Audit(
        format=FORMAT,
        signature=signature(ruleset.rules),
        redacted=False,
        context=Context(ruleset, join.paths if join else []),
        warnings=list(reading_warnings(join) if join else registry().warnings),
        findings=findings,
        documents=documents(join, runs, evidence.tally) if join and evidence else None,
        ledger=ledger(ruleset, evidence, len(runs)) if evidence and runs else None,
        near_count=evidence.near_count.total() if evidence else 0,
        near=evidence.near if evidence else [],
        probes=probed,
        inventory=inventory(ruleset.rules),
        rules=resolved_document(ruleset.rules),
    )
