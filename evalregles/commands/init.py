"""Write a first rules file: a copy of an example, or one drawn from the gold."""

import os
import tomllib
from pathlib import Path

from evalregles.base import resources
from evalregles.base.problems import EvalreglesError, did_you_mean, some

DEFAULT_NAME = "regles.toml"


def init(
    gold: str | os.PathLike[str] | None = None,
    *,
    example: str | None = None,
    rules: str | os.PathLike[str] | None = None,
) -> list[Path]:
    """The files written, the rules first. Nothing is ever overwritten."""
    if (gold is None) == (example is None):
        raise EvalreglesError("Give either a gold file, or --example NAME: " + ", ".join(examples()) + ".")
    target = Path(rules or (f"{example}.toml" if example else DEFAULT_NAME))
    if gold is None:
        return _write_new(_example_files(example or "", target))
    from evalregles.diagnosis.draft import draft_rules

    _refuse_existing([target])
    return _write_new({target: draft_rules(Path(gold), target).encode()})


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
    for side in ("gold", "predictions"):
        for file in sorted(folder.glob(table[side]["path"])):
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
