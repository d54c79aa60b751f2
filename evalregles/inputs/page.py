"""The records that one store holds for one batch, on their way from lines to values."""

from collections.abc import Callable, Sequence
from typing import Any

from evalregles.base import limits
from evalregles.base.paths import key_path
from evalregles.base.problems import EvalreglesError
from evalregles.base.validation import Schema, packaged
from evalregles.inputs.cells import as_schema_wants, container, number
from evalregles.inputs.layout import ABSENT, Unreadable, decode_lines, label, pick
from evalregles.inputs.store import Extract
from evalregles.inputs.values import Values, decoded, first_answers, is_json_text, is_too_deep

NOT_OPENINGS = bytes(set(range(256)) - set(b"[{\n"))


class Page:
    """Each method leaves the first problem of a record in `problems`, and `{}` for its values."""

    def __init__(self, extract: Extract, ids: list[str]) -> None:
        layout, lines = extract.layout, extract.read()
        self.layout, self.problems = layout, dict[int, str]()
        self.records = decode_lines(lines, [layout.id, layout.type, layout.values, layout.confidence])
        self._check_unchanged(extract, lines, ids)
        self.values = pick(self.records, layout.values)
        self.located = sum(own is not ABSENT for own in self.values)
        if columns := layout.columns:
            self.values = [
                {columns.get(key, key): cell for key, cell in own.items()} if type(own) is dict else own
                for own in self.values
            ]
        if layout.settings.get("decode"):
            self.values = [decoded(own) if type(own) is str else own for own in self.values]
        text = b"\n".join(lines)
        self.may_hold_alternatives = b"$" in text and b"$any" in text  # one byte is found far sooner
        self._note_unreadable()
        self._check_depth(text)

    def refuse(self, position: int, problem: str) -> None:
        self.problems.setdefault(position, problem)
        self.values[position] = {}

    def _check_unchanged(self, extract: Extract, lines: list[bytes], ids: list[str]) -> None:
        seen = self.layout.clean_ids(pick(self.records, self.layout.id))
        by_id = self.layout.settings.get("join") != "position"
        moved = by_id and seen != ids and any(own not in (None, wanted) for own, wanted in zip(seen, ids))
        if moved or sum(map(len, lines)) != sum(extract.lengths):
            raise EvalreglesError(
                f"{extract.name} changed while it was being read. Run again once it is complete."
            )

    def _note_unreadable(self) -> None:
        if Unreadable not in map(type, self.values):
            return
        where = key_path(self.layout.written(self.layout.values))
        for n, (record, own) in enumerate(zip(self.records, self.values)):
            if isinstance(record, Unreadable):
                self.refuse(n, record.cause)
            elif isinstance(own, Unreadable):
                self.refuse(n, f"the record has no values at `{where}`" if own is ABSENT else own.cause)

    def _check_depth(self, text: bytes) -> None:
        # A record can only be as deep as it has brackets.
        openings = map(len, text.translate(None, NOT_OPENINGS).split(b"\n"))
        for n in [n for n, count in enumerate(openings) if count > limits.DEPTH]:
            if is_too_deep(self.values[n]):
                self.refuse(n, limits.TOO_DEEP)

    def check_shape(self, name: str, key: str, types: list[Any] | None = None) -> None:
        """Against `schemas/`, in the default layout whatever the file has. The index checked the ids."""
        if types is None:
            records = [{"id": "", key: own} for own in self.values]
        else:
            records = [{"id": "", "type": kind, key: own} for kind, own in zip(types, self.values)]
        schema = packaged(name)
        for n in schema.suspects(records):
            for where, why in schema.violations(records[n])[:1]:
                if where == ("type",):
                    self.refuse(n, f"its type: {why} If `type` is an ordinary field, set `type = false`")
                else:
                    advice = ". They are JSON in a text: set `decode = true`" * is_json_text(self.values[n])
                    self.refuse(n, f"its values: {why.rstrip('.')}{advice}")

    def check_schema(
        self, schema_of: Callable[[str], Schema], types: Sequence[str | None], is_gold: bool
    ) -> None:
        if not (written := self.layout.settings.get("schema")):
            return
        groups: dict[str, list[int]] = {}
        for n, kind in enumerate(types):
            if (
                path := written.get(kind) if isinstance(written, dict) else written
            ) and n not in self.problems:
                groups.setdefault(path, []).append(n)
        for path, positions in groups.items():
            schema = schema_of(path)
            for suspect in schema.suspects([self.values[n] for n in positions]):
                self._check_record(positions[suspect], schema, is_gold)

    def _check_record(self, position: int, schema: Schema, is_gold: bool) -> None:
        record, mark = self.values[position], self.layout.cell_mark
        record = as_schema_wants(record, mark, schema) if mark else record
        # A schema may describe the confidence, or know nothing of it.
        confidence = self._confidence_among_values()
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
            for n, own in enumerate(self.values):
                repeats_its_name = "id" in own and label(own["id"]) == label(self.records[n]["id"])
                if repeats_its_name and not (gold and "id" in gold[n]):
                    del own["id"]

    def confidence(self) -> list[Any]:
        """Looked for in the record, then among its values."""
        layout, path = self.layout, self.layout.confidence or ()
        in_record, in_values = pick(self.records, path), pick(self.values, self._confidence_among_values())
        found = [other if own is ABSENT else own for own, other in zip(in_record, in_values)]
        if mark := layout.decimal:
            found = [(container(own) or number(own, mark)) if type(own) is str else own for own in found]
        names = layout.settings.get("rename", {})
        return [{names.get(k, k): v for k, v in own.items()} if type(own) is dict else own for own in found]

    def drop_confidence(self, gold: Sequence[Values]) -> None:
        if len(path := self._confidence_among_values()) == 1:
            self._drop([str(path[0])], gold)

    def _confidence_among_values(self) -> tuple[str | int, ...]:
        path, values = self.layout.confidence or (), self.layout.values
        return path[len(values) :] if path[: len(values)] == values else self.layout.written(path)

    def _drop(self, keys: list[str], gold: Sequence[Values] | None) -> None:
        for key in keys:
            for n, own in enumerate(self.values):
                if gold is None or key not in gold[n]:
                    own.pop(key, None)

    def rename(self) -> None:
        if not (names := self.layout.settings.get("rename")):
            return
        for n, own in enumerate(self.values):
            renamed: Values = {}
            self.values[n] = renamed
            for key, value in own.items():
                name = names.get(key, key)
                if renamed.get(name) is None:
                    renamed[name] = value
                elif value is not None and value != renamed[name]:
                    self.refuse(n, f'`rename` gives two different values the name "{name}"')
