"""What a run of `judge` did, as plain data."""

from msgspec import Struct

from evalregles.base.problems import some
from evalregles.judging.probes import Probe

MOST_ACCEPTED = 0.1  # of the probes that it answers
LEAST_ANSWERED = 0.5


class FieldJudging(Struct):
    """How one field's judge did on its test, and what it then ruled."""

    judge: str
    type: str | None
    path: str
    pairs: int
    """The distinct pairs that had no ruling."""
    probes: int
    """The known-wrong pairs that test the judge first. There are none when there is nothing to ask."""
    probes_accepted: list[Probe] = []
    probes_unanswered: int = 0
    same: int = 0
    different: int = 0
    unanswered: int = 0
    problems: list[str] = []
    """Why some pairs or probes got no answer."""

    @property
    def name(self) -> str:
        return f"{self.path} ({self.type})" if self.type else self.path

    def failed_test(self) -> str | None:
        """Why the judge may not rule on this field."""
        answered, accepted = self.probes - self.probes_unanswered, len(self.probes_accepted)
        if accepted > MOST_ACCEPTED * answered:
            return (
                f"accepted {accepted} of {answered} known-wrong pairs, so it made no ruling here. "
                "Try another model, or a stricter `question` or setting."
            )
        if answered < LEAST_ANSWERED * self.probes:
            return (
                f"answered only {answered} of {self.probes} known-wrong pairs ({self._causes()}), "
                "so it made no ruling here. Run again, or try another model."
            )
        if self.pairs and not self.probes:
            return "could not be tested, since the rules accept every known-wrong pair. Tighten them."
        return None

    def failure(self) -> str | None:
        why = self.failed_test()
        if why is None and self.unanswered:
            why = (
                f"left {self.unanswered} of {self.pairs} pairs without an answer ({self._causes()}). "
                "Run again to ask about those, or rule on them in `decisions`."
            )
        return why and f"{self.name}: the judge {some([self.judge])} {why}"

    def _causes(self) -> str:
        return "; ".join(self.problems[:3])


class Judging(Struct):
    """What `judge` returns."""

    file: str
    dry_run: bool
    fields: list[FieldJudging]

    @property
    def pairs(self) -> int:
        return sum(field.pairs for field in self.fields)

    @property
    def probes(self) -> int:
        return sum(field.probes for field in self.fields)

    @property
    def rulings(self) -> int:
        """Those that this run wrote."""
        return sum(field.same + field.different for field in self.fields)

    @property
    def passed(self) -> bool:
        return not self.failures()

    def failures(self) -> list[str]:
        return [failure for field in self.fields if (failure := field.failure())]
