import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalregles.steps import builtin
from support import DATA, one, read

TRICKY = st.text(
    st.sampled_from(" \t\u00a0\u200b\u0301.,-+/()'\"@:_?!0123456789²½aeéÉßœﬁİΣςйᄀ각東€"), max_size=12
)
TEXTS = st.text(max_size=12) | TRICKY


@pytest.mark.parametrize("pair", read(DATA / "pairs.jsonl"), ids=lambda pair: pair["kind"])
def test_pair(pair):
    assert one(pair["gold"], pair["predicted"], **pair["rule"]).total.correct == pair["equal"]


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
