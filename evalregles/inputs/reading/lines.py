"""Records as the lines of a store, and back."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypedDict

import msgspec
from msgspec import Struct

from evalregles.base import jsonio, limits
from evalregles.base.paths import KeyPath
from evalregles.base.text import label
from evalregles.hooks.api import Record

ENVELOPE = "record"  # under this key when the file, not the record, gives the id
PROBLEM = b"\0problem:"  # opens the line that stands for a record that a reader could not read


class Unreadable(Struct, frozen=True):
    cause: str
    id: str | None = None


def line_of(record: Record, id_key: str | None) -> bytes:
    data, problem = record.data, record.problem
    if type(data) is bytes:  # JSON that its reader could not parse: the index will say why
        return data.replace(b"\n", b" ")
    if problem is None:
        try:
            return jsonio.dumps(
                data if record.id is None else {"id": record.id, "type": record.type, ENVELOPE: data}
            )
        except RecursionError:
            problem = limits.TOO_DEEP
        except (TypeError, ValueError) as error:
            problem = limits.TOO_MANY_DIGITS if "digits" in str(error) else str(error)
    inner_id = label(data.get(id_key or "id")) if type(data) is dict else None
    return PROBLEM + jsonio.dumps([problem, record.id or inner_id])


def decode_lines(lines: list[bytes], paths: list[KeyPath | None]) -> list[Any]:
    """A record or an `Unreadable` for each line. Keys that no path starts with are skipped."""
    decode = _decoder(tuple(dict.fromkeys(path[0] if path else 0 for path in paths if path is not None)))
    try:
        return list(map(decode, lines))
    except (msgspec.DecodeError, ValueError, RecursionError):
        return [_decode_line(decode, line.removesuffix(b"\n")) for line in lines]


def _decode_line(decode: Callable[[bytes], Any], line: bytes) -> Any:
    if line.startswith(PROBLEM):
        return Unreadable(*jsonio.loads(line[len(PROBLEM) :]))
    try:
        try:
            return decode(line)
        except (msgspec.DecodeError, ValueError):
            return jsonio.loads(line)
    except RecursionError:
        return Unreadable(limits.TOO_DEEP)
    except ValueError as error:
        return Unreadable(jsonio.why_not_json(error))


@cache
def _decoder(keys: tuple[str | int, ...]) -> Callable[[bytes], Any]:
    if not all(isinstance(key, str) and key.isidentifier() for key in keys):
        return msgspec.json.decode
    wanted = TypedDict("wanted", dict.fromkeys(keys, Any), total=False)  # type: ignore[misc]
    return msgspec.json.Decoder(wanted).decode
