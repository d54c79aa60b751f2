"""What every report can do: become a dict, a text or a file, with or without the documents' values."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

from msgspec import Struct, structs

from evalregles.base import jsonio
from evalregles.base.problems import EvalreglesError
from evalregles.base.text import write_atomically
from evalregles.comparing.ruleset import Ruleset

FORMAT = 1
REDACTED = "[redacted]"
EXTENSIONS = {
    ".txt": "text",
    ".json": "json",
    ".csv": "csv",
    ".md": "markdown",
    ".xml": "junit",
    ".html": "html",
    ".htm": "html",
}
# In the report models, a value from a document sits only under these names.
VALUE_FIELDS = (
    "expected",
    "predicted",
    "expected_normalised",
    "predicted_normalised",
    "baseline",
    "candidate",
    "detail",
)


class Counts(Struct):
    """Its `expected` and `predicted` are numbers of values."""


class Context(Struct):
    """What a report needs besides its JSON."""

    ruleset: Ruleset
    inputs: list[Path]


class Result(Struct, kw_only=True):
    format: int
    signature: str
    redacted: bool
    context: Context
    warnings: list[str]

    @property
    def passed(self) -> bool:
        """False when the command line would exit with 1."""
        return not self.failures()

    def failures(self) -> list[str]:
        raise NotImplementedError

    def assert_passed(self) -> None:
        """For a test suite: raise AssertionError, naming each gate or finding that fails."""
        __tracebackhide__ = True
        if failures := self.failures():
            raise AssertionError("\n".join(failures))

    def to_dict(self) -> dict[str, Any]:
        return jsonio.loads(b"".join(self.chunks("json")))  # type: ignore[no-any-return]

    def render(self, format: str = "text", lang: str = "en") -> str:
        return b"".join(self.chunks(format, lang)).decode()

    def chunks(self, format: str, lang: str = "en", colour: bool = False) -> Iterator[bytes]:
        from evalregles.render.formats import render

        return render(self, format, lang, colour)

    def write(self, *paths: str | os.PathLike[str], lang: str = "en") -> None:
        """Each file in the format of its extension, atomically, and never over an input."""
        formats = {Path(path): format_of(Path(path)) for path in paths}
        for path in formats:
            self._protect_inputs(path)
        for path, name in formats.items():
            write_atomically(path, self.chunks(name, lang))

    def redact(self) -> Self:
        """The same report with no value from the documents."""
        return structs.replace(without_values(self), redacted=True)  # type: ignore[no-any-return]

    def _protect_inputs(self, path: Path) -> None:
        rules, target = self.context.ruleset.rules, path.resolve()
        named = [side.path or [] for side in (rules.gold, rules.predictions)]
        named += [[file.name, *file.schemas] for file in rules.files]
        declared = [Path(name) for names in named for name in ([names] if isinstance(names, str) else names)]
        for other in [*self.context.inputs, *declared]:
            if other.is_dir():
                is_input = target.parent.samefile(other) and (path.exists() or path.suffix.lower() == ".json")
            elif other.exists():
                is_input = path.exists() and path.samefile(other)
            else:  # a glob
                is_input = target.match(str(other.resolve()))
            if is_input:
                raise EvalreglesError(
                    f"{path}: this is part of the input {other}. Write the report elsewhere."
                )

    def __str__(self) -> str:
        return self.render()

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.render().splitlines()[0]}>"

    def _repr_html_(self) -> str:
        from html import escape

        # A frame keeps the page's style and script apart from the notebook's.
        page = escape(self.render("html"))
        return (
            f'<iframe title="evalregles" sandbox="allow-scripts" srcdoc="{page}" '
            'style="width:100%;height:80vh;border:0"></iframe>'
        )


def format_of(path: Path) -> str:
    if path.suffix.lower() not in EXTENSIONS:
        raise EvalreglesError(f"{path}: a report's name must end in one of {', '.join(EXTENSIONS)}.")
    if not path.resolve().parent.is_dir() or path.is_dir():
        raise EvalreglesError(
            f"{path}: {'this is a folder' if path.is_dir() else 'its folder does not exist'}."
        )
    return EXTENSIONS[path.suffix.lower()]


def without_values(part: Any) -> Any:
    if isinstance(part, list):
        return list(map(without_values, part))
    if not isinstance(part, Struct) or isinstance(part, Counts | Context):
        return part
    changes = {}
    for name in part.__struct_fields__:
        value = getattr(part, name)
        if name in VALUE_FIELDS and not isinstance(value, Struct):
            changes[name] = None if value is None else REDACTED
        elif isinstance(value, list | Struct):
            changes[name] = without_values(value)
    return structs.replace(part, **changes)
