"""Score predictions against the gold."""

from evalregles.base.problems import EvalreglesError
from evalregles.commands.setup import Data, compile_rules, required_data
from evalregles.report.score import Report, build_report
from evalregles.rules.files import RulesSource
from evalregles.scoring.checks import check
from evalregles.scoring.errors import ErrorLog
from evalregles.scoring.session import Progress, Session
from evalregles.scoring.tasks import Score, Scores


def evaluate(
    gold: Data | None = None,
    predictions: Data | None = None,
    rules: RulesSource = None,
    *,
    bascet: bool = False,
    fail_under: float | None = None,
    locked: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Report:
    """Score each field. Several sets of predictions are repeated runs.

    `rules` is the path of a rules file, or its content as a dict. `progress` is called with the
    documents done and their total. Raises `EvalreglesError` when there can be no score.
    """
    if fail_under is not None and not 0 <= fail_under <= 1:
        raise EvalreglesError(f"`fail_under` is a ratio from 0 to 1, such as 0.95, not {fail_under}.")
    ruleset = compile_rules(rules, locked)
    scores, log = Scores(), ErrorLog()
    with Session(ruleset, jobs, scheduler, progress) as session:
        join = session.open(
            required_data(ruleset, "gold", gold), [required_data(ruleset, "predictions", predictions)]
        )
        task = Score(
            [run.name for run in join.runs], bascet, ruleset.rules.predictions.confidence is not None
        )
        for part, lines, groups in session.results(task):
            scores.merge(part)
            log.add(lines, groups)
        check(ruleset.rules, join.systems, [scores.tally])
        return build_report(ruleset, join, task, scores, log, fail_under)
