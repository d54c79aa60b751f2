"""Reads a whole text as a date, or not at all. It never looks at the clock or the machine's locale."""

import datetime as dt
import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from evalregles import fold
from evalregles_date.layouts import layout_patterns
from evalregles_date.names import Names, load_locales, plain

DEFAULT_LANGUAGES = ("fr", "en")
ANY_DAY = dt.date(2000, 1, 15)
TIME = re.compile(
    r"(?:(?<=\d)t|,? (?:a |at |um |- )?)(?P<H>\d\d?)"
    r"(?:(?::| ?h ?)(?P<M>\d\d)(?::(?P<S>\d\d)(?:[.,](?P<f>\d{1,9}))?| ?min)?| ?h|(?= ?(?:[ap]\.?m|uhr)))"
    r"(?: ?(?P<p>[ap])\.?m\.?| ?(?:uhr|uur))?(?: ?(?P<z>z|utc|gmt|[+-]\d\d(?::?\d\d)?))?$"
)
DIGITS = re.compile(r"(\d{1,4}) ?([-/. ]) ?(\d\d?) ?\2 ?(\d{1,4})\.?")
YEAR_AND_MONTH = re.compile(r"(?P<y>\d{4})[-/](?P<m>\d\d?)|(?P<M>\d\d?)[-/](?P<Y>\d{4})")
COMPACT = re.compile(r"(\d{4})(?:(\d\d)(\d\d)|[年년] ?(\d\d?)[月월] ?(\d\d?)[日일])")
ORDINAL = r"(?:(?:er|st|nd|rd|th)\b|\.?(?:o\b|°))"  # `fold` spells º as o
YEAR_WORD = r"(?<=[\d.]\d\d) ?(?:г|года?|р|року|r|roku)\b\.?"
FILLERS = rf"\b(?:le|the|of|de|del|den)\b|(?<=\d){ORDINAL}|(?<=\b1) er\b|{YEAR_WORD}"
OPENING = re.compile(r"^(?:le|the|den) |(?<=^1)er(?=[-/.]\d)")
# "Oct 12-20" and "12th-20th" are days, not a day and a year.
RANGE = rf"[^\W\d]\.? \d\d?{ORDINAL}? ?- ?\d\d?(?!\d| ?- ?\d)|\d{ORDINAL}.*\d{ORDINAL}"
DIRECTIVES = {
    **dict.fromkeys("dmHIMS", r"\d\d?"),
    **dict.fromkeys("bBaA", r"[^\W\d]+\.?"),
    "Y": r"\d{4}",
    "y": r"\d\d",
    "j": r"\d{1,3}",
    "f": r"\d{1,9}",
    "p": "[ap]m",
    "z": r"z|[+-]\d\d:?\d\d",
}


class Month(NamedTuple):
    year: int
    month: int

    def __str__(self) -> str:
        return f"{self.year:04}-{self.month:02}"


class Moment(NamedTuple):
    """Not a datetime, which would equal the same instant on another day in another zone."""

    day: dt.date
    time: dt.time
    zone: str

    def __str__(self) -> str:
        return f"{self.day}T{self.time}{self.zone}"


