"""JSON: lines, an array, or one object of values by id."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import IO

from evalregles.base import jsonio, limits
from evalregles.base.problems import EvalreglesError
from evalregles.hooks.api import Record
from evalregles.inputs.reading.file import BLOCK, FileSource
from evalregles.rules.inputs import InputSettings

# An array of records, or an object spread over several lines.
NOT_LINES = re.compile(rb"(\xef\xbb\xbf)?\s*(\[\s*(\{|\]|null|$)|\{[ \t]*\r?\n)")
BETWEEN_RECORDS = re.compile(r"[\s,]*")
TEXT_OR_BRACKET = re.compile(r'"(?:[^"\\\n]|\\.)*+"|([{\[])|([}\]])')
RECORD_KEYS = {"id", "attendu", "donnees"}


def read_json(source: FileSource) -> Iterable[Record] | IO[bytes]:
    """What a file holds decides, as `.json` and `.jsonl` are often swapped."""
    file = source.utf8()
    head = file.read(BLOCK)
    is_one_line = (
        source.name.lower().endswith((".json", ".json.gz"))
        and head.lstrip()[:1] == b"{"
        and b"\n" not in head.strip()
    )
    if not (NOT_LINES.match(head) or (is_one_line and file.seek(0, os.SEEK_END) <= limits.RECORD_BYTES)):
        return file
    text = source.text().read()
    records = _records_in(text, source.name)
    first = list(islice(records, 2))
    if len(first) == 1 and _is_values_by_id(first[0].data, source.options):
        return (Record(f'key "{key}"', values, id=key) for key, values in jsonio.outer_pairs(text))
    return chain(first, records)


def _is_values_by_id(data: object, settings: InputSettings) -> bool:
    if type(data) is not dict or data.keys() & RECORD_KEYS or settings.id or settings.values:
        return False
    return dict in map(type, data.values()) and all(
        values is None or type(values) is dict for values in data.values()
    )


def _records_in(text: str, name: str) -> Iterator[Record]:
    """One by one, so that each has its line, and a damaged one costs no other."""
    position = len(text) - len(text.lstrip())
    in_array = text[position] == "["
    if in_array:
        position += 1
    line, counted, scan = 1, 0, jsonio.lenient_decoder().raw_decode
    while True:
        start = BETWEEN_RECORDS.match(text, position).end()  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, start), start
        if start == len(text):
            if in_array:
                yield Record(f"line {line}", problem="the array is not closed: the file seems cut short")
            return
        if in_array and text[start] == "]":
            if text[start + 1 :].strip():
                raise EvalreglesError(
                    f"{name}, line {line}: something follows the array. Keep one array a file."
                )
            return
        try:
            data, position = scan(text, start)
        except (ValueError, RecursionError):
            position = _end_of_record(text, start)
            data = text[start:position].encode(errors="replace")
            in_array = in_array and position < len(text)  # a record that is cut short says so itself
        yield Record(f"line {line}", data)


def _end_of_record(text: str, start: int) -> int:
    depth = 0
    for token in TEXT_OR_BRACKET.finditer(text, start):
        depth += bool(token[1]) - bool(token[2])
        if depth <= 0:
            return token.end()
    return len(text)
