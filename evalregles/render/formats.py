"""Any report in any format."""

from collections.abc import Iterator
from importlib import import_module
from typing import Any

from evalregles.base.language import Language
from evalregles.base.problems import EvalreglesError

OUTLINES = {"Report": "score", "Comparison": "comparison", "Audit": "audit"}
ROOM = {"text": 20, "markdown": 20, "html": 100}  # rows that a list may take


def render(report: Any, name: str, lang: str, colour: bool) -> Iterator[bytes]:
    """Each renderer is imported when it is asked for, to keep start-up short."""
    t = Language(lang)
    if name in ("json", "csv"):
        from evalregles.render import data

        return data.as_json(report) if name == "json" else data.as_csv(report, t)
    if name == "junit":
        from evalregles.render import junit

        return iter([junit.render(report, t)])
    if name not in ROOM:
        raise EvalreglesError(f'No format "{name}". Choose text, json, csv, markdown, junit or html.')
    outline = import_module(f"evalregles.render.{OUTLINES[type(report).__name__]}").outline(
        report, t, ROOM[name]
    )
    if name == "html":
        from evalregles.render.html import page

        return iter([page.render(report, outline, t).encode()])
    if name == "markdown":
        from evalregles.render import markdown

        return iter([("\n".join(markdown.render(outline)) + "\n").encode()])
    from evalregles.render import terminal

    return iter([("\n".join(terminal.render(outline, colour)) + "\n").encode()])
