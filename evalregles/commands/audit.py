"""Show what the rules allow, what it is worth, and what it discards."""

from functools import partial

from msgspec import structs

from evalregles.auditing.evidence import AuditResults, AuditTask
from evalregles.commands.results import Renderable
from evalregles.commands.setup import Data, checked_rules, data_of, open_data
from evalregles.comparing.ruleset import Ruleset
from evalregles.report.audit import AuditData, build_audit
from evalregles.rules.files import RulesSource
from evalregles.running.session import Progress, Session
from evalregles.scoring.checks import check


class Audit(AuditData, Renderable):
    """What `audit` returns. Its attributes are the keys of its JSON."""

    __repr__ = Renderable.summary_line


def audit(
    gold: Data | None = None,
    predictions: Data | None = None,
    rules: RulesSource = None,
    *,
    title: str | None = None,
    locked: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Audit:
    """Audit the rules alone, or with the gold, or with predictions too."""
    resolved = checked_rules(rules, locked, examples=False)  # one that fails is a finding
    if data_of(resolved, "gold", gold) is None and predictions is None:
        return Audit(**structs.asdict(build_audit(Ruleset(resolved), None, None, title)))
    given = data_of(resolved, "predictions", predictions)
    with Session(resolved, jobs, scheduler, progress) as session:
        join = open_data(session, gold, [] if given is None else [given], locked)
        ruleset, results = session.run(partial(AuditResults, AuditTask(bool(join.runs))))
        if join.runs:
            check(ruleset, join.systems, [results.evidence.tally])
        for key, documents in join.gold.unscored.items():  # those that `only` and `exclude` leave out
            if documents:
                _, left_out = session.run(partial(AuditResults, AuditTask(bool(join.runs), key)), documents)
                results.add(left_out.evidence)
        return Audit(**structs.asdict(build_audit(ruleset, join, results.evidence, title)))
