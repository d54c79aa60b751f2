"""Freeze the resolved rules, the code behind them, and the gold that they name."""

import os
from contextlib import ExitStack, suppress
from pathlib import Path

from evalregles.base.problems import EvalreglesError
from evalregles.base.writing import write_atomically
from evalregles.commands.setup import checked_rules
from evalregles.inputs.joining.join import Join
from evalregles.inputs.reading.file import STANDARD_INPUT
from evalregles.inputs.reading.opening import reader_of
from evalregles.inputs.reading.sources import sources_of
from evalregles.render.files import refuse_inputs
from evalregles.report.common import files_named_by
from evalregles.rules.inputs import InputSettings
from evalregles.rules.lock import lock_path, lock_text


def lock(rules: str | os.PathLike[str]) -> Path:
    """Write `cv.lock` beside `cv.toml`, and return its path. A gold that is not there is not pinned."""
    resolved, gold_hash = checked_rules(rules), None
    path = lock_path(resolved)
    refuse_inputs([path], files_named_by(resolved))
    if path.is_symlink():
        raise EvalreglesError(f"{path}: this is a link to another file. Remove it, and run `lock` again.")
    if _present(resolved.gold):
        with ExitStack() as files:
            gold_hash = Join(resolved, resolved.gold.path, [], (), files).gold.index.content_hash()
    readers = {
        reader_of(name, side.format).plugin.name
        for side in (resolved.gold, resolved.predictions)
        for name in _present(side)
        if Path(name).is_file()
    }
    write_atomically(path, [lock_text(resolved, gold_hash, readers).encode()])
    return path


def _present(side: InputSettings) -> list[str]:
    """The paths of a side, if they are all there."""
    with suppress(EvalreglesError):  # a glob that matches nothing
        names = sources_of(side.path, []) if side.path else []
        if STANDARD_INPUT not in names and all(Path(name).exists() for name in names):
            return names
    return []
