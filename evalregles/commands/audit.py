"""Show what the rules allow, what it is worth, and whether it hides errors."""

from evalregles.auditing.evidence import Evidence, gather
from evalregles.commands.setup import Data, compile_rules, data_of, required_data
from evalregles.report.audit import Audit, build_audit
from evalregles.rules.files import RulesSource
from evalregles.scoring.checks import check
from evalregles.scoring.session import Progress, Session


def audit(
    gold: Data | None = None,
    predictions: Data | None = None,
    rules: RulesSource = None,
    *,
    locked: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Audit:
    """Audit the rules alone, or with the gold, or with predictions too."""
    ruleset = compile_rules(rules, locked, examples=False)  # one that fails is a finding
    if data_of(ruleset, "gold", gold) is None and predictions is None:
        return build_audit(ruleset, None, None)
    evidence, given = Evidence(), data_of(ruleset, "predictions", predictions)
    with Session(ruleset, jobs, scheduler, progress) as session:
        join = session.open(required_data(ruleset, "gold", gold), [] if given is None else [given])
        for part in session.results(gather):
            evidence.merge(part)
        if join.runs:
            check(ruleset.rules, join.systems, [evidence.tally])
        return build_audit(ruleset, join, evidence)
