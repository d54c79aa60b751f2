"""JSON: lines, an array, or a folder of files."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import IO, Any

from evalregles.base import jsonio, limits
from evalregles.base.language import say
from evalregles.base.problems import EvalreglesError, some
from evalregles.base.text import encoding_of
from evalregles.inputs.source import BLOCK, FileSource
from evalregles.steps.api import Record

# An array of records, or an object spread over several lines.
NOT_LINES = re.compile(rb"(\xef\xbb\xbf)?\s*(\[\s*(\{|\]|$)|\{[ \t]*\r?\n)")
BETWEEN_RECORDS = re.compile(r"[\s,]*")


def read_json(source: FileSource) -> Iterable[Record] | IO[bytes]:
    """What a file holds decides, as `.json` and `.jsonl` are often swapped."""
    file = source.utf8()
    if NOT_LINES.match(file.read(BLOCK)):
        return _records_in(source.text().read(), source.name)
    return file


def _records_in(text: str, name: str) -> Iterator[Record]:
    """One by one, so that each has its line, and a file that is cut keeps those before the cut."""
    position = len(text) - len(text.lstrip())
    in_array = text[position] == "["
    position, line, counted, scan = position + in_array, 1, 0, jsonio.lenient_decoder().raw_decode
    while True:
        position = BETWEEN_RECORDS.match(text, position).end()  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, position), position
        if text[position : position + 1] == "]" * in_array:
            if in_array and text[position + 1 :].strip():
                raise EvalreglesError(
                    f"{name}, line {line}: something follows the array. Keep one array a file."
                )
            return
        try:
            data, position = scan(text, position)
        except RecursionError:
            raise EvalreglesError(f"{name}, line {line}: {limits.TOO_DEEP}.") from None
        except ValueError as error:
            is_cut = isinstance(error, json.JSONDecodeError) and "\n" not in text[error.pos :].rstrip()
            if not is_cut or text.rstrip().endswith("]" if in_array else "}"):
                raise EvalreglesError(f"{name}: not valid JSON: {error}. Mend it there.") from error
            yield Record(f"line {line}", problem="the file is cut short")
            return
        yield Record(f"line {line}", data)


def read_folder(folder: Path, settings: Mapping[str, Any], warnings: list[str]) -> Iterator[Record]:
    """One record a file, whose stem is the id. With `decode`, a file may be a model's raw answer."""
    is_raw = bool(settings.get("decode")) and not settings.get("values")
    suffixes = (".json", ".txt", ".md") if is_raw else (".json",)
    others = []
    for name in sorted(os.listdir(folder)):  # noqa: PTH208 - a Path for each of 100,000 names is slow
        if name.startswith("."):
            continue
        stem, dot, suffix = name.rpartition(".")
        if (dot + suffix).lower() in suffixes:
            yield _file_record(folder / name, stem, settings.get("encoding"), is_raw)
        else:
            others.append(name)
    if others:
        template = "{folder}: {n:entry is|entries are} not a .json file, and left unread: {names}."
        warnings.append(say(template, folder=str(folder), n=len(others), names=some(others, 3)))


def _file_record(path: Path, stem: str, encoding: str | None, is_raw: bool) -> Record:
    try:
        if path.stat().st_size > limits.RECORD_BYTES:
            return Record(path.name, problem=limits.TOO_LONG, id=stem)
        data = path.read_bytes()
        text = data.decode(encoding or encoding_of(data)).removeprefix("\ufeff")
        return Record(path.name, text if is_raw else jsonio.loads(text), id=stem)
    except RecursionError:
        return Record(path.name, problem=limits.TOO_DEEP, id=stem)
    except ValueError as error:
        return Record(path.name, problem=jsonio.why_not_json(error), id=stem)
