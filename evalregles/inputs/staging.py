"""Copying records into a scratch store, and learning their layout on the way."""

import datetime
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from typing import Any

from msgspec import structs

from evalregles.base import jsonio, limits
from evalregles.base.language import say
from evalregles.hooks.api import Record, Source
from evalregles.inputs.cells import OTHER_MARK, DecimalMarks, container
from evalregles.inputs.layout import ENVELOPE, PROBLEM, Layout, label
from evalregles.inputs.source import scratch_file
from evalregles.inputs.store import Store
from evalregles.inputs.values import is_json_text

VALUES_KEYS = ("attendu", "donnees")


class Stage:
    def __init__(self, name: str, settings: Mapping[str, Any], values_key: str, files: ExitStack) -> None:
        self.name, self.settings, self.values_key, self.files = name, dict(settings), values_key, files
        self.warnings: list[str] = []
        self._filled: dict[str | None, set[str]] = {}
        self._is_wrapped = False

    def store(
        self, records: Iterable[Record], table: bool, source: Source | None = None, cells: bool = False
    ) -> Store:
        """`table`: a record is its own values, unless it turns out to wrap them."""
        file, labels, marks = scratch_file(self.files), [], DecimalMarks()
        enveloped = has_ids = False
        for record in records:
            enveloped = enveloped or record.id is not None
            if record.type is not None:
                self.settings["typed"] = True
            if (table or enveloped) and type(record.data) is dict:
                has_ids = has_ids or "id" in record.data
                self._note_wrapping(record.data, cells)
                if record.id is None:
                    self._note_row(record.data, pads_objects=source is not None and not cells)
                if cells:
                    marks.watch(record.data.values())
            file.write(self._line(record) + b"\n")
            labels.append(record.where)
        values = () if (table or enveloped) and not self._is_wrapped else (self.values_key,)
        layout = Layout.of(self.settings, values, enveloped and not (self._is_wrapped and has_ids), enveloped)
        if source and cells:
            layout = structs.replace(layout, decimal=self._decimal_marks(source.decimal, marks))
        store = Store(self.name, file, layout, labels=labels)
        store.warnings = self.warnings
        if layout.values == values:
            store.filled = self._filled
        return store

    def _note_wrapping(self, row: dict[str, Any], cells: bool) -> None:
        """Whole records are often saved as files or rows, with their values under the usual key."""
        for key in VALUES_KEYS:
            if key not in row or "values" in self.settings:
                continue
            if cells and type(row[key]) is str and type(found := container(row[key])) is dict:
                row[key] = found
            holds_values = not isinstance(row[key], str | int | float | list | None) or is_json_text(row[key])
            if row.keys() <= {key, "id", "type"} or (key == self.values_key and holds_values):
                self._is_wrapped = True

    def _note_row(self, row: dict[str, Any], pads_objects: bool) -> None:
        """Which fields each type fills. A columnar file gives an object the keys of all the others."""
        column = self.settings.get("type", "type")
        filled = self._filled.setdefault(label(row.get(column)) if isinstance(column, str) else None, set())
        if self._is_wrapped:
            row = row[self.values_key] if pads_objects and type(row.get(self.values_key)) is dict else {}
        for key, cell in row.items():
            if cell is not None:
                filled.add(key)
            if isinstance(cell, datetime.datetime):  # tables keep a day as its midnight
                row[key] = cell.isoformat().removesuffix("T00:00:00")

    def _decimal_marks(self, usual: str, marks: DecimalMarks) -> str:
        if "decimal" in self.settings or marks.seen != {OTHER_MARK[usual]}:
            return str(self.settings.get("decimal", usual))
        template = '{file}: its numbers suggest the decimal mark "{mark}". If that is wrong, set `decimal`.'
        self.warnings.append(say(template, file=self.name, mark=OTHER_MARK[usual]))
        return usual + OTHER_MARK[usual]

    def _line(self, record: Record) -> bytes:
        data, problem = record.data, record.problem
        if type(data) is bytes:  # JSON that its reader could not parse: the index will say why
            return data.replace(b"\n", b" ")
        if problem is None:
            try:
                return jsonio.dumps(
                    data if record.id is None else {"id": record.id, "type": record.type, ENVELOPE: data}
                )
            except RecursionError:
                problem = limits.TOO_DEEP
            except (TypeError, ValueError) as error:
                problem = str(error)
        key = self.settings.get("id", "id")
        own_id = label(data.get(key)) if type(data) is dict and isinstance(key, str) else None
        return PROBLEM + jsonio.dumps([problem, record.id or own_id])
