"""JSON Schema. jsonschema-rs passes valid data quickly; jsonschema decides on the rest, and says why."""

import re
from collections.abc import Iterator, Mapping
from functools import cache, cached_property
from typing import Any

import jsonschema_rs

from evalregles.base import jsonio, resources
from evalregles.base.paths import KeyPath, inline_toml
from evalregles.base.problems import did_you_mean, shorten, some

Violation = tuple[KeyPath, str]


class Schema:
    """`files` holds, by URI, all that `$ref` may reach. Nothing is ever fetched."""

    def __init__(self, schema: Any, files: Mapping[str, Any] | None = None) -> None:
        self.schema, self.files = schema, files or {}
        registry = jsonschema_rs.Registry(list(self.files.items())) if self.files else None
        self._quick = jsonschema_rs.validator_for(
            schema, validate_formats=False, registry=registry, offline=True
        )
        self._passes = self._quick.is_valid

    def violations(self, value: object) -> list[Violation]:
        try:
            if self._passes(value):
                return []
        except ValueError:  # a lone surrogate, or a type that only Python has
            pass
        try:
            return [found for error in self._authority.iter_errors(value) for found in _describe(error)]
        except (re.error, RecursionError):  # a pattern that only ECMAScript has, or a very deep value
            return [(tuple(e.instance_path), shorten(e.message, 300)) for e in self._quick.iter_errors(value)]

    def suspects(self, values: list[Any]) -> list[int]:
        """The positions whose `violations` are worth asking for."""
        try:
            if all(map(self._passes, values)):
                return []
            return [index for index, value in enumerate(values) if not self._passes(value)]
        except ValueError:
            return list(range(len(values)))

    def doubtful_keys(self, value: dict[str, Any]) -> set[str]:
        """The keys under which something seems wrong."""
        try:
            return {str(e.instance_path[0]) for e in self._quick.iter_errors(value) if e.instance_path}
        except ValueError:
            return set()

    @cached_property
    def _authority(self) -> Any:
        from jsonschema import Draft202012Validator, validators
        from referencing import Registry
        from referencing.jsonschema import DRAFT202012, specification_with

        draft = validators.validator_for(self.schema, default=Draft202012Validator)
        dialect = specification_with(draft.META_SCHEMA["$schema"], default=DRAFT202012)
        # A `$schema` key would bring the stock validator back, and its binary `multipleOf`.
        registry: Any = Registry().with_resources(
            (uri, dialect.create_resource(_without_dialect(file))) for uri, file in self.files.items()
        )
        exact = validators.extend(draft, {"multipleOf": _multiple_of})  # type: ignore[no-untyped-call]
        return exact(_without_dialect(self.schema), registry=registry)


@cache
def packaged(name: str) -> Schema:
    return Schema(jsonio.loads((resources.folder("schemas") / f"{name}.schema.json").read_bytes()))


def _without_dialect(schema: Any) -> Any:
    return {k: v for k, v in schema.items() if k != "$schema"} if isinstance(schema, dict) else schema


def _multiple_of(validator: Any, step: float, value: Any, schema: object) -> Iterator[Exception]:
    from fractions import Fraction

    from jsonschema import ValidationError

    if validator.is_type(value, "number") and Fraction(repr(value)) % Fraction(repr(step)):
        yield ValidationError(f"{value} is not a multiple of {step}")


def _describe(error: Any) -> Iterator[Violation]:
    path = tuple(error.absolute_path)
    if error.validator == "additionalProperties" and "patternProperties" not in error.schema:
        known = error.schema.get("properties", {})
        for key in error.instance:
            if key not in known:
                advice = did_you_mean(str(key), known) or f" Known keys: {some(known, 30)}."
                yield (*path, key), "unknown key." + advice
    elif error.validator == "enum":
        choices = [str(choice) for choice in error.validator_value]
        advice = did_you_mean(str(error.instance), choices)
        yield path, f"{shorten(jsonio.show(error.instance), 80)} is not one of {some(choices)}.{advice}"
    else:
        message = error.message.replace(repr(error.instance), shorten(jsonio.show(error.instance), 80))
        examples = error.schema.get("examples") if isinstance(error.schema, dict) else None
        if examples:
            message += f". For example: {inline_toml(examples[0])}"
        yield path, shorten(message, 300) + "."
