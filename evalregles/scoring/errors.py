"""The error list: written as JSON where it is found, and kept on disk."""

from collections.abc import Iterator
from operator import attrgetter
from typing import Any
from weakref import finalize

from msgspec import Struct

from evalregles.base import jsonio
from evalregles.comparing.forms import CONTAINERS
from evalregles.inputs.joining.batches import PredictionBatch
from evalregles.scoring.verdicts import Judgement, Kind, Miss

SAMPLE_PER_FIELD = 500
SAMPLE_BYTES = 2**24
ALWAYS_SAMPLED = 3
READ_BYTES = 2**20
FEW_FIELDS = 20
SCALARS = (str, int, float)

Group = tuple[str | None, str, bool]


class Error(Struct, omit_defaults=True, gc=False):
    id: str
    type: str | None
    field: str
    kind: Kind
    expected: Any
    predicted: Any
    expected_normalised: Any
    predicted_normalised: Any
    places: list[str]
    score: float
    run: str | None = None
    reason: str | None = None
    """Why the document failed."""
    detail: str | None = None
    found_in: str | None = None
    """Another field, where the predicted value belongs or where the expected one went."""


def encode_errors(runs: list[Judgement], names: list[str]) -> tuple[list[bytes], list[Group]]:
    """By document, run and field. Each line comes with its type, its field, and whether it is a failure."""
    errors: list[Error] = []
    rows: list[int] = []
    for run, name in zip(runs, names if len(runs) > 1 else [None]):
        ids, failures, others = run.gold.ids, run.answers.failures, _OtherFields(run.answers)
        for miss in sorted(run.misses + run.extras, key=attrgetter("field")):
            error = Error(
                ids[miss.row], miss.type, miss.field, miss.kind, miss.expected, miss.predicted,
                miss.wanted, miss.given, [miss.field], miss.verdict.score if miss.verdict else 0.0, name,
            )  # fmt: skip
            if miss.kind == "failed":
                error.reason, error.detail = failures[miss.row].reason, failures[miss.row].detail
            elif miss.verdict and type(miss.wanted) in CONTAINERS:
                error.places = list(dict.fromkeys(map(str, miss.verdict.differences)))
            else:
                error.found_in = others.holder(miss)
            errors.append(error)
            rows.append(miss.row)
    errors = [errors[n] for n in sorted(range(len(rows)), key=rows.__getitem__)]
    return list(map(jsonio.dumps, errors)), [(e.type, e.field, e.reason is not None) for e in errors]


class _OtherFields:
    def __init__(self, answers: PredictionBatch) -> None:
        self.answers = answers
        self._holders: dict[int, dict[Any, str]] = {}

    def holder(self, miss: Miss) -> str | None:
        """The field that the predicted value belongs to, or that the expected one went to."""
        expected, predicted = self.answers.expected[miss.row], self.answers.values[miss.row]
        key = self._find(miss.predicted, expected)
        if (
            key is None
            and (key := self._find(miss.expected, predicted))
            and expected.get(key) == miss.expected
        ):
            return None  # it is right there too
        return key

    def _find(self, value: Any, record: dict[str, Any]) -> str | None:
        if (
            not value
            or type(value) not in SCALARS
            or (len(record) <= FEW_FIELDS and value not in record.values())
        ):
            return None
        if id(record) not in self._holders:
            self._holders[id(record)] = {own: key for key, own in record.items() if type(own) in SCALARS}
        key = self._holders[id(record)].get(value)
        return key if key is not None and len(str(value)) > 2 else None  # short values meet by chance


class ErrorLog:
    """All the errors, in order, and the first few of each field in memory."""

    def __init__(self) -> None:
        self._blocks: list[bytes] = []
        self._file: Any = None
        self._size = self._count = self._sampled_bytes = 0
        self._sample: dict[Group, list[bytes]] = {}

    def add(self, lines: list[bytes], groups: list[Group]) -> None:
        if not lines:
            return
        open_groups = {g for g in dict.fromkeys(groups) if self._wants(self._sample.setdefault(g, []))}
        for line, group in zip(lines, groups) if open_groups else ():
            if group in open_groups and self._wants(self._sample[group]):
                self._sample[group].append(line)
                self._sampled_bytes += len(line)
        self._blocks.append(b"\n".join(lines) + b"\n")
        self._size, self._count = self._size + len(self._blocks[-1]), self._count + len(lines)
        if self._size > READ_BYTES:
            if self._file is None:
                from tempfile import TemporaryFile

                self._file = TemporaryFile()  # noqa: SIM115
                finalize(self, self._file.close)
            self._file.writelines(self._blocks)
            self._blocks.clear()

    def _wants(self, sample: list[bytes]) -> bool:
        return len(sample) < (SAMPLE_PER_FIELD if self._sampled_bytes < SAMPLE_BYTES else ALWAYS_SAMPLED)

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Error]:
        return (_decode(line) for block in self.blocks() for line in block.splitlines())

    def blocks(self) -> Iterator[bytes]:
        """Whole lines of JSON."""
        position = 0
        while self._file is not None and position < self._size:
            self._file.seek(position)
            block = self._file.read(READ_BYTES) + self._file.readline()
            position += len(block)
            yield block
        yield from self._blocks

    def sample(self, limit: int, failed: bool, longest: int | None = None) -> list[Error]:
        """The first errors of each field, as evenly as `limit` allows: of failed documents, or not."""
        own = (lines for group, lines in self._sample.items() if group[2] == failed)
        groups = [[line for line in lines if longest is None or len(line) <= longest] for lines in own]
        chosen: list[bytes] = []
        for left, lines in enumerate(sorted(groups, key=len), -len(groups)):
            chosen += lines[: max(0, -((limit - len(chosen)) // left))]
        return list(map(_decode, chosen))


def _decode(line: bytes) -> Error:
    return Error(**jsonio.loads(line))
