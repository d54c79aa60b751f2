"""A file as readers see it: seekable, uncompressed, and decoded on demand."""

import codecs
import io
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from functools import cached_property, partial
from pathlib import Path
from typing import IO, Any

from evalregles.base import limits
from evalregles.base.hashing import hash_of_file
from evalregles.base.problems import EvalreglesError
from evalregles.base.text import encoding_of, is_a_guess, not_utf8
from evalregles.rules.inputs import InputSettings

BLOCK = 2**18
STANDARD_INPUT = "-"
CUT_CHARACTER = "evalregles-cut"


def _drop_cut_character(error: UnicodeError) -> tuple[str, int]:
    """A file that stops inside a character is a cut file, not one in another encoding."""
    if isinstance(error, UnicodeDecodeError) and error.reason in ("unexpected end of data", "truncated data"):
        return "\ufffd", error.end
    raise error


codecs.register_error(CUT_CHARACTER, _drop_cut_character)


def scratch_file(files: ExitStack) -> IO[bytes]:
    """Has no name, so that documents are never left on disk."""
    from evalregles.base.scratch import ScratchFile

    return files.enter_context(ScratchFile(4 * 2**20))


def version_of(path: str) -> tuple[int, ...] | None:
    """Differs once the file is rewritten, replaced or removed."""
    try:
        status = Path(path).stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


class FileSource:
    def __init__(self, name: str, options: InputSettings, files: ExitStack) -> None:
        self.name = "standard input" if name == STANDARD_INPUT else name
        self.options, self._files = options, files
        self.settings: Mapping[str, Any] = options.written
        self.id_column = options.id_column
        self.decimal, self._is_copied = ".", False
        self.warnings: list[str] = []
        if name == STANDARD_INPUT and sys.stdin is None:
            raise EvalreglesError("standard input is closed. Name a file in place of `-`.")
        self._file: IO[bytes] = sys.stdin.buffer if name == STANDARD_INPUT else self._open(Path(name))
        # Other processes can open a plain file themselves, but not /dev/stdin or a pipe.
        plain = name != STANDARD_INPUT and Path(name).is_file() and not name.startswith(("/dev/", "/proc/"))
        self.on_disk = self._file if plain else None
        if not plain:
            self._file = self._copy(iter(partial(self._file.read, BLOCK), b""))
        self.version = version_of(name) if plain else None
        self.hash = hash_of_file(self._file)
        if self.binary().read(2) == b"\x1f\x8b":
            self._file = self._copy(self._expanded())

    def binary(self) -> IO[bytes]:
        self._file.seek(0)
        return self._file

    def text(self, newline: str | None = None) -> IO[str]:
        encoding = self.encoding
        # The wrapper closes the file with it, so it must live as long.
        return self._files.enter_context(io.TextIOWrapper(self.binary(), encoding, CUT_CHARACTER, newline))

    def close_original(self) -> None:
        """Once a copy stands for it, since a run may have thousands of parts."""
        if self.on_disk and self._is_copied:
            self.on_disk.close()

    def utf8(self) -> IO[bytes]:
        """The file itself when it is UTF-8 with line feeds, else a copy that is."""
        head = self.binary().read(BLOCK)
        if self.encoding in ("utf-8", "utf-8-sig") and (b"\n" in head or b"\r" not in head):
            return self.binary()
        return self._copy(map(str.encode, iter(partial(self.text().read, BLOCK), "")))

    @cached_property
    def encoding(self) -> str:
        if self.options.encoding:
            name = codecs.lookup(self.options.encoding).name
            return "utf-8-sig" if name == "utf-8" else name
        # ASCII says nothing, so the sample is the first stretch that is not.
        file = self.binary()
        sample = file.read(BLOCK)
        while sample.isascii() and b"\0" not in sample[:4] and (block := file.read(BLOCK)):
            sample = block
        encoding = encoding_of(sample + file.readline(BLOCK))
        if is_a_guess(encoding):
            self.warnings.append(not_utf8(self.name))
        return encoding

    def _open(self, path: Path) -> IO[bytes]:
        return self._files.enter_context(path.open("rb"))

    def _expanded(self) -> Iterator[bytes]:
        from gzip import GzipFile

        packed, size = self.binary(), 0
        with GzipFile(fileobj=packed) as file:
            while block := file.read(BLOCK):
                size += len(block)
                if limits.expands_too_much(packed.tell(), size):
                    raise EvalreglesError(f"{self.name}: {limits.TOO_EXPANDED}.")
                yield block

    def _copy(self, blocks: Iterator[bytes]) -> IO[bytes]:
        copy = scratch_file(self._files)
        for block in blocks:
            copy.write(block)
        copy.seek(0)
        self._is_copied = True
        return copy
