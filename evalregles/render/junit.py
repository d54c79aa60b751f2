"""JUnit XML: a case for each field. A case fails only where the command's exit code would."""

from collections.abc import Iterator
from typing import Any, NamedTuple
from xml.etree import ElementTree

from evalregles.auditing.finding import Finding
from evalregles.base.language import Language
from evalregles.diagnosis.warnings import IS_THE_GOLD
from evalregles.render.outline import pair, visible
from evalregles.render.summary import inputs_by_role, tracked_line
from evalregles.report.audit import AuditData
from evalregles.report.common import ReportData
from evalregles.report.comparison import MEASURE_NAMES, ComparisonData, NamedTest, falls_too_far
from evalregles.report.figures import Figures
from evalregles.report.score import ScoreData
from evalregles.report.slices import slice_names

LISTED_ERRORS = 2000
ERRORS_PER_FIELD = 10


class Case(NamedTuple):
    group: str | None
    name: str
    lines: list[str]
    failure: str | None


def render(report: ReportData, t: Language) -> bytes:
    if isinstance(report, ScoreData):
        cases = list(_score(report, t))
    elif isinstance(report, ComparisonData):
        cases = list(_comparison(report, t))
    else:
        assert isinstance(report, AuditData)
        cases = list(_audit(report, t))
    counts = {
        "tests": str(len(cases)),
        "failures": str(sum(c.failure is not None for c in cases)),
        "errors": "0",
    }
    root = ElementTree.Element("testsuites", counts, name="evalregles")
    suite = ElementTree.SubElement(root, "testsuite", counts, name=visible(report.title or "evalregles"))
    properties = ElementTree.SubElement(suite, "properties")
    for name, text in _properties(report, t):
        ElementTree.SubElement(properties, "property", name=visible(name), value=visible(text))
    for case, (group, name) in zip(cases, _distinct_names(cases)):
        element = ElementTree.SubElement(suite, "testcase", classname=group, name=name)
        text = "\n".join(map(visible, case.lines))
        if case.failure is not None:
            ElementTree.SubElement(element, "failure", message=visible(case.failure)).text = text
        elif text:
            ElementTree.SubElement(element, "system-out").text = text
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True)) + b"\n"


def _distinct_names(cases: list[Case]) -> Iterator[tuple[str, str]]:
    """Some viewers keep one case of each name."""
    taken = set()
    for case in cases:
        group, name, number = visible(case.group or "evalregles"), visible(case.name), 1
        while (group, name) in taken:
            number += 1
            name = f"{visible(case.name)} ({number})"
        taken.add((group, name))
        yield group, name


def _properties(report: ReportData, t: Language) -> Iterator[tuple[str, str]]:
    yield "signature", report.signature
    if origin := report.provenance:
        yield "version", origin.version
        yield from ((role, f"{each.name} sha256:{each.hash}") for role, each in inputs_by_role(origin))
    if isinstance(report, ScoreData):
        yield from ((tracked.name, tracked_line(t, tracked)) for tracked in report.tracked)


def _sides(t: Language, expected: Any, predicted: Any) -> str:
    return " / ".join(cell.text for cell in pair(t, expected, predicted, 200))


def _figures(row: Figures, t: Language) -> str:
    template = "{correct}/{total} fields correct ({accuracy:%})"
    return (
        t(template, correct=row.correct, total=row.total, accuracy=row.accuracy) + f", F1 {t.percent(row.f1)}"
    )


def _score(report: ScoreData, t: Language) -> Iterator[Case]:
    gates = {
        (gate.type, gate.field): gate for gate in report.gates if gate.field is not None and gate.path is None
    }
    errors: dict[tuple[str | None, str], list[str]] = {}
    for error in report.some_errors(LISTED_ERRORS):
        row = error.rows()[0]
        line = f"{error.id} {row.place or row.predicted_place}: {_sides(t, row.expected, row.predicted)}"
        errors.setdefault((error.type, error.field), []).append(line)
    confusions = {(table.type, table.field): table.cells for table in report.confusions}
    for field in report.fields:
        gate, lines = gates.pop((field.type, field.field), None), [_figures(field, t)]
        lines += errors.get((field.type, field.field), [])[:ERRORS_PER_FIELD]
        cells = (cell for cell in confusions.get((field.type, field.field), ()) if cell.verdict != "right")
        lines += [f"{cell.count} × {_sides(t, cell.expected, cell.predicted)}" for cell in cells]
        yield Case(
            field.type, field.field, lines, t.translate(gate.message) if gate and not gate.passed else None
        )
    for name, part in zip(slice_names(report.slices), report.slices):
        yield Case(t("Slices"), name, [_figures(part, t)], None)
    for gate in [*gates.values(), *(gate for gate in report.gates if gate.field is None or gate.path)]:
        name, message = gate.path or gate.field or t("All fields"), t.translate(gate.message)
        yield Case(gate.type, name, [message], None if gate.passed else message)


def _comparison(report: ComparisonData, t: Language) -> Iterator[Case]:
    for candidate in report.comparisons:
        by_name: dict[str, list[NamedTest]] = {}
        for test in candidate.tests():
            by_name.setdefault(" ".join(filter(None, (test.type, test.name))) or t("All fields"), []).append(
                test
            )
        for name, tests in by_name.items():
            template = "{measure}: {delta:+} points, p = {p:3}"
            lines = [
                t(template, measure=MEASURE_NAMES[x.measure], delta=x.tested.delta, p=x.tested.p_adjusted)
                for x in tests
            ]
            failing = (
                line
                for line, x in zip(lines, tests)
                if x.tested.is_regression or falls_too_far(x, report.max_drop)
            )
            yield Case(
                candidate.name, name, lines, next(failing, None) if report.fail_on_regression else None
            )
    if IS_THE_GOLD in report.failures():
        yield Case(None, t("Predictions"), [], t.translate(IS_THE_GOLD))


def _audit(report: AuditData, t: Language) -> Iterator[Case]:
    by_path: dict[tuple[str | None, str | None], list[Finding]] = {
        (row.type, row.path): [] for row in report.probes
    }
    for finding in report.findings:
        by_path.setdefault((finding.type, finding.path), []).append(finding)
    for (document_type, path), findings in by_path.items():
        lines = []
        for finding in findings:
            lines.append(f"{finding.loss or finding.kind}: {t.translate(finding.message)}")
            lines += [_sides(t, example.expected, example.predicted) for example in finding.examples]
            lines += (finding.toml or "").splitlines()
        failure = next(
            (t.translate(finding.message) for finding in findings if finding.level != "note"), None
        )
        yield Case(document_type, path or t("All fields"), lines, failure)
