"""One verdict on a schema, by the spec, whatever form the schema comes in."""

import json
import socket
from pathlib import Path

import pydantic
import pytest

import evalregles
from evalregles.base.validation import Schema
from support import gold, predictions, refusal, score, write

DRAFT_4 = "http://json-schema.org/draft-04/schema#"
DRAFT_7 = "http://json-schema.org/draft-07/schema#"
DRAFT_2019 = "https://json-schema.org/draft/2019-09/schema"
DRAFT_2020 = "https://json-schema.org/draft/2020-12/schema"
TOTAL = {
    "type": "object",
    "properties": {"total": {"$ref": "#/$defs/amount"}},
    "$defs": {"amount": {"type": "number"}},
}
RIGHT, WRONG = {"total": 1.5}, {"total": "1.5"}


class Line(pydantic.BaseModel):
    quantity: int


class Invoice(pydantic.BaseModel):
    total: float
    lines: list[Line] = []


def saved(schema, name="s.json"):
    return write(name, json.dumps(schema))


def report_under(schema, *records, **options):
    return score([{"total": 1.5}] * len(records), records, {"predictions": {"schema": schema}}, **options)


def passes(schema, *records):
    failed = {error.id for error in report_under(schema, *records).errors if error.kind == "failed"}
    return [f"d{n}" not in failed for n in range(1, len(records) + 1)]


@pytest.mark.parametrize("given", [saved, lambda schema: schema], ids=["file", "dict"])
@pytest.mark.parametrize(
    "wrapper",
    [
        TOTAL,
        {"name": "invoice", "strict": True, "schema": TOTAL},
        {"name": "invoice", "description": "An invoice", "parameters": TOTAL},
        {"name": "invoice", "input_schema": TOTAL, "cache_control": {"type": "ephemeral"}},
        {"type": "json_schema", "json_schema": {"name": "invoice", "schema": TOTAL}},
        {"type": "function", "function": {"name": "invoice", "parameters": TOTAL}},
        {"format": {"type": "json_schema", "schema": TOTAL}},
        {"toolSpec": {"name": "invoice", "inputSchema": {"json": TOTAL}}},
        {"tools": [{"name": "invoice", "inputSchema": TOTAL}]},
    ],
)
def test_a_wrapper_validates_with_the_schema_inside(given, wrapper):
    assert passes(given(wrapper), RIGHT, WRONG) == [True, False]
    assert report_under(given(wrapper), RIGHT).signature == report_under(TOTAL, RIGHT).signature


def test_a_schema_is_never_taken_for_a_wrapper():
    assert passes(saved(TOTAL | {"name": "x", "schema": {}}), RIGHT, WRONG) == [True, False]
    assert "Keep only one" in refusal(passes, saved([{"name": "a", "parameters": TOTAL}] * 2), RIGHT)


