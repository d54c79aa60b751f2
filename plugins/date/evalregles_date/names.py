"""Month and weekday names, from Babel's CLDR data."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from evalregles import fold

if TYPE_CHECKING:
    from babel import Locale


def plain(text: str) -> str:
    return " ".join(fold(text).replace("،", ",").split())


def load_locales(languages: Sequence[str]) -> list["Locale"]:
    from babel import Locale, UnknownLocaleError

    locales = []
    for language in languages:
        try:
            locales.append(Locale.parse(language.replace("-", "_")))
        except (ValueError, UnknownLocaleError):
            raise ValueError(f'"{language}" is not a language. Give a code such as "fr" or "de"') from None
    return locales


class Names:
    """The number of each month and weekday, by its name in any of these languages."""

    def __init__(self, languages: Sequence[str]) -> None:
        locales = load_locales(languages)
        forms = [
            (context, width) for context in ("format", "stand-alone") for width in ("wide", "abbreviated")
        ]
        months = [item for locale in locales for c, w in forms for item in locale.months[c][w].items()]
        days = [item for locale in locales for c, w in forms for item in locale.days[c][w].items()]
        self.months = _unambiguous(months)
        self.weekdays = _unambiguous(days)


def _unambiguous(names: Iterable[tuple[int, str]]) -> dict[str, int]:
    """Each name, and its first three to five letters, unless two numbers claim them: "jui"."""
    whole: dict[str, set[int]] = {}
    cut: dict[str, set[int]] = {}
    for number, name in names:
        word = plain(name).rstrip(".")
        whole.setdefault(word, set()).add(number)
        for length in (3, 4, 5):
            cut.setdefault(word[:length], set()).add(number)
    return {word: min(numbers) for word, numbers in (cut | whole).items() if len(numbers) == 1}
