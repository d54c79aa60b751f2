"""The lock: the signed document, the gold's hash, and the readers that could be used, beside the rules."""

import tomllib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from evalregles.base import jsonio
from evalregles.base.paths import KeyPath, inline_toml, key_path
from evalregles.base.problems import EvalreglesError
from evalregles.base.text import read_text
from evalregles.hooks.registry import registry
from evalregles.rules.files import UNNAMED
from evalregles.rules.model import Rules
from evalregles.rules.signature import resolved_document, signature

HEADER = "# Written by `evalregles lock`. Review it like code; `--locked` fails when the rules drift.\n"
GOLD_HASH = "gold_hash"


def lock_path(rules: Rules) -> Path:
    if rules.files[-1].name == UNNAMED:
        raise EvalreglesError("A lock stands beside a rules file. Name one with --regles.")
    path = Path(rules.files[-1].name)
    # `cv.v1` and `cv.v2` need two locks, and `mine.lock` one that is not itself.
    is_toml = path.suffix.lower() == ".toml"
    return path.with_suffix(".lock") if is_toml else path.with_name(path.name + ".lock")


def lock_text(rules: Rules, gold_hash: str | None, readers: Iterable[str]) -> str:
    """`readers` are those of the data that the rules name.

    Arguments may call for any other, so all are listed.
    """
    import tomli_w

    head = {"signature": signature(rules, readers)} | ({GOLD_HASH: gold_hash} if gold_hash else {})
    return HEADER + tomli_w.dumps(head | resolved_document(rules, registry().readers))


def check_lock(rules: Rules, readers: Iterable[str] = (), gold_hash: str | None = None) -> None:
    """Of the readers, only those in use count; the gold does only when its hash is given."""
    path, fix = lock_path(rules), f"run `evalregles lock --regles {rules.files[-1].name}`"
    if not path.exists():
        raise EvalreglesError(f"{path}: no such lock. To write it, {fix}.")
    try:
        stored = tomllib.loads(read_text(path))
    except ValueError as error:
        raise EvalreglesError(f"{path}: not valid TOML: {error}. To write it again, {fix}.") from error
    current = resolved_document(rules, readers) | ({GOLD_HASH: gold_hash} if gold_hash else {})
    for key in {"signature", GOLD_HASH, "readers"} - current.keys():
        stored.pop(key, None)
    if isinstance(stored.get("readers"), dict):
        stored["readers"] = {
            name: stored["readers"][name] for name in current["readers"] if name in stored["readers"]
        }
    locked, now = dict(_settings(stored, ())), dict(_settings(current, ()))
    changed = sorted(key for key in locked.keys() | now.keys() if locked.get(key) != now.get(key))
    if changed:
        what = "The gold has" if changed == [GOLD_HASH] else "The rules have"
        lines = [
            f"  {sign} {key} = {side[key]}"
            for key in changed
            for sign, side in (("-", locked), ("+", now))
            if key in side
        ]
        heading = f"{what} drifted from {path} (- locked, + now):"
        raise EvalreglesError("\n".join([heading, *lines, f"If the change is meant, {fix}."]))


def _settings(table: dict[str, Any], path: KeyPath) -> Iterator[tuple[str, str]]:
    for key, value in table.items():
        if isinstance(value, dict) and value:
            yield from _settings(value, (*path, key))
        else:
            yield key_path((*path, key)), inline_toml(jsonio.loads(jsonio.canonical(value)))
