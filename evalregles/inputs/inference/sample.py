"""The first records of inputs whose layout is not known yet."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

from msgspec import Struct

from evalregles.base.problems import EvalreglesError
from evalregles.inputs.finding.layout import GOLD_KEY
from evalregles.inputs.inference.records import open_input
from evalregles.inputs.reading.lines import ENVELOPE
from evalregles.inputs.reading.sources import sources_of
from evalregles.rules.inputs import InputSettings

SPANS = 8  # of a megabyte each, in each file
FILES = 50
READING_KEYS = ("format", "encoding", "delimiter", "decimal", "sheet")


class Sample(Struct):
    records: list[Any]
    names: list[str] | None
    """The ids that the file or the folder gives its records, if it does."""
    files: list[int]
    """The file that each record comes from."""
    sizes: list[int]
    """How many records each file has in all."""
    is_whole: bool
    """Whether it holds nearly all the records."""


def sample_of(table: dict[str, Any]) -> Sample:
    """`table` has a `path`, and may say how to read it."""
    sample, names = Sample([], None, [], [], True), []
    for number, source in enumerate(sources_of(table["path"], [])):
        # Beside .json files, texts are more likely notes than answers.
        is_raw = Path(source).is_dir() and _texts_outnumber_json(Path(source))
        known = {key: table[key] for key in READING_KEYS if key in table}
        settings = InputSettings.of(
            known | {"join": "position", "decode": True, "values": [] if is_raw else ["*"]}
        )
        with ExitStack() as files:
            opened = open_input(source, source, settings, GOLD_KEY, {}, files)
            records = opened.store.first_records(SPANS) if number < FILES else []
            sample.sizes.append(opened.store.count_records())
        if opened.layout.enveloped:
            names += [record["id"] for record in records]
            records = [record[ENVELOPE] for record in records]
        sample.records += records
        sample.files += [number] * len(records)
    if not sample.records:
        raise EvalreglesError(f"{table['path']}: no readable record, so there is nothing to draw rules from.")
    sample.names = names if len(names) == len(sample.records) else None
    sample.is_whole = len(sample.records) >= 0.9 * sum(sample.sizes)
    return sample


def _texts_outnumber_json(folder: Path) -> bool:
    suffixes = [path.suffix.lower() for path in folder.iterdir()]
    return suffixes.count(".txt") + suffixes.count(".md") > suffixes.count(".json")
