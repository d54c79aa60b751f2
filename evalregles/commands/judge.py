"""Ask the judges of the rules about the pairs that the rules reject."""

from evalregles.base.language import Language
from evalregles.base.problems import EvalreglesError
from evalregles.commands.setup import Data, checked_rules, open_data, required_data
from evalregles.judging.asking import Asker, plan
from evalregles.judging.gathering import Gathered
from evalregles.judging.judged_file import JudgedFile
from evalregles.judging.outcome import Judging
from evalregles.rules.decisions import judged_path
from evalregles.rules.files import RulesSource
from evalregles.running.session import Progress, Session
from evalregles.scoring.checks import check


def judge(
    gold: Data | None = None,
    predictions: Data | None = None,
    rules: RulesSource = None,
    *,
    dry_run: bool = False,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Judging:
    """Append their rulings to `NAME.judged.jsonl`, beside the rules. `progress` counts questions."""
    resolved = checked_rules(rules)
    if not any(rule.judge for rule in resolved.all()):
        raise EvalreglesError(
            f"{resolved.files[-1].name}: no field has a judge. Declare one under [judges.NAME], "
            'and set `judge = "NAME"` on a field.'
        )
    if (path := judged_path(resolved)) is None:
        raise EvalreglesError("Rulings are kept beside the rules. Give the rules as a file, not as a dict.")
    with Session(resolved, jobs, None, None) as session:
        join = open_data(session, gold, [required_data(resolved, "predictions", predictions)], locked=False)
        ruleset, gathered = session.run(Gathered)
        check(ruleset, join.systems, [gathered.tally])
    planned = plan(ruleset, gathered)
    result = Judging(str(path), dry_run, [questions.outcome for questions in planned])
    if dry_run:
        return result
    try:
        with JudgedFile(path) as file:
            Asker(resolved, file, progress).ask(planned)
    except EvalreglesError as error:
        if not result.rulings:
            raise
        kept = Language()(
            "The {n:ruling|rulings} made so far {n:~is|are} in {file}.", n=result.rulings, file=path
        )
        raise EvalreglesError(f"{error} {kept} Run again to resume.") from error
    return result
