"""The second pass: a batch's lines, decoded and validated into documents and answers."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import Struct

from evalregles.base import jsonio, limits
from evalregles.base.paths import key_path
from evalregles.base.problems import EvalreglesError
from evalregles.base.validation import Schema, packaged
from evalregles.inputs.cells import as_schema_wants, container, face, number
from evalregles.inputs.join import Batch
from evalregles.inputs.layout import ABSENT, Layout, Unreadable, decode_lines, label, pick
from evalregles.inputs.store import Extract
from evalregles.rules.model import Rules
from evalregles.rules.schemas import compile_schema

NOT_OPENINGS = bytes(set(range(256)) - set(b"[{\n"))
FENCE = r"(?s)```[ \t]*(?:json\w*|JSON)?(.*)```"

Values = dict[str, Any]


class BadGold(Exception):
    """Raised with the row in the batch and the cause. The driver knows the row's file and line."""


class Documents(Struct):
    ids: list[str]
    types: list[str | None]
    values: list[Values]
    marks: list[str | None]
    may_hold_booleans: bool = False


class Failure(Struct, frozen=True):
    reason: str
    detail: str | None = None


class Answers(Struct):
    """One run's predictions, with `{}` for those that failed, and the gold values that face them."""

    expected: list[Values]
    values: list[Values]
    failures: dict[int, Failure]
    confidence: list[Any]
    found: Counter[str]
    """How many records had their values where the rules say, as an "object", "null", or "json_text"."""
    may_hold_booleans: bool = False


class RecordReader:
    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self._schemas: dict[str, Schema] = {}

    def documents(self, batch: Batch) -> Documents:
        size = len(batch.ids)
        gold = Documents(batch.ids, [None] * size, [{}] * size, [None] * size)
        for rows, extract in batch.gold:
            layout, lines = extract.layout, extract.read()
            records = _records(extract, lines, [batch.ids[row] for row in rows])
            raw_types = [None if kind is ABSENT else kind for kind in pick(records, layout.type)]
            text = b"\n".join(lines)
            gold.may_hold_booleans |= jsonio.may_hold_booleans(text)
            values, problems = _values(layout, text, records)
            problems |= _shape_problems("gold", "attendu", values, raw_types, problems)
            if problems:
                raise BadGold(rows[min(problems)], problems[min(problems)])
            labels = {kind: label(kind) for kind in set(raw_types)}
            types = list(map(labels.__getitem__, raw_types))
            _strip(layout, records, values, None)
            for own, kind in zip(values, types) if layout.foreign_columns else ():
                for name in layout.foreign_columns.get(kind, ()):
                    own.pop(name, None)
            problems = self._schema_problems(layout, values, dict(enumerate(types))) | _rename(layout, values)
            if b"$any" in text:
                problems |= {n: why for n, own in enumerate(values) for why in bad_alternatives(own)}
            if problems:
                raise BadGold(rows[min(problems)], problems[min(problems)])
            for column, part in (
                (gold.types, types),
                (gold.values, values),
                (gold.marks, [layout.decimal] * len(rows)),
            ):
                _scatter(column, rows, part)
        return gold

    def answers(self, batch: Batch, run: int, gold: Documents) -> Answers:
        size = len(batch.ids)
        answers = Answers(gold.values, [ABSENT] * size, {}, [None] * size, Counter(), gold.may_hold_booleans)
        marks: list[str | None] = [None] * size
        for rows, extract in batch.runs[run]:
            self._read_answers(answers, rows, extract, gold)
            _scatter(marks, rows, [extract.layout.decimal] * len(rows))
        for row in [row for row, values in enumerate(answers.values) if values is ABSENT]:
            cause = batch.unreadable[run].get(row)
            answers.failures[row] = Failure("unreadable", cause) if cause else Failure("absent")
        for row in answers.failures:
            answers.values[row] = {}
        if any(marks) or any(gold.marks):
            self._type_cells(answers, gold, marks)
        return answers

    def echo(self, gold: Documents) -> Answers:
        """The gold as its own prediction, for an audit that has none."""
        answers = Answers(gold.values, list(gold.values), {}, [None] * len(gold.ids), Counter(anything=1))
        if any(gold.marks):
            self._type_cells(answers, gold, gold.marks)
        return answers

    def _read_answers(self, answers: Answers, rows: Sequence[int], extract: Extract, gold: Documents) -> None:
        layout, lines = extract.layout, extract.read()
        records = _records(extract, lines, [gold.ids[row] for row in rows])
        text = b"\n".join(lines)
        answers.may_hold_booleans |= jsonio.may_hold_booleans(text)
        values, problems = _values(layout, text, records)
        kinds = Counter(map(type, values))
        answers.found.update(
            object=kinds[dict], null=kinds[type(None)], anything=len(values) - kinds[Unreadable]
        )
        if kinds[str]:
            answers.found["json_text"] += sum(type(v) is str and type(decoded(v)) is dict for v in values)
        problems |= _shape_problems("prediction", "donnees", values, None, problems)
        failures = (
            {n: Failure("null") for n, own in enumerate(values) if own is None} if kinds[type(None)] else {}
        )
        for n in failures.keys() | problems.keys():
            values[n] = {}
        if layout.confidence is not None:
            _scatter(answers.confidence, rows, _confidence(layout, records, values))
        _strip(layout, records, values, [gold.values[row] for row in rows])
        types = (
            {n: gold.types[row] for n, row in enumerate(rows) if n not in failures and n not in problems}
            if "schema" in layout.settings
            else {}
        )
        later = self._schema_problems(layout, values, types) | _rename(layout, values)
        for n, why in (later | problems).items():
            if n not in failures:
                failures[n] = Failure("unreadable" if isinstance(records[n], Unreadable) else "invalid", why)
        answers.failures |= {rows[n]: failure for n, failure in failures.items()}
        _scatter(answers.values, rows, values)

    def _type_cells(self, answers: Answers, gold: Documents, marks: list[str | None]) -> None:
        answers.expected, answers.may_hold_booleans = list(gold.values), True
        for row, (kind, both) in enumerate(zip(gold.types, zip(gold.marks, marks))):
            expected, predicted = face(gold.values[row], answers.values[row], both, self.rules.of_type(kind))
            if is_too_deep(expected):
                raise BadGold(row, limits.TOO_DEEP)
            for why in bad_alternatives(expected) if "$any" in repr(expected) else ():
                raise BadGold(row, why)
            if is_too_deep(predicted):
                answers.failures[row], predicted = Failure("invalid", limits.TOO_DEEP), {}
            answers.expected[row], answers.values[row] = expected, predicted

    def _schema_problems(
        self, layout: Layout, values: list[Values], types: dict[int, str | None]
    ) -> dict[int, str]:
        written, problems = layout.settings.get("schema"), {}
        for kind in set(types.values()) if written else ():
            path = written.get(kind) if isinstance(written, dict) else written
            if path is None:
                continue
            if path not in self._schemas:
                self._schemas[path] = compile_schema(self.rules.schema_files(path))
            schema, rows = self._schemas[path], [n for n, own in types.items() if own == kind]
            for n in map(rows.__getitem__, schema.suspects([values[row] for row in rows])):
                record = as_schema_wants(values[n], layout.decimal, schema) if layout.decimal else values[n]
                for where, why in schema.violations(record)[:1]:
                    problems[n] = f"it breaks the schema at `{key_path(where) or '.'}`: {why.rstrip('.')}"
        return problems


