"""What the page's script needs to know of the whole report. `script/types.d.ts` describes it."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from evalregles.base import jsonio
from evalregles.base.hashing import hash_of_bytes
from evalregles.base.language import Language
from evalregles.base.paths import short_names
from evalregles.render.html.differences import Side, value_of
from evalregles.report.comparison import ComparisonData, System
from evalregles.report.figures import FieldFigures
from evalregles.report.score import ScoreData
from evalregles.report.slices import slice_names
from evalregles.report.sources import SourceFiles

MOST_RULINGS = 20_000


def document_count(report: ScoreData | ComparisonData) -> int:
    return (report if isinstance(report, ScoreData) else report.systems[0]).documents.gold


def facts(report: ScoreData | ComparisonData, t: Language, folder: Path) -> dict[str, Any]:
    """`folder` is where the page will be."""
    details, first = report.details, report.details.systems[0]
    figures: Sequence[ScoreData | System] = [report] if isinstance(report, ScoreData) else report.systems
    names = [""] if isinstance(report, ScoreData) else [system.name for system in report.systems]
    short = short_names(names) if len(names) > 1 else {"": ""}
    runs = []
    for number, stored in enumerate(details.systems):
        short_runs = short_names(stored.run_names)
        runs += [{"name": short_runs[name], "system": number} for name in stored.run_names]
    judged = [line for line in details.rulings if line.judge]
    patterns = report.patterns if isinstance(report, ScoreData) and details.pattern_rows else []
    return {
        "key": _key(report),
        "isRedacted": report.redacted,
        "documentCount": document_count(report),
        "hasEveryDocument": first.documents is not None,
        "hasRightValues": first.right_values is not None,
        "hasSources": first.sources is not None,
        "sourceLink": _source_link(details.source_files, folder) if details.source_files else None,
        "systems": [
            {"name": short[name], "paths": _paths(each.fields)} for name, each in zip(names, figures)
        ],
        "runs": runs,
        "fields": [(field.type, field.field) for field in figures[0].fields],
        "slices": slice_names(figures[0].slices) if details.slices else [],
        "patterns": [
            {
                "path": each.path,
                "summary": t.translate(each.summary),
                "example": value_of(each.examples[0].expected),
            }
            for each in patterns
        ],
        "suspects": [
            {"id": each.id, "place": each.place or each.field}
            for each in (report.suspect_gold if isinstance(report, ComparisonData) else [])
        ],
        "confirmed": [
            {"type": line.type, "id": line.id, "path": line.path, "by": line.by}
            | {"expected": jsonio.show(line.expected), "predicted": jsonio.show(line.predicted)}
            for line in details.rulings
            if not line.judge and line.verdict == "different"
        ],
        "rulingCount": len(judged),
        "rulings": [
            {
                "type": line.type,
                "path": line.path,
                "expected": Side(value=value_of(line.expected)),
                "predicted": Side(value=value_of(line.predicted)),
                "verdict": line.verdict,
                "judge": line.judge,
                "reason": line.reason,
            }
            # A wrong `same` hides an error, so those come first.
            for line in sorted(judged, key=lambda line: line.verdict != "same")[:MOST_RULINGS]
        ],
    }


def _paths(fields: list[FieldFigures]) -> list[dict[str, Any]]:
    """The true counts of differences, whatever the page holds."""
    return [
        {"type": field.type, "field": field.field, "path": path.path, "differences": path.differences}
        for field in fields
        for path in field.paths
    ]


def _key(report: ScoreData | ComparisonData) -> str:
    """Names this report's review in the browser's storage, which all local pages may share."""
    content = report.provenance or (report.errors if isinstance(report, ScoreData) else report.comparisons)
    return hash_of_bytes(jsonio.dumps([type(report).__name__, report.title, report.signature, content]))[:24]


def _source_link(files: SourceFiles, folder: Path) -> str:
    """With `{id}` left in. It is relative unless the pattern is a web address, so it can run no script."""
    if re.match(r"https?://[^/{]+/", files.pattern):
        return files.pattern
    target = files.folder / Path(files.pattern).expanduser()
    try:
        link = "./" + quote(Path(os.path.relpath(target, folder)).as_posix(), errors="replace")
    except ValueError:  # another drive
        link = target.as_uri()
    return link.replace(quote("{id}"), "{id}")
