"""The documents that a page holds, as compressed JSON Lines: three lines for each batch."""

import base64
import zlib
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, compress
from typing import Any

from evalregles.base import jsonio
from evalregles.base.language import Language
from evalregles.render.html.batches import Batch, batches
from evalregles.render.html.differences import Differences, WrongField, note_changes
from evalregles.render.html.holding import held_positions
from evalregles.render.score import failure_text
from evalregles.render.summary import failure_name
from evalregles.report.comparison import ComparisonData
from evalregles.report.score import ScoreData
from evalregles.scoring.rows import Error, FieldRows

COUNTS = ("fields", "correct", "matched", "expected", "predicted")
LEVEL = 5  # higher ones take twice as long, for a few percent


class Documents:
    def __init__(self, report: ScoreData | ComparisonData, count: int, t: Language) -> None:
        self._details, self._t = report.details, t
        self._differences = Differences(report.details, report.redacted)
        self._held = held_positions(report, count)
        self._run_counts = [len(system.run_names) for system in report.details.systems]

    def packed(self) -> str:
        packer = zlib.compressobj(LEVEL)
        chunks = [packer.compress(line + b"\n") for line in self._lines()]
        return base64.b64encode(b"".join([*chunks, packer.flush()])).decode()

    def _lines(self) -> Iterator[bytes]:
        """For each batch: its errors and counts, its right values, and its sources.

        The script parses the last two only once one of their documents is opened.
        """
        first = 0
        for batch in batches(self._details.systems):
            positions = range(first, first := first + len(batch.ids))
            is_held = [self._held is None or position in self._held for position in positions]
            if not any(is_held):
                continue
            yield jsonio.dumps(self._head(batch, positions, is_held))
            if all(is_held):
                yield from (b"[" + b",".join(batch.right_values) + b"]", batch.sources)
            else:
                yield jsonio.dumps([_held_rows(block, is_held) for block in batch.right_values])
                yield jsonio.dumps(list(compress(jsonio.loads(batch.sources), is_held)))

    def _head(self, batch: Batch, positions: range, is_held: list[bool]) -> dict[str, Any]:
        def held(column: list[Any]) -> list[Any]:
            return list(compress(column, is_held))

        numbers = {name: number for number, name in enumerate(held(batch.ids))}
        failures = {
            (numbers[name], run): failure_name(self._t, reason)
            for run, reasons in enumerate(each for block in batch.documents for each in block.failures)
            for name, reason in reasons.items()
            if name in numbers
        }
        by_system: list[list[WrongField]] = []
        first_runs = accumulate(self._run_counts, initial=0)
        for block, stored, first_run in zip(batch.errors, self._details.systems, first_runs):
            runs = {name: number for number, name in enumerate(stored.run_names, first_run)}
            by_system.append([])
            for error in map(Error.decode, block.splitlines()):
                if error.id in numbers:
                    where = numbers[error.id], runs.get(error.run or "", first_run)
                    by_system[-1].append(self._differences.wrong_field(error, *where))
                    if error.kind == "failed":
                        failures[where] = failure_text(self._t, error)
        if len(by_system) > 1:
            failed = [
                Counter(numbers[name] for reasons in block.failures for name in reasons if name in numbers)
                for block in batch.documents
            ]
            note_changes(by_system, self._run_counts, failed)
        return {
            "ids": list(numbers),
            "types": held(batch.documents[0].types),
            "slices": [held(slices[positions.start : positions.stop]) for slices in self._details.slices],
            "counts": [
                {name: held(getattr(run, name)) for name in COUNTS}
                for block in batch.documents
                for run in block.runs
            ],
            "failures": [(*where, cause) for where, cause in failures.items()],
            "wrong": [field for fields in by_system for field in fields],
        }


def _held_rows(block: bytes, is_held: list[bool]) -> list[FieldRows]:
    numbers, fields = list(accumulate(is_held, initial=0)), FieldRows.decode(block)
    for rows in (rows for field in fields for rows in field.paths):
        keeps = list(map(is_held.__getitem__, rows.documents))
        for name in ("documents", "places", "expected", "predicted_places", "predicted"):
            if (column := getattr(rows, name)) is not None:
                setattr(rows, name, list(compress(column, keeps)))
        rows.documents = [numbers[document] for document in rows.documents]
    return fields
