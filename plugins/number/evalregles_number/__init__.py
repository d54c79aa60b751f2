"""The step `number`: text to an exact decimal, with its grouping checked."""

import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from evalregles import Normaliser, hookimpl, plain_unicode

if TYPE_CHECKING:
    from babel import Locale

LONGEST = 4000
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


def ascii_digits(text: str) -> str:
    """Digits of two scripts are left as they are: between Latin digits, an Arabic zero may mean a dot."""
    if text.isascii():
        return text
    zeros = {ord(digit) - int(digit) for digit in re.findall(r"\d", text)}
    if len(zeros) != 1 or (zero := zeros.pop()) == ord("0"):
        return text
    return text.translate({zero + value: str(value) for value in range(10)})


def text_reader(locale: str | None, *, money: bool = False) -> Callable[[str], Decimal | None]:
    """Reads a text that has been through `plain_unicode`."""
    if locale is None:
        is_plain = re.compile(PLAIN).fullmatch
        return lambda text: Decimal(text) if len(text) < LONGEST and is_plain(text) else None
    data = load_locale(locale)
    # A locale may group in two ways: en_IN writes 12,34,567, and 1,234,567 in accounts.
    layouts = [data.decimal_formats[None], *(data.currency_formats[k] for k in ("standard", "accounting"))]
    groupings = sorted({layout.grouping for layout in layouts})
    notations = [_notation(point, group, groupings) for point, group in _separators(data, money)]

    def read(text: str) -> Decimal | None:
        if len(text) < LONGEST:
            text = ascii_digits(text)
            for whole, plain in notations:
                if whole.fullmatch(text):
                    return Decimal(text.translate(plain))
        return None

    return read


def _separators(data: "Locale", money: bool) -> list[tuple[str, str]]:
    """Each decimal mark with its group mark: those of Latin digits, of the locale's own digits, of money."""
    latin = data.number_symbols["latn"]
    usual = latin["decimal"], plain_unicode(latin["group"])
    pairs = [usual]
    for system in (data.default_numbering_system, *data.other_numbering_systems.values()):
        symbols = data.number_symbols.get(system, {})
        pairs.append((symbols.get("decimal", usual[0]), plain_unicode(symbols.get("group", usual[1]))))
    if money:
        group = plain_unicode(latin.get("currencyGroup", usual[1]))
        pairs.append((latin.get("currencyDecimal", usual[0]), group))
    # A mark keeps one meaning in a locale.
    return [
        (point, group) for point, group in dict.fromkeys(pairs) if point != usual[1] and group != usual[0]
    ]


def _notation(
    point: str, group: str, groupings: Sequence[tuple[int, int]]
) -> tuple[re.Pattern[str], dict[int, str | None]]:
    """The pattern of a number, and the table that makes it plain."""
    mark = re.escape(group)
    grouped = "|".join(
        rf"[1-9][0-9]{{0,{others - 1}}}(?:{mark}[0-9]{{{others}}})*{mark}[0-9]{{{last}}}"
        for last, others in groupings
    )
    spaced = r"[1-9][0-9]{0,2}(?: [0-9]{3})+"
    decimals = rf"{re.escape(point)}[0-9]+"
    pattern = rf"[-+]?(?:(?:[0-9]+|{grouped}|{spaced})(?:{decimals})?|{decimals})"
    return re.compile(pattern), str.maketrans({point: ".", " ": None, group: None})


def shifted(number: Decimal, places: int) -> Decimal:
    """The number times a power of ten. `Decimal.scaleb` would round a long one."""
    sign, digits, exponent = number.as_tuple()
    return Decimal((sign, digits, int(exponent) + places))


def _scaled_reader(locale: str | None) -> Callable[[str], Decimal | None]:
    from evalregles_number.scales import scale_reader

    read_number, read_scale = text_reader(locale), scale_reader(locale)

    def read(text: str) -> Decimal | None:
        match = re.fullmatch(r"(.*\d)(\D+)", text) if len(text) <= 100 else None
        if match is None:
            return read_number(text)
        number, power = read_number(match[1]), read_scale(match[2])
        return None if number is None or power is None else shifted(number, power)

    return read


def build(locale: str | None = None, scales: bool = False) -> Callable[[Any], Decimal | None]:
    read = _scaled_reader(locale) if scales else text_reader(locale)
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
    are_codes = any(re.match(r"0\d", text) for text in numbers)
    have_marks = any(re.search("[.,]", text) for text in numbers)
    return locales_reading(numbers) if have_marks and not are_codes else []


@hookimpl
def evalregles_normalisers() -> list[Normaliser]:
    return [
        Normaliser(
            name="number",
            summary="Numbers as a locale writes them",
            build=build,
            options={
                "properties": {"locale": {"type": "string"}, "scales": {"type": "boolean"}},
                "additionalProperties": False,
            },
            accepts=(str, int, float),
            example_options={"locale": "fr"},
            equal=[("1 234,50", 1234.5)],
            different=[("0,125", 125), ("-3,5", "3,5")],
            respelling={},
            suggest=suggest,
            libraries=["babel"],
        )
    ]
