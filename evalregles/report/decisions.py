"""What rests on decisions."""

from msgspec import Struct

from evalregles.report.figures import Figures, group_figures
from evalregles.rules.decisions import fingerprint
from evalregles.rules.model import Decision, Rules
from evalregles.scoring.decisions import DecisionTally

STALE_LINES_LISTED = 100


class DecisionFigures(Struct):
    rulings: int
    corrections: int
    verdicts: int
    """The values whose verdict would be another without them."""
    stale: int
    """Corrections of a value that the gold no longer has, and rulings of a judge that has since changed."""
    unused: int
    stale_lines: list[str]
    """The first few."""
    without: Figures


def used_rulings(rules: Rules, tallies: list[DecisionTally]) -> list[Decision]:
    used = set().union(*(tally.used for tally in tallies))
    return [line for line in rules.decisions.standing if line.verdict and line.number in used]


def decision_figures(rules: Rules, tally: DecisionTally, runs: int) -> DecisionFigures | None:
    if not (lines := rules.decisions.standing):
        return None
    current = {None, *(fingerprint(rules.judges, rule) for rule in rules.all())}
    idle = [line for line in lines if line.number not in tally.used]
    stale = [line.where for line in idle if line.number in tally.stale or line.asked not in current]
    corrections = sum(line.place is not None for line in lines)
    return DecisionFigures(
        rulings=len(lines) - corrections,
        corrections=corrections,
        verdicts=tally.verdicts,
        stale=len(stale),
        unused=len(idle) - len(stale),
        stale_lines=stale[:STALE_LINES_LISTED],
        without=Figures(**group_figures(tally.without, runs)),
    )
