"""Users' JSON Schemas, and the local files that they refer to."""

import os
import posixpath
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urljoin, urlsplit

from evalregles.base import jsonio
from evalregles.base.paths import key_path
from evalregles.base.problems import EvalreglesError, shorten
from evalregles.base.text import read_text
from evalregles.base.validation import THE_VALUE, Schema, validator_of
from evalregles.rules.schema_forms import unwrapped


def read_schema(path: Path) -> dict[str, Any]:
    return with_references(_read_json(path), path, str(path))


def with_references(schema: Any, path: Path, place: str) -> dict[str, Any]:
    """The schema and all it refers to, by URI. The schema itself comes first. `path` is where it stands."""
    schema = unwrapped(schema, place)
    if not isinstance(schema, dict | bool):
        raise EvalreglesError(f"{place}: a JSON Schema must be an object.")
    uri, files = Path(os.path.realpath(path)).as_uri(), _LocalFiles(place)
    files.add(uri, path, schema)
    try:
        validator_of(schema, uri, files.read)
    except ValueError as error:
        raise files.refusal or EvalreglesError(f"{place}: not a valid JSON Schema: {_why(error)}.") from error
    # The signature follows this order, so it must not depend on where the folder is.
    others = sorted(files.paths.keys() - {uri}, key=lambda other: _relative_name(files.paths[other], path))
    return {name: files.contents[name] for name in (uri, *others)}


def compile_schema(files: dict[str, Any]) -> Schema:
    uri, root = next(iter(files.items()))
    return Schema(root, files, uri)


class _LocalFiles:
    """Gives the validator each file that it asks for. The files beside one with an `$id` share its URL."""

    def __init__(self, place: str) -> None:
        self.contents: dict[str, Any] = {}
        self.paths: dict[str, Path] = {}
        self.refusal: EvalreglesError | None = None  # the validator keeps only the text of an exception
        self._place = place
        self._folders: dict[str, Path] = {}

    def add(self, uri: str, path: Path, schema: Any) -> None:
        self.contents[uri], self.paths[uri] = schema, path
        declared_id = schema.get("$id", schema.get("id")) if isinstance(schema, dict) else None
        if isinstance(declared_id, str):
            self._folders.setdefault(urljoin(uri, declared_id), path.parent)
        self._folders.setdefault(uri, path.parent)

    def read(self, uri: str) -> Any:
        if uri not in self.contents:
            try:
                path = self._locate(uri)
                self.add(uri, path, _read_json(path))
            except EvalreglesError as error:
                self.refusal = error
                raise
        return self.contents[uri]

    def _locate(self, uri: str) -> Path:
        wanted = urlsplit(uri)
        routes = [
            (posixpath.relpath(wanted.path, posixpath.dirname(base.path) or "/"), folder)
            for base, folder in zip(map(urlsplit, self._folders), self._folders.values())
            if (base.scheme, base.netloc) == (wanted.scheme, wanted.netloc) and wanted.path.startswith("/")
        ]
        routes.sort(key=lambda route: route[0].count("/"))
        candidates = [folder / unquote(route) for route, folder in routes]
        if existing := next(filter(os.path.isfile, candidates), None):
            return existing
        if candidates and wanted.scheme == "file":
            return candidates[0]
        raise EvalreglesError(
            f'{self._place}: "{uri}" is a URL, and nothing is ever fetched. '
            "Save that schema beside this one, and refer to it by a relative path."
        )


def _read_json(path: Path) -> Any:
    text = read_text(path)
    try:
        return jsonio.loads(text)
    except (ValueError, RecursionError) as error:
        raise EvalreglesError(f"{path}: {jsonio.why_not_json(error)}.") from error


def _relative_name(path: Path, root: Path) -> str:
    return Path(os.path.relpath(path, root.parent)).as_posix()


def _why(error: ValueError) -> str:
    cause = str(error).partition("\n")[0]
    if cause.startswith("Unknown meta-schema"):
        return "its `$schema` is none of the drafts 4, 6, 7, 2019-09 and 2020-12. Name one, or remove it"
    cause = cause.replace(THE_VALUE, shorten(jsonio.show(getattr(error, "instance", None)), 80))
    where = key_path(tuple(getattr(error, "instance_path", ())))
    return f"at `{where}`, {cause}" if where else cause
