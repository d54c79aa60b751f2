"""The two sides once indexed: which gold records are scored, and which prediction answers each."""

from array import array
from collections import Counter
from collections.abc import Sequence
from itertools import chain, islice, repeat
from typing import Any

from evalregles.base.language import say
from evalregles.base.problems import EvalreglesError, did_you_mean, some
from evalregles.base.text import label
from evalregles.inputs.finding.layout import Input
from evalregles.inputs.joining.index import Index, Map
from evalregles.rules.model import Rules

LISTED_PROBLEMS = 20


class Gold:
    def __init__(self, inputs: list[Input], rules: Rules) -> None:
        self.index, self.settings = Index(inputs), rules.gold
        self.ids: list[str] = []  # of every record
        self.record_of: dict[str, int] = {}
        self.has_ids = True
        self.scored: Sequence[int] = ()
        self.by_position: list[int] = []  # the record that each position stands for
        self.left_out: Counter[str] = Counter()
        self.warnings: list[str] = []

    def read(self, run: Map) -> None:
        only, types_seen, other_types = self.settings.only, set[str | None](), set[int]()
        record_of, positional = self.record_of, self.index.settings.join == "position"
        for first, scanned in self.index.scans(run):
            for record, cause in scanned.unreadable.items():
                if scanned.ids[record] != "":
                    fix = "Mend this gold record, or set `format` or `id` in [gold]."
                    raise EvalreglesError(f"{self.index.where(first + record)}: {cause}. {fix}")
            ids: list[Any] = scanned.ids
            self.has_ids = self.has_ids and None not in ids
            if positional:
                ids = [str(first + n) if name is None else name for n, name in enumerate(ids, 1)]
            self.ids += ids
            for record, name in enumerate(ids, first):
                if not name:
                    self.left_out["id_pattern"] += 1
                elif (earlier := record_of.setdefault(name, record)) != record:
                    record_of[name] = record if self.index.keeps_later(name, earlier, record) else earlier
            if only:
                types_seen.update(scanned.types or ())
                other_types.update(n for n, name in enumerate(scanned.types or (), first) if name not in only)
        if positional:
            self.by_position = [record_of[name] for name in self.ids if name]
        self._select(other_types, types_seen)

    def _select(self, other_types: set[int], types_seen: set[str | None]) -> None:
        names = [label(name) or "" for name in self.settings.exclude]
        excluded = {self.record_of[name] for name in names if name in self.record_of}
        self.scored = array(
            "q", (n for n in self.record_of.values() if n not in excluded and n not in other_types)
        )
        self.unscored = {
            "only": array(
                "q", (n for n in self.record_of.values() if n in other_types and n not in excluded)
            ),
            "exclude": array("q", sorted(excluded)),
        }
        self.left_out["exclude"] = len(excluded)
        self.left_out["only"] = len(self.unscored["only"])
        if strangers := [name for name in names if name not in self.record_of]:
            self.warnings.append(say("`exclude` names ids that the gold lacks: {ids}.", ids=some(strangers)))
        known = sorted(filter(None, types_seen))
        absent = [name for name in self.settings.only if name not in types_seen]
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
            raise EvalreglesError(f"{self.index.inputs[0].store.name}: no gold document: {why}")


class Run:
    """One prediction for each gold record, or -1."""

    def __init__(self, inputs: list[Input]) -> None:
        self.index = Index(inputs)
        self.name = self.index.name
        self.record_for = array("q")
        self.unreadable: dict[int, str] = {}  # by gold record
        self.problems: list[tuple[str, str]] = []
        self.left_out: Counter[str] = Counter()
        self.unknown: list[str] = []

    def read(self, gold: Gold, run: Map) -> None:
        self.record_for = record_for = array("q", [-1]) * len(gold.ids)
        positional = self.index.settings.join == "position"
        positions, unknown = chain(gold.by_position, repeat(None)), dict[str, None]()
        for first, scanned in self.index.scans(run):
            ids: list[Any] = scanned.ids
            targets = list(map(gold.record_of.get, ids))
            if positional:
                named, targets = targets, [None if name == "" else next(positions) for name in ids]
                self.left_out["misplaced"] += gold.has_ids * sum(
                    a not in (None, b) for a, b in zip(named, targets)
                )
            for record, (name, target) in enumerate(zip(ids, targets), first):
                if name == "":
                    self.left_out["id_pattern"] += 1
                elif record - first in scanned.unreadable:
                    self._note_unreadable(record, target, scanned.unreadable[record - first])
                elif target is None:
                    unknown[name] = None
                elif record_for[target] < 0 or self.index.keeps_later(
                    gold.ids[target], record_for[target], record
                ):
                    record_for[target] = record
        self.left_out["unknown"], self.unknown = len(unknown), list(islice(unknown, 5))
        count = len(self.index.starts) - self.left_out["id_pattern"]
        if positional and count != len(gold.by_position):
            raise EvalreglesError(
                f"{self.name} has {count} records and the gold {len(gold.by_position)}: "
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
