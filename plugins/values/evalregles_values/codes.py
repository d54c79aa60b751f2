"""Finds the code that a name stands for, as `country` and `language` both do."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from evalregles import fold


class Code(NamedTuple):
    kind: str
    code: str

    def __str__(self) -> str:
        return self.code


def code_reader(
    kind: str, names: Iterable[tuple[str, str]], codes: Iterable[tuple[str, str]]
) -> Callable[[str], Code | None]:
    """`names` and `codes` pair a spelling with its code. A spelling that two codes claim is not read."""
    by_name: dict[str, set[str]] = {}
    by_code: dict[str, set[str]] = {}
    for name, code in names:
        by_name.setdefault(_name_key(name), set()).add(code)
    for spelling, code in codes:
        by_code.setdefault(_code_key(spelling), set()).add(code)

    def read(text: str) -> Code | None:
        if len(text) > 100:
            return None
        claims = by_name.get(_name_key(text), set()) | by_code.get(_code_key(text), set())
        return Code(kind, claims.pop()) if len(claims) == 1 else None

    return read


def _name_key(name: str) -> str:
    name = fold(name).strip().removeprefix("the ").replace("&", "and")
    return re.sub(r"[-\s.,'()]", "", re.sub(r"\bst(e?)\b", r"saint\1", name))


def _code_key(code: str) -> str:
    """A code keeps its marks and accents: "n.a." is not Namibia."""
    return code.strip().lower().replace("_", "-")
