"""The measures below which a run fails."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct

from evalregles.base.language import say
from evalregles.report.figures import FieldFigures, Figures, PathFigures, TypeFigures
from evalregles.rules.model import Declaration, Measure, Rules

ALL_FIELDS = say("All fields")


class Gate(Struct):
    type: str | None
    field: str | None
    minimum: float
    accuracy: float | None
    passed: bool
    message: str
    path: str | None = None
    measure: Measure = "accuracy"
    reached: float | None = None
    """The value of that measure."""


class Gated(NamedTuple):
    """What a minimum applies to. It has no figures when nothing was scored there."""

    type: str | None
    field: str | None
    path: str | None
    figures: Figures | PathFigures | None


class Gatekeeper(Struct):
    """Checks a run's figures against `fail_under` and each `minimum` of the rules."""

    rules: Rules
    total: Figures
    types: list[TypeFigures]
    fields: list[FieldFigures]
    empty_baseline: float | None
    is_the_gold: bool

    def gates(self, fail_under: float | None) -> Iterator[Gate]:
        if fail_under is not None:
            yield self._gate(Gated(None, None, None, self.total), fail_under)
        for declaration in self.rules.declarations:
            if self._is_in_force(declaration, declaration.type):
                for gated in self._gated(declaration):
                    yield self._gate(gated, declaration.table["minimum"])

    def _is_in_force(self, declaration: Declaration, document_type: str | None) -> bool:
        """A later file, or a type, may set its own minimum."""
        rule = self.rules.at(document_type, declaration.path)
        return rule.origins.get("minimum") == declaration.origin.at("minimum")

    def _gated(self, declaration: Declaration) -> list[Gated]:
        document_type, path = declaration.type, declaration.path
        if not path:
            of_type = next((figures for figures in self.types if figures.type == document_type), None)
            return [Gated(document_type, None, None, of_type if document_type else self.total)]
        inner_path = ".".join(path) if len(path) > 1 else None
        gated = []
        for field in self.fields:
            if field.field == path[0] and document_type in (None, field.type):
                figures = field if inner_path is None else field.inside(inner_path)
                if figures:
                    gated.append(Gated(field.type, field.field, inner_path, figures))
        gated = gated or [Gated(document_type, path[0], inner_path, None)]
        return [each for each in gated if self._is_in_force(declaration, each.type)]

    def _gate(self, gated: Gated, minimum: float) -> Gate:
        figures, passed = gated.figures, False
        measure = "f1" if gated.path else self.rules.measure
        if isinstance(figures, Figures):
            accuracy, reached = figures.accuracy, figures.value_of(measure)
        else:
            accuracy, reached = None, figures.f1 if figures else None
        if figures is None or reached is None:
            template = "{name}: nothing was scored, and the minimum is {minimum}%."
        elif self.is_the_gold:
            template = "{name}: the predictions are the gold itself, so no minimum can be met."
        elif reached < minimum:
            template = "{name}: {figure} is below the minimum of {minimum}%."
        elif (
            figures is self.total
            and measure == "accuracy"
            and reached < 1
            and reached <= (self.empty_baseline or -1)
        ):
            template = "{name}: {figure} is no better than answering null everywhere ({baseline:%})."
        else:
            passed = True
            template = "{name}: {figure} meets the minimum of {minimum}%."
        decimals = len(f"{100 * minimum:.6f}".rstrip("0").partition(".")[2])
        message = say(
            template,
            name=" ".join(filter(None, (gated.type, gated.path or gated.field))) or ALL_FIELDS,
            minimum=say("{n:" + str(decimals) + "}", n=100 * minimum),
            figure=_figure(figures, measure, reached),
            baseline=self.empty_baseline,
        )
        return Gate(gated.type, gated.field, minimum, accuracy, passed, message, gated.path, measure, reached)


def _figure(figures: Figures | PathFigures | None, measure: Measure, reached: float | None) -> str:
    if measure == "accuracy" and isinstance(figures, Figures):
        return say(
            "{correct}/{total} ({ratio:%})", correct=figures.correct, total=figures.total, ratio=reached
        )
    if measure == "f1":
        return say("an F1 of {ratio:%}", ratio=reached)
    return say("a score of {ratio:%}", ratio=reached)
