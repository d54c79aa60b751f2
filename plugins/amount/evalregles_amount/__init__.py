"""The step `amount`: a number and its currency."""

import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any

from evalregles import Normaliser, Quantity, hookimpl, plain_unicode
from evalregles_number import ascii_digits, load_locale, locales_reading, shifted, text_reader

# A dot after a letter, a slash or an Indic vowel sign ends the currency: Rs.5, S/.5.
NUMBER = r"(?:(?<![^\W\d]|[/\u0900-\u0dff])[.,٫])?\d(?:[\d.,'٫٬،⹁ ]*\d)?"
# A sign, a currency, a sign, the number, a sign, a currency, a sign: the reader checks which are there.
PARTS = rf"([-+]?) ?(?P<before>[^\d+-]*?) ?([-+]?) ?(?P<number>{NUMBER})(-?) ?(?P<after>[^\d+-]*?)(-?)"
# In 12,- and 500/-, the dash says that there are no cents.
NO_CENTS = r"(?<=\d)[.,/]--?(?![\d-])"

OPTIONS = {
    "properties": {
        "locale": {"type": "string"},
        "currency": {"type": "string", "pattern": "^[A-Z]{3}$", "examples": ["EUR"]},
        "symbols": {"type": "array", "items": {"type": "string", "minLength": 1}},
        "scales": {"type": "boolean"},
    },
    "dependentRequired": {"symbols": ["currency"]},
    "additionalProperties": False,
}


def currency_spellings(locale: str | None, currency: str | None, symbols: Sequence[str]) -> dict[str, str]:
    """Each way to write a currency, in lower case, with its ISO code."""
    data = load_locale(locale or "en")
    codes = {*data.currencies, *load_locale("en").currencies}  # a locale may name only a few
    if currency is not None and currency not in codes:
        raise ValueError(f'"{currency}" is not an ISO 4217 currency code')
    # A sign that the locale gives to no currency, such as "$" in French, equals only itself.
    known = {sign: sign for sign in "$£¥€"}
    known |= {sign: code for code, sign in data.currency_symbols.items() if not sign.isalpha()}
    known |= {str(code): str(code) for code in codes}
    known |= {"euro": "EUR", "euros": "EUR", "US$": "USD"}
    if currency is not None:
        # A Canadian writes "$" for CA$.
        symbol = data.currency_symbols.get(currency, currency)
        known |= dict.fromkeys([symbol, *(sign for sign in "$£¥" if sign in symbol), *symbols], currency)
    return {plain_unicode(written).casefold(): code for written, code in known.items()}


def usual_symbol(code: str) -> str:
    return str(load_locale("en").currency_symbols.get(code, ""))


def scale_splitter(locale: str | None, known: dict[str, str]) -> Callable[[str, bool], tuple[int, str]]:
    """Parts what follows a number into a power of ten and a currency: "M€", "millions d'euros"."""
    from evalregles_number.scales import scale_reader

    of_number, of_money = scale_reader(locale), scale_reader(locale, money=True)

    def split(suffix: str, has_currency: bool) -> tuple[int, str]:
        if suffix.casefold() not in known:  # the M of MAD is no million
            for cut in range(len(suffix), 0, -1):
                unit = re.sub(r"^ (?:de |d'|of )", "", suffix[cut:]).strip()
                power = (of_money if unit or has_currency else of_number)(suffix[:cut].rstrip())
                if power and (not unit or unit.casefold() in known):
                    return power, unit
        return 0, suffix

    return split