def _records(extract: Extract, lines: list[bytes], ids: list[str]) -> list[Any]:
    layout = extract.layout
    records = decode_lines(lines, [layout.id, layout.type, layout.values, layout.confidence])
    seen = layout.clean_ids(pick(records, layout.id))
    moved = seen != ids and layout.settings.get("join") != "position"
    if list(map(len, lines)) != list(extract.lengths) or (
        moved and any(a not in (None, b) for a, b in zip(seen, ids))
    ):
        raise EvalreglesError(
            f"{extract.name} changed while it was being read. Run again once it is complete."
        )
    return records


def _values(layout: Layout, text: bytes, records: list[Any]) -> tuple[list[Any], dict[int, str]]:
    """Each record's values, and why some have none."""
    values, problems = pick(records, layout.values), {}
    if layout.settings.get("decode"):
        values = [decoded(own) if type(own) is str else own for own in values]
    if Unreadable in set(map(type, values)):
        where = f"the record has no values at `{key_path(layout.written(layout.values))}`"
        for n, (record, own) in enumerate(zip(records, values)):
            if isinstance(own, Unreadable):
                problems[n] = (
                    record.cause if isinstance(record, Unreadable) else where if own is ABSENT else own.cause
                )
                values[n] = own if own is ABSENT or own is record else ""
    # A record can only be as deep as it has brackets.
    openings = text.translate(None, NOT_OPENINGS).split(b"\n")
    if max(map(len, openings)) > limits.DEPTH:
        for n, brackets in enumerate(openings):
            if len(brackets) > limits.DEPTH and is_too_deep(values[n]):
                problems[n], values[n] = limits.TOO_DEEP, {}
    return values, problems


