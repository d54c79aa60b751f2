import json
import re
import tomllib
from pathlib import Path

import pytest

import evalregles
from support import CORD, DATA, DMY, EXAMPLES, MIXED, cli, gold, one, predictions, refusal, score, write


def replace(pattern, by=""):
    return {"use": "replace", "pattern": pattern, "by": by}


def audit(values, **rule):
    return evalregles.audit(gold(*({"f": value} for value in values)), rules={"fields": {"f": rule}})


def findings(report, kind):
    return [finding for finding in report.findings if finding.kind == kind]


@pytest.mark.parametrize(
    ("expression", "value", "mistake"),
    [
        (r"re.sub(r'\D', '', value)[-4:]", "06 39 98 12 34", "digit changed"),
        ("tuple(sorted(value))", "2026-10-14", "day and year swapped"),
        ("value[:7]", "2026-10-14", "digit changed"),
        ("frozenset(value.split('/'))", "03/04/2026", "day and month swapped"),
        ("value.lstrip('-')", "-12.50", "minus sign dropped"),
        ("abs(value)", -12.5, "minus sign dropped"),
        ("round(value)", 19.99, "digit changed"),
        ("value.replace(',', '')", "7,50", "decimal mark moved"),
        ("value.split()[-1]", "Léa Martin", "word dropped"),
        ("value.encode('ascii', 'ignore')", "Москва", "letter changed"),
        ("re.sub('[aeiou]', '', value)[:4]", "Fontanel", "letter changed"),
        ("value.replace('-', '')", "Solde : EUR -12,50", "minus sign dropped"),
        ("value.strip('()')", "(500)", "minus sign dropped"),
        (r"re.sub(r'\D', '', value)", "1,234.50", "decimal mark moved"),
        ("value.rstrip('0')", "2500", "digit added"),
        ("''.join(sorted(value))", "Marie", "two letters swapped"),
        ("re.sub('[^A-Za-z0-9]', '', value)", "C++", "symbol dropped"),
        ("value.encode('ascii', 'ignore')", "José", "letter changed"),
        ("sum(map(int, value))", "75011", "two digits swapped"),
    ],
)
def test_a_lossy_step_is_caught_with_a_real_pair(install_step, expression, value, mistake):
    install_step(expression, f"accepts=({type(value).__name__},)")
    [finding] = findings(audit([value], normalise=["team"]), "blind")
    example = next(example for example in finding.examples if example.note == mistake)
    assert (finding.level, example.expected) == ("error", value)
    assert one(example.expected, example.predicted, normalise=["team"]).total.correct == 1


def test_a_blind_rule_exits_with_1():
    write(
        "r.toml", "[fields.telephone]\nnormalise = [{ use = 'replace', pattern = '.*(.. ..)$', by = '\\1' }]"
    )
    result = cli("audit", "--regles", "r.toml", MIXED[0])
    assert result.exit_code == 1 and re.search(r'"0. \d\d \d\d \d\d \d\d" +"\d.*digit changed', result.stdout)


def test_one_negative_number_among_thousands_is_probed():
    amounts = [f"{7**n % 10 ** (n % 9 + 1)}.50{' €' * (n % 2)}" for n in range(3000)]
    assert not audit([*amounts, "-3.50"], normalise=[replace("^-")]).passed


def test_one_long_value_among_thousands_is_probed():
    names = [f"Name {chr(97 + n % 26)}{chr(97 + n // 26 % 26)}" for n in range(1000)]
    assert not audit(
        [*names, "A name far longer than twenty letters"], normalise=[replace("^(.{20}).*", r"\1")]
    ).passed


def test_numbers_are_probed_as_text_too():
    assert not audit([12.5, -3.2], normalise=[replace("[^0-9.]"), "text"]).passed


def test_what_a_team_declares_optional_is_shown_and_never_hinted(install_step):
    install_step("value[-4:]", "optional=lambda: lambda text: text[-4:]")
    assert [finding.kind for finding in audit(["2026-10-14"], normalise=["team"]).findings] == ["optional"]
    assert one("2026-10-14", "1999-10-14").hints == []


