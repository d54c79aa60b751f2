"""Every input becomes a store: JSON Lines that can be read at any offset.

A plain JSON Lines file is its own store. Anything else is copied into a scratch one, so that
one join and one scorer serve every format.
"""

import os
from array import array
from collections.abc import Iterator, Sequence
from io import FileIO
from itertools import islice, repeat
from operator import add
from pathlib import Path
from typing import IO, Any

from msgspec import Struct

from evalregles.base import limits
from evalregles.base.problems import EvalreglesError
from evalregles.inputs.layout import Layout, decode_lines
from evalregles.inputs.source import BLOCK

SPAN = 2**20


class Extract(Struct):
    """Some stretches of a store. They travel as offsets when the receiver can open the file itself."""

    name: str
    path: str | None
    layout: Layout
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
        layout: Layout,
        path: str | None = None,
        labels: list[str] | None = None,
    ) -> None:
        self.name, self.file, self.layout, self.path, self.labels = name, file, layout, path, labels
        self.size = file.seek(0, os.SEEK_END)
        self.warnings: list[str] = []
        self.filled: dict[str | None, set[str]] = {}  # in a table, the columns that each type fills

    def where(self, line: int) -> str:
        return f"{self.name}, {self.labels[line] if self.labels else f'line {line + 1}'}"

    def extract(self, starts: Sequence[int], lengths: Sequence[int]) -> Extract:
        loaded = None if self.path else read_stretches(self.file, starts, lengths)
        return Extract(self.name, self.path, self.layout, starts, lengths, loaded)

    def first_records(self, spans: int = 1) -> list[dict[str, Any]]:
        """Those of the first megabytes that are objects."""
        lines = [line for span in islice(self.spans(), spans) for line in span.read()[0].splitlines()]
        return [record for record in decode_lines(lines, [()]) if type(record) is dict]

    def spans(self) -> Iterator[Extract]:
        """The whole store, cut at line ends. Of a line past the limit, only enough to tell is read."""
        start = 0
        while start < self.size:
            self.file.seek(min(start + SPAN, self.size))
            while (piece := self.file.readline(BLOCK)) and not piece.endswith(b"\n"):
                pass
            end = min(self.file.tell(), self.size)
            yield self.extract(
                array("q", [start]), array("q", [min(end - start, SPAN + limits.RECORD_BYTES + 2)])
            )
            start = end
