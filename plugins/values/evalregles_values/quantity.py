"""The step `quantity`: a number and its unit, converted exactly."""

import re
from collections.abc import Callable
from decimal import Context, Decimal
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any, NamedTuple

from evalregles import Quantity, plain_unicode
from evalregles_values.decimals import NUMBER, decimal_reader
from evalregles_values.extras import require
from evalregles_values.units import REWRITTEN, Unit, unit_named

LONGEST_NUMBER = 24  # characters
# Far more digits than a number may have, so that rounding a third merges nothing.
PRECISE = Context(prec=50)
MEASURE = re.compile(rf"({NUMBER}) ?((?:[^\W\d]|°).*)")
POWERS = {"": "", "2": "²", "3": "³"}


class Conversion(NamedTuple):
    factor: Fraction
    offset: Fraction
    reference: str


def build(locale: str | None = None) -> Callable[[str], Quantity | None]:
    require("pint", "quantity")
    read_number = decimal_reader(locale)

    def read(text: str) -> Quantity | None:
        if len(text) > 100:
            return None
        # `plain_unicode` would spell the ordinal sign of "20 ºC" as a letter.
        match = MEASURE.fullmatch(" ".join(plain_unicode(text.replace("º", "°")).split()))
        if match is None or len(match[1]) > LONGEST_NUMBER or (number := read_number(match[1])) is None:
            return None
        if (conversion := _conversion(match[2].replace("° ", "°").removesuffix("."))) is None:
            return None
        exact = Fraction(number) * conversion.factor + conversion.offset
        return Quantity(PRECISE.divide(Decimal(exact.numerator), exact.denominator), conversion.reference)

    return read


@lru_cache(maxsize=1000)
def _conversion(written: str) -> Conversion | None:
    """Nothing cancels out across a slash: mg/kg is not ml/m³."""
    parts = [_of_one_unit(part) for part in re.split(" ?/ ?| per | par ", REWRITTEN.get(written, written))]
    known = [part for part in parts if part]
    if len(known) < len(parts) or (len(known) > 1 and any(part.offset for part in known)):
        return None
    factor = known[0].factor
    for part in known[1:]:
        factor /= part.factor
    return Conversion(factor, known[0].offset, "/".join(part.reference for part in known))


def _of_one_unit(written: str) -> Conversion | None:
    match = re.fullmatch(r"([^\d^]+)(?:\^?([23]))?", written)
    if match is None or (unit := unit_named(match[1])) is None:
        return None
    power = match[2] or ""
    if power and unit.reference not in ("m", "s"):
        return None
    zero, one = _converted(0, unit), _converted(1, unit)
    return Conversion((one - zero) ** int(power or 1), zero, unit.reference + POWERS[power])


def _converted(number: int, unit: Unit) -> Fraction:
    reference = unit.reference.replace("²", "**2").replace("³", "**3")
    return Fraction(_registry().Quantity(Fraction(number), unit.name).to(reference).magnitude)


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry(non_int_type=Fraction)
