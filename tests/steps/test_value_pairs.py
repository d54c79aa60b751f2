import json
import re
import tomllib
from pathlib import Path

import pytest

import evalregles
from evalregles.hooks.registry import registry
from support import DATA, equal, gold, predictions, read


def own_pairs():
    for line in Path(__file__).with_name("value_pairs.txt").read_text("utf-8").splitlines():
        if line.startswith("{ use"):
            use = tomllib.loads(f"use = {line}")["use"]
        elif line and not line.startswith("#"):
            first, verdict, second = re.split(" (==|!=) ", line)
            values = [json.loads(text[1:-1]) if text.startswith("`") else text for text in (first, second)]
            yield use, *values, verdict == "=="


PAIRS = list(own_pairs())
RESPELLINGS = {
    json.dumps(use): use
    for use, *_ in PAIRS
    if use["use"] in registry().normalisers and not use.keys() & {"precision", "time"}
}


@pytest.mark.parametrize(("use", "expected", "predicted", "verdict"), PAIRS)
def test_verdict(use, expected, predicted, verdict):
    rule = {"accept": [use]} if use["use"] in registry().matchers else {"normalise": [use, "text"]}
    assert equal(expected, predicted, **rule) is verdict


@pytest.mark.parametrize("pair", read(DATA / "pairs-next.jsonl"))
def test_specified_verdict(pair):
    assert equal(pair["gold"], pair["predicted"], **pair["rule"]) is pair["equal"]


def audit_of(use):
    pairs = [(first, second) for own, first, second, _ in PAIRS if own == use]
    expected, predicted = ([{"f": pair[side]} for pair in pairs] for side in (0, 1))
    rules = {"fields": {"f": {"normalise": [use, "text"], "reason": "Spellings of one value."}}}
    return evalregles.audit(gold=gold(*expected), predictions=predictions(*predicted), rules=rules).to_dict()


@pytest.mark.parametrize("use", RESPELLINGS.values(), ids=list(RESPELLINGS))
def test_a_respelling_needs_no_waiver(use):
    assert [finding for finding in audit_of(use)["findings"] if finding["level"] != "note"] == []


def test_dropping_the_day_needs_one():
    findings = audit_of({"use": "date", "precision": "month", "order": "MDY"})["findings"]
    assert "digits" in [finding.get("loss") for finding in findings]
