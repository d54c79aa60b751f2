"""From what the caller gave to a list of sources."""

import glob
import os
from collections.abc import Iterator, Mapping
from io import IOBase
from itertools import chain, islice
from pathlib import Path
from typing import Any

from evalregles.base.paths import is_glob, natural_order
from evalregles.base.problems import EvalreglesError
from evalregles.inputs.reading.file import STANDARD_INPUT
from evalregles.inputs.reading.formats.memory import is_frame, is_model

STANDARD_INPUT_PATH = Path("/dev/stdin")


def sources_of(data: Any, named: list[Path]) -> list[Any]:
    """Paths, with globs expanded, or sets of records in memory. `named` gets each path and glob met."""
    if isinstance(data, str | os.PathLike):
        name = os.fspath(data)
        named.append(STANDARD_INPUT_PATH if name == STANDARD_INPUT else Path(name))
        if os.path.exists(name) or not is_glob(name):  # noqa: PTH110
            return [name]
        if not (matches := sorted(glob.glob(name, recursive=True), key=natural_order)):  # noqa: PTH207
            raise EvalreglesError(f"{name}: no file matches.")
        named += map(Path, matches)
        return list(matches)
    if isinstance(data, Mapping) or is_model(data) or is_frame(data):
        return [data]
    if isinstance(data, IOBase) or not hasattr(data, "__iter__"):
        raise EvalreglesError(f"Expected a path or records, not a {type(data).__name__}.")
    items = iter(data)
    head = list(islice(items, 1))
    if head and (isinstance(head[0], str | os.PathLike | list | tuple | Iterator) or is_frame(head[0])):
        return [source for item in chain(head, items) for source in sources_of(item, named)]
    return [chain(head, items)]


def are_the_same_files(first: list[Any], second: list[Any]) -> bool:
    if not all(isinstance(source, str) for source in first + second):
        return False
    return list(map(os.path.realpath, first)) == list(map(os.path.realpath, second))
