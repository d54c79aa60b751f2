"""Counts of verdicts and values, for one system over its runs."""

from collections import Counter
from heapq import nlargest
from itertools import chain, repeat
from typing import Any

from evalregles.comparing.columns import by_key, count_nulls, sort_out
from evalregles.comparing.place import Place
from evalregles.rules.model import FieldPath
from evalregles.scoring.merging import LISTED, ONE, Mergeable, counter, first_few
from evalregles.scoring.verdicts import Judgement

ALL_RUNS = -1
WORST_DOCUMENTS = 10

Type = str | None


class Tally(Mergeable):
    scored: Counter[tuple[Type, str]] = counter()
    """Documents, by type and field."""
    right_if_empty: Counter[tuple[Type, str]] = counter()
    errors: Counter[tuple[int, Type, str, str]] = counter()
    """By run, type, field and kind."""
    earned: Counter[tuple[int, Type, str]] = counter()
    """The scores of wrong fields, in units of 1/ONE."""
    values: Counter[tuple[int, Type, FieldPath, str]] = counter()
    """By run, type, path and "matched", "missed", "surplus" or "unscored"."""
    clusters: Counter[tuple[int, Type, int, int]] = counter()
    """Documents, by run, type, number of fields and number of errors."""
    documents: Counter[str] = counter()
    """Those that are "perfect", "unstable" or "always_wrong", and those that failed, by reason."""
    found: Counter[tuple[int, str]] = counter()
    keys: set[tuple[Type, FieldPath, str]] = set()  # noqa: RUF012
    """The paths that the "gold" and the "predictions" have, where a rule names keys."""
    stability: Counter[tuple[Type, str, str]] = counter()
    spread: Counter[tuple[float, float]] = counter()
    """Documents, by their accuracy over all runs and in their best one, from 0 to 100."""
    unstable: list[tuple[str, list[str]]] = first_few()
    worst: list[tuple[int, int, str, Type, int]] = []  # noqa: RUF012
    """Errors, minus the position, id, type and number of fields."""

    def merge(self, other: "Tally") -> None:
        super().merge(other)
        self.worst = nlargest(WORST_DOCUMENTS, self.worst)


def tally_runs(runs: list[Judgement], first: int) -> Tally:
    """`first` is the position of the batch's first document."""
    tally, gold, sizes = Tally(), runs[0].gold, runs[0].sizes
    for column in runs[0].columns:
        tally.scored[column.type, column.field] = len(column.rows)
        tally.right_if_empty[column.type, column.field] = count_nulls(column.place, column.expected)
    pooled: Counter[int] = Counter()
    compared: Counter[int] = Counter()
    for number, run in enumerate(runs):
        wrong = Counter([miss.row for miss in run.misses])
        _count_run(tally, number, run, wrong)
        pooled.update(wrong)
        compared.update({row: n for row, n in wrong.items() if row not in run.answers.failures})
    rows = range(len(sizes))
    tally.clusters.update(zip(repeat(ALL_RUNS), gold.types, sizes, map(pooled.get, rows, repeat(0))))
    tally.worst = [
        (n, -first - row, gold.ids[row], gold.types[row], sizes[row] * len(runs))
        for row, n in sorted(compared.items(), key=lambda item: (-item[1], item[0]))[:WORST_DOCUMENTS]
    ]
    if len(runs) > 1:
        _count_stability(tally, runs)
    return tally


def _count_run(tally: Tally, number: int, run: Judgement, wrong: Counter[int]) -> None:
    failures, rows = run.answers.failures, range(len(run.sizes))
    tally.errors.update([(number, miss.type, miss.field, miss.kind) for miss in run.misses])
    tally.errors.update([(number, miss.type, miss.field, "extra") for miss in run.extras])
    for miss in run.misses:
        if miss.verdict is not None and (miss.verdict.matched or miss.verdict.credit):
            tally.earned[number, miss.type, miss.field] += int(miss.verdict.score * ONE)
    tally.clusters.update(zip(repeat(number), run.gold.types, run.sizes, map(wrong.get, rows, repeat(0))))
    tally.documents["perfect"] += len(rows) - len({*wrong, *failures, *(miss.row for miss in run.extras)})
    tally.documents.update(failure.reason for failure in failures.values())
    tally.found.update({(number, what): n for what, n in run.answers.found.items()})
    for kind, counts in run.values.items():
        for outcome, places in counts.items():
            for place, n in places.items():
                tally.values[number, kind, place.path, outcome] += n
        for side, records in (("gold", run.answers.expected), ("predictions", run.answers.values)):
            own = [records[row] for row in run.groups[kind]] if len(run.groups) > 1 else records
            _note_keys(tally, kind, side, run.ruleset.place(kind), own)


def _note_keys(tally: Tally, kind: Type, side: str, place: Place, objects: list[dict[str, Any]]) -> None:
    tally.keys.update((kind, (*place.path, key), side) for key in set().union(*objects))
    named = {key for key, rule in place.rule.fields.items() if rule.keys or rule.fields}
    for key, values in by_key(objects) if named else ():
        inner = place.fields[key]
        while key in named and values:
            _, lists, inside = sort_out(inner, values)
            _note_keys(tally, kind, side, inner, inside)
            inner, values = inner.item, list(chain.from_iterable(lists))


def wrong_runs(runs: list[Judgement]) -> Counter[tuple[int, str]]:
    """In how many runs each field of each row is wrong."""
    return Counter(chain.from_iterable(run.missed for run in runs))


def _count_stability(tally: Tally, runs: list[Judgement]) -> None:
    gold = runs[0].gold
    unstable: dict[int, list[str]] = {}
    always_wrong = set()
    for (row, field), times in sorted(wrong_runs(runs).items()):
        tally.stability[gold.types[row], field, "always_wrong" if times == len(runs) else "unstable"] += 1
        if times == len(runs):
            always_wrong.add(row)
        else:
            unstable.setdefault(row, []).append(field)
    errors = [Counter([miss.row for miss in run.misses]) for run in runs]
    for row, size in enumerate(runs[0].sizes):
        if size:
            right = [size - own[row] for own in errors]
            tally.spread[100 * sum(right) / (size * len(runs)), 100 * max(right) / size] += 1
    tally.documents.update(unstable=len(unstable), always_wrong=len(always_wrong))
    tally.unstable += [(gold.ids[row], fields) for row, fields in unstable.items()][:LISTED]
