import random
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

import evalregles
from evalregles.comparing.lists import pairing
from evalregles.comparing.lists.assignment import only_best
from support import counts, equal, gold, one, predictions, refusal, score, tallies


@pytest.mark.parametrize(
    ("expected", "predicted", "kind"),
    [("a", "b", "wrong"), ("a", None, "missing"), (None, "a", "spurious"), ([], None, "missing")],
)
def test_kinds(expected, predicted, kind):
    assert [error.kind for error in one(expected, predicted).errors] == [kind]


def test_an_error_holds_both_values_as_written_and_as_normalised():
    [error] = one({"n": "Léa", "ok": True}, {"n": "LÉO", "ok": True, "x": 1}).to_dict()["errors"]
    assert error["predicted"] == {"n": "LÉO", "ok": True, "x": 1}
    assert (error["expected_normalised"], error["predicted_normalised"]) == (
        {"n": "lea", "ok": True},
        {"n": "leo", "ok": True},
    )
    assert (error["places"], error["score"]) == (["f.n"], 0.5)


@pytest.mark.parametrize("failure", [None, "Sorry, I cannot", [], 5])
def test_a_failed_document_is_wrong_even_where_the_gold_is_null(failure):
    report = score([{"a": 1, "b": None}] * 2, [failure, {"a": None}])
    assert [(e.id, e.field, e.kind) for e in report.errors] == [
        ("d1", "a", "failed"),
        ("d1", "b", "failed"),
        ("d2", "a", "missing"),
    ]
    assert (report.documents.failed, report.empty_baseline) == (1, 0.5)


def test_true_is_never_one_in_a_column_of_identical_values():
    assert (
        score(
            [{"a": [1]}, {"a": [True]}, {"a": [1]}], [{"a": [True]}, {"a": [True]}, {"a": [1.0]}]
        ).total.correct
        == 2
    )
    assert not equal(0, False, nulls=[0]) and equal(0, None, nulls=[0])


def test_a_gold_annotated_in_part_is_scored_on_the_fields_that_it_annotates():
    rules = {"gold": {"omitted": "unannotated"}}
    report = score([{"a": 1}, {"a": 1, "b": 2}], [{"a": 1, "b": 9}, {"a": 1, "b": 2}], rules)
    assert (report.total.correct, report.total.total) == (3, 3)
    assert [(row.path, row.count) for row in report.unscored] == [("b", 1)]


def test_document_keys_make_an_omitted_field_null():
    report = score(
        [{"a": 1}, {"a": 1, "b": 2, "c": 3}],
        [{"a": 1, "b": 9}, {"a": 1, "b": 2}],
        {"document": {"keys": ["a", "b"]}},
    )
    assert (report.total.total, [error.kind for error in report.errors]) == (4, ["spurious"])


def test_an_extra_top_level_key_costs_precision_but_not_accuracy():
    report = score([{"a": 1}], [{"a": 1, "b": [2, 3], "c": None}], {"document": {"extra": "error"}})
    assert (report.total.accuracy, counts(report.total), report.documents.perfect) == (1, (1, 1, 3), 0)
    assert [(error.field, error.kind) for error in report.errors] == [("b", "spurious")]


def test_what_is_projected_away_is_counted_even_when_identical():
    value = [{"r": "a", "t": "x"}, {"r": "b", "t": "y"}]
    report = score([{"f": value}] * 2, [{"f": value}, {"f": value[::-1]}], {"fields": {"f": {"keys": ["r"]}}})
    assert (counts(report.total), report.unscored[0].count, report.warnings) == ((4, 4, 4), 4, [])


def test_ordered_lists_are_aligned_and_exact_ones_earn_nothing():
    assert counts(one(list("abcd"), list("acd"), mode="ordered").total) == (3, 4, 3)
    assert one(list("abcd"), list("acd"), mode="ordered").errors[0].places == ["f[1]"]
    assert counts(one(list("abcd"), list("abcx"), mode="exact").total) == (0, 4, 4)


