"""A template of the catalogue, read backwards: from its English text to what filled its placeholders."""

import re
from collections.abc import Mapping
from enum import IntEnum, auto
from functools import cached_property
from string import Formatter
from typing import NamedTuple


class Content(IntEnum):
    """What a placeholder holds."""

    TEXT = auto()  # the user's, which is never touched
    MESSAGE = auto()
    LINES = auto()  # a message on each
    PLACE = auto()  # such as `gold.csv, row 3`
    NAMES = auto()  # as `some` lists them
    PATHS = auto()  # `one` or `another`
    VALUE = auto()  # in JSON, or as Python shows it
    CLASS = auto()  # of an exception
    NUMBER = auto()


# A placeholder's name says what it holds. A second one of a kind is named `other_…`.
CONTENTS = {
    name: content
    for content, names in (
        (Content.MESSAGE, "cause figure measure message"),
        (Content.LINES, "problems"),
        (Content.PLACE, "file rule where"),
        (Content.NAMES, "columns fields ids keys names rows types"),
        (Content.PATHS, "locations"),
        (Content.VALUE, "value"),
        (Content.CLASS, "exception"),
        (Content.NUMBER, "correct line minimum n total"),
    )
    for name in names.split()
}

_QUOTED = r'(?<![\w\\])"(?:[^"\\]|\\.)*+"(?!\w)'
# Our own words are never looked for between quotes, where a user's may be like them.
_UNQUOTED = rf'[^"]*?(?:(?>{_QUOTED}|")[^"]*?)*?'
_DIGITS = r"[-+]?\d{1,30}(?:,\d{3}){0,9}(?:\.\d{1,20})?"
_VALUE = (
    rf"{_QUOTED}|'(?:[^'\\]|\\.)*+'|[\[{{](?>{_QUOTED}|.){{0,2000}}?[\]}}]|[\"'\[{{\d].{{1,79}}…"
    r"|-?\d[\d.e+-]{0,80}|true|false|null|True|False|None"
)
_OF_ANY_LENGTH = {
    Content.TEXT: ".*?",
    Content.NAMES: ".*?",
    Content.PATHS: ".*?",
    Content.LINES: ".*?",
    Content.MESSAGE: _UNQUOTED,
    Content.PLACE: _UNQUOTED,
}
_OF_ONE_FORM = {Content.VALUE: _VALUE, Content.CLASS: r"[A-Za-z_]\w{0,80}", Content.NUMBER: f"{_DIGITS}%?|–"}
_FRENCH_DIGITS = str.maketrans({",": "\u202f", ".": ",", "%": "\xa0%"})
TELLING_WORDS = 3


def content_of(name: str) -> Content:
    return CONTENTS.get(name.removeprefix("other_"), Content.TEXT)


class Placeholder(NamedTuple):
    before: str
    name: str
    spec: str
    content: Content

    def words(self) -> list[str]:
        """Its singular and its plural, if it has them."""
        return self.spec.removeprefix("~").split("|") if "|" in self.spec else []

    def pattern(self) -> str:
        """With one group."""
        words = "|".join(map(re.escape, self.words()))
        if words:
            return f"({words})" if self.spec.startswith("~") else f"({_DIGITS}) (?:{words})"
        return f"({_OF_ANY_LENGTH.get(self.content) or _OF_ONE_FORM[self.content]})"


class Template:
    def __init__(self, english: str, french: str) -> None:
        self.english = english
        parts = [list(Formatter().parse(text)) for text in (english, french)]
        numbers = {name for side in parts for _, name, spec, _ in side if spec}
        self._placeholders, self._end = _split(english, numbers)
        self._french, self._french_end = _split(french, numbers)
        self.contents = {placeholder.name: placeholder.content for placeholder in self._placeholders}
        if english.startswith("{name}") and "name" not in numbers:  # the subject of a gate may be ours
            self.contents["name"] = Content.PLACE
        own_text = "_".join([*(placeholder.before for placeholder in self._placeholders), self._end])
        self.words: list[str] = re.findall(r"\b[A-Za-z]+\b", own_text)
        self._longest = max(own_text.split("_"), key=len)
        self.letters = sum(map(str.isalpha, own_text))

    @cached_property
    def is_vague(self) -> bool:
        """Whether anybody's text might fit it, as with `{name} against {baseline}`."""
        if not self._placeholders:
            return False
        first, last = self._placeholders[0], self._placeholders[-1]
        is_open = (not first.before and first.content in _OF_ANY_LENGTH) or (
            len(self._end) < 2 and last.content in _OF_ANY_LENGTH
        )
        return is_open and len(self.words) < TELLING_WORDS

    @cached_property
    def _regex(self) -> re.Pattern[str]:
        """No free text is tried again once what follows it is found, so that time is linear."""
        parts = [
            re.escape(p.before) + ")(?>" * (p.content in _OF_ANY_LENGTH) + p.pattern()
            for p in self._placeholders
        ]
        return re.compile(rf"(?>{''.join(parts)}{re.escape(self._end)}\Z)", re.DOTALL)

    def read(self, text: str) -> dict[str, str] | None:
        """What stands in each placeholder, if the text is of this template."""
        may_fit = self._longest in text and text.endswith(self._end)
        if not (may_fit and (match := self._regex.match(text))):
            return None
        values: dict[str, str] = {}
        follows_free_text = False
        for placeholder, value in zip(self._placeholders, match.groups()):
            if placeholder.spec.startswith("~"):
                values.setdefault(placeholder.name, "1" if value == placeholder.words()[0] else "2")
            elif follows_free_text and _may_be_cut_elsewhere(placeholder, value):
                return None
            else:
                values[placeholder.name] = value
            follows_free_text = placeholder.content in _OF_ANY_LENGTH
        return values

    def in_french(self, values: Mapping[str, str]) -> str:
        return "".join(p.before + _filled(p, values[p.name]) for p in self._french) + self._french_end


def _split(template: str, numbers: set[str | None]) -> tuple[list[Placeholder], str]:
    """Its placeholders, and the text after the last."""
    placeholders, text = [], ""
    for literal, name, spec, _ in Formatter().parse(template):
        text += literal
        if name is not None:
            content = Content.NUMBER if name in numbers else content_of(name)
            placeholders.append(Placeholder(text, name, spec or "", content))
            text = ""
    return placeholders, text


def _may_be_cut_elsewhere(placeholder: Placeholder, value: str) -> bool:
    """In `a and b and c`, nothing tells our `and` from the one in a name."""
    is_free = placeholder.content in (Content.TEXT, Content.PLACE)
    return is_free and placeholder.before in value and any(map(str.isalpha, placeholder.before))


def _filled(placeholder: Placeholder, value: str) -> str:
    if placeholder.content is not Content.NUMBER:
        return value
    number = value.translate(_FRENCH_DIGITS)
    if not (words := placeholder.words()):
        return number
    word = words[value not in ("0", "1")]
    return word if placeholder.spec.startswith("~") else f"{number} {word}"
