"""Files written whole or not at all."""

import os
from collections.abc import Iterable
from pathlib import Path

from evalregles.base.problems import EvalreglesError


def write_atomically(path: Path, chunks: Iterable[bytes]) -> None:
    try:
        if path.exists() and not path.is_file():  # a pipe or a device cannot be replaced
            with path.open("wb") as file:
                file.writelines(chunks)
            return
        target = path.resolve()
        draft = target.with_name(f".{target.name}.{os.urandom(6).hex()}.tmp")
        try:
            with draft.open("wb") as file:
                if target.exists():
                    draft.chmod(target.stat().st_mode)
                file.writelines(chunks)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise EvalreglesError(f"{path}: cannot be written: {error.strerror}.") from error
