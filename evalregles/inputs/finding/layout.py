"""Where things sit in the records of one input."""

import re
from functools import cache
from operator import itemgetter
from typing import Any

from msgspec import Struct, structs

from evalregles.base.paths import KeyPath, key_path
from evalregles.base.text import label, labels
from evalregles.inputs.reading.lines import ENVELOPE, Unreadable
from evalregles.inputs.reading.store import Store
from evalregles.rules.inputs import InputSettings, Location

GOLD_KEY, PREDICTION_KEY = "attendu", "donnees"
ABSENT: Any = Unreadable("absent")

_pattern = cache(re.compile)


class Layout(Struct, frozen=True):
    id: KeyPath | None
    type: KeyPath | None
    values: KeyPath
    confidence: KeyPath | None
    enveloped: bool
    """Whether the file gives the ids, so that each record sits under `ENVELOPE`."""
    settings: InputSettings
    fallbacks: list[KeyPath] = []
    """Where the values sit when they are absent or null at `values`."""
    extras: dict[str, list[KeyPath]] = {}
    """Where each tag or tracked number may sit."""
    is_row: bool = False
    """Whether records have every column, so that a null may stand for a key that was never given."""
    decimal: str | None = None
    """In a table whose cells have no type: its decimal mark, then the other one if its numbers use that."""
    columns: dict[str, str] = {}
    """The columns whose header is another spelling of a field's name."""
    foreign_columns: dict[str | None, list[str]] = {}
    """By type, the columns of a table that belong to other types."""

    def written(self, path: KeyPath | None) -> KeyPath:
        """A path as the rules would have it."""
        return (path or ())[self.enveloped :]

    def with_source(self, name: str) -> "Layout":
        """The same, with the document's text as one more of its `extras`."""
        if (key := self.settings.source_key) is None:
            return self
        paths = [(ENVELOPE,) * self.enveloped + key_path_of(spelling) for spelling in spellings(key)]
        return structs.replace(self, extras=self.extras | {name: paths})

    def where_values_are(self) -> str:
        return " or ".join(f"`{key_path(self.written(path))}`" for path in (self.values, *self.fallbacks))

    @property
    def cell_mark(self) -> str | None:
        """Set when the values are a row's cells, and not JSON inside one of them."""
        return None if self.values else self.decimal

    def clean_ids(self, column: list[Any]) -> list[str | None]:
        return labels(column) if self.settings.id_pattern is None else list(map(self.clean_id, column))

    def clean_id(self, raw: object) -> str | None:
        """`1`, `1.0` and `" 1"` are one id. None when there is none, and "" when `id_pattern` skips it."""
        text = label(raw)
        if text is None or self.settings.id_pattern is None:
            return text
        match = _pattern(self.settings.id_pattern).fullmatch(text)
        return (match[match.re.groups] or "") if match else ""


class Input(Struct):
    """One file, folder or set of records, opened."""

    store: Store
    layout: Layout
    filled: dict[str | None, set[str]]
    """In a table, the columns that each type fills."""


def key_path_of(location: Location) -> KeyPath:
    return (location,) if isinstance(location, str) else tuple(location)


def spellings(location: Location) -> list[Location]:
    """`meta.lang` is a key, or else a path."""
    return [location, [*location.split(".")]] if isinstance(location, str) and "." in location else [location]


def pick(records: list[Any], path: KeyPath | None) -> list[Any]:
    """What each record holds at a path, or ABSENT."""
    if path is None:
        return [ABSENT] * len(records)
    for key in path:
        try:
            if isinstance(key, int):
                raise TypeError  # a text can be indexed too
            records = list(map(itemgetter(key), records))
        except (TypeError, KeyError):
            records = [inside(record, key) for record in records]
    return records


def inside(value: Any, key: str | int) -> Any:
    if isinstance(key, int):
        return value[key] if type(value) is list and -len(value) <= key < len(value) else ABSENT
    return value.get(key, ABSENT) if type(value) is dict else ABSENT
