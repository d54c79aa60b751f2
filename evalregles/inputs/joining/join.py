"""Gold and predictions, joined into batches that any process can read."""

import os
import re
from collections.abc import Hashable, Iterator, Sequence
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import Any

from msgspec import Struct

from evalregles.base.problems import EvalreglesError, some
from evalregles.inputs.finding.layout import ABSENT, GOLD_KEY, PREDICTION_KEY, Input
from evalregles.inputs.finding.locating import Locator
from evalregles.inputs.inference.columns import match_columns
from evalregles.inputs.inference.records import open_input
from evalregles.inputs.inference.self_check import is_self_check
from evalregles.inputs.joining.index import BatchPart, Map
from evalregles.inputs.joining.sides import Gold, Run
from evalregles.inputs.reading.formats.memory import keys_in
from evalregles.inputs.reading.lines import ENVELOPE
from evalregles.inputs.reading.sources import STANDARD_INPUT_PATH, are_the_same_files, sources_of
from evalregles.rules.inputs import InputSettings
from evalregles.rules.model import Rules

BATCH_DOCUMENTS = 400
BATCH_BYTES = 2**23  # of the gold and all the runs, which a worker holds at once
TOTAL = r"(?i)(grand )?(totals?|totaux|sum|somme)( g[ée]n[ée]ral)?\s*:?"


class Batch(Struct):
    first: int
    """The position of its first document among those that are scored."""
    ids: list[str]
    gold: list[BatchPart]
    runs: list[list[BatchPart]]
    unreadable: list[dict[int, str]]
    """For each run, why some documents' predictions could not be read."""
    is_scored: bool
    """False for documents that the rules leave out, whose gold need not be valid."""


