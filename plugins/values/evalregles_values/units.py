"""The units that `quantity` reads, each with pint's name for it and the unit that it converts to.

Pint's own parser is too willing: it reads Mb as megabarns and ML as megalitres, and it converts
hertz to becquerels.
"""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from evalregles import fold

PREFIXES = {
    "T": "tera",
    "G": "giga",
    "M": "mega",
    "k": "kilo",
    "h": "hecto",
    "d": "deci",
    "c": "centi",
    "m": "milli",
    "μ": "micro",
    "u": "micro",
    "n": "nano",
    "p": "pico",
    "Ki": "kibi",
    "Mi": "mebi",
    "Gi": "gibi",
    "Ti": "tebi",
}
# Under each reference unit: pint's name, the symbols, their prefixes, and the words.
UNITS = {
    "m": [
        ("meter", "m", "k d c m μ u n", "meter metre"),
        ("inch", "in", "", "inch inches pouce"),
        ("foot", "ft", "", "foot feet"),
        ("yard", "yd", "", "yard"),
        ("mile", "mi", "", "mile"),
    ],
    "m²": [("hectare", "ha", "", "hectare")],
    "m³": [("liter", "l L", "h d c m μ u", "liter litre"), ("cubic_centimeter", "cc", "", "")],
    "kg": [
        ("gram", "g", "k c m μ u n p", "gram gramme"),
        ("kilogram", "kgs", "", "kilo"),
        ("microgram", "mcg", "", ""),
        ("metric_ton", "t", "", "tonne"),
        ("pound", "lb lbs", "", "pound"),
        ("ounce", "oz", "", "ounce"),
    ],
    "s": [
        ("second", "s", "m μ u n", "second seconde sec"),
        ("minute", "min mn", "", "minute min"),
        ("hour", "h H hr", "", "hour heure hr"),
        ("day", "d j", "", "day jour"),
        ("week", "wk", "", "week semaine"),
    ],
    # A month is no fixed number of days.
    "month": [("month", "", "", "month mois"), ("year", "yr", "", "year an annee yr")],
    "K": [
        ("kelvin", "K", "", "kelvin"),
        ("degree_Celsius", "°C degC", "", "celsius"),
        ("degree_Fahrenheit", "°F degF", "", "fahrenheit"),
    ],
    "W": [("watt", "W", "T G M k m μ u", "watt")],
    "J": [
        ("joule", "J", "G M k m", "joule"),
        ("watt_hour", "Wh", "T G M k", "wattheure"),
        ("kilocalorie", "kcal", "", "kilocalorie"),
        ("calorie", "cal", "", ""),
    ],
    "Pa": [
        ("pascal", "Pa", "G M k h", "pascal"),
        ("bar", "bar", "m", "bar"),
        ("psi", "psi", "", ""),
        ("atmosphere", "atm", "", ""),
        ("millimeter_Hg", "mmHg", "", ""),
        ("centimeter_Hg", "cmHg", "", ""),
    ],
    "B": [
        ("byte", "B o", "T G M k Ki Mi Gi Ti", "byte octet"),
        ("kilobyte", "KB Ko", "", ""),
        ("kilobit", "Kb", "", ""),
        ("bit", "bit b", "T G M k", "bit"),
    ],
    "V": [("volt", "V", "M k m μ u", "volt")],
    "A": [("ampere", "A", "M k m μ u", "ampere amp")],
    "Ah": [("ampere_hour", "Ah", "m", "")],
    "VA": [("volt_ampere", "VA", "M k", "")],
    "Ω": [("ohm", "Ω", "M k m", "ohm")],
    "F": [("farad", "", "m μ u n p", "farad"), *((PREFIXES[p] + "farad", p + "F", "", "") for p in "μunp")],
    "N": [("newton", "N", "M k m", "newton")],
    "Hz": [("hertz", "Hz", "T G M k", "hertz")],
    "Bq": [("becquerel", "Bq", "G M k", "becquerel")],
    "Gy": [("gray", "Gy", "c m μ u", "gray")],
    "Sv": [("sievert", "Sv", "m μ u", "sievert")],
    "mol": [("mole", "mol", "k m μ u n p", "mole")],
}
# Short ways to write a unit, and sloppy spellings that `text` reads the same way.
REWRITTEN = {
    "mph": "mi/h",
    "kph": "km/h",
    "kmh": "km/h",
    "sq ft": "ft2",
    "sqft": "ft2",
    "sq m": "m2",
    "sqm": "m2",
    "bps": "bit/s",
    **{f"{prefix}bps": f"{prefix}bit/s" for prefix in "kMG"},
    **{f"{prefix}M": f"{prefix}mol/l" for prefix in "mμunp"},
    **{f"{prefix}b": f"{prefix.upper()}B" for prefix in "mgt"},
    "G": "g",
    "w": "W",
    "v": "V",
    "mw": "mW",
}


class Unit(NamedTuple):
    name: str
    reference: str


def unit_named(written: str) -> Unit | None:
    symbols, sloppy, words = _spellings()
    if written in symbols:
        return symbols[written]
    # The case of "KG" or "Kg" says nothing. That of "Mg" or "mHz" may, and NM is a nautical mile.
    if written == "NM":
        return None
    is_sloppy = written.isupper() or written.islower() or (written.istitle() and written[0] in "KH")
    word = fold(written)
    return (sloppy.get(word) if is_sloppy else None) or words.get(word)


@cache
def _spellings() -> tuple[dict[str, Unit], dict[str, Unit], dict[str, Unit]]:
    """Symbols as written; symbols in lower case, where only one unit has them; and words."""
    symbols, words = dict[str, Unit](), dict[str, Unit]()
    for unit, its_symbols, its_words in _prefixed_units():
        symbols |= dict.fromkeys(its_symbols, unit)
        words |= {word + ending: unit for word in its_words for ending in ("", "s")}
    claims: dict[str, set[Unit]] = {}
    for symbol, unit in symbols.items():
        claims.setdefault(fold(symbol), set()).add(unit)
    sloppy = {symbol: min(units) for symbol, units in claims.items() if len(units) == 1 and len(symbol) > 1}
    return symbols, sloppy, words


def _prefixed_units() -> Iterator[tuple[Unit, list[str], list[str]]]:
    for reference, rows in UNITS.items():
        for name, symbols, prefixes, words in rows:
            for prefix in ("", *prefixes.split()):
                spelt = PREFIXES.get(prefix, "")
                yield (
                    Unit(spelt + name, reference),
                    [prefix + symbol for symbol in symbols.split()],
                    [spelt + word for word in words.split()],
                )
