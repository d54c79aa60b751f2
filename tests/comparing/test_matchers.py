"""`accept`, and the keys for shapes: `aliases`, `as_list` and `rows`."""

import pytest

import evalregles
from evalregles.testing import check_matcher
from support import cli, counts, equal, faced, gold, one, predictions, refusal, score, write

PLUGIN = """
    def near(by=1):
        return lambda a, b: len(a) == len(b) and all(abs(x - y) <= by for x, y in zip(a, b))

    @hookimpl
    def evalregles_matchers():
        return [
            Matcher("starts", "A prefix", lambda: lambda a, b: b.startswith(a), [("a", "ab")]),
            Matcher("nearby", "Close points", near, accepts=(list,)),
            Matcher("crashes", "Fails", lambda: lambda a, b: 1 / 0),
        ]
"""
STARTS, NEARBY = {"accept": [{"use": "starts"}]}, {"accept": [{"use": "nearby"}]}


@pytest.fixture(autouse=True)
def matchers(install):
    install(PLUGIN)


@pytest.mark.parametrize(
    ("expected", "predicted", "is_equal"),
    [
        ("Léa", "Léa M", True),
        ("Léa M", "Léa", False),
        ("Léa", "LEA", True),
        ("Léa", "LEA M", False),
        ("", "x", False),
        (1, 12, False),
    ],
)
def test_a_matcher_sees_the_values_as_written_after_the_chain_has_failed(expected, predicted, is_equal):
    assert equal(expected, predicted, **STARTS) == is_equal


@pytest.mark.parametrize("size", [2, 30])
def test_lists_pair_on_a_matcher_which_is_inherited(size):
    expected = [{"n": f"{n}a"} for n in range(size)] + [{"n": "x"}, {"n": "xy"}]
    given = [{"n": "xy"}, {"n": "xz"}] + [{"n": f"{n}ab"} for n in range(size)]
    report = score([{"f": expected}], [{"f": given}], {"document": STARTS})
    assert counts(report.total) == (size + 2,) * 3
    assert not equal(expected, given, **STARTS, fields={"n": {"accept": []}})


def test_an_innermost_list_is_one_value_whose_order_matters():
    report = one([[1, 5], [10, 20], [7, 3]], [[11, 20], [1, 5], [3, 7]], **NEARBY)
    assert counts(report.total) == (2, 3, 3)
    assert ("f[1]", "f[0]", [10, 20], [11, 20], "right") in faced(report, "values")
    assert counts(one([1, 5], [9, 9], **NEARBY).total) == (0, 1, 1)
    assert counts(one([1, 5], [1, 5], **NEARBY).total) == (1, 1, 1)


def test_repeats_are_those_of_the_chain():
    assert equal(["a"], ["a", "A"], **STARTS, unique=True)


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ({"document": {"accept": ["strts"]}}, '"starts"'),
        ({"document": {"accept": [{"use": "nearby", "bye": 1}]}}, '"by"'),
        ({"document": {"accept": ["crashes"]}}, "team-steps"),
        ({"document": STARTS, "policy": {"allow": ["text"]}}, "starts"),
        ({"document": STARTS, "policy": {"packages": ["evalregles"]}}, "team-steps"),
        ({"document": STARTS, "policy": {"require_reason": True}}, "`accept`"),
        ({"fields": {"a": {"aliases": ["b"]}, "b": {}}}, "already names"),
    ],
)
def test_bad_rules(rules, cause):
    assert cause in refusal(score, [{"a": "x"}], [{"a": "y"}], rules)


@pytest.mark.parametrize(
    ("rule", "expected", "given", "level"),
    [
        (STARTS, "Léa", "Léa M", "review"),
        (NEARBY, [100, 200], [101, 200], "review"),
        ({"accept": [{"use": "nearby", "by": 10**6}]}, [1, 2], [1, 2], None),
    ],
)
def test_the_audit_shows_prices_and_probes_a_matcher(rule, expected, given, level):
    report = evalregles.audit(gold({"f": expected}), predictions({"f": given}), {"fields": {"f": rule}})
    [finding] = report.findings
    assert (finding.loss, finding.points.accuracy) == ("near", expected != given)
    assert finding.level == level or not report.passed
    assert "team-steps" in report.render() and rule["accept"][0]["use"] in report.rules["matchers"]


def test_check_matcher():
    check_matcher(evalregles.Matcher("m", "", lambda: lambda a, b: a[:1] == b[:1], [("ab", "ac")]))
    with pytest.raises(AssertionError, match="IndexError"):
        check_matcher(evalregles.Matcher("m", "", lambda: lambda a, b: a[0] == b[0]))
    with pytest.raises(AssertionError, match="should differ"):
        check_matcher(evalregles.Matcher("m", "", lambda: lambda a, b: True, different=[("a", "b")]))


def test_aliases_apply_on_both_sides_and_at_any_depth():
    rules = {"fields": {"refs": {"aliases": ["references"], "fields": {"place": {"aliases": ["city"]}}}}}
    expected = [{"refs": [{"place": "Turin"}]}, {"references": [{"city": "Pau"}]}]
    report = score(expected, [{"references": [{"city": "Turin"}]}, {"refs": [{"place": "Nice"}]}], rules)
    assert faced(report) == [
        ("refs[0].place", None, "Pau", None, "missing"),
        (None, "refs[0].place", None, "Nice", "spurious"),
    ]
    assert score(expected[:1], [{"refs": [{"place": "Turin", "city": "Pau"}]}], rules).documents.failed == 1
    assert evalregles.explain("refs", {"place": "a"}, {"city": "a"}, rules).equal


@pytest.mark.parametrize(
    ("expected", "predicted", "rule", "is_equal"),
    [
        (["bolt"], "BOLT", {"as_list": True}, True),
        ({"a": 1}, [{"a": 1}], {"as_list": True}, True),
        (["bolt", "nut"], "bolt", {"as_list": True}, False),
        ([], None, {"as_list": True}, False),
        ({"$any": ["a", ["b", "c"]]}, ["a"], {"as_list": True}, True),
        ([[1, 2], [3, 4]], [[4, 3], [2, 1]], {"rows": "set"}, True),
        ([[1, 2], [3, 4]], [[1, 3], [2, 4]], {"rows": "set"}, False),
        ([[1, 2], [3, 4]], [[4, 3], [2, 1]], {"rows": "set", "mode": "ordered"}, False),
    ],
)
def test_shapes(expected, predicted, rule, is_equal):
    assert equal(expected, predicted, **rule) == is_equal


def test_unordered_rows_need_a_signature():
    report = evalregles.audit(
        gold({"f": [[1, 2]]}), predictions({"f": [[2, 1]]}), {"fields": {"f": {"rows": "set"}}}
    )
    assert [(f.loss, f.settings, f.points.accuracy) for f in report.findings] == [("order", ["rows"], 1)]


@pytest.mark.parametrize(
    ("expected", "given", "key"),
    [
        ({"f": ["bolt"]}, {"f": "Bolt"}, "as_list"),
        ({"f": {"n": "bolt"}}, {"f": [{"n": "bolt"}]}, "as_list"),
        (
            {"f": [{"n": 1, "publisher-place": "Turin"}]},
            {"f": [{"n": 1, "publisher_place": "Turin"}]},
            "aliases",
        ),
    ],
)
def test_a_hint_names_the_shape(expected, given, key):
    [hint] = score([expected], [given]).hints
    assert hint.step == key and score([expected], [given], write("r.toml", hint.toml)).total.accuracy == 1


def test_plugins_lists_matchers():
    assert "starts" in cli("plugins").stdout
