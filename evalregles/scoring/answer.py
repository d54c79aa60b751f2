"""The figures of one document. A batch of one would spend most of its time setting up columns."""

from typing import Any

from msgspec import Struct

from evalregles.base.jsonio import same_as_written
from evalregles.base.language import say
from evalregles.base.problems import EvalreglesError
from evalregles.comparing.compiled import CompiledRule
from evalregles.comparing.lists.weights import TooManyItems
from evalregles.comparing.normaliser import normalise, normalise_both
from evalregles.comparing.ruleset import Shapes
from evalregles.comparing.shape import shape_of_values
from evalregles.inputs.finding.layout import GOLD_KEY
from evalregles.inputs.finding.values import Values
from evalregles.inputs.joining.batches import BadGold, Failure
from evalregles.inputs.joining.pair import Pair
from evalregles.rules.model import Rules
from evalregles.scoring.columns import empty_answers, field_columns
from evalregles.scoring.counts import weight_of
from evalregles.scoring.field import FULL_SCORE
from evalregles.scoring.field_counter import FieldCounter, FieldCounts
from evalregles.scoring.in_play import KeysInPlay
from evalregles.scoring.rows import Error, Row, encode_errors
from evalregles.scoring.run import ScoredRun

MOST_REMEMBERED = 10_000  # compiled rules and planned fields; beyond, all are forgotten
BYTES_BETWEEN_COUNTS = 20_000
ANY_VALUE = "\0"  # which no rule reads as null


class AnswerFigures(Struct, frozen=True, gc=False):
    accuracy: float
    f1: float
    score: float
    weighted_score: float
    perfect: bool


PERFECT = AnswerFigures(1.0, 1.0, 1.0, 1.0, True)
NOTHING = AnswerFigures(0.0, 0.0, 0.0, 0.0, False)


class PlannedField(Struct, gc=False):
    key: str
    counter: FieldCounter
    is_annotated: bool
    """If not, it is a field only where a value is predicted."""
    is_extra: bool
    """It then costs only precision."""
    weight: int


class Plan(Struct, gc=False):
    """The fields of any document that has these expected keys, and these predicted ones."""

    fields: list[PlannedField]
    is_map: bool
    may_be_empty: bool


