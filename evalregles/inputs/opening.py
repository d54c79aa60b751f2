"""From a path or records in memory to a store, through the right reader."""

import datetime
import os
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from msgspec import structs

from evalregles.base import jsonio, limits
from evalregles.base.language import say
from evalregles.base.problems import EvalreglesError, did_you_mean, some
from evalregles.inputs.cells import DecimalMarks, container
from evalregles.inputs.layout import ENVELOPE, PROBLEM, Layout, label
from evalregles.inputs.source import STANDARD_INPUT, FileSource, scratch_file
from evalregles.inputs.store import Store
from evalregles.steps.api import Reader, Record
from evalregles.steps.registry import Installed, registry

UNSUPPORTED = (".xls", ".xlsb", ".ods", ".numbers", ".zip", ".bz2", ".xz", ".zst", ".pdf")


def open_store(data: Any, name: str, settings: Mapping[str, Any], values_key: str, files: ExitStack) -> Store:
    """`data` is a path, or records in memory. `values_key` is `attendu` or `donnees`."""
    by_position = settings.get("join") == "position" and "id" not in settings
    written_id = settings.get("id", "id")
    id_column = (
        None if by_position else str(written_id if isinstance(written_id, str) else [*written_id, ""][0])
    )
    stage = _Stage(name, settings, values_key, files)
    if not isinstance(data, str):
        from evalregles.inputs.readers.memory import is_frame, read_memory

        return stage.store(read_memory(data, id_column), table=is_frame(data) or isinstance(data, Mapping))
    if data != STANDARD_INPUT and not os.path.exists(data):  # noqa: PTH110
        nearby = [file.name for file in Path(data).parent.glob("*")] if len(data) < 1000 else []
        raise EvalreglesError(f"{data}: no such file.{did_you_mean(Path(data).name, nearby)}")
    reader = None
    try:
        if Path(data).is_dir():
            from evalregles.inputs.readers.documents import read_folder

            return stage.store(read_folder(Path(data), settings, stage.warnings), table=True)
        reader = _reader_of(data, settings)
        source = FileSource(data, settings, id_column, files)
        source.warnings, stage.name = stage.warnings, source.name
        found = reader.plugin.read(source)
        if not hasattr(found, "readline"):
            return stage.store(found, reader.plugin.table, source if reader.plugin.cells else None)
        layout = Layout.of(
            settings, () if reader.plugin.table else (values_key,), named=False, enveloped=False
        )
        path = str(Path(data).resolve()) if found is source.on_disk else None
        store = Store(source.name, found, layout, path)  # type: ignore[arg-type]
        store.warnings = stage.warnings
        return store
    except (EvalreglesError, KeyboardInterrupt):
        raise
    except UnicodeError as error:
        raise EvalreglesError(
            f"{name}: not readable as text ({error}). Set `encoding`, or save it as UTF-8."
        ) from error
    except BaseException as error:  # a library in Rust panics with a BaseException
        if isinstance(error, OSError) and error.strerror:
            raise EvalreglesError(f"{error.filename or name}: {error.strerror}.") from error
        as_what = f" as {reader.plugin.name} (package {reader.package.name})" if reader else ""
        raise EvalreglesError(
            f"{name}: cannot be read{as_what}: {error or type(error).__name__}. "
            "Check that the file is whole, or set `format`."
        ) from error


def _reader_of(path: str, settings: Mapping[str, Any]) -> Installed[Reader]:
    readers = registry().readers
    if "format" in settings:
        if settings["format"] == "folder":
            raise EvalreglesError(f'{path}: `format` is "folder", but this is a file.')
        return readers[settings["format"]]
    name = path.lower().removesuffix(".gz")
    claims = [reader for reader in readers.values() if name.endswith(tuple(reader.plugin.extensions))]
    if len(claims) > 1:
        raise EvalreglesError(f"{path}: {some(c.plugin.name for c in claims)} all read this. Set `format`.")
    if not claims and name.endswith(UNSUPPORTED):
        raise EvalreglesError(
            f"{path}: no reader for this kind of file. Save it as one of {some(sorted(readers))}."
        )
    return claims[0] if claims else readers["jsonl"]


class _Stage:
    """Copies records into a scratch store, and learns their layout on the way."""

    def __init__(self, name: str, settings: Mapping[str, Any], values_key: str, files: ExitStack) -> None:
        self.name, self.settings, self.values_key, self.files = name, dict(settings), values_key, files
        self.warnings: list[str] = []
        self.filled: dict[str | None, set[str]] = {}

    def store(self, records: Iterable[Record], table: bool, cells: FileSource | None = None) -> Store:
        file, labels, marks = scratch_file(self.files), [], DecimalMarks()
        enveloped = wrapped = has_ids = False
        for record in records:
            data = record.data
            enveloped = enveloped or record.id is not None
            if record.type is not None:
                self.settings["typed"] = True
            if table and type(data) is dict:
                if cells and "values" not in self.settings and type(cell := data.get(self.values_key)) is str:
                    data[self.values_key] = found if type(found := container(cell)) is dict else cell
                wrapped = wrapped or type(data.get(self.values_key)) is dict
                has_ids = has_ids or "id" in data
                if record.id is None:
                    self._note_row(data)
                if cells:
                    marks.watch(data.values())
            file.write(self._line(record) + b"\n")
            labels.append(record.where)
        values = () if table and not wrapped else (self.values_key,)
        layout = Layout.of(self.settings, values, enveloped and not (wrapped and has_ids), enveloped)
        if cells:
            decimal = self.settings.get("decimal") or marks.likeliest(cells.decimal)
            layout = structs.replace(layout, decimal=decimal)
            if decimal != self.settings.get("decimal", cells.decimal):
                template = (
                    '{file}: its numbers suggest the decimal mark "{mark}". If that is wrong, set `decimal`.'
                )
                self.warnings.append(say(template, file=self.name, mark=decimal))
        if not layout.values:
            used = set().union(*self.filled.values())
            foreign = {kind: sorted(used - own) for kind, own in self.filled.items() if kind and used - own}
            layout = structs.replace(layout, foreign_columns=foreign)
        store = Store(self.name, file, layout, labels=labels)
        store.warnings = self.warnings
        return store

    def _note_row(self, row: dict[str, Any]) -> None:
        column = self.settings.get("type", "type")
        filled = self.filled.setdefault(label(row.get(column)) if isinstance(column, str) else None, set())
        for key, cell in row.items():
            if cell is not None:
                filled.add(key)
                # Tables keep a day as its midnight.
                if isinstance(cell, datetime.datetime):
                    row[key] = cell.isoformat().removesuffix("T00:00:00")

    def _line(self, record: Record) -> bytes:
        problem = record.problem
        if problem is None:
            try:
                if record.id is None:
                    return jsonio.dumps(record.data)
                return jsonio.dumps({"id": record.id, "type": record.type, ENVELOPE: record.data})
            except RecursionError:
                problem = limits.TOO_DEEP
            except (TypeError, ValueError) as error:
                problem = str(error)
        own_id = record.id
        if (
            own_id is None
            and type(record.data) is dict
            and isinstance(key := self.settings.get("id", "id"), str)
        ):
            own_id = label(record.data.get(key))
        return PROBLEM + jsonio.dumps([problem, own_id])
