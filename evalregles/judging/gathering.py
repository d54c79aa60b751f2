"""What judging takes from each batch: the open pairs, and gold texts to test the judge with."""

from itertools import islice

from msgspec import Struct

from evalregles.comparing.columns.bulk import levels_of
from evalregles.scoring.open_pairs import JudgedField, OpenPair, has_a_judge, open_pairs
from evalregles.scoring.run import ScoredRun
from evalregles.scoring.tally import Tally, tally_runs

GOLD_TEXTS = 200


class BatchPairs(Struct):
    tally: Tally
    pairs: list[OpenPair]
    gold: list[tuple[JudgedField, list[str]]]


class GatherTask(Struct, frozen=True):
    keeps_right: bool = False

    def __call__(self, runs: list[ScoredRun]) -> BatchPairs:
        pairs = dict.fromkeys(pair for run in runs for pair in open_pairs(run))
        batch = BatchPairs(tally_runs(runs), list(pairs), [])
        for scored in filter(has_a_judge, runs[0].scored_fields):
            for level in levels_of(scored.rule, scored.column.expected):
                texts = [value for value in level.scalars.values if type(value) is str and value.strip()]
                if texts and level.rule.settings.judge:
                    field = JudgedField.of(runs[0].ruleset.rules, scored.type, level.rule)
                    batch.gold.append((field, _first_distinct(texts)))
        return batch


class Gathered:
    """All the batches together, by judged field."""

    def __init__(self) -> None:
        self.tally = Tally()
        self.pairs: dict[JudgedField, dict[OpenPair, None]] = {}  # ordered sets
        self.gold: dict[JudgedField, list[str]] = {}

    def task(self) -> GatherTask:
        return GatherTask()

    def add(self, batch: BatchPairs) -> None:
        self.tally.merge(batch.tally)
        for field, texts in batch.gold:
            self.gold[field] = _first_distinct(self.gold.get(field, []) + texts)
            self.pairs.setdefault(field, {})
        for pair in batch.pairs:
            self.pairs.setdefault(pair.field, {})[pair] = None

    def gold_texts(self, field: JudgedField) -> list[str]:
        return self.gold.get(field) or _first_distinct([pair.expected for pair in self.pairs[field]])


def _first_distinct(texts: list[str]) -> list[str]:
    return list(islice(dict.fromkeys(texts), GOLD_TEXTS))
