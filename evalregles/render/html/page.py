"""The page: its overview is laid out here, and its script draws the documents."""

import base64
import hashlib
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template
from markupsafe import Markup, escape

from evalregles.base import jsonio
from evalregles.base.language import Language
from evalregles.render.html import assets
from evalregles.render.html.charts import plot
from evalregles.render.html.documents import Documents
from evalregles.render.html.facts import document_count, facts
from evalregles.render.html.marking import changes
from evalregles.render.outline import Outline, Table, plain_blocks, visible
from evalregles.report.common import ReportData
from evalregles.report.comparison import ComparisonData
from evalregles.report.score import ScoreData


def render(report: ReportData, outline: Outline, t: Language, folder: Path) -> str:
    """`folder` is where the page will be, for its links to sources."""
    data: dict[str, object] = {
        "words": {text: t.look_up(text) for text in assets.phrases()} if t.french else {}
    }
    documents = None
    if isinstance(report, ScoreData | ComparisonData) and report.details.systems[0].errors is not None:
        data["facts"] = facts(report, t, folder)
        documents = Documents(report, document_count(report), t).packed()
    sections = [s for s in outline.sections if s.blocks and not (s.is_a_sample and documents)]
    blocks = (block for section in sections for block in plain_blocks(section.blocks))
    widths = {assets.width_of(block) for block in blocks if isinstance(block, Table)}
    widths.update(assets.SCRIPT_WIDTHS if documents else ())
    return _template().render(
        outline=outline,
        sections=sections,
        t=t,
        is_score=isinstance(report, ScoreData),
        can_review=documents and not report.redacted,
        data=Markup(jsonio.dumps(data).decode().replace("<", "\\u003c")),
        documents=documents and Markup(documents),
        style=Markup(assets.style(widths)),
        script=Markup(assets.script()),
        # The page may run its own script, and load nothing.
        policy=(
            "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; "
            f"style-src 'unsafe-inline'; script-src '{_digest(assets.script())}'"
        ),
    )


@cache
def _template() -> Template:
    environment = Environment(
        loader=FileSystemLoader(assets.FOLDER),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda text: visible(text) if type(text) is not Markup and isinstance(text, str) else text,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"prose": _prose, "share": lambda ratio: f"{100 * ratio:.2f}%"}
    environment.globals |= {
        "plot": plot,
        "pieces": _pieces,
        "width_of": assets.width_of,
        "kind_of": lambda block: type(block).__name__,
    }
    return environment.get_template("page.html.j2")


def _prose(text: str) -> Markup:
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(visible(text)))))


def _pieces(text: str, facing: str | None) -> Iterator[tuple[str, bool]]:
    """Each with whether it is marked."""
    position = 0
    for start, end in changes(text, facing)[0] if facing else ():
        yield from ((text[position:start], False), (text[start:end], True))
        position = end
    yield text[position:], False


def _digest(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
