"""From a path or records in memory to a store, through the right reader."""

import os
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from evalregles.base.problems import EvalreglesError, did_you_mean, some
from evalregles.hooks.api import Reader
from evalregles.hooks.registry import Installed, registry
from evalregles.inputs.layout import Layout
from evalregles.inputs.readers.memory import is_frame, read_memory
from evalregles.inputs.source import STANDARD_INPUT, FileSource
from evalregles.inputs.staging import Stage
from evalregles.inputs.store import Store

UNSUPPORTED = (".xls", ".xlsb", ".ods", ".numbers", ".zip", ".bz2", ".xz", ".zst", ".pdf")


def open_store(data: Any, name: str, settings: Mapping[str, Any], values_key: str, files: ExitStack) -> Store:
    """`data` is a path, or records in memory. `values_key` is `attendu` or `donnees`."""
    by_position = settings.get("join") == "position" and "id" not in settings
    written_id = settings.get("id", "id")
    id_column = (
        None if by_position else str(written_id if isinstance(written_id, str) else [*written_id, ""][0])
    )
    stage = Stage(name, settings, values_key, files)
    if not isinstance(data, str):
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
            return stage.store(found, reader.plugin.table, source, reader.plugin.cells)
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
