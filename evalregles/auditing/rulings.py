"""Who has decided what, whether judges agree with people, and the rulings that deserve a second look."""

import re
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
    by_author: dict[tuple[bool, str | None], Decider] = {}
    for line in lines:
        is_judge, name = line.judge is not None, line.judge or line.by
        decider = by_author.setdefault((is_judge, name), Decider(name, is_judge, 0, 0, 0, 0, 0))
        decider.same += line.verdict == "same"
        decider.different += line.verdict == "different"
        decider.corrections += line.verdict is None
        if line.judge and (verdict := by_people.get(pair(line))):
            decider.also_ruled += 1
            decider.agreed += verdict == line.verdict
    return sorted(by_author.values(), key=lambda decider: (decider.is_judge, decider.name or ""))


def doubtful_rulings(lines: list[Decision]) -> Iterator[Finding]:
    """A ruling is its own signature, so these are notes."""
    doubtful: dict[str, list[Example]] = {}
    for line in lines:
        if line.verdict == "same" and _differ_in_substance(line.expected, line.predicted):
            example = Example(line.expected, line.predicted, line.id, line.where)
            doubtful.setdefault(line.path or "", []).append(example)
    for path, examples in sorted(doubtful.items()):
        template = "{n:ruling calls|rulings call} two values the same, though a number or a negation differs."
        where = PathKey(None, tuple(path.split(".")))
        yield finding("ruling", where, say(template, n=len(examples)), *examples[:EXAMPLES])


def _differ_in_substance(*pair: object) -> bool:
    first, second = (sorted(numbers_in(value)) for value in pair)
    negated = {
        not set(re.findall(r"\w+", str(value).lower())).isdisjoint(vocabulary.NEGATIONS) for value in pair
    }
    return bool(first and second and first != second) or len(negated) > 1
