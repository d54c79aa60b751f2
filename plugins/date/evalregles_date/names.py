"""Month and weekday names, from Babel's CLDR data."""

from collections.abc import Iterable, Sequence

from evalregles import fold


def check_languages(languages: Sequence[str]) -> None:
    from babel import localedata

    for language in languages:
        if not localedata.exists(language.replace("-", "_")):
            raise ValueError(f'"{language}" is not a language. Give a code such as "fr" or "de"')


class Names:
    def __init__(self, languages: Sequence[str]) -> None:
        from babel import Locale

        locales = [Locale.parse(language.replace("-", "_")) for language in languages]
        forms = [
            (context, width) for context in ("format", "stand-alone") for width in ("wide", "abbreviated")
        ]
        months = [item for locale in locales for c, w in forms for item in locale.months[c][w].items()]
        days = [item for locale in locales for c, w in forms for item in locale.days[c][w].items()]
        self.months = _unambiguous(months)
        self.weekdays = _unambiguous(days)


def _unambiguous(names: Iterable[tuple[int, str]]) -> dict[str, int]:
    """Each name, and its first three or four letters, unless two numbers claim them: "jui"."""
    whole: dict[str, set[int]] = {}
    cut: dict[str, set[int]] = {}
    for number, name in names:
        word = fold(name).rstrip(".")
        whole.setdefault(word, set()).add(number)
        for length in (3, 4):
            cut.setdefault(word[:length], set()).add(number)
    return {word: min(numbers) for word, numbers in (cut | whole).items() if len(numbers) == 1}
