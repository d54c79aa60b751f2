"""The step `percent`. Its result is in points, which is what `tolerance` then counts."""

import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any

from evalregles import Quantity, fold
from evalregles_number import shifted
from evalregles_values.decimals import NUMBER, decimal_reader

PERCENTAGE = re.compile(rf"({NUMBER}) ?(%|٪|per ?cent|pour ?cents?|pct|prozent|por ciento|‰)?")


def build(locale: str | None = None, bare: str | None = None) -> Callable[[Any], Quantity | None]:
    read_number = decimal_reader(locale)

    def of_bare(number: Decimal) -> Quantity | None:
        return Quantity(shifted(number, 2 if bare == "ratio" else 0), "%") if bare else None

    def read(value: Any) -> Quantity | None:
        if not isinstance(value, str):
            number = Decimal(repr(value))
            return of_bare(number) if number.is_finite() else None
        match = PERCENTAGE.fullmatch(" ".join(fold(value).split())) if len(value) <= 100 else None
        if match is None or (written := read_number(match[1])) is None:
            return None
        return Quantity(shifted(written, -1 if match[2] == "‰" else 0), "%") if match[2] else of_bare(written)

    return read
