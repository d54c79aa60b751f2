"""JSON Schema. jsonschema-rs alone decides, since it reads patterns and mixed drafts as the spec asks."""

import re
from collections.abc import Callable, Mapping
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

import jsonschema_rs

from evalregles.base import jsonio, resources
from evalregles.base.paths import KeyPath

if TYPE_CHECKING:
    from evalregles.base.violations import Wording

Violation = tuple[KeyPath, str]
NO_FILE = "file:///schema.json"
THE_VALUE = "\0"  # stands for the value in the validator's messages, which would quote all of it


def validator_of(schema: Any, uri: str, read: Callable[[str], Any]) -> jsonschema_rs.Validator:
    """`read` gives what a `$ref` points to. It replaces the library's own retriever, which fetches."""
    return jsonschema_rs.validator_for(
        schema, validate_formats=False, base_uri=uri, retriever=read, mask=THE_VALUE
    )


class Schema:
    """`files` holds, by URI, all that `$ref` may reach. Nothing is ever fetched."""

    def __init__(self, schema: Any, files: Mapping[str, Any] | None = None, uri: str = NO_FILE) -> None:
        self.schema, self.files = schema, {uri: schema, **(files or {})}
        self._validator = validator_of(schema, uri, self.files.__getitem__)

    def violations(self, value: object) -> list[Violation]:
        try:
            errors = self._errors(value)
        except (ValueError, RecursionError):
            return [((), "it is nested too deeply to be checked.")]
        return [violation for error in errors for violation in self._wording.describe(error)]

    def suspects(self, values: list[Any]) -> list[int]:
        """The positions whose `violations` are worth asking for."""
        passes = self._validator.is_valid
        try:
            if all(map(passes, values)):
                return []
            return [index for index, value in enumerate(values) if not passes(value)]
        except ValueError:
            return list(range(len(values)))

    def doubtful_keys(self, value: dict[str, Any]) -> set[str]:
        """The keys under which something seems wrong."""
        try:
            return {str(e.instance_path[0]) for e in self._errors(value) if e.instance_path} & value.keys()
        except (ValueError, RecursionError):
            return set()

    def _errors(self, value: object) -> list[jsonschema_rs.ValidationError]:
        try:
            return [] if self._validator.is_valid(value) else list(self._validator.iter_errors(value))
        except ValueError:  # a lone surrogate, or a type that only Python has
            return list(self._validator.iter_errors(_plain_json(value)))

    @cached_property
    def _wording(self) -> "Wording":
        from evalregles.base.violations import Wording

        return Wording(self.files, THE_VALUE)


@cache
def packaged(name: str) -> Schema:
    return Schema(jsonio.loads((resources.folder("schemas") / f"{name}.schema.json").read_bytes()))


def _plain_json(value: object) -> Any:
    return jsonio.loads(re.sub("[\ud800-\udfff]", "\ufffd", jsonio.show(value)))
