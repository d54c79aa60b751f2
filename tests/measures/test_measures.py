import random
from collections import Counter

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import brier_score_loss, roc_auc_score

import evalregles
from evalregles.measures.distribution import distribution
from evalregles.measures.intervals import clustered_interval, wilson
from evalregles.measures.significance import bootstrap, holm, sign_flip
from support import cli, gold, one, predictions, score, write


@pytest.mark.parametrize(("right", "total"), [(0, 5), (3, 5), (90, 95), (500, 500)])
def test_wilson_is_scipys(right, total):
    assert wilson(right / total, total) == pytest.approx(
        tuple(stats.binomtest(right, total).proportion_ci(method="wilson"))
    )


@pytest.mark.parametrize("documents", [15, 500])
@pytest.mark.parametrize("concentration", [0.5, 3, 1000])
def test_intervals_cover_the_truth(documents, concentration):
    rng, covered = np.random.default_rng(1), []
    for truth in np.linspace(0.5, 0.98, 13):
        for _ in range(100):
            errors = rng.binomial(7, rng.beta(concentration * (1 - truth), concentration * truth, documents))
            low, high = clustered_interval(Counter((7, int(n)) for n in errors), 1)
            covered.append(low <= truth <= high)
    assert np.mean(covered) >= 0.93


def test_identical_runs_do_not_narrow_an_interval():
    expected, given = (
        gold(*[{"a": 1, "b": 1, "c": 1}] * 9),
        predictions(*({"a": n % 2, "b": n % 3, "c": 1} for n in range(9))),
    )
    once, ten_times = (evalregles.evaluate(expected, [given] * count) for count in (1, 10))
    assert (once.total.interval, once.fields[0].interval) == (
        ten_times.total.interval,
        ten_times.fields[0].interval,
    )


def test_without_variance_the_size_is_the_number_of_documents():
    assert score([{"a": 1, "b": 1}] * 4, [{"a": 1, "b": 0}] * 4).total.interval == wilson(0.5, 4)


def test_bands_and_thresholds():
    sizes = [0, 1, 4, 13, 92, 212, 388, 301, 101, 5]
    bands, thresholds = distribution({(10.0 * n, 100.0): size for n, size in enumerate(sizes)})
    reached = {row.threshold: row for row in thresholds}
    assert [band.documents for band in bands] == sizes and bands[-1].best_runs == 1117
    assert (reached[60].documents, round(reached[60].share, 2), reached[40].documents) == (795, 0.71, 1099)


def test_bascet_over_documents_and_runs():
    expected = gold({"a": "xxx", "b": "y", "c": None}, {"a": "x"}, {"a": None})
    runs = [
        predictions({"a": "xxx", "b": "z", "d": 1}, None, {}),
        predictions({"a": "xxx", "b": "y"}, {}, {}),
    ]
    bascet = evalregles.evaluate(expected, runs, bascet=True).bascet
    first = bascet.documents[0].runs[0]
    assert (first.mp, first.mn, first.recall, first.precision) == (75, 50, 100, pytest.approx(200 / 3))
    assert (bascet.min.overall, bascet.best.overall, bascet.left_out) == (0, 200, 1)
    assert (bascet.runs_above_350, bascet.documents_above_350) == (1, 1)


@pytest.mark.parametrize(("fixed", "broken"), [(0, 1), (6, 0), (12, 30), (5100, 4900)])
def test_one_field_is_mcnemars_exact_test(fixed, broken):
    assert sign_flip({1: fixed, -1: broken, 0: 7}) == pytest.approx(
        stats.binomtest(fixed, fixed + broken).pvalue
    )


@pytest.mark.parametrize("seed", range(5))
def test_sign_flip_is_scipys_permutation_test(seed):
    differences = np.random.default_rng(seed).integers(-3, 5, 12)
    exact = stats.permutation_test((differences,), np.sum, permutation_type="samples", n_resamples=np.inf)
    assert sign_flip(Counter(differences.tolist())) == pytest.approx(exact.pvalue)


def test_a_large_sign_flip_test_is_sampled():
    differences = {1: 20_000, -1: 20_000, 2: 5100, -2: 4900}
    assert sign_flip(differences) == pytest.approx(2 * stats.norm.sf(400 / 80_000**0.5), abs=0.01)


