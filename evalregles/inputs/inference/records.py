"""A layout, from the rules and from what the records show while they are read."""

import re
from collections.abc import Callable, Mapping, Set
from contextlib import ExitStack
from typing import Any

from evalregles.base.language import say
from evalregles.base.paths import KeyPath
from evalregles.base.text import label
from evalregles.hooks.api import Record
from evalregles.inputs.finding.answers import is_json_text
from evalregles.inputs.finding.cells import OTHER_MARK, container
from evalregles.inputs.finding.layout import GOLD_KEY, PREDICTION_KEY, Input, Layout, key_path_of, spellings
from evalregles.inputs.reading.file import STANDARD_INPUT
from evalregles.inputs.reading.lines import ENVELOPE
from evalregles.inputs.reading.opening import open_store
from evalregles.inputs.reading.store import RecordKind, Store
from evalregles.rules.inputs import InputSettings, Location

# `12,5` can only be a decimal, but `1,250` may be a thousand.
CLEAR_DECIMAL = r"-?(?:0|[1-9][\d \xa0\u202f]*)([.,])(?:\d\d?|\d{4,})|-?0([.,])\d+"
DOTTED = r"-?[1-9]\d{0,2}\.\d{3}"


def open_input(
    data: Any,
    name: str,
    settings: InputSettings,
    values_key: str,
    policy: Mapping[str, Any],
    files: ExitStack,
    known_keys: Callable[[], Set[str]] = set,
) -> Input:
    """`values_key` is where this side's records usually have their values."""
    survey = RecordSurvey(settings, values_key)
    store = open_store(data, name, settings, policy, survey.watch, files, known_keys)
    store.is_on_disk = isinstance(data, str) and data != STANDARD_INPUT
    layout = survey.layout(store)
    return Input(store, layout, survey.filled if layout.values == survey.usual_values(store) else {})


class RecordSurvey:
    """Watches the records of one input as they are read, and then gives its layout."""

    def __init__(self, settings: InputSettings, values_key: str) -> None:
        self.settings, self.values_key = settings, values_key
        self.file_gives_ids = self.file_gives_types = self.records_have_ids = False
        self.is_wrapped = False  # whole records are often saved as files or rows
        self.decimal_marks: set[str] = set()
        self.doubtful_column: str | None = None
        self.filled: dict[str | None, set[str]] = {}

    def watch(self, record: Record, kind: RecordKind) -> None:
        self.file_gives_ids |= record.id is not None
        self.file_gives_types |= record.type is not None
        if (kind is RecordKind.RECORD and not self.file_gives_ids) or type(record.data) is not dict:
            return
        self.records_have_ids |= "id" in record.data
        if self.settings.values is None:
            self._note_wrapping(record.data, kind)
        if record.id is None:
            self._note_row(record.data, kind)
        if kind is RecordKind.ROW_OF_CELLS:
            self._note_decimals(record.data)

    def usual_values(self, store: Store) -> tuple[str, ...]:
        is_bare = (store.kind is not RecordKind.RECORD or self.file_gives_ids) and not self.is_wrapped
        return () if is_bare else (self.values_key,)

    def layout(self, store: Store) -> Layout:
        settings = self.settings
        envelope = (ENVELOPE,) if self.file_gives_ids else ()

        def inside(location: Location | None, default: KeyPath = ()) -> KeyPath:
            return envelope + (default if location is None else key_path_of(location))

        id_is_outside = settings.id is None and not (self.is_wrapped and self.records_have_ids)
        type_path: KeyPath | None = None
        if settings.type is not False:
            type_is_outside = settings.type is None and self.file_gives_types
            type_path = ("type",) if type_is_outside else inside(settings.type, ("type",))
        places = list(map(inside, settings.places_of_values()))
        values, *fallbacks = places or [inside(None, self.usual_values(store))]
        return Layout(
            id=("id",) if id_is_outside else inside(settings.id, ("id",)),
            type=type_path,
            values=values,
            fallbacks=fallbacks,
            confidence=None if settings.confidence is None else inside(settings.confidence),
            enveloped=self.file_gives_ids,
            settings=settings.changed(path=None, exclude=[]),  # a layout travels with every batch
            extras={
                name: list(map(inside, spellings(location)))
                for name, location in (settings.tags | settings.track).items()
            },
            is_row=store.kind not in (RecordKind.RECORD, RecordKind.FILE) and not values,
            decimal=self._decimal_marks(store),
        )

    def _note_wrapping(self, row: dict[str, Any], kind: RecordKind) -> None:
        for key in (GOLD_KEY, PREDICTION_KEY):
            if key not in row:
                continue
            is_cell = kind is RecordKind.ROW_OF_CELLS and type(row[key]) is str
            if is_cell and type(values := container(row[key])) is dict:
                row[key] = values
            holds_values = type(row[key]) is dict or is_json_text(row[key])
            if row.keys() <= {key, "id", "type"} or (key == self.values_key and holds_values):
                self.is_wrapped = True

    def _note_row(self, row: dict[str, Any], kind: RecordKind) -> None:
        """Which fields each type fills. A columnar file gives an object the keys of all the others."""
        column = self.settings.type_column
        filled = self.filled.setdefault(label(row.get(column)) if column else None, set())
        if self.is_wrapped:
            is_padded = kind is RecordKind.TYPED_ROW and type(row.get(self.values_key)) is dict
            row = row[self.values_key] if is_padded else {}
        for key, cell in row.items():
            if cell is not None:
                filled.add(key)

    def _note_decimals(self, row: dict[str, Any]) -> None:
        matches = (re.fullmatch(CLEAR_DECIMAL, cell) for cell in row.values() if _may_be_decimal(cell))
        self.decimal_marks.update(match[1] or match[2] for match in matches if match)
        if not self.decimal_marks and self.doubtful_column is None:
            doubtful = (key for key, c in row.items() if _may_be_decimal(c) and re.fullmatch(DOTTED, c))
            self.doubtful_column = next(doubtful, None)

    def _decimal_marks(self, store: Store) -> str | None:
        if store.decimal is None:
            return None
        if self.settings.decimal:
            return self.settings.decimal
        other = OTHER_MARK[store.decimal]
        if store.decimal == "," and self.doubtful_column and not self.decimal_marks:
            template = (
                '{file}: in "{column}", a number such as 1.125 may have a decimal dot or a thousands '
                'dot, and no other cell says which. It was read as thousands. Set `decimal` to "." or ",".'
            )
            store.warnings.append(say(template, file=store.name, column=self.doubtful_column))
        if self.decimal_marks != {other}:
            return store.decimal
        template = '{file}: its numbers suggest the decimal mark "{mark}". If that is wrong, set `decimal`.'
        store.warnings.append(say(template, file=store.name, mark=other))
        return store.decimal + other


def _may_be_decimal(cell: object) -> bool:
    return type(cell) is str and cell[-1:].isdecimal()
