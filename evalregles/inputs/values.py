"""Checks and readings of one record's values."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from evalregles.base import jsonio, limits
from evalregles.inputs.layout import Unreadable

# The second is for JSON that holds a fence itself.
FENCES = (
    r"(?si)```[ \t]*(?:json\w*)?(.*?)```",
    r"(?si)```[ \t]*(?:json\w*)?(.*)```",
)

Values = dict[str, Any]


def decoded(text: str) -> Any:
    """JSON inside a text, fenced or not, or an `Unreadable`."""
    fenced = text[text.find("```") :]
    candidates = chain([text], (match[1] for fence in FENCES if (match := re.match(fence, fenced))))
    for candidate in candidates:
        try:
            value = jsonio.loads(candidate)
        except RecursionError:
            return Unreadable(limits.TOO_DEEP)
        except ValueError as error:
            cause = jsonio.why_not_json(error)
        else:
            return decoded(value) if type(value) is str and value.startswith("{") else value  # encoded twice
    return Unreadable(f"the text is {cause}")


def is_json_text(value: Any) -> bool:
    return type(value) is str and type(decoded(value)) is dict


def is_too_deep(values: Any) -> bool:
    level = [values]
    for _ in range(limits.DEPTH + 1):
        inner = (own.values() if type(own) is dict else own if type(own) is list else () for own in level)
        level = [item for items in inner for item in items if type(item) is list or type(item) is dict]
        if not level:
            return False
    return True


def bad_alternatives(value: Any, is_record: bool = True) -> Iterator[str]:
    is_choice = type(value) is dict and "$any" in value
    if is_choice and (is_record or len(value) > 1 or type(value["$any"]) is not list or not value["$any"]):
        yield 'several right answers are written {"$any": [first, second]}, as the value of a field'
    for inner in value.values() if type(value) is dict else value if type(value) is list else ():
        yield from bad_alternatives(inner, is_record=False)


def first_answers(value: Any) -> Any:
    """The value with the first of several right answers in their place, as a schema expects it."""
    if type(value) is dict:
        return (
            first_answers(value["$any"][0])
            if "$any" in value
            else {k: first_answers(v) for k, v in value.items()}
        )
    return list(map(first_answers, value)) if type(value) is list else value
