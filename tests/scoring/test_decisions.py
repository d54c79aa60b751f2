"""Rulings and corrections."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evalregles
from support import RULES, cli, counts, data_sets, faced, gold, predictions, refusal, score, write


def ruling(expected, predicted, verdict="same", path="f", **more):
    return {"path": path, "expected": expected, "predicted": predicted, "verdict": verdict, **more}


def correction(place, expected, corrected, **more):
    return {"id": "d1", "place": place, "expected": expected, "corrected": corrected, **more}


def rules(*lines, **rule):
    return {"decisions": write("d.jsonl", list(lines)), "fields": {"f": rule}}


def decide(expected, predicted, *lines, **rule):
    return score([{"f": expected}], [{"f": predicted}], rules(*lines, **rule))


@pytest.mark.parametrize(
    ("expected", "predicted", "line", "rule", "correct"),
    [
        ("Send it", "Mail it", ruling("Send it", "Mail it"), {}, 1),
        ("Send it", "mail it", ruling("Send it", "Mail it"), {}, 0),
        ("Mail it", "Send it", ruling("Send it", "Mail it"), {}, 0),
        ("Send it", "SEND IT", ruling("Send it", "Mail it"), {}, 1),
        ("US", "us", ruling("US", "us", "different"), {}, 0),
        (10, 11, ruling(10, 11, "different"), {"tolerance": {"absolute": 2}}, 0),
        (True, "oui", ruling(1, "oui"), {}, 0),
        (None, "rien", ruling(None, "rien"), {}, 1),
        ("N/A", "rien", ruling("N/A", "rien"), {"nulls": ["N/A"]}, 1),
        ({"a": 1, "b": None}, {"a": 1, "b": "x"}, ruling(None, "x", path="f.b"), {}, 1),
        (["a", "b"], ["z", "a"], ruling("b", "z"), {}, 1),
        (["a"], ["a", "etc."], ruling(None, "etc."), {}, 1),
        (["a", "US"], ["us", "a"], ruling("US", "us", "different"), {}, 0),
        ([], None, ruling([], None), {}, 1),
        (
            [{"t": "Send"}, {"t": "Call"}],
            [{"t": "Ring"}, {"t": "SEND"}],
            ruling("Call", "Ring", path="f[1].t"),
            {},
            1,
        ),
        ([*map(str, range(30)), "b"], ["z", *map(str, range(30))], ruling("b", "z"), {}, 1),
    ],
)
@pytest.mark.parametrize("details", [True, False])
def test_a_ruling_overrides_the_rules_on_its_pair_as_written(
    expected, predicted, line, rule, correct, details
):
    assert (
        score([{"f": expected}], [{"f": predicted}], rules(line, **rule), details=details).total.correct
        == correct
    )


def test_type_and_id_narrow_a_ruling_and_the_narrowest_holds():
    expected = [record | {"type": name} for record, name in zip(gold(*[{"f": "a"}] * 3), "xxy")]
    lines = ruling("a", "b", type="x"), ruling("a", "b", "different", id="d2")
    report = evalregles.evaluate(expected, predictions(*[{"f": "b"}] * 3), rules(*lines))
    assert [error.id for error in report.errors] == ["d2", "d3"]


def test_a_person_beats_a_judge_and_the_audit_gives_their_agreement():
    lines = [ruling("a", v, judge="m") for v in "bc"] + [
        ruling("a", "b", "different", by="AB"),
        ruling("a", "c", by="AB"),
    ]
    assert decide("a", "b", *lines).total.correct == 0
    report = evalregles.audit(rules=rules(*lines))
    assert [(d.name, d.same, d.agreed, d.also_ruled) for d in report.deciders] == [
        ("AB", 1, 0, 0),
        ("m", 2, 1, 2),
    ]
    assert "1/2" in report.render()


@pytest.mark.parametrize(
    ("expected", "predicted", "line"),
    [
        ("Tübiungen", "Tübingen", correction("f", "Tübiungen", "Tübingen")),
        ([{"a.b": 1}, {"a.b": 2}], [{"a.b": 3}, {"a.b": 1}], correction("f[1].a.b", 2, 3)),
        (["a"], ["a", "b"], correction("f", ["a"], ["a", "b"])),
        ({"a": 1}, {"a": 1, "b": 2}, correction("f.b", None, 2)),
        ({"$any": ["a", "b"]}, "c", correction("f", "a", "c")),
    ],
)
def test_a_correction_mends_the_gold(expected, predicted, line):
    report = decide(expected, predicted, line)
    assert (report.total.correct, report.unscored, report.decisions.stale) == (1, [], 0)


def test_a_correction_holds_on_a_typed_cell():
    sides = write("g.csv", "id;f\nd1;12,5\n"), predictions({"f": 13})
    assert evalregles.evaluate(*sides, rules(correction("f", 12.5, 13))).total.correct == 1


def test_the_report_counts_what_rests_on_decisions():
    lines = (
        ruling("a", "b"),
        ruling("x", "y"),
        correction("g", 1, 2),
        correction("h", 0, 5),
        correction("g", 1, 2, id="d9"),
    )
    report = score(
        [{"f": "a", "g": 1, "h": 1}, {"f": "a"}], [{"f": "b", "g": 2, "h": 5}, {"f": "b"}], rules(*lines)
    )
    figures = report.decisions
    assert (report.total.correct, figures.without.correct, figures.verdicts) == (3, 0, 3)
    assert (figures.stale_lines, figures.unused) == (["d.jsonl, line 4"], 2)
    assert (
        "3 verdicts rest on decisions" in report.render()
        and evalregles.load(write("r.json", report.render("json"))).decisions == figures
    )


@pytest.mark.parametrize(
    ("lines", "causes"),
    [
        ('\n{"path": "f"', ["line 2", "not valid JSON"]),
        ([ruling("a", "b"), ruling("a", "c", "sane")], ["line 2", '"same"']),
        ([ruling("a", "b", typ="x")], ["line 1", '"type"']),
        ([{"place": "f", "expected": 1, "corrected": 2}], ["line 1", "id"]),
        ([ruling("a", "a", "different")], ["line 1", "itself"]),
        ([ruling("a", "b", by="AB"), ruling("a", "b", "different", by="CD")], ["line 1", "line 2"]),
        ([correction("f", "a", 1, by="AB"), correction("f", "a", 2, by="CD")], ["line 1", "line 2"]),
    ],
)
def test_a_bad_line_stops_the_run(lines, causes):
    message = refusal(score, [{"f": "a"}], [{"f": "b"}], {"decisions": write("d.jsonl", lines)})
    assert all(cause in message for cause in causes)


def test_one_person_may_change_their_mind():
    assert (
        decide("a", "b", ruling("a", "b", by="AB"), ruling("a", "b", "different", by="AB")).total.correct == 0
    )


def test_decisions_are_signed_found_beside_the_rules_and_never_overwritten():
    def run(*options):
        return cli("g.jsonl", "p.jsonl", "--regles", "team/r.toml", *options)

    write("g.jsonl", gold(*[{"f": "a"}] * 900))
    write("p.jsonl", predictions(*[{"f": "b"}] * 900))
    write("team/r.toml", 'decisions = "decisions/*.json"')
    evalregles.lock("team/r.toml")
    assert run("--locked").stdout.startswith("0/900")
    write("team/decisions/ab.json", [ruling("a", "b", id="d900")])
    assert run("--jobs", 2).stdout.startswith("1/900") and "decisions" in run("--locked").stderr
    assert run("--report", "team/decisions/ab.json").exit_code == 2


def test_explain_names_the_ruling():
    explanation = evalregles.explain("f", "a", "b", rules(ruling("a", "b", by="AB", reason="Synonyms.")))
    assert explanation.equal and explanation.notes == [
        'd.jsonl, line 1: AB ruled "a" and "b" same. Synonyms.'
    ]


def test_the_audit_points_at_a_ruling_on_different_numbers():
    report = evalregles.audit(rules=rules(ruling("5 mg", "50 mg"), ruling("Send", "Mail")))
    assert [(f.kind, len(f.examples)) for f in report.findings if f.kind == "ruling"] == [("ruling", 1)]


@settings(max_examples=40)
@given(data_sets(alternatives=True), RULES, st.data())
def test_rows_figures_and_ledger_agree_under_decisions(data, table, draws):
    sides = gold(*data[0]), predictions(*data[1])
    plain = evalregles.evaluate(*sides, table)
    rows = [
        row
        for row in plain.rows("values")
        if row["verdict"] != "failed" and row["expected"] != row["predicted"]
    ]
    chosen = draws.draw(st.lists(st.sampled_from(rows), max_size=3)) if rows else []
    lines = [
        ruling(
            r["expected"],
            r["predicted"],
            "different" if r["verdict"] == "right" else "same",
            r["path"],
            by="AB",
        )
        for r in chosen
    ]
    table = table | {"decisions": write("d.jsonl", [*lines, ruling("never", "met", path="a")])}
    report, counted = (evalregles.evaluate(*sides, table, details=details) for details in (True, False))
    assert report.total == counted.total and report.decisions.without == plain.total
    assert lines or faced(report, "values") == faced(plain, "values")
    assert sum(row["verdict"] == "right" for row in report.rows("values")) == counts(report.total)[0]
    ledger = evalregles.audit(*sides, table).ledger
    assert ledger.as_written + sum(line.gained for line in ledger.steps) == report.total.correct


def test_a_judges_different_does_not_override_a_step():
    line = ruling("a b", "b a", "different", judge="m")
    assert decide("a b", "b a", line, normalise=["word_order"]).total.correct == 1


@pytest.mark.parametrize("quoted", [12, "12"])
def test_a_corrected_cell_holds_whatever_type_it_faces(quoted):
    write("g.csv", "id,n,k\nd1,12,1\n")
    rules = {"decisions": write("d.jsonl", [{"id": "d1", "place": "n", "expected": quoted, "corrected": 13}])}
    runs = [predictions({"n": answer, "k": 1}) for answer in (13, None, "x")]
    report = evalregles.evaluate("g.csv", runs, rules)
    assert [row["expected"] for row in report.rows("values") if row["field"] == "n"] == [13] * 3


def test_a_ruling_reaches_a_field_whose_name_has_brackets():
    line = {"path": "Size [2]", "expected": "a", "predicted": "b", "verdict": "same"}
    assert score(
        [{"Size [2]": "a"}], [{"Size [2]": "b"}], {"decisions": write("d.jsonl", [line])}
    ).total.correct
