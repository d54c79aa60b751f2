"""What decisions change in a batch."""

from collections import Counter

from msgspec import field

from evalregles.base.merging import Mergeable
from evalregles.scoring.counts import GroupTally, count_by_document
from evalregles.scoring.run import ScoredRun


class DecisionTally(Mergeable):
    used: set[int] = set()  # noqa: RUF012
    stale: set[int] = set()  # noqa: RUF012
    """Decisions go by their numbers."""
    verdicts: int = 0
    without: GroupTally = field(default_factory=GroupTally)


def tally_decisions(runs: list[ScoredRun]) -> DecisionTally:
    counts = [count_by_document(run.undecided) for run in runs]
    tally = DecisionTally(without=GroupTally.of(counts, range(len(runs[0].gold.ids))))
    for run in runs:
        tally.used |= run.decisions_used
        tally.stale |= run.predictions.stale_corrections
        if run.undecided is not run:
            changed = _differences(run) ^ _differences(run.undecided)
            counted = Counter((document, name, place is None) for document, name, place, _ in changed)
            # Two lone items that become a pair are one verdict.
            fields = {key[:2] for key in counted}
            tally.verdicts += sum(max(counted[*key, False], counted[*key, True]) for key in fields)
    return tally


def _differences(run: ScoredRun) -> set[tuple[int, str, str | None, str | None]]:
    return {
        (error.document, scored.name, row.place, None if row.place else row.predicted_place)
        for scored in run.fields
        for error in scored.errors
        for row in error.differences(scored.rule)
    }
