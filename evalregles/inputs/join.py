"""Gold and predictions, joined into batches that any process can read."""

import glob
import os
from array import array
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from itertools import chain, islice
from pathlib import Path
from typing import Any

from msgspec import Struct, structs

from evalregles.base.language import say
from evalregles.base.paths import key_path
from evalregles.base.problems import EvalreglesError, did_you_mean, some
from evalregles.inputs.index import Index, Map, gather
from evalregles.inputs.layout import ABSENT, label, pick
from evalregles.inputs.source import STANDARD_INPUT
from evalregles.inputs.store import Extract, Store, open_store
from evalregles.rules.model import Rules

BATCH_DOCUMENTS = 400
BATCH_BYTES = 2**21
LISTED_PROBLEMS = 20


class Batch(Struct):
    first: int
    ids: list[str]
    gold: list[tuple[Sequence[int], Extract]]
    runs: list[list[tuple[Sequence[int], Extract]]]
    unreadable: list[dict[int, str]]


def sources_of(data: Any) -> list[Any]:
    """Paths, with globs expanded, or sets of records in memory."""
    if isinstance(data, str | os.PathLike):
        name = os.fspath(data)
        if os.path.exists(name) or not any(mark in name for mark in "*?["):  # noqa: PTH110
            return [name]
        if matches := sorted(glob.glob(name, recursive=True)):  # noqa: PTH207
            return list(matches)
        raise EvalreglesError(f"{name}: no file matches.")
    if isinstance(data, Mapping) or hasattr(data, "columns"):
        return [data]
    try:
        items = iter(data)
    except TypeError:
        raise EvalreglesError(f"Expected a path or records, not a {type(data).__name__}.") from None
    head = list(islice(items, 1))
    if head and (
        isinstance(head[0], str | os.PathLike | list | tuple | Iterator)
        or (hasattr(head[0], "to_dict") and hasattr(head[0], "columns"))
    ):
        return [source for item in chain(head, items) for source in sources_of(item)]
    return [chain(head, items)]


class Gold:
    def __init__(self, stores: list[Store], rules: Rules) -> None:
        self.index, self.settings = Index(stores), rules.gold
        self.ids: list[str] = []  # of every record
        self.record_of: dict[str, int] = {}
        self.scored: Sequence[int] = ()
        self.by_position: list[int] = []  # the record that each position stands for
        self.left_out: Counter[str] = Counter()
        self.warnings: list[str] = []

    def read(self, run: Map) -> None:
        only, types_seen, other_types = self.settings.get("only"), set[str | None](), set[int]()
        record_of, positional = self.record_of, self.index.stores[0].layout.settings.get("join") == "position"
        for first, found in self.index.scans(run):
            for record, cause in found.unreadable.items():
                if found.ids[record] != "":
                    raise EvalreglesError(
                        f"{self.index.where(first + record)}: {cause}. Mend this gold record, "
                        "or say in [gold] "
                        "how the file is laid out."
                    )
            ids: list[Any] = found.ids
            if positional:
                ids = [str(first + n) if name is None else name for n, name in enumerate(ids, 1)]
            self.ids += ids
            for record, name in enumerate(ids, first):
                if not name:
                    self.left_out["id_pattern"] += 1
                elif (earlier := record_of.setdefault(name, record)) != record:
                    record_of[name] = record if self.index.keeps_later(name, earlier, record) else earlier
            if only:
                types_seen.update(found.types or ())
                other_types.update(n for n, kind in enumerate(found.types or (), first) if kind not in only)
        if positional:
            self.by_position = [record_of[name] for name in self.ids if name]
        self._select(other_types, types_seen)

    def _select(self, other_types: set[int], types_seen: set[str | None]) -> None:
        names = [label(name) or "" for name in self.settings.get("exclude", ())]
        excluded = {self.record_of[name] for name in names if name in self.record_of}
        self.scored = array(
            "q", (n for n in self.record_of.values() if n not in excluded and n not in other_types)
        )
        self.left_out["exclude"] = len(excluded)
        self.left_out["only"] = len(self.record_of) - len(self.scored) - len(excluded)
        if strangers := [name for name in names if name not in self.record_of]:
            self.warnings.append(say("`exclude` names ids that the gold lacks: {ids}.", ids=some(strangers)))
        known = sorted(filter(None, types_seen))
        absent = [kind for kind in self.settings.get("only", ()) if kind not in types_seen]
        if absent:
            self.warnings.append(say("`only` names types that the gold lacks: {types}.", types=some(absent)))
        if not self.scored:
            if absent:
                why = (
                    f"`only` wants {some(absent)}, and its types are "
                    f"{some(known)}.{did_you_mean(absent[0], known)}"
                )
            elif self.ids:
                why = f"all its {len(self.ids)} records are left out by `id_pattern`, `exclude` or `only`."
            else:
                why = "it holds no record."
            raise EvalreglesError(f"{self.index.stores[0].name}: no gold document: {why}")


