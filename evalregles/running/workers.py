"""Where batches run: here, in a pool of processes, or on a Dask cluster. Results come back in order."""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from typing import Any, Protocol

from msgspec import Struct, field

from evalregles.base.problems import EvalreglesError
from evalregles.comparing.ruleset import Ruleset, Shapes
from evalregles.comparing.shape import shape_of_records
from evalregles.inputs.joining.batches import BatchReader, GoldBatch, PredictionBatch, take
from evalregles.inputs.joining.index import Map
from evalregles.inputs.joining.join import Batch
from evalregles.rules.model import Measure, RuleFile, Rules
from evalregles.rules.resolve import resolve
from evalregles.rules.signature import signature
from evalregles.scoring.columns import documents_by_type
from evalregles.scoring.run import ScoredRun
from evalregles.scoring.system import ScoreTask

BYTES_PER_WORKER = 4 * 2**20  # below this, a process costs more than it saves
BYTES_PER_FRESH_WORKER = 16 * 2**20  # one that is not forked imports everything again
MOST_WORKERS = 16


class Task(Protocol):
    @property
    def keeps_right(self) -> bool: ...

    def __call__(self, runs: list[ScoredRun]) -> Any: ...


class KnownShapes(Struct, frozen=True):
    by_type: Shapes
    is_complete: bool
    """False while they are only those of the first batch."""
    token: bytes = field(default_factory=lambda: os.urandom(8))
    """Tells a worker when to compile the rules again."""


class Work(Struct, frozen=True):
    """With no task, the result is the shape of the batch's gold."""

    batch: Batch
    task: Task | None = None
    shapes: KnownShapes | None = None


class NewKeys(Exception):
    """A batch of the gold has keys that the known shapes lack."""


class Worker:
    def __init__(self, rules: Rules) -> None:
        self.rules, self.reader = rules, BatchReader(rules)
        self._ruleset = self._undecided = Ruleset(rules)
        self._token = b""

    def __call__(self, work: Work) -> Any:
        gold = self.reader.gold(work.batch)
        if work.task is None or work.shapes is None:
            as_prediction = self.reader.with_corrections(self.reader.gold_as_prediction(gold), gold)
            return self._shapes(gold.types, as_prediction.expected)
        runs = [self.reader.predictions(work.batch, run, gold) for run in range(len(work.batch.runs))]
        runs = runs or [self.reader.gold_as_prediction(gold)]
        if self._token != work.shapes.token:
            self._ruleset = Ruleset(self.rules, work.shapes.by_type, with_rulings=True)
            self._undecided, self._token = Ruleset(self.rules, work.shapes.by_type), work.shapes.token
        scored = [self._scored(gold, run, work.task) for run in runs]
        if not work.shapes.is_complete and scored[0].has_new_keys():
            raise NewKeys
        return work.task(scored)

    def _scored(self, gold: GoldBatch, predictions: PredictionBatch, task: Task) -> ScoredRun:
        keeps_right = task.keeps_right
        counted = task.counted if isinstance(task, ScoreTask) else ()
        if not self.rules.decisions.standing:
            return ScoredRun(self._ruleset, gold, predictions, keeps_right, counted)
        run = ScoredRun(self._ruleset, gold, self.reader.with_corrections(predictions, gold), keeps_right)
        if run.decisions_used:
            run.score_without_decisions(self._undecided, predictions)
        return run

    def _shapes(self, types: list[str | None], records: list[dict[str, Any]]) -> Shapes:
        return {
            name: shape_of_records(self.rules.of_type(name), take(records, documents))
            for name, documents in documents_by_type(types).items()
        }


class Job(Struct, frozen=True):
    """What another process needs to work under the same rules."""

    token: bytes
    files: list[RuleFile]
    measure: Measure
    signature: str

    def __call__(self, work: Work) -> Any:
        key = self.token, threading.get_ident()  # compiled rules are not shared between threads
        if (worker := _workers.get(key)) is None:
            for stale in [other for other in list(_workers) if other[1] == key[1]]:
                del _workers[stale]
            worker = _workers[key] = self._start()
        return worker(work)

    def check(self) -> None:
        self._start()

    def _start(self) -> Worker:
        fix = "Install the same versions of evalregles and its plugins on every worker."
        try:
            rules = resolve(self.files, self.measure)
        except EvalreglesError as error:
            raise EvalreglesError(
                f"A worker cannot load the rules, so its signature differs: {error} {fix}"
            ) from None
        if signature(rules) != self.signature:
            raise EvalreglesError(
                f"A worker has the signature {signature(rules)}, not {self.signature}. {fix}"
            )
        return Worker(rules)


_workers: dict[tuple[bytes, int], Worker] = {}


def start_workers(
    rules: Rules, size: int, jobs: int | None, scheduler: str | None, stack: ExitStack
) -> tuple[Map, Callable[[Work], Any]]:
    """A `map`, and the function to map over work. `size` is that of the inputs, in bytes."""
    if jobs is not None and jobs < 1:
        raise EvalreglesError("`jobs` must be at least 1.")
    jobs = 1 if _is_daemon() else jobs or _jobs_that_pay(size)
    if scheduler is None and jobs == 1:
        return map, Worker(rules)
    job = Job(os.urandom(16), rules.files, rules.measure, signature(rules))
    if scheduler is not None:
        from evalregles.running.cluster import connect

        return partial(_in_order, *connect(scheduler, job, stack)), job

    from evalregles.running.pool import process_pool

    key = job.token, threading.get_ident()
    _workers[key] = Worker(rules)  # forked processes inherit it
    stack.callback(_workers.pop, key, None)
    pool = stack.enter_context(process_pool(jobs, _can_fork()))
    return partial(_in_order, pool.submit, 3 * jobs), job


def _is_daemon() -> bool:
    """A worker of `multiprocessing.Pool` may not have children."""
    multiprocessing = sys.modules.get("multiprocessing")
    return bool(multiprocessing and multiprocessing.current_process().daemon)


def _can_fork() -> bool:
    """A fork copies the locks that other threads hold. `threading` does not see those of Arrow or BLAS."""
    try:
        return sys.platform == "linux" and len(os.listdir("/proc/self/task")) == 1  # noqa: PTH208
    except OSError:
        return False


def _jobs_that_pay(size: int) -> int:
    # A caller with threads of its own, such as a server, may already keep the processors busy.
    if sys.platform != "linux" or threading.active_count() > 1:
        return 1
    share = BYTES_PER_WORKER if _can_fork() else BYTES_PER_FRESH_WORKER
    return max(1, min(len(os.sched_getaffinity(0)), size // share, MOST_WORKERS))


def _in_order(
    submit: Callable[[Any, Any], Any], ahead: int, function: Callable[[Any], Any], items: Iterable[Any]
) -> Iterator[Any]:
    """Only `ahead` items are in flight, so that neither inputs nor results pile up."""
    from concurrent.futures import BrokenExecutor

    pending: deque[Any] = deque()
    try:
        for item in items:
            pending.append(submit(function, item))
            if len(pending) >= ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    except BrokenExecutor as error:
        raise EvalreglesError(
            "A worker died before the end, perhaps for lack of memory, so there is no score. "
            "Run again, or with --jobs 1."
        ) from error
