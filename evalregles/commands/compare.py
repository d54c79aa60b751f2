"""Tell whether candidates are really better than a baseline."""

import os

from evalregles.base.problems import EvalreglesError
from evalregles.commands.setup import Data, compile_rules, required_data
from evalregles.report.comparison import Comparison, build_comparison
from evalregles.rules.files import RulesSource
from evalregles.scoring.checks import check
from evalregles.scoring.session import Progress, Session
from evalregles.scoring.tasks import Compare


def compare(
    gold: Data | None,
    baseline: Data,
    *candidates: Data,
    rules: RulesSource = None,
    fail_on_regression: bool = False,
    locked: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Comparison:
    """Compare each candidate with the baseline, document by document. A system may be several runs."""
    if not candidates:
        raise EvalreglesError("There is nothing to compare the baseline with. Give at least one candidate.")
    ruleset = compile_rules(rules, locked)
    with Session(ruleset, jobs, scheduler, progress) as session:
        join = session.open(required_data(ruleset, "gold", gold), [baseline, *candidates])
        results = session.results(Compare(list(map(len, join.systems))))
        parts = next(results)
        for others in results:
            for part, other in zip(parts, others):
                part.merge(other)
        check(ruleset.rules, join.systems, parts[: len(join.systems)])
        names = [
            os.fspath(data) if isinstance(data, str | os.PathLike) else f"candidate {n}" if n else "baseline"
            for n, data in enumerate([baseline, *candidates])
        ]
        return build_comparison(ruleset, join, names, parts, fail_on_regression)
