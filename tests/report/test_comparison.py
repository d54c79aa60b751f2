import random

import numpy as np
import pytest
from hypothesis import given, settings
from scipy import stats

import evalregles
from support import RULES, cli, data_sets, gold, predictions, readable, refusal, write


def compare(expected, *systems, **options):
    return evalregles.compare(
        gold(*expected), *(predictions(*values) for values in systems), details=False, **options
    )


def systems(*wrong):
    """Twenty documents. Each system is wrong on `a` in its first few, and on `b` in the last."""
    return [{"a": 1, "b": 1}] * 20, *(
        [{"a": int(n >= count), "b": int(n < 19)} for n in range(20)] for count in wrong
    )


def is_coherent(tested):
    low, high = tested.interval
    return (
        low <= tested.delta <= high
        and tested.is_significant == (low > 0 or high < 0)
        and tested.p_value <= tested.p_adjusted
    )


def test_compare():
    report = compare(*systems(10, 0, 9))
    better, unclear = report.comparisons
    assert (better.total.delta, better.total.fixed, better.total.broken) == (0.25, 10, 0)
    assert (better.total.p_value, better.total.p_adjusted, better.total.f1.p_adjusted) == (
        2 / 1024,
        4 / 1024,
        4 / 1024,
    )
    assert "is better" in better.conclusion and "does not show" in unclear.conclusion
    assert [(change.id, change.baseline, change.candidate) for change in unclear.fixed_verdicts] == [
        ("d10", 0, 1)
    ]
    assert [system.rank for system in report.systems] == [3, 1, 2]
    assert [(suspect.id, suspect.field) for suspect in report.suspect_gold] == [("d20", "b")]
    assert compare(*systems(10, 0)).suspect_gold == []


def test_a_system_may_be_several_runs():
    expected, *runs = systems(4, 0, 2)
    first, second, third = (predictions(*values) for values in runs)
    delta = evalregles.compare(gold(*expected), [first, second], third).comparisons[0].total
    assert (delta.delta, delta.fixed, delta.broken) == (0, 2, 2)


def test_the_test_on_f1_is_scipys():
    rng = random.Random(3)
    sides = [[{"f": list(range(rng.randint(1, 8)))} for _ in range(11)] for _ in range(2)]
    lengths = np.array([[len(values["f"]) for values in side] for side in sides])

    def delta(before, after):
        return 2 * np.minimum(after, 5).sum() / (55 + after.sum()) - 2 * np.minimum(before, 5).sum() / (
            55 + before.sum()
        )

    exact = stats.permutation_test(lengths, delta, permutation_type="samples", n_resamples=np.inf)
    tested = compare([{"f": list(range(5))}] * 11, *sides).comparisons[0].total.f1
    assert (tested.delta, tested.p_value) == (pytest.approx(exact.statistic), pytest.approx(exact.pvalue))


def noisy(rng, expected, rate):
    return [
        {key: value if rng.random() < rate else "x" for key, value in values.items()} for values in expected
    ]


def test_recall_in_a_list_that_was_never_wholly_right():
    expected = [{"f": list(range(10))}] * 30
    report = compare(
        expected, [{"f": list(range(9))}] * 30, [{"f": []}] * 30, fail_on_regression=True, max_drop=1
    )
    assert (
        not report.passed
        and "is worse" in report.comparisons[0].conclusion
        and report.comparisons[0].total.delta == 0
    )


def test_a_large_drop_on_a_handful_of_documents():
    data = [{"f": list(range(8))}] * 5, [{"f": list(range(5))}] * 5, [{"f": ["x"]}] * 5
    assert "more than the 10.0 allowed" in compare(*data, fail_on_regression=True).failures()[0]
    assert compare(*data, fail_on_regression=True, max_drop=0.8).passed and compare(*data).passed
    assert "from 0 to 1" in refusal(compare, *data, max_drop=10)


@pytest.mark.parametrize("rate", [1, 0.8])
def test_one_of_forty_fields_falls_from_all_to_nothing(rate):
    rng, expected = random.Random(0), [{f"f{n}": 1 for n in range(40)}] * 10
    before, after = ([values | {"f0": first} for values in noisy(rng, expected, rate)] for first in (1, 0))
    assert any(
        "f0" in message for message in compare(expected, before, after, fail_on_regression=True).failures()
    )


def test_a_nested_path_falls_while_its_field_stays_wrong():
    expected = [{"ref": {"title": "t", "year": 1, "pages": 2, "note": "n"}}] * 263
    before = [{"ref": {"title": "t", "year": n >= 32 and 1, "pages": 2, "note": "x"}} for n in range(263)]
    after = [
        {"ref": {"title": "t" if n >= 32 else "x", "year": 1, "pages": 2, "note": "x"}} for n in range(263)
    ]
    report = compare(expected, before, after, fail_on_regression=True)
    assert [message.split(":")[0] for message in report.failures()] == ["candidate 1, ref.title"]
    assert "same verdicts" not in report.comparisons[0].conclusion and "<failure" in report.render("junit")


def test_a_slice_falls_while_the_total_holds():
    expected = [
        record | {"lang": "zqde" if n < 20 else "zqfr"} for n, record in enumerate(gold(*[{"a": 1}] * 80))
    ]
    before, after = (
        predictions(*({"a": int(n not in wrong)} for n in range(80))) for wrong in (range(20, 35), range(15))
    )
    report = evalregles.compare(expected, before, after, by="lang", fail_on_regression=True)
    assert [(row.delta, row.fixed, row.broken) for row in report.comparisons[0].slices] == [
        (-0.75, 0, 15),
        (0.25, 15, 0),
    ]
    assert 'lang = "zqde"' in report.failures()[0] and not report.redact().passed
    assert all(
        "zq" not in readable(report.redact(), name) for name in ("text", "json", "csv", "junit", "html")
    )


