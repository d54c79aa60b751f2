"""The accuracies below which a run fails."""

from collections.abc import Iterator
from fractions import Fraction

from msgspec import Struct

from evalregles.base.language import say
from evalregles.report.figures import FieldFigures, Figures, TypeFigures
from evalregles.rules.model import Rules


class Gate(Struct):
    type: str | None
    field: str | None
    minimum: float
    accuracy: float | None
    passed: bool
    message: str


def gates(
    rules: Rules,
    total: Figures,
    types: list[TypeFigures],
    fields: list[FieldFigures],
    fail_under: float | None,
) -> Iterator[Gate]:
    if fail_under is not None:
        yield _gate(None, None, fail_under, total)
    for found in rules.declarations:
        origin = found.origin.at("minimum")
        if rules.declared(found).origins.get("minimum") != origin:
            continue
        minimum, field = found.table["minimum"], found.path[0] if found.path else None
        scored: list[tuple[str | None, Figures | None]]
        if field is not None:
            own = [row for row in fields if row.field == field and found.type in (None, row.type)]
            scored = [(row.type, row) for row in own] or [(found.type, None)]
            # A type may set its own minimum for the field.
            scored = [
                (kind, row)
                for kind, row in scored
                if rules.of_type(kind).fields[field].origins["minimum"] == origin
            ]
        else:
            scored = [
                (found.type, next((t for t in types if t.type == found.type), None) if found.type else total)
            ]
        yield from (_gate(kind, field, minimum, figures) for kind, figures in scored)


def _gate(kind: str | None, field: str | None, minimum: float, figures: Figures | None) -> Gate:
    name = " ".join(filter(None, (kind, field))) or say("All fields")
    bound = say("{n:" + str(max(0, len(f"{minimum:.8f}".rstrip("0")) - 4)) + "}", n=100 * minimum)
    if figures is None or not figures.total:
        message = say("{name}: nothing was scored, and the minimum is {minimum}%.", name=name, minimum=bound)
        return Gate(kind, field, minimum, None, False, message)
    passed = Fraction(figures.correct, figures.total) >= Fraction(repr(float(minimum)))
    if passed:
        template = "{name}: {correct}/{total} ({accuracy:%}) meets the minimum of {minimum}%."
    else:
        template = "{name}: {correct}/{total} ({accuracy:%}) is below the minimum of {minimum}%."
    values = {"correct": figures.correct, "total": figures.total, "accuracy": figures.accuracy}
    return Gate(
        kind, field, minimum, figures.accuracy, passed, say(template, name=name, minimum=bound, **values)
    )
