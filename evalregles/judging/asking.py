"""For each field: test its judge, then ask it, and write each ruling as it comes."""

from collections.abc import Iterator, Sequence
from itertools import chain

from evalregles.comparing.ruleset import Ruleset
from evalregles.comparing.verdict import verdict_on
from evalregles.hooks.api import Answer, TextPair
from evalregles.judging.gathering import Gathered
from evalregles.judging.judged_file import JudgedFile
from evalregles.judging.judges import BuiltJudge
from evalregles.judging.outcome import FieldJudging
from evalregles.judging.probes import Probe, probes
from evalregles.rules.decisions import value_key
from evalregles.rules.model import Rules
from evalregles.running.session import Progress
from evalregles.scoring.open_pairs import JudgedField, OpenPair


class FieldQuestions:
    """All that one field's judge is to be asked, and what came of it."""

    def __init__(self, field: JudgedField, pairs: Sequence[OpenPair], tests: Sequence[Probe]) -> None:
        self.pairs = {TextPair(field.path, p.expected, p.predicted, field.question): p for p in pairs}
        self.probes = {TextPair(field.path, p.expected, p.predicted, field.question): p for p in tests}
        self.outcome = FieldJudging(field.judge, field.type, field.path, len(self.pairs), len(self.probes))


def plan(ruleset: Ruleset, gathered: Gathered) -> list[FieldQuestions]:
    planned = []
    for field in sorted(gathered.pairs, key=lambda field: (field.type or "", field.path)):
        pairs = list(gathered.pairs[field])
        tests = _probes_of(ruleset, field, gathered.gold_texts(field)) if pairs else []
        planned.append(FieldQuestions(field, pairs, tests))
    return planned


def _probes_of(ruleset: Ruleset, field: JudgedField, texts: list[str]) -> list[Probe]:
    rule = ruleset.rule(field.type, field.keys).item
    ruled_same = {
        frozenset(map(value_key, (line.expected, line.predicted)))
        for line in ruleset.rules.decisions.standing
        if (line.path, line.verdict, line.judge) == (field.path, "same", None)
    }
    return probes(
        texts, lambda *pair: frozenset(pair) in ruled_same or not verdict_on(rule, *pair).differences
    )


class Asker:
    """Puts the planned questions to the judges, and fills in each field's outcome."""

    def __init__(self, rules: Rules, file: JudgedFile, progress: Progress | None) -> None:
        self._rules, self._file, self._progress = rules, file, progress
        self._done = self._total = 0

    def ask(self, planned: list[FieldQuestions]) -> None:
        planned = [questions for questions in planned if questions.pairs]
        self._total = sum(len(questions.pairs) + len(questions.probes) for questions in planned)
        # All are built first, so that a wrong setting shows before the work.
        names = dict.fromkeys(questions.outcome.judge for questions in planned)
        judges = {name: BuiltJudge(self._rules, name) for name in names}
        for questions in planned:
            judge = judges[questions.outcome.judge]
            known = self._test(judge, questions)
            if questions.outcome.failed_test():
                self._advance(len(questions.pairs))
            else:
                self._ask_for_rulings(judge, questions, known)

    def _test(self, judge: BuiltJudge, questions: FieldQuestions) -> dict[TextPair, Answer]:
        outcome = questions.outcome
        answers = {answer.pair: answer for answer in self._answers(judge, list(questions.probes), outcome)}
        outcome.probes_accepted = [probe for pair, probe in questions.probes.items() if answers[pair].same]
        outcome.probes_unanswered = sum(answer.same is None for answer in answers.values())
        return answers

    def _ask_for_rulings(
        self, judge: BuiltJudge, questions: FieldQuestions, known: dict[TextPair, Answer]
    ) -> None:
        """A prediction may happen to be one of the probes, which is not asked twice."""
        repeated = [known[pair] for pair in questions.pairs if pair in known]
        self._advance(len(repeated))
        new = [pair for pair in questions.pairs if pair not in known]
        outcome = questions.outcome
        for answer in chain(repeated, self._answers(judge, new, outcome)):
            if answer.same is None:
                outcome.unanswered += 1
                continue
            self._file.append(questions.pairs[answer.pair], answer.same)
            outcome.same += answer.same
            outcome.different += not answer.same

    def _answers(self, judge: BuiltJudge, pairs: list[TextPair], outcome: FieldJudging) -> Iterator[Answer]:
        for answer in judge.answers(pairs) if pairs else ():
            problem = answer.problem or "no answer came"
            if answer.same is None and problem not in outcome.problems:
                outcome.problems.append(problem)
            yield answer
            self._advance(1)

    def _advance(self, count: int) -> None:
        self._done += count
        if self._progress and count:
            self._progress(self._done, self._total)
