"""From a path or records in memory to a store, through the right reader."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any, cast

from evalregles.base.problems import EvalreglesError, did_you_mean, some
from evalregles.hooks.api import Reader, Record
from evalregles.hooks.registry import Installed, registry
from evalregles.inputs.reading.file import STANDARD_INPUT, FileSource, scratch_file
from evalregles.inputs.reading.formats.memory import as_plain, is_frame, read_memory
from evalregles.inputs.reading.lines import line_of
from evalregles.inputs.reading.store import RecordKind, Store
from evalregles.rules.inputs import InputSettings
from evalregles.rules.policy import check_reader

UNSUPPORTED = (".xls", ".xlsb", ".ods", ".numbers", ".zip", ".bz2", ".xz", ".zst", ".pdf")
PLAIN_READERS = ("json", "jsonl", "csv", "tsv", "xlsx")

Watcher = Callable[[Record, RecordKind], None]
"""Sees each record that is copied into a scratch store."""


def open_store(
    data: Any,
    name: str,
    settings: InputSettings,
    policy: Mapping[str, Any],
    watch: Watcher,
    files: ExitStack,
    known_keys: Callable[[], Set[str]] = set,
) -> Store:
    """`data` is a path, or records in memory. `known_keys` tells a model's names from its aliases."""
    opener = _Opener(settings, policy, watch, files)
    if not isinstance(data, str):
        kind = RecordKind.FRAME_ROW if is_frame(data) else RecordKind.RECORD
        records = as_plain(read_memory(data, settings.id_column), kind is RecordKind.FRAME_ROW, known_keys)
        return opener.copied(name, records, kind, [])
    if data != STANDARD_INPUT and not os.path.exists(data):  # noqa: PTH110
        nearby = [file.name for file in Path(data).parent.glob("*")] if len(data) < 1000 else []
        raise EvalreglesError(f"{data}: no such file.{did_you_mean(Path(data).name, nearby)}")
    try:
        return opener.folder(Path(data), name) if Path(data).is_dir() else opener.file(data)
    except (EvalreglesError, KeyboardInterrupt, SystemExit, MemoryError):
        raise
    except UnicodeError as error:
        raise EvalreglesError(
            f"{name}: not readable as text ({error}). Set `encoding`, or save it as UTF-8."
        ) from error
    except BaseException as error:  # a library in Rust panics with a BaseException
        if isinstance(error, OSError) and error.strerror:
            raise EvalreglesError(f"{error.filename or name}: {error.strerror}.") from error
        reader = opener.reader
        as_what = f" as {reader.plugin.name} (package {reader.package.name})" if reader else ""
        raise EvalreglesError(
            f"{name}: cannot be read{as_what}: {error or type(error).__name__}. "
            "Check that the file is whole, or set `format`."
        ) from error


class _Opener:
    def __init__(
        self, settings: InputSettings, policy: Mapping[str, Any], watch: Watcher, files: ExitStack
    ) -> None:
        self.settings, self.policy, self.watch, self.files = settings, policy, watch, files
        self.reader: Installed[Reader] | None = None

    def copied(self, name: str, records: Iterable[Record], kind: RecordKind, warnings: list[str]) -> Store:
        file, labels = scratch_file(self.files), []
        for record in records:
            self.watch(record, kind)
            file.write(line_of(record, self.settings.id_column) + b"\n")
            labels.append(record.where)
        return Store(name, file, kind, warnings, labels=labels)

    def file(self, path: str) -> Store:
        reader = self._reader_of(path)
        with ExitStack() as opened:
            source, kind = FileSource(path, self.settings, opened), _kind_of(reader)
            content = reader.read(source)
            if content is source.on_disk:
                store = Store(
                    source.name, cast(IO[bytes], content), kind, source.warnings, str(Path(path).resolve())
                )
                store.version = source.version
            elif hasattr(content, "readline"):
                store = Store(source.name, cast(IO[bytes], content), kind, source.warnings)
                source.close_original()
                self.files.enter_context(opened.pop_all())
            else:
                records = content if reader.name in PLAIN_READERS else as_plain(iter(content), reader.table)
                store = self.copied(source.name, records, kind, source.warnings)
                store.decimal = source.decimal if reader.cells else None
        store.reader, store.file_hash = reader.name, source.hash
        return store

    def folder(self, folder: Path, name: str) -> Store:
        from evalregles.inputs.reading.formats.folders import dataset_files, read_folder

        warnings: list[str] = []
        tables = [r.plugin for r in registry().readers.values() if _kind_of(r.plugin) is RecordKind.TYPED_ROW]
        if parts := dataset_files(folder, tuple(suffix for reader in tables for suffix in reader.extensions)):
            records = (record for part in parts for record in self._rows_of_part(folder, *part, warnings))
            store = self.copied(name, as_plain(records, True), RecordKind.TYPED_ROW, warnings)
            store.reader = self.reader.plugin.name if self.reader else None
            return store
        return self.copied(name, read_folder(folder, self.settings, warnings), RecordKind.FILE, warnings)

    def _rows_of_part(
        self, folder: Path, path: Path, columns: dict[str, str | None], warnings: list[str]
    ) -> Iterator[Record]:
        with ExitStack() as opened:
            source = FileSource(str(path), self.settings, opened)
            for record in cast(Iterable[Record], self._reader_of(str(path)).read(source)):
                record.where = f"{path.relative_to(folder).as_posix()}, {record.where}"
                record.data = columns | record.data if type(record.data) is dict else record.data
                yield record
            warnings += source.warnings

    def _reader_of(self, path: str) -> Reader:
        self.reader = reader_of(path, self.settings.format)
        check_reader(self.policy, self.reader, path)
        return self.reader.plugin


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
