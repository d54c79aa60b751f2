"""The step `siret`: French company numbers. Copy this package to write a step of your own."""

import re
from collections.abc import Callable
from typing import NamedTuple

from evalregles import Normaliser, hookimpl

LABEL = re.compile(r"(?i)^\s*(n°\s*)?(siret|siren)?\s*:?\s*")


class Siret(NamedTuple):
    """Not text, so that a later `text` step touches only what could not be read."""

    digits: str

    def __str__(self) -> str:
        return self.digits


def luhn(digits: str) -> bool:
    doubled = (int(digit) * (1 + place % 2) for place, digit in enumerate(reversed(digits)))
    return sum(value // 10 + value % 10 for value in doubled) % 10 == 0


def build(level: str = "establishment") -> Callable[[str | int], Siret | None]:
    def read(value: str | int) -> Siret | None:
        digits = re.sub(r"[\s.-]", "", LABEL.sub("", str(value)))
        if not re.fullmatch(r"[0-9]{9}([0-9]{5})?", digits) or not luhn(digits):
            return None  # not read: the value goes on unchanged
        return Siret(digits[:9] if level == "company" else digits)

    return read


def optional(level: str = "establishment") -> Callable[[str], str]:
    """What the audit may see dropped without raising an alarm."""

    def strip(text: str) -> str:
        digits = re.sub(r"[\s.-]", "", LABEL.sub("", text))
        return digits[:9] if level == "company" else digits

    return strip


@hookimpl
def evalregles_normalisers() -> list[Normaliser]:
    return [
        Normaliser(
            name="siret",
            summary="French SIRET and SIREN numbers, with a valid check digit",
            build=build,
            options={
                "properties": {"level": {"enum": ["establishment", "company"]}},
                "additionalProperties": False,
            },
            accepts=(str, int),
            equal=[("SIRET : 123 456 782 00010", "12345678200010")],
            different=[("123 456 782 00010", "123 456 782 00028")],
            optional=optional,
        )
    ]
