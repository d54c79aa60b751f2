"""The recipes in the real frameworks, with their stand-in models. Only `.ci/recipes` runs this file."""

import json
import socket
import sys

import pydantic
import pytest

from recipes.page import ANSWERS, EXPECTED, PARTLY_RIGHT, RIGHT, recipe

attempts = []


def refuse_the_network(event, arguments):
    is_connection = event in ("socket.connect", "socket.sendto") and arguments[0].family != socket.AF_UNIX
    if is_connection or event in ("socket.getaddrinfo", "socket.gethostbyname"):
        attempts.append(arguments)
        raise OSError("the recipes must run offline")


sys.addaudithook(refuse_the_network)


@pytest.fixture(autouse=True)
def offline():
    """A framework may swallow the refusal."""
    yield
    assert attempts == []


class Cv(pydantic.BaseModel):
    nom: str
    competences: list[str] | None = None


@pytest.fixture
def dspy():
    import dspy

    dspy.configure_cache(enable_disk_cache=False, enable_memory_cache=False)
    return dspy


def program_and_examples(dspy, *texts):
    program = dspy.Predict(dspy.Signature("text -> cv: Cv", custom_types={"Cv": Cv}))
    return program, [dspy.Example(text=text, cv=EXPECTED).with_inputs("text") for text in texts]


def test_dspy_evaluates_and_bootstraps_only_perfect_answers(dspy):
    from dspy.utils import DummyLM

    metric, (program, examples) = recipe("DSPy").metric, program_and_examples(dspy, "CV-1", "CV-2")
    with dspy.context(lm=DummyLM({"CV-1": {"cv": PARTLY_RIGHT}, "CV-2": {"cv": RIGHT}})):
        evaluation = dspy.Evaluate(devset=examples, metric=metric, num_threads=2)(program)
        optimiser = dspy.BootstrapFewShot(metric=metric, max_labeled_demos=0)
        demos = optimiser.compile(program, trainset=examples).demos
    assert [score for _, _, score in evaluation.results] == [2 / 3, 1]
    assert [demo.text for demo in demos] == ["CV-2"]


def test_gepa_reflects_on_the_feedback(dspy):
    from dspy.utils import DummyLM

    metric, (program, examples) = recipe("DSPy").metric, program_and_examples(dspy, "CV-1")
    reflection = DummyLM([{"new_instruction": "List every skill."}] * 10)
    optimiser = dspy.GEPA(metric=metric, max_metric_calls=4, reflection_lm=reflection, track_stats=True)
    with dspy.context(lm=DummyLM({"CV-1": {"cv": PARTLY_RIGHT}})):
        optimised = optimiser.compile(program, trainset=examples)
    assert optimised.detailed_results.val_aggregate_scores == [2 / 3]
    assert "The answer has 1 error in 1 field" in reflection.history[0]["messages"][-1]["content"]


def test_pydantic_evals():
    from pydantic_ai import Agent
    from pydantic_ai.models.test import TestModel
    from pydantic_evals import Case, Dataset

    async def extract(answer):
        return (await Agent(TestModel(custom_output_args=answer), output_type=Cv).run("Read this CV.")).output

    cases = [Case(inputs=answer, expected_output=Cv(**EXPECTED)) for answer in (RIGHT, PARTLY_RIGHT)]
    dataset = Dataset(name="cv", cases=cases, evaluators=[recipe("pydantic-evals").Extraction()])
    results = dataset.evaluate_sync(extract, progress=False).cases
    figures = [(case.scores["f1"].value, case.assertions["perfect"].value) for case in results]
    assert figures == [(1, True), (2 / 3, False)]
    assert '"SQL" is missing' in results[1].assertions["perfect"].reason


def test_inspect_ai():
    import inspect_ai
    from inspect_ai.dataset import Sample
    from inspect_ai.model import ModelOutput, ModelUsage, get_model

    def answer(messages, *_):
        output = ModelOutput.from_content("mockllm", ANSWERS[int(messages[-1].text)])
        output.usage = ModelUsage()  # or the mock counts tokens, with a table that tiktoken downloads
        return output

    samples = [Sample(input=str(n), target=json.dumps(EXPECTED)) for n in range(len(ANSWERS))]
    task = inspect_ai.Task(dataset=samples, scorer=recipe("Inspect AI").extraction())
    [log] = inspect_ai.eval(task, model=get_model("mockllm/model", custom_outputs=answer), display="none")
    scores = [sample.scores["extraction"] for sample in log.samples]
    assert [score.value for score in scores] == [1, 2 / 3, 0] and '"SQL" is missing' in scores[1].explanation
    assert log.results.scores[0].metrics["mean"].value == pytest.approx(5 / 9)
