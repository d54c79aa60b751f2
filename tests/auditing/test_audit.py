import re

import pytest

import evalregles
from support import DMY, EXAMPLES, MIXED, cli, gold, one, predictions, write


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
        (r"sum(map(int, re.findall(r'\d', value)))", "75011", "two digits swapped"),
    ],
)
def test_a_lossy_step_is_caught_with_a_real_pair(install_step, expression, value, mistake):
    install_step(expression, f"accepts=({type(value).__name__},)")
    report = audit([value], normalise=["team"])
    [example] = [e for finding in findings(report, "blind") for e in finding.examples if e.note == mistake]
    assert (report.passed, example.expected) == (False, value)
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


def test_what_a_team_declares_optional_is_to_review_and_never_hinted(install_step):
    install_step("value[-4:]", "optional=lambda: lambda text: text[-4:]")
    assert ("digits", "review") in [
        (f.loss, f.level) for f in audit(["2026-10-14"], normalise=["team"]).findings
    ]
    assert one("2026-10-14", "1999-10-14").hints == []


def test_rules_alone_are_probed_through_their_examples():
    rules = {
        "fields": {"f": {"normalise": [replace(r"\d$")], "equal": [["12", "13"]]}, "g": {"unique": True}}
    }
    report = evalregles.audit(rules=rules)
    assert {(f.kind, f.field) for f in report.findings} == {("blind", "f"), ("unprobed", "g")}
    assert report.ledger is None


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


def test_unread_values_and_idle_steps():
    expected = [{"f": "2026-10-14"}, {"f": "14/10/26"}, {"f": "demain"}]
    report = evalregles.audit(
        gold(*expected), predictions(*expected), {"fields": {"f": {"normalise": [DMY]}}}
    )
    assert [(f.kind, [e.expected for e in f.examples]) for f in report.findings] == [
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
    assert [(line.step, line.gained, line.examples[0].id) for line in report.ledger.steps if line.gained] == [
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


def test_a_misspelt_key_is_found_from_the_gold_alone():
    assert 'Did you mean "name"?' in audit([{"name": "a"}], keys=["nmae"]).failures()[0]


def test_a_lone_box_is_probed_as_a_list_of_one():
    report = audit([[0, 0, 5, 5]], accept=["overlap"], as_list=True, unique=True)
    assert {finding.loss for finding in findings(report, "blind")} == {"near", "repeats"}


def test_a_box_too_large_for_a_float_is_probed():
    report = audit([[0, 0, 10**400, 5]], accept=["overlap"])
    assert report.failures()[0].startswith("f (`near`): ")
