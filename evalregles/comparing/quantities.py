"""The numbers in a text, with their units. Models overlook them, so no judge is asked when they differ."""

import re
import unicodedata
from collections import Counter
from functools import lru_cache

from evalregles.steps.digits import join_spaced_groups
from evalregles.steps.units import CURRENCIES, CURRENCY_CODES, CURRENCY_SIGN, case_outside_units

# The first of each row stands for the others. A plural in -s needs no entry.
_SPELLINGS = """
    s sec second seconde | min mn minute | h hr hour heure | day jour j d | week semaine wk | month mois
    year an année yr | quarter trimestre | % percent pourcent | ‰ | ° degree degré | °c | °f | am | pm
    € eur euro | $ dollar | £ | k thousand mille | million | billion bn milliard | trillion | hundred cent
    g gram gramme | kg kilo kilogram kilogramme | mg milligram milligramme | μg ug mcg microgram microgramme
    t ton tonne | lb pound | oz ounce | l liter litre | ml milliliter millilitre | gal gallon
    m meter metre mètre | km kilometer kilometre kilomètre | cm centimeter centimetre centimètre
    mm millimeter millimetre millimètre | ft foot feet | inch inches | yd yard | mi mile | ha hectare | acre
    w watt | v volt | iu ui | ppm | ppb | rpm | mph | psi | atm | torr | db | å | ko | mo | go
"""
_UNITS = {name: row.split()[0] for row in re.split(r"[|\n]", _SPELLINGS) for name in row.split()}
_SYMBOL = re.compile(
    r"[pnμumcdkgt]?(?:[gmlswvjnω]|hz|wh|ah|pa|ev|mol|bar|cal|gy|sv|bq|ohm|va|i?b|bit|bps)[23]?|[pnμmk]a", re.I
)
_NOT_SYMBOLS = frozenset({"un", "us", "va", "n"})
_OTHER_CURRENCIES = CURRENCIES - CURRENCY_CODES
_ORDINAL = re.compile(r"st|nd|rd|th|er|re|ère|e|ème|eme")

_NUMBER = re.compile(
    r"(?P<comparator>[<>]=?|[≤≥±])? ?"
    rf"(?P<minus>(?<![\w)])-(?=\S))?(?P<currency>{CURRENCY_SIGN}|\b[a-z]{{3}}\b)? ?"
    r"(?P<digits>(?:(?<![\w)])-)?(?:(?<![\w.])\.)?\d+(?:[.,:/⁄-]\d+)*)"
)
_WORD = re.compile(
    rf"(?P<link> ?/ ?| per | par |[ -]?)(?P<word>[%‰]|{CURRENCY_SIGN}|° ?[cf]\b|°|[^\W\d_]+[23]?)"
)

Quantities = Counter[tuple[str, ...]]


def quantities_differ(first: str, second: str) -> bool:
    """Whether both texts hold numbers, and those or their units are not the same."""
    ours, theirs = _quantities(first), _quantities(second)
    return bool(ours and theirs) and ours != theirs


@lru_cache(maxsize=4096)
def _quantities(text: str) -> Quantities:
    if not any(map(str.isnumeric, text)):
        return Counter()
    # "10²" must not become 102.
    text = re.sub(r"(?<=\d)(?=[⁻⁰¹²³⁴-⁹¼-¾])", "^", text)
    text = " ".join(unicodedata.normalize("NFKC", text).replace("−", "-").replace("–", "-").split())
    # In capitals, these are units and not words, as are currency codes such as ALL and TOP.
    text = re.sub(r"(?<=\d) ?([AN])\b(?!['’])", r"\1", text)
    codes = {word.lower() for word in re.findall(r"\b[A-Z]{3}\b", text)} & CURRENCY_CODES
    text = case_outside_units(join_spaced_groups(text))
    found: Quantities = Counter()
    for number in _NUMBER.finditer(text):
        before = number["currency"] or ""
        units = [_UNITS.get(before, before)] if len(before) == 1 or before in codes else []
        comparator = (number["comparator"] or "").replace("<=", "≤").replace(">=", "≥")
        value = comparator + (number["minus"] or "") + _plain_digits(number["digits"])
        found[value, *sorted([*units, *_units_after(text, number.end(), codes)])] += 1
    return found


def _plain_digits(digits: str) -> str:
    """7,50 is 7.50. But 1,500 may be 1.500 or 1500, so it stays apart from both."""
    return digits.replace(",", ".") if re.fullmatch(r"-?\d+,\d\d?", digits) else digits


def _units_after(text: str, position: int, codes: set[str]) -> list[str]:
    units: list[str] = []
    while match := _WORD.match(text, position):
        link, word = match["link"], match["word"].replace(" ", "")
        unit = _unit(word, codes)
        if not link and not units and _ORDINAL.fullmatch(word):
            break
        # Letters that touch the number or follow a slash are part of the value, known or not.
        if unit is None and (not link or "/" in link):
            unit = word
        if unit is None or (len(word) == 1 and text.startswith(("'", "’"), match.end())):  # "l'après-midi"
            break
        units.append("/" + unit if link.strip(" -") else unit)
        position = match.end()
    return units


def _unit(word: str, codes: set[str]) -> str | None:
    singular = word.removesuffix("s") if len(word) > 2 else word
    if known := _UNITS.get(word) or _UNITS.get(singular):
        return known
    if singular in _OTHER_CURRENCIES or re.fullmatch(CURRENCY_SIGN, word):
        return singular
    return word if word in codes or (_SYMBOL.fullmatch(word) and word not in _NOT_SYMBOLS) else None