def build(
    locale: str | None = None, currency: str | None = None, symbols: Sequence[str] = (), scales: bool = False
) -> Callable[[Any], Quantity | Decimal | None]:
    read_number = text_reader(locale, money=True)
    known, parts = currency_spellings(locale, currency, symbols), re.compile(PARTS)
    split_scale = scale_splitter(locale, known) if scales else None

    def currency_of(written: list[str]) -> str | None:
        """One written on both sides must agree, or be a sign and a code that uses it: $5 CAD."""
        codes = {known.get(unit) for unit in written}
        if len(codes) == 1:
            return codes.pop()
        sign, code = sorted(written, key=len)
        is_code = known.get(code) == code.upper()
        return code.upper() if is_code and sign in "$£¥" and sign in usual_symbol(code.upper()) else None

    def read(value: Any) -> Quantity | Decimal | None:
        if not isinstance(value, str):
            return Quantity(Decimal(repr(value)), currency) if currency else Decimal(repr(value))
        text = re.sub(NO_CENTS, "", plain_unicode(value).strip()[:101])
        text, bracketed = re.subn(r"^([^\d()]*)\(([^()]*)\)([^\d()]*)$", r"\1\2\3", text)
        match = parts.fullmatch(text) if len(value) <= 100 else None
        if match is None:
            return None
        signs = match[1] + match[3] + match[5] + match[7] + "-" * bracketed
        before, after = match["before"], match["after"]
        power, after = split_scale(after.strip(), bool(before)) if split_scale else (0, after)
        written = [unit.strip().casefold() for unit in (before, after) if unit.strip()]
        number = read_number(match["number"])
        if number is None or len(signs) > 1:
            return None
        number = shifted(number, power) if power else number
        number = number.copy_negate() if signs == "-" else number
        if not written:
            return Quantity(number, currency) if currency else number
        unit = currency_of(written)
        return Quantity(number, unit) if unit else None

    return read


def optional(
    locale: str | None = None, currency: str | None = None, symbols: Sequence[str] = (), scales: bool = False
) -> Callable[[str], str]:
    """The declared currency, which a bare number is in, and the second mention of any other."""
    spellings = [
        written for written, code in currency_spellings(locale, currency, symbols).items() if code == currency
    ]
    pattern = re.compile("|".join(map(re.escape, sorted(spellings, key=len, reverse=True))))
    read = build(locale, currency, symbols, scales)

    def essentials(text: str) -> str:
        rest = pattern.sub("", re.sub(NO_CENTS, "", ascii_digits(plain_unicode(text))).casefold())
        amount = read(text)
        if isinstance(amount, Quantity) and amount.unit != currency:
            return re.sub(r"[^\d.,'٫٬()+-]", "", rest) + f" {amount.unit}"
        return rest

    return essentials


def suggest(values: Sequence[Any]) -> list[dict[str, str]]:
    texts = [plain_unicode(value).strip() for value in values if isinstance(value, str) and len(value) <= 100]
    signs = {"€": "EUR", "£": "GBP", "$": "", "EUR": "EUR", "USD": "USD", "GBP": "GBP", "CHF": "CHF"}
    marked = any(sign in text for text in texts for sign in signs)
    matches = [match for text in texts if (match := re.fullmatch(PARTS, text))] if marked else []
    parts = [(match["number"], match["before"] + match["after"]) for match in matches]
    amounts = [(number, sign) for number, sign in parts if sign in (*signs, "")]
    if not amounts or 2 * (len(amounts) + sum(not isinstance(v, str) for v in values)) <= len(values):
        return []
    currencies = {signs[sign] for _, sign in amounts if sign}
    declared = {"currency": min(currencies)} if len(currencies) == 1 and all(currencies) else {}
    return [options | declared for options in locales_reading([number for number, _ in amounts])]


@hookimpl
def evalregles_normalisers() -> list[Normaliser]:
    return [
        Normaliser(
            name="amount",
            summary="Amounts of money, with their currency",
            build=build,
            options=OPTIONS,
            accepts=(str, int, float),
            example_options={"locale": "fr", "currency": "EUR"},
            equal=[("12,50 €", 12.5), ("1 200 EUR", "1200,00 €")],
            different=[("-12,50 €", "12,50 €"), ("10 €", "10 $")],
            optional=optional,
            respelling={},
            suggest=suggest,
            libraries=["babel"],
        )
    ]
