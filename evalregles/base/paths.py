"""Places in documents and in rules files, written for people."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

from evalregles.base.text import shared_start

Key = str | int
KeyPath = tuple[Key, ...]


def key_path(parts: Iterable[Key]) -> str:
    """`types.cv.fields."dc.title".normalise[0]`"""
    return "".join(f"[{part}]" if isinstance(part, int) else "." + _toml_key(part) for part in parts)[1:]


def inline_toml(value: Any) -> str:
    if isinstance(value, Mapping):
        pairs = ", ".join(f"{_toml_key(key)} = {inline_toml(item)}" for key, item in value.items())
        return f"{{ {pairs} }}" if pairs else "{}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(inline_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False)


def _toml_key(key: str) -> str:
    return key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else json.dumps(key, ensure_ascii=False)


def short_names(paths: list[str]) -> dict[str, str]:
    """Each path without the folders that all of them share."""
    shared = min(shared_start(min(paths), max(paths)), min(map(len, paths)) - 1)
    start = max(paths[0].rfind(separator, 0, shared) for separator in "/\\") + 1
    return {path: path[start:] for path in paths}


def is_glob(path: str) -> bool:
    return any(mark in path for mark in "*?[")


def natural_order(name: str) -> tuple[str, str]:
    """Sorts `2.json` before `10.json`, which matters by position and among duplicates."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(30), name), name
