"""Checks on one record's values."""

from collections.abc import Iterator
from typing import Any

from evalregles.base import limits
from evalregles.rules.model import ANY

Values = dict[str, Any]
ITEMS = "items"  # the one field of a document whose values are a list


def is_too_deep(values: Any) -> bool:
    level = [values]
    for _ in range(limits.DEPTH + 1):
        inner = (
            value.values() if type(value) is dict else value if type(value) is list else () for value in level
        )
        level = [item for items in inner for item in items if type(item) is list or type(item) is dict]
        if not level:
            return False
    return True


def bad_alternatives(value: Any, is_record: bool = True) -> Iterator[str]:
    is_choice = type(value) is dict and ANY in value
    if is_choice and (is_record or len(value) > 1 or type(value[ANY]) is not list or not value[ANY]):
        yield 'several right answers are written {"$any": [first, second]}, as the value of a field'
    for inner in value.values() if type(value) is dict else value if type(value) is list else ():
        yield from bad_alternatives(inner, is_record=False)


def first_answers(value: Any) -> Any:
    """The value with the first of several right answers in their place, as a schema expects it."""
    if type(value) is dict:
        return (
            first_answers(value[ANY][0]) if ANY in value else {k: first_answers(v) for k, v in value.items()}
        )
    return list(map(first_answers, value)) if type(value) is list else value
