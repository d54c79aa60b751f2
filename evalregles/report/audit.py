"""The report of `audit`."""

from typing import Any, Literal, get_args

from evalregles.auditing.checks import check_against_gold, check_examples, idle_steps
from evalregles.auditing.evidence import NEAR_PAIRS, Evidence, Near, by_field
from evalregles.auditing.finding import Finding, Level
from evalregles.auditing.inventory import Entry, inventory
from evalregles.auditing.ledger import Ledger, ledger
from evalregles.auditing.losses import Probed, probe_everything
from evalregles.auditing.rulings import Decider, deciders, doubtful_rulings
from evalregles.auditing.signing import signed_findings
from evalregles.base.language import say
from evalregles.base.merging import evenly
from evalregles.comparing.ruleset import Ruleset
from evalregles.diagnosis.warnings import inferred_maps, reading_warnings
from evalregles.hooks.registry import registry
from evalregles.inputs.joining.join import Join
from evalregles.report.common import Details, ReportData, common_keys
from evalregles.report.decisions import DecisionFigures, decision_figures
from evalregles.report.figures import Documents, documents
from evalregles.rules.signature import resolved_document

Outcome = Literal["fails", "needs sign-off", "passes where probed", "passes"]


class AuditData(ReportData, kw_only=True):
    outcome: Outcome = "passes"
    findings: list[Finding]
    documents: Documents | None
    """None without gold."""
    ledger: Ledger | None
    """None without predictions."""
    near_count: int
    near: list[Near]
    """The weakest pairs of each field that were accepted through `tolerance`, `threshold` or a matcher."""
    probes: list[Probed]
    inventory: list[Entry]
    deciders: list[Decider] = []  # noqa: RUF012
    decisions: DecisionFigures | None = None
    unjudged: int = 0
    """The pairs that a judge has yet to rule on."""
    rules: dict[str, Any]
    """The resolved rules and the versions behind them, as `lock` writes them."""

    def failures(self) -> list[str]:
        return [
            say("{title}: {message}", title=_title(finding), message=finding.message)
            for finding in self.findings
            if finding.level != "note"
        ]


def _title(finding: Finding) -> str:
    place, kind = " ".join(filter(None, (finding.type, finding.path))), f"`{finding.loss or finding.kind}`"
    return f"{place} ({kind})" if place else kind


def outcome_of(findings: list[Finding]) -> Outcome:
    levels = {finding.level for finding in findings}
    if levels - {"note"}:
        return "fails" if "error" in levels else "needs sign-off"
    return "passes where probed" if any(finding.kind == "unprobed" for finding in findings) else "passes"


def build_audit(
    ruleset: Ruleset, join: Join | None, evidence: Evidence | None, title: str | None
) -> AuditData:
    runs = join.runs if join else []
    gains, decisions = None, None
    if evidence and runs:
        gains = ledger(ruleset, evidence.lines, len(runs))
        decisions = decision_figures(ruleset.rules, evidence.tally.decisions, len(runs))
    probing = probe_everything(ruleset, evidence)
    findings = [
        *signed_findings(ruleset.rules, probing.discarded, gains),
        *probing.unprobed,
        *check_examples(ruleset),
        *doubtful_rulings(ruleset.rules.decisions.standing),
    ]
    if evidence:
        findings += check_against_gold(ruleset, evidence)
        findings += idle_steps(ruleset, evidence) if runs else []
    findings.sort(
        key=lambda f: (get_args(Level).index(f.level), f.kind, f.type or "", f.path or "", f.loss or "")
    )
    return AuditData(
        **common_keys(ruleset.rules, join, title, Details()),
        warnings=[*reading_warnings(join), *inferred_maps(ruleset)] if join else list(registry().warnings),
        outcome=outcome_of(findings),
        findings=findings,
        documents=documents(join, runs, evidence.tally) if join and evidence else None,
        ledger=gains,
        near_count=evidence.near_counts.total() if evidence else 0,
        near=_near_pairs_to_list(evidence.near) if evidence else [],
        probes=probing.paths,
        inventory=inventory(ruleset),
        deciders=deciders(ruleset.rules.decisions.standing),
        decisions=decisions,
        unjudged=len(evidence.tally.unjudged) if evidence and runs else 0,
        rules=resolved_document(ruleset.rules, join.readers if join else ()),
    )


def _near_pairs_to_list(pairs: list[Near]) -> list[Near]:
    groups = by_field(pairs)
    return sorted(evenly(groups, max(NEAR_PAIRS, len(groups))), key=lambda pair: pair.slack)
