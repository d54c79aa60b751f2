"""The steps `date` and `period`: a day, month or moment, or a range of them, however it is written."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from evalregles import Normaliser, hookimpl

ALL_DIGITS = r"(\d{1,2})([-/.])(\d{1,2})\2(\d{4}|\d\d)(?:[ T]\d[\d:]+)?"
YEAR_FIRST = r"\d{4}([-/.])\d\d?\1\d\d?(?:[ T]\d[\d:.+Z-]+)?"
WITH_WORDS = r"(?:\w+,? ){0,2}(?:\d\d?\w{0,2}[ -][^\W\d]{3,9}\.?|[^\W\d]{3,9}\.? \d\d?\w{0,2}),?[ -]\d{2,4}"
PERIOD = (
    r"(?i)(?:d[eu] |from )?(?:[^\W\d]{3,9}\.? |(\d\d?)/(?:(\d\d?)/)?)?(?:19|20)\d\d(?:-\d\d){0,2}"
    r"(?: ?[-–—] ?| (?:to|à|au) )(?:(?:[^\W\d]{3,9}\.? |(\d\d?)/(?:(\d\d?)/)?)?(?:19|20)\d\d(?:-\d\d){0,2}"
    r"|pr[eé]sent|aujourd.hui|today|now|current|en cours)"
)
RESPELLING = {"time": "keep", "precision": "day"}

OPTIONS = {
    "properties": {
        "order": {"enum": ["DMY", "MDY", "YMD"]},
        "languages": {"type": "array", "items": {"type": "string"}},
        "formats": {"type": "array", "items": {"type": "string"}},
        "time": {"enum": ["keep", "ignore"]},
        "pivot": {"type": "integer", "minimum": 0, "maximum": 100},
        "zone": {"enum": ["keep", "utc"]},
        "precision": {"enum": ["day", "month"]},
    },
    "additionalProperties": False,
}


def build(**options: Any) -> Callable[[str], object]:
    from evalregles_date.reader import DateReader

    return DateReader(**options).read


def optional(**options: Any) -> Callable[[str], str]:
    from evalregles_date.reader import DateReader

    return DateReader(**options).essentials


def suggest(values: Sequence[Any]) -> list[dict[str, str]]:
    """Every order that no value rules out. With several, the data does not say which is right."""
    texts = [value.strip() for value in values if isinstance(value, str) and len(value) < 60]
    digits = [match for text in texts if (match := re.fullmatch(ALL_DIGITS, text))]
    others = sum(bool(re.fullmatch(YEAR_FIRST, text) or re.fullmatch(WITH_WORDS, text)) for text in texts)
    if 2 * (len(digits) + others) <= len(values):
        return []
    parts = [(int(match[1]), int(match[3]), match[4]) for match in digits]
    fits = {
        "DMY": all(0 < first <= 31 and 0 < second <= 12 for first, second, _ in parts),
        "MDY": all(0 < first <= 12 and 0 < second <= 31 for first, second, _ in parts),
        "YMD": all(0 < second <= 12 and len(last) == 2 and int(last) <= 31 for _, second, last in parts),
    }
    orders = [{"order": order} for order, possible in fits.items() if possible]
    return orders if digits and orders else [{}]


def build_period(**options: Any) -> Callable[[str], object]:
    from evalregles_date.periods import PeriodReader

    return PeriodReader(**options).read


def suggest_period(values: Sequence[Any]) -> list[dict[str, str]]:
    texts = [value.strip() for value in values if isinstance(value, str) and 8 < len(value) < 60]
    # The pattern is slow to compile, and most fields hold neither two years nor an open end.
    endings = ("sent", "hui", "today", "now", "current", "cours")
    texts = [t for t in texts if t.count("19") + t.count("20") + t.lower().endswith(endings) > 1]
    texts = [t for t in texts if len(t) != 10 or t.count("-") + t.count("/") < 2]
    if 2 * len(texts) <= len(values):
        return []
    periods = [match for text in texts if (match := re.fullmatch(PERIOD, text))]
    if 2 * len(periods) <= len(values):
        return []
    days = [(int(m[n]), int(m[n + 1])) for m in periods for n in (1, 3) if m[n + 1]]
    fits = {"DMY": all(second <= 12 for _, second in days), "MDY": all(first <= 12 for first, _ in days)}
    orders = [{"order": order} for order, possible in fits.items() if possible]
    return orders if days and orders else [{}]


@hookimpl
def evalregles_normalisers() -> list[Normaliser]:
    return [
        Normaliser(
            name="date",
            summary="Dates in digits or words, with or without a time",
            build=build,
            options=OPTIONS,
            example_options={"order": "DMY"},
            equal=[("2026-10-14", "14/10/26"), ("2026-10-01", "jeudi 1er oct. 2026")],
            different=[("2026-10-14", "2014-10-26"), ("2026-05", "2026-05-01")],
            optional=optional,
            respelling=RESPELLING,
            suggest=suggest,
            libraries=["babel"],
        ),
        Normaliser(
            name="period",
            summary="Ranges of dates, with or without an end",
            build=build_period,
            options=OPTIONS,
            equal=[("janv. 2019 - mars 2021", "2019-01 à 2021-03"), ("2019 - présent", "since 2019")],
            different=[("2019 - 2021", "2021 - 2019"), ("2019 - 2021", "janv. 2019 - déc. 2021")],
            respelling=RESPELLING,
            suggest=suggest_period,
            libraries=["babel"],
        ),
    ]
