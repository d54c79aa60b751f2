"""One pass over the data: join it, run a task on each batch, and stop on what makes a score meaningless."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from typing import Any

from evalregles.base.problems import EvalreglesError
from evalregles.comparing.ruleset import Ruleset
from evalregles.inputs.joining.batches import BadGold
from evalregles.inputs.joining.join import Join
from evalregles.scoring.workers import Task, start_workers

Progress = Callable[[int, int], None]


class Session(ExitStack):
    def __init__(
        self, ruleset: Ruleset, jobs: int | None, scheduler: str | None, progress: Progress | None
    ) -> None:
        super().__init__()
        self.ruleset, self.jobs, self.scheduler, self.progress = ruleset, jobs, scheduler, progress

    def open(self, gold: Any, systems: Sequence[Any]) -> Join:
        self.join = Join(self.ruleset.rules, gold, systems, self)
        return self.join

    def results(self, task: Task) -> Iterator[Any]:
        join = self.join
        run, work = start_workers(self.ruleset, task, join.size, self.jobs, self.scheduler, self)
        join.read(run)
        ends: list[int] = []

        def batches() -> Iterator[Any]:
            for batch in join.batches():
                ends.append(batch.first + len(batch.ids))
                yield batch

        try:
            for number, result in enumerate(run(work, batches())):
                yield result
                if self.progress:
                    self.progress(ends[number], len(join.gold.scored))
        except BadGold as bad:
            position, cause = bad.args
            where = join.gold.index.where(join.gold.scored[position])
            raise EvalreglesError(f"{where}: {cause}. Mend this gold record, or the rules.") from None