def test_no_hint_for_an_order_that_the_gold_rules_out():
    assert (
        score([{"f": "25/12/2026"}, {"f": "05/11/2026"}], [{"f": "25/12/2026"}, {"f": "2026-05-11"}]).hints
        == []
    )


def test_rules_alone_are_probed_through_their_examples():
    rules = {
        "fields": {"f": {"normalise": [replace(r"\d$")], "equal": [["12", "13"]]}, "g": {"unique": True}}
    }
    report = evalregles.audit(rules=rules)
    assert [(f.kind, f.field) for f in report.findings] == [("blind", "f"), ("unprobed", "g")]
    assert report.ledger is None


@pytest.mark.parametrize(
    ("value", "rule"),
    [
        (19.99, {"tolerance": {"absolute": 0.5}}),
        ("Fontanel", {"similarity": "indel", "threshold": 0.8}),
        (["a", "b"], {"unique": True}),
        ("T1", {"normalise": [{"use": "synonyms", "groups": [["T1", "T2"]]}]}),
        ("12", {"normalise": [replace(r"\d$")], "waive": ["blind"], "reason": "Tens are enough."}),
    ],
)
def test_deliberate_leniencies_are_only_notes(value, rule):
    assert [finding.level for finding in findings(audit([value], **rule), "blind")] == ["note"]


def test_what_a_pattern_spells_out_is_no_alarm():
    assert audit(["RM 9.00", "RM 0.00"], normalise=[replace("^RM ?"), "number"]).passed
    assert audit(["Rivesud SARL"], normalise=[replace(r"(?i)\s+(sarl|sas)$"), "text"]).passed
    assert audit(["Rivesud SARL"], normalise=[replace(r" S\.?A\.?R\.?L\.?$"), "text"]).passed
    assert not audit(["Rivesud SARL"], normalise=[replace(r"\s+[A-Z]+$"), "text"]).passed


def test_failing_examples_are_findings(install_step):
    install_step("value", "equal=[('a', 'b')]")
    report = audit(["x"], normalise=["team"], different=[["x", "x"]])
    assert [finding.level for finding in findings(report, "example")] == ["error", "error"]


def test_unused_rules():
    write("base.toml", "[fields.shared]\nunique = true")
    write(
        "r.toml",
        'extends = "base.toml"\n[fields.telefone]\n[types.other.fields.a]\n[fields.confiance]\nignore = true',
    )
    found = findings(evalregles.audit(*MIXED, "r.toml"), "unused")
    assert [(f.level, f.type, f.field) for f in found] == [
        ("error", None, "telefone"),
        ("note", None, "shared"),
        ("note", "other", None),
    ]


def test_collisions_unread_values_and_idle_steps():
    expected = [{"f": "2026-10-14"}, {"f": "14/10/26"}, {"f": "demain"}]
    report = evalregles.audit(
        gold(*expected), predictions(*expected), {"fields": {"f": {"normalise": [DMY]}}}
    )
    assert [(f.kind, [e.expected for e in f.examples]) for f in report.findings] == [
        ("collision", ["2026-10-14"]),
        ("idle", []),
        ("unread", ["demain"]),
    ]


def test_a_step_that_only_pays_with_order_is_not_idle():
    rules = {"fields": {"f": {"normalise": ["case"]}}}
    assert evalregles.audit(gold({"f": ["a", "b"]}), predictions({"f": ["B", "A"]}), rules).findings == []


