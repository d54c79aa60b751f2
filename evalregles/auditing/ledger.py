"""From the fields that are right as written to the score, one leniency at a time."""

from collections import Counter

from msgspec import Struct

from evalregles.auditing.evidence import AS_WRITTEN, Evidence
from evalregles.auditing.variants import AFTER_STEPS, BEFORE_STEPS, leniencies
from evalregles.comparing.ruleset import Ruleset
from evalregles.measures.patterns import Example


class Line(Struct):
    type: str | None
    field: str
    step: str
    setting: str
    gained: int
    examples: list[Example]


class Subtotal(Struct):
    step: str
    gained: int
    correct: int


class Ledger(Struct):
    as_written: int
    correct: int
    total: int
    runs: int
    subtotals: list[Subtotal]
    steps: list[Line]


def ledger(ruleset: Ruleset, evidence: Evidence, runs: int) -> Ledger:
    tally, lines = evidence.tally, []
    for key, gained in sorted(evidence.gained.items(), key=lambda item: (item[0][0] or "", item[0][1:])):
        kind, field, number = key
        leniency = list(leniencies(ruleset.place(kind, (field,)).rule))[number]
        name = leniency if isinstance(leniency, str) else leniency.name
        if gained and number != AS_WRITTEN:
            lines.append(Line(kind, field, name, str(leniency), gained, evidence.pairs.get(key, [])))
    total = runs * tally.scored.total()
    correct = total - sum(n for (*_, kind), n in tally.errors.items() if kind != "extra")
    as_written = sum(n for (*_, number), n in evidence.gained.items() if number == AS_WRITTEN)
    by_step: Counter[str] = Counter()
    for line in sorted(lines, key=lambda line: _rank(line.step)):
        by_step[line.step] += line.gained
    subtotals, reached = [], as_written
    for step, gained in by_step.items():
        reached += gained
        subtotals.append(Subtotal(step, gained, reached))
    return Ledger(as_written, correct, total, runs, subtotals, lines)


def _rank(step: str) -> int:
    order = (*BEFORE_STEPS, "", "text", *AFTER_STEPS)
    return order.index(step if step in order else "")
