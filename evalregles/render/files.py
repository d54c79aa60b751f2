"""Which format a file's name asks for, and where a report may not be written."""

import os
import stat
from collections.abc import Iterable
from pathlib import Path

from evalregles.base.problems import EvalreglesError

REPORT_FORMATS = {
    ".txt": "text",
    ".json": "json",
    ".csv": "csv",
    ".md": "markdown",
    ".xml": "junit",
    ".html": "html",
    ".htm": "html",
}
TABLE_FORMATS = {".csv": "csv", ".jsonl": "jsonl", ".parquet": "parquet"}


def format_of(path: Path) -> str:
    return _format(path, "report", REPORT_FORMATS)


def table_format_of(path: Path) -> str:
    name = _format(path, "table", TABLE_FORMATS)
    if name == "parquet":
        from importlib.util import find_spec

        if find_spec("pyarrow") is None:
            raise EvalreglesError(f"{path}: Parquet needs pyarrow. Run `pip install pyarrow`.")
    return name


def refuse_inputs(paths: Iterable[Path], inputs: list[Path]) -> None:
    for path in paths:
        for other in inputs:
            if _is_part_of(path, other):
                raise EvalreglesError(f"{path}: this is part of the input {other}. Write it elsewhere.")


def _format(path: Path, what: str, formats: dict[str, str]) -> str:
    if path.suffix.lower() not in formats:
        raise EvalreglesError(f"{path}: a {what}'s name must end in one of {', '.join(formats)}.")
    try:
        if stat.S_ISDIR(path.stat().st_mode):
            raise EvalreglesError(f"{path}: this is a folder.")
    except (FileNotFoundError, NotADirectoryError):
        if not Path(os.path.realpath(path)).parent.is_dir():
            raise EvalreglesError(f"{path}: its folder does not exist.") from None
    except OSError as error:  # a loop of links, or a name that is too long
        raise EvalreglesError(f"{path}: cannot be written: {error.strerror}.") from error
    return formats[path.suffix.lower()]


def _is_part_of(path: Path, other: Path) -> bool:
    target = Path(os.path.realpath(path))
    if other.is_dir():
        if path.exists():  # a file of the folder may be a link to it
            return any(file.exists() and file.samefile(path) for file in other.iterdir())
        return target.parent.samefile(other) and path.suffix.lower() == ".json"
    if other.exists():
        return path.exists() and path.samefile(other)
    return target.match(os.path.realpath(other))  # a glob
