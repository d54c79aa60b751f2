"""A table cell has no type: it is read as the type of the value that it faces."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any

from evalregles.base import jsonio
from evalregles.base.validation import Schema
from evalregles.rules.model import ANY, Rule
from evalregles.steps.chain import Step

BOOLEANS = {"true": True, "false": False, "vrai": True, "faux": False}
OTHER_MARK = {".": ",", ",": "."}
LONGEST_NUMBER = 400
LONGEST_LITERAL = 100_000


def type_cells(
    expected: dict[str, Any], predicted: dict[str, Any], marks: tuple[str | None, str | None], rule: Rule
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Both records with their cells typed. A side whose mark is None has types of its own."""
    gold_mark, predicted_mark = marks
    expected, predicted = dict(expected), dict(predicted)
    for key in expected.keys() | predicted.keys():
        wanted, given = expected.get(key), predicted.get(key)
        field = rule.fields.get(key, rule)
        if gold_mark and predicted_mark:
            wanted, given = _typed_pair(wanted, given, gold_mark, predicted_mark, field)
        elif gold_mark:
            wanted = _typed(wanted, given, gold_mark, field)
        elif predicted_mark:
            given = _typed(given, wanted, predicted_mark, field)
        if key in expected:
            expected[key] = wanted
        if key in predicted:
            predicted[key] = given
    return expected, predicted


def as_schema_wants(row: dict[str, Any], mark: str, schema: Schema) -> dict[str, Any]:
    """The row with each cell that the schema refuses read another way, if it can be."""
    row = dict(row)
    for key in schema.doubtful_keys(row):
        cell = row[key]
        if cell is None:
            del row[key]
        elif type(cell) is not str:
            row[key] = jsonio.show(cell)
        else:
            row[key] = typed_alone(cell, mark)
    return row


def typed_alone(cell: str, mark: str) -> Any:
    """A cell that faces nothing: a number, a boolean, a list or an object, if it can be one."""
    readings: list[Callable[[str], Any]] = [lambda cell: number(cell, mark), boolean, container]
    return next((value for read in readings if (value := read(cell)) is not None), cell)


def _typed(cell: Any, facing: Any, mark: str, rule: Rule) -> Any:
    if type(cell) is not str:  # null, or a spreadsheet's own number or boolean
        faces_text = type(facing) is str and cell is not None and not _number_readers(rule)
        return jsonio.show(cell) if faces_text else cell
    if rule.nulls and (null := _as_null(cell, mark, rule)) is not None:
        return null
    if ANY in cell and type(value := container(cell)) is dict:
        return value
    if type(facing) is dict and type(alternatives := facing.get(ANY)) is list and alternatives:
        readings = [_typed(cell, alternative, mark, rule) for alternative in alternatives]
        return next((mine for mine, theirs in zip(readings, alternatives) if mine == theirs), readings[0])
    if type(facing) is str and not rule.split and not (rule.as_list and container(cell)):
        return cell if cell == facing else _for_number_readers(cell, mark, rule)
    if type(facing) is bool:
        value = boolean(cell)
    else:
        value = number(cell, mark) if type(facing) in (int, float) else container(cell)
    if value is None and cell.strip():
        return cell
    return value


def _as_null(cell: str, mark: str, rule: Rule) -> Any:
    """The member of `nulls` that a cell spells, such as -1."""
    value = boolean(cell) if cell.isalpha() else number(cell, mark)
    is_listed = any(null == value and (type(null) is bool) == cell.isalpha() for null in rule.nulls)
    return value if is_listed else None


def _number_readers(rule: Rule) -> list[Step]:
    return [step for step in rule.normalise if float in step.installed.plugin.accepts]


def _for_number_readers(cell: str, mark: str, rule: Rule) -> Any:
    """`12.5` facing "12,50 €" is a number, when the chain reads numbers, but not as this file has them."""
    readers = _number_readers(rule)
    value = number(cell, mark) if readers and all(step.read(cell) is None for step in readers) else None
    return cell if value is None else value


def _typed_pair(wanted: Any, given: Any, gold_mark: str, predicted_mark: str, rule: Rule) -> tuple[Any, Any]:
    wanted, given = _typed(wanted, None, gold_mark, rule), _typed(given, None, predicted_mark, rule)
    if type(wanted) is not str:
        return wanted, _typed(given, wanted, predicted_mark, rule) if type(given) is str else given
    if type(given) is not str:
        return _typed(wanted, given, gold_mark, rule), given
    numbers = number(wanted, gold_mark), number(given, predicted_mark)
    if None not in numbers and re.split(f"[{gold_mark}]", wanted) == re.split(f"[{predicted_mark}]", given):
        return wanted, wanted
    if None not in numbers and rule.tolerance and not _number_readers(rule):
        return numbers
    return _typed(wanted, given, gold_mark, rule), _typed(given, wanted, predicted_mark, rule)


def number(cell: str, marks: str) -> int | float | None:
    """`01000` is a code, and stays text. The file's first mark is decimal wherever it can be."""
    text = cell.strip().replace("−", "-")
    for mark in marks if marks[0] in text else marks[::-1]:
        if len(text) < LONGEST_NUMBER and (match := _number_pattern(mark)(text)):
            value = jsonio.loads(
                re.sub(r"[^-\d]", "", match[1]) + (match[2] or "").replace(mark, ".") + (match[3] or "")
            )
            return None if isinstance(value, str) else value
    return None


def boolean(cell: str) -> bool | None:
    return BOOLEANS.get(cell.strip().lower())


def container(cell: str) -> Any:
    """A list or an object, as JSON or as pandas writes one."""
    if not cell.lstrip().startswith(("[", "{")):
        return None
    try:
        return jsonio.loads(cell)
    except RecursionError:
        return None
    except ValueError:
        if len(cell) > LONGEST_LITERAL:
            return None
    import ast
    import warnings

    try:
        with warnings.catch_warnings(action="ignore"):
            value = ast.literal_eval(cell.strip())
        # Python would read numpy's ['x' 'y'] as one text.
        is_whole = repr(value).replace(" ", "") == cell.strip().replace(" ", "")
        return jsonio.loads(jsonio.dumps(value)) if is_whole and type(value) in (list, dict) else None
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return None


@cache
def _number_pattern(mark: str) -> Callable[[str], re.Match[str] | None]:
    grouped = rf"[1-9][0-9]{{0,2}}(?:[{OTHER_MARK[mark]} \xa0\u202f'’][0-9]{{3}})+"
    return re.compile(rf"([-+]?(?:0|[1-9][0-9]*|{grouped}))([{mark}][0-9]+)?([eE][-+]?[0-9]+)?").fullmatch
