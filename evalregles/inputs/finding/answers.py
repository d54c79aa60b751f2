"""A model's final answer, out of the raw text that it wrote."""

import re
from typing import Any, NamedTuple

from evalregles.base import jsonio, limits
from evalregles.inputs.reading.lines import Unreadable

REASONING = {
    **{f"<{tag}>": f"</{tag}>" for tag in ("think", "thinking", "thought", "reasoning", "scratchpad")},
    "[think]": "[/think]",
    "<|begin_of_thought|>": "<|end_of_thought|>",
    "<|channel|>analysis": "<|channel|>final",
}
_OPENS, _CLOSES = ("|".join(map(re.escape, tags)) for tags in (REASONING, REASONING.values()))

# What starts an answer, as against the brackets of prose: `{name}`, `[see above]`.
_OBJECT = r"""\{[\s{]*+(?:["'“\\}/#]|[\w$][\w $-]{0,60}+[:=]|\Z)"""
_LIST_OF_OBJECTS = r"""\[[\s\[]*+(?:(?:[-+.\deE\s,]|true|false|null)*+["'{]|\Z)"""
_ANY_LIST = r"""\[[\s\[]*+(?:["'{\]\d/-]|true|false|null|[tfn][a-u]{0,3}\Z|\Z)"""
_IN_PROSE = (
    rf"(?i)(?P<reasoning>{_OPENS})|(?P<fence>```[ \t]*json)|(?P<block>{_OBJECT}|%s)|\{{[\s{{]*+|\[[\s\[]*+"
)
# Up to the next bracket that is outside strings and comments. A fence on its own line ends everything.
_IN_BLOCK = r"""(?x)(?:
    "(?:[^"\\\n]++|\\.|\n(?![ \t]*+```))*+"?
  | (?:(?<=[\[{,:])|(?<=[,:\s][ \n]))'(?:[^'\\\n]++|\\.)*+'?
  | (?<![\w:])(?://|\#\ )[^\n]*+ | /\*(?:[^*]++|\*(?!/))*+
  | [^"'{}\[\]/\#`]++ | ['/\#] | `(?!``)
)*+(?:(?P<opens>[{\[]++)|(?P<closes>[}\]])|)"""
# A block between these is part of a larger one, whose own brackets are missing.
_AFTER_A_SIBLING = r"""(?:(?:\A|[,\n])\s*"[^"\n]*"\s*:|[}\]]\s*,)\s*\Z"""
_BEFORE_A_SIBLING = r"""\s*+(?:[}\]]|,\s*+["{\[])"""
NEARBY = 200  # characters


class Broken(NamedTuple):
    """A final answer that is not valid JSON, and that `repair` may mend."""

    text: str
    cause: str


def decoded(text: str, wants_list: bool | None = None) -> Any:
    """The final answer, or an `Unreadable`."""
    answer = final_answer(text, wants_list)
    return Unreadable(answer.cause) if isinstance(answer, Broken) else answer


def final_answer(text: str, wants_list: bool | None) -> Any:
    """A value, a `Broken` or an `Unreadable`. Without a gold, the first bracket says if lists count."""
    if wants_list is None:
        wants_list = bool(re.match(r"[^{\[]*+\[", text))
    # Most answers are one block, in prose that has no bracket or tag.
    start, end = text.find("[" if wants_list else "{"), text.rfind("]" if wants_list else "}") + 1
    is_alone = 0 <= start < end and not re.search(r'[{}\[\]<"]', text[:start] + text[end:])
    if is_alone and "json" not in text[end:] and not isinstance(answer := _parsed(text[start:end]), Broken):
        return answer
    if text.lstrip().startswith('"') and type(inner := _parsed(text)) is str:  # encoded twice
        return final_answer(inner, wants_list)
    return None if text.strip() == "null" else _last_block(text, wants_list)


def is_json_text(value: Any) -> bool:
    """Whether it holds an object, or a list of objects."""
    if type(value) is not str or "{" not in value:
        return False
    answer = decoded(value)
    return type(answer) is dict or (type(answer) is list and dict in map(type, answer))


def joined_parts(parts: Any) -> str | None:
    """The text of an answer that comes as a list of parts, less its reasoning."""
    if type(parts) is not list:
        return None
    texts = [
        part.get("text") if type(part) is dict else part
        for part in parts
        if type(part) is not dict
        or (part.get("type") in (None, "text", "output_text") and not part.get("thought"))
    ]
    return "".join(text for text in texts if type(text) is str) or None


def _last_block(text: str, wants_list: bool) -> Any:
    find = re.compile(_IN_PROSE % (_ANY_LIST if wants_list else _LIST_OF_OBJECTS)).search
    position, last = _after_unopened_reasoning(text), None
    begin = position
    while token := find(text, position):
        position = token.end()
        if tag := token["reasoning"]:
            closing = re.compile(re.escape(REASONING[tag.casefold()]), re.I).search(text, position)
            if not closing:
                return Unreadable("the text stops inside its reasoning")
            position = closing.end()
        elif token["fence"]:
            last = None
        elif token["block"]:
            position = _end_of_block(text, token.start())
            block = text[token.start() : position]
            if wants_list or "{" in block or not block.endswith("]"):
                last = token.start(), position
    if last is None:
        return Unreadable(f"the text holds no JSON {'list' if wants_list else 'object'} as its final answer")
    start, end = last
    before = text[max(begin, start - NEARBY) : start]
    if re.search(_AFTER_A_SIBLING, before) or re.compile(_BEFORE_A_SIBLING).match(text, end):
        return Unreadable("the text is not valid JSON: its brackets do not match")
    return _parsed(text[start:end])


def _after_unopened_reasoning(text: str) -> int:
    """A chat template may write the opening tag itself, so that the text has only the closing one."""
    tag = re.search(f"(?i){_OPENS}|(?P<closing>{_CLOSES})", text)
    if not tag or not tag["closing"]:
        return 0
    # An answer may quote the tag.
    line = text[text.rfind("\n", 0, tag.start()) + 1 : tag.start()]
    is_quoted = re.sub(r"\\.", "", line).count('"') % 2 and re.search(r'[{\[,:]\s*"|^\s*"', line)
    return 0 if is_quoted else tag.end()


def _end_of_block(text: str, position: int) -> int:
    depth, next_bracket = 0, re.compile(_IN_BLOCK).match
    while token := next_bracket(text, position):
        position = token.end()
        depth += len(token["opens"] or "") - bool(token["closes"])
        if depth == 0 or token.lastgroup is None:
            break
    return position


def _parsed(block: str) -> Any:
    try:
        return jsonio.loads(block)
    except RecursionError:
        return Unreadable(limits.TOO_DEEP)
    except ValueError as error:
        return Broken(block, f"the text is {jsonio.why_not_json(error)}")
