"""Reads a whole text as a range of dates, or not at all."""

import datetime as dt
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from evalregles_date.names import plain
from evalregles_date.reader import DateReader, Moment, Month, month_of

OPENING = re.compile(r"^(?:from|du|de|vom|von|van|del|desde|dal) |^d'")
BETWEEN = re.compile(r"(?:between|entre|zwischen) (.+) (?:and|et|und|y) (.+)")
SINCE = re.compile(r"(?:since|depuis|seit) (.+)")
LINK = re.compile(
    r" ?(?:->|--?|[/~→]) ?| (?:to|until|till|through|thru|a|au|jusqu'(?:a|au|en)|bis|bis zum|al|hasta|tot) "
)
OPEN_ENDS = {
    *"present now today current currently ongoing date aujourd'hui actuel actuellement maintenant".split(),
    *"heute actualidad presente oggi heden".split(),
    *("the present", "en cours", "ce jour", "a ce jour", "a present"),
}
OPEN = "present"

End = int | Month | dt.date | Moment | str


class Period(NamedTuple):
    start: End
    end: End

    def __str__(self) -> str:
        return f"{self.start}/{self.end}"


class PeriodReader:
    def __init__(self, precision: str = "day", **options: Any) -> None:
        self.dates, self.keeps_day = DateReader(**options), precision == "day"

    def read(self, text: str) -> Period | None:
        if len(text) > 150 or self.dates.read(text):
            return None
        # A dash may also be part of a date, so every cut is tried.
        periods = set(self._readings(plain(text)))
        if len(periods) != 1:
            return None
        period = periods.pop()
        if self.keeps_day:
            return period
        return Period(*(end if isinstance(end, int | str) else month_of(end) for end in period))

    def _readings(self, text: str) -> Iterator[Period]:
        if (match := SINCE.fullmatch(text)) and (start := self._end(match[1])):
            yield Period(start, OPEN)
        if match := BETWEEN.fullmatch(text):
            text = f"{match[1]} to {match[2]}"
        text = OPENING.sub("", text)
        for link in LINK.finditer(text):
            first, last = text[: link.start()], text[link.end() :]
            start, end = self._end(first), OPEN if last in OPEN_ENDS else self._end(last)
            # Digits and bare marks, as in 2019-03-2021, could be cut in several ways.
            is_clear = " " in link[0] or type(start) is type(end) or end == OPEN
            if start and end and is_clear:
                yield Period(start, end)
            elif not start:
                yield from self._with_shared_parts(first, last)

    def _with_shared_parts(self, first: str, last: str) -> Iterator[Period]:
        """The year, or the month too, written once: "2 au 9 mars 2025", "March 2-9, 2025"."""
        words = last.split()
        if len(words) < 2 or not re.fullmatch(r"\d{4}", words[-1]):
            return
        pairs = [(" ".join([first, *words[n:]]), last) for n in range(1, len(words))]
        if month := re.fullmatch(r"([^\W\d]+\.?) \d\d?\w{0,2}", first):
            pairs.append((f"{first} {words[-1]}", f"{month[1]} {last}"))
        for pair in pairs:
            start, end = map(self.dates.read, pair)
            are_days = isinstance(start, dt.date) and isinstance(end, dt.date)
            are_months = isinstance(start, Month) and isinstance(end, Month) and not re.search(r"\d", first)
            # In "nov. - mars 2021", the start is in another year.
            if start and end and (are_days or are_months) and str(start) < str(end):
                yield Period(start, end)

    def _end(self, text: str) -> End | None:
        return int(text) if re.fullmatch(r"[12]\d{3}", text) else self.dates.read(text)
