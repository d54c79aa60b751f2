"""A report as one CSV table, whose `row` column says what each row is."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from evalregles.auditing.finding import Example, Points
from evalregles.base.language import Language
from evalregles.base.problems import shorten
from evalregles.render.cells import csv_chunks, name_cell, number_cell, value_cell
from evalregles.render.summary import inputs_by_role
from evalregles.report.audit import AuditData
from evalregles.report.common import ReportData
from evalregles.report.comparison import Candidate, ComparisonData, Delta, System, Tested
from evalregles.report.figures import Figures, PathFigures, Tracked
from evalregles.report.score import ScoreData
from evalregles.report.slices import slice_names

LONGEST_CELL = 32_000  # Excel's own limit is 32,767
VALUE_COLUMNS = ("expected", "predicted", "baseline_value")
SOURCE = "source hash"
SCORE = (
    "row type field correct total accuracy low high score precision recall f1 run id kind places "
    "expected predicted "
    f"signature path place predicted_place f1_low f1_high slice count sum mean {SOURCE}"
)
COMPARISON = (
    "candidate type field baseline accuracy delta low high p_value p_adjusted fixed broken signature "
    "row path slice "
    "f1_baseline f1 f1_delta f1_low f1_high f1_p_value f1_p_adjusted id place expected "
    "baseline_value predicted "
    f"count sum mean {SOURCE}"
)
AUDIT = (
    "row type field kind gained message expected predicted signature loss accuracy_points f1_points "
    f"signed {SOURCE}"
)

Cells = dict[str, Any]


def as_csv(report: ReportData, t: Language) -> Iterator[bytes]:
    if isinstance(report, ScoreData):
        columns, rows = SCORE.split(), _score_rows(report)
    elif isinstance(report, ComparisonData):
        columns, rows = COMPARISON.split(), _comparison_rows(report)
    else:
        assert isinstance(report, AuditData)
        columns, rows = AUDIT.split(), _audit_rows(report, t)
    positions = {name: number for number, name in enumerate(columns)}

    def line(cells: Cells) -> list[str]:
        texts = [""] * len(columns)
        for name, cell in cells.items():
            if name in VALUE_COLUMNS or cell is not None:
                if name in VALUE_COLUMNS:
                    text = value_cell(cell)
                else:
                    text = name_cell(cell) if isinstance(cell, str) else number_cell(cell, t)
                texts[positions[name]] = text if len(text) <= LONGEST_CELL else shorten(text, LONGEST_CELL)
        return texts

    def lines() -> Iterator[list[str]]:
        yield columns
        for cells in chain(rows, _sources(report)):
            yield line(cells if "id" in cells else cells | {"signature": report.signature})

    return csv_chunks(lines(), t)


def _sources(report: ReportData) -> Iterator[Cells]:
    if report.title:
        yield {"row": "title", "source": report.title}
    if origin := report.provenance:
        for role, each in inputs_by_role(origin):
            yield {"row": role, "source": each.name, "hash": each.hash}
        yield {"row": "version", "source": f"evalregles {origin.version}"}


def _tracked(number: Tracked) -> Cells:
    return {
        "row": "tracked",
        "field": number.name,
        "count": number.count,
        "sum": number.sum,
        "mean": number.mean,
    }


def _figures(row: Figures | PathFigures) -> Cells:
    cells: Cells = {"precision": row.precision, "recall": row.recall, "f1": row.f1}
    if isinstance(row, Figures):
        cells |= {"correct": row.correct, "total": row.total, "accuracy": row.accuracy, "score": row.score}
        cells |= zip(("low", "high"), row.interval or ())
        cells |= zip(("f1_low", "f1_high"), row.f1_interval or ())
    return cells


def _score_rows(report: ScoreData) -> Iterator[Cells]:
    errors = report.iter_errors()
    yield {"row": "total", **_figures(report.total)}
    yield from ({"row": "type", "type": row.type, **_figures(row)} for row in report.types)
    yield from (
        {"row": "field", "type": row.type, "field": row.field, **_figures(row)} for row in report.fields
    )
    for field in report.fields:
        where = {"type": field.type, "field": field.field}
        inner = (path for path in field.paths if path.path != field.field)
        yield from ({"row": "path", **where, "path": path.path, **_figures(path)} for path in inner)
    for table in report.confusions:
        where = {"type": table.type, "field": table.field}
        for cell in table.cells:
            yield {
                "row": "confusion",
                **where,
                "kind": cell.verdict,
                "expected": cell.expected,
                "predicted": cell.predicted,
                "count": cell.count,
            }
    for name, row in zip(slice_names(report.slices), report.slices):
        yield {"row": "slice", "slice": name, "count": row.documents, **_figures(row)}
    yield from map(_tracked, report.tracked)
    for error in errors:
        where = {"type": error.type, "field": error.field, "run": error.run, "id": error.id}
        sides = {"expected": error.expected, "predicted": error.predicted}
        yield {"row": "error", **where, "kind": error.kind, "places": " ".join(error.places), **sides}
        for value in error.differences:
            places = {"path": value.path, "place": value.place, "predicted_place": value.predicted_place}
            yield {
                "row": "value",
                **where,
                "kind": value.verdict,
                **places,
                "expected": value.expected,
                "predicted": value.predicted,
            }


def _tested(tested: Tested | None, prefix: str = "") -> Cells:
    if tested is None:
        return {}
    figures = tested.delta, *tested.interval, tested.p_value, tested.p_adjusted
    return {
        prefix + name: figure
        for name, figure in zip(("delta", "low", "high", "p_value", "p_adjusted"), figures)
    }


def _delta(before: Figures, after: Figures, delta: Delta) -> Cells:
    cells = {
        "baseline": before.accuracy,
        "accuracy": after.accuracy,
        "f1_baseline": before.f1,
        "f1": after.f1,
    }
    return cells | {"fixed": delta.fixed, "broken": delta.broken} | _tested(delta) | _tested(delta.f1, "f1_")


def _comparison_rows(report: ComparisonData) -> Iterator[Cells]:
    for system, candidate in zip(report.systems[1:], report.comparisons):
        yield from (
            {"candidate": candidate.name, **row}
            for row in _candidate_rows(report.systems[0], system, candidate)
        )
    for system in report.systems:
        yield from (_tracked(number) | {"candidate": system.name} for number in system.tracked)
    for s in report.suspect_gold:
        yield {
            "row": "suspect",
            "type": s.type,
            "field": s.field,
            "id": s.id,
            "path": s.path,
            "place": s.place,
            "expected": s.expected,
            "predicted": s.predicted,
        }


def _candidate_rows(baseline: System, system: System, candidate: Candidate) -> Iterator[Cells]:
    yield {"row": "total", **_delta(baseline.total, system.total, candidate.total)}
    for before, after, delta in zip(baseline.fields, system.fields, candidate.fields):
        yield {"row": "field", "type": delta.type, "field": delta.field, **_delta(before, after, delta)}
    f1_before, f1_after = baseline.f1_by_path(), system.f1_by_path()
    for path in chain.from_iterable(candidate.inner_paths().values()):
        f1 = {
            "f1_baseline": f1_before.get((path.type, path.path)),
            "f1": f1_after.get((path.type, path.path)),
        }
        yield {
            "row": "path",
            "type": path.type,
            "field": path.field,
            "path": path.path,
            **f1,
            **_tested(path.f1, "f1_"),
        }
    for name, *sides in zip(slice_names(candidate.slices), baseline.slices, system.slices, candidate.slices):
        yield {"row": "slice", "slice": name, **_delta(*sides)}  # type: ignore[arg-type]
    for row, changes in (("broken", candidate.broken_verdicts), ("fixed", candidate.fixed_verdicts)):
        for change in changes:
            for value in change.changed_values():
                where = {
                    "type": change.type,
                    "field": change.field,
                    "id": change.id,
                    "path": value.path,
                    "place": value.place,
                }
                yield {
                    "row": row,
                    **where,
                    "expected": value.expected,
                    "baseline_value": value.baseline,
                    "predicted": value.candidate,
                }


def _audit_rows(report: AuditData, t: Language) -> Iterator[Cells]:
    def evidence(examples: Iterable[Example], points: Points | None) -> Cells:
        cells: Cells = {"accuracy_points": points.accuracy, "f1_points": points.f1} if points else {}
        return cells | next(({"expected": e.expected, "predicted": e.predicted} for e in examples), {})

    for f in report.findings:
        about = {"type": f.type, "field": f.path, "kind": f.kind, "loss": f.loss, "signed": f.signed}
        yield {"row": f.level, **about, "message": t.translate(f.message), **evidence(f.examples, f.points)}
    for line in report.ledger.steps if report.ledger else ():
        about = {"type": line.type, "field": line.field, "kind": line.step, "message": line.setting}
        yield {"row": "ledger", **about, "gained": line.gained, **evidence(line.examples, line.points)}
