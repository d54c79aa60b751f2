"""The report of `compare`."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from msgspec import Struct

from evalregles.base.language import say
from evalregles.measures.intervals import Interval
from evalregles.report.common import ReportData
from evalregles.report.decisions import DecisionFigures
from evalregles.report.figures import Documents, FieldFigures, Figures, Tracked
from evalregles.report.gates import ALL_FIELDS
from evalregles.report.slices import SIGNIFICANCE_LEVEL, SliceFigures, slice_names
from evalregles.rules.model import Measure
from evalregles.scoring.changes import Change, Suspect

ROUNDING = 1e-9
MEASURE_NAMES: dict[Measure, str] = {"accuracy": say("accuracy"), "f1": "F1", "score": say("score")}


class Tested(Struct, kw_only=True):
    """The candidate's measure less the baseline's."""

    delta: float
    interval: Interval
    p_value: float
    p_adjusted: float

    @property
    def is_significant(self) -> bool:
        return self.p_adjusted < SIGNIFICANCE_LEVEL

    @property
    def is_regression(self) -> bool:
        return self.is_significant and self.delta < 0


class Delta(Tested, kw_only=True):
    """Its own figures are those of accuracy."""

    fixed: int
    broken: int
    f1: Tested | None = None


class TotalDelta(Delta, kw_only=True):
    score: Tested | None = None
    """When the score is the leading measure."""


class FieldDelta(Delta):
    type: str | None
    field: str


class SliceDelta(Delta):
    by: str
    value: Any


class PathDelta(Struct):
    type: str | None
    field: str
    path: str
    f1: Tested


class System(Struct):
    name: str
    runs: list[str]
    total: Figures
    fields: list[FieldFigures]
    documents: Documents
    rank: int | None = None
    """From 1, by the leading measure."""
    slices: list[SliceFigures] = []
    tracked: list[Tracked] = []
    decisions: DecisionFigures | None = None
    unjudged: int = 0

    def f1_by_path(self) -> dict[tuple[str | None, str], float | None]:
        return {(field.type, path.path): path.f1 for field in self.fields for path in field.paths}


class NamedTest(NamedTuple):
    """One test of a candidate. A total has no name."""

    type: str | None
    name: str | None
    measure: Measure
    tested: Tested
    level: Literal["total", "field", "path", "slice"] = "total"


class Candidate(Struct):
    name: str
    conclusion: str
    total: TotalDelta
    fields: list[FieldDelta]
    fixed_verdicts: list[Change]
    broken_verdicts: list[Change]
    paths: list[PathDelta] = []
    slices: list[SliceDelta] = []

    def totals(self) -> dict[Measure, Tested]:
        tests: dict[Measure, Tested | None] = {
            "accuracy": self.total,
            "f1": self.total.f1,
            "score": self.total.score,
        }
        return {measure: tested for measure, tested in tests.items() if tested}

    def inner_paths(self) -> dict[tuple[str | None, str], list[PathDelta]]:
        """By type and field, leaving out a path that is its whole field."""
        paths: dict[tuple[str | None, str], list[PathDelta]] = {}
        for path in self.paths:
            paths.setdefault((path.type, path.field), []).append(path)
        return {key: inner for key, inner in paths.items() if [path.path for path in inner] != [key[1]]}

    def tests(self) -> Iterator[NamedTest]:
        for measure, tested in self.totals().items():
            yield NamedTest(None, None, measure, tested)
        for field in self.fields:
            yield from _tests_of(field, field.type, field.field, "field")
        for name, row in zip(slice_names(self.slices), self.slices):
            yield from _tests_of(row, None, name, "slice")
        for paths in self.inner_paths().values():
            yield from (NamedTest(path.type, path.path, "f1", path.f1, "path") for path in paths)


def _tests_of(
    delta: Delta, document_type: str | None, name: str, level: Literal["field", "slice"]
) -> Iterator[NamedTest]:
    yield NamedTest(document_type, name, "accuracy", delta, level)
    if delta.f1:
        yield NamedTest(document_type, name, "f1", delta.f1, level)


def falls_too_far(test: NamedTest, max_drop: float | None) -> bool:
    """A handful of documents can prove nothing, so a large drop of a total needs no proof."""
    return test.name is None and max_drop is not None and -test.tested.delta > max_drop + ROUNDING


def regressions(candidates: list[Candidate], max_drop: float | None) -> list[str]:
    return [message for candidate in candidates for message, _ in regressed_tests(candidate, max_drop)]


def regressed_tests(candidate: Candidate, max_drop: float | None) -> Iterator[tuple[str, NamedTest]]:
    for test in candidate.tests():
        if test.tested.is_regression:
            template = "{name}, {where}: {measure} fell by {drop:1} points, more than chance explains."
        elif falls_too_far(test, max_drop):
            template = (
                "{name}, {where}: {measure} fell by {drop:1} points, more than the {allowed:1} allowed."
            )
        else:
            continue
        where = " ".join(filter(None, (test.type, test.name))) or ALL_FIELDS
        points = {"drop": -100 * test.tested.delta, "allowed": 100 * (max_drop or 0)}
        message = say(
            template, name=candidate.name, where=where, measure=MEASURE_NAMES[test.measure], **points
        )
        yield message, test


class ComparisonData(ReportData, kw_only=True):
    measure: Measure = "accuracy"
    systems: list[System]
    """The baseline comes first."""
    comparisons: list[Candidate]
    suspect_gold_count: int
    suspect_gold: list[Suspect]
    fail_on_regression: bool
    max_drop: float | None = None
    regressions: list[str]

    def ranked(self) -> list[int]:
        """The systems' positions, best first."""
        return sorted(
            range(len(self.systems)), key=lambda n: -(self.systems[n].total.value_of(self.measure) or 0)
        )

    def failures(self) -> list[str]:
        return self.regressions if self.fail_on_regression else []
