"""A candidate's differences from the baseline, each with its test."""

from collections import Counter

import numpy as np
from msgspec import Struct, structs

from evalregles.measures.permutation import Entries, Ratios, permutation_tests
from evalregles.measures.sign_flip import sign_flip
from evalregles.report.comparison import Tested
from evalregles.report.slices import SIGNIFICANCE_LEVEL, Slicing
from evalregles.scoring.paired import CandidateResults, Statistic

Sums = dict[Statistic, tuple[float, float]]
"""One system's part and whole, for each statistic."""


class SystemSums(Struct):
    sums: Sums
    runs: int


def tested_deltas(
    baseline: SystemSums,
    candidate: SystemSums,
    results: CandidateResults,
    ids: list[str],
    slicings: list[Slicing],
    candidates: int,
) -> dict[Statistic, Tested]:
    """`candidates` counts them all, since they share the 5%."""
    statistics = sorted(baseline.sums.keys() | candidate.sums.keys(), key=repr)
    numbers = {statistic: number for number, statistic in enumerate(statistics)}
    entries = Entries.joined(results.entries)
    renumbered = np.array([numbers.get(key, -1) for key in results.numbers], np.int32)
    entries.statistics = renumbered[entries.statistics]
    entries = entries.where(entries.statistics >= 0)
    entries = Entries.joined([entries, *_of_slices(entries, numbers, slicings)])
    # By id, so that the order of the documents changes no draw.
    ranks = np.empty(len(ids), np.int32)
    ranks[sorted(range(len(ids)), key=ids.__getitem__)] = np.arange(len(ids))
    entries.documents = ranks[entries.documents]

    sides = _ratios(baseline, statistics), _ratios(candidate, statistics)
    is_total = np.array([key.field is None and key.slice is None for key in statistics])
    tests = permutation_tests(*sides, entries, is_total, SIGNIFICANCE_LEVEL / candidates)
    before, after = (side.parts / np.maximum(side.wholes, 1) for side in sides)
    exact = _exact_p_values(entries, statistics) if baseline.runs == candidate.runs == 1 else {}
    tested = {}
    for number, (key, delta) in enumerate(zip(statistics, (after - before).tolist())):
        p_value = exact.get(number) or tests.p_values[number]
        p_adjusted = min(1.0, candidates * max(p_value, tests.p_adjusted[number]))
        margin = (
            tests.margins[number]
            if p_adjusted < SIGNIFICANCE_LEVEL
            else max(tests.margins[number], abs(delta))
        )
        interval = max(-1.0, delta - margin), min(1.0, delta + margin)
        tested[key] = Tested(delta=delta, interval=interval, p_value=p_value, p_adjusted=p_adjusted)
    return tested


def _ratios(system: SystemSums, statistics: list[Statistic]) -> Ratios:
    parts, wholes = np.array([system.sums.get(key, (0, 0)) for key in statistics], float).T
    return Ratios(parts, wholes, system.runs)


def _of_slices(entries: Entries, numbers: dict[Statistic, int], slicings: list[Slicing]) -> list[Entries]:
    """A slice's entries are those of the totals, for its documents."""
    pieces, first = [], 0
    for slicing in slicings:
        for total in (Statistic("accuracy"), Statistic("f1")):
            of_total = entries.where(entries.statistics == numbers[total])
            of_slices = np.array(
                [numbers[total._replace(slice=first + n)] for n in range(len(slicing.values))]
            )
            slices = np.array(slicing.of_documents)[of_total.documents]
            pieces.append(structs.replace(of_total, statistics=of_slices[slices].astype(np.int32)))
        first += len(slicing.values)
    return pieces


def _exact_p_values(entries: Entries, statistics: list[Statistic]) -> dict[int, float | None]:
    """For accuracies over the same fields, where the test needs no draws. For one field it is McNemar's."""
    is_accuracy = np.array([key.measure == "accuracy" for key in statistics])
    is_accuracy[entries.statistics[entries.wholes != 0]] = False
    chosen = entries.where(is_accuracy[entries.statistics])
    # A statistic and a difference share one integer, since `unique` is slow on rows.
    keys, counts = np.unique(
        chosen.statistics.astype(np.int64) * 2**32 + chosen.parts + 2**31, return_counts=True
    )
    differences: dict[int, Counter[int]] = {}
    for key, count in zip(keys.tolist(), counts.tolist()):
        differences.setdefault(key // 2**32, Counter())[key % 2**32 - 2**31] = count
    return {number: sign_flip(of_statistic) for number, of_statistic in differences.items()}
