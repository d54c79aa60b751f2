"""The bundled steps against what CLDR and libphonenumber write themselves."""

import datetime as dt
from decimal import Decimal

import phonenumbers
import pytest
from babel import Locale, localedata
from babel.dates import format_date, format_datetime, format_skeleton
from babel.numbers import format_currency, format_decimal, get_territory_currencies
from phonenumbers import PhoneNumberFormat

import evalregles
import evalregles_amount
import evalregles_date
import evalregles_number
import evalregles_phone

LANGUAGES = (
    "am ar ar_MA ar_SY bg bn ca cs da de el en en_GB es es_MX et eu fa fi fr fr_CA he hi hr hu hy id is it "
    "ja ka kk ko lt lv mn ms my nb nl pl pt pt_PT ro ru sk sl sr sv sw ta th tr uk ur uz vi zh "
    "zh_CN zh_HK zh-TW"
).split()
LOCALES = [name for name in localedata.locale_identifiers() if name.split("_")[0] in LANGUAGES]
DAYS = [dt.date(2026, month, day) for month in range(1, 13) for day in (1, 12, 28)]
NUMBERS = [Decimal(text) for text in ("1234567.25", "-1234567.25", "1234", "1.234", "0.5")]
ARABIC_DIGITS = str.maketrans("0123456789", "٠١٢٣٤٥٦٧٨٩")


@pytest.mark.parametrize("language", LANGUAGES)
def test_dates(language):
    read, locale = evalregles_date.build(languages=[language]), language.replace("-", "_")
    for day in DAYS:
        for length in ("full", "long"):
            assert read(format_date(day, length, locale)) == day
        assert str(read(format_skeleton("yMMMM", day, locale=locale))) == f"{day:%Y-%m}"
        # Without `order`, a date in digits is not read.
        assert read(format_date(day, "medium", locale)) in (day, None)
        moment = dt.datetime.combine(day, dt.time(15, 4, 5))
        assert str(read(format_datetime(moment, "medium", locale=locale))) in (moment.isoformat(), "None")


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_weekday_that_contradicts_its_date_is_not_read(language):
    locale = Locale.parse(language.replace("-", "_"))
    text = format_date(dt.date(2026, 10, 14), "full", locale).replace("14", "15")
    assert evalregles_date.build(languages=[language])(text) is None or "E" not in str(
        locale.date_formats["full"].pattern
    )


def test_languages_together_never_misread_each_other():
    read = evalregles_date.build(languages=LANGUAGES)
    for language in LANGUAGES:
        for day in DAYS[1::3]:
            assert read(format_date(day, "long", language.replace("-", "_"))) in (day, None)


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_audit_finds_no_loss_in_a_full_date(language):
    day, locale = dt.date(2026, 10, 14), language.replace("-", "_")
    full, long = (format_date(day, length, locale) for length in ("full", "long"))
    pairs = [(full, str(day)), (str(day), full), (long, full)]
    gold = [{"id": n, "attendu": {"f": pair[0]}} for n, pair in enumerate(pairs)]
    predicted = [{"id": n, "donnees": {"f": pair[1]}} for n, pair in enumerate(pairs)]
    rules = {"fields": {"f": {"normalise": [{"use": "date", "languages": [language]}, "text"]}}}
    assert evalregles.audit(gold, predictions=predicted, rules=rules).passed


@pytest.mark.parametrize("system", ["latn", "default"])
def test_numbers(system):
    for locale in LOCALES:
        read = evalregles_number.build(locale)
        for number in NUMBERS:
            text = format_decimal(number, locale=locale, numbering_system=system)
            assert read(text) == read(text.translate(ARABIC_DIGITS)) == number, locale


@pytest.mark.parametrize("system", ["latn", "default"])
@pytest.mark.parametrize("layout", ["standard", "accounting"])
def test_amounts(layout, system):
    for locale in LOCALES:
        currency, *_ = [*get_territory_currencies(Locale.parse(locale).territory or "", DAYS[0]), "EUR"]
        read = evalregles_amount.build(locale, currency)
        for number in NUMBERS[:3]:
            options = {"format_type": layout, "numbering_system": system, "currency_digits": False}
            text = format_currency(number, currency, locale=locale, **options)
            assert read(text) == evalregles.Quantity(number, currency), (locale, text)


def examples(region):
    kinds = phonenumbers.supported_types_for_region(region)
    numbers = [phonenumbers.example_number_for_type(region, kind) for kind in kinds]
    whole = phonenumbers.ValidationResult.IS_POSSIBLE
    return [number for number in numbers if phonenumbers.is_possible_number_with_reason(number) == whole]


@pytest.mark.parametrize("extension", [None, "12"])
def test_phones(extension):
    for region in phonenumbers.SUPPORTED_REGIONS:
        read = evalregles_phone.build(region)
        for number in examples(region):
            number.extension = extension
            expected = number.country_code, phonenumbers.national_significant_number(number), extension
            for layout in (
                PhoneNumberFormat.NATIONAL,
                PhoneNumberFormat.INTERNATIONAL,
                PhoneNumberFormat.RFC3966,
            ):
                assert read(phonenumbers.format_number(number, layout)) == expected


def test_phones_as_json_numbers():
    for region in phonenumbers.SUPPORTED_REGIONS:
        read = evalregles_phone.build(region)
        for number in examples(region):
            text = phonenumbers.format_number(number, PhoneNumberFormat.E164)
            # Some digits are a number both with and without a country code: the national one wins.
            national = phonenumbers.parse(text[1:], region)
            if national == number or not phonenumbers.is_possible_number(national):
                assert read(int(text)) == read(float(text)) == read(text) is not None


def test_phones_dialled_from_abroad():
    number = phonenumbers.example_number("FR")
    for region in phonenumbers.SUPPORTED_REGIONS:
        text = phonenumbers.format_out_of_country_calling_number(number, region)
        text = text.replace("~", " ")  # the wait for a dial tone
        assert evalregles_phone.build(region)(text) == (33, str(number.national_number), None)
