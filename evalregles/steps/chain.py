"""Steps built with their options, and chains that run them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from operator import eq
from typing import Any, NamedTuple

from evalregles.base import jsonio
from evalregles.base.paths import inline_toml
from evalregles.base.problems import shorten
from evalregles.base.validation import Schema, Violation
from evalregles.hooks.api import Judge, Matcher, Normaliser, Similarity
from evalregles.hooks.registry import Installed
from evalregles.steps.text_columns import equal_texts, text_keys, text_stand_ins, texts
from evalregles.steps.values import to_comparable

REMEMBERED_TEXTS = 20_000
REMEMBERED_LENGTH = 100

WithOptions = Normaliser | Matcher | Judge


class Step:
    """One use of a normaliser in a chain. Two uses are two steps, even with the same options."""

    def __init__(
        self, installed: Installed[Normaliser], options: Mapping[str, Any], function: Callable[[Any], Any]
    ) -> None:
        self.installed, self.options, self.function = installed, options, function
        self.name = installed.plugin.name
        self.takes = AcceptedTypes(installed.plugin.accepts)

    def read(self, value: Any) -> Any:
        """The step's result, or None when it skips the value or cannot read it."""
        if not self.takes[type(value)]:
            return None
        try:
            result = self.function(value)
            if type(result) is not str:
                hash(result)
        except (Exception, SystemExit) as error:
            raise self.installed.failure(error, f"on {shorten(repr(value), 60)}") from error
        return result

    def without_optional(self, text: str) -> str:
        try:
            return self._strip(text)
        except Exception as error:
            raise self.installed.failure(error, f"on {shorten(repr(text), 60)}") from error

    @cached_property
    def _strip(self) -> Callable[[str], str]:
        optional = self.installed.plugin.optional
        return optional(**self.options) if optional else str

    def written(self) -> str | dict[str, Any]:
        return {"use": self.name, **dict(sorted(self.options.items()))} if self.options else self.name

    def __str__(self) -> str:
        return inline_toml(self.written()) if self.options else self.name


class AcceptedTypes(dict[type, bool]):
    def __init__(self, accepts: tuple[type, ...]) -> None:
        self.accepts = tuple(accepts)

    def __missing__(self, kind: type) -> bool:
        # To Python a boolean is an integer; to a step that asks for integers it is not.
        others = tuple(accepted for accepted in self.accepts if not (kind is bool and accepted is int))
        self[kind] = issubclass(kind, others)
        return self[kind]


class StepResult(NamedTuple):
    step: Step
    value: Any
    unread: bool
    """The step took the value, but could not read it."""


class _Remembered(dict[str, Any]):
    def __init__(self, function: Callable[[str], Any]) -> None:
        self.function = function

    def __missing__(self, text: str) -> Any:
        result = self.function(text)
        if len(text) <= REMEMBERED_LENGTH:
            if len(self) >= REMEMBERED_TEXTS:
                self.clear()
            self[text] = result
        return result


class Chain:
    """`apply` normalises any scalar. `apply_to_text` does the same for a text, sooner."""

    def __init__(self, steps: Sequence[Step]) -> None:
        self.steps = tuple(steps)
        self.keeps_numbers = not any(step.takes[int] or step.takes[float] for step in steps)
        # `text` cannot fail, and takes less time than remembering its result would.
        self.is_only_text = [step.name for step in steps] == ["text"]
        self.apply_to_text = steps[0].function if self.is_only_text else _Remembered(self.apply).__getitem__

    def apply_to_texts(self, values: list[str]) -> list[Any]:
        return texts(values) if self.is_only_text else list(map(self.apply_to_text, values))

    def keys_of_texts(self, values: list[str]) -> list[Any]:
        """Two texts that get one key are equal once normalised. The converse may not hold."""
        return text_keys(values) if self.is_only_text else self.apply_to_texts(values)

    def stand_ins_of_texts(self, values: list[str]) -> list[Any]:
        """Equal exactly when the texts are once normalised, and blank when they are."""
        return text_stand_ins(values) if self.is_only_text else self.apply_to_texts(values)

    def equal_texts(self, first: list[str], second: list[str]) -> list[bool]:
        """Pair by pair, whether they are equal once normalised."""
        if self.is_only_text:
            return equal_texts(first, second)
        return list(map(eq, self.apply_to_texts(first), self.apply_to_texts(second)))

    def apply(self, value: Any) -> Any:
        if self.keeps_numbers and type(value) in (int, float):
            return value
        for step in self.steps:
            if (result := step.read(value)) is not None:
                value = result
        return value if type(value) is str else to_comparable(value)

    def trace(self, value: Any) -> list[StepResult]:
        results = []
        for step in self.steps:
            result = step.read(value)
            unread, value = result is None and step.takes[type(value)], value if result is None else result
            results.append(StepResult(step, value, unread))
        return results


