"""Blocks of bytes that may not fit in memory, and yet behave as plain data."""

import os
from collections.abc import Iterable, Iterator
from itertools import pairwise
from threading import Lock
from typing import IO, Any
from weakref import finalize

IN_MEMORY = 2**20


class Spool:
    """Past a megabyte it moves to a file that has no name. It pickles, and threads can read it at once."""

    def __init__(self, blocks: Iterable[bytes] = ()) -> None:
        self._blocks: list[bytes] = []
        self._ends = [0]
        self._file: IO[bytes] | None = None
        self._lock = Lock()
        self.extend(blocks)

    def append(self, block: bytes) -> None:
        self._blocks.append(block)
        self._ends.append(self._ends[-1] + len(block))
        if self._ends[-1] > IN_MEMORY:
            if self._file is None:
                from evalregles.base.scratch import ScratchFile

                self._file = ScratchFile(IN_MEMORY)
                finalize(self, self._file.close)
            self._file.writelines(self._blocks)
            self._file.flush()
            self._blocks.clear()

    def __iter__(self) -> Iterator[bytes]:
        if self._file is None:
            return iter(self._blocks)
        return (self._read(start, end - start) for start, end in pairwise(self._ends))

    @property
    def size(self) -> int:
        return self._ends[-1]

    def _read(self, start: int, length: int) -> bytes:
        assert self._file is not None
        if hasattr(os, "pread"):  # a forked process shares the file's position, but not the lock
            return os.pread(self._file.fileno(), length, start)
        with self._lock:
            self._file.seek(start)
            return self._file.read(length)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Spool) and self._ends == other._ends and all(map(bytes.__eq__, self, other))

    def __reduce__(self) -> tuple[Any, ...]:
        return Spool, (), None, iter(self)

    def extend(self, blocks: Iterable[bytes]) -> None:
        for block in blocks:
            self.append(block)
