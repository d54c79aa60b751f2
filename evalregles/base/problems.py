"""The one exception, and the pieces of its messages."""

from collections.abc import Iterable


class EvalreglesError(Exception):
    """The job could not run. The message gives the place, the cause and the fix."""


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence to append to a message, or nothing when no known name is close."""
    close = closest(name, known)
    return f' Did you mean "{close}"?' if close else ""


def closest(name: str, known: Iterable[str]) -> str | None:
    from difflib import get_close_matches

    spellings = {other.casefold(): other for other in sorted(known) if other != name}
    found = get_close_matches(name.casefold(), spellings, n=1, cutoff=0.66)
    return spellings[found[0]] if found else None


def some(names: Iterable[object], limit: int = 8) -> str:
    """The first few names, quoted."""
    listed = list(names)
    shown = ", ".join(f'"{shorten(str(name), 60)}"' for name in listed[:limit])
    return (shown + ", …" if len(listed) > limit else shown) or "nothing"


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"
