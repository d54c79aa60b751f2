"""Losses, outcomes and waivers."""

import tomllib

import pytest

import evalregles
from support import EXAMPLES, MIXED, cli, gold, predictions, refusal, write

COMPANIES = ["Durand SARL", "Atlas 2000 SAS", "Moulin Frères SA"]


def replace(pattern):
    return [{"use": "replace", "pattern": pattern, "by": ""}, "text"]


def audit(pairs, **rule):
    expected, given = ([{"f": value, "g": 1} for value in side] for side in zip(*pairs))
    return evalregles.audit(gold(*expected), predictions(*given), {"fields": {"f": rule}})


def same(values):
    return [(value, value) for value in values]


def open_losses(report):
    return {f.loss: f.level for f in report.findings if f.kind == "blind" and f.level != "note"}


@pytest.mark.parametrize(
    ("pairs", "rule", "loss", "level"),
    [
        (same(["75011"]), {"normalise": replace(r"\d$")}, "digits", "error"),
        (same(["<10", "4"]), {"normalise": replace("[<>]")}, "sign", "error"),
        (same(["5 mg", "2 g"]), {"normalise": replace(" m?g$")}, "unit", "error"),
        (same(["not signed"]), {"normalise": replace("^not ")}, "negation", "error"),
        (same(["vendeurs"]), {"normalise": replace("s$")}, "letters", "review"),
        (same(COMPANIES), {"normalise": replace(" (SARL|SAS|SA)$")}, "words", "review"),
        (same(["Léa Martin"]), {"normalise": ["word_order"]}, "order", "review"),
        (same([["a", "b"]]), {"unique": True}, "repeats", "review"),
        (same(["Durand SA", "Durand SAS"]), {"normalise": replace(" SAS?$")}, "merged", "review"),
        (same([0, 2]), {"nulls": [0]}, "nulls", "review"),
        ([("a", "b")], {"ignore": True}, "left_out", "review"),
        ([({"a": 1, "b": 1}, {"a": 1, "b": 2})], {"keys": ["a"]}, "left_out", "review"),
        ([(12.5, 12.51), (300.0, 300.0)], {"tolerance": {"absolute": 0.01}}, "near", "review"),
        (same([12.5, 300.0]), {"tolerance": {"relative": 5}}, "near", "error"),
        (same(COMPANIES), {"similarity": "indel", "threshold": 0.2}, "near", "error"),
    ],
)
def test_each_loss_is_named_with_its_level(pairs, rule, loss, level):
    assert open_losses(audit(pairs, **rule)).get(loss) == level


@pytest.mark.parametrize(
    ("rule", "outcome", "code"),
    [
        ("", "passes", 0),
        ("normalise = ['word_order']", "needs sign-off", 1),
        ("normalise = [{ use = 'replace', pattern = '0', by = '' }]", "fails", 1),
    ],
)
def test_the_headline_and_the_exit_code(rule, outcome, code):
    write("g.jsonl", gold(*({"f": name} for name in COMPANIES)))
    result = cli("audit", "g.jsonl", "--regles", write("r.toml", f"[fields.f]\n{rule}"))
    assert result.exit_code == code and f"The audit {outcome}" in result.stdout


def test_a_field_that_could_not_be_probed_is_no_plain_pass():
    report = evalregles.audit(rules={"fields": {"f": {"normalise": replace("x")}}})
    assert (report.outcome, report.passed) == ("passes where probed", True)


def test_a_waiver_for_one_loss_never_hides_another():
    rule = {"normalise": replace(r" (SARL|SAS|SA)$|0"), "reason": "One firm."}
    before = open_losses(audit(same(COMPANIES), **rule))
    assert {"words", "digits"} <= before.keys()
    for loss in before:
        after = open_losses(audit(same(COMPANIES), **rule, waive=[loss]))
        assert after == {other: level for other, level in before.items() if other != loss}
    assert audit(same(COMPANIES), **rule, waive=["blind"]).outcome == "passes"


def test_a_waiver_signs_for_its_own_field_only():
    rule = {"normalise": ["word_order"]}
    rules = {"fields": {"f": rule | {"waive": ["order"], "reason": "Names."}, "g": rule}}
    report = evalregles.audit(gold({"f": "Léa Martin", "g": "Paris Lyon"}), rules=rules)
    assert [(f.field, f.level) for f in report.findings if f.loss] == [("g", "review"), ("f", "note")]


def test_the_printed_toml_signs_and_the_loss_stays_listed_with_its_points():
    pairs = [("Léa Martin", "Martin Léa"), ("Noé Roux", "Noé Roux")]
    report = audit(pairs, normalise=["word_order"])
    [finding] = report.findings
    assert all(line in report.render("text") for line in finding.toml.splitlines())
    waiver = tomllib.loads(finding.toml)["fields"]["f"]
    signed = audit(pairs, normalise=["word_order"], **waiver | {"reason": "Either order."})
    [finding] = signed.findings
    assert (signed.outcome, finding.signed, finding.points.accuracy) == ("passes", "Either order.", 0.25)


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ({"waive": ["words"]}, "reason"),
        ({"waive": ["words"], "reason": " "}, "reason"),
        ({"waive": ["wrods"], "reason": "Why."}, "words"),
    ],
)
def test_a_bad_waiver_is_a_rules_error(rule, cause):
    assert cause in refusal(audit, same(["a"]), **rule)


@pytest.mark.parametrize("selection", [{"exclude": ["d2"]}, {"only": ["cv"]}])
def test_what_the_gold_table_leaves_out_is_signed_there(selection):
    expected = [record | {"type": name} for record, name in zip(gold({"f": 1}, {"f": 1}), ("cv", "order"))]
    sides = expected, predictions({"f": 1}, {"f": 2})
    report = evalregles.audit(*sides, {"gold": selection})
    assert open_losses(report) == {"left_out": "review"} and report.findings[0].toml.startswith("[gold]")
    waiver = {"waive": ["left_out"], "reason": "Not extracted yet."}
    assert evalregles.audit(*sides, {"gold": selection | waiver}).outcome == "passes"


def test_an_ignored_field_that_hides_nothing_needs_no_signature():
    assert audit(same(["a"]), ignore=True).outcome == "passes"


@pytest.mark.parametrize("rules", EXAMPLES, ids=lambda path: path.stem)
def test_the_examples_pass(rules):
    assert evalregles.audit(rules=rules).passed


def test_the_default_rules_pass():
    assert evalregles.audit(*MIXED).outcome == "passes"


def test_a_waiver_pasted_without_its_reason_is_not_signed():
    records, rule = gold({"f": "Théo Lassalle"}), '[fields.f]\nnormalise = ["word_order", "text"]\n'
    [finding] = [f for f in evalregles.audit(records, rules=write("r.toml", rule)).findings if f.toml]
    pasted = rule + finding.toml.partition("\n")[2]
    again = evalregles.audit(records, rules=write("r.toml", pasted))
    assert [f.toml for f in again.findings if f.level != "note"] == [finding.toml]
    assert evalregles.audit(records, rules=write("r.toml", pasted.replace("…", "Either order."))).passed
