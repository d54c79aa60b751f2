"""`Scorer` gives the verdicts of `evaluate`, and figures that are fit to be rewards."""

import copy
import dataclasses
import datetime
import gc
import json
import pickle
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from pathlib import Path

import numpy as np
import pydantic
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import evalregles
from evalregles import Scorer
from evalregles.base import limits
from evalregles.comparing.compiled import CompiledRule
from evalregles.rules.resolve import load_rules
from evalregles.scoring import answer
from support import (
    DATA,
    DOCUMENTS,
    EXAMPLES,
    KEYS,
    MIXED,
    ROOT,
    RULES,
    VALUES,
    data_sets,
    gold,
    read,
    refusal,
    score,
    write,
)

INVOICE = {
    "client": "Léa",
    "note": None,
    "lines": [{"item": "Vis", "price": 12.5}, {"item": "Clou", "price": 1}],
}
MORE = settings(max_examples=max(300, settings().max_examples))
TOP_LEVEL = st.sampled_from(
    [{}, {}, {}, {"keys": ["a", "b"]}, {"map": True}, {"fields": {"c": {"ignore": True}, "a": {"weight": 3}}}]
)


def figures(result):
    return result.accuracy, result.f1, result.score, result.perfect


def assert_agrees(result, report, name, run=None):
    """With one document of a report, where a ratio of nothing is null."""
    [document] = [row for row in report.rows("documents") if (row["id"], row["run"]) == (name, run)]
    rows = [
        row | {"run": None} for row in report.rows("differences") if (row["id"], row["run"]) == (name, run)
    ]
    assert result.differences == rows
    assert (result.failure, result.perfect) == (document["failure"], not rows and not document["failure"])
    for measure in ("accuracy", "f1", "score"):
        wanted = float(result.perfect) if document[measure] is None else document[measure]
        assert getattr(result, measure) == wanted and type(getattr(result, measure)) is float


def evaluated(expected, predicted, rules):
    try:
        return score(expected, predicted, rules)
    except evalregles.EvalreglesError:  # no field to score, or `keys` that nothing has
        assume(False)


# The verdicts of `evaluate`


@MORE
@given(data_sets(alternatives=True), RULES, TOP_LEVEL, st.sampled_from(["null", "unannotated"]), st.data())
def test_it_agrees_with_evaluate(documents, rules, top, omitted, data):
    expected, near = documents
    predicted = [data.draw(st.sampled_from([values, values, {}, None]) | DOCUMENTS) for values in near]
    fields = rules["fields"] | top.get("fields", {})
    document = rules["document"] | {key: value for key, value in top.items() if key != "fields"}
    rules = {"document": document, "fields": {} if "map" in top else fields, "gold": {"omitted": omitted}}
    report, scorer = evaluated(expected, predicted, rules), Scorer(rules, gold(*expected))
    for n, (wanted, answered) in enumerate(zip(expected, predicted), 1):
        assert_agrees(scorer(wanted, answered, id=f"d{n}"), report, f"d{n}")
        assert_agrees(scorer(wanted, json.dumps(answered), id=f"d{n}"), report, f"d{n}")


@MORE
@given(data_sets(alternatives=True), st.lists(DOCUMENTS, min_size=1, max_size=2), RULES)
def test_a_document_from_outside_the_gold_is_scored_as_if_it_were_in_it(documents, others, rules):
    scorer = Scorer(rules, gold(*others))
    for wanted, answered in zip(*documents):
        report = evaluated([wanted, *others], [answered, *others], rules)
        assert_agrees(scorer(wanted, answered, id="d1"), report, "d1")


@MORE
@given(data_sets(), DOCUMENTS, KEYS, st.sampled_from(["set", "ordered", "exact"]))
def test_without_a_gold_it_is_as_if_the_gold_had_every_predicted_key(documents, other, key, mode):
    rules = {"document": {"mode": mode}}
    for wanted, near in zip(*documents):
        answered = near | {key: other.get(key)}
        report = score([wanted, answered], [answered, answered], rules)
        assert_agrees(Scorer(rules)(wanted, answered, id="d1"), report, "d1")


