"""Standard output and error, and exit codes."""

import gc
import os
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import click

from evalregles.base.limits import YOUNG_OBJECTS
from evalregles.base.problems import EvalreglesError

QUIET_SECONDS = 0.7
FAILED, COULD_NOT_RUN, INTERRUPTED = 1, 2, 130


def is_terminal() -> bool:
    return sys.stdout.isatty()


def wants_colour() -> bool:
    return is_terminal() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def print_out(chunks: Iterable[bytes]) -> None:
    """Always UTF-8, whatever the locale. A reader that has left, as `head` does, is no error."""
    try:
        sys.stdout.buffer.writelines(chunks)
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def note(text: str) -> None:
    from evalregles.render.outline import visible

    with suppress(BrokenPipeError):
        click.echo("\n".join(map(visible, text.split("\n"))), err=True)


@contextmanager
def exit_codes() -> Iterator[None]:
    try:
        yield
    except EvalreglesError as error:
        note(f"Error: {error}")
        sys.exit(COULD_NOT_RUN)
    except (OSError, MemoryError) as error:
        note(f"Error: {error or 'out of memory'}.")
        sys.exit(COULD_NOT_RUN)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)


@contextmanager
def rare_collections() -> Iterator[None]:
    """Only the command line may tune the collector, since the process is its own."""
    thresholds = gc.get_threshold()
    gc.set_threshold(YOUNG_OBJECTS)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


class ProgressBar(ExitStack):
    """Appears only on a terminal, and only once the run has taken a while."""

    def __init__(self) -> None:
        super().__init__()
        self._start = time.monotonic()
        self._bar: Any = None

    def __call__(self, done: int, total: int) -> None:
        if self._bar is None and time.monotonic() - self._start > QUIET_SECONDS and sys.stderr.isatty():
            self.callback(click.echo, "\x1b[1A\x1b[2K", nl=False, err=True)
            self._bar = self.enter_context(click.progressbar(length=total, file=sys.stderr, show_pos=True))
        if self._bar is not None:
            self._bar.update(done - self._bar.pos)
