"""Gold and predictions, joined into batches that any process can read."""

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import Any

from msgspec import Struct

from evalregles.base.language import say
from evalregles.base.paths import key_path
from evalregles.base.problems import EvalreglesError, some
from evalregles.inputs.headers import settle_columns
from evalregles.inputs.index import Map, gather
from evalregles.inputs.layout import ABSENT, ENVELOPE, pick
from evalregles.inputs.opening import open_store
from evalregles.inputs.paths import STANDARD_INPUT_PATH, are_the_same_files, sources_of
from evalregles.inputs.sides import Gold, Run
from evalregles.inputs.store import Extract, Store
from evalregles.inputs.values import is_json_text
from evalregles.rules.model import Rules

BATCH_DOCUMENTS = 400
BATCH_BYTES = 2**21
TOTAL = r"(?i)(grand )?(totals?|totaux|sum|somme)( g[ée]n[ée]ral)?\s*:?"


class Batch(Struct):
    first: int
    ids: list[str]
    gold: list[tuple[Sequence[int], Extract]]
    runs: list[list[tuple[Sequence[int], Extract]]]
    unreadable: list[dict[int, str]]


class Join:
    """Opens the inputs at once; `read` then indexes them."""

    def __init__(self, rules: Rules, gold: Any, systems: Sequence[Any], files: ExitStack) -> None:
        self.paths: list[Path] = []
        gold_sources = sources_of(gold, self.paths)
        sources = [sources_of(system, self.paths) for system in systems]
        if self.paths.count(STANDARD_INPUT_PATH) > 1:
            raise EvalreglesError("Standard input can be read only once. Give a file for the other side.")

        def opened(source: Any, name: str, own: dict[str, Any], key: str) -> Store:
            return open_store(source, source if isinstance(source, str) else name, own, key, files)

        # How records meet, and whether `type` is a field, hold for both sides.
        gold_settings = rules.gold | {"join": rules.predictions.get("join", "id")}
        settings = ({"type": False} if rules.gold.get("type") is False else {}) | rules.predictions
        self.gold = Gold([opened(source, "gold", gold_settings, "attendu") for source in gold_sources], rules)
        if are_the_same_files(gold_sources, list(chain(*sources))) and self._is_self_check(rules):
            settings = gold_settings
            self.gold.warnings.append(
                say("The predictions are the gold itself, so this scores no extractor.")
            )
        self.systems: list[list[Run]] = []
        for system in sources:
            names = [f"run {n}" for n in range(1, len(system) + 1)] if len(system) > 1 else ["predictions"]
            stores = [opened(source, name, settings, "donnees") for source, name in zip(system, names)]
            groups = [stores] if settings.get("parts") else [[store] for store in stores]
            self.systems.append([Run(" + ".join(store.name for store in group), group) for group in groups])
        self.runs = list(chain.from_iterable(self.systems))
        self.stores = self.gold.index.stores + [store for run in self.runs for store in run.index.stores]
        self.size = sum(store.size for store in self.stores)
        settle_columns(self.gold.index.stores, self.stores[len(gold_sources) :], rules)

    def _is_self_check(self, rules: Rules) -> bool:
        """Whether the gold, given twice, is meant against itself: it holds nothing like a prediction."""
        if "values" not in rules.gold or rules.predictions.keys() & {"path", "id", "values"}:
            return False
        store = self.gold.index.stores[0]
        values = store.layout.values
        for record in store.first_records():
            others = (own for key, own in record.items() if values and key != values[0])
            if any(type(own) is dict or is_json_text(own) for own in others):
                return False
        return True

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

    def batches(self) -> Iterator[Batch]:
        """Their bounds depend on the inputs alone, never on the number of workers."""
        gold, start, limit = self.gold, 0, BATCH_BYTES * (1 + len(self.runs))
        longest = max(gold.index.lengths) + sum(max(run.index.lengths) for run in self.runs)
        while start < len(gold.scored):
            records = gold.scored[start : start + BATCH_DOCUMENTS]
            while len(records) > 1 and len(records) * longest > limit and self._bytes(records) > limit:
                records = records[: len(records) // 2]
            runs = [run.index.extracts(gather(run.record_for, records)) for run in self.runs]
            unreadable = [
                {row: run.unreadable[n] for row, n in enumerate(records) if n in run.unreadable}
                if run.unreadable
                else {}
                for run in self.runs
            ]
            yield Batch(start, [gold.ids[n] for n in records], gold.index.extracts(records), runs, unreadable)
            start += len(records)

    def _bytes(self, records: Sequence[int]) -> int:
        predicted = (sum(gather(run.index.lengths, gather(run.record_for, records))) for run in self.runs)
        return sum(gather(self.gold.index.lengths, records)) + sum(predicted)

    def _check_last_row(self) -> None:
        last = self.gold.scored[-1]
        is_unanswered = self.runs and all(run.record_for[last] < 0 for run in self.runs)
        if (
            is_unanswered
            and self.gold.index.stores[-1].layout.cell_mark
            and re.fullmatch(TOTAL, self.gold.ids[last])
        ):
            raise EvalreglesError(
                f'{self.gold.index.where(last)}: "{self.gold.ids[last]}" looks like a row of totals, '
                "and nothing predicts it. Remove it, or list it in `exclude`."
            )

    def _check_gold_values(self) -> None:
        """The first record is enough to show a wrong layout, or files in the wrong order."""
        layout, record = self.gold.index.record(self.gold.scored[0])
        if pick([record], layout.values)[0] is ABSENT and isinstance(record, dict):
            record = record.get(ENVELOPE, record) if layout.enveloped else record
            fix = "Set `values` in [gold]: `values = []` when the record is its own values."
            if "donnees" in record:
                fix = (
                    'That is a prediction: the gold, which has "attendu", comes first. '
                    "Are the two files swapped?"
                )
            raise EvalreglesError(
                f"{self.gold.index.where(self.gold.scored[0])}: the gold record has no values at "
                f"`{key_path(layout.written(layout.values))}`; its keys are {some(record)}. {fix}"
            )