@pytest.mark.parametrize("rules", EXAMPLES, ids=lambda path: path.stem)
def test_every_document_of_the_examples(rules):
    report, scorer, sides = evalregles.evaluate(rules=rules), Scorer(rules), load_rules(rules)
    expected = {record["id"]: record["attendu"] for record in read(Path(sides.gold.path))}
    runs = sorted(Path(sides.gold.path).parent.glob(Path(sides.predictions.path).name))
    names = list(dict.fromkeys(row["run"] for row in report.rows("documents")))
    assert len(runs) == len(names)
    for run, path in zip(names, runs):
        for record in read(path):
            result = scorer(expected[record["id"]], record["donnees"], id=record["id"])
            assert_agrees(result, report, record["id"], run)


def test_the_type_is_found_from_the_keys():
    report, scorer = evalregles.evaluate(*MIXED), Scorer(gold=MIXED[0])
    answers = {record["id"]: record["donnees"] for record in read(MIXED[1])}
    for record in read(MIXED[0]):
        for document_type in (None, record["type"]):
            result = scorer(record["attendu"], answers[record["id"]], type=document_type, id=record["id"])
            assert_agrees(result, report, record["id"])
    assert "Give `type=`" in refusal(scorer, {"other": 1}, {})
    assert 'Did you mean "commande"?' in refusal(scorer, {"other": 1}, {}, type="comande")


def test_a_type_chooses_its_rules():
    scorer = Scorer({"types": {"code": {"normalise": []}}})
    assert [scorer({"a": "x"}, {"a": "X"}, type=name).perfect for name in (None, "cv", "code")] == [1, 1, 0]


def test_weights():
    rules, predicted = {"fields": {"client": {"weight": 8}}}, INVOICE | {"client": "Zoé"}
    result = Scorer(rules)(INVOICE, predicted)
    assert result.weighted_score == score([INVOICE], [predicted], rules).total.weighted_score == 0.2
    assert result.score == 2 / 3


@pytest.mark.parametrize("repair", [False, True])
@pytest.mark.parametrize("case", read(DATA / "answers.jsonl"), ids=lambda case: case["kind"])
def test_raw_answers(case, repair):
    wanted = case["repaired" if repair else "decoded"]
    result = Scorer({"predictions": {"repair": repair}})(wanted or case["repaired"] or INVOICE, case["text"])
    assert (result.f1, result.failure) == ((1, None) if wanted else (0, "invalid"))


@pytest.mark.parametrize(
    ("rules", "right", "wrong"),
    [
        ({"predictions": {"rename": {"nom": "name"}}}, {"nom": "Léa"}, {"nom": "Léa", "name": "Zoé"}),
        ({"fields": {"name": {"aliases": ["nom"]}}}, '{"nom": "LEA"}', '{"nom": "Zoé"}'),
        ({"predictions": {"unwrap": {"value": "v"}}}, {"name": {"v": "Léa"}}, {"name": {"w": "Léa"}}),
        ({"predictions": {"schema": {"required": ["age"]}}}, {"name": "Léa", "age": None}, {"name": "Léa"}),
        ({"predictions": {"confidence": "sure"}}, {"name": "Léa", "sure": 0.9}, {"name": "Léa", "so": 0.9}),
        ({"document": {"accept": ["contains"]}}, {"name": "Mme Léa"}, {"name": "pas Léa"}),
        ({}, [{"type": "text", "text": '{"name": '}, {"type": "text", "text": '"Léa"}'}], ["Léa"]),
    ],
)
def test_how_the_rules_read_an_answer(rules, right, wrong):
    scorer = Scorer(rules)
    assert (scorer({"name": "Léa"}, right).perfect, scorer({"name": "Léa"}, wrong).perfect) == (True, False)


def test_values_that_are_a_list():
    scorer = Scorer()
    assert scorer(["a", "b"], 'Here: ["B", "A"]').perfect and scorer('["a", "b"]', ("b", "a")).perfect
    assert scorer([{"a": 1}, {"a": 2}], [{"a": 2}]).differences[0]["place"] == "items[0].a"
    assert scorer(["a"], "none").feedback.endswith("Answer with a JSON list.")


def test_decisions_on_one_document_need_its_id():
    lines = [
        {"path": "a", "id": "d1", "expected": "x", "predicted": "y", "verdict": "same", "by": "AB"},
        {"id": "d2", "place": "a", "expected": "x", "corrected": "z", "by": "AB"},
    ]
    scorer = Scorer({"decisions": write("d.jsonl", lines)})
    right = [(i, v) for i in ("d1", None, "d2") for v in "xyz" if scorer({"a": "x"}, {"a": v}, id=i).perfect]
    assert right == [("d1", "x"), ("d1", "y"), (None, "x"), ("d2", "z")]


