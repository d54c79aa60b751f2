"""Who has decided what, whether judges agree with people, and the rulings that deserve a second look."""

import re
from collections import Counter
from collections.abc import Iterator

from msgspec import Struct

from evalregles.auditing import vocabulary
from evalregles.auditing.finding import EXAMPLES, Example, Finding, finding
from evalregles.auditing.mistakes import numbers_in
from evalregles.base.language import say
from evalregles.rules.decisions import value_key
from evalregles.rules.model import Decision
from evalregles.scoring.tally import PathKey


class Decider(Struct):
    """A person or a judge."""

    name: str | None
    is_judge: bool
    same: int
    different: int
    corrections: int
    also_ruled: int
    """For a judge: the pairs on which a person has ruled too."""
    agreed: int


def deciders(lines: list[Decision]) -> list[Decider]:
    def pair(line: Decision) -> object:
        return line.path, value_key(line.expected), value_key(line.predicted)

    by_people = {pair(line): line.verdict for line in lines if line.verdict and not line.judge}
    counts: dict[tuple[bool, str | None], Counter[str | None]] = {}
    for line in lines:
        own = counts.setdefault((line.judge is not None, line.judge or line.by), Counter())
        own[line.verdict] += 1
        if line.judge and (verdict := by_people.get(pair(line))):
            own.update(also_ruled=1, agreed=verdict == line.verdict)
    return [
        Decider(name, is_judge, *(own[key] for key in ("same", "different", None, "also_ruled", "agreed")))
        for (is_judge, name), own in sorted(
            counts.items(), key=lambda entry: (entry[0][0], entry[0][1] or "")
        )
    ]


def doubtful_rulings(lines: list[Decision]) -> Iterator[Finding]:
    """A ruling is its own signature, so these are notes."""
    doubtful: dict[str, list[Example]] = {}
    for line in lines:
        if line.verdict == "same" and _differ_in_substance(line.expected, line.predicted):
            doubtful.setdefault(line.path or "", []).append(
                Example(line.expected, line.predicted, line.id, line.where)
            )
    for path, examples in sorted(doubtful.items()):
        template = "{n:ruling calls|rulings call} two values the same, though a number or a negation differs."
        yield finding(
            "ruling",
            PathKey(None, tuple(path.split("."))),
            say(template, n=len(examples)),
            *examples[:EXAMPLES],
        )


def _differ_in_substance(*pair: object) -> bool:
    first, second = (sorted(numbers_in(value)) for value in pair)
    negated = {
        not set(re.findall(r"\w+", str(value).lower())).isdisjoint(vocabulary.NEGATIONS) for value in pair
    }
    return bool(first and second and first != second) or len(negated) > 1
