import pytest
from hypothesis import given

import evalregles
from support import RULES, data_sets, gold, predictions


@given(data_sets(alternatives=True), RULES)
def test_the_ledger_adds_up_to_the_score(data, rules):
    sides = gold(*data[0]), predictions(*data[1])
    ledger, total = evalregles.audit(*sides, rules).ledger, evalregles.evaluate(*sides, rules).total
    assert ledger.as_written + sum(line.gained for line in ledger.steps) == total.correct
    assert ledger.annotated + sum(line.scored for line in ledger.steps) == total.total
    for measure, score in (("accuracy", total.accuracy), ("f1", total.f1)):
        points = sum(getattr(line.points, measure) for line in ledger.steps)
        assert getattr(ledger.start, measure) + points == pytest.approx(score or 0, abs=1e-12)


def test_it_starts_from_everything_annotated():
    expected = {"a": 1, "b": 1, "d": {"k": 1, "l": 1}}
    given = {"a": 1, "b": 2, "d": {"k": 1, "l": 2}}
    rules = {"gold": {"exclude": ["d2"]}, "fields": {"b": {"ignore": True}, "d": {"keys": ["k"]}}}
    ledger = evalregles.audit(gold(expected, {"a": 1}), predictions(given, {"a": 2}), rules).ledger
    assert (ledger.as_written, ledger.annotated, ledger.start.f1) == (1, 4, 0.4)
    assert [(step.step, step.correct, step.total) for step in ledger.subtotals] == [
        ("keys", 2, 4),
        ("ignore", 2, 3),
        ("exclude", 2, 2),
    ]


def test_an_example_is_the_value_that_the_line_makes_right():
    expected = [{"n": 1, "day": "2026-10-14", "name": "Vis", "note": ""}, {"n": 2}, {"n": 3}]
    given = [{"n": 1, "day": "14 octobre 2026", "name": "VIS", "note": None}, {"n": 3}, {"n": 2}, {"n": 4}]
    rules = {"fields": {"f": {"nulls": [""], "fields": {"day": {"normalise": ["date", "text"]}}}}}
    ledger = evalregles.audit(gold({"f": expected}), predictions({"f": given}), rules).ledger
    assert {line.step: [(e.expected, e.predicted) for e in line.examples] for line in ledger.steps} == {
        "date": [("2026-10-14", "14 octobre 2026")],
        "text": [("Vis", "VIS")],
        "order": [(expected, given)],
    }


def test_a_blank_inside_an_item_is_an_example():
    sides = gold({"f": [{"n": 1, "note": ""}]}), predictions({"f": [{"n": 1, "note": None}]})
    [line] = evalregles.audit(*sides, {"document": {"nulls": [""]}}).ledger.steps
    assert (line.examples[0].expected, line.examples[0].predicted) == ("", None)
