"""Resolved rules: every chain built, every inherited setting filled in."""

from collections.abc import Iterator
from typing import Any, Literal

from msgspec import Struct, structs

from evalregles.base.paths import KeyPath, key_path
from evalregles.rules.inputs import InputSettings
from evalregles.steps.chain import Builder, Step
from evalregles.steps.matchers import MatcherUse

INHERITED = (
    "normalise",
    "mode",
    "extra",
    "nulls",
    "tolerance",
    "similarity",
    "threshold",
    "accept",
    "rows",
    "judge",
    "question",
)
NOT_INHERITED = (
    "keys",
    "map",
    "pair_by",
    "unique",
    "split",
    "as_list",
    "aliases",
    "ignore",
    "weight",
    "minimum",
    "reason",
    "equal",
    "different",
    "waive",
)

ANY = "$any"
EVERY_KEY = "*"  # stands for the keys of a map

FieldPath = tuple[str, ...]
Measure = Literal["accuracy", "f1", "score"]
Loss = Literal[
    "digits",
    "sign",
    "unit",
    "negation",
    "letters",
    "words",
    "order",
    "repeats",
    "merged",
    "nulls",
    "left_out",
    "near",
]
SEVERE_LOSSES = ("digits", "sign", "unit", "negation")
EVERY_LOSS = "blind"


def has_alternatives(value: dict[str, Any]) -> bool:
    return len(value) == 1 and type(value.get(ANY)) is list and bool(value[ANY])


def table_path(document_type: str | None, path: FieldPath) -> tuple[str, ...]:
    """Where the rule of a field is written."""
    keys = tuple(key for name in path for key in ("fields", name))
    if document_type:
        return "types", document_type, *keys
    return keys or ("document",)


class Origin(Struct, frozen=True):
    """Where something is written."""

    file: str
    path: KeyPath = ()
    extended: bool = False

    def at(self, *keys: str | int) -> "Origin":
        return Origin(self.file, (*self.path, *keys), self.extended)

    def __str__(self) -> str:
        return f"{self.file}: {key_path(self.path)}" if self.path else self.file


class Rule(Struct, frozen=True):
    """How a record or a field is compared. Apart from the last two, these are the keys of its table."""

    normalise: tuple[Step, ...] = ()
    mode: str = "set"
    keys: list[str] | None = None
    map: bool | None = None
    """None leaves it to what the gold shows."""
    pair_by: list[str] = []
    extra: str = "ignore"
    unique: bool = False
    nulls: list[Any] = []
    split: str | None = None
    ignore: bool = False
    tolerance: dict[str, float] = {}
    similarity: str | None = None
    threshold: float | None = None
    accept: tuple[MatcherUse, ...] = ()
    as_list: bool = False
    rows: str = "ordered"
    aliases: list[str] = []
    judge: str | None = None
    question: str | None = None
    weight: float = 1
    minimum: float | None = None
    reason: str | None = None
    equal: list[list[Any]] = []
    different: list[list[Any]] = []
    waive: list[str] = []
    fields: dict[str, "Rule"] = {}
    """The rules that are declared inside this one."""
    origins: dict[str, Origin] = {}
    """Where each key is set. A default has no entry."""

    def handed_down(self, **changes: Any) -> "Rule":
        """The rule of a field inside this one."""
        origins = {key: origin for key, origin in self.origins.items() if key in INHERITED}
        settings = {key: getattr(self, key) for key in INHERITED}
        return Rule(**settings | changes | {"origins": origins | changes.get("origins", {})})

    def field(self, name: str) -> "Rule":
        return self.fields.get(name) or self.handed_down()

    def walk(self, path: FieldPath = ()) -> Iterator[tuple[FieldPath, "Rule"]]:
        """This rule and those declared inside it."""
        yield path, self
        for name, rule in sorted(self.fields.items()):
            yield from rule.walk((*path, name))

    def changed(self, path: FieldPath, **changes: Any) -> "Rule":
        if path:
            changes = {"fields": self.fields | {path[0]: self.field(path[0]).changed(path[1:], **changes)}}
        return structs.replace(self, **changes)


class Declaration(Struct, frozen=True):
    """One table of a rules file. `type` is None for one that applies to every type."""

    type: str | None
    path: FieldPath
    table: dict[str, Any]
    origin: Origin


class RuleFile(Struct, frozen=True):
    """A file as parsed, with the schemas it names: all that a worker needs to resolve the rules again."""

    name: str
    table: dict[str, Any]
    schemas: dict[str, dict[str, Any]]
    hash: str
    synonym_files: list[str]


class Decision(Struct, gc=False):
    """One line: a ruling if it has a `path`, a correction if it has a `place`."""

    number: int
    file: str
    line: int
    expected: Any
    predicted: Any = None
    verdict: Literal["same", "different"] | None = None
    corrected: Any = None
    path: str | None = None
    place: str | None = None
    type: str | None = None
    id: str | None = None
    by: str | None = None
    reason: str | None = None
    date: str | None = None
    judge: str | None = None
    asked: str | None = None

    @property
    def where(self) -> str:
        return f"{self.file}, line {self.line}"


class Decisions(Struct, frozen=True):
    """What all the files of decisions hold, the judges' included."""

    files: list[str] = []
    hash: str = ""
    standing: list[Decision] = []
    """The lines that no later one replaces."""


class Rules(Struct, frozen=True):
    """A rules file, resolved."""

    files: list[RuleFile]
    """The file given comes last, after those it extends."""
    document: Rule
    """The rule of a record whose type has none in `types`."""
    types: dict[str, Rule]
    gold: InputSettings
    predictions: InputSettings
    policy: dict[str, Any]
    declarations: list[Declaration]
    builder: Builder
    measure: Measure
    judges: dict[str, dict[str, Any]]
    decisions: Decisions

    def of_type(self, name: str | None) -> Rule:
        return self.types.get(name or "", self.document)

    def at(self, document_type: str | None, path: FieldPath) -> Rule:
        rule = self.of_type(document_type)
        for name in path:
            rule = rule.field(name)
        return rule

    def declared(self, declaration: Declaration) -> Rule:
        return self.at(declaration.type, declaration.path)

    def schema_files(self, path: str) -> dict[str, Any]:
        return next(file.schemas[path] for file in self.files if path in file.schemas)

    def all(self) -> Iterator[Rule]:
        return (rule for root in (self.document, *self.types.values()) for _, rule in root.walk())
