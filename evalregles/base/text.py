"""Bytes to text, and ids as text."""

import unicodedata
from pathlib import Path
from typing import Any

from evalregles.base.language import say
from evalregles.base.problems import EvalreglesError

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]


def encoding_of(sample: bytes) -> str:
    # chardet calls a UTF-8 file with one damaged byte cp1252, which would garble every other
    # record in silence. So it is asked only about text that is not mostly UTF-8.
    text = sample.decode("utf-8", "replace")
    damaged = text.count("\ufffd")
    sound = len(text) - len(text.encode("ascii", "ignore")) - damaged
    if sound >= damaged and b"\0" not in sample[:4]:
        return "utf-8-sig"
    import chardet

    return chardet.detect(sample, include_encodings=ENCODINGS)["encoding"] or "utf-8-sig"


def is_a_guess(encoding: str) -> bool:
    """Any bytes can be read as Windows-1252."""
    return "1252" in encoding


def not_utf8(name: str) -> str:
    template = "{file} is not UTF-8, and was read as Windows-1252. If it is something else, set `encoding`."
    return say(template, file=name)


def read_text(path: Path) -> str:
    return decode_text(path, read_bytes(path))


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise EvalreglesError(f"{path}: {error.strerror}. Check the path.") from error


def decode_text(path: Path, data: bytes) -> str:
    try:
        return data.decode(encoding_of(data))
    except UnicodeError as error:
        raise EvalreglesError(f"{path}: not readable as text ({error}). Save it as UTF-8.") from error


def shared_start(first: str, second: str) -> int:
    """How many characters two texts open with in common."""
    start, step = 0, 4096  # whole blocks compare far sooner than characters do
    while start < len(first) and first[start : start + step] == second[start : start + step]:
        start += step
    pairs = enumerate(zip(first[start : start + step], second[start : start + step]), start)
    return next((n for n, (one, other) in pairs if one != other), min(len(first), len(second)))


def labels(column: list[Any]) -> list[str | None]:
    """`label` on each."""
    types = set(map(type, column))
    if types == {int}:
        return list(map(str, column))
    if types == {str} and all(column):
        joined = " ".join(column)
        if joined.isascii() and ".0" not in joined and column == list(map(str.strip, column)):
            return column
    return list(map(label, column))


def label(raw: Any) -> str | None:
    """An id or a type, as text."""
    if type(raw) is str:
        text = (
            raw.strip() if raw.isascii() else unicodedata.normalize("NFC", raw).strip().strip("\ufeff\u200b")
        )
        # pandas writes the id 1 as 1.0 once a cell of its column is empty.
        return text[:-2] if text.endswith(".0") and text[:-2].isdecimal() else text or None
    if type(raw) is float and raw.is_integer():
        raw = int(raw)
    return str(raw) if type(raw) in (int, float) else None
