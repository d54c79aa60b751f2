import json
import re
import tomllib
from pathlib import Path

import pytest

from evalregles.hooks.registry import registry
from support import DATA, equal, read


def own_pairs():
    for line in Path(__file__).with_name("value_pairs.txt").read_text("utf-8").splitlines():
        if line.startswith("{ use"):
            use = tomllib.loads(f"use = {line}")["use"]
        elif line and not line.startswith("#"):
            first, verdict, second = re.split(" (==|!=) ", line)
            values = [json.loads(text[1:-1]) if text.startswith("`") else text for text in (first, second)]
            yield pytest.param(use, *values, verdict == "==", id=f"{use['use']}: {line}")


def specified_pairs():
    for pair in read(DATA / "pairs-next.jsonl"):
        for use in pair["rule"].get("normalise", pair["rule"].get("accept", []))[:1]:
            yield use, pair["gold"], pair["predicted"], pair["equal"]


@pytest.mark.parametrize(("use", "expected", "predicted", "verdict"), [*own_pairs(), *specified_pairs()])
def test_verdict(use, expected, predicted, verdict):
    if matcher := registry().matchers.get(use["use"]):
        accepts = matcher.plugin.build(**{key: value for key, value in use.items() if key != "use"})
        assert accepts(expected, predicted) is verdict
    else:
        assert equal(expected, predicted, use, "text") is verdict
