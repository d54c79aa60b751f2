"""French for a message that is only a string, found again among the catalogue's templates.

So a message may be built in any way, in any process, and be stored as JSON: English pays nothing for French.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from evalregles.base.templates import Content, Template, content_of

# All that is ours in a place. The rest is the name of a file or of a key.
PLACES = (
    "All fields",
    "standard input",
    "the model",
    "{where}, line {line}",
    "{where}, row {line}",
    "{where}, record {line}",
    '{where}, key "{key}"',
    "{where}, the model",
    "{where} and {n} more",
    "{where}: fields.{key}",
    "{where}: types.{key}",
)
# A text may be gone over so many times, plus a hundred short parts. That bounds the time on an odd one.
PASSES, PART_COST = 20, 200
LISTED = re.compile(r'"[^"]*"(?:, "[^"]*")*(?:, …)?')
WORD = re.compile(r"\w+")


class Reading(NamedTuple):
    french: str
    letters: int = 0
    """Those of the English that are known to be ours."""
    templates: int = 0


class Recogniser:
    def __init__(self, catalogue: Mapping[str, str]) -> None:
        self.catalogue = catalogue
        self.places = [Template(place, catalogue[place]) for place in PLACES if "{" in place]
        templates = [Template(*pair) for pair in catalogue.items() if "{" in pair[0]]
        # A template is tried only on the texts that have its rarest word.
        uses = Counter(word for template in templates for word in template.words)
        self._by_word: dict[str, list[Template]] = {}
        for template in templates:
            if not template.is_vague or Content.MESSAGE in template.contents.values():
                rarest = min(template.words, key=uses.__getitem__, default="")
                self._by_word.setdefault(rarest, []).append(template)
        self.read = lru_cache(maxsize=4096)(self._read)

    def _read(self, text: str, content: Content) -> Reading:
        return _Search(self, PASSES * len(text) + 100 * PART_COST).read(text, content)

    def french(self, text: str, placeholder: str) -> str:
        """The placeholder's name tells what the text is."""
        content = content_of(placeholder)
        return text if content is Content.TEXT else self.read(text, content).french

    def candidates(self, text: str) -> Iterator[Template]:
        for word in [*sorted(self._by_word.keys() & WORD.findall(text)), ""]:
            yield from self._by_word.get(word, ())


class _Search:
    """The readings of one text, and of its parts."""

    def __init__(self, recogniser: Recogniser, effort: int) -> None:
        self._recogniser, self._effort = recogniser, effort
        self._parts: dict[tuple[str, Content], Reading] = {}

    def read(self, text: str, content: Content) -> Reading:
        if content is Content.NAMES:
            return self._names(text)
        if content is Content.PATHS:
            return Reading(text.replace("` or `", "` ou `"))
        if content is Content.LINES:
            return self._lines(text)
        if content not in (Content.MESSAGE, Content.PLACE):
            return Reading(text)
        if (text, content) not in self._parts and self._effort > 0:
            self._effort -= len(text) + PART_COST
            read = self._place if content is Content.PLACE else self._message
            self._parts[text, content] = read(text)
        return self._parts.get((text, content)) or Reading(text)

    def _message(self, text: str) -> Reading:
        """The reading that accounts for the most letters, with the fewest templates."""
        if "{" not in text and text in self._recogniser.catalogue:
            return self._whole(text)
        readings = filter(None, (self._as(template, text) for template in self._recogniser.candidates(text)))
        return max(readings, key=lambda found: (found.letters, -found.templates), default=Reading(text))

    def _place(self, text: str) -> Reading:
        if "{" not in text and text in PLACES:
            return self._whole(text)
        for template in self._recogniser.places:
            if (values := template.read(text)) is not None:
                return _joined(template, self._inside(template, values))
        return Reading(text)

    def _whole(self, text: str) -> Reading:
        return Reading(self._recogniser.catalogue[text], sum(map(str.isalpha, text)), 1)

    def _as(self, template: Template, text: str) -> Reading | None:
        if (values := template.read(text)) is None:
            return None
        # Only a message of ours inside it shows that a vague template is the right one. One word does not.
        inner = (name for name, content in template.contents.items() if content is Content.MESSAGE)
        if template.is_vague and not all(self._is_ours(values[name]) for name in inner):
            return None
        return _joined(template, self._inside(template, values))

    def _is_ours(self, text: str) -> bool:
        return " " in text and self.read(text, Content.MESSAGE).letters > 0

    def _inside(self, template: Template, values: Mapping[str, str]) -> dict[str, Reading]:
        return {name: self.read(value, template.contents[name]) for name, value in values.items()}

    def _names(self, text: str) -> Reading:
        if text == "nothing":
            return self._whole(text)
        if not LISTED.fullmatch(text):
            return Reading(text)
        return Reading(re.sub(r'"([^"]*)"', "«\xa0\\1\xa0»", text), 1)  # so a list that ends well wins

    def _lines(self, text: str) -> Reading:
        lines = [self._recogniser.read(line, Content.MESSAGE) for line in text.split("\n  ")]
        return Reading("\n  ".join(line.french for line in lines), sum(line.letters for line in lines))


def _joined(template: Template, parts: Mapping[str, Reading]) -> Reading:
    return Reading(
        template.in_french({name: part.french for name, part in parts.items()}),
        template.letters + sum(part.letters for part in parts.values()),
        1 + sum(part.templates for part in parts.values()),
    )
