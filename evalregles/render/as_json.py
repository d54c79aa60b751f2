"""A report as JSON."""

from collections.abc import Iterator

import msgspec

from evalregles.base import jsonio
from evalregles.report.common import ReportData
from evalregles.report.score import ScoreData

ONLY_WHEN_SET = ("repeats", "bascet", "confidence")


def as_json(report: ReportData) -> Iterator[bytes]:
    names = (name for name in report.__struct_fields__ if name != "details")
    text = jsonio.dumps(
        {n: getattr(report, n) for n in names if n not in ONLY_WHEN_SET or getattr(report, n)}
    )
    try:
        text = msgspec.json.format(text, indent=2)
    except msgspec.DecodeError:  # a lone surrogate
        text = text[:-1] + b"\n}"
    if not isinstance(report, ScoreData):
        yield text + b"\n"
        return
    # The errors are already JSON, one a line, and may not fit in memory.
    blocks = report.details.systems[0].error_blocks()
    yield text[:-2] + b',\n  "errors": ['
    for number, block in enumerate(filter(None, blocks)):
        yield (b",\n    " if number else b"\n    ") + block[:-1].replace(b"\n", b",\n    ")
    yield b"\n  ]\n}\n"
