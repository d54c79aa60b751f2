"""Write a first rules file: a copy of an example, or one drawn from the data."""

import os
import tomllib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from evalregles.base import resources
from evalregles.base.problems import EvalreglesError, did_you_mean, some
from evalregles.base.text import read_text
from evalregles.base.writing import write_atomically

DEFAULT_NAME = "regles.toml"

Paths = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]


def init(
    gold: Paths | None = None,
    predictions: Paths | None = None,
    *,
    example: str | None = None,
    rules: str | os.PathLike[str] | None = None,
) -> list[Path]:
    """The files written, the rules first.

    A rules file that holds only [gold] and [predictions] is completed. No other file is ever overwritten.
    """
    target = Path(rules or (f"{example}.toml" if example else DEFAULT_NAME))
    if example is not None and gold is None and not predictions:
        return _write_new(_example_files(example, target))
    stub, comments = _stub(target)
    arguments = {side: _names(data) for side, data in (("gold", gold), ("predictions", predictions)) if data}
    if example is not None or ("gold" not in arguments and "path" not in stub.get("gold", {})):
        raise EvalreglesError("Give either a gold file, or --example NAME: " + ", ".join(examples()) + ".")
    from evalregles.diagnosis.draft import draft_rules
    from evalregles.diagnosis.layout import completed_tables
    from evalregles.rules.resolve import load_rules

    loaded = load_rules(target if stub else None)
    known = {"gold": dict(loaded.gold.written), "predictions": dict(loaded.predictions.written)}
    for side, names in arguments.items():
        known[side]["path"] = names
    tables = completed_tables(known)
    written = {side: table | stub.get(side, {}) for side, table in tables.items()}
    for side, names in arguments.items():
        written[side]["path"] = _relative(names, target)
    try:
        drafted = draft_rules(tables, written)
        content = ("".join(line for line in comments if line not in drafted) + drafted).encode()
    except UnicodeEncodeError as error:
        name = error.object[max(0, error.start - 30) : error.end].rpartition("\n")[2]
        raise EvalreglesError(
            f"A name in the data is not valid Unicode, so TOML cannot hold it: {name!a}. Mend it."
        ) from None
    if not stub or tomllib.loads(drafted) == stub:
        return _write_new({target: content})
    write_atomically(target, [content])
    return [target]


def _stub(target: Path) -> tuple[dict[str, Any], list[str]]:
    """What the file says of the inputs, if it says nothing else, and its lines that have a comment."""
    if target.is_file():
        text = read_text(target)
        with suppress(ValueError):
            table = tomllib.loads(text)
            if table and table.keys() <= {"gold", "predictions"}:
                commented = (line.strip() for line in text.splitlines() if "#" in line)
                return table, [f"{line}\n" if line.startswith("#") else f"# {line}\n" for line in commented]
    _refuse_existing([target])
    return {}, []


def _names(data: Paths) -> str | list[str]:
    names = [os.fspath(path) for path in ([data] if isinstance(data, str | os.PathLike) else data)]
    if "-" in names:
        raise EvalreglesError("`init` reads its inputs several times. Save standard input to a file first.")
    return names if len(names) > 1 else names[0]


def _relative(names: str | list[str], target: Path) -> Any:
    if isinstance(names, list):
        return [_relative(name, target) for name in names]
    path = Path(names).resolve()
    with suppress(ValueError):  # on another Windows drive, it stays absolute
        path = Path(os.path.relpath(path, target.resolve().parent))
    return path.as_posix()


def examples() -> list[str]:
    return sorted(file.stem for file in resources.folder("regles").glob("*.toml"))


def _example_files(name: str, target: Path) -> dict[Path, bytes]:
    if name not in examples():
        raise EvalreglesError(
            f'No example "{name}". There are {some(examples())}.{did_you_mean(name, examples())}'
        )
    folder = resources.folder("regles")
    files = {target: (folder / f"{name}.toml").read_bytes()}
    table = tomllib.loads(files[target].decode())
    patterns = table["gold"]["path"], table["predictions"]["path"], table.get("decisions")
    for pattern in filter(None, patterns):
        for file in sorted(folder.glob(pattern)):
            files[target.parent / file.relative_to(folder)] = file.read_bytes()
    return files


def _refuse_existing(paths: list[Path]) -> None:
    if existing := [path for path in paths if os.path.lexists(path)]:
        raise EvalreglesError(
            f"{some(existing)}: already there, and nothing was written. Move it, "
            "or name another file with --regles."
        )


def _write_new(files: dict[Path, bytes]) -> list[Path]:
    rules, *data = files
    # Data that is already there, byte for byte, is as good as copied.
    wanted = [rules, *(path for path in data if not (path.is_file() and path.read_bytes() == files[path]))]
    _refuse_existing(wanted)
    try:
        for path in wanted:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as file:
                file.write(files[path])
    except OSError as error:
        raise EvalreglesError(f"{error.filename}: cannot be written: {error.strerror}.") from error
    return wanted
