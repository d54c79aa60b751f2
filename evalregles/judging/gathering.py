"""What judging takes from each batch: the open pairs, and gold texts to test the judge with."""

from itertools import islice

from msgspec import Struct

from evalregles.comparing.bulk import levels_of
from evalregles.scoring.open_pairs import JudgedField, OpenPair, has_a_judge, open_pairs
from evalregles.scoring.run import ScoredRun
from evalregles.scoring.tally import PathKey, Tally, tally_runs

GOLD_TEXTS = 200


class GoldTexts(Struct):
    """The first distinct ones of a field."""

    where: PathKey
    texts: list[str] = []

    def add(self, texts: list[str]) -> None:
        self.texts = list(islice(dict.fromkeys(self.texts + texts), GOLD_TEXTS))


class BatchPairs(Struct):
    tally: Tally
    pairs: list[OpenPair]
    gold: list[tuple[JudgedField, GoldTexts]]


class GatherTask(Struct, frozen=True):
    keeps_right: bool = False

    def __call__(self, runs: list[ScoredRun]) -> BatchPairs:
        pairs = dict.fromkeys(pair for run in runs for pair in open_pairs(run))
        batch = BatchPairs(tally_runs(runs), list(pairs), [])
        for scored in filter(has_a_judge, runs[0].scored_fields):
            for level in levels_of(scored.rule, scored.column.expected):
                texts = [value for value in level.scalars.values if type(value) is str and value.strip()]
                if texts and level.rule.settings.judge:
                    gold = GoldTexts(PathKey(scored.type, level.rule.path))
                    gold.add(texts)
                    batch.gold.append((JudgedField.of(runs[0].ruleset, level.rule), gold))
        return batch


class Gathered:
    def __init__(self) -> None:
        self.tally = Tally()
        self.pairs: dict[JudgedField, dict[OpenPair, None]] = {}  # ordered sets
        self.gold: dict[JudgedField, GoldTexts] = {}

    def task(self) -> GatherTask:
        return GatherTask()

    def add(self, batch: BatchPairs) -> None:
        self.tally.merge(batch.tally)
        for field, gold in batch.gold:
            self.gold.setdefault(field, GoldTexts(gold.where)).add(gold.texts)
            self.pairs.setdefault(field, {})
        for pair in batch.pairs:
            self.pairs.setdefault(pair.field, {})[pair] = None
