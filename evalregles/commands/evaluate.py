"""Score predictions against the gold."""

from collections.abc import Sequence

from msgspec import structs

from evalregles.commands.results import WithTables
from evalregles.commands.setup import (
    Data,
    check_ratio,
    checked_rules,
    open_data,
    required_data,
    slicings_of,
    tag_names,
)
from evalregles.report.score import ScoreData, build_score
from evalregles.rules.files import RulesSource
from evalregles.rules.model import Measure
from evalregles.running.session import Progress, Session
from evalregles.scoring.checks import check
from evalregles.scoring.system import Keep, ScoreTask, SystemResults, keeps_sources


class Report(ScoreData, WithTables):
    """What `evaluate` returns. Its attributes are the keys of its JSON."""

    __repr__ = WithTables.summary_line


def evaluate(
    gold: Data | None = None,
    predictions: Data | None = None,
    rules: RulesSource = None,
    *,
    by: str | Sequence[str] = (),
    measure: Measure | None = None,
    bascet: bool = False,
    fail_under: float | None = None,
    details: bool | Keep = True,
    title: str | None = None,
    locked: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Report:
    """Score each field. Several sets of predictions are repeated runs.

    `rules` is the path of a rules file, or its content as a dict. `by` names the tags to slice by.
    Without `details`, right values are only counted. `progress` is called with the documents done
    and their total. Raises `EvalreglesError` when there can be no score.
    """
    check_ratio("fail_under", fail_under, "0.95")
    resolved, by = checked_rules(rules, locked, measure), tag_names(by)
    required_data(resolved, "gold", gold)  # with neither side, the error names the gold
    with Session(resolved, jobs, scheduler, progress) as session:
        join = open_data(session, gold, [required_data(resolved, "predictions", predictions)], locked, by)
        keep = Keep.of(details)
        task = ScoreTask(
            [run.name for run in join.runs],
            keep,
            bascet,
            resolved.predictions.has_confidence,
            keeps_sources=keeps_sources(resolved, keep),
        )
        ruleset, results = session.run(lambda: SystemResults(task))
        check(ruleset, join.systems, [results.scores.tally])
        slicings = slicings_of(join, resolved, results.rows, by)
        return Report(**structs.asdict(build_score(ruleset, join, results, slicings, fail_under, title)))
