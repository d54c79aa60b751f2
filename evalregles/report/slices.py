"""The score split by a tag of the gold."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from itertools import accumulate
from typing import Any

from msgspec import Struct

from evalregles.base import jsonio
from evalregles.base.problems import EvalreglesError, did_you_mean, shorten
from evalregles.measures.intervals import RatioSums
from evalregles.measures.outliers import p_value_of_being_worse
from evalregles.report.figures import Figures, group_figures
from evalregles.report.redaction import REDACTED
from evalregles.rules.model import Measure
from evalregles.scoring.counts import GroupTally
from evalregles.scoring.system import StoredRows

MANY_NUMBERS = 10  # above this, they are cut into quartiles
MOST_SLICES = 100
OTHERS = "(others)"
SIGNIFICANCE_LEVEL = 0.05


class SliceFigures(Figures):
    by: str
    value: Any
    """A tag's value; null for the documents without it; a range for a quartile."""
    documents: int
    is_weak: bool
    """Whether it is worse than the other documents by more than chance explains."""


class Slicing(Struct):
    """How one tag parts the documents."""

    by: str
    values: list[Any]
    of_documents: list[int]
    """Each document's slice, as a position in `values`."""


def slicings(rows: StoredRows, by: Sequence[str], known: Sequence[str]) -> list[Slicing]:
    """`known` are the keys to suggest for a tag that no document has."""
    tags: dict[str, list[Any]] = {name: [] for name in by}
    for block in rows.document_blocks() if by else ():
        for name, values in tags.items():
            values += block.types if name == "type" and any(block.types) else block.tags[name]
    for name, values in tags.items():
        if values.count(None) == len(values):
            advice = (
                did_you_mean(name, known)
                or " Give a key of the gold record, or a name under `tags` in [gold]."
            )
            raise EvalreglesError(f'No gold document has "{name}" to slice by.{advice}')
    return [_slicing(name, values) for name, values in tags.items()]


def slice_figures(
    rows: StoredRows, slicings: list[Slicing], total: GroupTally, measure: Measure
) -> list[SliceFigures]:
    tallies, first = [[GroupTally() for _ in slicing.values] for slicing in slicings], 0
    for block in rows.document_blocks() if slicings else ():
        for slicing, groups in zip(slicings, tallies):
            members: dict[int, list[int]] = {}
            for document, number in enumerate(slicing.of_documents[first : first + len(block.ids)]):
                members.setdefault(number, []).append(document)
            for number, documents in members.items():
                groups[number].merge(GroupTally.of(block.runs, documents))
        first += len(block.ids)
    runs, level = len(rows.run_names), SIGNIFICANCE_LEVEL / max(1, sum(map(len, tallies)))

    def sums(group: GroupTally) -> RatioSums:
        return group.f1 if measure == "f1" else group.accuracy

    def is_weak(group: GroupTally) -> bool:
        return p_value_of_being_worse(sums(group), sums(total), 2 * runs if measure == "f1" else runs) < level

    return [
        SliceFigures(slicing.by, value, group.documents, is_weak(group), **group_figures(group, runs))
        for slicing, groups in zip(slicings, tallies)
        for value, group in zip(slicing.values, groups)
    ]


def slice_numbers(slicings: list[Slicing]) -> list[list[int]]:
    """Each document's slices, as positions in what `slice_figures` gives."""
    firsts = accumulate((len(slicing.values) for slicing in slicings), initial=0)
    return [[first + n for n in slicing.of_documents] for first, slicing in zip(firsts, slicings)]


def _slicing(name: str, values: list[Any]) -> Slicing:
    keys = list(map(_key, values))
    counts = Counter(keys)
    labels: list[Any] = []
    slice_of: dict[Hashable, int] = {}

    def add_slice(members: list[Any], label: Any) -> None:
        slice_of.update(dict.fromkeys(members, len(labels)))
        labels.append(label)

    for group in _number_groups(sorted(key for key in keys if type(key) in (int, float))):
        add_slice(group, group[0] if len(group) == 1 else f"{group[0]}–{group[-1]}")
    others = sorted((key for key in counts if key is not None and key not in slice_of), key=str)
    commonest = set(sorted(others, key=counts.__getitem__, reverse=True)[:MOST_SLICES])
    for key in others:
        if key in commonest:
            add_slice([key], jsonio.loads(key[0]) if type(key) is tuple else key)
    if rare := [key for key in others if key not in commonest]:
        add_slice(rare, OTHERS)
    if None in counts:
        add_slice([None], None)
    return Slicing(name, labels, list(map(slice_of.__getitem__, keys)))


def _key(value: Any) -> Any:
    """A text, a number, None, or else JSON in a tuple, so that true is not 1."""
    if type(value) is str:
        return shorten(value.strip(), 200) or None
    if type(value) is float and value.is_integer():
        return int(value)
    return value if value is None or type(value) in (int, float) else (jsonio.canonical(value),)


def _number_groups(numbers: list[Any]) -> Iterator[list[Any]]:
    """Each distinct number alone or, when there are many, quartiles. Equal numbers stay together."""
    distinct = list(dict.fromkeys(numbers))
    if len(distinct) <= MANY_NUMBERS:
        yield from ([number] for number in distinct)
        return
    ends = {bisect_left(distinct, numbers[(len(numbers) * quarter - 1) // 4]) + 1 for quarter in (1, 2, 3, 4)}
    yield from (distinct[start:end] for start, end in zip([0, *sorted(ends)], sorted(ends)))


def slice_names(slices: Sequence[Any]) -> list[str]:
    """Of figures or of deltas: `language = "fr"`. Redacted values are numbered."""
    names, seen = [], Counter[str]()
    for row in slices:
        seen[row.by] += 1
        names.append(
            f"{row.by} #{seen[row.by]}" if row.value == REDACTED else f"{row.by} = {jsonio.show(row.value)}"
        )
    return names