@pytest.mark.parametrize(
    ("draft", "schema", "valid", "invalid"),
    [
        (DRAFT_2020, {"pattern": "^[A-Z]{3}$"}, "EUR", "EUR\n"),
        (DRAFT_2020, {"pattern": r"^\d+$"}, "3", "٣"),
        (DRAFT_2020, {"pattern": r"^\p{L}+$"}, "Léa", "\ud800"),
        (DRAFT_2020, {"maxLength": 1}, "\ud800", "a\ud800"),
        (DRAFT_2020, {"multipleOf": 0.01}, 19.99, 19.995),
        (DRAFT_2020, {"multipleOf": 0.3}, 0.9, 1e308),
        (DRAFT_2020, {"maximum": 10**30}, 10**30, 10**30 + 1),
        (DRAFT_2020, {"type": "integer"}, 1.0, True),
        (DRAFT_2020, {"const": {"$ref": "gone.json"}}, {"$ref": "gone.json"}, {}),
        (DRAFT_2020, {"enum": [None, [0]], "examples": [None]}, [0], [False]),
        (DRAFT_2020, {"type": "object", "examples": [{"a": None}]}, {}, 1),
        (DRAFT_2020, {"uniqueItems": True}, [1, True], [1, 1.0]),
        (DRAFT_2020, {"prefixItems": [True], "items": False}, [1], [1, 2]),
        (DRAFT_2020, {"prefixItems": [True], "unevaluatedItems": False}, [1], [1, 2]),
        (DRAFT_2020, {"contains": {"const": 1}, "minContains": 2}, [1, 1], [1]),
        (DRAFT_2020, {"propertyNames": {"maxLength": 1}}, {"a": 1}, {"ab": 1}),
        (
            DRAFT_2020,
            {"patternProperties": {r"^\p{Lu}": {}}, "additionalProperties": False},
            {"É": 1},
            {"é": 1},
        ),
        (
            DRAFT_2020,
            {"allOf": [{"properties": {"a": {}}}], "unevaluatedProperties": False},
            {"a": 1},
            {"b": 1},
        ),
        (DRAFT_2020, {"dependentRequired": {"a": ["b"]}}, {"b": 1}, {"a": 1}),
        (DRAFT_2020, {"oneOf": [{"minimum": 1}, {"maximum": 3}], "not": {"const": 0}}, 4, 2),
        (DRAFT_2020, {"$ref": "#n", "$defs": {"n": {"$anchor": "n", "type": "number"}}}, 1, "1"),
        (DRAFT_2020, {"$ref": "urn:x:n", "$defs": {"n": {"$id": "urn:x:n", "type": "number"}}}, 1, "1"),
        (DRAFT_2020, {"$ref": "#/$defs/a~1b%25", "$defs": {"a/b%": {"type": "number"}}}, 1, "1"),
        (DRAFT_2020, {"$dynamicAnchor": "t", "type": "array", "items": {"$dynamicRef": "#t"}}, [[]], [1]),
        (DRAFT_2020, {"$ref": DRAFT_7}, {"type": "string"}, {"type": 1}),
        (DRAFT_2019, {"$recursiveAnchor": True, "type": "array", "items": {"$recursiveRef": "#"}}, [[]], [1]),
        (DRAFT_7, {"items": [{}], "additionalItems": False}, [1], [1, 2]),
        (DRAFT_7, {"$ref": "#/definitions/n", "maximum": 0, "definitions": {"n": {"minimum": 1}}}, 1, 0),
        (DRAFT_7.replace("http", "https"), {"items": [{"type": "string"}]}, ["a", 1], [1]),
        (DRAFT_7.replace("http", "https")[:-1], {"dependencies": {"a": ["b"]}}, {"b": 1}, {"a": 1}),
        (DRAFT_4, {"minimum": 1, "exclusiveMinimum": True}, 2, 1),
        (DRAFT_4, {"id": "http://127.0.0.1:9/n.json", "type": "integer"}, 1, 1.5),
    ],
)
def test_the_verdict_is_that_of_the_spec(draft, schema, valid, invalid):
    schema = {"$schema": draft} | schema
    assert Schema(schema).violations(valid) == [] != Schema(schema).violations(invalid)
    saved(schema, "inner.json")
    records = [{"id": f"d{n}", "donnees": {"f": value}} for n, value in enumerate((valid, invalid), 1)]
    write("p.jsonl", "".join(json.dumps(record) + "\n" for record in records))
    rules = {"predictions": {"schema": saved({"properties": {"f": {"$ref": "inner.json"}}})}}
    report = evalregles.evaluate(gold({"f": "x"}, {"f": "x"}), "p.jsonl", rules)
    assert [error.id for error in report.errors if error.kind == "failed"] == ["d2"]


@pytest.mark.parametrize("root_id", [None, "https://example.invalid/a/root.json", "named/root.json"])
@pytest.mark.parametrize("own_id", [None, "https://other.invalid/b/line.json", "line"])
def test_a_reference_reaches_files_that_have_an_id(root_id, own_id):
    def with_id(name, schema):
        return schema | ({"$id": name} if name else {})

    saved({"$defs": {"n": {"type": "number"}}}, "my é/parts/an amount.json")
    saved(with_id(own_id, {"allOf": [{"$ref": "an%20amount.json#/$defs/n"}]}), "my é/parts/line.json")
    root = with_id(root_id, {"properties": {"total": {"$ref": "parts/line.json"}}})
    assert passes(saved(root, "my é/root.json"), RIGHT, WRONG) == [True, False]


