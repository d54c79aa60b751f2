"""Which fields are scored in which documents, as one column for each field of each type."""

from collections.abc import Iterator, Set
from itertools import compress, repeat
from operator import le, not_
from typing import Any

from msgspec import Struct

from evalregles.comparing.columns.objects import count_keys, values_at
from evalregles.comparing.compiled import CompiledRule
from evalregles.comparing.normalised import count_values
from evalregles.comparing.normaliser import LeftOut, normalise, normalise_both
from evalregles.comparing.ruleset import Ruleset
from evalregles.inputs.joining.batches import PredictionBatch, take
from evalregles.rules.model import EVERY_KEY

FAILED = object()
"""Stands for every predicted field of a document that failed."""


class FieldColumn(Struct):
    type: str | None
    field: str
    rule: CompiledRule
    documents: list[int]
    """Positions in the batch."""
    expected: list[Any]
    predicted: list[Any]
    annotated: int = 0
    """How many entries the gold annotates. After them come the values predicted where it omits the key."""
    is_extra: bool = False
    """A key that `extra = "error"` forbids: it costs precision, but is no field."""

    def add(self, document: int, expected: Any, predicted: Any) -> None:
        self.documents.append(document)
        self.expected.append(expected)
        self.predicted.append(predicted)


def documents_by_type(types: list[str | None]) -> dict[str | None, list[int]]:
    groups: dict[str | None, list[int]] = {}
    for document, document_type in enumerate(types):
        groups.setdefault(document_type, []).append(document)
    return groups


def empty_answers(root: CompiledRule, documents: list[int], batch: PredictionBatch) -> Iterator[int]:
    """The predictions that have none of the keys in play, facing a gold that has a value."""
    in_play = (root.keys or root.shape.all_keys()) - root.ignored
    for document in documents:
        given = batch.values[document]
        if document in batch.rows:
            given = {key: cell for key, cell in given.items() if cell is not None}
        is_empty = not given if root.is_map else in_play.isdisjoint(given)
        if (
            is_empty
            and document not in batch.failures
            and count_values(normalise(root, batch.expected[document]))
        ):
            yield document


def field_columns(
    ruleset: Ruleset,
    document_type: str | None,
    documents: list[int],
    batch: PredictionBatch,
    left_out: list[LeftOut],
) -> list[FieldColumn]:
    """`left_out` gets the predicted top-level keys that are not scored."""
    root = ruleset.rule(document_type)
    expected, predicted = take(batch.expected, documents), take(batch.values, documents)
    if root.is_map:
        records = [FAILED if n in batch.failures else record for n, record in zip(documents, predicted)]
        return [FieldColumn(document_type, EVERY_KEY, root, documents, expected, records, len(documents))]

    listed = None if root.keys is None else _listed_fields(ruleset, document_type)
    keys = list(count_keys(expected)) if listed is None else sorted(listed)
    columns = {
        key: FieldColumn(document_type, key, root.fields[key], [], [], []) for key in keys if root.scores(key)
    }
    failed = dict.fromkeys(columns, FAILED)
    given = [failed if n in batch.failures else record for n, record in zip(documents, predicted)]
    is_full = listed is not None or len(keys) * len(documents) == sum(map(len, expected))
    if is_full:
        for column, gold, answers in zip(
            columns.values(), values_at(columns, expected), values_at(columns, given)
        ):
            column.documents, column.expected, column.predicted = documents[:], gold, answers
    else:
        for document, record, prediction in zip(documents, expected, given):
            for key, value in record.items():
                if key in columns:
                    columns[key].add(document, value, prediction.get(key))
    for column in columns.values():
        column.annotated = len(column.documents)
    if is_full and set().union(*predicted) <= columns.keys():
        return list(columns.values())

    extras: dict[str, FieldColumn] = {}
    in_play = root.keys or root.gold_keys or frozenset()
    for document, key, value in _unannotated(root, listed, documents, expected, predicted):
        is_field = key in in_play and root.scores(key)
        is_extra = (
            root.settings.extra == "error" and key not in root.ignored and key not in batch.expected[document]
        )
        if not is_field and not is_extra:
            left_out.append(LeftOut(root, key, value))
        elif normalise_both(root.fields[key], None, value, inside := list[LeftOut]())[1] is None:
            left_out += inside  # as a field, it would be right for free
        else:
            group = columns if is_field else extras
            if key not in group:
                group[key] = FieldColumn(document_type, key, root.fields[key], [], [], [], 0, not is_field)
            group[key].add(document, None, value)
    return [*columns.values(), *extras.values()]


def _listed_fields(ruleset: Ruleset, document_type: str | None) -> Set[str]:
    """Those of `keys`, less what only other types have, which would be right for free."""
    root = ruleset.rule(document_type)
    keys = root.keys or frozenset()
    lacking = keys - root.shape.all_keys()
    foreign = {key for key in lacking if any(shape.has((key,)) for shape in ruleset.shapes.values())}
    return keys - foreign


def _unannotated(
    root: CompiledRule,
    listed: Set[str] | None,
    documents: list[int],
    expected: list[dict[str, Any]],
    predicted: list[dict[str, Any]],
) -> Iterator[tuple[int, str, Any]]:
    """Each predicted top-level value that no annotated field faces."""
    records = zip(documents, expected, predicted)
    is_within = (
        repeat(False) if root.selects_keys else map(le, map(dict.keys, predicted), map(dict.keys, expected))
    )
    for document, gold, prediction in compress(records, map(not_, is_within)):
        annotated = gold if listed is None else listed
        for key, value in prediction.items():
            if value is not None and (key not in annotated or key in root.ignored):
                yield document, key, value
