"""A Dask cluster as a place to run batches. Needs the extra `dask`."""

import os
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import ExitStack
from typing import Any

from evalregles.base.problems import EvalreglesError

CONNECTION_SECONDS = 10
PATIENCE = 30  # seconds without a worker


class _Pending:
    def __init__(self, client: Any, future: Any) -> None:
        self.client, self.future = client, future

    def result(self) -> Any:
        from distributed import KilledWorker

        try:
            while True:
                try:
                    return self.future.result(timeout=1)
                except TimeoutError:
                    # Dask runs a dead worker's batch again elsewhere, and would wait for ever for one.
                    self.client.wait_for_workers(1, timeout=PATIENCE)
        except (KilledWorker, CancelledError, OSError) as error:
            raise BrokenExecutor from error


def connect(address: str, job: Any, stack: ExitStack) -> tuple[Callable[[Any, Any], Any], int]:
    """A function that submits a call, and how many calls to keep in flight."""
    try:
        from distributed import Client
    except ImportError:
        raise EvalreglesError("--scheduler needs Dask. Run `pip install distributed`.") from None
    try:
        client = stack.enter_context(Client(address, timeout=CONNECTION_SECONDS, set_as_default=False))
        client.wait_for_workers(1, timeout=PATIENCE)
    except (OSError, ValueError) as error:
        raise EvalreglesError(f"{address}: no Dask cluster with a worker answers there: {error}.") from error
    try:
        client.run(job.check)
    except EvalreglesError:
        raise
    except Exception as error:
        raise EvalreglesError(
            f"{address}: a worker cannot run evalregles ({error!r}). "
            "Install the same version on every worker."
        ) from error

    def submit(function: Any, item: Any) -> _Pending:
        return _Pending(client, client.submit(function, item, key=f"evalregles-{os.urandom(12).hex()}"))

    return submit, 4 * sum(client.nthreads().values())
