"""What `[gold] source` gives a report."""

from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from evalregles.base.language import say
from evalregles.base.paths import inline_toml
from evalregles.rules.files import UNNAMED
from evalregles.rules.model import Rules
from evalregles.scoring.system import Scores


class SourceFiles(Struct):
    folder: Path
    """That of the rules file which gives the pattern."""
    pattern: str


def source_files(rules: Rules) -> SourceFiles | None:
    if not (pattern := rules.gold.source_pattern):
        return None
    name = next(file.name for file in reversed(rules.files) if "source" in file.table.get("gold", {}))
    return SourceFiles(Path.cwd() if name == UNNAMED else Path(name).absolute().parent, pattern)


def source_warnings(rules: Rules, scores: Scores) -> Iterator[str]:
    if rules.gold.source_key is not None and not scores.sources:
        template = (
            "No gold record has {key}, which `source` names. For files, write a pattern such as {example}."
        )
        yield say(template, key=inline_toml(rules.gold.source_key), example='"scans/{id}.pdf"')