class DateReader:
    def __init__(
        self,
        order: str | None = None,
        languages: Sequence[str] = DEFAULT_LANGUAGES,
        formats: Sequence[str] = (),
        time: str = "keep",
        pivot: int = 69,
        zone: str = "keep",
        precision: str = "day",
    ) -> None:
        if not set(languages) <= set(DEFAULT_LANGUAGES):
            load_locales(languages)
        self.order, self.languages, self.pivot = order, languages, pivot
        self.keeps_time, self.keeps_zone, self.keeps_day = time == "keep", zone == "keep", precision == "day"
        self.formats = [_pattern_of(layout) for layout in formats]

    @cached_property
    def names(self) -> Names:
        return Names(self.languages)

    @cached_property
    def layouts(self) -> list[re.Pattern[str]]:
        return layout_patterns(self.languages)

    def read(self, text: str) -> dt.date | Month | Moment | None:
        date = self._read(text)
        return date if date is None or self.keeps_day else month_of(date)

    def _read(self, text: str) -> dt.date | Month | Moment | None:
        if len(text) > 100:
            return None
        text = plain(text)
        try:
            for pattern in self.formats:
                if (match := pattern.fullmatch(text)) and (date := self._formatted(match.groupdict())):
                    return date
            clock = TIME.search(text)
            if clock and _may_be_range(clock):
                return None
            text = text[: clock.start()] if clock else text
            day = self._day(text) or self._day_in_layout(text)
            return self._at(day, clock.groupdict()) if clock else day
        except (ValueError, OverflowError):  # 31 February, 25 o'clock
            return None

    def essentials(self, text: str) -> str:
        """The text without what may be left out: weekday, small words, "am", and a time that is ignored."""
        text = plain(text)
        if clock := TIME.search(text):
            kept = self._at(ANY_DAY, clock.groupdict()) if self.read(text) else clock[0]
            text = text[: clock.start()] + (f" {kept}" if self.keeps_time else "")
        elif self.formats and not self.keeps_time:
            for pattern in self.formats:
                if match := pattern.fullmatch(text):
                    return " ".join(v for k, v in match.groupdict().items() if k in "YymbBdj")
        words = re.findall(r"\d+|[^\W\d]+", re.sub(FILLERS, " ", text))
        if all(map(str.isdecimal, words)):
            return "/".join(words)
        if self._opens_with_weekday(words):
            words = words[1:]
        elif len(words) > 3 and words[-1] in self.names.weekdays:
            words = words[:-1]
        names = [f"m{self.names.months.get(word, word)}" for word in words if not word.isdecimal()]
        return "/".join([*filter(str.isdecimal, words), *names])

    def _day(self, text: str) -> dt.date | Month | None:
        text = re.sub(f"{YEAR_WORD}$", "", OPENING.sub("", text))
        if match := DIGITS.fullmatch(text):
            first, _, second, last = match.groups()
            order = "YMD" if len(first) == 4 else self.order
            parts = dict(zip(order or "", (first, second, last)))
            return self._date(parts["Y"], int(parts["M"]), parts["D"]) if parts else None
        if match := YEAR_AND_MONTH.fullmatch(text):
            return _month(int(match["y"] or match["Y"]), int(match["m"] or match["M"]))
        if match := COMPACT.fullmatch(text):
            year, month, day = filter(None, match.groups())
            return self._date(year, int(month), day)
        return self._day_in_words(text) if re.search(r"[^\W\d]{2}", text) else None

    def _day_in_layout(self, text: str) -> dt.date | Month | Moment | None:
        days = {self._formatted(match.groupdict()) for match in self._layout_matches(text)}
        return days.pop() if len(days) == 1 else None

    def _layout_matches(self, text: str) -> list[re.Match[str]]:
        if not (re.search(r"\d{4}", text) and re.search(r"[^\W\d]", text)):
            return []
        return [match for layout in self.layouts if (match := layout.fullmatch(text))]

    def _day_in_words(self, text: str) -> dt.date | Month | None:
        if re.search(RANGE, text):
            return None
        if last := re.fullmatch(r"(.*\d),? \(?([^\W\d]+)\.?\)?", text):
            text = f"{last[2]} {last[1]}" if last[2] in self.names.weekdays else text
        text = re.sub(FILLERS, " ", text).replace(" '", " ").strip()
        if not re.fullmatch(r"\w[\w ,./-]*", text):
            return None
        words = re.findall(r"\d+|[^\W\d]+", text)
        if self._opens_with_weekday(words):
            day = self._day(text[len(words[0]) :].lstrip(" ,."))
            # A weekday that contradicts the date makes the text ambiguous.
            return (
                day if isinstance(day, dt.date) and day.weekday() == self.names.weekdays[words[0]] else None
            )
        named = [index for index, word in enumerate(words) if not word.isdecimal()]
        if len(named) != 1 or (month := self.names.months.get(words[named[0]])) is None:
            return None
        numbers = [word for word in words if word.isdecimal()]
        if len(numbers) == 1 and len(numbers[0]) == 4:
            return Month(int(numbers[0]), month)
        if len(numbers) != 2 or named == [2]:
            return None
        year, day_of_month = numbers if len(numbers[0]) == 4 else reversed(numbers)
        return self._date(year, month, day_of_month)

    def _opens_with_weekday(self, words: list[str]) -> bool:
        # "mar" is a Tuesday in French and a month in English: it is a weekday only before a whole date.
        return len(words) > 3 and words[0] in self.names.weekdays

    def _date(self, year: str, month: int, day: str) -> dt.date | None:
        if len(year) not in (2, 4) or len(day) > 2:
            return None
        return dt.date(self._year(year), month, int(day))

    def _year(self, digits: str) -> int:
        year = int(digits)
        return year if len(digits) == 4 else year + (1900 if year >= self.pivot else 2000)

    def _at(
        self, day: dt.date | Month | Moment | None, clock: dict[str, str | None]
    ) -> dt.date | Moment | None:
        if not isinstance(day, dt.date):
            return None
        hour = int(clock.get("H") or clock.get("I") or 0)
        if half := clock.get("p"):
            if not 1 <= hour <= 12:
                return None
            hour = hour % 12 + (12 if half[0] == "p" else 0)
        fraction = (clock.get("f") or "").rstrip("0") if self.keeps_time else ""
        if len(fraction) > 6:
            return None
        time = dt.time(hour, int(clock.get("M") or 0), int(clock.get("S") or 0), int(fraction.ljust(6, "0")))
        if zone := clock.get("z") or "":
            zone = "+0000" if zone.isalpha() else zone.replace(":", "").ljust(5, "0")
        moment = Moment(day, time, zone)
        if zone and not self.keeps_zone:
            moment = _in_utc(moment)
        return moment if self.keeps_time else moment.day

    def _formatted(self, parts: dict[str, str | None]) -> dt.date | Month | Moment | None:
        year = self._year(parts.get("Y") or parts.get("y") or "")
        name = parts.get("b") or parts.get("B")
        month = self.names.months.get(name.rstrip("."), 0) if name else int(parts.get("m") or 0)
        try:
            if ordinal := parts.get("j"):
                day = dt.date(year, 1, 1) + dt.timedelta(int(ordinal) - 1)
            elif day_of_month := parts.get("d"):
                day = dt.date(year, month, int(day_of_month))
            else:
                return _month(year, month)
        except ValueError:
            return None
        weekday = parts.get("a") or parts.get("A")
        if day.year != year or (weekday and self.names.weekdays.get(weekday.rstrip(".")) != day.weekday()):
            return None
        return self._at(day, parts) if parts.get("H") or parts.get("I") else day


