"""Temporary files. They have no name, so that documents are never left on disk."""

import tempfile
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from evalregles.base.problems import EvalreglesError


class ScratchFile(tempfile.SpooledTemporaryFile[bytes]):
    """In memory up to `max_size`. A failure to write names the temporary folder."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            raise _no_room(error) from error

    def writelines(self, lines: Iterable[Any]) -> None:
        for line in lines:
            self.write(line)

    def flush(self) -> None:
        try:
            super().flush()
        except OSError as error:
            raise _no_room(error) from error

    def seek(self, offset: int, whence: int = 0) -> int:
        self.flush()
        return super().seek(offset, whence)

    def close(self) -> None:
        with suppress(OSError):  # what could not be flushed is no longer wanted
            super().close()

    def __exit__(self, *_: object) -> None:
        self.close()


def _no_room(error: OSError) -> EvalreglesError:
    return EvalreglesError(
        f"{tempfile.tempdir or 'TMPDIR'}: a temporary file cannot be written there: {error.strerror}. "
        "Make room, or set TMPDIR to a folder that has some."
    )
