"""Score one answer at a time, for prompt optimisers, training loops and evaluation platforms."""

import threading
from collections.abc import Callable
from typing import Any

from msgspec import Struct, structs

from evalregles.base.language import say
from evalregles.base.problems import EvalreglesError
from evalregles.base.text import label
from evalregles.commands.setup import Data, checked_rules, data_of, open_data
from evalregles.comparing.ruleset import Shapes
from evalregles.inputs.joining.batches import BadGold, Reason
from evalregles.inputs.joining.pair import Pair, PairReader
from evalregles.render.feedback import feedback_on, feedback_on_failure
from evalregles.rules.files import RulesSource
from evalregles.rules.model import Decisions, RuleFile, Rules
from evalregles.rules.resolve import resolve
from evalregles.running.session import Session
from evalregles.scoring.answer import AnswerFigures, AnswerScorer
from evalregles.scoring.in_play import type_finder
from evalregles.scoring.rows import Row


class Result:
    """What a `Scorer` makes of one answer. `differences` and `feedback` are worked out when read."""

    __slots__ = ("_figures", "_pair", "_rows")

    def __init__(
        self, figures: AnswerFigures, pair: Pair, rows: list[Row] | Callable[[Pair], list[Row]]
    ) -> None:
        self._figures, self._pair, self._rows = figures, pair, rows

    @property
    def accuracy(self) -> float:
        return self._figures.accuracy

    @property
    def f1(self) -> float:
        return self._figures.f1

    @property
    def score(self) -> float:
        return self._figures.score

    @property
    def weighted_score(self) -> float:
        return self._figures.weighted_score

    @property
    def perfect(self) -> bool:
        return self._figures.perfect

    @property
    def failure(self) -> Reason | None:
        """Why the answer could not be scored."""
        return self._pair.failure.reason if self._pair.failure else None

    @property
    def differences(self) -> list[dict[str, Any]]:
        """The rows that are not right, as `report.rows("differences")` gives them."""
        return [structs.asdict(row) | {"id": self._pair.id} for row in self._differences()]

    @property
    def feedback(self) -> str:
        """A few plain lines that tell a model what was wrong. They quote expected values."""
        if failure := self._pair.failure:
            fields = dict.fromkeys(
                row.field for row in self._differences() if row.field in self._pair.expected
            )
            return feedback_on_failure(failure, fields, self._pair.is_list)
        return feedback_on(self._differences())

    def _differences(self) -> list[Row]:
        if callable(rows := self._rows):
            self._rows = rows = [] if self.perfect else rows(self._pair)
        return rows

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Result) and all(
            getattr(self, name) == getattr(other, name) for name in ("_figures", "failure", "differences")
        )

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy does not drag its scorer along."""
        return Result, (self._figures, self._pair, self._differences())

    def __repr__(self) -> str:
        return f"Result({', '.join(f'{k}={v}' for k, v in structs.asdict(self._figures).items())})"


class _Pickled(Struct):
    """All that another process needs, without the files of the rules, the decisions or the gold."""

    files: list[RuleFile]
    decisions: Decisions
    shapes: Shapes


class Scorer:
    """Gives the verdicts of `evaluate` on one answer. It pickles and copies, and threads can share it.

    `rules` is the path of a rules file, or its content as a dict. The fields are those of `gold`, or of the
    rules' gold; with neither, every predicted value is scored.
    """

    def __init__(self, rules: RulesSource = None, gold: Data | None = None, *, locked: bool = False) -> None:
        resolved, shapes = checked_rules(rules, locked), {}
        if data_of(resolved, "gold", gold) is not None:
            with Session(resolved, 1, None, None) as session:
                open_data(session, gold, [], locked)
                shapes = session.survey()
        self._start(resolved, shapes)

    def _start(self, rules: Rules, shapes: Shapes) -> None:
        self._rules, self._shapes, self._lock = rules, shapes, threading.Lock()
        keys = {key for shape in shapes.values() for _, inner in shape.walk() for key in inner.all_keys()}
        self._reader = PairReader(rules, keys, type_finder(shapes))
        self._scorer = AnswerScorer(rules, shapes)

    def __call__(
        self, expected: object, predicted: object, *, type: str | None = None, id: str | int | None = None
    ) -> Result:
        """Each side is a dict, a list, a model, a dataclass or a raw text. A bad `predicted` scores 0.

        `id` brings in the decisions on that document. Raises `EvalreglesError` for a bad `expected`.
        """
        try:
            pair = self._reader.read(
                expected, predicted, None if type is None else label(type), None if id is None else label(id)
            )
            with self._lock:
                return Result(self._scorer.figures(pair), pair, self._differences)
        except BadGold as bad:
            template = "`expected` cannot be scored: {cause}. Give the values of one gold document."
            raise EvalreglesError(say(template, cause=bad.args[1])) from None

    def _differences(self, pair: Pair) -> list[Row]:
        with self._lock:
            return self._scorer.differences(pair)

    def __getstate__(self) -> _Pickled:
        files = [
            structs.replace(file, table={k: v for k, v in file.table.items() if k != "decisions"})
            for file in self._rules.files
        ]
        return _Pickled(files, self._rules.decisions, self._shapes)

    def __setstate__(self, state: _Pickled) -> None:
        self._start(structs.replace(resolve(state.files), decisions=state.decisions), state.shapes)

    def __repr__(self) -> str:
        return f"Scorer({self._rules.files[-1].name!r})"
