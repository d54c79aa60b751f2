"""A report's JSON, of any released format, as report data again."""

from typing import Any

import msgspec

from evalregles.base import jsonio
from evalregles.base.spool import Spool
from evalregles.report.audit import AuditData, outcome_of
from evalregles.report.common import FORMAT, Details
from evalregles.report.comparison import ComparisonData
from evalregles.report.score import ScoreData
from evalregles.scoring.rows import Error, ErrorGroup
from evalregles.scoring.system import StoredRows


def from_json(content: Any) -> ScoreData | ComparisonData | AuditData:
    """Raises ValueError, which says what is wrong with it."""
    if not isinstance(content, dict) or not {"format", "signature"} <= content.keys():
        raise ValueError("it has no `format` and `signature`")
    if content["format"] != FORMAT:
        raise ValueError(f"it is in format {content['format']}, which needs a later release")
    content = {key: value for key, value in content.items() if key != "details"}
    try:
        if "findings" in content:
            audit = msgspec.convert(content, AuditData)
            audit.outcome = outcome_of(audit.findings)
            return audit
        if "comparisons" in content:
            comparison = msgspec.convert(content, ComparisonData)
            comparison.details.systems = [
                StoredRows(system.runs, None, None, None) for system in comparison.systems
            ]
            return comparison
        score = msgspec.convert(content, ScoreData)
        score.details = Details(systems=[_rows(score, msgspec.convert(content.get("errors"), list[Error]))])
        return score
    except msgspec.ValidationError as error:
        raise ValueError(str(error)) from error


def _rows(score: ScoreData, errors: list[Error]) -> StoredRows:
    lines = [(ErrorGroup(e.type, e.field, e.kind == "failed"), jsonio.dumps(e)) for e in errors]
    rows = StoredRows([run.name for run in score.runs], None, Spool(line + b"\n" for _, line in lines), None)
    rows.sample.add(lines)
    rows.error_count = len(lines)
    return rows
