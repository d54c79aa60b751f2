"""One pass over the data: join it, learn the gold's keys, and run a task on each batch."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, Protocol, TypeVar

from evalregles.base.problems import EvalreglesError
from evalregles.comparing.ruleset import Ruleset, Shapes
from evalregles.comparing.shape import Shape
from evalregles.inputs.joining.batches import BadGold
from evalregles.inputs.joining.join import Batch, Join
from evalregles.rules.model import Rules
from evalregles.running.workers import KnownShapes, NewKeys, Task, Work, start_workers

Progress = Callable[[int, int], None]
MANY_COLUMNS = 50
LARGEST_SCALE = 8


class Results(Protocol):
    """Gathers what the batches yield, in order."""

    def task(self) -> Task:
        """Asked for each batch, so that it can leave out what is no longer wanted."""

    def add(self, result: Any) -> None: ...


R = TypeVar("R", bound=Results)


class Session(ExitStack):
    def __init__(
        self, rules: Rules, jobs: int | None, scheduler: str | None, progress: Progress | None
    ) -> None:
        super().__init__()
        self.rules, self.jobs, self.scheduler, self.progress = rules, jobs, scheduler, progress
        self._reported = 0

    def open(self, gold: Any, systems: Sequence[Any], by: Sequence[str] = ()) -> Join:
        self.join = Join(self.rules, gold, systems, by, self)
        return self.join

    def index(self) -> None:
        self._map, self._worker = start_workers(self.rules, self.join.size, self.jobs, self.scheduler, self)
        with self._while_unchanged():
            self.join.read(self._map)

    @contextmanager
    def _while_unchanged(self) -> Iterator[None]:
        """A file that was rewritten is the cause of whatever else went wrong."""
        try:
            yield
        except EvalreglesError:
            self.join.check_unchanged()
            raise
        self.join.check_unchanged()

    def run(self, new_results: Callable[[], R], documents: Sequence[int] | None = None) -> tuple[Ruleset, R]:
        """The rules compiled for this gold, and the results.

        `documents` are gold records, by default the scored ones.
        """
        with self._while_unchanged():
            return self._survey_and_run(
                new_results, self.join.gold.scored if documents is None else documents
            )

    def survey(self) -> dict[str | None, Shape]:
        """The keys of the scored gold, by type."""
        with self._while_unchanged(), self._naming_bad_gold(self.join.gold.scored):
            return _with_maps(self._shapes(self.join.batches(self.join.gold.scored, gold_only=True)))

    def _survey_and_run(self, new_results: Callable[[], R], documents: Sequence[int]) -> tuple[Ruleset, R]:
        with self._naming_bad_gold(documents):
            # Most gold shows all its keys in its first batch, which spares reading it twice.
            first = next(self.join.batches(documents, gold_only=True))
            shapes = self._shapes([first])
            if len(first.ids) < len(documents):
                if not any(shape.may_hold_a_map() for shape in shapes.values()):
                    with suppress(NewKeys):
                        return self._run(new_results(), documents, KnownShapes(shapes, is_complete=False))
                shapes = self._shapes(self.join.batches(documents, gold_only=True))
            return self._run(new_results(), documents, KnownShapes(_with_maps(shapes), is_complete=True))

    @contextmanager
    def _naming_bad_gold(self, documents: Sequence[int]) -> Iterator[None]:
        try:
            yield
        except BadGold as bad:
            position, cause = bad.args
            where = self.join.gold.index.where(documents[position])
            raise EvalreglesError(f"{where}: {cause}. Mend this gold record, or the rules.") from None

    def _shapes(self, batches: Iterable[Batch]) -> dict[str | None, Shape]:
        shapes: dict[str | None, Shape] = {}
        for of_batch in self._map(self._worker, map(Work, batches)):
            for name, shape in of_batch.items():
                shapes.setdefault(name, Shape()).merge(shape)
        return shapes

    def _run(self, results: R, documents: Sequence[int], shapes: KnownShapes) -> tuple[Ruleset, R]:
        ends: list[int] = []

        def work() -> Iterator[Work]:
            for batch in self.join.batches(documents, scale=_batch_scale(shapes.by_type)):
                ends.append(batch.first + len(batch.ids))
                yield Work(batch, results.task(), shapes)

        for number, result in enumerate(self._map(self._worker, work())):
            results.add(result)
            if self.progress and documents is self.join.gold.scored and ends[number] > self._reported:
                self._reported = ends[number]
                self.progress(ends[number], len(documents))
        return Ruleset(self.rules, shapes.by_type), results


def _batch_scale(shapes: Shapes) -> int:
    """A column costs the same to set up however short it is, so many rare fields call for more documents."""
    documents = sum(shape.objects for shape in shapes.values())
    columns = sum(len(shape.keys) for shape in shapes.values())
    values = sum(shape.keys.total() for shape in shapes.values())
    if columns < MANY_COLUMNS:
        return 1
    return min(documents * columns // values, LARGEST_SCALE)


def _with_maps(shapes: dict[str | None, Shape]) -> dict[str | None, Shape]:
    for shape in shapes.values():
        shape.infer_maps()
    return shapes
