"""A user's pattern gives what `re.sub` gives, and cannot run for ever."""

import re
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from evalregles import Scorer
from evalregles.steps import patterns
from support import one, refusal

OPENINGS = st.sampled_from([".*", ".+", ".*?", ".+?", ".*+", "(.*)", "(.+?)", "(.*)?", "(.*b)", ""])
PIECES = st.sampled_from(["a", "b*", r"(\d)", "$", r"\b", "|", r"\1", "\n", "(?=a)", "(?<!b)", "?", "(?m:$)"])
needs_a_timer = pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="Windows has no such timer")


@settings(max_examples=max(1000, settings().max_examples))
@given(OPENINGS, st.lists(PIECES, max_size=3), st.sampled_from(["", r"<\g<0>>", r"\1"]), st.text("ab1 \n"))
def test_it_is_re_sub(opening, pieces, by, text):
    pattern = opening + "".join(pieces)
    try:
        wanted = re.sub(pattern, by, text)
    except re.error:
        assume(False)
    assert patterns.substitution(pattern, by)(text) == wanted


def test_a_pattern_that_opens_with_anything_reads_a_line_once():
    text = "a" * 2_000_000  # hours of work for `re.sub`
    assert patterns.substitution(r".*(\d{4})$", r"\1")(text + "\n0639981234") == text + "\n1234"


@needs_a_timer
@pytest.mark.parametrize(("pattern", "text"), [(r"(\w+\s?)+$", "a" * 60 + "!"), ("a*a*a*a*b", "a" * 5000)])
def test_a_pattern_that_blows_up_is_stopped(pattern, text, monkeypatch):
    monkeypatch.setattr(patterns, "MOST_SECONDS", 0.05)
    substitute = patterns.substitution(pattern, "x")
    with pytest.raises(TimeoutError, match="backtracks for too long"):
        substitute(text)
    assert signal.getitimer(signal.ITIMER_VIRTUAL) == (0, 0) and substitute("ab") == "x"


@needs_a_timer
def test_other_threads_and_a_program_s_own_handler_are_left_alone():
    substitute = patterns.substitution("(a+)+", "x")
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(substitute, "baa").result() == "bx"
    before = signal.signal(signal.SIGVTALRM, print)
    try:
        assert substitute("baa") == "bx" and signal.getsignal(signal.SIGVTALRM) is print
    finally:
        signal.signal(signal.SIGVTALRM, before)


@needs_a_timer
def test_replace_stops_a_run_and_fails_an_answer(monkeypatch):
    monkeypatch.setattr(patterns, "MOST_SECONDS", 0.05)
    steps, text = [{"use": "replace", "pattern": "(a+)+$", "by": ""}], "a" * 60 + "!"
    assert "backtracks for too long" in refusal(one, "b", text, normalise=steps)
    assert Scorer({"document": {"normalise": steps}})({"f": "b"}, {"f": text}).failure == "invalid"