def test_the_ledger_credits_each_leniency_in_turn():
    pairs = [
        ("a", "a"),
        ({"k": 1}, {"k": 1, "x": 2}),
        (None, "-"),
        (["a"], "a;"),
        ([" b"], ["b"]),
        (["b"], ["B"]),
        ([1, 5], [5, 1]),
        ([1], [1, 1]),
        (1, 2),
        ("abcde", "abcdx"),
        (1, 9),
    ]
    rule = {
        "nulls": ["-"],
        "split": ";",
        "normalise": ["trim", "case"],
        "unique": True,
        "tolerance": {"absolute": 2},
        "similarity": "indel",
        "threshold": 0.8,
    }
    report = evalregles.audit(
        gold(*({"f": e} for e, _ in pairs)),
        predictions(*({"f": p} for _, p in pairs)),
        {"fields": {"f": rule}},
    )
    assert (report.ledger.as_written, report.ledger.correct) == (1, 10)
    assert [(line.step, line.gained, line.examples[0].id) for line in report.ledger.steps] == [
        (step, 1, f"d{n}")
        for n, step in enumerate(
            ["projection", "nulls", "split", "trim", "case", "order", "unique", "tolerance", "threshold"], 2
        )
    ]
    assert [(near.through, near.slack, near.predicted) for near in report.near] == [
        ("threshold", 0, "abcdx"),
        ("tolerance", 0.5, 2),
    ]


def test_the_inventory_names_packages_options_and_reasons():
    entry = next(own for own in evalregles.audit(rules=EXAMPLES[2]).inventory if own.field == "telephone")
    step = entry.allowances[0]
    assert (step.setting, step.package, step.version) == (
        '{ use = "phone", region = "FR" }',
        "evalregles",
        evalregles.__version__,
    )
    assert entry.reason == "Both forms dial the same line."


def test_explain():
    result = cli("explain", "--regles", EXAMPLES[1], "actions.echeance", "2026-10-14", "14/10/26")
    assert result.stdout.startswith("Equal")
    assert "types.compte_rendu.fields.actions.fields.echeance.normalise" in result.stdout
    assert cli("explain", "f", "-5", "5").stdout.startswith("Different")
    assert cli("explain", "f", "3.10", "3.1").stdout.startswith("Different")
    write("r.toml", "[fields.f]\ntolerance = { absolute = 0.01 }")
    assert cli("explain", "--regles", "r.toml", "f", "19.99", "20.00").stdout.startswith("Equal")
    found = json.loads(cli("explain", "--format", "json", "f", '[{"n": "É"}]', '[{"n": "a"}]').stdout)
    assert (found["traces"][0]["place"], found["traces"][0]["stages"][-1]["expected"]) == ("f[0].n", "e")


@pytest.mark.parametrize(
    ("expected", "predicted", "step"),
    [
        ("2026-10-14", "14/10/2026", '{ use = "date", order = "DMY" }'),
        ("2026-10-14", "14 octobre 2026", '"date"'),
        ([{"d": "2026-10-14"}], [{"d": "10/14/26"}], '{ use = "date", order = "MDY" }'),
        ("06 39 98 12 34", "+33 6 39 98 12 34", '{ use = "phone", region = "FR" }'),
        (1234.5, "1 234,50", '{ use = "number", locale = "fr" }'),
        (12.5, "12,50 €", '{ use = "amount", currency = "EUR", locale = "fr" }'),
        ("Léa Martin", "MARTIN Léa", '"word_order"'),
    ],
)
def test_a_hint_can_be_pasted(expected, predicted, step):
    data = [{"f": expected}] * 9, [{"f": predicted}] * 9
    report = score(*data)
    assert (report.total.correct, [(hint.step, hint.count) for hint in report.hints]) == (0, [(step, 9)])
    assert score(*data, tomllib.loads(report.hints[0].toml)).total.correct == 9


@pytest.mark.parametrize(
    ("expected", "predicted"),
    [("2026-10-14", "2014-10-26"), ("60.000", "60"), ("01000", "1000"), ("03 04 2026", "04 03 2026")],
)
def test_no_hint_flatters(install_step, expected, predicted):
    install_step("tuple(sorted(value))")
    assert one(expected, predicted).hints == []


def drafted(path):
    [rules] = evalregles.init(path)
    table = tomllib.loads(rules.read_text("utf-8"))
    assert evalregles.audit(rules=rules).passed
    assert evalregles.evaluate(predictions=path, rules=rules).total.accuracy == 1
    return table


