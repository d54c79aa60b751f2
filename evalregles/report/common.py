"""What every report holds, and where its figures come from."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from msgspec import Struct, field

from evalregles.base.hashing import combined
from evalregles.base.version import __version__
from evalregles.comparing.trace import Stage
from evalregles.diagnosis.examined import RowKey
from evalregles.inputs.joining.join import Join
from evalregles.report.sources import SourceFiles, source_files
from evalregles.rules.files import UNNAMED
from evalregles.rules.model import Decision, Rules
from evalregles.rules.signature import signature
from evalregles.scoring.system import StoredRows

FORMAT = 1

CellNumbers = dict[tuple[str | None, str, str, str | None], int]
"""By type, field and both values as written: the number of their cell among all the confusion tables'."""


class Named(Struct):
    name: str
    hash: str
    """The SHA-256 of its content."""


class Provenance(Struct):
    version: str
    rules: Named
    gold: Named | None
    predictions: list[Named]


class Details(Struct):
    """What a report holds besides its JSON."""

    inputs: list[Path] = []
    """What it must never be written over."""
    systems: list[StoredRows] = []
    slices: list[list[int]] = []
    """For each tag, the number of each document's slice among all the report's."""
    pattern_rows: list[list[RowKey]] = []
    """Those that each pattern counts."""
    traces: dict[bytes, list[Stage]] = {}
    rulings: list[Decision] = []
    """Those that met their pair."""
    confusion_cells: CellNumbers = {}
    source_files: SourceFiles | None = None


class ReportData(Struct, kw_only=True):
    """Keys with a default may be absent from a stored report."""

    format: int
    title: str | None = None
    signature: str
    provenance: Provenance | None = None
    redacted: bool
    warnings: list[str]
    details: Details = field(default_factory=Details)

    @property
    def passed(self) -> bool:
        """False when the command line would exit with 1."""
        return not self.failures()

    def failures(self) -> list[str]:
        raise NotImplementedError


def common_keys(rules: Rules, join: Join | None, title: str | None, details: Details) -> dict[str, Any]:
    last = rules.files[-1]
    name = "default rules" if last.name == UNNAMED and not last.table else last.name
    provenance = Provenance(
        __version__,
        Named(name, combined([file.hash for file in rules.files])),
        Named(join.gold.index.name, join.gold.index.content_hash()) if join else None,
        [Named(run.name, run.index.content_hash()) for run in (join.runs if join else ())],
    )
    details.source_files = source_files(rules)
    details.inputs = [path.absolute() for path in (*(join.paths if join else ()), *files_named_by(rules))]
    return {
        "format": FORMAT,
        "title": title,
        "signature": signature(rules, join.readers if join else ()),
        "provenance": provenance,
        "redacted": False,
        "details": details,
    }


def files_named_by(rules: Rules) -> list[Path]:
    paths = [name for file in rules.files for name in (file.name, *file.schemas, *file.synonym_files)]
    paths += rules.decisions.files
    referred_to = (urlsplit(uri) for file in rules.files for uris in file.schemas.values() for uri in uris)
    before_drive = "/" if os.name == "nt" else ""  # as in file:///C:/
    paths += [unquote(uri.path).removeprefix(before_drive) for uri in referred_to if uri.scheme == "file"]
    for side in (rules.gold, rules.predictions):
        paths += [side.path] if isinstance(side.path, str) else side.path or []
    return list(map(Path, paths))
