"""Finding and parsing a rules file, and those it extends."""

import glob
import os
import tomllib
from collections.abc import Callable, Mapping
from math import isfinite
from pathlib import Path
from typing import Any

from evalregles.base import jsonio, resources
from evalregles.base.hashing import hash_of_bytes
from evalregles.base.paths import is_glob
from evalregles.base.problems import EvalreglesError, did_you_mean
from evalregles.base.text import decode_text, read_bytes
from evalregles.rules.model import RuleFile
from evalregles.rules.schema_forms import is_table_by_type, without_models
from evalregles.rules.schemas import read_schema, with_references
from evalregles.rules.synonym_files import inline_synonym_files

RulesSource = str | os.PathLike[str] | Mapping[str, Any] | None
UNNAMED = "rules"
SIDES = ("gold", "predictions")


def locate(name: str | os.PathLike[str]) -> Path:
    """In the current folder, then in its `regles/`. Never among the packaged examples."""
    path = Path(name)
    for candidate in (path, "regles" / path):
        if os.path.exists(candidate):  # noqa: PTH110 - Path.exists raises on a name that is too long
            return candidate
    nearby = [file.name for folder in (path.parent, Path("regles")) for file in folder.glob("*.toml")]
    advice = did_you_mean(path.name, nearby)
    if not advice and path.name in (file.name for file in resources.folder("regles").iterdir()):
        advice = f" To copy the example, run `evalregles init --example {path.stem}`."
    raise EvalreglesError(f"{name}: no such rules file, here or in regles/.{advice}")


def read_rule_files(source: RulesSource) -> list[RuleFile]:
    if source is None or isinstance(source, Mapping):
        return _from_python(dict(source or {}))
    return _read(locate(source), ())


def _from_python(source: dict[str, Any]) -> list[RuleFile]:
    sides = [side for side in SIDES if isinstance(source.get(side), Mapping) and "schema" in source[side]]
    for side in sides:
        schema = without_models(source[side]["schema"], f"{UNNAMED}: {side}.schema")
        source[side] = {**source[side], "schema": schema}
    try:
        table = jsonio.loads(jsonio.dumps(source))
    except TypeError as error:
        raise EvalreglesError(f"The rules must hold only what TOML can: {error}.") from error
    content, schemas = jsonio.canonical(table).encode(), {}

    def named(schema: Any, place: str) -> Any:
        """A schema given whole gets a name, which stands where a path would."""
        if not isinstance(schema, dict):
            return schema
        name = f"schema {hash_of_bytes(jsonio.canonical(schema).encode())}"
        schemas[name] = with_references(schema, Path(name), place)
        return name

    for side in sides:
        setting, place = table[side]["schema"], f"{UNNAMED}: {side}.schema"
        if is_table_by_type(setting):
            table[side]["schema"] = {key: named(inner, f"{place}.{key}") for key, inner in setting.items()}
        else:
            table[side]["schema"] = named(setting, place)
    return _with_ancestors(UNNAMED, Path(), table, content, (), schemas)


def _read(path: Path, descendants: tuple[Path, ...]) -> list[RuleFile]:
    if path.resolve() in descendants:
        raise EvalreglesError(f"{path}: `extends` leads back to this file. Remove one `extends`.")
    try:
        content = read_bytes(path)
        text = decode_text(path, content).replace("\r\n", "\n").replace("\r", "\n")
        # A TOML date becomes its ISO text, as JSON data has it.
        table = jsonio.to_builtins(tomllib.loads(text, parse_float=_finite))
    except (ValueError, RecursionError) as error:
        advice = " Use straight quotes." if any(quote in text for quote in "“”«»‘") else ""
        if "\xa0" in text:
            advice += " The file has no-break spaces, which TOML allows only inside quotes."
        if "\\" in str(error) or "hex value" in str(error):
            advice = " Put a regex or a Windows path in single quotes: '\\d+'."
        raise EvalreglesError(f"{path}: not valid TOML: {error}.{advice}") from error
    return _with_ancestors(str(path), path.parent, table, content, (*descendants, path.resolve()), {})


def _finite(text: str) -> float:
    if not isfinite(number := float(text)):
        raise ValueError(f"{text} is not a finite number")
    return number


def _with_ancestors(
    name: str,
    folder: Path,
    table: dict[str, Any],
    content: bytes,
    descendants: tuple[Path, ...],
    given_schemas: dict[str, dict[str, Any]],
) -> list[RuleFile]:
    """The files that this one extends, then itself, with its paths resolved and its schemas read."""
    ancestors = []
    if isinstance(parent := table.get("extends"), str) and parent:
        if not (folder / parent).is_file():
            raise EvalreglesError(f'{name}: extends: no file "{parent}". The path is relative to this file.')
        ancestors = _read(folder / parent, descendants)
    synonym_files = inline_synonym_files(table, folder, name)
    schemas = dict(given_schemas)

    def data_path(path: Any) -> Any:
        if not isinstance(path, str) or path in ("", "-"):
            return path
        expanded = os.path.expanduser(path)  # noqa: PTH111 - Path's raises on `~$book.xlsx`
        literal = folder / expanded
        is_pattern = not literal.exists() and is_glob(path)
        return str(Path(glob.escape(str(folder))) / expanded if is_pattern else literal)

    def schema_path(path: Any) -> Any:
        if not isinstance(path, str) or path in given_schemas:
            return path
        schemas[str(folder / path)] = read_schema(folder / path)
        return str(folder / path)

    if "decisions" in table:
        table["decisions"] = _each(table["decisions"], data_path)
    for side in map(table.get, SIDES):
        for key, resolve in (("path", data_path), ("schema", schema_path)):
            if isinstance(side, dict) and key in side:
                side[key] = _each(side[key], resolve)
    return [*ancestors, RuleFile(name, table, schemas, hash_of_bytes(content), synonym_files)]


def _each(value: Any, change: Callable[[Any], Any]) -> Any:
    if isinstance(value, dict):
        return {key: change(item) for key, item in value.items()}
    return list(map(change, value)) if isinstance(value, list) else change(value)
