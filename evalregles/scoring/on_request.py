"""What a batch yields only on request: BASCET measures, and verdicts by confidence."""

from typing import Any

from evalregles.base import jsonio
from evalregles.comparing.compiled import CompiledRule
from evalregles.comparing.normalised import count_values, is_value
from evalregles.comparing.normaliser import normalise
from evalregles.measures.bascet import BascetDocument, BascetScores, ExpectedField, measure_document
from evalregles.measures.confidence import ConfidenceTally
from evalregles.rules.model import ANY, has_alternatives
from evalregles.scoring.columns import FAILED
from evalregles.scoring.field import FULL_SCORE
from evalregles.scoring.run import ScoredRun


def bascet_by_document(runs: list[ScoredRun]) -> list[BascetDocument]:
    by_run = [_bascet_of_run(run) for run in runs]
    return [
        BascetDocument(name, [scores or BascetScores(0, 0, 0, 0) for scores in each] if any(each) else [])
        for name, *each in zip(runs[0].gold.ids, *by_run)
    ]


def _bascet_of_run(run: ScoredRun) -> list[BascetScores | None]:
    """None for a document with no expected field."""
    fields: list[list[ExpectedField]] = [[] for _ in run.gold.ids]
    for field in run.scored_fields:
        scores = {error.document: error.score / FULL_SCORE for error in field.errors}
        for document, expected, predicted in zip(
            field.column.documents, field.column.expected, field.column.predicted
        ):
            score, is_answered = (
                scores.get(document, 1.0),
                predicted is not FAILED and _has_value(field.rule, predicted),
            )
            # Where null is one of the right answers and was given, nothing was expected.
            if _has_value(field.rule, expected) and (is_answered or score < 1):
                fields[document].append(ExpectedField(score, _length(expected), is_answered))
    measures = []
    for document_type, expected_fields, record in zip(run.gold.types, fields, run.predictions.values):
        root = run.ruleset.rule(document_type)
        filled = sum(key not in root.ignored and _has_value(root.fields[key], v) for key, v in record.items())
        filled = min(filled, 1) if root.is_map else filled
        measures.append(measure_document(expected_fields, filled) if expected_fields else None)
    return measures


def _has_value(rule: CompiledRule, value: Any) -> bool:
    value = rule.reshape(value) if rule.reshapes else value
    if type(value) is dict and has_alternatives(value):
        return any(_has_value(rule, alternative) for alternative in value[ANY])
    if type(value) is list:
        return any(_has_value(rule.item, item) for item in value)
    return count_values(normalise(rule, value)) > 0 if type(value) is dict else is_value(value)


def _length(value: Any) -> int:
    if type(value) is dict:
        return _length(value[ANY][0] if has_alternatives(value) else list(value.values()))
    if type(value) is list:
        return sum(map(_length, value))
    return 0 if value is None else len(value if type(value) is str else jsonio.show(value))


def tally_confidence(runs: list[ScoredRun]) -> ConfidenceTally:
    tally, stated_by_document = ConfidenceTally(), dict[tuple[int, float], None]()
    for run in runs:
        for field in run.scored_fields:
            for document in field.column.documents:
                stated: Any = run.predictions.confidence[document]
                stated = stated.get(field.name) if type(stated) is dict else stated
                if (
                    type(stated) not in (int, float)
                    or not 0 <= stated <= 1
                    or document in run.predictions.failures
                ):
                    tally.without += 1
                    continue
                (tally.wrong if (document, field.name) in run.errors else tally.right)[float(stated)] += 1
                stated_by_document[document, float(stated)] = None
    tally.documents.update(level for _, level in stated_by_document)
    return tally
