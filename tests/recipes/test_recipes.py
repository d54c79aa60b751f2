"""The blocks of docs/scorer.md that need no framework. `.ci/recipes` runs the others."""

import json

import pytest

from recipes.page import ANSWERS, EXPECTED, PAGE, recipe


def test_the_first_example_prints_what_the_page_shows(capsys):
    recipe("One answer at a time")
    assert f"```text\n{capsys.readouterr().out}```" in PAGE.read_text("utf-8")


@pytest.mark.parametrize("expected", [EXPECTED, json.dumps(EXPECTED)])
def test_promptfoo(expected):
    get_assert = recipe("promptfoo").get_assert
    outputs = [*ANSWERS, EXPECTED]  # structured output comes parsed
    results = json.loads(
        json.dumps([get_assert(output, {"vars": {"expected": expected}}) for output in outputs])
    )
    assert [(r["pass"], r["score"]) for r in results] == [(True, 1), (False, 2 / 3), (False, 0), (True, 1)]
    assert '"SQL" is missing' in results[1]["reason"] and results[1]["named_scores"] == {"accuracy": 0.5}


@pytest.mark.parametrize("completion", [str, lambda text: [{"role": "assistant", "content": text}]])
def test_trl(completion):
    rewards = recipe("TRL").f1_reward(
        prompts=["Read this CV."] * 4,
        completions=[*map(completion, ANSWERS), [{"role": "assistant", "tool_calls": []}]],
        completion_ids=[[1]] * 4,
        expected=[json.dumps(EXPECTED)] * 4,
        trainer_state=None,
    )
    assert rewards == [1, 2 / 3, 0, 0]
