"""The first pass over a side's stores: where each record is, and its id."""

import re
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, compress
from operator import itemgetter
from typing import Any

from msgspec import Struct

from evalregles.base import jsonio, limits
from evalregles.base.paths import key_path
from evalregles.base.problems import EvalreglesError, some
from evalregles.inputs.layout import ABSENT, Layout, Unreadable, decode_lines, label, pick
from evalregles.inputs.store import Extract, Store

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


def scan(span: Extract) -> Scan:
    layout, lines = span.layout, span.read()[0].split(b"\n")
    if not lines[-1]:
        lines.pop()
    line_count, lengths = len(lines), list(map(len, lines))
    starts = list(accumulate(map((1).__add__, lengths[:-1]), initial=span.starts[0]))
    numbers: Sequence[int] = range(line_count)
    if min(lengths, default=0) < 4 or any(map(bytes.isspace, lines)):
        filled = [bool(line.strip(b" \t\r\x1a\xef\xbb\xbf")) for line in lines]
        lines, numbers = list(compress(lines, filled)), list(compress(numbers, filled))
        starts, lengths = list(compress(starts, filled)), list(compress(lengths, filled))
    wants_types = "only" in layout.settings
    too_long = bool(lengths) and lengths[-1] > limits.RECORD_BYTES  # only the last line of a span can be
    records = decode_lines(lines[: len(lines) - too_long], [layout.id, layout.type if wants_types else None])
    records += [Unreadable(limits.TOO_LONG)] * too_long
    ids, unreadable = layout.clean_ids(pick(records, layout.id)), {}
    for index in [index for index, found in enumerate(ids) if found is None] if None in ids else ():
        if isinstance(record := records[index], Unreadable):
            unreadable[index] = record.cause
            ids[index] = layout.clean_id(record.id or _salvaged_id(lines[index], layout))
        elif layout.settings.get("join") != "position":
            unreadable[index] = _why_no_id(lines[index], layout)
    types = list(map(label, pick(records, layout.type))) if wants_types else None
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


def gather(column: "array[int]", records: Sequence[int]) -> "array[int]":
    """What a column holds for these records. They often follow one another."""
    if records[0] >= 0 and list(records) == list(range(records[0], records[0] + len(records))):
        return column[records[0] : records[0] + len(records)]
    return array(column.typecode, itemgetter(*records)(column) if len(records) > 1 else [column[records[0]]])


class Index:
    """Records are numbered across the stores, in order."""

    def __init__(self, stores: list[Store]) -> None:
        self.stores = stores
        self.store_of, self.starts, self.lengths, self.lines = array("i"), array("q"), array("i"), array("q")

    def scans(self, run: Map) -> Iterator[tuple[int, Scan]]:
        """Each scan, with the number of its first record."""
        for number, store in enumerate(self.stores):
            first_line = 0
            for found in run(scan, store.spans()):
                first = len(self.starts)
                self.store_of += array("i", [number]) * len(found.ids)
                self.starts += found.starts
                self.lengths += found.lengths
                self.lines += array("q", [first_line + line for line in found.lines])
                first_line += found.line_count
                yield first, found

    def where(self, record: int) -> str:
        return self.stores[self.store_of[record]].where(self.lines[record])

    def extracts(self, records: Sequence[int]) -> list[tuple[Sequence[int], Extract]]:
        """For each store, the positions in `records` that it holds, and their lines. -1 is no record."""
        groups: dict[int, Any] = {0: range(len(records))}
        if len(self.stores) > 1 or -1 in records:
            groups = {}
            for position, record in enumerate(records):
                if record >= 0:
                    groups.setdefault(self.store_of[record], []).append(position)
        extracts = []
        for number, positions in groups.items():
            own = records if isinstance(positions, range) else [records[position] for position in positions]
            starts, lengths = gather(self.starts, own), gather(self.lengths, own)
            extracts.append((positions, self.stores[number].extract(starts, lengths)))
        return extracts

    def record(self, number: int) -> tuple[Layout, Any]:
        [(_, extract)] = self.extracts([number])
        return extract.layout, decode_lines(extract.read(), [()])[0]

    def keeps_later(self, name: str, earlier: int, later: int) -> bool:
        """Settle one id met twice."""
        policy = self.stores[0].layout.settings.get("duplicates", "error")
        if policy == "error" and self._content(earlier) != self._content(later):
            raise EvalreglesError(
                f'The id "{name}" has two different contents: {self.where(earlier)} and {self.where(later)}. '
                'Remove one, or set `duplicates` to "first" or "last".'
            )
        return bool(policy == "last")

    def _content(self, number: int) -> str:
        layout, record = self.record(number)
        kind, values = (pick([record], path)[0] for path in (layout.type, layout.values))
        if type(values) is dict:
            values = {key: value for key, value in values.items() if (*layout.values, key) != layout.id}
        return jsonio.canonical([label(kind), values])