def month_of(date: dt.date | Month | Moment) -> Month:
    day = date.day if isinstance(date, Moment) else date
    return Month(day.year, day.month)


def _in_utc(moment: Moment) -> Moment:
    offset = dt.time(int(moment.zone[1:3]), int(moment.zone[3:]))  # refuses +25:00 and +01:75
    ahead = dt.timedelta(hours=offset.hour, minutes=offset.minute) * (-1 if moment.zone[0] == "-" else 1)
    instant = dt.datetime.combine(moment.day, moment.time) - ahead
    return Moment(instant.date(), instant.time(), "+0000")


def _may_be_range(clock: re.Match[str]) -> bool:
    """09:00-10:00 is two times. A minus opens an offset only after seconds, or in the ISO form with T."""
    return (clock["z"] or "").startswith("-") and not (clock["S"] or clock[0].startswith("t"))


def _month(year: int, month: int) -> Month | None:
    return Month(year, month) if 1 <= month <= 12 else None


def _pattern_of(layout: str) -> re.Pattern[str]:
    """`strptime` itself would take names from the machine's locale, and make up a missing day."""
    pieces = re.split("%(.)", layout)
    used = [letter for letter in pieces[1::2] if letter != "%"]
    if unknown := [letter for letter in used if letter not in DIRECTIVES or used.count(letter) > 1]:
        raise ValueError(f'"{layout}": %{unknown[0]} is repeated, or not one of %{" %".join(DIRECTIVES)}')
    if not (set(used) & set("Yy") and set(used) & set("mbBj")):
        raise ValueError(f'"{layout}" needs a year and a month')
    pieces[::2] = [re.escape(re.sub(r"\s+", " ", fold(piece).replace("،", ","))) for piece in pieces[::2]]
    pieces[1::2] = ["%" if d == "%" else f"(?P<{d}>{DIRECTIVES[d]})" for d in pieces[1::2]]
    return re.compile("".join(pieces))
