"""Files written whole or not at all."""

import os
import signal
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from evalregles.base.problems import EvalreglesError

STOP_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]


def write_atomically(path: Path, chunks: Iterable[bytes]) -> None:
    try:
        mode = _mode_of(path)
        if mode is not None and not stat.S_ISREG(mode):  # a pipe or a device cannot be replaced
            with path.open("wb") as file:
                file.writelines(chunks)
            return
        target = path.resolve()
        # The whole name of the target might leave no room for the rest.
        draft = target.with_name(f".{target.name[:40]}.{os.urandom(6).hex()}.tmp")
        with _never_left(draft):
            with draft.open("xb") as file:
                if mode is not None:
                    draft.chmod(mode)
                file.writelines(chunks)
            draft.replace(target)
    except OSError as error:
        raise EvalreglesError(f"{path}: cannot be written: {error.strerror}.") from error


def _mode_of(path: Path) -> int | None:
    try:
        return path.stat().st_mode
    except FileNotFoundError:
        return None


@contextmanager
def _never_left(draft: Path) -> Iterator[None]:
    """Remove the draft at the end, even when a signal ends the process. A caller's handler is left alone."""

    def remove_and_stop(number: int, frame: object) -> None:
        with suppress(OSError):
            draft.unlink()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)
        raise SystemExit(128 + number)  # the first process of a container survives its own signal

    handled = []
    try:
        with suppress(ValueError):  # only the main thread may handle signals
            for number in STOP_SIGNALS:
                if signal.getsignal(number) == signal.SIG_DFL:
                    signal.signal(number, remove_and_stop)
                    handled.append(number)
        yield
    finally:
        try:
            draft.unlink(missing_ok=True)
        finally:
            for number in handled:
                signal.signal(number, signal.SIG_DFL)
