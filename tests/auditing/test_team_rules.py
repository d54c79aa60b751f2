"""Lossy rules are stopped; sound ones raise no error, and can be signed."""

import tomllib
from pathlib import Path

import pytest

import evalregles
from support import gold, one, predictions

CASES = tomllib.loads(Path(__file__).with_name("team_rules.toml").read_text("utf-8"))


@pytest.fixture
def audit(install_step):
    def audit(case, **waiver):
        if "step" in case and not waiver:
            install_step(case["step"], f"accepts=({case.get('accepts', 'str,')})")
        rule = case.get("rule", {"normalise": ["team"]})
        pairs = [[value, value] for value in case["gold"]]
        if "accepted" in case:
            assert one(*case["accepted"], **rule).total.correct == 1
            pairs.append(case["accepted"])
        expected, given = ([{"f": value} for value in side] for side in zip(*pairs))
        return evalregles.audit(gold(*expected), predictions(*given), {"fields": {"f": rule | waiver}})

    return audit


@pytest.mark.parametrize("case", CASES["lossy"].values(), ids=CASES["lossy"].keys())
def test_a_lossy_rule_is_stopped(audit, case):
    assert audit(case).outcome in ("fails", "needs sign-off")


@pytest.mark.parametrize("case", CASES["sound"].values(), ids=CASES["sound"].keys())
def test_a_sound_rule_can_be_signed(audit, case):
    findings = audit(case).findings
    assert [(f.loss, f.examples) for f in findings if f.level == "error"] == []
    losses = [finding.loss for finding in findings if finding.level == "review"]
    assert not losses or audit(case, waive=losses, reason="Checked.").passed
