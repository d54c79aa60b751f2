"""Data sets whose results are known."""

import math

import pytest

import evalregles
from support import CORD, DATA, EXAMPLES, MIXED, counts


def test_mixed():
    report = evalregles.evaluate(*MIXED)
    assert [(row.type, row.correct, row.total) for row in report.types] == [
        ("commande", 29, 30),
        ("compte_rendu", 26, 30),
        ("cv", 35, 35),
    ]
    assert [(error.id, error.field) for error in report.errors] == [
        ("cmd-01", "urgence"),
        ("cr-02", "actions"),
        ("cr-05", "actions"),
        ("cr-05", "date_reunion"),
        ("cr-05", "prochaine_reunion"),
    ]
    assert report.errors[1].places == ["actions[0].echeance"]
    assert counts(report.total) == (122, 128, 126)
    assert (report.documents.perfect, report.empty_baseline) == (12, 5 / 95)


def test_mixed_patterns_point_at_the_dates():
    report = evalregles.evaluate(*MIXED)
    assert {(p.type, p.path, p.summary) for p in report.patterns} == {
        ("compte_rendu", "date_reunion", "day and year swapped"),
        ("compte_rendu", "prochaine_reunion", "the right day of another year"),
        ("compte_rendu", "actions.echeance", "another date"),
    }
    assert [(d.id, d.errors) for d in report.concentration] == [("cr-05", 3)]


def test_ten_runs():
    report = evalregles.evaluate(rules=DATA / "ten-runs" / "regles.toml", bascet=True).to_dict()
    table = {
        "mp": ([38, 82, 54, 54, 89, 54, 54, 69, 54, 70], 62.21),
        "mn": ([59, 79, 66, 66, 83, 66, 66, 73, 66, 74], 70.39),
        "recall": ([66, 83, 66, 66, 83, 66, 66, 83, 66, 83], 73.33),
        "precision": ([100, 83, 100, 66, 83, 80, 80, 83, 80, 71], 82.81),
    }
    for measure, (cells, mean) in table.items():
        assert [math.floor(run["bascet"][measure]) for run in report["runs"]] == cells
        assert report["bascet"]["mean"][measure] == pytest.approx(mean, abs=0.005)
    assert report["bascet"]["mean"]["global"] == pytest.approx(288.75, abs=0.005)
    assert (report["total"]["correct"], report["total"]["total"]) == (39, 60)


@pytest.mark.skipif(not CORD.exists(), reason="the CORD receipts are public data, kept outside the project")
def test_cord():
    report = evalregles.evaluate(rules=CORD)
    assert counts(report.total) == (807, 879, 866)
    assert [(row.field, row.correct) for row in report.fields] == [("LineItem", 62), ("TotalPrice", 95)]
    assert evalregles.audit(rules=CORD).passed


@pytest.mark.parametrize(
    ("rules", "figures"), [*zip(EXAMPLES, [(27, 30), (23, 25), (44, 48), (137, 170), (13, 16)])]
)
def test_examples_score_and_pass_their_audit(rules, figures):
    total = evalregles.evaluate(rules=rules).total
    assert (total.correct, total.total) == figures
    assert evalregles.audit(rules=rules).passed
