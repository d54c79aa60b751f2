"""Standard output and error, and exit codes."""

import atexit
import errno
import gc
import os
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, TextIO

import click

from evalregles.base.language import Language
from evalregles.base.limits import YOUNG_OBJECTS
from evalregles.base.problems import EvalreglesError, shorten

QUIET_SECONDS = 0.7
FAILED, COULD_NOT_RUN, INTERRUPTED = 1, 2, 130
TRACEBACK_SWITCH = "EVALREGLES_TRACEBACK"


def is_terminal() -> bool:
    return sys.stdout is not None and sys.stdout.isatty()


def wants_colour() -> bool:
    return is_terminal() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def print_out(chunks: Iterable[bytes]) -> None:
    """Always UTF-8, whatever the locale. A reader that has left, as `head` does, is no error."""
    if sys.stdout is None:
        raise EvalreglesError("Standard output is closed. To discard it, redirect it to the null device.")
    try:
        sys.stdout.buffer.writelines(chunks)
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        _discard(sys.stdout)
    except OSError as error:
        raise EvalreglesError(f"Standard output cannot be written: {error.strerror}.") from error


def note(text: str) -> None:
    from evalregles.render.outline import visible

    try:
        click.echo("\n".join(map(visible, text.split("\n"))), err=True)
    except OSError:
        _discard(sys.stderr)


def _discard(stream: TextIO) -> None:
    """Points a broken stream at the null device, or flushing it at exit would change the exit code."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


@contextmanager
def exit_codes(t: Language) -> Iterator[None]:
    """Python and click would exit with 1 on an exception, and 1 means that a gate failed."""
    try:
        yield
    except (SystemExit, click.exceptions.Exit):
        raise
    except click.UsageError as error:
        _note_usage(t, error)
        sys.exit(COULD_NOT_RUN)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except BaseException as error:  # a library in Rust panics with a BaseException
        try:
            if sys.stdout is not None:
                sys.stdout.flush()
        except OSError:
            _discard(sys.stdout)
        if os.environ.get(TRACEBACK_SWITCH):
            from traceback import format_exc

            note(format_exc())
        note(t("Error: {message}", message=_message_of(error)))
        sys.exit(COULD_NOT_RUN)


def _note_usage(t: Language, error: click.UsageError) -> None:
    """Prints a usage error as click would, but in the language asked for."""
    if isinstance(error, click.exceptions.NoArgsIsHelpError):
        note(error.format_message())
        return
    if context := error.ctx:
        arguments = " ".join(context.command.collect_usage_pieces(context))
        note(t("Usage: {command} {arguments}", command=context.command_path, arguments=arguments))
        note(t("Try '{command} --help' for help.", command=context.command_path) + "\n")
    note(t("Error: {message}", message=error.format_message()))


def _message_of(error: BaseException) -> str:
    if _is_out_of_memory(error):
        return "Out of memory. Run with more, or with --jobs 1. JSON Lines need the least."
    if isinstance(error, EvalreglesError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return (
        f"Unexpected {type(error).__name__}: {shorten(str(error), 300).rstrip('.') or 'no message'}. "
        f"This is a bug in evalregles or a plugin. Set {TRACEBACK_SWITCH}=1 to see where."
    )


def _is_out_of_memory(error: BaseException | None) -> bool:
    """Looks at causes too, since it may have been reported as the failure of a reader or a step."""
    if isinstance(error, MemoryError) or (isinstance(error, OSError) and error.errno == errno.ENOMEM):
        return True
    return error is not None and _is_out_of_memory(error.__cause__)


@contextmanager
def rare_collections() -> Iterator[None]:
    """Only the command line may tune the collector, since the process is its own."""
    thresholds = gc.get_threshold()
    gc.set_threshold(YOUNG_OBJECTS)
    atexit.register(gc.freeze)  # the collections that Python makes on leaving take a tenth of a short run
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
        self._is_shown = sys.stderr is not None and sys.stderr.isatty()

    def __call__(self, done: int, total: int) -> None:
        if self._bar is None and time.monotonic() - self._start > QUIET_SECONDS and self._is_shown:
            self.callback(click.echo, "\x1b[1A\x1b[2K", nl=False, err=True)
            self._bar = self.enter_context(click.progressbar(length=total, file=sys.stderr, show_pos=True))
        if self._bar is not None:
            self._bar.update(done - self._bar.pos)
