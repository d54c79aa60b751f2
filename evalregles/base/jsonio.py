"""JSON in and out. msgspec does the work; `json` takes what it refuses: NaN and lone surrogates."""

import json
import math
import os
from functools import cache
from typing import Any

import msgspec

from evalregles.base import limits


class Opaque:
    """A value that JSON has no type for."""

    __slots__ = ()

    def as_json(self) -> object:
        return str(self)


def loads(data: bytes | str) -> Any:
    """Raises ValueError or RecursionError."""
    try:
        return msgspec.json.decode(data)
    except (msgspec.DecodeError, UnicodeError):
        text = data if isinstance(data, str) else data.decode("utf-8-sig")
        return lenient_decoder().decode(text)


@cache
def lenient_decoder() -> json.JSONDecoder:
    """NaN is null, as pandas means it. A number that no float can hold stays text."""
    return json.JSONDecoder(parse_constant=_constant, parse_float=_float)


def outer_pairs(text: str) -> list[tuple[str, Any]]:
    """The entries of the object that opens the text, those with a repeated key included."""
    last: list[tuple[str, Any]] = []

    def keep(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        nonlocal last
        last = pairs  # the outermost object is the last to close
        return dict(pairs)

    json.JSONDecoder(parse_constant=_constant, parse_float=_float, object_pairs_hook=keep).raw_decode(
        text, text.index("{")
    )
    return last


def why_not_json(error: ValueError | RecursionError) -> str:
    """The cause, without quoting the data."""
    if isinstance(error, RecursionError):
        return "nested too deep"
    if isinstance(error, json.JSONDecodeError):
        where = f"line {error.lineno}, column {error.colno}" if error.lineno > 1 else f"column {error.colno}"
        cause = "more follows the record" if error.msg == "Extra data" else error.msg.removesuffix(" at")
        return f"not valid JSON: {cause[0].lower()}{cause[1:]} ({where})"
    if isinstance(error, UnicodeDecodeError):
        return f"not valid {error.encoding} (byte {error.start + 1})"
    return f"past a limit: {limits.TOO_MANY_DIGITS}"


def dumps(value: object) -> bytes:
    try:
        return _encode(value)
    except UnicodeEncodeError:
        return json.dumps(to_builtins(value), separators=(",", ":")).encode()


def to_builtins(value: object) -> Any:
    return msgspec.to_builtins(value, enc_hook=_plain)


def canonical(value: object) -> str:
    """The same text for the same JSON, whatever the order of its keys."""
    return json.dumps(value, sort_keys=True, default=str)


def same_as_written(first: Any, second: Any) -> bool:
    """`==`, except that true is not 1."""
    if first != second:
        return False
    if type(first) is list:
        return all(map(same_as_written, first, second))
    if type(first) is dict:
        return all(same_as_written(value, second[key]) for key, value in first.items())
    return (type(first) is bool) == (type(second) is bool)


def show(value: object) -> str:
    """A value on one line, as a person would write it in JSON."""
    return _show(value)


def _constant(name: str) -> str | None:
    return None if name == "NaN" else name


def _float(text: str) -> float | str:
    number = float(text)
    return number if math.isfinite(number) else text


def _plain(value: Any) -> object:
    """Data has been through `python_values`. This is for what steps return, and for rules given as a dict."""
    if isinstance(value, str):
        return str.__str__(value)[:]
    if isinstance(value, Opaque):
        return value.as_json()
    if isinstance(value, os.PathLike):
        return str(value)
    if hasattr(value, "tolist"):  # numpy
        return value.tolist()
    if hasattr(value, "items"):
        return dict(value.items())
    raise TypeError(f"a {type(value).__name__} has no JSON form")


_encode = msgspec.json.Encoder(enc_hook=_plain, decimal_format="number").encode
_show = json.JSONEncoder(ensure_ascii=False, default=to_builtins).encode
