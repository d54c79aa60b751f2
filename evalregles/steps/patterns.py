"""Regular expressions: ours cost nothing until they are used, and a user's cannot run for ever."""

import re
import signal
import threading
import time
from collections.abc import Callable, Iterator
from functools import cached_property, partial

from evalregles.base.language import say

Match = re.Match[str]
LETTER = r"[^\W\d_]"
MOST_SECONDS = 5.0  # of processor time, on one value. A text of a megabyte or more gets as many for each
FEW_STEPS = 10**8
_OPENS_WITH_ANYTHING = r"\.[*+]|\(\.[*+]\??\)(?![*+?{])"
_BRANCH_OR_REFERENCE = r"\||\\\d|\(\?[P(#]"


class Pattern:
    """A regular expression compiled on first use: all of them together would slow start-up."""

    def __init__(self, source: str) -> None:
        self.source = source

    @cached_property
    def search(self) -> Callable[..., Match | None]:
        return re.compile(self.source).search

    @cached_property
    def match(self) -> Callable[..., Match | None]:
        return re.compile(self.source).match

    @cached_property
    def finditer(self) -> Callable[[str], Iterator[Match]]:
        return re.compile(self.source).finditer

    @cached_property
    def sub(self) -> Callable[[str | Callable[[Match], str], str], str]:
        return re.compile(self.source).sub


def substitution(pattern: str, by: str) -> Callable[[str], str]:
    """`re.sub`, which raises TimeoutError when it backtracks for too long. Raises re.error or IndexError."""
    compiled = re.compile(pattern)
    compiled.sub(by, "")
    substitute: Callable[[str], str] = partial(compiled.sub, by)
    if re.match(_OPENS_WITH_ANYTHING, pattern) and not re.search(_BRANCH_OR_REFERENCE, pattern):
        substitute = _once_a_line(pattern, by)
    safe_length = _safe_length(pattern)
    return lambda text: substitute(text) if len(text) < safe_length else _in_time(substitute, text)


def _safe_length(pattern: str) -> float:
    """Below it, no text can take long, and the timer's 8 µs are spared. A group that repeats has none."""
    if re.search(r"\)\s*[*+{]", pattern):
        return 0
    repeats, branches = (sum(map(pattern.count, marks)) for marks in ("*+{", "?|"))
    return float((FEW_STEPS * 0.5**branches) ** (1 / (repeats + 1)))


def _once_a_line(pattern: str, by: str) -> Callable[[str], str]:
    """Where `.*x` fails, it fails on the rest of the line, which `re` would try at each character."""
    or_rest = re.compile(f"(?:{pattern})|(?P<rest>.+)")
    return partial(or_rest.sub, lambda match: match["rest"] or match.expand(by))


_deadline: float | None = None


def _in_time(substitute: Callable[[str], str], text: str) -> str:
    """Only a signal interrupts `re`, and only the main thread gets one."""
    global _deadline
    if threading.current_thread() is not threading.main_thread() or not _has_alarm():
        return substitute(text)
    _deadline = time.thread_time() + MOST_SECONDS * max(1, len(text) >> 20)
    signal.setitimer(signal.ITIMER_VIRTUAL, MOST_SECONDS, MOST_SECONDS / 10)
    try:
        return substitute(text)
    finally:
        _deadline = None
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def _has_alarm() -> bool:
    """Not on Windows, nor where the program has its own use for that signal."""
    if not hasattr(signal, "setitimer"):
        return False
    if (handler := signal.getsignal(signal.SIGVTALRM)) == signal.SIG_DFL:
        signal.signal(signal.SIGVTALRM, _on_alarm)
    return handler in (signal.SIG_DFL, _on_alarm)


def _on_alarm(*_: object) -> None:
    if _deadline is not None and time.thread_time() > _deadline:
        raise TimeoutError(say("the pattern backtracks for too long: anchor it, and do not nest its repeats"))
