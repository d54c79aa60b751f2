"""What a batch yields only on request: BASCET measures, and verdicts by confidence."""

from collections import Counter
from typing import Any

from evalregles.base import jsonio
from evalregles.comparing.forms import ANY, form_of, has_alternatives
from evalregles.comparing.place import Place
from evalregles.measures.bascet import Four, measure_document
from evalregles.scoring.verdicts import Judgement


def bascet_by_document(runs: list[Judgement]) -> list[tuple[str, list[Four] | None]]:
    """Each document's measures in each run, or None when it has no expected field."""
    measures = [_bascet_run(run) for run in runs]
    return [(name, None if own[0] is None else list(own)) for name, *own in zip(runs[0].gold.ids, *measures)]


def _bascet_run(run: Judgement) -> list[Four | None]:
    scores = {key: miss.verdict.score if miss.verdict else 0.0 for key, miss in run.missed.items()}
    fields: list[list[tuple[float, int, bool]]] = [[] for _ in run.sizes]
    for column in run.columns:
        for row, expected in zip(column.rows, column.expected):
            given = _has_value(column.place, run.answers.values[row].get(column.field))
            score = scores.get((row, column.field), 1.0)
            # Where null is one of the right answers and was given, nothing was expected.
            if _has_value(column.place, expected) and (given or score < 1):
                fields[row].append((score, _length(expected), given))
    measures = []
    for kind, own, values in zip(run.gold.types, fields, run.answers.values):
        root = run.ruleset.place(kind)
        filled = sum(key not in root.ignored and _has_value(root.fields[key], v) for key, v in values.items())
        measures.append(measure_document(own, filled) if own else None)
    return measures


def _has_value(place: Place, value: Any) -> bool:
    if type(value) is dict and place.empty_is_null:
        return form_of(place, value) is not None
    return (place.reshape(value) if place.reshapes else value) is not None


def _length(value: Any) -> int:
    if type(value) is dict:
        return _length(value[ANY][0] if has_alternatives(value) else list(value.values()))
    if type(value) is list:
        return sum(map(_length, value))
    return 0 if value is None else len(value if type(value) is str else jsonio.show(value))


def verdicts_by_confidence(runs: list[Judgement]) -> Counter[tuple[float | None, bool]]:
    """None stands for a confidence that is absent, or not a number from 0 to 1."""
    counts: Counter[tuple[float | None, bool]] = Counter()
    for run in runs:
        wrong, failures = run.missed, run.answers.failures
        for column in run.columns:
            for row in column.rows:
                stated: Any = run.answers.confidence[row]
                stated = stated.get(column.field) if type(stated) is dict else stated
                usable = type(stated) in (int, float) and 0 <= stated <= 1 and row not in failures
                counts[float(stated) if usable else None, (row, column.field) not in wrong] += 1
    return counts
