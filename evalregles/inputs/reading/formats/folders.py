"""A folder: files of one record each, or the parts of one table."""

import os
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from evalregles.base import jsonio, limits
from evalregles.base.language import say
from evalregles.base.paths import natural_order
from evalregles.base.problems import some
from evalregles.base.text import encoding_of, is_a_guess, not_utf8
from evalregles.hooks.api import Record
from evalregles.rules.inputs import InputSettings

TEXTS = (".txt", ".md")
NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def read_folder(folder: Path, settings: InputSettings, warnings: list[str]) -> Iterator[Record]:
    """A file's stem is its id. With `decode`, a file may be a model's raw answer."""
    names = sorted((name for name in os.listdir(folder) if not name.startswith(".")), key=natural_order)  # noqa: PTH208 - a Path for each of 100,000 names is slow
    has_records = settings.values and any(name.lower().endswith(".json") for name in names)
    suffixes = (".json", *TEXTS) if settings.decodes and not has_records else (".json",)
    others, guessed = [], list[str]()
    for name in names:
        stem, dot, suffix = name.rpartition(".")
        if (dot + suffix).lower() in suffixes:
            yield _file_record(folder / name, stem, settings, guessed)
        else:
            others.append(name)
    if others:
        template = "{folder}: {n:entry is|entries are} not a .json file, and left unread: {names}."
        warnings.append(say(template, folder=str(folder), n=len(others), names=some(others, 3)))
    if guessed:
        warnings.append(not_utf8(f"{folder}: {some(guessed, 3)}"))


def dataset_files(folder: Path, suffixes: tuple[str, ...]) -> list[tuple[Path, dict[str, str | None]]]:
    """The parts of a table, each with the columns that its subfolders give, as `type=cv/` does."""
    parts = []
    for inside, subfolders, names in os.walk(folder):
        subfolders[:] = [name for name in subfolders if "=" in name]
        names = [name for name in names if not name.startswith((".", "_"))]
        if any(name.lower().endswith(".json") for name in names):
            return []
        pairs = (unquote(name).split("=", 1) for name in Path(inside).relative_to(folder).parts)
        columns = {key: None if value == NO_PARTITION else value for key, value in pairs}
        parts += [(Path(inside, name), columns) for name in names if name.lower().endswith(suffixes)]
    return sorted(parts, key=lambda part: natural_order(str(part[0])))


def _file_record(path: Path, stem: str, settings: InputSettings, guessed: list[str]) -> Record:
    text = None
    try:
        if path.stat().st_size > limits.RECORD_BYTES:
            return Record(path.name, problem=limits.TOO_LONG, id=stem)
        data = path.read_bytes()
        encoding = settings.encoding or encoding_of(data)
        if not settings.encoding and is_a_guess(encoding):
            guessed.append(path.name)
        text = data.decode(encoding).removeprefix("\ufeff")
        return Record(path.name, jsonio.loads(text), id=stem)
    except RecursionError:
        return Record(path.name, problem=limits.TOO_DEEP, id=stem)
    except ValueError as error:
        if settings.decodes and text is not None:
            return Record(path.name, text, id=stem)
        return Record(path.name, problem=jsonio.why_not_json(error), id=stem)
