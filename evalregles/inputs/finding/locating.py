"""From a record to its values: along the paths that the rules give, and through raw answers."""

from collections.abc import Container
from typing import Any

from evalregles.base.paths import KeyPath
from evalregles.inputs.finding.answers import Broken, final_answer, joined_parts
from evalregles.inputs.finding.layout import ABSENT, Layout, inside, pick
from evalregles.inputs.finding.repair import repaired
from evalregles.inputs.reading.lines import Unreadable


class Locator:
    def __init__(self, layout: Layout, lists: Container[int] | None = None) -> None:
        """`lists` are the records whose gold is a list. It is None for the gold itself."""
        self.layout, self.lists = layout, lists
        self.repaired: set[int] = set()

    def values(self, records: list[Any]) -> list[Any]:
        """For each record: what it holds, ABSENT, or an `Unreadable`."""
        found = self._at(records, self.layout.values)
        for path in self.layout.fallbacks:
            lacking = [n for n, values in enumerate(found) if values is ABSENT or values is None]
            kept = set(lacking)
            others = self._at([record if n in kept else None for n, record in enumerate(records)], path)
            for n in lacking:
                found[n] = found[n] if others[n] is ABSENT else others[n]
        return found

    def _at(self, records: list[Any], path: KeyPath) -> list[Any]:
        if not self.layout.settings.decodes:
            return pick(records, path)
        return [self._through_texts(n, record, path) for n, record in enumerate(records)]

    def _through_texts(self, number: int, value: Any, path: KeyPath) -> Any:
        """The path may go on inside a raw answer. One that names a part of an answer gets all its parts."""
        names_a_part = len(path) > 1 and path[-1] == "text" and isinstance(path[-2], int)
        for depth, key in enumerate(path):
            if names_a_part and depth == len(path) - 2 and (text := joined_parts(value)):
                value = text
                break
            if type(value) is not dict and not (type(value) is list and isinstance(key, int)):
                value = self._answer(number, value, isinstance(key, int))
                if isinstance(value, Unreadable):
                    return value
            value = inside(value, key)
        return self._answer(number, value, None if self.lists is None else number in self.lists)

    def _answer(self, number: int, value: Any, wants_list: bool | None) -> Any:
        text = value if type(value) is str else joined_parts(value)
        if text is None:
            return value
        answer = final_answer(text, wants_list)
        # Texts, or objects with a `text`, may be the items of a list rather than the parts of an answer.
        if (
            type(value) is list
            and wants_list is not False
            and not text.lstrip().startswith(("[", "{", "`", "<"))
        ):
            return answer if type(answer) is list and dict in map(type, answer) else value
        if not isinstance(answer, Broken):
            return answer
        if not self.layout.settings.repair:
            return Unreadable(answer.cause)
        self.repaired.add(number)
        return repaired(answer)