class BadOptions(Exception):
    def __init__(self, violations: list[Violation]) -> None:
        self.violations = violations


class Builder:
    """Builds each step once for given options, and shares one memory between chains that are alike."""

    def __init__(self) -> None:
        self._functions: dict[object, Callable[[Any], Any]] = {}
        self._measures: dict[str, Callable[[str, str], float]] = {}
        self._chains: dict[tuple[int, ...], Chain] = {}

    def step(
        self, installed: Installed[Normaliser], options: Mapping[str, Any], before: Sequence[Step] = ()
    ) -> Step:
        plugin = installed.plugin
        context = tuple(map(str, before)) if plugin.sees_chain else ()
        key = plugin.name, jsonio.canonical(options), context
        if key not in self._functions:
            self._functions[key] = build(installed, options, before)
        return Step(installed, options, self._functions[key])

    def chain(self, steps: Sequence[Step]) -> Chain:
        key = tuple(id(step.function) for step in steps) + tuple(id(step.installed) for step in steps)
        if key not in self._chains:
            self._chains[key] = Chain(steps)
        return self._chains[key]

    def measure(self, installed: Installed[Similarity]) -> Callable[[str, str], float]:
        if installed.plugin.name not in self._measures:
            self._measures[installed.plugin.name] = installed.plugin.build()
        return self._measures[installed.plugin.name]


def option_names(plugin: WithOptions) -> list[str]:
    return list(
        dict.fromkeys(name for schema in _option_schemas(plugin) for name in schema.get("properties", ()))
    )


def needs_options(plugin: WithOptions) -> bool:
    return any(schema.get("required") for schema in _option_schemas(plugin))


def option_violations(plugin: WithOptions, options: Mapping[str, Any]) -> list[Violation]:
    for schema in _option_schemas(plugin):
        if violations := _schema(jsonio.canonical(schema)).violations(dict(options)):
            return violations
    return []


def _option_schemas(plugin: WithOptions) -> Iterator[Mapping[str, Any]]:
    if plugin.options is not None:
        yield plugin.options
    # A schema that leaves other keys open must not let a misspelt one through to `build`.
    if plugin.options is None or plugin.options.get("additionalProperties") is not False:
        yield _schema_of_parameters(plugin)


def build(
    installed: Installed[Any], options: Mapping[str, Any], before: Sequence[Step] = ()
) -> Callable[..., Any]:
    """The function of a step or of a matcher. Raises BadOptions."""
    plugin = installed.plugin

    def earlier_steps(value: Any) -> Any:
        return Chain(before).trace(value)[-1].value if before else value

    try:
        violations = option_violations(plugin, options)
        if not violations:
            function: Callable[..., Any] = plugin.build(*[earlier_steps] * _sees_chain(plugin), **options)
            if not callable(function):
                raise TypeError("`build` must return a function")
            return function
    except ValueError as error:
        violations = [((), f"{str(error).rstrip('.')} (package {installed.package.name}).")]
    except (Exception, SystemExit) as error:
        violations = [((), str(installed.failure(error, "to start")))]
    raise BadOptions(violations)


def _schema_of_parameters(plugin: WithOptions) -> dict[str, Any]:
    from inspect import signature

    parameters = list(signature(plugin.build).parameters.values())[_sees_chain(plugin) :]
    named = [p for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]
    return {
        "properties": {p.name: {} for p in named},
        "required": [p.name for p in named if p.default is p.empty],
        "additionalProperties": any(p.kind is p.VAR_KEYWORD for p in parameters),
    }


def _sees_chain(plugin: WithOptions) -> bool:
    return isinstance(plugin, Normaliser) and plugin.sees_chain


@cache
def _schema(text: str) -> Schema:
    return Schema(jsonio.loads(text))