def test_the_bootstrap_is_scipys():
    differences = np.random.default_rng(0).integers(-2, 4, 300)
    theirs = stats.bootstrap((differences / 5,), np.mean, method="percentile", rng=0).confidence_interval
    assert bootstrap(Counter((int(d), 5) for d in differences), 1) == pytest.approx(tuple(theirs), abs=0.003)


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.5]) == pytest.approx([0.09, 0.04, 0.09, 0.5])


def systems(*wrong):
    """Twenty documents. Each system is wrong on `a` in its first few, and on `b` in the last."""
    given = [predictions(*({"a": int(n >= count), "b": int(n < 19)} for n in range(20))) for count in wrong]
    return gold(*[{"a": 1, "b": 1}] * 20), *given


def test_compare():
    report = evalregles.compare(*systems(10, 0, 9))
    better, unclear = report.comparisons
    assert (better.total.delta, better.total.fixed, better.total.broken) == (0.25, 10, 0)
    assert (better.total.p_value, better.total.p_adjusted, better.fields[0].p_adjusted) == (
        2 / 1024,
        4 / 1024,
        8 / 1024,
    )
    assert "is better" in better.conclusion and "does not show" in unclear.conclusion
    assert [(change.id, change.baseline, change.candidate) for change in unclear.fixed_verdicts] == [
        ("d10", 0, 1)
    ]
    assert [(suspect.id, suspect.field) for suspect in report.suspect_gold] == [("d20", "b")]
    assert evalregles.compare(*systems(10, 0)).suspect_gold == []


def test_a_system_may_be_several_runs():
    expected, first, second, third = systems(4, 0, 2)
    delta = evalregles.compare(expected, [first, second], third).comparisons[0].total
    assert (delta.delta, delta.fixed, delta.broken) == (0, 2, 2)


@pytest.mark.parametrize(("wrong", "code"), [(10, 1), (2, 0)])
def test_only_a_significant_drop_is_a_regression(wrong, code):
    files = [write(f"{n}.jsonl", records) for n, records in enumerate(systems(0, wrong))]
    assert (cli("compare", *files, "--fail-on-regression").exit_code, cli("compare", *files).exit_code) == (
        code,
        0,
    )


def test_confidence_is_scikit_learns():
    rng = random.Random(0)
    levels = [round(rng.random(), 2) for _ in range(400)]
    right = [rng.random() < level**0.3 for level in levels]
    given = [{"a": int(ok), "sure": level} for ok, level in zip(right, levels)]
    report = score([{"a": 1}] * 400, given, {"predictions": {"confidence": ["donnees", "sure"]}})
    assert report.confidence.auroc == pytest.approx(roc_auc_score(right, levels))
    assert report.confidence.brier == pytest.approx(brier_score_loss(right, levels))
    assert report.unscored == []


def test_how_much_can_skip_review():
    given = (
        [{"a": 1, "c": {"a": 0.9}}] * 10
        + [{"a": 0, "c": {"a": 0.7}}]
        + [{"a": 1, "c": 0.7}] * 10
        + [{"a": 0, "c": 0.2}] * 2
        + [{"a": 1, "c": 80}, None]
    )
    trust = score([{"a": 1}] * 25, given, {"predictions": {"confidence": "c"}}).confidence
    assert [(cut.target, cut.cutoff, cut.coverage) for cut in trust.automation] == [
        (0.95, 0.7, 0.84),
        (0.99, 0.9, 0.4),
        (0.999, 0.9, 0.4),
    ]
    assert (trust.without, trust.calibration_error) == (2, pytest.approx((1 + 2.3 + 0.4) / 23))


@pytest.mark.parametrize(
    ("expected", "predicted", "summary"),
    [
        ("03/04/2026", "04/03/2026", "day and month swapped"),
        ("Fontanel", "Fontanal", "one character off"),
        ("Atelier Rivesud", "Rivesud", "part of the expected text"),
        (["a", "b"], ["a"], "items dropped"),
        ([{"n": 1}], [{"n": 1}, {"n": 2}], "items added"),
    ],
)
def test_patterns(expected, predicted, summary):
    assert [pattern.summary for pattern in one(expected, predicted).patterns] == [summary]


def test_repeated_pairs_and_values_in_another_field():
    report = score([{"first": "Léa", "last": "Martin"}] * 2, [{"first": None, "last": "Léa"}] * 2)
    found = {(p.field, p.summary, p.count) for p in report.patterns}
    assert found >= {
        ("last", 'mixed up with "first"', 2),
        ("first", 'mixed up with "last"', 2),
        ("last", "the same confusion", 2),
    }
