"""Freeze the resolved rules, and the versions behind them."""

import os
from pathlib import Path

from evalregles.base.text import write_atomically
from evalregles.commands.setup import compile_rules
from evalregles.rules.signature import lock_path, lock_text


def lock(rules: str | os.PathLike[str]) -> Path:
    """Write `cv.lock` beside `cv.toml`, and return its path."""
    resolved = compile_rules(rules).rules
    write_atomically(lock_path(resolved), [lock_text(resolved).encode()])
    return lock_path(resolved)
