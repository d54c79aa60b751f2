"""Neither inventing nor giving up pays."""

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import evalregles
from support import (
    MIXED,
    RULES,
    cli,
    counts,
    data_sets,
    equal,
    faced,
    gold,
    one,
    predictions,
    read,
    refusal,
    score,
    write,
)


def test_a_value_invented_where_the_gold_omits_the_key_is_spurious():
    expected = [{"name": "a", "iban": "FR1"}, *[{"name": "b"}] * 3, {}]
    predicted = [
        expected[0],
        {"name": "b", "iban": "FR2"},
        {"name": "b", "iban": None},
        {"name": "b"},
        {"name": "c"},
    ]
    report = score(expected, predicted)
    assert [(error.id, error.field, error.kind) for error in report.errors] == [
        ("d2", "iban", "spurious"),
        ("d5", "name", "spurious"),
    ]
    assert (report.total.correct, report.total.total, report.documents.perfect, counts(report.total)) == (
        5,
        7,
        3,
        (5, 5, 7),
    )


def test_inside_a_field_too_but_only_for_keys_of_that_type():
    expected = [
        *gold({"f": [{"a": 1, "b": 2}]}, {"f": [{"a": 1}]}, type="t"),
        {"id": "d3", "type": "u", "attendu": {"f": [{"a": 1}]}},
    ]
    report = evalregles.evaluate(expected, predictions(*[{"f": [{"a": 1, "b": 2, "c": [3, 4]}]}] * 3))
    assert faced(report) == [("f[0].b", "f[0].b", None, 2, "spurious")]
    assert "7 predicted values are not scored" in report.render()


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("late", [{"b": 1}, {"a": {"y": 1}}, {"a": {"x": 1}, "c": None}])
def test_a_key_that_only_a_late_document_has_is_in_play(late, jobs):
    invented = {"a": {"x": 1, "y": 5}, "b": 5, "c": 5}
    report = score([*[{"a": {"x": 1}}] * 900, late], [invented, *[{"a": {"x": 1}}] * 899, late], jobs=jobs)
    assert [(error.id, error.rows()[0].verdict) for error in report.errors] == [("d1", "spurious")]


@pytest.mark.parametrize("answer", [{}, {"error": "rate limit"}])
def test_an_empty_answer_is_a_failure(answer):
    report = score([{"a": "x", "b": None}, {"a": None, "b": ""}], [answer, answer])
    assert [(error.id, error.kind, error.reason) for error in report.errors[:2]] == [
        ("d1", "failed", "empty")
    ] * 2
    assert (report.documents.failed_by_reason["empty"], report.total.correct) == (1, 1)


def test_a_blank_row_is_a_failure_but_written_nulls_are_an_answer():
    expected = gold(*[{"a": "x", "b": None}] * 3)
    report = evalregles.evaluate(expected, write("p.csv", "id,a,b,error\nd1,x,,\nd2,,,\nd3,,,rate limit\n"))
    assert (report.documents.failed, report.total.correct) == (2, 2)
    assert evalregles.evaluate(expected, predictions(*[{"a": None}] * 3)).total.correct == 3


def test_blank_texts_are_no_values_but_still_differ():
    report = one(
        [{"a": "x", "b": "", "c": " "}, {"a": "y", "b": ""}], [{"a": "x", "b": "", "c": " "}, {"a": "y"}]
    )
    assert (counts(report.total), faced(report)) == ((2, 2, 2), [("f[1].b", "f[1].b", "", None, "missing")])


def test_null_items_leave_a_set_where_nulls_is_set():
    assert equal(["a"], ["N/A", "a", None], nulls=["N/A"])
    assert equal(None, ["N/A"], nulls=["N/A", []]) and equal(None, [{"a": "N/A"}], nulls=["N/A", [], {}])
    assert not equal(["a"], ["a", None]) and not equal(["a"], ["a", "N/A"], nulls=["N/A"], mode="ordered")
    assert not equal(None, ["N/A"], nulls=["N/A"])


def test_a_gate_needs_more_than_nulls_would_get():
    expected = [{"a": "x", **dict.fromkeys("bcdefghijk")}] * 5
    lazy = score(expected, [{"a": None}] * 5, fail_under=0.9)
    assert (
        "no better than answering null everywhere" in lazy.failures()[0]
        and "Most gold fields are null" in lazy.render()
    )
    assert score(expected, [{"a": "x"}, *[{"a": None}] * 4], fail_under=0.9).passed
    assert score([{"a": None}], [{"a": None}], fail_under=1).passed


@pytest.mark.parametrize("name", ["g.jsonl", "g.csv"])
def test_every_gate_fails_when_the_predictions_are_the_gold(name):
    write("g.jsonl", [{"id": 1, "a": "x", "b": "x"}])
    write("g.csv", "id,a,b\n1,x,x")
    rules = {"gold": {"values": []}, "predictions": {"values": []}, "fields": {"a": {"minimum": 0}}}
    report = evalregles.evaluate(name, f"./{name}", rules, fail_under=0.5)
    assert (report.total.accuracy, [gate.passed for gate in report.gates]) == (1, [False, False])


def test_two_columns_of_one_file_may_pass_a_gate():
    write("r.jsonl", [{"id": 1, "attendu": {"a": 1}, "donnees": {"a": 1}}])
    assert evalregles.evaluate("r.jsonl", "r.jsonl", fail_under=1).passed