class Join:
    """Opens the inputs at once; `read` then indexes them."""

    def __init__(
        self, rules: Rules, gold: Any, systems: Sequence[Any], by: Sequence[str], files: ExitStack
    ) -> None:
        """`by` names the tags to slice by. One that the rules don't place is a key of the gold record."""
        self.paths: list[Path] = []
        gold_sources = sources_of(gold, self.paths)
        sources = [sources_of(system, self.paths) for system in systems]
        if self.paths.count(STANDARD_INPUT_PATH) > 1:
            raise EvalreglesError("Standard input can be read only once. Give a file for the other side.")

        def opened(source: Any, name: str, settings: InputSettings, values_key: str) -> Input:
            name = source if isinstance(source, str) else name
            return open_input(source, name, settings, values_key, rules.policy, files, known_keys)

        def known_keys() -> set[str]:
            named = {
                GOLD_KEY,
                PREDICTION_KEY,
                *(side.id_column or "" for side in (rules.gold, rules.predictions)),
            }
            named |= {name for rule in rules.all() for name in rule.fields}
            return named | keys_in([part.store.first_records() for part in gold_inputs])

        # How records meet, and whether `type` is a field, hold for both sides.
        tags = {name: name for name in by} | rules.gold.tags
        gold_settings, settings = (
            rules.gold.changed(join=rules.predictions.join, tags=tags),
            rules.predictions,
        )
        if rules.gold.type is False and settings.type is None:
            settings = settings.changed(type=False)
        gold_inputs: list[Input] = []
        gold_inputs += [opened(source, "gold", gold_settings, GOLD_KEY) for source in gold_sources]
        self.gold = Gold(gold_inputs, rules)
        if are_the_same_files(gold_sources, list(chain(*sources))) and is_self_check(gold_inputs[0], rules):
            settings = gold_settings.changed(tags={})
        self.systems: list[list[Run]] = []
        for system in sources:
            names = [f"run {n}" for n in range(1, len(system) + 1)] if len(system) > 1 else ["predictions"]
            inputs = [opened(source, name, settings, PREDICTION_KEY) for source, name in zip(system, names)]
            groups = [inputs] if settings.parts else [[part] for part in inputs]
            self.systems.append(list(map(Run, groups)))
        self.runs = list(chain.from_iterable(self.systems))
        predictions = [part for run in self.runs for part in run.index.inputs]
        self.stores = [part.store for part in gold_inputs + predictions]
        self.readers = sorted({store.reader for store in self.stores if store.reader})
        self.size = sum(store.size for store in self.stores)
        match_columns(gold_inputs, predictions, rules)

    def is_the_gold(self, runs: list[Run]) -> bool:
        """Whether predictions are read from a file of the gold, and at the same place in its records."""
        gold = {_identity(part) for part in self.gold.index.inputs} - {None}
        return any(_identity(part) in gold for run in runs for part in run.index.inputs)

    def check_unchanged(self) -> None:
        for store in self.stores:
            store.check_unchanged()

    def read(self, run: Map) -> None:
        self.gold.read(run)
        self._check_gold_values()
        for each in self.runs:
            each.read(self.gold, run)
        for first, *others in self.systems:
            for other in others:
                if not any(min(pair) >= 0 for pair in zip(first.record_for, other.record_for)):
                    raise EvalreglesError(
                        f"{first.name} and {other.name} have no id in common, so they are not repeated runs. "
                        "If they are parts of one run, set `parts = true` in [predictions]."
                    )
        self._check_last_row()
        self.gold.record_of = {}  # the largest thing in memory, and no longer needed

    def batches(self, documents: Sequence[int], gold_only: bool = False, scale: int = 1) -> Iterator[Batch]:
        """`documents` are gold records. A batch has `scale` times the usual number, if they fit.

        The bounds depend on the inputs alone, never on the number of workers.
        """
        gold, start = self.gold, 0
        longest = max(gold.index.lengths) + sum(max(run.index.lengths) for run in self.runs)
        while start < len(documents):
            records = documents[start : start + scale * BATCH_DOCUMENTS]
            while (
                len(records) > 1
                and len(records) * longest > BATCH_BYTES
                and self._bytes(records) > BATCH_BYTES
            ):
                records = records[: len(records) // 2]
            runs = (
                []
                if gold_only
                else [run.index.parts([run.record_for[n] for n in records]) for run in self.runs]
            )
            unreadable = [
                {row: run.unreadable[n] for row, n in enumerate(records) if n in run.unreadable}
                if run.unreadable
                else {}
                for run in self.runs
            ]
            ids = [gold.ids[record] for record in records]
            yield Batch(start, ids, gold.index.parts(records), runs, unreadable, documents is gold.scored)
            start += len(records)

    def _bytes(self, records: Sequence[int]) -> int:
        predicted = (run.index.lengths[run.record_for[record]] for run in self.runs for record in records)
        return sum(self.gold.index.lengths[record] for record in records) + sum(predicted)

    def _check_last_row(self) -> None:
        last = self.gold.scored[-1]
        is_unanswered = self.runs and all(run.record_for[last] < 0 for run in self.runs)
        if (
            is_unanswered
            and self.gold.index.inputs[-1].layout.cell_mark
            and re.fullmatch(TOTAL, self.gold.ids[last])
        ):
            raise EvalreglesError(
                f'{self.gold.index.where(last)}: "{self.gold.ids[last]}" looks like a row of totals, '
                "and nothing predicts it. Remove it, or list it in `exclude`."
            )

    def _check_gold_values(self) -> None:
        """The first record is enough to show a wrong layout, or files in the wrong order."""
        layout, record = self.gold.index.record(self.gold.scored[0])
        if Locator(layout).values([record])[0] is ABSENT and isinstance(record, dict):
            record = record.get(ENVELOPE, record) if layout.enveloped else record
            fix = "Set `values` in [gold]: `values = []` when the record is its own values."
            if PREDICTION_KEY in record:
                fix = (
                    'That is a prediction: the gold, which has "attendu", comes first. '
                    "Are the two files swapped?"
                )
            raise EvalreglesError(
                f"{self.gold.index.where(self.gold.scored[0])}: the gold record has no values at "
                f"{layout.where_values_are()}; its keys are {some(record)}. {fix}"
            )


def _identity(part: Input) -> Hashable:
    if not part.store.is_on_disk:
        return None
    status, settings = os.stat(part.store.name), part.layout.settings  # noqa: PTH116
    return (
        status.st_dev,
        status.st_ino,
        part.layout.values,
        settings.sheet,
        settings.id_pattern,
        str(settings.rename),
    )
