import random
import re
import time
from operator import eq, le
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalregles import Scorer
from evalregles.base import limits
from evalregles.comparing.normalised import is_value
from evalregles.steps import builtin
from evalregles.steps.text_columns import equal_texts, text_keys, text_stand_ins, texts
from support import DATA, one, read

TRICKY = st.text(
    st.sampled_from(" \t\u00a0\u200b\u0301.,-+/()'\"@:_?!0123456789²½aeéÉßœﬁİΣςйᄀ각東€"), max_size=12
)
TEXTS = st.text(max_size=12) | TRICKY
TEXT_PAIRS = [
    re.split(" ([=!]=) ", line)
    for line in Path(__file__).with_name("text_pairs.txt").read_text("utf-8").splitlines()
    if line and not line.startswith("# ")
]
TOKENS = [
    *"a l I V ii xi s J Li Jean Gram é ß и Иван 一 三 東 MW mW M kb e EUR fr com www n ° € $ %".split(),
    *"0 1 10 23 456 007 2026 75011".split(),
    *"          ..,,--''()/+:;!?_[]@\"\n",
    *[", ", ". ", " - ", " (", ") "],
]
FIGURES = [*"0123456789  ()+,./:$€-", "12", "345", "06", "10.", "1234/", "Rp", "J"]


def made_of(tokens, count):
    draw = random.Random(0)
    return ["".join(draw.choices(tokens, k=draw.randint(1, 10))) for _ in range(count)]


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


@pytest.mark.parametrize(("first", "verdict", "second"), TEXT_PAIRS)
def test_text_pair(first, verdict, second):
    assert (builtin.text(first) == builtin.text(second)) == (verdict == "==")


@pytest.mark.parametrize("tokens", [TOKENS, FIGURES], ids=["words", "figures"])
def test_the_shortcuts_change_nothing(tokens):
    assert [text for text in made_of(tokens, 20_000) if builtin.text(text) != builtin.six_steps(text)] == []


@pytest.mark.parametrize("step", [builtin.text, builtin.punctuation, builtin.spaces])
def test_every_digit_stays(step):
    for text in made_of(FIGURES, 5000):
        if isinstance(result := step(text), str):
            assert re.findall(r"\d", result) == re.findall(r"\d", text)


@pytest.mark.parametrize(
    "step",
    [builtin.text, lambda text: builtin.spaces(builtin.punctuation(text))],
    ids=["text", "punctuation then spaces"],
)
def test_a_boundary_between_two_short_numbers_stays(step):
    draw = random.Random(0)
    for _ in range(3000):
        first, second = (str(draw.randrange(10 ** draw.randint(1, 4))) for _ in range(2))
        gap = draw.choice([" ", ", ", "; ", ". ", " - ", "-", "/", ",", ".", ":", " (", ") ", "_", " • "])
        layout = draw.choice(["{}", "Flat {} High Street", "{} mg", "лот {}."])
        if not (gap == " " and len(first) <= 3 and len(second) == 3):  # thousands
            assert step(layout.format(first + gap + second)) != step(layout.format(first + second))


@pytest.mark.parametrize("gap", [" ", ", ", "-", "/", " - ", "; "])
def test_a_boundary_between_two_numerals_or_letters_stays(gap):
    for values in ("I II III IV V IX X XL".split(), "ABOSXЖΩ"):
        for first in values:
            for second in values:
                assert builtin.text(f"Type {first}{gap}{second}") != builtin.text(f"Type {first}{second}")


def test_a_copy_in_one_case_is_equal_outside_units_and_addresses():
    words = "a à l y I II vi Jean d'Arc J.-P. S.A. O'Neil Иван и 12 3,5 kg B12 J-1".split()
    draw = random.Random(0)
    for _ in range(3000):
        text = "".join(word + draw.choice([" ", ", ", "-", " - ", " / "]) for word in draw.sample(words, 4))
        assert builtin.text(text.upper()) == builtin.text(text) == builtin.text(text.lower()), text


@pytest.mark.parametrize("unit", ["I-", "a ", "1a ", "1 m/", "[1,", "?", "a.b", "5 MW ", "(a", "1. ", "a-b_"])
def test_time_grows_with_length_alone(unit):
    start = time.process_time()
    for step in (builtin.text, builtin.punctuation, builtin.spaces):
        step(f"1 {unit * 20_000} 1.5@")
    assert time.process_time() - start < 5  # seconds; a quadratic pattern takes minutes


def check_columns(values, others):
    wanted, given = list(map(builtin.text, values)), list(map(builtin.text, others))
    equal = list(map(eq, wanted, given))
    assert texts(values) == wanted
    assert equal_texts(values, others) == equal
    assert all(map(le, map(eq, text_keys(values), text_keys(others)), equal))
    stand_ins, normalised = text_stand_ins(values + others), wanted + given
    assert len(set(stand_ins)) == len(set(normalised)) == len(set(zip(stand_ins, normalised)))
    assert list(map(is_value, stand_ins)) == list(map(is_value, normalised))


def test_a_number_behind_an_invisible_character_stands_for_that_number():
    check_columns(["0.00001\u200b", "1.5\u200b"], ["0.00001", "1.5"])


@given(st.lists(TEXTS | st.text("aAiIvVéß \n«»\xa0.-12", max_size=8), max_size=6))
def test_a_column_of_texts_is_read_like_each_one(values):
    check_columns(values, values[::-1])


@pytest.mark.parametrize("change", [str.upper, str.lower, str.title, lambda text: text.replace(" ", "")])
@pytest.mark.parametrize("is_latin", [True, False])
def test_a_column_keeps_case_and_spaces_where_they_count(change, is_latin):
    tokens = [*TOKENS, "Jean- Pierre", "a.org/Path", "5 ", "мГц", "Ω", "Άς"]
    values = made_of([token for token in tokens if token <= "ÿ" or not is_latin], 3000)
    values = [value for value in values if max(value) <= "ÿ" or not is_latin]
    check_columns(values, list(map(change, values)))


def test_a_column_reads_every_character_like_one_text():
    for first in range(0, 0x3400, 0x100):
        values = [f"a{chr(code)}b {chr(code)}" for code in range(first, first + 0x100)]
        check_columns(values, list(map(str.upper, values)))
        check_columns(values, ["ab"] * len(values))


def test_a_text_past_the_limit_is_right_as_written_or_else_refused():
    longest = "Mot " * (limits.TEXT_CHARACTERS // 4)
    check_columns([longest, longest + "x", longest + "x"], [longest.upper(), longest + "X", longest + "x"])
    assert one(longest, longest.upper()).total.correct == one([longest * 2], [longest * 2]).total.correct == 1
    [error] = one([longest * 2], [longest.upper() * 2]).errors
    assert (error.kind, "over 1,000,000 characters" in error.detail) == ("failed", True)
    assert Scorer()({"f": longest * 2}, {"f": longest.upper() * 2}).failure == "invalid"
    assert one(longest * 2, longest.upper() * 2, normalise=["case"]).total.correct == 1


def test_a_unit_before_a_dot_and_a_letter():
    values = made_of([*"5 12 M m g W k B Pa Jean И".split(), *"   ..,-"], 30_000)
    assert [value for value in values if builtin.text(value) != builtin.six_steps(value)] == []
