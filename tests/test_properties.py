import random

from hypothesis import given
from hypothesis import strategies as st

import evalregles
from support import DOCUMENTS, RULES, counts, data_sets, gold, predictions, score, tallies


def rebuilt(value, rng, lists):
    """The same value with its keys, and maybe its lists, in another order. Rows keep theirs."""
    if isinstance(value, dict):
        return {key: rebuilt(value[key], rng, lists) for key in rng.sample(list(value), len(value))}
    if isinstance(value, list):
        items = [in_row(item, rng, lists) for item in value]
        return rng.sample(items, len(items)) if lists else items
    return value


def in_row(value, rng, lists):
    return (
        [in_row(item, rng, lists) for item in value]
        if isinstance(value, list)
        else rebuilt(value, rng, lists)
    )


@given(st.lists(DOCUMENTS, min_size=1, max_size=3), RULES)
def test_any_value_equals_itself(documents, rules):
    total = score(documents, documents, rules).total
    assert total.accuracy == total.score == 1
    assert len(set(counts(total))) == 1
    # `explain` takes no shortcut for identical values.
    assert all(evalregles.explain(key, value, value, rules).equal for key, value in documents[0].items())


@given(data_sets(), RULES, st.integers())
def test_shuffling_changes_no_figure(data, rules, seed):
    rng, all_sets = random.Random(seed), "ordered" not in str(rules) and "exact" not in str(rules)
    sides = gold(*data[0]), predictions(*data[1])
    shuffled = [[rebuilt(record, rng, all_sets) for record in rng.sample(side, len(side))] for side in sides]
    assert tallies(evalregles.evaluate(*shuffled, rules)) == tallies(evalregles.evaluate(*sides, rules))


@given(data_sets(), RULES, st.sampled_from([None, "Sorry", []]))
def test_failing_a_document_never_raises_accuracy(data, rules, failure):
    before, after = (score(data[0], given, rules).total for given in (data[1], [failure, *data[1][1:]]))
    assert after.correct <= before.correct
    assert (after.total, after.values.expected) == (before.total, before.values.expected)


@given(data_sets(), RULES)
def test_the_empty_baseline_is_what_nulls_get(data, rules):
    nulls = [dict.fromkeys(values) for values in data[0]]
    assert score(*data, rules).empty_baseline == score(data[0], nulls, rules).total.accuracy


@given(data_sets(), RULES)
def test_the_ledger_adds_up_to_the_score(data, rules):
    ledger = evalregles.audit(gold(*data[0]), predictions(*data[1]), rules).ledger
    assert ledger.as_written + sum(line.gained for line in ledger.steps) == score(*data, rules).total.correct
    strict = score(*data, {"document": {"normalise": [], "mode": "ordered", "extra": "error"}})
    assert ledger.as_written == strict.total.correct


@given(data_sets(), RULES)
def test_every_report_renders(data, rules):
    report = score(*data, rules, bascet=True)
    for name in ("text", "markdown", "html", "csv", "junit"):
        assert report.render(name, "fr") and report.redact().render(name)
