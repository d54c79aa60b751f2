"""Where batches run: here, in a pool of processes, or on a Dask cluster. Results come back in order."""

import gc
import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from typing import Any

from msgspec import Struct

from evalregles.base.problems import EvalreglesError
from evalregles.comparing.ruleset import Ruleset
from evalregles.inputs.joining.batches import BatchReader
from evalregles.inputs.joining.index import Map
from evalregles.inputs.joining.join import Batch
from evalregles.rules.model import RuleFile
from evalregles.rules.resolve import resolve
from evalregles.rules.signature import signature
from evalregles.scoring.verdicts import Judgement

BYTES_PER_WORKER = 4 * 2**20  # below this, a process costs more than it saves
MOST_WORKERS = 16

Task = Callable[[list[Judgement], int], Any]


class Worker:
    def __init__(self, ruleset: Ruleset) -> None:
        self.ruleset, self.reader = ruleset, BatchReader(ruleset.rules)

    def run(self, task: Task, batch: Batch) -> Any:
        gold = self.reader.gold(batch)
        answers = [self.reader.predictions(batch, run, gold) for run in range(len(batch.runs))]
        runs = [
            Judgement(self.ruleset, gold, own) for own in answers or [self.reader.gold_as_prediction(gold)]
        ]
        return task(runs, batch.first)


class Job(Struct, frozen=True):
    """What another process needs to run a task under the same rules."""

    token: bytes
    files: list[RuleFile]
    signature: str
    task: Task

    def __call__(self, batch: Batch) -> Any:
        key = self.token, threading.get_ident()  # compiled rules are not shared between threads
        if (worker := _workers.get(key)) is None:
            for stale in [other for other in list(_workers) if other[1] == key[1]]:
                del _workers[stale]
            worker = _workers[key] = self._start()
        return worker.run(self.task, batch)

    def check(self) -> None:
        self._start()

    def _start(self) -> Worker:
        fix = "Install the same versions of evalregles and its plugins on every worker."
        try:
            rules = resolve(self.files)
        except EvalreglesError as error:
            raise EvalreglesError(
                f"A worker cannot load the rules, so its signature differs: {error} {fix}"
            ) from None
        if signature(rules) != self.signature:
            raise EvalreglesError(
                f"A worker has the signature {signature(rules)}, not {self.signature}. {fix}"
            )
        return Worker(Ruleset(rules))


_workers: dict[tuple[bytes, int], Worker] = {}


def start_workers(
    ruleset: Ruleset, task: Task, size: int, jobs: int | None, scheduler: str | None, stack: ExitStack
) -> tuple[Map, Callable[[Batch], Any]]:
    """A `map`, and the function to map over batches. `size` is that of the inputs, in bytes."""
    if jobs is not None and jobs < 1:
        raise EvalreglesError("`jobs` must be at least 1.")
    if gc.isenabled():
        # A batch is many young containers with no cycle among them: see `_collecting`.
        gc.disable()
        stack.callback(gc.enable)
    jobs = jobs or _jobs_that_pay(size)
    if scheduler is None and jobs == 1:
        return _here, partial(Worker(ruleset).run, task)
    job = Job(os.urandom(16), ruleset.rules.files, signature(ruleset.rules), task)
    if scheduler is not None:
        from evalregles.scoring.cluster import connect

        return partial(_in_order, *connect(scheduler, job, stack)), job
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    key = job.token, threading.get_ident()
    _workers[key] = Worker(ruleset)  # forked processes inherit it
    stack.callback(_workers.pop, key, None)
    context = multiprocessing.get_context("fork" if _can_fork() else "spawn")
    pool = ProcessPoolExecutor(jobs, context, initializer=_prepare_process)
    stack.callback(pool.shutdown, cancel_futures=True)
    return partial(_in_order, lambda function, item: pool.submit(_collecting, function, item), 3 * jobs), job


def _here(function: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
    return (_collecting(function, item) for item in items)


def _collecting(function: Callable[[Any], Any], item: Any) -> Any:
    """Collect once a batch, when its containers are gone, instead of every few hundred of them."""
    result = function(item)
    gc.collect(0)
    return result


def _can_fork() -> bool:
    return sys.platform == "linux" and threading.active_count() == 1


def _jobs_that_pay(size: int) -> int:
    # Without fork, a worker imports the caller's script again, which only the caller can allow.
    if not _can_fork():
        return 1
    return max(1, min(len(os.sched_getaffinity(0)), size // BYTES_PER_WORKER, MOST_WORKERS))


def _prepare_process() -> None:
    import signal
    from multiprocessing import parent_process

    def leave_with_parent() -> None:
        parent_process().join()  # type: ignore[union-attr]
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    threading.Thread(target=leave_with_parent, daemon=True).start()
    gc.disable()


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