class AnswerScorer:
    """One call at a time: compiled rules are not shared between threads."""

    def __init__(self, rules: Rules, shapes: Shapes) -> None:
        self.keys = KeysInPlay(rules, shapes)
        self._plans: dict[tuple[Any, ...], Plan] = {}
        self._planned = self._bytes = 0

    def figures(self, pair: Pair) -> AnswerFigures:
        """Raises BadGold. An answer that can't be compared gets its `failure`."""
        if self._bytes > BYTES_BETWEEN_COUNTS:
            self._forget_if_large()
        self._bytes += pair.size
        keys = pair.type, tuple(pair.expected), tuple(pair.predicted)
        plan = self._plans.get(keys) or self._plans.setdefault(keys, self._plan(pair))
        if not pair.failure and plan.may_be_empty and self._is_empty(pair):
            pair.failure = Failure("empty")
        if pair.failure:
            return NOTHING
        self.keys.book.document = pair.id
        try:
            return self._compare(plan, pair)
        except TooManyItems as overflow:
            if overflow.in_gold:
                raise BadGold(0, str(overflow)) from None
            pair.failure = Failure("invalid", str(overflow))
        except EvalreglesError as error:  # from a plugin. If the gold is the cause, this raises it again
            normalise(self.keys.ruleset(pair.type).rule(pair.type), pair.expected)
            pair.failure = Failure("invalid", str(error))
        return NOTHING

    def differences(self, pair: Pair) -> list[Row]:
        run = ScoredRun(self.keys.including(pair.type, pair.expected), *pair.batches(), keeps_right=False)
        return [row for _, line in encode_errors([run], [""], ()) for row in Error.decode(line).rows()]

    def _forget_if_large(self) -> None:
        self._bytes = 0
        if self._planned + self.keys.size() > MOST_REMEMBERED:
            self.keys, self._plans, self._planned = KeysInPlay(self.keys.rules, self.keys.shapes), {}, 0

    def _plan(self, pair: Pair) -> Plan:
        """What a batch would score, asked of a stand-in that has the same keys."""
        ruleset = self.keys.ruleset(pair.type)
        root, has_gold = ruleset.rule(pair.type), pair.type in ruleset.shapes
        if {"id", GOLD_KEY} <= pair.expected.keys() and not root.shape.has((GOLD_KEY,)):
            raise BadGold(0, say('it is a whole gold record, whose values are under "attendu"'))
        expected, predicted = (dict.fromkeys(side, ANY_VALUE) for side in (pair.expected, pair.predicted))
        _, stand_in = Pair(None, pair.type, expected, predicted).batches()
        including = self.keys.including(pair.type, expected) if has_gold else ruleset
        fields = [
            PlannedField(
                column.field,
                FieldCounter(ruleset.field(pair.type, column.field)),
                column.annotated > 0,
                column.is_extra and has_gold,
                weight_of(root.settings, column.field),
            )
            for column in field_columns(including, pair.type, [0], stand_in, [])
        ]
        self._planned += 1 + len(expected) + len(predicted)
        is_answered = any(field.is_annotated and field.key in predicted for field in fields)
        return Plan(fields, root.is_map, not predicted if root.is_map else not is_answered)

    def _is_empty(self, pair: Pair) -> bool:
        root = self.keys.including(pair.type, pair.expected).rule(pair.type)
        return 0 in empty_answers(root, [0], pair.batches()[1])

    def _compare(self, plan: Plan, pair: Pair) -> AnswerFigures:
        gold, answer, is_plain = pair.expected, pair.predicted, not pair.may_hold_alternatives
        if plan.is_map:
            gold, answer = ({plan.fields[0].key: side} for side in (gold, answer))
        equal: list[PlannedField] = []
        compared: list[tuple[PlannedField, FieldCounts]] = []
        is_perfect, earns_nothing = True, True
        for field in plan.fields:
            counter, expected, predicted = field.counter, gold.get(field.key), answer.get(field.key)
            is_identical = expected == predicted and (
                type(expected) is str or same_as_written(expected, predicted)
            )
            if is_identical and counter.can_skip and field.is_annotated:
                equal.append(field)
                continue
            if type(expected) in (list, dict) and _has_new_keys(counter.rule, expected):
                including = self.keys.including(pair.type, pair.expected)
                counter = FieldCounter(including.field(pair.type, field.key))
            wanted, given = normalise_both(counter.rule, expected, predicted, [])
            if given is None and not field.is_annotated:
                continue
            if counter.can_skip and wanted == given:
                equal.append(field)
                continue
            counts = counter.of_pair(expected, predicted, wanted, given, is_plain)
            compared.append((field, counts))
            _, _, score = counts
            is_perfect, earns_nothing = is_perfect and score == 1, earns_nothing and not score
        if is_perfect:
            return PERFECT
        return NOTHING if earns_nothing and not equal else _add_up(equal, compared, gold, is_plain)


def _add_up(
    equal: list[PlannedField], compared: list[tuple[PlannedField, FieldCounts]], gold: Values, is_plain: bool
) -> AnswerFigures:
    """In integers, as a report does. Where there is nothing to divide by, a wrong answer gets 0."""
    fields = len(equal)
    wrong = weight = matched = unmatched = lost = lost_weight = 0
    for field in equal:
        weight += field.weight
        matched += field.counter.of_right(gold.get(field.key), is_plain)
    for field, (own_matched, own_unmatched, score) in compared:
        matched, unmatched = matched + own_matched, unmatched + own_unmatched
        if not field.is_extra:
            loss = FULL_SCORE - int(FULL_SCORE * score) if score else FULL_SCORE
            fields, weight, wrong = fields + 1, weight + field.weight, wrong + (score < 1)
            lost, lost_weight = lost + loss, lost_weight + loss * field.weight
    return AnswerFigures(
        (fields - wrong) / (fields or 1),
        2 * matched / (2 * matched + unmatched or 1),
        (fields * FULL_SCORE - lost) / (fields * FULL_SCORE or 1),
        (weight * FULL_SCORE - lost_weight) / (weight * FULL_SCORE or 1),
        False,
    )


def _has_new_keys(rule: CompiledRule, expected: Any) -> bool:
    return rule.gold_keys is not None and not rule.shape.covers(shape_of_values(rule.settings, [expected]))
