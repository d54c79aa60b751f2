"""JSON inside a text, as models write it."""

import re
from itertools import chain
from typing import Any

from evalregles.base import jsonio, limits
from evalregles.inputs.reading.lines import Unreadable

# The second is for JSON that holds a fence itself.
FENCES = (
    r"(?si)```[ \t]*(?:json\w*)?(.*?)```",
    r"(?si)```[ \t]*(?:json\w*)?(.*)```",
)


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
