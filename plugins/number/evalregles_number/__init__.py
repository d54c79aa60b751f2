"""The step `number`: text to an exact decimal, with its grouping checked."""

import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from evalregles import Normaliser, hookimpl, plain_unicode

if TYPE_CHECKING:
    from babel import Locale

PLAIN = r"-?[0-9]+(?:\.[0-9]+)?"
# The locales that `suggest` tells apart, by the shape of their numbers.
SHAPES = {
    "en": r"-?(?:\d+|[1-9]\d{0,2}(?:,\d{3})+)(?:\.\d+)?",
    "fr": r"-?(?:\d+|[1-9]\d{0,2}(?: \d{3})+)(?:,\d+)?",
    "de": r"-?(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d+)?",
}


def load_locale(name: str) -> "Locale":
    from babel import Locale, UnknownLocaleError

    try:
        return Locale.parse(name.replace("-", "_"))
    except (ValueError, UnknownLocaleError):
        raise ValueError(f'"{name}" is not a locale. Give a code such as "fr" or "en_US"') from None


def text_reader(locale: str | None) -> Callable[[str], Decimal | None]:
    """Reads a text that has been through `plain_unicode`."""
    point, group, pattern = ".", "", PLAIN
    if locale is not None:
        data = load_locale(locale)
        symbols = data.number_symbols["latn"]
        point, group = symbols["decimal"], plain_unicode(symbols["group"])
        last, others = data.decimal_formats[None].grouping
        marks = f"[{re.escape(group)}]"
        grouped = rf"[1-9][0-9]{{0,{others - 1}}}(?:{marks}[0-9]{{{others}}})*{marks}[0-9]{{{last}}}"
        spaced = r"[1-9][0-9]{0,2}(?: [0-9]{3})+"
        decimals = rf"{re.escape(point)}[0-9]+"
        pattern = rf"[-+]?(?:(?:[0-9]+|{grouped}|{spaced})(?:{decimals})?|{decimals})"
    whole = re.compile(pattern).fullmatch
    plain = str.maketrans({point: ".", " ": None} | ({group: None} if group else {}))
    return lambda text: Decimal(text.translate(plain)) if len(text) < 4000 and whole(text) else None


def build(locale: str | None = None) -> Callable[[Any], Decimal | None]:
    read = text_reader(locale)
    return lambda value: (
        read(plain_unicode(value).strip()) if isinstance(value, str) else Decimal(repr(value))
    )


def locales_reading(texts: Sequence[str]) -> list[dict[str, str]]:
    """The options under which all these texts are numbers. French and German count once if both do."""
    fitting = [name for name, shape in SHAPES.items() if all(re.fullmatch(shape, text) for text in texts)]
    if all(re.fullmatch(PLAIN, text) for text in texts):
        # 60.000 is sixty in some countries, and sixty thousand in others.
        return [] if "de" in fitting and any("." in text for text in texts) else [{}]
    return [{"locale": name} for name in fitting if not (name == "de" and "fr" in fitting)]


def suggest(values: Sequence[Any]) -> list[dict[str, str]]:
    texts = [plain_unicode(value).strip() for value in values if isinstance(value, str)]
    numbers = [text for text in texts if re.fullmatch(r"-?\d[\d., ]{0,30}", text)]
    if 2 * (len(numbers) + len(values) - len(texts)) <= len(values):
        return []
    if not texts:
        return [{}] if bool not in map(type, values) else []
    # Codes are digits too: a leading zero is part of one, and a whole number needs no step.
    if any(re.match(r"0\d", text) for text in numbers) or not any(
        re.search("[.,]", text) for text in numbers
    ):
        return []
    return locales_reading(numbers)


@hookimpl
def evalregles_normalisers() -> list[Normaliser]:
    return [
        Normaliser(
            name="number",
            summary="Numbers as a locale writes them",
            build=build,
            options={"properties": {"locale": {"type": "string"}}, "additionalProperties": False},
            accepts=(str, int, float),
            example_options={"locale": "fr"},
            equal=[("1 234,50", 1234.5)],
            different=[("0,125", 125), ("-3,5", "3,5")],
            respelling={},
            suggest=suggest,
            libraries=["babel"],
        )
    ]
