"""The number before a unit or a percent sign."""

import re
from collections.abc import Callable
from decimal import Decimal

from evalregles_number import text_reader

NUMBER = r"[-+]?[.,٫]?\d(?:[\d.,'٫٬ ]*\d)?"
# A mark that cannot part thousands is a decimal mark in any locale.
CLEAR_DECIMAL = re.compile(r"[-+]?(?:0[.,][0-9]+|[0-9]+[.,](?:[0-9]{1,2}|[0-9]{4,}))")


def decimal_reader(locale: str | None) -> Callable[[str], Decimal | None]:
    in_locale = text_reader(locale)

    def read(text: str) -> Decimal | None:
        if CLEAR_DECIMAL.fullmatch(text):
            return Decimal(text.replace(",", "."))
        return in_locale(re.sub(r"^\+(?=\d)", "", text))

    return read
