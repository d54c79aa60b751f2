"""The words for what a schema refused. Nothing here can change the verdict."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from jsonschema import Draft202012Validator
from jsonschema_rs import ValidationError
from referencing import Registry, Resource
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from evalregles.base import jsonio
from evalregles.base.paths import KeyPath, inline_toml
from evalregles.base.problems import did_you_mean, shorten, some

# These need no other part of the schema, so jsonschema can word them.
PLAIN_KEYWORDS = frozenset(
    "type const minimum maximum exclusiveMinimum exclusiveMaximum minLength maxLength minItems maxItems "
    "minProperties maxProperties required".split()
)
ASCII_CLASSES = r". In a JSON Schema, \w and \d are ASCII only: write \p{L} for any letter"


class Wording:
    """`files` are the schemas by URI, and `mask` stands for the value in the validator's messages."""

    def __init__(self, files: Mapping[str, Any], mask: str) -> None:
        self._mask = mask
        self._files: Registry[Any] = Registry().with_resources(
            (uri, Resource.from_contents(file, DRAFT202012)) for uri, file in files.items()
        )

    def describe(self, error: ValidationError) -> Iterator[tuple[KeyPath, str]]:
        path, keyword = tuple(error.instance_path), error.kind.name
        shown = shorten(jsonio.show(error.instance), 80)
        if keyword in ("additionalProperties", "unevaluatedProperties"):
            known = self._schema_around(error).get("properties", {})
            listed = f" Known keys: {some(known, 30)}." if known and keyword == "additionalProperties" else ""
            for key in error.kind.value:
                yield (*path, key), "unknown key." + (did_you_mean(key, known) or listed)
        elif keyword == "enum":
            choices = list(map(str, error.kind.value))
            yield path, f"{shown} is not one of {some(choices)}.{did_you_mean(str(error.instance), choices)}"
        else:
            message = self._message(error, shown)
            examples = self._schema_around(error).get("examples")
            if examples and isinstance(examples, list):
                message += f". For example: {inline_toml(examples[0])}"
            yield path, shorten(message, 300) + "."

    def _message(self, error: ValidationError, shown: str) -> str:
        keyword = error.kind.name
        if keyword in PLAIN_KEYWORDS:
            setting = [error.kind.value] if keyword == "required" else error.kind.value
            for worded in Draft202012Validator({keyword: setting}).iter_errors(error.instance):
                return str(worded.message).replace(repr(error.instance), shown, 1)
        message = error.message.replace(self._mask, shown)
        if keyword == "pattern" and re.search(r"\\[wd]", error.kind.value) and not shown.isascii():
            return message + ASCII_CLASSES
        return message

    def _schema_around(self, error: ValidationError) -> dict[str, Any]:
        """The schema that holds the failed keyword. It only adds advice, so it may stay unfound."""
        uri, _, pointer = (error.absolute_keyword_location or "").partition("#")
        try:
            schema = self._files.resolver().lookup(f"{uri}#{pointer.rpartition('/')[0]}").contents
        except (Unresolvable, AttributeError, TypeError, ValueError):  # it may read a draft another way
            return {}
        return schema if isinstance(schema, dict) else {}
