"""Turns the `file` of a `synonyms` step into its `groups`, so that the rules hold the content."""

import csv
import io
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from evalregles.base.problems import EvalreglesError
from evalregles.base.text import read_text

# On a tie the first wins: a comma is the likeliest to be part of a cell.
DELIMITERS = "\t;,|"


def inline_synonym_files(table: dict[str, Any], folder: Path, name: str) -> list[str]:
    """Changes the table of the rules file `name` in place, and gives the files that it read.

    What is malformed is left for validation.
    """
    named = table["chains"].values() if isinstance(table.get("chains"), dict) else ()
    chains = (chain for chain in (*named, *_chains_of_rules(table)) if isinstance(chain, list))
    paths = []
    for step in (step for chain in chains for step in chain if _names_a_file(step)):
        path = folder / os.path.expanduser(step.pop("file"))  # noqa: PTH111 - Path's may raise
        if not path.is_file():
            raise EvalreglesError(f'{name}: synonyms: no file "{path}". The path is relative to this file.')
        step["groups"] = [*step.get("groups", ()), *read_groups(path)]
        paths.append(str(path))
    return paths


def _chains_of_rules(table: dict[str, Any]) -> Iterator[Any]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _chains_of_rules(value)
        elif key == "normalise":
            yield value


def _names_a_file(step: Any) -> bool:
    is_synonyms = isinstance(step, dict) and step.get("use") == "synonyms"
    return is_synonyms and isinstance(step.get("file"), str) and isinstance(step.get("groups", []), list)


def read_groups(path: Path) -> list[list[str]]:
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise EvalreglesError(f"{path}: synonyms are read from CSV. Save the sheet as CSV.")
    text = read_text(path)
    if announced := re.match(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', text):
        text, delimiter = text[announced.end() :], announced[1]
    else:
        delimiter = max(DELIMITERS, key=lambda mark: sum(len(row) > 1 for row in _rows(path, text, mark)))
    groups, lines = [], text.splitlines()
    for number, row in enumerate(_rows(path, text, delimiter, strict=True), 1):
        members = list(dict.fromkeys(filter(None, map(str.strip, row))))
        if len(members) > 1:
            groups.append(members)
        elif len(row) == 1 and row[0] in lines and any(mark in row[0] for mark in DELIMITERS):
            raise EvalreglesError(
                f"{path}, row {number}: the other rows separate their cells with {delimiter!r}, "
                "and this one must too."
            )
    if not groups:
        raise EvalreglesError(f"{path}: no row has two synonyms. Put each group on one row, one to a cell.")
    return groups


def _rows(path: Path, text: str, delimiter: str, strict: bool = False) -> list[list[str]]:
    rows = csv.reader(
        io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=strict
    )
    try:
        return list(rows)
    except csv.Error as error:
        raise EvalreglesError(
            f"{path}, line {rows.line_num}: a quote is unclosed or misplaced ({error})."
        ) from error
