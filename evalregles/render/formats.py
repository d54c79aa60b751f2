"""Any report in any format. Each renderer is imported when it is asked for, to keep start-up short."""

from collections.abc import Iterator
from pathlib import Path

from evalregles.base.language import Language
from evalregles.base.problems import EvalreglesError
from evalregles.render.outline import Outline
from evalregles.report.common import ReportData
from evalregles.report.score import ScoreData

ROOM = {"text": 20, "markdown": 20, "html": 100}  # rows that a list may take


def render(
    report: ReportData, name: str, lang: str, colour: bool, is_terminal: bool, folder: Path
) -> Iterator[bytes]:
    """`folder` is where it will be saved."""
    t = Language(lang)
    match name:
        case "json":
            from evalregles.render.as_json import as_json

            return as_json(report)
        case "csv":
            from evalregles.render.as_csv import as_csv

            return as_csv(report, t)
        case "junit":
            from evalregles.render import junit

            return iter([junit.render(report, t)])
        case "html":
            from evalregles.render.html import page

            return iter([page.render(report, _outline(report, t, ROOM[name]), t, folder).encode()])
        case "markdown":
            from evalregles.render import markdown

            lines = markdown.render(_outline(report, t, ROOM[name]))
        case "text":
            from evalregles.render import terminal

            lines = terminal.render(_outline(report, t, ROOM[name]), colour, is_terminal)
        case _:
            raise EvalreglesError(f'No format "{name}". Choose text, json, csv, markdown, junit or html.')
    return iter([("\n".join(lines) + "\n").encode()])


def _outline(report: ReportData, t: Language, room: int) -> Outline:
    if isinstance(report, ScoreData):
        from evalregles.render import score

        return score.outline(report, t, room)
    from evalregles.render import audit, comparison
    from evalregles.report.audit import AuditData
    from evalregles.report.comparison import ComparisonData

    if isinstance(report, ComparisonData):
        return comparison.outline(report, t, room)
    assert isinstance(report, AuditData)
    return audit.outline(report, t, room)
