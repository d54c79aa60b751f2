"""Measures, slices, confusion tables and tracked numbers."""

import random

import evalregles
from support import MIXED, cli, counts, gold, predictions, readable, refusal, score, write

FORMATS = ["text", "json", "csv", "markdown", "junit", "html"]


def tagged(tags, right, **options):
    expected = [{"id": f"d{n}", "attendu": {"a": 1, "b": [1, 2]}, **tag} for n, tag in enumerate(tags, 1)]
    return evalregles.evaluate(
        expected, predictions(*({"a": int(ok), "b": [1, 2]} for ok in right)), **options
    )


def test_slices_add_up_and_are_those_documents_scored_alone():
    report = evalregles.evaluate(*MIXED, by="type")
    for part in report.slices:
        alone = evalregles.evaluate(*MIXED, {"gold": {"only": [part.value]}}).total
        assert (part.correct, part.interval, part.f1_interval, counts(part)) == (
            alone.correct,
            alone.interval,
            alone.f1_interval,
            counts(alone),
        )
    assert sum(part.total for part in report.slices) == 95


def test_tags_by_key_by_name_and_by_path():
    tags = [
        {"meta": {"lang": lang}, "scan": scan}
        for lang, scan in [("fr", True), ("en", 1), (None, True), (" fr", 1.0)]
    ]
    rules = {"gold": {"tags": {"language": ["meta", "lang"]}}}
    report = tagged(tags, [1] * 4, rules=rules, by=["language", "scan", "meta.lang"])
    assert [(part.by, part.value, part.documents) for part in report.slices[:5]] == [
        ("language", "en", 1),
        ("language", "fr", 2),
        ("language", None, 1),
        ("scan", 1, 2),
        ("scan", True, 2),
    ]
    assert [part.value for part in report.slices[5:]] == ["en", "fr", None]
    assert [row["language"] for row in tagged(tags, [1] * 4, rules=rules).rows("documents")] == [
        "fr",
        "en",
        None,
        " fr",
    ]
    assert 'Did you mean "language"?' in refusal(tagged, tags, [1] * 4, rules=rules, by="langage")


def test_a_number_with_many_values_is_cut_into_quartiles_in_any_format():
    report = tagged([{"pages": n} for n in range(1, 1001)], [1] * 1000, by="pages")
    assert [(part.value, part.documents) for part in report.slices] == [
        ("1–250", 250),
        ("251–500", 250),
        ("501–750", 250),
        ("751–1000", 250),
    ]
    write("g.csv", "id,a,pages\n" + "".join(f"d{n},1,{n}\n" for n in range(1, 13)))
    report = evalregles.evaluate(
        "g.csv", predictions(*[{"a": 1}] * 12), {"fields": {"pages": {"ignore": True}}}, by="pages"
    )
    assert [part.value for part in report.slices] == ["1–3", "4–6", "7–9", "10–12"]


def test_a_tag_with_too_many_values_loses_no_document():
    slices = tagged([{"t": f"t{n}"} for n in range(150)], [1] * 150, by="t").slices
    assert (len(slices), slices[-1].value, slices[-1].documents) == (101, "(others)", 50)


def test_a_weak_slice_is_named_in_every_format_and_hidden_by_redact():
    tags = [{"lang": "zqde" if n < 30 else "zqfr"} for n in range(120)]
    report = tagged(tags, [n % 4 == 0 or n >= 30 for n in range(120)], by="lang")
    assert [part.is_weak for part in report.slices] == [True, False]
    assert 'lang = "zqde" does worse' in report.render()
    assert all(
        "zqde" in report.render(name) and "zq" not in readable(report.redact(), name) for name in FORMATS
    )


def test_chance_seldom_makes_a_slice_weak():
    rng = random.Random(0)
    tags = [{"t": f"t{min(rng.randrange(12), rng.randrange(12))}"} for _ in range(80)]
    reports = (tagged(tags, [rng.random() < 0.85 for _ in tags], by="t", details=False) for _ in range(100))
    assert sum(any(part.is_weak for part in report.slices) for report in reports) <= 6


def test_a_field_with_few_recurring_values_gets_its_confusion_table():
    pairs = [("CDI", "cdi")] * 3 + [
        ("cdi", "CDD"),
        ("CDD", "CDD"),
        ("CDD", "stage"),
        ("CDD", None),
        (None, "CDI"),
    ]
    expected = [{"kind": first, "name": f"n{n}"} for n, (first, _) in enumerate(pairs)]
    report = score(expected, [values | {"kind": second} for values, (_, second) in zip(expected, pairs)])
    [table] = report.confusions
    assert {(cell.expected, cell.predicted): cell.count for cell in table.cells} == {
        ("CDI", "CDI"): 3,
        ("CDI", "CDD"): 1,
        ("CDD", "CDD"): 1,
        ("CDD", "stage"): 1,
        ("CDD", None): 1,
        (None, "CDI"): 1,
    }
    assert "  kind\n  Expected ↓, predicted →" in report.render() and "\nconfusion," in report.render("csv")
    assert [len(score(*[[{"a": n % k} for n in range(900)]] * 2).confusions) for k in (20, 21)] == [1, 0]


def test_tracked_numbers_count_failed_documents_and_are_no_fields():
    answers = [
        {"id": "d1", "donnees": {"a": 1, "seconds": 2}, "usage": {"cost": 0.1}},
        {"id": "d2", "donnees": None, "usage": {"cost": 0.2}},
        {"id": "d3", "donnees": {"a": 1, "seconds": 4}},
    ]
    rules = {"predictions": {"track": {"cost": ["usage", "cost"], "time": "seconds", "tokens": "n"}}}
    report = evalregles.evaluate(gold(*[{"a": 1}] * 3), answers, rules)
    assert [(n.name, n.count, n.sum, n.mean) for n in report.tracked] == [
        ("cost", 2, 0.3, 0.15),
        ("time", 2, 6, 3),
        ("tokens", 0, 0, None),
    ]
    assert (
        report.unscored == []
        and '"tokens"' in report.warnings[0]
        and all("cost" in report.render(name) for name in FORMATS)
    )
    assert "cost: 0.3 in all, 0.15 on average" in report.render()
    assert [row["cost"] for row in report.rows("documents")] == [0.1, 0.2, None]
    assert "cost, mean" in evalregles.compare(gold(*[{"a": 1}] * 3), answers, answers, rules=rules).render()


def test_the_measure_leads_and_gates():
    data = (
        [{"a": [{"p": 1, "q": 2}] * 9 + [{"p": 3, "q": 4}]}],
        [{"a": [{"p": 1, "q": 2}] * 9 + [{"p": 3, "q": 5}]}],
    )
    assert not score(*data, fail_under=0.9).passed
    for report in (
        score(*data, {"measure": "f1"}, fail_under=0.95),
        score(*data, measure="f1", fail_under=0.95),
    ):
        assert report.passed and report.render().startswith("F1 95.0%")
    assert score(*data, {"measure": "f1"}, measure="score").render().startswith("Score 95.0%")
    assert cli(*MIXED, "--measure", "f1", "--fail-under", 0.95).exit_code == 0
    assert "There are" in refusal(score, *data, measure="recall")
    inner = {"p": {"minimum": 1}, "q": {"minimum": 0.91}, "r": {"minimum": 0}}
    gates = score(*data, {"fields": {"a": {"fields": inner}}}).gates
    assert [(gate.path, gate.reached, gate.passed) for gate in gates] == [
        ("a.p", 1, True),
        ("a.q", 0.9, False),
        ("a.r", None, False),
    ]
