"""Raw answers: `decode`, `repair`, fallback `values`, lists and `unwrap`."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evalregles
from evalregles.inputs.finding.answers import Broken, decoded, final_answer
from evalregles.inputs.finding.repair import repaired
from evalregles.inputs.reading.lines import Unreadable
from support import CORD, DATA, cli, counts, gold, predictions, read, refusal, score, write

MATERIALS = CORD.parent.parent / "materials"
TEXTS = st.lists(
    st.sampled_from(
        [*"{}[]\"'\\,: \n#aé/", "```", "```json", "<think>", "</think>", "//", "NaN", '{"k": 1}']
    ),
    max_size=5,
).map("".join)
INNER = st.recursive(
    TEXTS | st.none() | st.booleans() | st.integers(-5, 500),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3),
    max_leaves=6,
)
ANSWERS = st.dictionaries(TEXTS, INNER, min_size=1, max_size=3) | st.lists(INNER, min_size=1, max_size=3)
OPENINGS = [
    "",
    "Here: ",
    "```json\n",
    '<think>{"draft": [1]}</think>',
    'So {"draft\n</think>\n',
    'Like {"draft": 1} or ["draft"]:\n',
]


def reading(**keys):
    return {"predictions": keys}


@pytest.mark.parametrize("key", ["decode", "repair"])
@pytest.mark.parametrize("case", read(DATA / "answers.jsonl"), ids=lambda case: case["kind"])
def test_each_answer_gives_its_result(case, key):
    wanted = case["decoded" if key == "decode" else "repaired"]
    rules = reading(decode=True, **{key: True} if key == "repair" else {}) | {"document": {"normalise": []}}
    documents = score([wanted or {"supplier": "Orvane"}], [case["text"]], rules).documents
    assert (documents.perfect, documents.failed) == ((1, 0) if wanted else (0, 1))
    assert documents.repaired == (wanted != case["decoded"])


@settings(max_examples=150)
@given(ANSWERS, st.sampled_from(OPENINGS), st.sampled_from([None, 1]))
def test_a_cut_answer_gives_neither_a_piece_nor_an_earlier_block(answer, opening, indent):
    text, wants_list = json.dumps(answer, indent=indent), type(answer) is list
    for closing in ("", "\n```\nUse {name} as you like."):
        assert decoded(opening + text + closing, wants_list) == answer
    for end in range(1, len(text)):
        assert isinstance(decoded(opening + text[:end], wants_list), Unreadable)


@given(ANSWERS)
def test_mending_a_comma_changes_no_string(answer):
    text = json.dumps(answer)
    broken = final_answer(f"{text[:-1]},{text[-1]}", type(answer) is list)
    assert isinstance(broken, Broken) and repaired(broken) == answer


@pytest.mark.parametrize(
    "text",
    [
        '[{"a": 1}, {"a": 1}]',
        '{"a": 2}, {"a": 1}',
        '"b": 2, "c": {"a": 1}}',
        '{"b": 2}, "c": {"a": 1}}',
        '{b: 2, c: {"a": 1}',
        "{'b': 'x}', 'c': {\"a\": 1}, ",
        '{"b": "two\nlines }", "c": {"a": 1}',
        '{"a": 1}\nFinal:\n```json\n',
        '{"a": 1}\nOr rather {"a": 2,}',
        '<|channel|>analysis<|message|>Perhaps {"a": 1}',
    ],
)
def test_a_piece_or_a_draft_is_never_taken(text):
    assert score([{"a": 1}], [text], reading(decode=True)).documents.failed == 1


@pytest.mark.parametrize(
    "text",
    [
        'See [1] and [the page](p.html), for {name}: {"a": 1} [2]',
        'In [0, 1), I\'d say {"a": 1}',
        '```json\n{"a": "cut\n```\nAgain:\n```json\n{"a": 1}\n```',
        '[THINK]{"a": 2[/THINK]{"a": 1}',
        json.dumps(json.dumps({"a": 1})),
        [
            {"type": "thinking", "thinking": '{"a": 2'},
            {"type": "text", "text": '{"a"'},
            {"type": "text", "text": ": 1}"},
        ],
        [{"text": '{"a": 2', "thought": True}, {"text": '{"a": '}, {"text": "1}"}],
    ],
)
def test_the_final_answer_is_found(text):
    assert score([{"a": 1}], [text], reading(decode=True)).documents.perfect == 1


@pytest.mark.parametrize(
    "unit", ["{", "[", '{"a":', "{} ", '{"', "[1, ", "{a} ", "<think></think>", "{ ' ", '{"a":1/*']
)
def test_an_answer_full_of_brackets_is_read_in_one_pass(unit):
    # A quadratic scan would take hours.
    assert score([{"b": 1}], [unit * 100_000], reading(repair=True)).total.correct == 0


@pytest.mark.parametrize(
    ("values", "record"),
    [
        (["content", 0, "text"], {"content": [{"text": '{"a"'}, {"text": ": 1}"}]}),
        (["text", "invoice"], {"text": 'Here: {"invoice": {"a": 1}}'}),
        ([["parsed"], ["text"]], {"parsed": None, "text": '{"a": 1}'}),
        ([["parsed"], ["text"]], {"text": '{"a": 1}'}),
        ([["parsed"], ["text"]], {"parsed": {"a": 1}, "text": '{"a": 2}'}),
    ],
)
def test_where_values_may_sit(values, record):
    report = evalregles.evaluate(gold({"a": 1}), [{"id": "d1"} | record], reading(values=values, decode=True))
    assert report.documents.perfect == 1


def test_paths_and_keys_do_not_mix():
    assert "values" in refusal(score, [{"a": 1}], [{"a": 1}], reading(values=[["parsed"], "text"]))


def test_lists_are_the_one_field_items():
    expected = [[{"n": "a"}, {"n": "b"}], [], [{"n": "c"}], {"n": "d"}]
    report = score(expected, [[{"n": "b"}, {"n": "a"}], [], [], [{"n": "d"}]])
    assert [(f.field, f.correct, f.total) for f in report.fields] == [("items", 2, 3), ("n", 0, 1)]
    assert (counts(report.total), report.documents.failed) == ((2, 4, 2), 1)


def test_a_list_of_texts_is_not_taken_for_the_parts_of_an_answer():
    entities = [{"text": "Léa [1]"}, {"text": "Noé"}]
    assert score([entities, ["a", "b"]], [entities, ["a", "b"]], reading(decode=True)).documents.perfect == 2


def test_a_schema_describes_the_list_itself():
    rules = reading(schema=write("s.json", '{"type": "array", "maxItems": 1}'))
    documents = score([["a"], ["a", "b"]], [["a"], ["a", "b"]], rules).documents
    assert (documents.perfect, documents.failed) == (1, 1)


def test_an_inner_text_is_parsed_only_where_the_gold_has_no_text():
    expected = {"lines": [{"tags": ["a"]}], "note": "[1]", "refs": [1]}
    given = {"lines": [{"tags": "['a']"}], "note": "[1]", "refs": "[1] and more"}
    report = score([expected], [given], reading(repair=True))
    assert [error.field for error in report.errors] == ["refs"]
    assert "1 prediction was repaired" in report.render()


def wrapped(value, confidence=0.9):
    return {"value": value, "confidence": confidence, "page": 1}


def test_unwrap_reads_values_and_confidence_at_any_depth():
    expected = {
        "name": "Léa",
        "fax": None,
        "lines": [{"n": 1}, {"n": 2}],
        "weight": {"value": 5, "unit": "kg"},
    }
    given = {
        "name": wrapped("Léa"),
        "fax": {"confidence": 0.9},
        "lines": wrapped([{"n": wrapped(1)}, {"n": wrapped(3, 0.2)}]),
        "weight": {"value": wrapped(5), "unit": wrapped("kg")},
    }
    report = score([expected], [given], reading(unwrap={"value": "value", "confidence": "confidence"}))
    assert ([error.field for error in report.errors], counts(report.total)) == (["lines"], (4, 5, 5))
    assert (report.confidence.fields, report.confidence.auroc) == (4, 1)


def test_a_real_object_is_not_unwrapped():
    weight = {"weight": {"value": 5, "unit": "kg"}}
    report = score([weight], [{"weight": {"value": 5, "unit": "g"}}], reading(unwrap={"value": "value"}))
    assert counts(report.total) == (1, 2, 2)


@pytest.mark.parametrize(
    ("given", "toml"),
    [
        ({"invoice": {"a": "x", "b": "y"}}, 'values = ["donnees", "invoice"]'),
        ({"a": wrapped("x"), "b": wrapped("y")}, 'unwrap = { value = "value", confidence = "confidence" }'),
    ],
)
def test_a_hint_names_the_layout_and_mends_the_score(given, toml):
    sides = [{"a": "x", "b": "y"}] * 2, [given] * 2
    [hint] = score(*sides).hints
    assert toml in hint.toml and score(*sides, write("r.toml", hint.toml)).total.accuracy == 1


def test_no_hint_points_at_a_copy_of_the_gold():
    records = [record | {"expected": {"a": "x"}} for record in predictions({"a": "y"})]
    assert evalregles.evaluate(gold({"a": "x"}), records).hints == []


@pytest.mark.skipif(not MATERIALS.exists(), reason="public data, kept outside the project")
def test_materials():
    rules = MATERIALS / "regles.toml"
    assert counts(evalregles.evaluate(rules=rules).total) == (923, 1666, 1545)
    systems = [str(MATERIALS / name / "run_*.jsonl") for name in ("gpt3", "llama2")]
    comparison = evalregles.compare(None, *systems, rules=rules)
    assert counts(comparison.systems[1].total) == (856, 1666, 1676)
    assert comparison.comparisons[0].total.f1.is_regression
    assert cli("compare", systems[0], *systems, "--regles", rules, "--fail-on-regression").exit_code == 1
