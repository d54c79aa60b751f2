"""From a path or records in memory to a store, through the right reader."""

import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any, cast

from evalregles.base.problems import EvalreglesError, did_you_mean, some
from evalregles.hooks.api import Reader, Record
from evalregles.hooks.registry import Installed, registry
from evalregles.inputs.reading.file import STANDARD_INPUT, FileSource, scratch_file
from evalregles.inputs.reading.formats.memory import is_frame, read_memory
from evalregles.inputs.reading.lines import line_of
from evalregles.inputs.reading.store import RecordKind, Store
from evalregles.rules.inputs import InputSettings
from evalregles.rules.policy import check_reader

UNSUPPORTED = (".xls", ".xlsb", ".ods", ".numbers", ".zip", ".bz2", ".xz", ".zst", ".pdf")

Watcher = Callable[[Record, RecordKind], None]
"""Sees each record that is copied into a scratch store."""


def open_store(
    data: Any, name: str, settings: InputSettings, policy: Mapping[str, Any], watch: Watcher, files: ExitStack
) -> Store:
    """`data` is a path, or records in memory."""

    def copied(name: str, records: Iterable[Record], kind: RecordKind, warnings: list[str]) -> Store:
        file, labels = scratch_file(files), []
        for record in records:
            watch(record, kind)
            file.write(line_of(record, settings.id_column) + b"\n")
            labels.append(record.where)
        return Store(name, file, kind, warnings, labels=labels)

    if not isinstance(data, str):
        kind = RecordKind.FRAME_ROW if is_frame(data) else RecordKind.RECORD
        return copied(name, read_memory(data, settings.id_column), kind, [])
    if data != STANDARD_INPUT and not os.path.exists(data):  # noqa: PTH110
        nearby = [file.name for file in Path(data).parent.glob("*")] if len(data) < 1000 else []
        raise EvalreglesError(f"{data}: no such file.{did_you_mean(Path(data).name, nearby)}")
    reader = None
    try:
        if Path(data).is_dir():
            from evalregles.inputs.reading.formats.json_files import read_folder

            warnings: list[str] = []
            return copied(name, read_folder(Path(data), settings, warnings), RecordKind.FILE, warnings)
        reader = reader_of(data, settings.format)
        check_reader(policy, reader, data)
        source, kind = FileSource(data, settings, files), _kind_of(reader.plugin)
        content = reader.plugin.read(source)
        if hasattr(content, "readline"):
            path = str(Path(data).resolve()) if content is source.on_disk else None
            store = Store(source.name, cast(IO[bytes], content), kind, source.warnings, path)
        else:
            store = copied(source.name, content, kind, source.warnings)
            store.decimal = source.decimal if reader.plugin.cells else None
        store.reader, store.file_hash = reader.plugin.name, source.hash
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


def _kind_of(reader: Reader) -> RecordKind:
    if not reader.table:
        return RecordKind.RECORD
    return RecordKind.ROW_OF_CELLS if reader.cells else RecordKind.TYPED_ROW


def reader_of(path: str, format_name: str | None) -> Installed[Reader]:
    readers = registry().readers
    if format_name == "folder":
        raise EvalreglesError(f'{path}: `format` is "folder", but this is a file.')
    if format_name:
        return readers[format_name]
    name = path.lower().removesuffix(".gz")
    claims = [reader for reader in readers.values() if name.endswith(tuple(reader.plugin.extensions))]
    if len(claims) > 1:
        raise EvalreglesError(f"{path}: {some(c.plugin.name for c in claims)} all read this. Set `format`.")
    if not claims and name.endswith(UNSUPPORTED):
        raise EvalreglesError(
            f"{path}: no reader for this kind of file. Save it as one of {some(sorted(readers))}."
        )
    return claims[0] if claims else readers["jsonl"]