def decoded(text: str) -> Any:
    """JSON inside a text, fenced or not."""
    try:
        try:
            return jsonio.loads(text)
        except ValueError:
            fenced = re.match(FENCE, text[text.find("```") :])
            if fenced is None:
                raise
            return jsonio.loads(fenced[1])
    except RecursionError:
        return Unreadable(limits.TOO_DEEP)
    except ValueError as error:
        return Unreadable(f"the text is {jsonio.why_not_json(error)}")


def is_too_deep(values: Any) -> bool:
    level = [values]
    for _ in range(limits.DEPTH + 1):
        inner = (own.values() if type(own) is dict else own if type(own) is list else () for own in level)
        level = [item for items in inner for item in items if type(item) is list or type(item) is dict]
        if not level:
            return False
    return True


def _shape_problems(
    name: str, key: str, values: list[Any], types: list[Any] | None, known: dict[int, str]
) -> dict[int, str]:
    """Records are checked in the default layout, whatever the file's own. Their ids were, by the index."""
    if known:
        values = [{} if n in known else own for n, own in enumerate(values)]
    if types is None:
        records = [{"id": "", key: own} for own in values]
    else:
        records = [{"id": "", "type": kind, key: own} for kind, own in zip(types, values)]
    schema, problems = packaged(name), {}
    for n in schema.suspects(records):
        for where, why in schema.violations(records[n])[:1]:
            if where == ("type",):
                problems[n] = f"its type: {why} If `type` is an ordinary field, set `type = false`"
            else:
                is_json = type(values[n]) is str and type(decoded(values[n])) is dict
                problems[n] = (
                    f"its values: {why.rstrip('.')}"
                    + ". They are JSON in a text: set `decode = true`" * is_json
                )
    return problems


def _strip(layout: Layout, records: list[Any], values: list[Values], gold: list[Values] | None) -> None:
    """Take the id, type and confidence out of the values, unless the gold has a field of that name."""
    keys = layout.keys_inside_values()
    if layout.confidence and layout.confidence[:-1] == layout.values[: layout.enveloped]:
        keys.append(str(layout.confidence[-1]))
    for n, own in enumerate(values) if keys or layout.enveloped else ():
        for key in keys:
            if gold is None or key not in gold[n]:
                own.pop(key, None)
        # A file may repeat its own name as `id`.
        is_repeated = layout.enveloped and "id" in own and label(own["id"]) == label(records[n]["id"])
        if is_repeated and (gold is None or "id" not in gold[n]):
            del own["id"]


def _confidence(layout: Layout, records: list[Any], values: list[Values]) -> list[Any]:
    """Looked for in the record, then among its values."""
    path = layout.confidence or ()
    inside = (
        path[len(layout.values) :] if path[: len(layout.values)] == layout.values else layout.written(path)
    )
    found = [other if own is ABSENT else own for own, other in zip(pick(records, path), pick(values, inside))]
    if layout.decimal:
        found = [
            (container(own) or number(own, layout.decimal)) if type(own) is str else own for own in found
        ]
    names = layout.settings.get("rename", {})
    return [{names.get(k, k): v for k, v in own.items()} if type(own) is dict else own for own in found]


def _rename(layout: Layout, values: list[Values]) -> dict[int, str]:
    names, problems = layout.settings.get("rename"), {}
    for n, own in enumerate(values) if names else ():
        renamed: Values = {}
        for key, value in own.items():
            name = names.get(key, key)  # type: ignore[union-attr]
            if renamed.get(name) is None:
                renamed[name] = value
            elif value is not None and value != renamed[name]:
                problems[n] = f'`rename` gives two different values the name "{name}"'
        values[n] = renamed
    return problems


def bad_alternatives(value: Any, is_record: bool = True) -> Iterator[str]:
    is_choice = type(value) is dict and "$any" in value
    if is_choice and (is_record or len(value) > 1 or type(value["$any"]) is not list or not value["$any"]):
        yield 'several right answers are written {"$any": [first, second]}, as the value of a field'
    for inner in value.values() if type(value) is dict else value if type(value) is list else ():
        yield from bad_alternatives(inner, is_record=False)


def _scatter(column: list[Any], rows: Sequence[int], part: list[Any]) -> None:
    if len(rows) == len(column):
        column[:] = part
    else:
        for row, value in zip(rows, part):
            column[row] = value
