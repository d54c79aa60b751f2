"""The records that one store holds for one batch, on their way from lines to values."""

from collections.abc import Callable, Container, Sequence
from itertools import chain, repeat
from operator import is_not
from types import NoneType
from typing import Any

from evalregles.base import limits
from evalregles.base.paths import KeyPath, key_path
from evalregles.base.problems import EvalreglesError
from evalregles.base.text import label
from evalregles.base.validation import Schema, packaged
from evalregles.inputs.finding.answers import is_json_text, joined_parts
from evalregles.inputs.finding.cells import as_schema_wants, container, typed_alone
from evalregles.inputs.finding.layout import ABSENT, Layout, pick
from evalregles.inputs.finding.locating import Locator
from evalregles.inputs.finding.repair import with_inner_texts_parsed
from evalregles.inputs.finding.values import ITEMS, Values, first_answers, is_too_deep
from evalregles.inputs.finding.wrappers import Unwrapper
from evalregles.inputs.reading.lines import Unreadable, decode_lines
from evalregles.inputs.reading.store import ByteRanges
from evalregles.rules.aliases import TwoSpellings, merged

NOT_OPENINGS = bytes(set(range(256)) - set(b"[{\n"))


class DecodedRecords:
    """Each method leaves the first problem of a record in `problems`, and `{}` for its values."""

    def __init__(
        self, layout: Layout, ranges: ByteRanges, ids: list[str], lists: Container[int] | None = None
    ) -> None:
        """`lists` are the records whose gold is a list. It is None for the gold itself."""
        lines = ranges.read()
        self.layout, self.problems = layout, dict[int, str]()
        paths = [
            layout.id,
            layout.type,
            layout.values,
            *layout.fallbacks,
            layout.confidence,
            *chain(*layout.extras.values()),
        ]
        self.records = decode_lines(lines, paths)
        self._check_unchanged(ranges, lines, ids)
        locator = Locator(layout, lists)
        self.values, self.repaired = locator.values(self.records), locator.repaired
        self.located = sum(map(is_not, self.values, repeat(ABSENT)))
        if columns := layout.columns:
            self.values = [
                {columns.get(key, key): cell for key, cell in values.items()}
                if type(values) is dict
                else values
                for values in self.values
            ]
        self.lists = self._lists_as_items(lists)
        text = b"\n".join(lines)
        self.may_hold_alternatives = b"$" in text and b"$any" in text  # one byte is found far sooner
        self._note_unreadable()
        self._check_depth(text)

    def refuse(self, position: int, problem: str) -> None:
        self.problems.setdefault(position, problem)
        self.values[position] = {}

    def _lists_as_items(self, allowed: Container[int] | None) -> set[int]:
        if list not in map(type, self.values):
            return set()
        lists = {
            n
            for n, values in enumerate(self.values)
            if type(values) is list and (allowed is None or n in allowed)
        }
        for n in lists:
            self.values[n] = {ITEMS: self.values[n]}
        return lists

    def _as_written(self, position: int) -> Any:
        return self.values[position][ITEMS] if position in self.lists else self.values[position]

    def repair_inner_texts(self, gold: Sequence[Values]) -> None:
        for n, (values, expected) in enumerate(zip(self.values, gold)) if self.layout.settings.repair else ():
            if (mended := with_inner_texts_parsed(values, self._under_both_names(expected))) is not values:
                self.values[n] = mended
                self.repaired.add(n)
                if is_too_deep(mended):
                    self.refuse(n, limits.TOO_DEEP)

    def unwrap(self, gold: Sequence[Values] | None) -> list[dict[str, Any]]:
        """Each record's confidence by field."""
        unwrapper, names = Unwrapper(**self.layout.settings.unwrap or {}), self.layout.settings.rename
        confidence = []
        for n, values in enumerate(self.values):
            if self.layout.cell_mark:
                values = {k: (type(cell) is str and container(cell)) or cell for k, cell in values.items()}
            facing = self._under_both_names(gold[n]) if gold else {}
            self.values[n], levels = unwrapper.record(values, facing)
            confidence.append({names.get(key, key): level for key, level in levels.items()})
        return confidence

    def _under_both_names(self, expected: Values) -> Values:
        """The gold's values, also under the keys that these records have before `rename`."""
        return expected | {old: expected.get(new) for old, new in self.layout.settings.rename.items()}

    def _check_unchanged(self, ranges: ByteRanges, lines: list[bytes], ids: list[str]) -> None:
        written, has_moved = pick(self.records, self.layout.id), False
        if self.layout.settings.join == "id" and written != ids:
            cleaned = self.layout.clean_ids(written)
            has_moved = cleaned != ids and any(
                read not in (None, indexed) for read, indexed in zip(cleaned, ids)
            )
        if has_moved or sum(map(len, lines)) != sum(ranges.lengths):
            raise EvalreglesError(
                f"{ranges.name} changed while it was being read. Run again once it is complete."
            )

    def _note_unreadable(self) -> None:
        if Unreadable not in map(type, self.values):
            return
        where = self.layout.where_values_are()
        for n, (record, values) in enumerate(zip(self.records, self.values)):
            if isinstance(record, Unreadable):
                self.refuse(n, record.cause)
            elif isinstance(values, Unreadable):
                self.refuse(n, f"the record has no values at {where}" if values is ABSENT else values.cause)

    def _check_depth(self, text: bytes) -> None:
        # A record can only be as deep as it has brackets.
        openings = map(len, text.translate(None, NOT_OPENINGS).split(b"\n"))
        for n in [n for n, count in enumerate(openings) if count > limits.DEPTH]:
            if is_too_deep(self.values[n]):
                self.refuse(n, limits.TOO_DEEP)

    def check_shape(self, name: str, key: str, types: list[Any] | None = None) -> None:
        """Against `schemas/`, in the default layout whatever the file has. The index checked the ids."""
        suspects = {n for n, values in enumerate(self.values) if type(values) is not dict}
        if types and not set(map(type, types)) <= {str, NoneType}:
            suspects.update(range(len(types)))
        for n in sorted(suspects):
            record = {"id": "", **({} if types is None else {"type": types[n]}), key: self.values[n]}
            for where, why in packaged(name).violations(record)[:1]:
                if where == ("type",):
                    self.refuse(n, f"its type: {why} If `type` is an ordinary field, set `type = false`")
                else:
                    is_raw = is_json_text(joined_parts(self.values[n]) or self.values[n])
                    advice = ". They are JSON in a text: set `decode = true`" * is_raw
                    self.refuse(n, f"its values: {why.rstrip('.')}{advice}")
            if type(self.values[n]) is list:
                self.refuse(n, "its values are a list, and the gold's are an object")

    def check_schema(
        self, schema_of: Callable[[str], Schema], types: Sequence[str | None], is_gold: bool
    ) -> None:
        if not self.layout.settings.schema:
            return
        groups: dict[str, list[int]] = {}
        for n, document_type in enumerate(types):
            if (path := self.layout.settings.schema_of(document_type)) and n not in self.problems:
                groups.setdefault(path, []).append(n)
        for path, positions in groups.items():
            schema = schema_of(path)
            for suspect in schema.suspects(list(map(self._as_written, positions))):
                self._check_record(positions[suspect], schema, is_gold)

    def _check_record(self, position: int, schema: Schema, is_gold: bool) -> None:
        record, mark = self._as_written(position), self.layout.cell_mark
        record = as_schema_wants(record, mark, schema) if mark else record
        # A schema may describe the confidence, or know nothing of it.
        confidence = self._among_values(self.layout.confidence or ())
        for where, why in schema.violations(first_answers(record) if is_gold else record):
            if not (confidence and where == confidence and why.startswith("unknown key")):
                self.refuse(
                    position, f"it breaks the schema at `{key_path(where) or '.'}`: {why.rstrip('.')}"
                )

    def drop_id_and_type(self, gold: Sequence[Values] | None) -> None:
        """Where they sit among the values, unless the gold has a field of that name."""
        layout = self.layout
        inside = [str(path[-1]) for path in (layout.id, layout.type) if path and path[:-1] == layout.values]
        self._drop(inside, gold)
        if layout.enveloped:
            for n, values in enumerate(self.values):
                repeats_its_name = "id" in values and label(values["id"]) == label(self.records[n]["id"])
                if repeats_its_name and not (gold and "id" in gold[n]):
                    del values["id"]

    def confidence(self) -> list[Any]:
        stated, names = self._find([self.layout.confidence or ()]), self.layout.settings.rename
        return [{names.get(k, k): v for k, v in c.items()} if type(c) is dict else c for c in stated]

    def extras(self) -> dict[str, list[Any]]:
        """The gold's tags, or the predictions' tracked numbers."""
        return {name: self._find(paths) for name, paths in self.layout.extras.items()}

    def drop_confidence_and_extras(self, gold: Sequence[Values]) -> None:
        paths = map(self._among_values, [self.layout.confidence or (), *chain(*self.layout.extras.values())])
        self._drop([str(path[0]) for path in paths if len(path) == 1], gold)

    def _find(self, paths: list[KeyPath]) -> list[Any]:
        """Looked for in the record, then among its values. None where it is in neither."""
        columns = [pick(self.records, path) for path in paths]
        columns += [pick(self.values, self._among_values(path)) for path in paths]
        found = columns[0]
        for others in columns[1:]:
            found = [other if value is ABSENT else value for value, other in zip(found, others)]
        if mark := self.layout.decimal:
            found = [typed_alone(cell, mark) if type(cell) is str else cell for cell in found]
        return [None if value is ABSENT else value for value in found]

    def _among_values(self, path: KeyPath) -> KeyPath:
        values = self.layout.values
        return path[len(values) :] if path[: len(values)] == values else self.layout.written(path)

    def _drop(self, keys: list[str], gold: Sequence[Values] | None) -> None:
        for key in keys:
            for n, values in enumerate(self.values):
                if gold is None or key not in gold[n]:
                    values.pop(key, None)

    def rename(self) -> set[str]:
        """The keys of `rename` that these records have."""
        if not (names := self.layout.settings.rename):
            return set()
        used = names.keys() & chain.from_iterable(self.values)
        for n, values in enumerate(self.values):
            try:
                self.values[n] = merged((names.get(key, key), value) for key, value in values.items())
            except TwoSpellings as clash:
                self.refuse(n, f'`rename` gives two different values the name "{clash.name}"')
        return used
