"""JUnit XML: a case for each field. A case fails only where the command's exit code would."""

from collections.abc import Iterator
from typing import Any, NamedTuple
from xml.etree import ElementTree

from evalregles.base.language import Language
from evalregles.render.outline import field_name, pair, visible
from evalregles.report.score import Report

LISTED_ERRORS = 2000
ERRORS_PER_FIELD = 10


class Case(NamedTuple):
    group: str | None
    name: str
    lines: list[str]
    failure: str | None


def render(report: Any, t: Language) -> bytes:
    cases = list(
        {"Report": _score, "Comparison": _comparison, "Audit": _audit}[type(report).__name__](report, t)
    )
    counts = {
        "tests": str(len(cases)),
        "failures": str(sum(c.failure is not None for c in cases)),
        "errors": "0",
    }
    root = ElementTree.Element("testsuites", counts, name="evalregles")
    suite = ElementTree.SubElement(root, "testsuite", counts, name="evalregles")
    ElementTree.SubElement(
        ElementTree.SubElement(suite, "properties"), "property", name="signature", value=report.signature
    )
    for case in cases:
        element = ElementTree.SubElement(
            suite, "testcase", classname=visible(case.group or "evalregles"), name=visible(case.name)
        )
        text = "\n".join(map(visible, case.lines))
        if case.failure is not None:
            ElementTree.SubElement(element, "failure", message=visible(case.failure)).text = text
        elif text:
            ElementTree.SubElement(element, "system-out").text = text
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True)) + b"\n"


def _sides(expected: Any, predicted: Any) -> str:
    return " / ".join(cell.text for cell in pair(expected, predicted, 200))


def _score(report: Report, t: Language) -> Iterator[Case]:
    gates = {(gate.type, gate.field): gate for gate in report.gates if gate.field is not None}
    errors: dict[tuple[str | None, str], list[str]] = {}
    for error in report.some_errors(LISTED_ERRORS):
        errors.setdefault((error.type, error.field), []).append(
            f"{error.id}: {_sides(error.expected, error.predicted)}"
        )
    for row in report.fields:
        gate = gates.pop((row.type, row.field), None)
        figures = t(
            "{correct}/{total} fields correct ({accuracy:%})",
            correct=row.correct,
            total=row.total,
            accuracy=row.accuracy,
        )
        failure = t.translate(gate.message) if gate and not gate.passed else None
        yield Case(
            row.type, row.field, [figures, *errors.get((row.type, row.field), [])[:ERRORS_PER_FIELD]], failure
        )
    for gate in [*gates.values(), *(gate for gate in report.gates if gate.field is None)]:
        message = t.translate(gate.message)
        yield Case(gate.type, gate.field or t("All fields"), [message], None if gate.passed else message)


def _comparison(report: Any, t: Language) -> Iterator[Case]:
    for candidate in report.comparisons:
        for delta in (candidate.total, *candidate.fields):
            name = t("All fields") if delta is candidate.total else field_name(delta.type, delta.field)
            line = t("{delta:+} points, p = {p:3}", delta=delta.delta, p=delta.p_adjusted)
            fails = report.fail_on_regression and delta.delta < 0 and delta.is_significant
            yield Case(candidate.name, name, [line], line if fails else None)


def _audit(report: Any, t: Language) -> Iterator[Case]:
    findings: dict[tuple[str | None, str | None], list[Any]] = {
        (row.type, row.path): [] for row in report.probes
    }
    for finding in report.findings:
        findings.setdefault((finding.type, finding.path), []).append(finding)
    for (kind, path), own in findings.items():
        lines = [
            line
            for f in own
            for line in (
                f"{f.kind}: {t.translate(f.message)}",
                *(_sides(e.expected, e.predicted) for e in f.examples),
            )
        ]
        failure = next((t.translate(f.message) for f in own if f.level == "error"), None)
        yield Case(kind, path or t("All fields"), lines, failure)