@pytest.mark.parametrize(("wrong", "code"), [(10, 1), (2, 0)])
def test_a_small_drop_fails_only_when_significant(wrong, code):
    expected, *sides = systems(0, wrong)
    files = (
        write("g.jsonl", gold(*expected)),
        *(write(f"{n}.jsonl", predictions(*values)) for n, values in enumerate(sides)),
    )
    assert (cli("compare", *files, "--fail-on-regression").exit_code, cli("compare", *files).exit_code) == (
        code,
        0,
    )


@pytest.mark.parametrize(("runs", "trials"), [((1, 1), 200), ((10, 1), 100), ((2, 3), 100)])
def test_a_system_seldom_differs_from_itself(runs, trials):
    rng, alarms = random.Random(5), 0
    expected = [{"a": 1, "b": 2, "c": 3}] * 40
    for _ in range(trials):
        sides = ([predictions(*noisy(rng, expected, 0.93)) for _ in range(count)] for count in runs)
        tests = [
            test.tested
            for test in evalregles.compare(gold(*expected), *sides, details=False).comparisons[0].tests()
        ]
        alarms += any(tested.is_significant for tested in tests)
        assert all(map(is_coherent, tests))
    assert alarms <= 0.06 * trials


@pytest.mark.parametrize("broken", range(1, 10))
def test_an_interval_never_contradicts_its_test(broken):
    [candidate] = compare(*systems(0, broken)).comparisons
    assert all(is_coherent(test.tested) for test in candidate.tests()) and candidate.total.is_significant == (
        broken > 5
    )


@settings(max_examples=25)
@given(data_sets(), RULES)
def test_nesting_the_fields_deeper_changes_no_delta_on_a_path(data, rules):
    nested = {"document": rules["document"], "fields": {"all": {"fields": rules["fields"]}}}
    sides = data[0], data[0], data[1]
    [flat] = compare(*sides, rules=rules).comparisons
    [deep] = compare(*([{"all": values} for values in side] for side in sides), rules=nested).comparisons
    deltas = {path.path: (path.f1.delta, path.f1.p_value) for path in deep.paths}
    assert all(
        deltas.get(f"all.{path.path}", (0, 1)) == (path.f1.delta, path.f1.p_value) for path in flat.paths
    )
    assert flat.total.f1.delta == deep.total.f1.delta


def test_the_order_of_documents_changes_no_figure():
    rng, expected = random.Random(0), [{"a": 1, "b": 2}] * 900
    sides = [gold(*expected), *(predictions(*noisy(rng, expected, 0.9)) for _ in range(2))]
    first, second = (
        evalregles.compare(*records).comparisons[0] for records in (sides, [side[::-1] for side in sides])
    )
    assert list(first.tests()) == list(second.tests())


def test_the_measure_ranks():
    data = [{"a": 1, "b": list(range(9))}] * 9, [{"a": 1, "b": []}] * 9, [{"a": 0, "b": list(range(8))}] * 9
    for measure, ranks, word in (
        ("accuracy", [1, 2], "worse"),
        ("f1", [2, 1], "better"),
        ("score", [1, 2], "worse"),
    ):
        report = compare(*data, measure=measure)
        assert [system.rank for system in report.systems] == ranks and f"is {word}" in report.comparisons[
            0
        ].conclusion


def test_systems_are_named_unless_the_argument_is_a_file():
    write("g.jsonl", gold({"a": 1}))
    for name in ("p.jsonl", "lr=0.1.jsonl"):
        write(name, predictions({"a": 1}))
    report = evalregles.compare("g.jsonl", "old=p.jsonl", "lr=0.1.jsonl", "new=lr=*.jsonl")
    assert [system.name for system in report.systems] == ["old", "lr=0.1.jsonl", "new"]
    assert [system.name for system in compare(*systems(0, 1), names=["a", "b"]).systems] == ["a", "b"]
    for names in (["a"], ["a", "a", "b"]):
        assert "2 different names" in refusal(compare, *systems(0, 1), names=names)


def test_suspect_gold_is_by_value():
    expected = [{"rows": [{"n": "Vis", "q": 1, "p": 5}]}]
    report = compare(expected, *([{"rows": [{"n": "Vis", "q": q, "p": 6}]}] for q in (1, 2, 3)))
    assert [(s.place, s.expected, s.predicted) for s in report.suspect_gold] == [("rows[0].p", 5, 6)]


@pytest.mark.parametrize("answer", [{}, {"a": None}])
def test_systems_that_find_nothing_make_no_gold_suspect(answer):
    assert compare([{"a": 1}], *[[answer]] * 3).suspect_gold_count == 0


def test_long_lists_of_cases_stop_but_show_every_field():
    expected = [{"a": 1, "b": 1, "c": 1}] * 2200
    first, later = (
        [{"a": 2, "b": 1, "c": 1}] * 2200,
        [{"a": 2, "b": 0, "c": int(n < 2199)} for n in range(2200)],
    )
    report = compare(expected, first, later, later)
    [candidate, _] = report.comparisons
    assert (report.suspect_gold_count, len(report.suspect_gold), len(candidate.broken_verdicts)) == (
        2200,
        1000,
        1000,
    )
    assert candidate.broken_verdicts[-1].field == "c"