def test_the_policy_and_the_lock_hold():
    rules = {"policy": {"forbid": ["word_order"]}, "document": {"normalise": ["word_order"]}}
    assert refusal(Scorer, rules) == refusal(score, [INVOICE], [INVOICE], rules)
    evalregles.lock(write("r.toml", "[document]\nnormalise = []"))
    assert not Scorer("r.toml", locked=True)({"a": "x"}, {"a": "X"}).perfect
    assert "lock" in refusal(Scorer, write("r.toml", ""), locked=True)


class Line(pydantic.BaseModel):
    unit_price: Decimal = pydantic.Field(alias="unitPrice")


@dataclasses.dataclass
class Order:
    day: datetime.date
    lines: list[Line]


@pytest.mark.parametrize("key", ["unit_price", "unitPrice"])
def test_models_and_dataclasses(key):
    order = Order(datetime.date(2026, 10, 14), [Line(unitPrice="19.99")])
    values, scorer = {"day": "2026-10-14", "lines": [{key: 19.99}]}, Scorer({"document": {"normalise": []}})
    assert scorer(values, order).perfect and scorer(order, order).perfect
    assert scorer(values, values | {"lines": ({key: np.float32(19.99)},)}).perfect
    assert Scorer(gold=gold(values))(order, json.dumps(values)).perfect


# Rewards


class Hostile:
    def model_dump(self, **_):
        raise RuntimeError("no")


def nested(depth):
    value = 1
    for _ in range(depth):
        value = {"client": value}
    return value


def circular():
    value = {}
    value["client"] = value
    return value


BAD_ANSWERS = {
    "none": None,
    "blank": "",
    "prose": "Sorry, I cannot.",
    "cut": '{"client": "Léa", "lin',
    "null": "null",
    "empty": {},
    "other keys": {"error": "rate limit"},
    "number": 5,
    "true": True,
    "nan": float("nan"),
    "list": [INVOICE],
    "bytes": b"\xff\x00",
    "object": object(),
    "class": Line,
    "object inside": INVOICE | {"note": object()},
    "tuple as a key": {("client",): "Léa"},
    "generator": (n for n in range(3)),
    "raises": Hostile(),
    "circular": circular(),
    "deep": nested(limits.DEPTH + 5),
    "very deep": nested(5000),
    "deep text": json.dumps(nested(limits.DEPTH + 5)),
    "brackets": "[" * 100_000,
    "long integer": INVOICE | {"note": 10**5000},
    "many items": INVOICE | {"lines": [{"item": n} for n in range(limits.ITEMS_TO_PAIR + 1)]},
    "hedged": {"$any": [INVOICE, {}]},
}


@pytest.mark.parametrize("has_gold", [False, True])
@pytest.mark.parametrize("name", BAD_ANSWERS)
def test_a_bad_answer_scores_zero(name, has_gold):
    result = Scorer(gold=gold(INVOICE) if has_gold else None)(INVOICE, BAD_ANSWERS[name])
    assert figures(result) == (0, 0, 0, False) and result.failure
    assert {row["verdict"] for row in result.differences} - {"spurious"} == {"failed"}
    assert result.feedback.endswith('Answer with a JSON object with the keys "client", "lines", "note".')


PIECES = [
    *"{}[]\",:\\' \n",
    '"client"',
    '"lines"',
    '"$any"',
    '"value"',
    "1e999",
    "NaN",
    "```json",
    "<think>",
    "\ud800",
]


@MORE
@given(st.lists(st.sampled_from(PIECES)).map("".join) | VALUES, st.integers(0, 3), st.integers(0, 1200))
def test_no_answer_raises(value, form, depth):
    rules = {"predictions": {"repair": True, "unwrap": {"value": "value"}}} if form % 2 else {}
    for _ in range(depth if form > 1 else 0):
        value = {"lines": value} if depth % 2 else [value]
    result = Scorer(rules)(INVOICE, value)
    assert 0 <= result.f1 < 1 and result.feedback.encode() and result.differences


def test_an_answer_past_the_size_limit(monkeypatch):
    monkeypatch.setattr(limits, "RECORD_BYTES", 1000)
    assert Scorer()(INVOICE, INVOICE | {"note": "x" * 1000}).failure == "unreadable"


