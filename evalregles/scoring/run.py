"""One run of one batch: its failed documents, and its fields."""

from collections.abc import Container
from functools import cached_property

from evalregles.comparing.compiled import CompiledRule
from evalregles.comparing.lists.weights import TooManyItems
from evalregles.comparing.normaliser import LeftOut
from evalregles.comparing.ruleset import Ruleset
from evalregles.comparing.shape import shape_of_records, shape_of_values
from evalregles.inputs.joining.batches import BadGold, Failure, GoldBatch, PredictionBatch, take
from evalregles.scoring.columns import documents_by_type, empty_answers, field_columns
from evalregles.scoring.field import FieldError, ScoredField


class ScoredRun:
    def __init__(
        self,
        ruleset: Ruleset,
        gold: GoldBatch,
        predictions: PredictionBatch,
        keeps_right: bool,
        counted: Container[tuple[str | None, str]] = (),
    ) -> None:
        """`counted` are the fields, with their types, whose differences no output shows."""
        self._counted = counted
        self.ruleset, self.gold, self.predictions = ruleset, gold, predictions
        self.by_type = documents_by_type(gold.types)
        self._undecided: ScoredRun | None = None
        ruleset.book.met.clear()
        for document_type, documents in self.by_type.items():
            for document in list(empty_answers(ruleset.rule(document_type), documents, predictions)):
                self._fail(document, Failure("empty"))
        # A prediction past a limit fails its document, which changes the fields already scored.
        while overflows := self._score(keeps_right):
            for document, overflow in overflows.items():
                if overflow.in_gold and gold.is_scored:
                    raise BadGold(gold.first + document, str(overflow))
                self._fail(document, Failure("invalid", str(overflow)))
        self.decisions_used = ruleset.book.met | predictions.used_corrections

    @property
    def undecided(self) -> "ScoredRun":
        """The same run without rulings or corrections."""
        return self._undecided or self

    def score_without_decisions(self, ruleset: Ruleset, predictions: PredictionBatch) -> None:
        self._undecided = ScoredRun(ruleset, self.gold, predictions, keeps_right=False)

    @cached_property
    def errors(self) -> dict[tuple[int, str], FieldError]:
        """Those that cost accuracy, by document and field."""
        return {(e.document, field.name): e for field in self.scored_fields for e in field.errors}

    def has_new_keys(self) -> bool:
        """Whether this gold has keys that the rules were not compiled for."""
        for name, documents in self.by_type.items():
            root = self.ruleset.rule(name)
            if name not in self.ruleset.shapes:
                return True
            if root.selects_keys or root.is_map:  # some keys have no column
                shape = shape_of_records(root.settings, take(self.predictions.expected, documents))
                is_covered = root.shape.covers(shape)
            else:
                is_covered = all(
                    _is_covered(root, field) for field in self.scored_fields if field.type == name
                )
            if not is_covered:
                return True
        return False

    def _fail(self, document: int, failure: Failure) -> None:
        self.predictions.failures[document], self.predictions.values[document] = failure, {}

    def _score(self, keeps_right: bool) -> dict[int, TooManyItems]:
        self.left_out: dict[str | None, list[LeftOut]] = {name: [] for name in self.by_type}
        self.fields = [
            ScoredField(
                column, keeps_right, self.left_out[name], self.gold.ids, (name, column.field) in self._counted
            )
            for name, documents in self.by_type.items()
            for column in field_columns(self.ruleset, name, documents, self.predictions, self.left_out[name])
        ]
        self.scored_fields = [field for field in self.fields if not field.column.is_extra]
        return {document: overflow for field in self.fields for document, overflow in field.overflows.items()}


def _is_covered(root: CompiledRule, field: ScoredField) -> bool:
    if field.column.annotated and field.name not in root.shape.keys:
        return False
    rule = field.rule
    return field.is_scalar or rule.shape.covers(shape_of_values(rule.settings, field.column.expected))
