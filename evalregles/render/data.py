"""JSON and CSV: the formats that hold every error."""

import csv
import io
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import msgspec

from evalregles.base import jsonio
from evalregles.base.language import Language
from evalregles.base.problems import shorten
from evalregles.render.outline import visible
from evalregles.report.result import Result
from evalregles.report.score import Report

OPTIONAL = ("repeats", "bascet", "confidence")
LONGEST_CELL = 32_000  # Excel's own limit is 32,767
ROWS_AT_ONCE = 2000
TALLY = ["correct", "total", "accuracy", "low", "high", "score", "precision", "recall", "f1"]
ERROR = ["run", "id", "kind", "places", "expected", "predicted"]


def as_json(report: Result) -> Iterator[bytes]:
    names = [name for name in report.__struct_fields__ if name not in ("context", "log")]
    head = {name: getattr(report, name) for name in names if name not in OPTIONAL or getattr(report, name)}
    text = jsonio.dumps(head)
    try:
        text = msgspec.json.format(text, indent=2)
    except msgspec.DecodeError:  # a lone surrogate
        text = text[:-1] + b"\n}"
    if not isinstance(report, Report):
        yield text + b"\n"
        return
    # The errors are already JSON, one a line, and may not fit in memory.
    yield text[:-2] + b',\n  "errors": ['
    blocks = (
        (jsonio.dumps(error) + b"\n" for error in report.iter_errors())
        if report.redacted
        else report.log.blocks()
    )
    for number, block in enumerate(blocks):
        yield (b",\n    " if number else b"\n    ") + block[:-1].replace(b"\n", b",\n    ")
    yield b"\n  ]\n}\n"


def as_csv(report: Any, t: Language) -> Iterator[bytes]:
    """As Excel expects it in the report's language: with a BOM, and `;` where the decimal mark is a comma."""
    buffer = io.StringIO()
    writer = csv.writer(buffer, delimiter=";" if t.french else ",")
    rows = {"Report": _score_rows, "Comparison": _comparison_rows, "Audit": _audit_rows}[
        type(report).__name__
    ](report, t)
    buffer.write("\ufeff")
    while chunk := list(islice(rows, ROWS_AT_ONCE)):
        writer.writerows(chunk)
        yield buffer.getvalue().encode()
        buffer.seek(0)
        buffer.truncate()


def _name(text: str | None) -> str:
    """A spreadsheet runs a cell that starts like a formula."""
    cell = shorten(visible(text or ""), LONGEST_CELL)
    return "'" + cell if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def _value(value: Any) -> str:
    """As JSON, so that "01000" keeps its zero, "14/10/26" is not a date, and null is not ""."""
    text = jsonio.dumps(value).decode()
    return text if text.isprintable() and len(text) <= LONGEST_CELL else shorten(visible(text), LONGEST_CELL)


def _numbers(t: Language, numbers: Iterable[float | None]) -> list[str]:
    return ["" if n is None else repr(n).replace(".", "," if t.french else ".") for n in numbers]


def _score_rows(report: Report, t: Language) -> Iterator[list[Any]]:
    yield ["row", "type", "field", *TALLY, *ERROR, "signature"]
    for kind, rows in (("total", [report.total]), ("type", report.types), ("field", report.fields)):
        for row in rows:
            figures = [row.correct, row.total, row.accuracy, *(row.interval or (None, None)), row.score]
            names = (_name(getattr(row, name, None)) for name in ("type", "field"))
            numbers = _numbers(t, [*figures, row.precision, row.recall, row.f1])
            yield [kind, *names, *numbers, *[""] * len(ERROR), report.signature]
    blank = [""] * len(TALLY)
    for e in report.iter_errors():
        where = _name(e.run), _name(e.id), e.kind, _name(" ".join(e.places))
        yield [
            "error",
            _name(e.type),
            _name(e.field),
            *blank,
            *where,
            _value(e.expected),
            _value(e.predicted),
            "",
        ]


def _comparison_rows(report: Any, t: Language) -> Iterator[list[Any]]:
    figures = ["baseline", "accuracy", "delta", "low", "high", "p_value", "p_adjusted", "fixed", "broken"]
    yield ["candidate", "type", "field", *figures, "signature"]
    baseline = report.systems[0]
    for system, candidate in zip(report.systems[1:], report.comparisons):
        for before, after, d in zip(*([own.total, *own.fields] for own in (baseline, system, candidate))):
            names = candidate.name, getattr(d, "type", None), getattr(d, "field", None)
            numbers = [
                before.accuracy,
                after.accuracy,
                d.delta,
                *d.interval,
                d.p_value,
                d.p_adjusted,
                d.fixed,
                d.broken,
            ]
            yield [*map(_name, names), *_numbers(t, numbers), report.signature]


def _audit_rows(report: Any, t: Language) -> Iterator[list[Any]]:
    def example(row: Any) -> list[str]:
        return (
            [_value(row.examples[0].expected), _value(row.examples[0].predicted)]
            if row.examples
            else ["", ""]
        )

    yield ["row", "type", "field", "kind", "gained", "message", "expected", "predicted", "signature"]
    for f in report.findings:
        yield [
            f.level,
            _name(f.type),
            _name(f.path),
            f.kind,
            "",
            _name(t.translate(f.message)),
            *example(f),
            report.signature,
        ]
    for line in report.ledger.steps if report.ledger else ():
        names = map(_name, (line.type, line.field, line.step))
        yield ["ledger", *names, line.gained, _name(line.setting), *example(line), report.signature]
