"""A report's stored rows, batch by batch, all its systems together."""

from collections.abc import Iterator
from itertools import groupby, islice, repeat
from typing import NamedTuple

from evalregles.base import jsonio
from evalregles.scoring.counts import DocumentBlock
from evalregles.scoring.system import StoredRows

LOADED_BATCH = 1000  # documents


class Batch(NamedTuple):
    """Each list has an entry for each system. What the report did not keep is empty."""

    documents: list[DocumentBlock]
    errors: list[bytes]
    right_values: list[bytes]
    sources: bytes

    @property
    def ids(self) -> list[str]:
        return self.documents[0].ids


def batches(systems: list[StoredRows]) -> Iterator[Batch]:
    first = systems[0]
    if first.documents is None:
        yield from _loaded(first)
        return
    for documents, errors, right_values, sources in zip(
        zip(*(system.document_blocks() for system in systems)),
        zip(*(system.error_blocks() for system in systems)),
        zip(*(system.right_values or repeat(b"[]") for system in systems)),
        first.sources or repeat(b"[]"),
    ):
        yield Batch(list(documents), list(errors), list(right_values), sources)


def _loaded(rows: StoredRows) -> Iterator[Batch]:
    """A report that was loaded from JSON knows only the documents that have errors."""
    lines = (line for block in rows.error_blocks() for line in block.splitlines(keepends=True))
    documents = ((key, b"".join(group)) for key, group in groupby(lines, _id_and_type))
    while chunk := list(islice(documents, LOADED_BATCH)):
        block = DocumentBlock([key[0] for key, _ in chunk], [key[1] for key, _ in chunk], {}, [], [], [])
        yield Batch([block], [b"".join(errors for _, errors in chunk)], [b"[]"], b"[]")


def _id_and_type(line: bytes) -> tuple[str, str | None]:
    error = jsonio.loads(line)
    return error["id"], error["type"]
