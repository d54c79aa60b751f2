"""Resolved rules compiled once, for the scorer, the audit and `explain` alike."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from evalregles.base import jsonio
from evalregles.comparing.compiled import NO_SHAPE, CompiledRule
from evalregles.comparing.gain import is_right
from evalregles.comparing.rulings import Ruled, RulingBook
from evalregles.comparing.shape import Shape
from evalregles.rules.aliases import TwoSpellings, without_aliases
from evalregles.rules.model import Declaration, FieldPath, Rules
from evalregles.rules.resolve import refuse

Shapes = Mapping[str | None, Shape]
"""By type of document."""


class FailedExample(NamedTuple):
    declaration: Declaration
    key: str
    number: int
    pair: list[Any]

    def __str__(self) -> str:
        first, second = map(jsonio.show, self.pair)
        outcome = "differ" if self.key == "equal" else "are equal"
        where = self.declaration.origin.at(self.key, self.number)
        return f"{where}: {first} and {second} {outcome} under this rule. `evalregles explain` shows why."


def _is_equal(rule: CompiledRule, pair: list[Any]) -> bool:
    try:
        return is_right(rule, *without_aliases(rule.settings, pair))
    except TwoSpellings:
        return False


class Ruleset:
    """Without the gold's shapes, the keys in play are those of each expected value."""

    def __init__(self, rules: Rules, shapes: Shapes | None = None, with_rulings: bool = False) -> None:
        self.book = RulingBook(rules.decisions.standing if with_rulings else [], rules.judges)
        self.rules, self.shapes = rules, shapes or {}
        self._scores_omitted = shapes is not None and rules.gold.omitted == "null"
        self._roots: dict[str | None, CompiledRule] = {}

    def rule(self, document_type: str | None, path: FieldPath = ()) -> CompiledRule:
        if document_type not in self._roots:
            settings, shape = self.rules.of_type(document_type), self.shapes.get(document_type, NO_SHAPE)
            ruled = Ruled(self.book, document_type) if self.book.by_path else None
            self._roots[document_type] = CompiledRule(
                settings, self.rules.builder, (), shape, self._scores_omitted, ruled=ruled
            )
        return self._roots[document_type].at(path)

    def field(self, document_type: str | None, name: str) -> CompiledRule:
        """A record that is a map is one field."""
        root = self.rule(document_type)
        return root if root.is_map else root.fields[name]

    def failed_examples(self) -> Iterator[FailedExample]:
        """Examples run where they are written, unless a later file has replaced them."""
        for declaration in self.rules.declarations:
            settings = self.rules.declared(declaration)
            for key in ("equal", "different"):
                if settings.origins.get(key) == declaration.origin.at(key):
                    rule = CompiledRule(settings, self.rules.builder, declaration.path)
                    for number, pair in enumerate(declaration.table[key]):
                        if _is_equal(rule, pair) != (key == "equal"):
                            yield FailedExample(declaration, key, number, pair)

    def check_examples(self) -> None:
        refuse(list(map(str, self.failed_examples())))
