"""Users' JSON Schemas, read from local files only."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urldefrag, urljoin, urlsplit

from evalregles.base import jsonio
from evalregles.base.problems import EvalreglesError
from evalregles.base.text import read_text
from evalregles.base.validation import Schema


def read_schema(path: Path) -> dict[str, Any]:
    """The schema and all it refers to, by URI. The schema itself comes first."""
    files: dict[str, Any] = {}
    _read(path, path.resolve().as_uri(), files)
    try:
        compile_schema(files)
    except ValueError as error:
        cause = str(error).splitlines()[0]
        raise EvalreglesError(f"{path}: not a valid JSON Schema: {cause}.") from error
    return files


def compile_schema(files: dict[str, Any]) -> Schema:
    uri, root = next(iter(files.items()))
    if not isinstance(root, dict):
        return Schema(root)
    return Schema(root | {"$id": urljoin(uri, str(root.get("$id", "")))} if len(files) > 1 else root, files)


def _read(path: Path, uri: str, files: dict[str, Any]) -> None:
    try:
        schema = files[uri] = jsonio.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise EvalreglesError(f"{path}: not valid JSON: {error}.") from error
    if not isinstance(schema, dict | bool):
        raise EvalreglesError(f"{path}: a JSON Schema must be an object.")
    base = urljoin(uri, str(schema.get("$id", ""))) if isinstance(schema, dict) else uri
    inside = {urldefrag(urljoin(base, name)).url for name in _texts_under("$id", schema)}
    for reference in _texts_under("$ref", schema):
        written = urldefrag(reference).url
        target = urljoin(base, written)
        if not written or target in files or target in inside:
            continue
        if urlsplit(written).scheme or urlsplit(written).netloc:
            raise EvalreglesError(
                f'{path}: the $ref "{reference}" is a URL, and nothing is ever fetched. '
                "Save that schema beside this one, and refer to it by a relative path."
            )
        _read(path.parent / unquote(written), target, files)


def _texts_under(wanted: str, value: object) -> Iterator[str]:
    if isinstance(value, dict) and isinstance(value.get(wanted), str):
        yield value[wanted]
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _texts_under(wanted, item)