def test_a_step_that_raises_fails_the_answer_unless_the_gold_is_the_cause(install_step):
    install_step("str(1 / int(value))")
    scorer = Scorer({"document": {"normalise": ["team"]}})
    assert scorer({"a": "1"}, {"a": "0"}).failure == "invalid"
    assert "team" in refusal(scorer, {"a": "0"}, {"a": "1"})


@pytest.mark.parametrize(
    ("expected", "cause"),
    [
        (None, "it is null"),
        (5, "it is 5"),
        ("prose", "no JSON"),
        ({"a": object()}, "no JSON form"),
        ({"a": {"$any": []}}, "several right answers"),
        (nested(limits.DEPTH + 5), "nested deeper"),
        (gold(INVOICE)[0], "whole gold record"),
    ],
)
def test_a_bad_expected_value_is_refused(expected, cause):
    for predicted in (INVOICE, None):
        message = refusal(Scorer(), expected, predicted)
        assert message.startswith("`expected` cannot be scored") and cause in message


def test_a_bad_gold_is_refused_with_its_place():
    assert "record 2" in refusal(Scorer, gold=gold(INVOICE, {"a": {"$any": 1}}))


def test_a_gold_that_has_no_value():
    scorer, nulls = Scorer(), {"a": None, "b": None}
    assert figures(scorer(nulls, nulls)) == figures(scorer({}, {})) == (1, 1, 1, True)
    assert (
        figures(scorer(nulls, {"a": "x", "b": None})) == figures(scorer(nulls, {"a": ""})) == (0.5, 0, 0.5, 0)
    )
    assert figures(scorer(nulls, "no idea")) == figures(scorer({}, {"a": 1})) == (0, 0, 0, False)


def test_no_trick_beats_an_honest_answer():
    scorer, honest = Scorer(), INVOICE | {"client": "Zoé"}
    tricks = [
        dict.fromkeys(INVOICE),
        honest | {"client": {"$any": ["Zoé", "Léa"]}},
        honest | {"client": ["Zoé", "Léa"]},
        honest | {"Client": "Léa"},
        honest | {"lines": INVOICE["lines"] * 2},
        honest | {"lines": [line | {"cost": 3} for line in INVOICE["lines"]]},
    ]
    assert scorer(INVOICE, tricks[0]).f1 == 0
    assert all(scorer(INVOICE, trick).f1 <= scorer(INVOICE, honest).f1 for trick in tricks)
    assert all(scorer(INVOICE, trick).f1 < scorer(INVOICE, honest).f1 for trick in tricks[2:])
    assert figures(scorer(INVOICE, honest | dict.fromkeys("xyz"))) == figures(scorer(INVOICE, honest))


def test_without_a_gold_every_predicted_value_is_scored_unless_a_rule_says_otherwise():
    expected, predicted = {"a": {"$any": [{"b": 1}]}}, {"a": {"b": 1, "c": 2}, "d": 3}

    def spurious(rules=None, **options):
        return [row["predicted_place"] for row in Scorer(rules, **options)(expected, predicted).differences]

    assert figures(Scorer()(expected, predicted)) == (0, 0.5, pytest.approx(1 / 3), False)
    assert spurious() == ["a.c", "d"]
    assert spurious({"document": {"keys": ["a"]}}) == spurious({"fields": {"d": {"ignore": True}}}) == ["a.c"]
    assert spurious({"fields": {"a": {"keys": ["b"]}}}) == ["d"]
    assert spurious({"document": {"extra": "ignore"}}) == spurious({"gold": {"omitted": "unannotated"}}) == []
    assert spurious(gold=gold(expected)) == []


def test_no_call_changes_a_later_one():
    scorer, predicted = Scorer(gold=gold({"a": {"b": 1}})), {"a": {"b": 1, "c": 2}, "d": 3}
    assert scorer({"a": {"b": 1, "c": 3}, "d": 3}, predicted).f1 == 2 / 3
    assert scorer({"a": {"b": 1}}, predicted).perfect


# Feedback


def test_feedback():
    predicted = {
        "client": None,
        "note": "x",
        "lines": [{"item": "Clou", "price": 1}, {"item": "VIS", "price": 13}],
    }
    assert Scorer()(INVOICE, INVOICE).feedback == "The answer is right."
    assert Scorer()(INVOICE, predicted).feedback.splitlines() == [
        "The answer has 3 errors in 3 fields:",
        '- client: "Léa" is missing',
        "- lines[1].price: expected 12.5, got 13",
        '- note: "x" should not be there',
    ]


