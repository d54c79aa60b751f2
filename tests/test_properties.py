import random

from hypothesis import given
from hypothesis import strategies as st

import evalregles
from evalregles.steps import builtin
from support import DOCUMENTS, RULES, counts, data_sets, gold, predictions, score, tallies

TRICKY = st.text(
    st.sampled_from(" \t\u00a0\u200b\u0301.,-+/()'\"@:_?!0123456789²½aeéÉßœﬁİΣςйᄀ각東€"), max_size=12
)
TEXTS = st.text(max_size=12) | TRICKY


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
def test_the_empty_baseline_is_what_empty_predictions_get(data, rules):
    assert score(*data, rules).empty_baseline == score(data[0], [{}] * len(data[0]), rules).total.accuracy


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


@given(TEXTS.filter(bool))
def test_no_built_in_step_empties_a_value(text):
    for step in builtin.evalregles_normalisers():
        options = {"pattern": "(?s).*", "by": ""} if step.name == "replace" else step.example_options or {}
        assert step.build(*[str] * step.sees_chain, **options)(text) not in (None, "")


@given(TEXTS)
def test_text_is_its_six_steps(text):
    assert builtin.text(text) == builtin.six_steps(text)


def test_text_is_its_six_steps_on_every_character():
    texts = (f"A{chr(code)}{chr(code)} e{end}" for code in range(0x1_0000) for end in ("", f"-1{chr(code)}5"))
    assert [text for text in texts if builtin.text(text) != builtin.six_steps(text)] == []


@given(
    st.decimals(allow_nan=False, allow_infinity=False, places=2),
    st.decimals(-99, 99, places=3),
    st.sampled_from(["{}", "{} €", "Rp {}", "x: {}."]),
)
def test_text_never_merges_two_numbers(first, second, layout):
    assert first == second or builtin.text(layout.format(first)) != builtin.text(layout.format(second))