def test_split_and_unique():
    assert equal(["a", "b"], "B ; a;", split=";")
    report = one(["a", "A", "b"], ["c", "a"], unique=True)
    assert (counts(report.total), report.errors[0].places) == ((1, 2, 2), ["f[2]", "f[0]"])


def test_unique_leaves_the_objects_of_its_field_counted():
    values = [{"f": ["a", "a"]}, {"f": {"k": 1}}]
    assert counts(score(values, values, {"fields": {"f": {"unique": True}}}).total) == (2, 2, 2)


def test_tolerance_may_need_an_equal_item_for_another():
    assert equal([1, 2], [2, 3], tolerance={"absolute": 1})


def test_tolerance_holds_within_one_currency():
    amount = {"use": "amount", "locale": "fr"}
    assert equal("10,00 €", "10,01 EUR", amount, tolerance={"absolute": 0.01})
    assert not equal("10,00 €", "10,01 USD", amount, tolerance={"absolute": 0.01})
    assert not equal(10**40, 10**40 + 2, tolerance={"absolute": 1})


@pytest.mark.parametrize(
    ("name", "predicted", "credit"),
    [
        ("levenshtein", "abcx", 0.75),
        ("indel", "abc", 6 / 7),
        ("jaro_winkler", "abcx", 0.8833),
        ("partial", "bc", 1),
    ],
)
def test_similarity_gives_credit_but_never_a_full_score(name, predicted, credit):
    total = one("abcd", predicted, similarity=name).total
    assert total.score == pytest.approx(credit, abs=1e-4)
    assert total.score < 1 and total.correct == 0


def test_a_threshold_is_inclusive_and_gives_no_credit_below():
    assert equal("a" * 100, "a" * 93 + "b" * 7, similarity="levenshtein", threshold=0.93)
    assert one("abcd", "abxx", similarity="levenshtein", threshold=0.6).total.score == 0
    assert one(1988, 1989, similarity="levenshtein").total.score == 0


def test_weights():
    total = score([{"a": 1, "b": 1}], [{"a": 1, "b": 2}], {"fields": {"a": {"weight": 3}}}).total
    assert (total.score, total.weighted_score) == (0.5, 0.75)


@pytest.mark.parametrize(
    ("expected", "predicted", "right"),
    [
        ({"$any": ["Paris", "Paris 11e"]}, "PARIS 11E", True),
        ({"$any": ["Paris", "Paris 11e"]}, "Lyon", False),
        ({"$any": ["a", None]}, None, True),
        ([{"$any": ["a", "b"]}, "a"], ["a", "b"], True),
        ([{"n": 1, "m": {"$any": [2, None]}}, {"n": 1, "m": 2}], [{"n": 1, "m": 2}, {"n": 1}], True),
        ({"$any": [["a", "b"], "ab"]}, ["b", "a"], True),
        ({"$any": [{"a": 1}, {"b": 2}]}, {"a": 1, "b": 7}, True),
        ("a", {"$any": ["a", "b"]}, False),
    ],
)
def test_several_right_answers(expected, predicted, right):
    assert equal(expected, predicted) == right


def test_the_chosen_alternative_is_the_one_counted():
    report = one({"$any": [None, ["a", "b"]]}, ["a", "b"])
    assert (counts(report.total), report.empty_baseline) == ((2, 2, 2), 1)


@pytest.mark.parametrize("value", [{"$any": []}, {"$any": "a"}, [{"$any": ["a"], "b": 1}]])
def test_malformed_alternatives_stop_the_run(value):
    assert "record 1: several right answers are written" in refusal(one, value, "a")


def random_rows(rng, count):
    return [{key: rng.randrange(4) for key in "abcd" if rng.random() < 0.9} | {"e": 0} for _ in range(count)]


