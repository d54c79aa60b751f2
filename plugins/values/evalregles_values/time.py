"""The step `time`: a time of day, with no date."""

import datetime as dt
import re
from collections.abc import Callable
from typing import NamedTuple

from evalregles import fold

NAMED = {"noon": "12:00", "midday": "12:00", "midi": "12:00", "midnight": "0:00", "minuit": "0:00"}
HALF = r"(?: ?(?P<half>[ap])\.? ?m\.?)"
# A minus opens an offset only after seconds or "UTC": 09:00-10:00 is a range.
ZONE = r"(?: ?(?P<zone>z|(?:utc|gmt)(?:[+-]\d\d?(?::?[0-5]\d)?)?|(?:\+|(?<=:\d\d:\d\d)-)\d\d(?::?[0-5]\d)?))"
LAYOUTS = [
    re.compile(rf"(?P<hour>\d\d?){rest}{ZONE}?")
    for rest in (
        rf":(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d{{1,6}})0*)?)?(?:{HALF}| ?h| uhr)?",
        r" ?(?:h|heures?)(?: ?(?P<minute>\d\d)(?: ?(?:min|mn|m)(?: ?(?P<second>\d\d) ?s)?)?)?",
        # Without such a word, 7.45 is a number.
        rf"(?:\.(?P<minute>\d\d))?(?:{HALF}| ?uhr| ?uur)",
    )
]


class TimeOfDay(NamedTuple):
    time: dt.time
    zone: str

    def __str__(self) -> str:
        return f"{self.time}{self.zone}"


def build() -> Callable[[str], TimeOfDay | None]:
    return read


def read(text: str) -> TimeOfDay | None:
    if len(text) > 40:
        return None
    text = " ".join(fold(text).split())
    text = NAMED.get(text, text)
    match = next(filter(None, (layout.fullmatch(text) for layout in LAYOUTS)), None)
    if match is None:
        return None
    parts = match.groupdict("")
    hour, minute, second = (int(parts.get(name) or 0) for name in ("hour", "minute", "second"))
    if half := parts.get("half"):
        if not 1 <= hour <= 12:
            return None
        hour = hour % 12 + (12 if half == "p" else 0)
    if hour > 23 or minute > 59 or second > 59:
        return None
    microsecond = int(parts.get("fraction", "").ljust(6, "0"))
    return TimeOfDay(dt.time(hour, minute, second, microsecond), _offset(parts["zone"]))


def _offset(zone: str) -> str:
    if not zone:
        return ""
    digits = re.sub(r"\D", "", zone)
    number = int(digits or 0) * (100 if len(digits) <= 2 else 1)
    return f"{-number if '-' in zone else number:+05}"
