"""Tell whether candidates are really better than a baseline."""

import glob
import os
from collections.abc import Sequence

from msgspec import structs

from evalregles.base.problems import EvalreglesError
from evalregles.commands.results import WithTables
from evalregles.commands.setup import Data, check_ratio, checked_rules, open_data, slicings_of, tag_names
from evalregles.report.comparison import ComparisonData, regressions
from evalregles.rules.files import RulesSource
from evalregles.rules.model import Measure
from evalregles.running.session import Progress, Session
from evalregles.scoring.checks import check
from evalregles.scoring.system import Keep, ScoreTask, keeps_sources


class Comparison(ComparisonData, WithTables):
    """What `compare` returns. Its attributes are the keys of its JSON."""

    __repr__ = WithTables.summary_line

    def redact(self) -> "Comparison":
        hidden = WithTables.redact(self)
        # The sentences name slices by their values, so they are said again.
        if any(candidate.slices for candidate in self.comparisons):
            with_values = set(regressions(self.comparisons, self.max_drop))
            hidden.regressions = [message for message in self.regressions if message not in with_values]
            hidden.regressions += regressions(hidden.comparisons, self.max_drop)
        return hidden


def compare(
    gold: Data | None,
    baseline: Data,
    *candidates: Data,
    rules: RulesSource = None,
    names: Sequence[str] | None = None,
    by: str | Sequence[str] = (),
    measure: Measure | None = None,
    fail_on_regression: bool = False,
    max_drop: float = 0.10,
    details: bool | Keep = True,
    title: str | None = None,
    locked: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Comparison:
    """Compare each candidate with the baseline, document by document. A system may be several runs.

    Systems are named by `names`, the baseline first, or by writing a path as `NAME=PATH`.
    """
    from evalregles.report.candidates import build_comparison  # these two load numpy
    from evalregles.scoring.paired import CompareResults

    if not candidates:
        raise EvalreglesError("There is nothing to compare the baseline with. Give at least one candidate.")
    check_ratio("max_drop", max_drop, "0.10")
    named = [_named(number, data) for number, data in enumerate([baseline, *candidates])]
    systems = [data for _, data in named]
    if names is not None and not len(names) == len(set(names)) == len(systems):
        raise EvalreglesError(f"`names` must give {len(systems)} different names, the baseline's first.")
    resolved, by = checked_rules(rules, locked, measure), tag_names(by)
    with Session(resolved, jobs, scheduler, progress) as session:
        join = open_data(session, gold, systems, locked, by)
        tasks = [ScoreTask([run.name for run in runs], Keep.of(details)) for runs in join.systems]
        tasks[0] = structs.replace(tasks[0], keeps_sources=keeps_sources(resolved, tasks[0].keep))
        ruleset, results = session.run(lambda: CompareResults(tasks))
        check(ruleset, join.systems, [system.scores.tally for system in results.systems])
        slicings = slicings_of(join, resolved, results.systems[0].rows, by)
        names = [name for name, _ in named] if names is None else list(names)
        data = build_comparison(ruleset, join, names, results, slicings, fail_on_regression, max_drop, title)
        return Comparison(**structs.asdict(data))


def _named(number: int, data: Data) -> tuple[str, Data]:
    if not isinstance(data, str | os.PathLike):
        return f"candidate {number}" if number else "baseline", data
    written = os.fspath(data)
    name, _, path = written.partition("=")
    is_a_file = os.path.exists(written) or glob.glob(written, recursive=True)  # noqa: PTH110, PTH207
    return (name, path) if isinstance(data, str) and name and path and not is_a_file else (written, data)
