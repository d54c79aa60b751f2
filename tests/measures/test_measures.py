import random
from collections import Counter

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import brier_score_loss, roc_auc_score

import evalregles
from evalregles.base.language import Language
from evalregles.measures.distribution import distribution
from evalregles.measures.intervals import RatioSums, clustered_interval, wilson
from evalregles.measures.sign_flip import sign_flip
from evalregles.render.runs import _cutoff
from support import gold, predictions, score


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
            low, high = clustered_interval(RatioSums.of((7 - errors).tolist(), [7] * documents), 1)
            covered.append(low <= truth <= high)
    assert np.mean(covered) >= 0.93


@pytest.mark.parametrize("documents", [10, 20, 50, 300])
@pytest.mark.parametrize("failing", [0, 0.02, 0.05, 0.2])
@pytest.mark.parametrize(("fields", "rate"), [(5, 0.8), (10, 0.95), (40, 0.7), (40, 0.97)])
def test_intervals_allow_for_documents_that_fail_outright(documents, failing, fields, rate):
    rng, accuracy, f1 = np.random.default_rng(2), [], []
    for _ in range(300):
        answered = rng.random(documents) >= failing
        right = rng.binomial(fields, rate, documents) * answered
        low, high = clustered_interval(RatioSums.of(right.tolist(), [fields] * documents), 1)
        accuracy.append(low <= rate * (1 - failing) <= high)
        low, high = clustered_interval(
            RatioSums.of((2 * right).tolist(), (fields + fields * answered).tolist()), 2
        )
        f1.append(low <= 2 * rate * (1 - failing) / (2 - failing) <= high)
    assert min(np.mean(accuracy), np.mean(f1)) >= 0.93


def test_one_field_keeps_the_plain_wilson_interval():
    report = score([{"a": 1}] * 30, [{"a": n % 3} for n in range(30)])
    assert report.total.interval == report.fields[0].interval == report.total.f1_interval == wilson(1 / 3, 30)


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


def test_a_large_sign_flip_test_is_left_to_draws():
    assert sign_flip({1: 20_000, -1: 20_000, 2: 5100, -2: 4900}) is None


def test_confidence_is_scikit_learns():
    rng = random.Random(0)
    levels = [round(rng.random(), 2) for _ in range(400)]
    right = [rng.random() < level**0.3 for level in levels]
    given = [{"a": int(ok), "sure": level} for ok, level in zip(right, levels)]
    report = score([{"a": 1}] * 400, given, {"predictions": {"confidence": ["donnees", "sure"]}})
    assert report.confidence.auroc == pytest.approx(roc_auc_score(right, levels))
    assert report.confidence.brier == pytest.approx(brier_score_loss(right, levels))
    assert report.unscored == []


def skipping(given):
    return score([{"a": 1}] * len(given), given, {"predictions": {"confidence": "c"}}).confidence


def test_how_much_can_skip_review():
    given = [{"a": 1, "c": {"a": 0.9}}] * 400 + [{"a": 0, "c": 0.7}] * 5 + [{"a": 1, "c": 0.7}] * 75
    trust = skipping(given + [{"a": 0, "c": 0.2}] * 18 + [{"a": 1, "c": 80}, None])
    assert [(cut.target, cut.cutoff, cut.coverage) for cut in trust.automation] == [
        (0.95, 0.7, 0.96),
        (0.99, 0.9, 0.8),
        (0.999, None, 0),
    ]
    assert (trust.without, trust.calibration_error) == (2, pytest.approx((40 + 19 + 3.6) / 498))


def test_three_fields_promise_nothing():
    assert {cut.coverage for cut in skipping([{"a": 1, "c": 0.99}] * 3).automation} == {0}


def test_what_can_skip_review_holds_on_calibrated_confidences():
    rng, broken = random.Random(0), 0
    for _ in range(60):
        levels = [1 - rng.random() ** 3 / 2 for _ in range(200)]
        for cut in skipping([{"a": int(rng.random() < level), "c": level} for level in levels]).automation:
            broken += (
                cut.fields > 0 and np.mean([level for level in levels if level >= cut.cutoff]) < cut.target
            )
    assert broken <= 3


@pytest.mark.parametrize("blank", ["", [], " "])
def test_blanks_earn_nothing_in_bascet(blank):
    assert score([{"a": "x", "b": ["y"]}], [{"a": blank, "b": blank}], bascet=True).bascet.mean.overall == 0


def test_the_most_unstable_documents_are_listed_wherever_they_stand():
    right = [{"a": 1, "b": 1}] * 1500
    runs = [predictions(*right), predictions(*[{"a": 2, "b": 1}] * 1499, {"a": 2, "b": 2})]
    listed = evalregles.evaluate(gold(*right), runs).repeats.unstable_documents
    assert [document.id for document in listed[:2]] == ["d1500", "d1"] and len(listed) == 1000


def test_a_cut_off_is_printed_short_and_never_lower():
    cutoffs = [_cutoff(Language(), cutoff) for cutoff in (0.8734512345678901, 0.999991234, 0.9, 1.0, 0.0)]
    assert [text.split()[1] for text in cutoffs] == ["0.874", "0.99999124", "0.9", "1", "0"]
