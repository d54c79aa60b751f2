"""What `repair` mends: a final answer that is not quite JSON, and JSON left as a text inside the values."""

import re
from typing import Any

from evalregles.base import jsonio, limits
from evalregles.inputs.finding.answers import Broken, final_answer
from evalregles.inputs.reading.lines import Unreadable
from evalregles.inputs.reading.python_values import plain
from evalregles.rules.model import ANY

SOUND_STRING = (
    r'(?:(?<=[{\[,:\s])")((?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*+)"(?=\s*+(?:[:,}\]/#]|\Z))'
)
MARK = "\U000f0000"  # for private use; it stands around the number of a string that is set aside


def repaired(broken: Broken) -> Any:
    """An object or a list that holds something, or else an `Unreadable`."""
    from json_repair import loads

    if len(broken.text) > limits.REPAIRED_CHARACTERS:
        return Unreadable(f"{broken.cause}, and it is too long to repair")
    # The library also "mends" what it sees inside sound strings, so it gets their numbers instead.
    strings = [MARK]

    def set_aside(match: re.Match[str]) -> str:
        strings.append(jsonio.loads(match[0]))
        return f'"{MARK}{len(strings) - 1}{MARK}"'

    def restored(value: Any) -> Any:
        if type(value) is dict:
            return {restored(key): restored(inner) for key, inner in value.items()}
        if type(value) is list:
            return list(map(restored, value))
        if type(value) is str:
            return re.sub(rf"{MARK}(\d+){MARK}", lambda match: strings[int(match[1])], value)
        return plain(value)

    text = re.sub(SOUND_STRING, set_aside, broken.text.replace(MARK, r"\udb80\udc00"))
    if sum(map(text.count, "{[")) - sum(map(text.count, "}]")) > limits.DEPTH:
        return Unreadable(limits.TOO_DEEP)
    try:
        answer = restored(loads(re.sub(r"(?<=[:,\[])\s*NaN\b", "null", text), skip_json_loads=True))
    except (RecursionError, ValueError, IndexError):
        return Unreadable(broken.cause)
    is_alike = type(answer) is (dict if broken.text[0] == "{" else list)
    return answer if is_alike and answer else Unreadable(broken.cause)


def with_inner_texts_parsed(predicted: Any, expected: Any) -> Any:
    """Where the gold has a list or an object. The same object comes back when nothing changes."""
    if type(expected) is dict and type(choices := expected.get(ANY)) is list:
        return predicted if str in map(type, choices) else with_inner_texts_parsed(predicted, choices[0])
    if type(expected) not in (list, dict):
        return predicted
    if type(predicted) is str:
        return _inner_value(predicted, expected)
    if type(predicted) is not type(expected):
        return predicted
    changed: Any
    if type(predicted) is dict:
        changed = {key: with_inner_texts_parsed(inner, expected.get(key)) for key, inner in predicted.items()}
    else:
        item = usual_item(expected)
        changed = [with_inner_texts_parsed(inner, item) for inner in predicted]
    return predicted if changed == predicted else changed


def usual_item(items: list[Any]) -> Any:
    """What stands for the gold's items before any is paired: one object with all their keys, or the first."""
    objects = [item for item in items if type(item) is dict]
    if objects:
        return {key: value for item in objects for key, value in item.items() if value is not None}
    return next((item for item in items if item is not None), None)


def _inner_value(text: str, expected: Any) -> Any:
    if not text.lstrip().startswith("[" if type(expected) is list else "{"):
        return text
    answer = final_answer(text, type(expected) is list)
    answer = repaired(answer) if isinstance(answer, Broken) else answer
    # "[1] and more" is a text, not a list.
    is_whole = type(answer) is type(expected) and text.rstrip().endswith(("]", "}"))
    return with_inner_texts_parsed(answer, expected) if is_whole else text
