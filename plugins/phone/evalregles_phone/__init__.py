"""The step `phone`: national and international forms of one number."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from evalregles import Normaliser, hookimpl, plain_unicode
from evalregles_number import ascii_digits

INTERNATIONAL = r"\+|0011|00|011|010|810"
EXTENSION = r"(?:ext(?:ension)?|extn|poste|anexo|int|x|#)"
SCHEME = r"(?:tel: ?)?"
WRITTEN = rf"(?ai){SCHEME}(\(?\+? ?\(?\d[\d ()./-]{{3,40}}?)(?:[ ,;(]*{EXTENSION}[ .:=]*(\d{{1,8}})\)?)?"
NATIONAL = r"0[1-9](?:[ .-]?\d){8,9}|\(?\d{3}\)?[ .-]\d{3}[.-]\d{4}|\d{3} \d{3} \d{4}"


class Phone(NamedTuple):
    country: int
    digits: str
    extension: str | None

    def __str__(self) -> str:
        return f"+{self.country} {self.digits}" + (f" ext. {self.extension}" if self.extension else "")


def exit_codes(region: str | None) -> str:
    """A pattern of what is dialled before a country code: the common codes, and the region's own."""
    from phonenumbers import PhoneMetadata

    metadata = PhoneMetadata.metadata_for_region(region) if region else None
    if metadata is None:
        return INTERNATIONAL
    code = metadata.preferred_international_prefix or metadata.international_prefix or ""
    # Where the region has a pattern of codes, they name carriers.
    return f"{INTERNATIONAL}|{code}" if code.isdecimal() else INTERNATIONAL


def as_text(value: str | float) -> str:
    """A JSON number is read as its digits. A decimal point or a minus is no part of a phone number."""
    if isinstance(value, str):
        return ascii_digits(plain_unicode(value).strip())
    return str(int(value)) if 0 < value < 2**53 and value == int(value) else ""


def build(region: str | None = None) -> Callable[[str | float], Phone | None]:
    import phonenumbers

    if region is not None and region not in phonenumbers.SUPPORTED_REGIONS:
        raise ValueError(f'"{region}" is not a region. Give a two-letter code in capitals, such as "FR"')
    written, exits = re.compile(WRITTEN), exit_codes(region)

    def read(value: str | float) -> Phone | None:
        match = written.fullmatch(as_text(value))
        if match is None:
            return None
        digits = re.sub(r"[^\d+]", "", match[1])
        try:
            number = phonenumbers.parse(digits, region)
        except phonenumbers.NumberParseException:
            return None
        # A carrier code would be digits dropped in silence.
        national = phonenumbers.national_significant_number(number)
        dropped = digits.removesuffix(national)
        whole = re.fullmatch(rf"(({exits})?{number.country_code})?(0|06|1|8)?", dropped)
        if not whole:  # some countries write a number in a way of their own
            usual = phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.NATIONAL)
            whole = re.fullmatch(re.sub(r"\D", "", usual), digits)
        possible = phonenumbers.is_possible_number_with_reason(number)
        if not whole or possible != phonenumbers.ValidationResult.IS_POSSIBLE:
            return None
        return Phone(number.country_code or 0, national, match[2])

    return read


def optional(region: str | None = None) -> Callable[[str], str]:
    """The region's own prefixes, a trunk zero, `tel:`, and the word before an extension."""
    import phonenumbers

    country = phonenumbers.country_code_for_region(region) if region else ""
    trunk = (phonenumbers.ndd_prefix_for_region(region, True) if region else None) or "0"
    prefixes = re.compile(rf"(?i)^{SCHEME}(({exit_codes(region)})(?={country}))?({country})?({trunk})*")

    def strip(text: str) -> str:
        digits = re.sub(r"\(0\)|(?<=\d )0 |[ ()./-]", "", re.sub(f"(?i){EXTENSION}", "x", as_text(text)))
        return prefixes.sub("", digits)

    return strip


def suggest(values: Sequence[Any]) -> list[dict[str, str]]:
    """The region comes from the numbers that name their country. With none, it is not guessed."""
    texts = [as_text(value).removeprefix("tel:") for value in values if isinstance(value, str)]
    international = [text for text in texts if re.fullmatch(r"(\+|00)[1-9][\d ().-]{9,22}", text)]
    national = [text for text in texts if re.fullmatch(NATIONAL, text)]
    if 2 * (len(international) + len(national)) <= len(values):
        return []
    if not international:
        return [{}]
    import phonenumbers

    read = build()
    phones = filter(None, (read(re.sub("^00", "+", text)) for text in international[:50]))
    countries = Counter(phone.country for phone in phones)
    regions = [phonenumbers.region_code_for_country_code(code) for code, _ in countries.most_common(3)]
    return [{"region": region} for region in regions if region in phonenumbers.SUPPORTED_REGIONS]


@hookimpl
def evalregles_normalisers() -> list[Normaliser]:
    return [
        Normaliser(
            name="phone",
            summary="Phone numbers, in national or international form",
            build=build,
            options={"properties": {"region": {"type": "string"}}, "additionalProperties": False},
            accepts=(str, int, float),
            example_options={"region": "FR"},
            equal=[("06 39 98 12 34", "+33 6 39 98 12 34"), ("+33 (0)1 99 00 12 34", "01.99.00.12.34")],
            different=[("06 39 98 12 34", "07 39 98 12 34"), ("01 99 00 12 34 poste 5", "01 99 00 12 34")],
            optional=optional,
            respelling={},
            suggest=suggest,
            libraries=["phonenumberslite"],
        )
    ]
