"""Regular expressions that cost nothing until they are used."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property

Match = re.Match[str]
LETTER = r"[^\W\d_]"


class Pattern:
    """A regular expression compiled on first use: all of them together would slow start-up."""

    def __init__(self, source: str) -> None:
        self.source = source

    @cached_property
    def search(self) -> Callable[..., Match | None]:
        return re.compile(self.source).search

    @cached_property
    def match(self) -> Callable[..., Match | None]:
        return re.compile(self.source).match

    @cached_property
    def finditer(self) -> Callable[[str], Iterator[Match]]:
        return re.compile(self.source).finditer

    @cached_property
    def sub(self) -> Callable[[str | Callable[[Match], str], str], str]:
        return re.compile(self.source).sub