class Run:
    """One prediction for each gold record, or -1."""

    def __init__(self, name: str, stores: list[Store]) -> None:
        self.name, self.index = name, Index(stores)
        self.record_for = array("q")
        self.unreadable: dict[int, str] = {}  # by gold record
        self.problems: list[tuple[str, str]] = []
        self.left_out: Counter[str] = Counter()
        self.unknown: list[str] = []

    def read(self, gold: Gold, run: Map) -> None:
        self.record_for = record_for = array("q", [-1]) * len(gold.ids)
        positional = self.index.stores[0].layout.settings.get("join") == "position"
        find, position, unknown = gold.record_of.get, 0, dict[str, None]()
        for first, found in self.index.scans(run):
            for record, name in enumerate(found.ids, first):
                if name == "":
                    self.left_out["id_pattern"] += 1
                    continue
                if positional:
                    target = gold.by_position[position] if position < len(gold.by_position) else None
                    position += 1
                else:
                    target = find(name)  # type: ignore[arg-type]
                if record - first in found.unreadable:
                    self._note_unreadable(record, target, found.unreadable[record - first])
                elif target is None:
                    unknown[name or ""] = None
                elif record_for[target] < 0 or self.index.keeps_later(
                    gold.ids[target], record_for[target], record
                ):
                    record_for[target] = record
        self.left_out["unknown"], self.unknown = len(unknown), list(islice(unknown, 5))
        if positional and position != len(gold.by_position):
            raise EvalreglesError(
                f"{self.name} has {position} records and the gold {len(gold.by_position)}: "
                '`join = "position"` needs as many on each side.'
            )
        if not any(record_for[record] >= 0 for record in gold.scored):
            raise EvalreglesError(self._why_nothing_joins(gold))

    def _note_unreadable(self, record: int, target: int | None, cause: str) -> None:
        self.left_out["unreadable"] += 1
        where = self.index.where(record)
        if len(self.problems) < LISTED_PROBLEMS:
            self.problems.append((where, cause))
        if target is not None:
            self.unreadable[target] = f"{where}: {cause}"

    def _why_nothing_joins(self, gold: Gold) -> str:
        wanted = some((gold.ids[record] for record in gold.scored[:5]), 4)
        if self.unknown:
            seen = f"its ids are {some(self.unknown, 4)}. Check the files, or set `id` or `id_pattern`"
        elif self.problems:
            seen = '{}: {}. Set `id` or `format`, or `join = "position"`'.format(*self.problems[0])
        elif self.left_out["id_pattern"]:
            seen = "`id_pattern` matches none of its ids"
        else:
            seen = "it holds no record for them"
        return f"{self.name}: no id joins the gold. The gold's ids are {wanted}; {seen} in [predictions]."


class Join:
    """Opens the inputs at once; `read` then indexes them."""

    def __init__(self, rules: Rules, gold: Any, systems: Sequence[Any], files: ExitStack) -> None:
        # What tells fields from ids and types must hold on both sides.
        gold_settings = rules.gold | {key: v for key, v in rules.predictions.items() if key == "join"}
        settings = {
            key: v for key, v in rules.gold.items() if key == "type" and v is False
        } | rules.predictions
        gold_sources, sources = sources_of(gold), list(map(sources_of, systems))
        # The gold against itself is a check of the rules, for which [predictions] need say nothing.
        is_itself = _are_the_same_files(gold_sources, list(chain(*sources))) and not settings.keys() & {
            "path",
            "id",
            "values",
        }
        if is_itself and "values" in rules.gold:
            settings = gold_settings
        everything = [source for source in chain(gold_sources, *sources) if isinstance(source, str)]
        if everything.count(STANDARD_INPUT) > 1:
            raise EvalreglesError("Standard input can be read only once. Give a file for the other side.")
        self.paths = [Path(source) for source in everything if source != STANDARD_INPUT]

        def opened(source: Any, name: str, own: dict[str, Any], key: str) -> Store:
            return open_store(source, source if isinstance(source, str) else name, own, key, files)

        self.gold = Gold([opened(source, "gold", gold_settings, "attendu") for source in gold_sources], rules)
        self.systems: list[list[Run]] = []
        for system in sources:
            names = [f"run {n}" for n in range(1, len(system) + 1)] if len(system) > 1 else ["predictions"]
            stores = [opened(source, name, settings, "donnees") for source, name in zip(system, names)]
            groups = [stores] if settings.get("parts") else [[store] for store in stores]
            self.systems.append([Run(" + ".join(store.name for store in group), group) for group in groups])
        self.runs = list(chain.from_iterable(self.systems))
        self.stores = self.gold.index.stores + [store for run in self.runs for store in run.index.stores]
        self.size = sum(store.size for store in self.stores)
        if settings is gold_settings:
            self.gold.warnings.append(
                say("The predictions are the gold itself, so this scores no extractor.")
            )
        for store in self.gold.index.stores:
            _settle_columns(store, rules)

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
        self.gold.record_of = {}  # the largest thing in memory, and no longer needed

    def batches(self) -> Iterator[Batch]:
        """Their bounds depend on the inputs alone, never on the number of workers."""
        gold, start = self.gold, 0
        while start < len(gold.scored):
            records = gold.scored[start : start + BATCH_DOCUMENTS]
            while len(records) > 1 and self._bytes(records) > BATCH_BYTES * (1 + len(self.runs)):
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

    def _check_gold_values(self) -> None:
        """The first record is enough to show a wrong layout, or files in the wrong order."""
        layout, record = self.gold.index.record(self.gold.scored[0])
        if pick([record], layout.values)[0] is ABSENT and isinstance(record, dict):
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


def _are_the_same_files(first: list[Any], second: list[Any]) -> bool:
    if not all(isinstance(source, str) for source in first + second):
        return False
    return list(map(os.path.realpath, first)) == list(map(os.path.realpath, second))


def _settle_columns(store: Store, rules: Rules) -> None:
    """In a table of several types, a column that one type never fills would be right for free."""
    foreign = {
        kind: names for kind, names in store.layout.foreign_columns.items() if not rules.of_type(kind).keys
    }
    store.layout = structs.replace(store.layout, foreign_columns=foreign)
    for kind, names in foreign.items():
        template = (
            "{file}: no {type} fills the columns {names}, so they are not its fields. "
            "To score them, set `keys`."
        )
        store.warnings.append(say(template, file=store.name, type=kind, names=some(names, 4)))
