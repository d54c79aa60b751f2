"""Resolved rules compiled once, for the scorer, the audit and `explain` alike."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from evalregles.base import jsonio
from evalregles.comparing.place import Place
from evalregles.comparing.verdict import is_right
from evalregles.rules.model import Declaration, FieldPath, Rules
from evalregles.rules.resolve import refuse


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


class Ruleset:
    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self._document = Place(rules.document, rules.builder)
        self._types = {name: Place(rule, rules.builder) for name, rule in rules.types.items()}

    def place(self, kind: str | None, path: FieldPath = ()) -> Place:
        place = self._types.get(kind or "", self._document)
        for name in path:
            place = place.fields[name]
        return place

    def failed_examples(self) -> Iterator[FailedExample]:
        """Examples run where they are written, unless a later file has replaced them."""
        for found in self.rules.declarations:
            place = self.place(found.type, found.path)
            for key in ("equal", "different"):
                if place.rule.origins.get(key) == found.origin.at(key):
                    for number, pair in enumerate(found.table[key]):
                        if is_right(place, *pair) != (key == "equal"):
                            yield FailedExample(found, key, number, pair)

    def check_examples(self) -> None:
        refuse(list(map(str, self.failed_examples())))
