"""What people and judges have ruled on pairs of values. It overrides the rules either way."""

from collections.abc import Callable, Hashable
from typing import Any

from evalregles.rules.decisions import fingerprint, value_key, without_indexes
from evalregles.rules.model import Decision, Rule


class RulingBook:
    """All the rulings, for one compiled set of rules."""

    def __init__(self, lines: list[Decision], judges: dict[str, Any]) -> None:
        self.judges = judges
        self.by_path: dict[str, list[Decision]] = {}
        for line in lines:
            if line.path:
                self.by_path.setdefault(line.path, []).append(line)
        self.document: str | None = None  # the id of the one being compared, which narrows some rulings
        self.met: set[int] = set()  # the numbers of the rulings whose pair has met


class Ruled:
    """The book as one type of document sees it."""

    def __init__(self, book: RulingBook, document_type: str | None) -> None:
        self.book, self._type, self._at = book, document_type, dict[str, Rulings]()

    def at(self, path: str, rule: Rule, as_null: Callable[[Any], Any]) -> "Rulings":
        if path not in self._at:
            asked, lines = (
                (None, fingerprint(self.book.judges, rule)),
                self.book.by_path.get(without_indexes(path), ()),
            )
            holding = [line for line in lines if line.type in (None, self._type) and line.asked in asked]
            self._at[path] = Rulings(holding, self.book, as_null)
        return self._at[path]


class Rulings:
    """Those of one path of one type."""

    def __init__(self, lines: list[Decision], book: RulingBook, as_null: Callable[[Any], Any]) -> None:
        self._book, self._as_null = book, as_null
        self._by_expected: dict[Hashable, dict[Hashable, list[Decision]]] = {}
        # A person's comes before a judge's, and a narrow one before a wide one.
        for line in sorted(
            lines, key=lambda line: (line.judge is not None, line.id is None, line.type is None)
        ):
            facing = self._by_expected.setdefault(self._key(line.expected), {})
            facing.setdefault(self._key(line.predicted), []).append(line)

    def __bool__(self) -> bool:
        return bool(self._by_expected)

    def names(self, expected: Any) -> bool:
        return self._key(expected) in self._by_expected

    def find(self, expected: Any, predicted: Any) -> Decision | None:
        """The ruling that holds on two values as written."""
        if (facing := self._by_expected.get(self._key(expected))) is None:
            return None
        lines = [
            line for line in facing.get(self._key(predicted), ()) if line.id in (None, self._book.document)
        ]
        self._book.met.update(line.number for line in lines)
        return lines[0] if lines else None

    def verdict(self, expected: Any, predicted: Any) -> str | None:
        """`same`, `different`, or None where nobody has ruled."""
        ruling = self.find(expected, predicted)
        return ruling.verdict if ruling else None

    def _key(self, value: Any) -> Hashable:
        return value_key(self._as_null(value))


NO_RULINGS = Rulings([], RulingBook([], {}), lambda value: value)
