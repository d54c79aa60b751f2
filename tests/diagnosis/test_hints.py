import tomllib
from pathlib import Path

import pytest

from support import DMY, one, score


def hinted(expected, predicted, others=(), **rule):
    """Nine such pairs, beside other gold values that are predicted as they are."""
    data = [[{"f": value} for value in [side] * 9 + list(others)] for side in (expected, predicted)]
    return data, score(*data, {"fields": {"f": rule}}).hints


@pytest.mark.parametrize(
    ("expected", "predicted", "others", "step"),
    [
        ("04/03/2026", "2026-03-04", ["25/12/2026"], '{ use = "date", order = "DMY" }'),
        ("2026-10-14", "14 octobre 2026", [], '"date"'),
        ([{"d": "10/14/2026"}], [{"d": "2026-10-14"}], [], '{ use = "date", order = "MDY" }'),
        (["2026-10-14"], ["14 octobre 2026"], [], '"date"'),
        ("06 39 98 12 34", "+33 6 39 98 12 34", [], '{ use = "phone", region = "FR" }'),
        ("1 234,50", 1234.5, [], '{ use = "number", locale = "fr" }'),
        ("12,50 €", 12.5, [], '{ use = "amount", currency = "EUR", locale = "fr" }'),
        (None, "", ["x"], "nulls"),
        (None, [], [["x"]], "nulls"),
        (None, "Not specified", ["x"], "nulls"),
    ],
)
def test_a_hint_can_be_pasted(expected, predicted, others, step):
    data, hints = hinted(expected, predicted, others)
    assert [(hint.step, hint.count) for hint in hints] == [(step, 9)]
    assert score(*data, tomllib.loads(hints[0].toml)).total.accuracy == 1


@pytest.mark.parametrize(
    ("expected", "predicted"),
    [
        ("2026-10-14", "2014-10-26"),
        ("60.000", "60"),
        ("01000", "1000"),
        ("03 04 2026", "04 03 2026"),
        ("A doit 500 € à B", "B doit 500 € à A"),
        ("Léa Martin", "MARTIN Léa"),
        ("2014-10-26", "14/10/26"),
        ("14/10/26", "2014-10-26"),
        ("2026-03-04", "04/03/2026"),
        (1250, "1,250"),
        (1.25, "1,250"),
        ("1,250", 1250),
        ("1,250", 1.25),
        (None, 0),
        (None, "négatif"),
        ("None", None),
    ],
)
def test_no_hint_flatters(install_step, expected, predicted):
    install_step("tuple(sorted(value))")
    assert one(expected, predicted).hints == []


def test_no_hint_for_an_order_that_the_gold_rules_out():
    assert hinted("05/11/2026", "2026-05-11", ["25/12/2026"])[1] == []


def test_no_hint_merges_two_gold_values():
    assert [hint.step for hint in hinted("4.20", "4.2")[1]] == ['"number"']
    assert hinted("4.20", "4.2", ["4.10", "4.1"])[1] == []


def test_no_hint_goes_against_the_rule():
    assert [hint.step for hint in hinted("8'", "8' ", normalise=["case"])[1]] == ['"trim"']
    assert hinted("8'", "8' ", normalise=[])[1] == []
    assert hinted("2026-10-14", "14 octobre 2026", different=[["2026-01-02", "2 janvier 2026"]])[1] == []


def test_a_hint_adds_to_nulls():
    assert hinted(None, "n/a", nulls=["N/A"])[1][0].toml.endswith('nulls = ["N/A", "n/a"]')


def test_a_hint_adds_a_missing_option_but_never_changes_one():
    [hint] = one("25/03/2026", "2026-03-25", normalise=["date", "text"]).hints
    assert hint.toml.endswith('normalise = [{ use = "date", order = "DMY" }, "text"]')
    assert one("03/25/2026", "2026-03-25", normalise=[DMY]).hints == []


@pytest.mark.parametrize("policy", [{"allow": ["text"]}, {"packages": ["evalregles"]}])
def test_a_step_that_the_policy_forbids_never_runs(install_step, policy):
    install_step("open('ran', 'w').close()", "suggest=lambda values: open('ran', 'w').close() or [{}]")
    assert score([{"f": "abc"}], [{"f": "abd"}], {"policy": policy}).hints == []
    assert not Path("ran").exists()
    score([{"f": "abc"}], [{"f": "abd"}])
    assert Path("ran").exists()


def test_text_is_proposed_last():
    _, [hint] = hinted("Saint-Étienne", "saint etienne", normalise=["trim", "case"])
    assert tomllib.loads(hint.toml)["fields"]["f"]["normalise"] == ["trim", "case", "text"]
