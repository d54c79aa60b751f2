"""Large values cost no more than their job needs, or meet a stated limit."""

import random
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import Indel, Levenshtein
from scipy.optimize import linear_sum_assignment

import evalregles
from evalregles.comparing import gain, similarity
from evalregles.comparing.lists import matrix, pairing
from evalregles.comparing.lists.assignment import assign, new_array
from evalregles.comparing.normaliser import normalise_both
from evalregles.comparing.ruleset import Ruleset
from evalregles.inputs.joining import join
from evalregles.rules.resolve import load_rules
from evalregles.running import workers
from support import SCALARS, VALUES, counts, faced, gold, one, predictions, refusal, tallies

LOOSE = [
    {},
    {"tolerance": {"absolute": 0.5}},
    {"similarity": "indel"},
    {"similarity": "words", "threshold": 0.5},
]
ROWS = st.lists(st.lists(SCALARS, max_size=5) | VALUES, min_size=1, max_size=6)


def counted(monkeypatch, owner, name):
    calls, function = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *a, **k: calls.append(a) or function(*a, **k))
    return calls


@settings(max_examples=max(300, settings().max_examples))
@given(ROWS, ROWS, st.sampled_from(LOOSE), st.sampled_from([{}, {"rows": "set"}, {"mode": "exact"}]))
def test_rows_gain_in_bulk_what_they_gain_one_by_one(expected, predicted, loose, order):
    rule = Ruleset(load_rules({"fields": {"f": loose | order}})).field(None, "f")
    sides = normalise_both(rule, expected, predicted, [])
    small = pairing.SmallTable(rule.item, *sides, gain.pair_gain)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(matrix, "WIDEST_ROW", 4)
        worths = matrix.LargeTable(rule.item, *sides, gain.pair_gain).worths()
    assert worths == pytest.approx(np.array(small.worths()), abs=1e-12, rel=0)


@pytest.mark.parametrize("rule", [{}, {"rows": "set"}, {"tolerance": {"absolute": 0.1}}])
def test_a_table_of_lists_is_not_weighed_pair_by_pair(rule, monkeypatch):
    calls, size = counted(monkeypatch, gain, "_list_gain"), 1100
    rows = [[f"item {n}", n, "x"] for n in range(size)]
    report = one(rows, [[*row[:2], "y"] for row in reversed(rows)], **rule)
    assert counts(report.total) == (2 * size, 3 * size, 3 * size) and len(calls) <= 2 * size


def test_items_that_are_weighed_pair_by_pair_keep_their_limit():
    expected, predicted = ([[{"a": n, "b": side}] for n in range(1100)] for side in "xy")
    assert "the limit is 1,000" in refusal(one, expected, predicted)


@pytest.mark.parametrize("rule", [*LOOSE, {"pair_by": ["n"]}, {"mode": "ordered"}])
@pytest.mark.parametrize("sizes", [(40, 40), (40, 31), (12, 40), (40, 12)])
def test_strips_pair_as_the_whole_table_does(rule, sizes, monkeypatch):
    rng = random.Random(sizes[1])
    words = ["vis", "visse", "écrou", "", None]
    sides = [
        [{"n": rng.randrange(20), "a": rng.choice(words), "b": rng.sample(words, 2)} for _ in range(size)]
        for size in sizes
    ]
    rule = rule | {"fields": {"b": {"mode": "ordered"}}}
    whole = faced(one(*sides, **rule), "values")
    monkeypatch.setattr(matrix, "STRIP_CELLS", 100)
    assert faced(one(*sides, **rule), "values") == whole


@pytest.mark.parametrize("shape", [(9, 9), (9, 14), (14, 9), (4, 30), (30, 4)])
def test_the_solver_finds_the_best_pairs_of_any_shape(shape):
    worths, table = np.random.default_rng(0).integers(0, 5, shape), new_array(*shape)
    table[:] = worths
    best = worths[linear_sum_assignment(worths, maximize=True)].sum()
    assert sum(worths[pair] for pair in assign(table)) == best and np.array_equal(table != 0, worths > 0)


@pytest.mark.parametrize("dropped", [0, 5])
def test_a_large_table_is_held_once(dropped, monkeypatch):
    monkeypatch.setattr(matrix, "STRIP_CELLS", 2**16)
    size = 2000
    expected, predicted = ([{"a": f"{word} {n}"} for n in range(size)] for word in ("vis", "visse"))
    one(expected[:20], predicted[:20], similarity="indel")  # the imports
    tracemalloc.start()
    try:
        report = one(expected, predicted[dropped:], similarity="indel")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert report.fields[0].items.paired == size - dropped and peak < 1.5 * 8 * size**2


def test_many_alternatives(monkeypatch):
    choice = {"$any": [{f"k{n}": n, "name": "x"} for n in range(5000)]}
    assert one(choice, {"k4321": 4321, "name": "X"}).total.correct == 1
    projections = counted(monkeypatch, gain.AnyOf, "facing")
    assert counts(one(choice, choice["$any"]).total) == (0, 2, 5001) and len(projections) == 1
    [error] = one(choice, {f"k{n}": 0 for n in range(5000)}).errors
    assert "5,000 values to try on 5,000 alternatives" in error.detail and len(projections) == 1


@pytest.mark.parametrize(("name", "oracle"), [("levenshtein", Levenshtein), ("indel", Indel)])
def test_long_texts_are_measured_exactly_while_they_are_close(name, oracle, monkeypatch):
    monkeypatch.setitem(similarity.MOST_WORK, name, 0)
    monkeypatch.setattr(similarity, "BAND_WORK", 10**6)
    rng = random.Random(0)
    text, other = ("".join(rng.choices("abcdef", k=10_000)) for _ in range(2))
    close = "".join(letter if n % 200 else "z" for n, letter in enumerate(text))
    assert one(text, close, similarity=name).total.score == pytest.approx(
        oracle.normalized_similarity(text, close)
    )
    for predicted in (other, [other, *"abcdefghijk"]):
        expected = text if predicted is other else [text, *"abcdefghijk"]
        assert (
            "10,000 characters are past the limit"
            in one(expected, predicted, similarity=name).errors[0].detail
        )


@pytest.mark.parametrize("name", similarity.MOST_WORK)
def test_two_unrelated_texts_of_a_megabyte_fail_their_document(name):
    [error] = one("ab" * 550_000, "cd" * 700_000, similarity=name, normalise=[]).errors
    assert error.kind == "failed" and f"limit of the similarity `{name}`" in error.detail


def test_a_long_text_inside_another():
    text = "".join(random.Random(0).choices("abcdef", k=50_000))
    assert one(text, f"x{text}y", similarity="partial", threshold=1).total.correct == 1


def test_many_runs_make_smaller_batches_and_the_same_report(monkeypatch):
    expected = gold(*({"a": f"value {n}"} for n in range(50)))
    runs = [predictions(*({"a": f"value {n % size}"} for n in range(50))) for size in range(20, 60)]
    whole = evalregles.evaluate(expected, runs, jobs=1)
    monkeypatch.setattr(join, "BATCH_BYTES", 20_000)
    calls = counted(monkeypatch, workers.Worker, "__call__")
    assert tallies(evalregles.evaluate(expected, runs, jobs=1)) == tallies(whole)
    sizes = [sum(sum(part.ranges.lengths) for run in work.batch.runs for part in run) for _, work in calls]
    assert 0 < max(sizes) <= 20_000
