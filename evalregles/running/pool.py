"""A pool of processes on this machine, which stops at once when the run does."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing.context import SpawnContext, SpawnProcess
from types import ModuleType
from typing import Any

from evalregles.base.limits import YOUNG_OBJECTS

MOST_ON_WINDOWS = 61  # `ProcessPoolExecutor` refuses more


@contextmanager
def process_pool(jobs: int, forks: bool) -> Iterator[ProcessPoolExecutor]:
    jobs = min(jobs, MOST_ON_WINDOWS) if sys.platform == "win32" else jobs
    context = multiprocessing.get_context("fork") if forks else _FreshContext()
    pool = ProcessPoolExecutor(jobs, context, initializer=_prepare_process)
    try:
        if forks:
            pool.submit(int)  # the first task forks them all, and a library might start a thread before it
        yield pool
    except BaseException:
        _kill_workers(pool)
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _kill_workers(pool: Any) -> None:
    """`shutdown` would wait for the running batches, and has no public way not to before Python 3.14."""
    if pool._broken:  # it is stopping them itself
        return
    # The pool's threads would wait for ever on a message that a killed worker left half sent or half read.
    pool._result_queue._writer.close()
    pool._call_queue._reader.close()
    for process in list(pool._processes.values()):
        process.kill()


class _FreshProcess(SpawnProcess):
    def start(self) -> None:
        with _main_script_hidden(), _ctrl_c_held():
            super().start()


class _FreshContext(SpawnContext):
    Process = _FreshProcess


@contextmanager
def _main_script_hidden() -> Iterator[None]:
    """A fresh process would run the caller's script again, and a worker needs nothing from it."""
    main, stand_in = sys.modules["__main__"], ModuleType("__main__")
    vars(stand_in).update(vars(main), __spec__=None, __file__=None)
    sys.modules["__main__"] = stand_in
    try:
        yield
    finally:
        sys.modules["__main__"] = main


@contextmanager
def _ctrl_c_held() -> Iterator[None]:
    """A process inherits this, and so prints no traceback if Ctrl-C comes while it starts."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _prepare_process() -> None:
    def leave_with_parent() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    threading.Thread(target=leave_with_parent, daemon=True).start()
    gc.set_threshold(YOUNG_OBJECTS)
