"""The step `url`."""

import re
from collections.abc import Callable
from typing import NamedTuple

# Without a scheme, only a last label of letters tells a host from a number.
ADDRESS = re.compile(
    r"(?:(?i:https?)://(?P<host>[\w.-]+)|(?P<bare_host>(?:[\w-]+\.)+[^\W\d_]{2,}))"
    r"(?P<port>:[0-9]+)?(?P<path>/[^\s?#]*)?(?P<rest>[?#]\S*)?"
)


class Address(NamedTuple):
    host: str
    rest: str

    def __str__(self) -> str:
        return self.host + self.rest


def build() -> Callable[[str], Address | None]:
    return read


def read(text: str) -> Address | None:
    match = ADDRESS.fullmatch(text.strip())
    if match is None:
        return None
    parts = match.groupdict("")
    host = (parts["host"] or parts["bare_host"]).lower()
    if host.count(".") > 1:
        host = host.removeprefix("www.")
    return Address(host + parts["port"], parts["path"].removesuffix("/") + parts["rest"])
