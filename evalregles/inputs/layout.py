"""Where things sit in a file's records, and decoding only those."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from functools import cache
from operator import itemgetter
from typing import Any, TypedDict

import msgspec
from msgspec import Struct

from evalregles.base import jsonio, limits
from evalregles.base.paths import KeyPath

ENVELOPE = "record"  # under this key when the file, not the record, gives the id
PROBLEM = b"\0problem:"  # opens the line that stands for a record that a reader could not read


class Unreadable(Struct, frozen=True):
    cause: str
    id: str | None = None


ABSENT: Any = Unreadable("absent")


class Layout(Struct, frozen=True):
    id: KeyPath | None
    type: KeyPath | None
    values: KeyPath
    confidence: KeyPath | None
    enveloped: bool
    settings: dict[str, Any]
    decimal: str | None = None
    """In a table whose cells have no type: its decimal mark, then the other one if its numbers use that."""
    columns: dict[str, str] = {}
    """The columns whose header is another spelling of a field's name."""
    foreign_columns: dict[str | None, list[str]] = {}
    """By type, the columns of a table that belong to other types."""

    @classmethod
    def of(cls, settings: Mapping[str, Any], values: KeyPath, named: bool, enveloped: bool) -> "Layout":
        """`values` is the default. `named`: the file gives ids and types, unless the rules say otherwise."""

        def path(key: str, default: KeyPath | None) -> KeyPath | None:
            written = settings.get(key, default)
            if written is None or written is False:
                return None
            return (ENVELOPE,) * enveloped + ((written,) if isinstance(written, str) else tuple(written))

        id_path = ("id",) if named and "id" not in settings else path("id", ("id",))
        typed = settings.get("typed") and "type" not in settings
        type_path = ("type",) if typed else path("type", ("type",))
        own = {key: value for key, value in settings.items() if key not in ("path", "exclude")}
        return cls(id_path, type_path, path("values", values) or (), path("confidence", None), enveloped, own)

    def written(self, path: KeyPath | None) -> KeyPath:
        return (path or ())[self.enveloped :]

    @property
    def cell_mark(self) -> str | None:
        """Set when the values are a row's cells, and not JSON inside one of them."""
        return None if self.values else self.decimal

    def clean_id(self, raw: Any) -> str | None:
        """`1`, `1.0` and `" 1"` are one id. None when there is none, and "" when `id_pattern` skips it."""
        text = label(raw)
        if text is None or "id_pattern" not in self.settings:
            return text
        match = _pattern(self.settings["id_pattern"]).fullmatch(text)
        return (match[match.re.groups] or "") if match else ""

    def clean_ids(self, raw: list[Any]) -> list[Any]:
        if "id_pattern" not in self.settings and set(map(type, raw)) == {str}:
            joined = "".join(raw)
            if (
                all(raw)
                and joined.isascii()
                and joined.isprintable()
                and " " not in joined
                and ".0" not in joined
            ):
                return raw
        return list(map(self.clean_id, raw))


def label(raw: Any) -> str | None:
    """An id or a type, as text."""
    if type(raw) is str:
        text = unicodedata.normalize("NFC", raw).strip().strip("\ufeff\u200b")
        # pandas writes the id 1 as 1.0 once a cell of its column is empty.
        return text[:-2] if text.endswith(".0") and text[:-2].isdecimal() else text or None
    if type(raw) is float and raw.is_integer():
        raw = int(raw)
    return str(raw) if type(raw) in (int, float) else None


def decode_lines(lines: list[bytes], paths: list[KeyPath | None]) -> list[Any]:
    """A record or an `Unreadable` for each line. Keys that no path starts with are skipped."""
    decode = _decoder(tuple(dict.fromkeys(path[0] if path else 0 for path in paths if path is not None)))
    try:
        return list(map(decode, lines))
    except (msgspec.DecodeError, ValueError, RecursionError):
        return [_decode_line(decode, line) for line in lines]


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


def pick(records: list[Any], path: KeyPath | None) -> list[Any]:
    """What each record holds at a path, or ABSENT."""
    if path is None:
        return [ABSENT] * len(records)
    for key in path:
        try:
            if isinstance(key, int):
                raise TypeError  # a text can be indexed too
            records = list(map(itemgetter(key), records))
        except (TypeError, KeyError):
            records = [_inside(record, key) for record in records]
    return records


def _inside(value: Any, key: str | int) -> Any:
    if isinstance(key, int):
        return value[key] if type(value) is list and -len(value) <= key < len(value) else ABSENT
    return value.get(key, ABSENT) if type(value) is dict else ABSENT


@cache
def _decoder(keys: tuple[str | int, ...]) -> Callable[[bytes], Any]:
    if not all(isinstance(key, str) and key.isidentifier() for key in keys):
        return msgspec.json.decode
    wanted = TypedDict("wanted", dict.fromkeys(keys, Any), total=False)  # type: ignore[misc]
    return msgspec.json.Decoder(wanted).decode


_pattern = cache(re.compile)