def test_feedback_is_bounded_and_shows_every_field_it_can():
    expected = {"a": list(range(500)), "z": "word " * 1000 + "end"}
    predicted = {"a": [], "z": "word " * 1000 + "stop", "k\n\ud800" * 500: "\u2028" * 500}
    feedback = Scorer()(expected, predicted).feedback
    assert len(feedback.splitlines()) == 12 and len(feedback.encode()) < 1500
    assert 'word end", got "…word' in feedback and feedback.endswith("- and 492 more.")


def test_differences_wait_until_they_are_read_and_are_those_of_the_call(monkeypatch):
    runs, scored_run = [], answer.ScoredRun
    monkeypatch.setattr(answer, "ScoredRun", lambda *a, **k: runs.append(1) or scored_run(*a, **k))
    predicted = {"a": ["y"]}
    result = Scorer()({"a": ["x"]}, predicted)
    predicted["a"][0] = "x"
    assert (result.f1, runs) == (0, [])
    assert '"y"' in result.feedback and len(result.differences) == 2 and runs == [1]


# Copies, threads and memory


def test_a_copy_needs_none_of_the_files():
    shutil.copytree(ROOT / "regles", "regles")
    scorer = Scorer("signataires.toml")
    expected, answers = (read(ROOT / "regles/exemples/signataires" / path.name) for path in MIXED)
    shutil.rmtree("regles")
    for clone in (pickle.loads(pickle.dumps(scorer)), copy.deepcopy(scorer)):
        for record, answered in zip(expected, answers):
            first, second = (
                s(record["attendu"], answered["donnees"], id=record["id"]) for s in (scorer, clone)
            )
            assert first == second == pickle.loads(pickle.dumps(first))


def test_threads_do_not_mix_their_documents(monkeypatch):
    monkeypatch.setattr(answer, "MOST_REMEMBERED", 50)
    ruling = {"path": "a", "id": "0", "expected": "x", "predicted": "y", "verdict": "same", "by": "AB"}
    scorer = Scorer({"decisions": write("d.jsonl", [ruling])})

    def errors(n):
        result = scorer({f"k{n}": [n], "a": "x"}, {f"k{n}": [str(n)], "a": "y"}, id=n % 2)
        return result.accuracy, len(result.differences)

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(8) as pool:
            assert list(pool.map(errors, range(1000))) == [(1, 0), (0.5, 1)] * 500
    finally:
        sys.setswitchinterval(interval)


@pytest.mark.parametrize("has_gold", [False, True])
def test_new_keys_do_not_pile_up(monkeypatch, has_gold):
    def compiled():
        gc.collect()
        return sum(type(thing) in (CompiledRule, answer.Plan) for thing in gc.get_objects())

    monkeypatch.setattr(answer, "MOST_REMEMBERED", 100)
    scorer, before = Scorer({"document": {"extra": "error"}}, gold(INVOICE) if has_gold else None), compiled()
    for n in range(1000):
        assert scorer(INVOICE, INVOICE | {"lines": [{f"k{n}": 1}]}).accuracy == 2 / 3
    assert compiled() - before < 300
    for n in range(1000):
        assert scorer(INVOICE | {f"e{n}": 1}, INVOICE | {f"p{n}": 1}).accuracy <= 3 / 4
    assert compiled() - before < 300


def test_predictions_that_the_rules_name_are_not_read():
    write("g.jsonl", gold(INVOICE))
    scorer = Scorer({"gold": {"path": "g.jsonl"}, "predictions": {"path": "later.jsonl"}})
    assert scorer(INVOICE, INVOICE | {"other": 1}).perfect


@pytest.mark.parametrize("steps", [["text"], [{"use": "synonyms", "groups": [["none", ""]]}]])
def test_a_step_that_makes_or_fills_a_blank_changes_no_count(steps):
    expected = {"a": ["\u200b", "", "x"], "b": "\u200b", "c": ""}
    predicted = {"a": ["\u200b", "", "y", "\u200b"], "b": "y", "c": "\u200b"}
    rules = {"document": {"normalise": steps}}
    assert_agrees(Scorer(rules)(expected, predicted, id="d1"), score([expected], [predicted], rules), "d1")
