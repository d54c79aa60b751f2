"""Open a stored report, comparison or audit."""

import os
from json import JSONDecodeError
from pathlib import Path

from msgspec import structs

from evalregles.base import jsonio
from evalregles.base.problems import EvalreglesError
from evalregles.base.text import read_text
from evalregles.commands.audit import Audit
from evalregles.commands.compare import Comparison
from evalregles.commands.evaluate import Report
from evalregles.report.comparison import ComparisonData
from evalregles.report.score import ScoreData
from evalregles.report.stored import from_json


def load(path: str | os.PathLike[str]) -> Report | Comparison | Audit:
    """From the JSON that any release wrote."""
    try:
        data = from_json(jsonio.loads(read_text(Path(path))))
    except (ValueError, RecursionError) as error:
        cause = jsonio.why_not_json(error) if isinstance(error, JSONDecodeError) else error
        raise EvalreglesError(
            f"{path}: not a report of evalregles: {cause}. Give a file written with `--format json`."
        ) from error
    if isinstance(data, ScoreData):
        return Report(**structs.asdict(data))
    if isinstance(data, ComparisonData):
        return Comparison(**structs.asdict(data))
    return Audit(**structs.asdict(data))
