"""The forms that a `schema` takes: bare, in a provider's wrapper, a model's class, or a table by type."""

from collections.abc import Mapping
from typing import Any

from evalregles.base.problems import EvalreglesError

JSON_TYPES = ("object", "array", "string", "number", "integer", "boolean", "null")
# Those that can constrain an object, apart from `type` and `$ref`.
KEYWORDS = frozenset(
    "properties required additionalProperties patternProperties unevaluatedProperties propertyNames "
    "minProperties maxProperties dependencies dependentRequired dependentSchemas "
    "allOf anyOf oneOf not if enum const".split()
)
# Where requests for a structured answer, and descriptions of tools, keep the schema or the next wrapper.
WRAPPER_KEYS = (
    "schema json_schema parameters input_schema inputSchema function format response_format "
    "response_schema responseSchema response_json_schema responseJsonSchema parameters_json_schema "
    "parametersJsonSchema toolSpec json tools functions function_declarations functionDeclarations"
).split()


def unwrapped(schema: Any, place: str) -> Any:
    while True:
        if isinstance(schema, list) and schema and all(isinstance(tool, dict) for tool in schema):
            if len(schema) > 1:
                raise EvalreglesError(f"{place}: it holds {len(schema)} schemas or tools. Keep only one.")
            schema = schema[0]
        elif isinstance(schema, dict) and (key := _wrapper_key(schema)):
            schema = schema[key]
        else:
            return schema


def is_table_by_type(setting: Any) -> bool:
    if not isinstance(setting, dict) or _constrains(setting):
        return False
    is_labelled = isinstance(setting.get("name"), str) or isinstance(setting.get("type"), str)
    return not (_wrapper_key(setting) and (is_labelled or len(setting) == 1))


def without_models(setting: Any, place: str) -> Any:
    """Each pydantic class gives way to its JSON Schema."""
    if isinstance(setting, Mapping):
        return {key: without_models(inner, place) for key, inner in setting.items()}
    if not isinstance(setting, type):
        return setting
    if not hasattr(setting, "model_json_schema"):
        raise EvalreglesError(
            f"{place}: {setting.__name__} is not a pydantic model. Give its JSON Schema as a dict."
        )
    try:
        return setting.model_json_schema()
    except Exception as error:
        cause = str(error).partition("\n")[0]
        raise EvalreglesError(f"{place}: {setting.__name__} has no JSON Schema: {cause}.") from error


def _constrains(table: dict[str, Any]) -> bool:
    """A text under a keyword's name is the path for a type of that name."""
    if "$ref" in table or "$dynamicRef" in table:
        return True
    if table.get("type") in JSON_TYPES or isinstance(table.get("type"), list):
        return True
    return any(not isinstance(table[key], str) for key in table.keys() & KEYWORDS)


def _wrapper_key(table: dict[str, Any]) -> str | None:
    if _constrains(table):
        return None
    return next((key for key in WRAPPER_KEYS if isinstance(table.get(key), dict | list)), None)