@pytest.mark.parametrize("seed", range(60))
def test_pairing_is_optimal(seed):
    rng = random.Random(seed)
    expected, predicted = (random_rows(rng, rng.randint(2, 5 if seed % 2 else 40)) for _ in range(2))
    table = [
        [sum(other.get(key) == value for key, value in row.items()) for other in predicted]
        for row in expected
    ]
    best = sum(table[i][j] for i, j in zip(*linear_sum_assignment(table, maximize=True)))
    assert one(expected, predicted).total.values.matched == best


@pytest.mark.parametrize("mode", ["set", "ordered"])
@pytest.mark.parametrize(
    "rule",
    [
        {},
        {"tolerance": {"absolute": 1}},
        {"similarity": "indel"},
        {"similarity": "partial", "threshold": 0.7},
    ],
)
def test_long_lists_weigh_pairs_as_short_ones_do(rule, mode, monkeypatch):
    rng = random.Random(1)

    def item(depth=0):
        kind = rng.randrange(6 if depth < 2 else 3)
        if kind < 3:
            return [rng.randrange(5), "".join(rng.choices("abc", k=3)), None][kind]
        return (
            [item(depth + 1) for _ in range(2)]
            if kind == 3
            else {key: item(depth + 1) for key in rng.sample("xyz", 2)}
        )

    expected = [
        {"f": [item() for _ in range(14)] + [{"x": {"$any": [None, 1]}}, {"$any": ["aab", 3]}]}
        for _ in range(20)
    ]
    predicted = [{"f": [item() for _ in range(15)]} for _ in range(20)]
    reports = []
    for size in (0, 10**6):
        monkeypatch.setattr(pairing, "SMALL_TABLE", size)
        reports.append(score(expected, predicted, {"document": {"mode": mode, **rule}}))
    assert reports[0].total.values.matched == reports[1].total.values.matched > 0
    assert reports[0].total.score == pytest.approx(reports[1].total.score, abs=0.005)


def test_nesting_does_not_double_the_work_at_each_level():
    def nest(leaf):
        for _ in range(45):
            leaf = [{"k": leaf}, {"k": str(leaf)[:3]}]
        return leaf

    assert one(nest("a"), nest("b")).total.correct == 0


def test_repeated_runs_are_pooled_and_name_their_errors():
    runs = [predictions({"a": 1, "b": 0}, {"a": 1, "b": 1}), predictions({"a": 0, "b": 0}, {"a": 1, "b": 1})]
    report = evalregles.evaluate(gold(*[{"a": 1, "b": 1}] * 2), runs)
    assert [(run.name, run.correct) for run in report.runs] == [("run 1", 3), ("run 2", 2)]
    assert [(e.run, e.field) for e in report.errors] == [("run 1", "b"), ("run 2", "a"), ("run 2", "b")]
    assert [(row.unstable, row.always_wrong) for row in report.fields] == [(1, 0), (0, 1)]
    assert [(d.id, d.fields) for d in report.repeats.unstable_documents] == [("d1", ["a"])]
    assert (report.repeats.mean, report.repeats.deviation) == (0.625, pytest.approx(0.17678, abs=1e-5))
    assert tallies(report)["total"]["total"] == 8


@given(
    st.integers(1, 4).flatmap(
        lambda width: st.lists(
            st.lists(st.integers(0, 4), min_size=width, max_size=width), min_size=1, max_size=4
        )
    )
)
def test_a_pairing_is_called_the_only_best_exactly_when_no_other_is_as_good(table):
    size = max(len(table), len(table[0]))
    pairings = {
        frozenset(
            (row, column)
            for row, column in zip(range(len(table)), columns)
            if column < len(table[0]) and table[row][column]
        )
        for columns in permutations(range(size))
    }
    totals = {pairs: sum(table[row][column] for row, column in pairs) for pairs in pairings}
    best = [pairs for pairs, total in totals.items() if total == max(totals.values())]
    chosen = only_best(table)
    assert best == [frozenset(chosen)] if chosen is not None else len(best) > 1
