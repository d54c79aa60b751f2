"""One expected value and its answer, from Python, read as a batch of one document would be."""

from collections import Counter
from collections.abc import Callable, Set
from typing import Any

import msgspec
from msgspec import Struct

from evalregles.base import jsonio, limits
from evalregles.base.language import say
from evalregles.base.paths import KeyPath
from evalregles.hooks.api import Record
from evalregles.inputs.finding.answers import final_answer
from evalregles.inputs.finding.layout import PREDICTION_KEY, Layout, key_path_of
from evalregles.inputs.finding.values import ITEMS, Values, is_too_deep
from evalregles.inputs.joining.batches import BadGold, BatchReader, Failure, GoldBatch, PredictionBatch
from evalregles.inputs.joining.index import BatchPart
from evalregles.inputs.joining.join import Batch
from evalregles.inputs.reading.formats.memory import as_plain, keys_in
from evalregles.inputs.reading.lines import Unreadable, decode_lines, line_of
from evalregles.inputs.reading.store import ByteRanges
from evalregles.rules.aliases import has_aliases
from evalregles.rules.inputs import InputSettings, Location
from evalregles.rules.model import ANY, Rules

VALUES = "values"
_ALTERNATIVES = ANY.encode()
_encode, _decode = msgspec.json.Encoder().encode, msgspec.json.Decoder().decode


class Pair(Struct, gc=False):
    """Its values are copies, so the caller may change its own."""

    id: str | None
    type: str | None
    expected: Values
    predicted: Values
    size: int = 0
    """Of both, as JSON."""
    failure: Failure | None = None
    is_list: bool = False
    may_hold_alternatives: bool = False

    def batches(self) -> tuple[GoldBatch, PredictionBatch]:
        failures = {0: self.failure} if self.failure else {}
        return (
            GoldBatch(0, [self.id or ""], [self.type], [self.expected], [None], True),
            PredictionBatch(
                [self.expected], [{} if failures else self.predicted], failures, [None], Counter()
            ),
        )


class PairReader:
    def __init__(self, rules: Rules, gold_keys: Set[str], type_of: Callable[[Set[str]], str | None]) -> None:
        """`gold_keys` tell a model's names from its aliases. `type_of` finds a type that is not given."""
        self._reader, self._type_of = BatchReader(rules), type_of
        self._known_keys = gold_keys | {name for rule in rules.all() for name in rule.fields}
        self._gold_layouts, self._layouts = _layouts(rules.gold), _layouts(rules.predictions)
        self._corrected = {line.id for line in rules.decisions.standing if line.place}
        self._changes_values = any(map(has_aliases, (rules.document, *rules.types.values()))) or any(
            side.repair or side.unwrap or side.rename or side.schema or side.has_confidence or side.track
            for side in (rules.gold, rules.predictions)
        )

    def read(self, expected: object, predicted: object, document_type: str | None, name: str | None) -> Pair:
        """Raises BadGold. What is wrong with `predicted` is the pair's `failure`."""
        wanted, gold_line = _copy(expected) or _converted(expected, lambda: self._known_keys)
        if type(wanted) not in (dict, list, str):
            is_unreadable = isinstance(wanted, Unreadable)
            raise BadGold(
                0, wanted.cause if is_unreadable else say("it is {value}", value=jsonio.show(wanted))
            )
        given, line = _copy(predicted) or _converted(predicted, lambda: self._known_keys | keys_in(wanted))
        # Most pairs are two objects that a batch would leave as they are.
        gold, answer = _object(wanted, gold_line), _object(given, line)
        if document_type is None:
            document_type = self._type_of({ITEMS} if gold is None else gold.keys())
        has_alternatives = _ALTERNATIVES in gold_line or name in self._corrected  # a correction may add some
        is_plain = not (has_alternatives or self._changes_values or len(line) > limits.TEXT_CHARACTERS)
        if gold is None or answer is None or not is_plain:
            pair = self._as_a_batch(wanted, given, document_type, name)
            pair.size, pair.may_hold_alternatives = len(gold_line) + len(line), has_alternatives
            return pair
        return Pair(name, document_type, gold, answer, len(gold_line) + len(line))

    def _as_a_batch(self, wanted: Any, given: Any, document_type: str | None, name: str | None) -> Pair:
        def part(values: Any, layout: Layout) -> list[BatchPart]:
            line = line_of(Record("", {"type": document_type, VALUES: values}), None)
            return [BatchPart([0], layout, ByteRanges("", None, [0], [len(line)], [line]))]

        batch = Batch(0, [name or ""], part(wanted, self._gold_layouts[type(wanted) is str]), [], [{}], True)
        gold = self._reader.gold(batch)
        if isinstance(given, Unreadable):
            batch.runs, batch.unreadable = [[]], [{0: given.cause}]
        else:
            is_raw = type(given) is str or (type(given) is list and not gold.lists)  # a text, or its parts
            batch.runs = [part(given, self._layouts[is_raw])]
        read = self._reader.with_corrections(self._reader.predictions(batch, 0, gold), gold)
        failure = read.failures.get(0)
        return Pair(name, document_type, read.expected[0], read.values[0], 0, failure, bool(gold.lists))


def _copy(value: object) -> tuple[Any, bytes] | None:
    """With its JSON, if JSON holds all of it as it is."""
    try:
        line = _encode(value)
        copy = _decode(line)
        return (copy, line) if copy == value and len(line) <= limits.RECORD_BYTES else None
    except Exception:
        return None


def _converted(value: object, known_keys: Callable[[], Set[str]]) -> tuple[Any, bytes]:
    """As `evaluate` takes a record in memory: the value, or an `Unreadable`, and its JSON."""
    try:
        line = line_of(next(as_plain(iter([Record("", [value])]), False, known_keys)), None)
    except Exception as error:  # the object's own methods have run
        return Unreadable(f"{type(error).__name__}: {error}"), b""
    if len(line) > limits.RECORD_BYTES:
        return Unreadable(limits.TOO_LONG), b""
    [record] = decode_lines([line], [()])
    return record[0] if type(record) is list else record, line


def _object(value: Any, line: bytes) -> Values | None:
    """The object that a value is, or that its text ends in, if it is within the limits."""
    if type(value) is str:
        value = final_answer(value, False)
    if type(value) is not dict:
        return None
    may_be_deep = len(line) > 2 * limits.DEPTH and line.count(b"{") + line.count(b"[") > limits.DEPTH
    return None if may_be_deep and is_too_deep(value) else value


def _layouts(settings: InputSettings) -> list[Layout]:
    """For values as they are, and for a raw text. The caller has already found them in their record."""
    around = key_path_of(next(iter(settings.places_of_values()), PREDICTION_KEY))

    def among_values(location: Location) -> KeyPath:
        path = key_path_of(location)
        return VALUES, *(path[len(around) :] if path[: len(around)] == around else path)

    return [
        Layout(
            id=None,
            type=("type",),
            values=(VALUES,),
            confidence=None if settings.confidence is None else among_values(settings.confidence),
            enveloped=False,
            settings=settings.changed(join="position", decode=decode),
            extras={name: [among_values(location)] for name, location in settings.track.items()},
        )
        for decode in (settings.decode, True)
    ]
