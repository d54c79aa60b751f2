"""An outline as a page."""

import base64
import hashlib
import re
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template
from markupsafe import Markup, escape

from evalregles.base.language import Language
from evalregles.render.html.charts import plot
from evalregles.render.html.explorer import explorer
from evalregles.render.outline import Bar, Outline, visible
from evalregles.report.common import ReportData
from evalregles.report.score import ScoreData

FOLDER = Path(__file__).parent


def render(report: ReportData, outline: Outline, t: Language) -> str:
    style, script = ((FOLDER / name).read_text("utf-8") for name in ("page.css", "page.js"))
    return _template().render(
        outline=outline,
        t=t,
        gauge=_gauge(report) if isinstance(report, ScoreData) else None,
        explorer=explorer(report, t) if isinstance(report, ScoreData) else None,
        style=Markup(style),
        script=Markup(script),
        # The page may run its own script, and load nothing.
        policy=(
            f"default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src '{_digest(script)}'"
        ),
    )


def _gauge(report: ScoreData) -> Bar:
    total = report.total
    if report.measure == "accuracy":
        return Bar(0, total.accuracy or 0, total.interval, report.empty_baseline or None)
    return Bar(0, total.value_of(report.measure) or 0, total.f1_interval if report.measure == "f1" else None)


@cache
def _template() -> Template:
    environment = Environment(
        loader=FileSystemLoader(FOLDER),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda text: visible(text) if type(text) is not Markup and isinstance(text, str) else text,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"prose": _prose, "share": lambda ratio: f"{100 * ratio:.2f}%"}
    environment.globals |= {"plot": plot, "kind_of": lambda block: type(block).__name__}
    return environment.get_template("page.html.j2")


def _prose(text: str) -> Markup:
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(visible(text)))))


def _digest(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
