"""The differences that patterns and hints look at: the first ones of each field."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from evalregles.base import jsonio
from evalregles.base.merging import evenly
from evalregles.comparing.compiled import CompiledRule
from evalregles.comparing.normalised import unspelt
from evalregles.comparing.normaliser import normalise
from evalregles.comparing.ruleset import Ruleset
from evalregles.comparing.trace import Stage, stages
from evalregles.scoring.rows import Row
from evalregles.scoring.system import ErrorSample
from evalregles.scoring.tally import FieldKey, Tally

EXAMINED_ERRORS = 1500
EXAMINED_VALUES = 4000
LONGEST = 5000  # characters
TRACED = 2  # values of each error


class RowKey(NamedTuple):
    """It names a difference without quoting anything that redaction hides."""

    id: str
    run: str | None
    field: str
    rank: int


class Difference(NamedTuple):
    row: Row
    rule: CompiledRule
    found_in: str | None
    rank: int
    """Among the rows of its error."""
    stored: Sequence[Any] | None
    """The JSON of its two normalised values, where the error has it."""

    def normalised(self) -> Sequence[Any]:
        """A long text is slow to normalise again, and what `text` makes of one is the same in JSON."""
        if self.stored and self.rule.chain.is_only_text and set(map(type, self.stored)) == {str}:
            return self.stored
        return [unspelt(normalise(self.rule.item, v)) for v in (self.row.expected, self.row.predicted)]


def examine(ruleset: Ruleset, tally: Tally, sample: ErrorSample) -> list[Difference]:
    by_field: dict[FieldKey, list[Difference]] = {}
    for error in sample.first(EXAMINED_ERRORS, of_failures=False):
        key = FieldKey(error.type, error.field)
        paths, differences = tally.fields[key].paths, by_field.setdefault(key, [])
        rows = error.rows()[: EXAMINED_VALUES - len(differences)]
        for rank, (row, stored) in enumerate(zip(rows, error.normalised_rows())):
            rule = ruleset.rule(row.type, paths[row.path].keys)
            differences.append(Difference(row, rule, error.found_in, rank, stored))
    return evenly(by_field.values(), EXAMINED_VALUES)


def trace_key(row: Row) -> bytes:
    return jsonio.dumps([row.type, row.path, row.expected, row.predicted])


def traces(differences: list[Difference]) -> dict[bytes, list[Stage]]:
    """Wrong values after each step, for the page."""
    return {
        trace_key(row): stages(rule.item, row.expected, row.predicted)
        for row, rule, _, rank, _ in differences
        if rank < TRACED
        and row.verdict == "wrong"
        and len(str(row.expected)) + len(str(row.predicted)) <= LONGEST
    }