def test_files_may_refer_to_each_other():
    saved({"properties": {"total": {"type": "number"}, "next": {"$ref": "s.json"}}}, "other.json")
    records = RIGHT | {"next": RIGHT}, RIGHT | {"next": WRONG}
    assert passes(saved({"$ref": "other.json"}), *records) == [True, False]


@pytest.mark.parametrize("keyword", ["$ref", "$dynamicRef", "$schema"])
def test_nothing_is_fetched(keyword):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        schema = saved({keyword: f"http://127.0.0.1:{server.getsockname()[1]}/s.json"})
        assert refusal(passes, schema, RIGHT).startswith("s.json: ")
        with pytest.raises(BlockingIOError):
            server.accept()


def test_messages_name_the_place_and_the_fix():
    assert "at `properties.a.type`" in refusal(passes, saved({"properties": {"a": {"type": "text"}}}), RIGHT)
    assert "none of the drafts" in refusal(passes, saved({"$schema": DRAFT_4.replace("4", "3")}), RIGHT)
    assert r"write \p{L}" in Schema({"pattern": r"^\w+$"}).violations("Léa")[0][1]
    closed = {"$id": "https://example.invalid/s", "properties": {"total": {}}, "additionalProperties": False}
    assert Schema(closed).violations({"totl": 1}) == [(("totl",), 'unknown key. Did you mean "total"?')]


@pytest.mark.parametrize("schema", [TOTAL, Invoice, {"name": "invoice", "schema": Invoice}])
def test_a_schema_from_python(schema):
    assert passes(schema, RIGHT, WRONG) == [True, False]
    reports = [report_under(schema, RIGHT, WRONG, jobs=jobs).to_dict() for jobs in (1, 2)]
    assert reports[0] == reports[1]
    assert "breaks the schema" in refusal(score, [WRONG], [RIGHT], {"gold": {"schema": schema}})


def test_a_table_by_type_mixes_paths_dicts_and_models():
    table = {"title": saved(TOTAL), "items": TOTAL, "parameters": Invoice}
    expected = [{"id": name, "type": name, "attendu": RIGHT} for name in [*table, "free"]]
    predicted = [{"id": record["id"], "donnees": WRONG} for record in expected]
    report = evalregles.evaluate(expected, predicted, {"predictions": {"schema": table}})
    assert {error.id for error in report.errors if error.kind == "failed"} == table.keys()
    assert table["parameters"] is Invoice


def test_a_schema_is_signed_by_its_content():
    def signed(schema):
        return report_under(schema, RIGHT).signature

    assert signed(Invoice) == signed(saved(Invoice.model_json_schema())) != signed(Line)
    root = {"properties": {"a": {"$ref": "a.json"}, "b": {"$ref": "../b.json"}}}
    signatures = []
    for folder, first, second in (("a", True, False), ("z", True, False), ("z", False, True)):
        saved(first, f"{folder}/a.json")
        saved(second, "b.json")
        signatures.append(signed(saved(root, f"{folder}/s.json")))
    assert signatures[0] == signatures[1] != signatures[2]


def test_what_is_no_schema_is_refused():
    assert "predictions.schema: int is not a pydantic model" in refusal(passes, int, RIGHT)
    assert "predictions.schema.a: not a valid" in refusal(passes, {"a": {"required": 1}}, RIGHT)
    Path("loop.json").symlink_to("loop.json")
    assert "loop.json" in refusal(passes, "loop.json", RIGHT)
    assert evalregles.evaluate(gold(RIGHT), predictions(RIGHT), {"gold": {"schema": {}}}).total.correct == 1


def test_a_report_is_never_written_over_a_schema_that_is_only_referred_to():
    write("name.json", '{"type": "string"}')
    rules = {"predictions": {"schema": write("s.json", '{"properties": {"a": {"$ref": "name.json"}}}')}}
    assert "name.json" in refusal(score([{"a": "x"}], [{"a": "x"}], rules).write, "name.json")