@pytest.mark.parametrize(
    "path",
    [
        MIXED[0],
        DATA / "ten-runs" / "gold.jsonl",
        *(p.parent / "exemples" / p.stem / "jeu_annote.jsonl" for p in EXAMPLES),
        *[CORD.parent / "gold"] * CORD.exists(),
    ],
)
def test_what_init_writes_passes_the_audit_and_scores_the_gold_at_100(path):
    assert (Path(drafted(path)["gold"]["path"])).samefile(path)
    assert "already there" in refusal(evalregles.init, path)


def test_init_finds_the_layout_and_the_steps():
    first = {
        "day": "25/04/2026",
        "vague": "03/04/2026",
        "tel": "+33 6 39 98 12 34",
        "price": "1 200,50",
        "zip": "01000",
        "tags": ["a"],
    }
    write(
        "g.jsonl",
        [{"doc_id": "a", "text": "…", "labels": first}, {"doc_id": "b", "labels": {"day": "01/05/2026"}}],
    )
    table = drafted("g.jsonl")
    assert (table["gold"]["id"], table["gold"]["values"], table["document"]["keys"]) == (
        "doc_id",
        "labels",
        list(first),
    )
    assert {name: rule.get("normalise", [None])[0] for name, rule in table["fields"].items()} == {
        "day": DMY,
        "vague": "date",
        "tel": {"use": "phone", "region": "FR"},
        "price": {"use": "number", "locale": "fr"},
        "tags": None,
    }
    assert all(rule["reason"] for rule in table["fields"].values())


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("g.csv", "Orders;;\nN° id;type;total\n1;a;12,50\n2;b;3,00\n"),
        ("g.jsonl", '{"a": 1, "b": {"c": 2}}\n{"a": 1, "b": null}'),
        ("g.jsonl", '{"file": "x", "ground_truth": "{\\"a\\": 1}"}'),
    ],
)
def test_init_on_other_layouts(name, text):
    assert "values" in drafted(write(name, text))["gold"]


@pytest.mark.parametrize("name", [path.stem for path in EXAMPLES])
def test_init_copies_an_example_and_overwrites_nothing(name):
    assert cli("init", "--example", name).exit_code == cli("--regles", f"{name}.toml").exit_code == 0
    write(f"{name}.toml", "# mine")
    assert cli("init", "--example", name).exit_code == 2
    assert Path(f"{name}.toml").read_text() == "# mine"


def test_a_misspelt_key_is_found_from_the_gold_alone():
    assert 'Did you mean "name"?' in audit([{"name": "a"}], keys=["nmae"]).failures()[0]


def test_no_hint_breaks_the_policy():
    assert score([{"f": "2026-10-14"}], [{"f": "14/10/2026"}], {"policy": {"allow": ["text"]}}).hints == []


def test_a_hint_adds_a_missing_option_but_never_changes_one():
    [hint] = one("2026-03-04", "04/03/2026", normalise=["date", "text"]).hints
    assert hint.toml.endswith('normalise = [{ use = "date", order = "DMY" }, "text"]')
    assert one("2026-03-04", "03/04/2026", normalise=[DMY]).hints == []


@pytest.mark.parametrize(
    ("name", "text", "layout"),
    [
        ("g.csv", ",id,a\n0,d1,x\n1,d2,y", {"id": "id", "values": []}),
        ("g.csv", "Invoice no.,a\n7,x\n8,y", {"id": "Invoice no.", "values": []}),
        ("g.jsonl", '{"id": 1, "name": "a", "data": {"k": 1}}', {"id": "id", "values": []}),
        ("g.json", '{"d1": {"a": 1}, "d2": {"a": 2}}', {"values": []}),
    ],
)
def test_init_loses_no_id_and_no_field(name, text, layout):
    assert drafted(write(name, text))["gold"] == {"path": name, **layout}


@pytest.mark.parametrize("last", [{"attendu": {"a": 1}}, {"id": "d3", "attendu": None}])
def test_init_points_at_a_bad_record(last):
    assert "line 3" in refusal(evalregles.init, write("g.jsonl", [*gold({"a": 1}, {"a": 2}), last]))