def test_one_argument_is_the_side_that_the_rules_do_not_name():
    tables = [f"[{side}]\npath = '{path}'\n" for side, path in zip(("gold", "predictions"), MIXED)]
    for table, argument in zip(tables, reversed(MIXED)):
        assert cli("--regles", write("r.toml", table), argument).stdout.startswith("90/95")
    result = cli("--regles", write("r.toml", "".join(tables)), MIXED[1])
    assert result.exit_code == 2 and "--predictions" in result.stderr and "--gold" in result.stderr
    write("p.jsonl", read(MIXED[1])[:1])
    assert cli("--regles", "r.toml", "--predictions", "p.jsonl").stdout.startswith("7/95")
    assert cli("--regles", "r.toml", "--gold", MIXED[0]).stdout.startswith("90/95")


def test_predicted_types_that_differ_are_counted():
    answers = [
        record | {"type": name} for record, name in zip(predictions(*[{"a": 1}] * 3), ["cv", "order", None])
    ]
    report = evalregles.evaluate(gold(*[{"a": 1}] * 3, type="cv"), answers)
    assert report.documents.other_type == 1 and "another type" in report.warnings[0]


@pytest.mark.parametrize("answer", [{"Nom": "a", "Ville": "x"}, {"Nom": "a"}, {"Nom": "a", "ville": "x"}])
def test_a_rule_applies_to_a_column_however_it_is_predicted(answer):
    rules = {"fields": {"ville": {"ignore": True}}}
    total = evalregles.evaluate(
        write("g.csv", "id,Nom,Ville\nd1,a,Lyon\nd2,a,Nice"), predictions(answer, answer), rules
    ).total
    assert (total.correct, total.total) == (2, 2)


def test_document_keys_may_name_a_field_that_one_type_lacks():
    expected = [*gold({"a": 1, "b": 2}, type="t"), {"id": "d2", "type": "u", "attendu": {"a": 1}}]
    rules = {"document": {"keys": ["a", "b"]}}
    totals = [
        evalregles.evaluate(expected, predictions({"a": 1, "b": 2}, v), rules).total
        for v in ({"a": 1}, {"a": 1, "b": 2})
    ]
    assert [(total.correct, total.total) for total in totals] == [(3, 3), (3, 4)]
    assert 'ever has "c"' in refusal(
        evalregles.evaluate, expected, predictions({"a": 1}), {"document": {"keys": ["a", "c"]}}
    )


def test_a_rename_that_matches_nothing_is_named():
    [warning] = score([{"a": 1}], [{"x": 1}], {"predictions": {"rename": {"x": "a", "vendor": "b"}}}).warnings
    assert '"vendor"' in warning and '"x"' not in warning


def value_figures(report):
    return counts(report.total), report.total.precision, report.total.recall, report.total.f1


def without_nulls(value):
    if isinstance(value, dict):
        return {key: without_nulls(inner) for key, inner in value.items() if inner is not None}
    return list(map(without_nulls, value)) if isinstance(value, list) else value


@given(data_sets(), RULES)
def test_leaving_the_nulls_out_of_the_gold_changes_no_value_figure(data, rules):
    assume(
        "{}"
        not in str(rules["document"].get("nulls"))
        + str([rule.get("nulls") for rule in rules["fields"].values()])
    )
    expected, predicted = data
    # The copies keep every key.
    reports = [
        score(first + expected, predicted + expected, rules) for first in (expected, without_nulls(expected))
    ]
    assert value_figures(reports[0]) == value_figures(reports[1])


@given(data_sets(), RULES)
def test_nesting_the_fields_deeper_changes_no_f1(data, rules):
    nested = {"document": rules["document"], "fields": {"all": {"fields": rules["fields"]}}}
    deeper = score(*([{"all": values} for values in side] for side in data), nested)
    assert value_figures(deeper) == value_figures(score(*data, rules))


@given(data_sets(), RULES)
def test_an_empty_answer_gains_no_right_field_and_removes_no_annotated_one(data, rules):
    expected, predicted = data
    before, after = (
        next(score(expected, answers, rules).rows("documents"))
        for answers in (predicted, [{}, *predicted[1:]])
    )
    assume(after["expected"])
    assert (after["correct"], after["total"], after["expected"]) == (0, len(expected[0]), before["expected"])


@given(data_sets(), RULES, st.data())
def test_an_invented_value_never_raises_f1(data, rules, choices):
    expected, predicted = data
    answer = predicted[0]
    key = choices.draw(st.sampled_from(sorted({key for values in expected for key in values})))
    inner = answer.get(key)
    assume(inner is None or isinstance(inner, list))
    invented = answer | {key: "Quorvel" if inner is None else [*inner, "Quorvel"]}
    before, after = (score(expected, [first, *predicted[1:]], rules).total.f1 for first in (answer, invented))
    assert (after or 0) <= (before or 0)


def test_an_invented_object_that_is_projected_to_null_earns_nothing():
    expected, predicted = [{"a": 1}, {"b": {"c": 1}}], [{"a": 1, "b": {"other": 1}}, {"b": {"c": 1}}]
    assert score(expected, predicted, {"document": {"nulls": [{}]}}).total.total == 2
