"""Long ordered lists are aligned near the diagonal, with the result of the whole table."""

import random

import numpy as np
import pytest
from hypothesis import given

from evalregles.comparing.lists import band, pairing
from evalregles.comparing.lists.assignment import align
from support import RULES, counts, data_sets, faced, one, refusal, score, tallies

ITEMS = {
    "numbers": lambda n: n,
    "texts": lambda n: f"line {n}",
    "objects": lambda n: {"n": n, "label": f"line {n}"},
    "rows": lambda n: [n],
}


@pytest.mark.parametrize("item", ITEMS.values(), ids=ITEMS)
def test_six_thousand_items_with_both_ends_wrong(item):
    report = one(list(map(item, range(6000))), list(map(item, [7000, *range(1, 5999), 7001])), mode="ordered")
    matched, expected, predicted = counts(report.total)
    assert (matched * 6000, predicted) == (expected * 5998, expected)


def test_a_long_run_is_found_where_it_moved_to():
    report = one(list(range(12_000)), list(range(-100, 11_900)), mode="ordered")
    assert counts(report.total) == (11_900, 12_000, 12_000)


def test_long_lists_that_differ_throughout_are_refused():
    message = refusal(one, list(range(10_001)), list(range(-10_001, 0)), mode="ordered")
    assert "f has 10,001 items left to pair, and the limit is 10,000 for ordered lists" in message


@pytest.mark.parametrize("seed", range(60))
def test_the_band_is_worth_as_much_as_the_whole_table(seed, monkeypatch):
    monkeypatch.setattr(band, "FEWEST_ROWS", 1 + seed % 5)
    rng = np.random.default_rng(seed)
    height, width = rng.integers(1, 90, 2)
    table = rng.integers(0, 4, (height, width)) * (rng.random((height, width)) < rng.choice([0, 0.02, 0.5]))
    table = table + np.eye(height, width, rng.integers(-20, 20)) * rng.integers(0, 9, (height, 1))
    found = band.align_in_band(lambda *part: table[part], table.max(axis=1).tolist(), width, 10**6)
    whole = [pair for pair in align(table) if table[pair]]
    assert (found.pairs, found.worth) == (whole, sum(table[pair] for pair in whole))


@pytest.mark.parametrize(
    "rule", [{}, {"similarity": "indel"}, {"pair_by": ["n"]}, {"tolerance": {"absolute": 1}}]
)
@pytest.mark.parametrize("seed", range(4))
def test_the_same_items_face_each_other(rule, seed, monkeypatch):
    rng = random.Random(seed)

    def row():
        return {"n": rng.randrange(30), "label": rng.choice(["vis", "visse", "écrou", "", None])}

    expected = [row() for _ in range(120)]
    predicted = [row() for _ in range(seed * 7)]
    predicted += [row() if rng.random() < 0.1 else item for item in expected if rng.random() < 0.9]
    whole = one(expected, predicted, mode="ordered", **rule)
    monkeypatch.setattr(pairing, "LONG_LIST", 0)
    assert faced(one(expected, predicted, mode="ordered", **rule)) == faced(whole)


@given(data_sets(alternatives=True), RULES)
def test_any_ordered_list_scores_alike_in_a_band(data, rules):
    rules["document"]["mode"] = "ordered"
    data = [[{"f": side}] for side in data]
    rules["fields"] = {}
    whole = score(*data, rules)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pairing, "LONG_LIST", 0)
        assert tallies(score(*data, rules)) == tallies(whole)
