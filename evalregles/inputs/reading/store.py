"""Every input becomes a store: JSON Lines that can be read at any offset.

A plain JSON Lines file is its own store. Anything else is copied into a scratch one, so that
one join and one scorer serve every format.
"""

import os
from array import array
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from enum import Enum
from io import FileIO
from itertools import islice, repeat
from operator import add
from pathlib import Path
from typing import IO, Any

from msgspec import Struct

from evalregles.base import limits
from evalregles.base.hashing import hash_of_file
from evalregles.base.problems import EvalreglesError
from evalregles.inputs.reading.file import BLOCK, version_of
from evalregles.inputs.reading.lines import decode_lines

SPAN = 2**20


class RecordKind(Enum):
    RECORD = "holds its values under a key"
    FILE = "a file of a folder"
    ROW_OF_CELLS = "a row whose texts have no type"
    TYPED_ROW = "a row of a columnar file"
    FRAME_ROW = "a row of a data frame"


class ByteRanges(Struct):
    """Some stretches of a store. They travel as offsets when the receiver can open the file itself."""

    name: str
    path: str | None
    starts: Sequence[int]
    lengths: Sequence[int]
    loaded: list[bytes] | None = None

    def read(self) -> list[bytes]:
        if self.loaded is not None:
            return self.loaded
        try:
            with Path(self.path or "").open("rb", buffering=0) as file:
                return read_stretches(file, self.starts, self.lengths)
        except OSError as error:
            raise EvalreglesError(
                f"{self.path}: {error.strerror}. Every worker must see the inputs at the same path."
            ) from error


def read_stretches(file: IO[bytes], starts: Sequence[int], lengths: Sequence[int]) -> list[bytes]:
    first, total = min(starts), sum(lengths)
    extent = max(map(add, starts, lengths)) - first
    if extent > 4 * total + BLOCK:
        if isinstance(file, FileIO) and hasattr(os, "pread"):  # one system call a record instead of two
            return list(map(os.pread, repeat(file.fileno()), lengths, starts))
        seek, read = file.seek, file.read
        return [read(length) for start, length in zip(starts, lengths) if seek(start) >= 0]
    file.seek(first)
    block = file.read(extent)
    return [block[start - first : start - first + length] for start, length in zip(starts, lengths)]


class Store:
    def __init__(
        self,
        name: str,
        file: IO[bytes],
        kind: RecordKind,
        warnings: list[str],
        path: str | None = None,
        labels: list[str] | None = None,
    ) -> None:
        self.name, self.file, self.kind, self.warnings = name, file, kind, warnings
        self.path = path  # set when other processes can open the file
        self.labels = labels  # where each line came from, when that is not its number
        self.size = file.seek(0, os.SEEK_END)
        self.version: tuple[int, ...] | None = None  # of the file at `path`, when it was opened
        self.is_on_disk = False  # whether `name` is the path of a file or a folder
        self.reader: str | None = None
        self.file_hash: str | None = None
        self.decimal: str | None = None  # the usual decimal mark of untyped cells

    def content_hash(self) -> str:
        """Of the file as it was given. Of a folder or of records in memory, that of their JSON Lines."""
        self.file_hash = self.file_hash or hash_of_file(self.file)
        return self.file_hash

    def check_unchanged(self) -> None:
        if self.path and version_of(self.path) != self.version:
            raise EvalreglesError(
                f"{self.name} changed while it was being read. Run again once it is complete."
            )

    def where(self, line: int) -> str:
        return f"{self.name}, {self.labels[line] if self.labels else f'line {line + 1}'}"

    def ranges(self, starts: Sequence[int], lengths: Sequence[int]) -> ByteRanges:
        loaded = None if self.path else read_stretches(self.file, starts, lengths)
        return ByteRanges(self.name, self.path, starts, lengths, loaded)

    def first_records(self, spans: int = 1) -> list[dict[str, Any]]:
        """Those of the first megabytes that are objects."""
        lines = [line for span in islice(self.spans(), spans) for line in span.read()[0].splitlines()]
        return [record for record in decode_lines(lines, [()]) if type(record) is dict]

    def count_records(self) -> int:
        return sum(bool(line.strip()) for span in self.spans() for line in span.read()[0].split(b"\n"))

    def spans(self) -> Iterator[ByteRanges]:
        """The whole store, cut at line ends. Of a line past the limit, only enough to tell is read."""
        start = 0
        while start < self.size:
            # A file on disk is not kept open, since a run may have thousands of parts.
            with Path(self.path).open("rb") if self.path else nullcontext(self.file) as file:
                file.seek(min(start + SPAN, self.size))
                while (piece := file.readline(BLOCK)) and not piece.endswith(b"\n"):
                    pass
                end = min(file.tell(), self.size)
            yield self.ranges(
                array("q", [start]), array("q", [min(end - start, SPAN + limits.RECORD_BYTES + 2)])
            )
            start = end
