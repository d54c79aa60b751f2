"""The first pass over a side's inputs: where each record is, and its id."""

import re
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from io import BytesIO
from itertools import accumulate, compress
from typing import Any

from msgspec import Struct

from evalregles.base import jsonio, limits
from evalregles.base.hashing import combined
from evalregles.base.paths import key_path
from evalregles.base.problems import EvalreglesError, some
from evalregles.base.text import label, labels
from evalregles.inputs.finding.layout import ABSENT, Input, Layout, pick
from evalregles.inputs.finding.locating import Locator
from evalregles.inputs.reading.lines import Unreadable, decode_lines
from evalregles.inputs.reading.store import ByteRanges

Map = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]


class Scan(Struct):
    """The records of one span. An id is "" when `id_pattern` skips it, and None when there is none."""

    ids: list[str | None]
    types: list[str | None] | None
    starts: "array[int]"
    lengths: "array[int]"
    lines: Sequence[int]
    line_count: int
    unreadable: dict[int, str]


def scan(layout: Layout, span: ByteRanges) -> Scan:
    lines = BytesIO(span.read()[0]).readlines()  # far quicker than `split`, but it keeps the line ends
    line_count, lengths = len(lines), [len(line) - 1 for line in lines]
    if lines and not lines[-1].endswith(b"\n"):
        lengths[-1] += 1
    starts = list(accumulate(map(len, lines[:-1]), initial=span.starts[0]))
    numbers: Sequence[int] = range(line_count)
    if min(lengths, default=0) < 4 or any(map(bytes.isspace, lines)):
        filled = [bool(line.strip(b" \t\r\n\x1a\xef\xbb\xbf")) for line in lines]
        lines, numbers = list(compress(lines, filled)), list(compress(numbers, filled))
        starts, lengths = list(compress(starts, filled)), list(compress(lengths, filled))
    wants_types = bool(layout.settings.only)
    too_long = bool(lengths) and lengths[-1] > limits.RECORD_BYTES  # only the last line of a span can be
    records = decode_lines(lines[: len(lines) - too_long], [layout.id, layout.type if wants_types else None])
    records += [Unreadable(limits.TOO_LONG)] * too_long
    ids, unreadable = layout.clean_ids(pick(records, layout.id)), {}
    for index in [index for index, found in enumerate(ids) if found is None] if None in ids else ():
        line, record = lines[index][: lengths[index]], records[index]
        if isinstance(record, Unreadable):
            unreadable[index] = record.cause
            ids[index] = layout.clean_id(record.id or _salvaged_id(line, layout))
        elif layout.settings.join == "id":
            unreadable[index] = _why_no_id(line, layout)
    types = labels(pick(records, layout.type)) if wants_types else None
    return Scan(ids, types, array("q", starts), array("i", lengths), numbers, line_count, unreadable)


def _salvaged_id(line: bytes, layout: Layout) -> Any:
    """The id that a damaged line opens with, so that its document can say why it failed."""
    if layout.id is None or len(layout.id) != 1:
        return None
    key = re.escape(jsonio.dumps(layout.id[0]))
    match = re.match(rb"[^{]*\{[^{\[]*?" + key + rb'\s*:\s*("[^"\\]*"|\d+(?=\s*,))', line[:1000])
    return match and match[1].strip(b'"').decode("utf-8", "replace")


def _why_no_id(line: bytes, layout: Layout) -> str:
    record = decode_lines([line], [()])[0]
    if isinstance(record, Unreadable):
        return record.cause
    where = key_path(layout.written(layout.id))
    if pick([record], layout.id)[0] is not ABSENT:
        return f"the id, at `{where}`, is empty, or is not a text or a number"
    if not isinstance(record, dict):
        return "the record is not an object"
    return f"the record has no id at `{where}`; its keys are {some(record)}"


def _is_failure(values: Any) -> bool:
    return (
        values is None
        or isinstance(values, Unreadable)
        or (type(values) is dict and values.keys() == {"error"})
    )


class BatchPart(Struct):
    """The records that one input holds for one batch."""

    positions: Sequence[int]
    """Of their documents, in the batch."""
    layout: Layout
    ranges: ByteRanges


class Index:
    """Records are numbered across the inputs, in order."""

    def __init__(self, inputs: list[Input]) -> None:
        self.inputs, self.settings = inputs, inputs[0].layout.settings
        self.input_of, self.starts, self.lengths, self.lines = array("i"), array("q"), array("i"), array("q")

    def scans(self, run: Map) -> Iterator[tuple[int, Scan]]:
        """Each scan, with the number of its first record."""
        for number, source in enumerate(self.inputs):
            first_line = 0
            for scanned in run(partial(scan, source.layout), source.store.spans()):
                first = len(self.starts)
                self.input_of += array("i", [number]) * len(scanned.ids)
                self.starts += scanned.starts
                self.lengths += scanned.lengths
                self.lines += array("q", [first_line + line for line in scanned.lines])
                first_line += scanned.line_count
                yield first, scanned

    @property
    def name(self) -> str:
        return " + ".join(source.store.name for source in self.inputs)

    def content_hash(self) -> str:
        return combined([source.store.content_hash() for source in self.inputs])

    def where(self, record: int) -> str:
        return self.inputs[self.input_of[record]].store.where(self.lines[record])

    def parts(self, records: Sequence[int]) -> list[BatchPart]:
        """-1 stands for no record."""
        positions_by_input: dict[int, Any] = {0: range(len(records))}
        if len(self.inputs) > 1 or -1 in records:
            positions_by_input = {}
            for position, record in enumerate(records):
                if record >= 0:
                    positions_by_input.setdefault(self.input_of[record], []).append(position)
        parts = []
        for number, positions in positions_by_input.items():
            held, source = [records[position] for position in positions], self.inputs[number]
            starts, lengths = ([column[record] for record in held] for column in (self.starts, self.lengths))
            parts.append(BatchPart(positions, source.layout, source.store.ranges(starts, lengths)))
        return parts

    def record(self, number: int) -> tuple[Layout, Any]:
        [part] = self.parts([number])
        return part.layout, decode_lines(part.ranges.read(), [()])[0]

    def keeps_later(self, name: str, earlier: int, later: int) -> bool:
        """Which record stands for an id that is met twice."""
        first, second = self._type_and_values(earlier), self._type_and_values(later)
        if self.settings.duplicates == "error" and jsonio.canonical(first) != jsonio.canonical(second):
            raise EvalreglesError(
                f'The id "{name}" has two different contents: {self.where(earlier)} and {self.where(later)}. '
                'Remove one, or set `duplicates` to "first" or "last".'
            )
        if _is_failure(first[1]) != _is_failure(second[1]):
            return _is_failure(first[1])  # a retry's answer beats the failure, wherever each was saved
        return self.settings.duplicates == "last"

    def _type_and_values(self, number: int) -> tuple[str | None, Any]:
        layout, record = self.record(number)
        [document_type], [values] = pick([record], layout.type), Locator(layout).values([record])
        if type(values) is dict:
            values = {key: value for key, value in values.items() if (*layout.values, key) != layout.id}
        return label(document_type), values
