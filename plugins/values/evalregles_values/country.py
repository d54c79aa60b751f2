"""The step `country`."""

from collections.abc import Callable, Sequence

from babel.core import get_global

from evalregles_number import load_locale
from evalregles_values.codes import Code, code_reader

NOT_COUNTRIES = {"EU", "EZ", "QO", "UN", "XA", "XB", "ZZ"}
# CLDR maps these former states and parts of states to today's country.
FORMER = {"BUR", "DDR", "FXX", "TMP", "YMD", "ZAR"}
# Babel keeps one name for each country. These are as common.
OTHER_NAMES = {
    "en": {
        "CD": ["Democratic Republic of the Congo", "DR Congo"],
        "CG": ["Republic of the Congo"],
        "CI": ["Ivory Coast"],
        "CV": ["Cabo Verde"],
        "CZ": ["Czech Republic"],
        "GB": ["UK"],
        "HK": ["Hong Kong"],
        "KR": ["Republic of Korea"],
        "MM": ["Myanmar", "Burma"],
        "MO": ["Macao", "Macau"],
        "RU": ["Russian Federation"],
        "TR": ["Turkey"],
        "US": ["United States of America", "U.S.", "U.S.A."],
    },
    "fr": {
        "CD": ["République démocratique du Congo"],
        "CG": ["République du Congo"],
        "CZ": ["République tchèque"],
        "HK": ["Hong Kong"],
        "MM": ["Myanmar", "Birmanie"],
        "MO": ["Macao"],
        "RU": ["Fédération de Russie"],
        "US": ["États-Unis d'Amérique"],
    },
}


def build(languages: Sequence[str] = ("fr", "en")) -> Callable[[str], Code | None]:
    countries = set(filter(str.isalpha, map(str, load_locale("en").territories))) - NOT_COUNTRIES
    names = []
    for locale in map(load_locale, languages):
        names += [(name, code) for code, name in locale.territories.items() if code in countries]
        for code, others in OTHER_NAMES.get(locale.language, {}).items():
            names += [(name, code) for name in others]
    codes = [(code, code) for code in countries]
    for alias, targets in get_global("territory_aliases").items():
        is_current = len(targets) == 1 and targets[0] in countries and alias not in FORMER
        if len(alias) == 3 and alias.isalpha() and is_current:
            codes.append((alias, targets[0]))
    return code_reader("country", names, codes)
