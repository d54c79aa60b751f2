import re
import subprocess
import sys

import pytest

import evalregles
from evalregles.hooks.registry import registry
from evalregles.testing import check_normaliser
from support import DMY, cli, equal, one, predictions, process, refusal, write


@pytest.mark.parametrize("name", sorted(registry().normalisers))
def test_every_installed_step_is_sound(name):
    check_normaliser(registry().normalisers[name].plugin)


def test_the_helper_catches_an_unsound_step():
    calls = []
    impure = evalregles.Normaliser(
        "n", "", lambda: lambda value: calls.append(0) or len(calls), equal=[("a", "A")]
    )
    with pytest.raises(AssertionError, match=r"(?s)gives two results.*should be equal"):
        check_normaliser(impure)
    with pytest.raises(AssertionError, match="unknown key"):
        check_normaliser(impure, colour="red")


def phone(region):
    return {"use": "phone", "region": region}


def date(**options):
    return {"use": "date", **options}


def number(locale):
    return {"use": "number", "locale": locale}


def amount(locale, currency=None, **options):
    return {"use": "amount", "locale": locale, **({"currency": currency} if currency else {}), **options}


EQUAL = [
    ("text", "2½", "2 1/2"),
    ("text", "202.555.0143", "202-555-0143"),
    ("text", "+33 6.39.98.12.34", "+33639981234"),
    ("text", "3 - 5 ans", "3-5 ans"),
    ("text", '"7.25"', 7.25),
    ("text", "No.5", "no 5"),
    ("text", "İSTANBUL", "istanbul"),
    ("text", "ΑΘΉΝΑ", "αθηνα"),
    ("text", "0.00001", 1e-5),
    ("text", "Voir www.example.org/a.", "voir www.example.org/a"),
    *(
        ("text", first, second)
        for first, second in [
            ("Jean- Pierre", "Jean-Pierre"),
            ("Node.js/React", "Node.js / React"),
            ("ASP.NET/C#", "ASP.NET / C#"),
            ("Paris (11e)", "Paris 11e"),
            ("+33.6.11.22.33.44", "+33611223344"),
            ("+1-202-555-0143", "+1 202 555 0143"),
            ("Tél:06.11.22.33.44", "Tél 0611223344"),
            ("(555) 123-4567", "555 123 4567"),
            ("(+33) 6 39", "+33639"),
            ("COVID-19", "Covid 19"),
            ("the 1990's", "the 1990s"),
        ]
    ),
    (phone("AR"), "011 15-2345-6789", "+54 9 11 2345-6789"),
    (phone("RU"), "8 (800) 123-45-67", "+7 800 123 45 67"),
    (phone("BY"), "8 029 491-19-11", "+375 29 491-19-11"),
    (phone("FR"), "01 99 00 12 34 (poste 5)", "+33199001234 x5"),
    (date(order="YMD"), "21-JUN-18", "2018-06-21"),
    (DMY, "le 14/10/2026", "14 octobre 2026 (mercredi)"),
    (DMY, "1er/10/2026 10h30min", "1 oct '26 10:30"),
    (date(order="DMY", languages=["de"]), "Mittwoch, den 14.10.2026", "2026-10-14"),
    (DMY, "mercredi 14-10-2026", "2026-10-14"),
    (DMY, "1 er mars 2026", "1º mars 2026"),
    (DMY, "2026-10-14 09:00:00-05:00", "2026-10-14T09:00-05:00"),
    (date(languages=["pt"]), "1.º de maio de 2026", "2026-05-01"),
    (date(order="DMY", languages=["pl"]), "3 maja 2026 r.", "03.05.2026"),
    (date(order="DMY", languages=["ru"]), "9 мая 2026 года", "09.05.2026 г."),
    (date(order="DMY", languages=["de"]), "3. Mai 2026 um 9 Uhr", "2026-05-03T09:00"),
    (date(order="DMY", languages=["nl"]), "3 mei 2026 9:30 uur", "2026-05-03T09:30"),
    (amount("de", "EUR"), "€ 1.250,--", 1250),
    (amount("de", "EUR"), "-12,- €", -12),
    (amount("de_CH", "CHF"), "CHF 12.–", 12),
    (amount("en_IN", "INR"), "₹500/-", 500),
    (amount("en"), "$5 CAD", "CA$5"),
    (amount("en"), "£5 GBP", "GBP 5"),
    (amount("en", "CAD"), "$5", "5 CAD"),
    (amount("en", "USD"), "US$5", 5),
    (amount("fr", "EUR"), "+ 12,50 €", 12.5),
    (amount("fr", "EUR"), "- 0,00 €", 0),
    ("case", "5 mW", "5 MW"),
    ("punctuation", "a, b", "a b"),
    ("punctuation", "S.A.R.L.", "SARL"),
    ("punctuation", "Oct 14, 2026", "Oct 14 2026"),
    ("punctuation", "06.11.22.33.44", "0611223344"),
    ("punctuation", "(+44) 20 7946 0958", "+44 20 7946 0958"),
    ("spaces", "1 200", "1200"),
    ("spaces", "+33 6 39", "+33639"),
    ("spaces", "+1 202", "+1202"),
    ("word_order", "Martin  Léa", "Léa Martin"),
    (phone("FR"), "06\u202f39\u202f98\u202f12\u202f34", "+33639981234"),
    (phone("FR"), "01 99 00 12 34 poste 5", "+33 1 99 00 12 34 ext. 5"),
    (phone("US"), "1 (202) 555-0143", "+1 202 555 0143"),
    (phone("US"), "011 44 20 7946 0018", "+44 (0)20 7946 0018"),
    (phone("IT"), "06 6982 1234", "+39 06 6982 1234"),
    ("phone", "+33 6 39 98 12 34", "+33639981234"),
    (DMY, "21-JUN-18", "2018-06-21"),
    (DMY, "Wednesday, October 14th, 2026", "le 14 oct. 2026"),
    (DMY, "mar. 3 mars 2026", "Mar 3, 2026"),
    (DMY, "Sept 5, 2026", "20260905"),
    (DMY, "14/10/2026 à 14h30", "2026-10-14T14:30:00"),
    (DMY, "Oct 14 2026 2:30 PM", "14.10.2026 14:30"),
    (DMY, "2026-10-14T09:00Z", "2026-10-14 09:00:00+00:00"),
    (DMY, "octobre 2026", "2026-10"),
    (DMY, "01/01/69", "1969-01-01"),
    (date(order="DMY", pivot=80), "01/01/69", "2069-01-01"),
    (date(order="YMD"), "26/10/14", "2026-10-14"),
    (date(time="ignore"), "2026-10-14T23:59:00+02:00", "2026-10-14"),
    (date(languages=["de"]), "14. März 2026", "2026-03-14"),
    (date(languages=["es"]), "14 de octubre de 2026", "2026-10-14"),
    (date(formats=["%d%m%Y", "%b-%y"]), "14102026", "2026-10-14"),
    (date(formats=["%d%m%Y", "%b-%y"]), "OCT-26", "2026-10"),
    (number("de"), "1.234,50", 1234.5),
    (number("de_CH"), "1’234.50", 1234.5),
    (number("en_IN"), "12,34,567.10", 1234567.1),
    (number("fr"), "−19,99", -19.99),
    (amount("en", "USD"), "($1,200.50)", -1200.5),
    (amount("en", "USD"), "$-5", "-USD 5.00"),
    (amount("id", "IDR"), "Rp 5.000", 5000),
    (amount("en", "MYR", symbols=["RM"]), "RM9.00", "9 myr"),
    (amount("fr"), "12 euros", "12,00 €"),
    (amount("fr"), "12,50", 12.5),
    (phone("FR"), "tel:+33-1-99-00-12-34;ext=5", "01 99 00 12 34 poste 5"),
    (phone("FR"), 639981234, "06 39 98 12 34"),
    (phone("US"), 2025550143.0, "(202) 555-0143"),
    (phone("FR"), 33639981234, "06 39 98 12 34"),
    (phone("EG"), "٠١٠٠١٢٣٤٥٦٧", "+20 10 01234567"),
    (DMY, "14 juill. 2026", "2026-07-14"),
    (date(order="DMY", languages=["bg"]), "14.07.26 г.", "14 юли 2026 г."),
    (date(languages=["ru"]), "июль 2026 г.", "2026-07"),
    (date(languages=["ja"]), "2026年7月14日(火) 15:04", "2026-07-14T15:04"),
    (date(languages=["zh_CN"]), "2026年7月", "2026-07"),
    (date(languages=["ar"]), "الثلاثاء، ١٤ يوليو ٢٠٢٦", "2026-07-14"),
    (number("ar"), "-١٬٢٣٤٫٥", -1234.5),
    (number("fa"), "۱۲٫۵", "12.50"),
    (number("hi"), "१२,३४,५६७", 1234567),
    (amount("ar_EG", "EGP"), "١٬٢٣٤٫٥٠ ج.م.", 1234.5),
    (amount("en_IN", "INR"), "(₹1,234,567.50)", "-₹12,34,567.50"),
    (amount("fr_CH", "CHF"), "12.50 CHF", 12.5),
]
DIFFERENT = [
    ("text", "10.10.110.10", "10.101.10.10"),
    ("text", "14.10.26", "141026"),
    ("text", "1.5 25", "1.525"),
    ("text", "1 11/16", "111/16"),
    ("text", "500-", "500"),
    ("text", "USD-500", "USD 500"),
    ("text", "- Rp 5", "Rp 5"),
    ("text", "(Rp 5.000)", "Rp 5.000"),
    ("text", "($5)", "$5"),
    ("text", "5'11\"", "511"),
    ("text", "101₂", "1012"),
    ("text", "a != b", "a = b"),
    ("text", "R&D", "RD"),
    ("text", "й", "и"),
    ("text", "0.1000000000000000001", 0.1),
    *(
        ("text", signed, re.sub(r"[-()]", "", signed))
        for signed in [
            "(500 euros)",
            "-euros 5",
            "-US $5",
            "(5 $ CA)",
            "(1 234,56 € HT)",
            "HKD-500",
            "zł-5",
            "-S/ 500",
            "-रु 500",
            "Total: - Rp 5",
            "(-) 500",
            "500 (-)",
            "Rh(-)",
            "UTC-5",
            "my-site.fr",
            "a-b.com?x=1",
            "site.technology/a-b",
        ]
    ),
    ("text", '12"x18"', "12'x18\""),
    ("text", "48°51'N", '48°51"N'),
    ("text", "5 '", '5 "'),
    ("text", "m⁻¹", "m¹"),
    ("text", "USD.50", "USD 50"),
    (DMY, "Oct 12th-20th", "2020-10-12"),
    (DMY, "oct 12-20", "2020-10-12"),
    (date(order="DMY", time="ignore"), "14/10/2026 25:99", "2026-10-14"),
    (DMY, "Oct 12 - 20", "2020-10-12"),
    (DMY, "1º-20º oct", "2020-10-01"),
    (DMY, "14 oct 2026 9h-11", "2026-10-14T09:00-11:00"),
    (date(order="DMY", time="ignore"), "14/10/2026 09:00-10:00", "2026-10-14"),
    (amount("en", "USD"), "$5 CAD", 5),
    (amount("en", "USD"), "€5 USD", 5),
    (amount("en", "USD"), "US$5 CAD", "5 CAD"),
    (amount("de", "EUR"), "12,-5 €", 125),
    (amount("en", "CAD"), "$5", "5 USD"),
    ("punctuation", "I-II", "III"),
    ("punctuation", "A/B", "AB"),
    ("punctuation", "5 m/s", "5 ms"),
    ("spaces", "1 23", "123"),
    ("spaces", "I II", "III"),
    ("case", "é", "e"),
    ("accents", "É", "e"),
    (phone("FR"), "06 39 98 12 34 ou 06 39 98 12 35", "06 39 98 12 34"),
    (phone("BR"), "0 15 11 2345 6789", "0 21 11 2345 6789"),
    ("phone", "06 39 98 12 34", "+33 6 39 98 12 34"),
    (DMY, "lundi 14 octobre 2026", "2026-10-14"),
    (DMY, "2026-10-14T09:00", "2026-10-14"),
    (DMY, "2026-10-14T09:00+02:00", "2026-10-14T09:00"),
    (DMY, "avant le 14/10/2026", "2026-10-14"),
    (DMY, "14 octobre", "2026-10-14"),
    (DMY, "3 jui 2026", "2026-06-03"),
    (DMY, "1-2 octobre 2026", "2026-10-02"),
    (date(languages=["fr"]), "14 October 2026", "2026-10-14"),
    (number("en"), "0,125", 125),
    (number("en"), "1,23,456", 123456),
    (amount("fr", "EUR"), "12 € HT", 12),
    (amount("fr", "EUR"), "12 $", 12),
    (amount("en", "USD"), "(-5)", 5),
    (amount("en", "USD"), "Rs.5", 0.5),
    (amount("es_PE", "PEN"), "S/.50", 0.5),
    (phone("FR"), -639981234, "06 39 98 12 34"),
    (phone("FR"), 63998123.4, "06 39 98 12 34"),
    (phone("FR"), "tel:0639981234;phone-context=+32", "06 39 98 12 34"),
    (phone("FR"), "tel:+33639981234;isub=1", "tel:+33639981234;isub=2"),
    (date(languages=["zh"]), "2026年7月", "2026-07-01"),
    (date(languages=["vi"]), "tháng 12026", "2026-01"),
    (date(languages=["hr", "pl"]), "listopad 2026", "2026-10"),
    (number("ar"), "١٫٢٣٤", "١٬٢٣٤"),
    (number("ar"), "1٠5", 105),
    (number("ar_MA"), "1٬234.567", 1234567),
    (number("en_IN"), "1,23,456,789", 123456789),
]


@pytest.mark.parametrize(("step", "first", "second"), EQUAL)
def test_equal(step, first, second):
    assert equal(first, second, step)


@pytest.mark.parametrize(("step", "first", "second"), DIFFERENT)
def test_different(step, first, second):
    assert not equal(first, second, step)


@pytest.mark.parametrize(("step", "first", "second"), EQUAL + DIFFERENT)
def test_a_sound_step_raises_no_alarm(step, first, second):
    chain = [step] if step == "text" else [step, "text"]
    documents = [{"id": n, "attendu": {"f": value}} for n, value in enumerate([first, second])]
    is_lossy = step == "word_order" or "'time': 'ignore'" in str(step) or (step, first) == ("case", "5 mW")
    report = evalregles.audit(documents, rules={"fields": {"f": {"normalise": chain}}})
    assert report.passed or is_lossy


def test_synonyms_go_through_the_steps_before_them():
    groups = {"use": "synonyms", "groups": [["Oui", True, "1"], ["non", False]]}
    assert equal("OUI.", True, "text", groups) and equal(1, "oui", "text", groups)
    assert not equal(0, "non", "text", groups)
    clash = {"use": "synonyms", "groups": [["a", "b"], ["A", "c"]]}
    assert "in two groups" in refusal(equal, "a", "a", "case", clash)


def test_a_team_step_gets_only_what_it_accepts_and_none_means_not_read(install_step):
    install_step("int(value[2:]) if value.startswith('F-') else None")
    assert equal("F-75011", 75011, "team")
    assert not equal("x", "y", "team")


def test_a_result_never_passes_for_a_list(install_step):
    install_step("frozenset(value.split())")
    assert equal("a b", "b a", "team")
    assert (
        one("c b a", ["a", "b", "c"], normalise=["team"]).errors[0].expected_normalised == "{'a', 'b', 'c'}"
    )


@pytest.mark.parametrize("expression", ["1 / 0", "[value]", "exit(0)"])
def test_a_step_that_raises_stops_the_run_with_its_package(install_step, expression):
    install_step(expression)
    assert "team-steps 1.0" in refusal(equal, "a", "b", "team")
    assert one("a", "b").hints == []


def test_a_malformed_normaliser_names_its_package(install_step):
    install_step("value", "accepts=str")
    assert "team-steps" in refusal(equal, "a", "b")


def test_two_packages_cannot_claim_one_name(install_step):
    install_step("value", package="first")
    install_step("value", package="second")
    message = refusal(equal, "a", "a")
    assert "first" in message and "second" in message


def test_a_plugin_that_fails_to_import_is_named(install):
    install("import not_there")
    assert "team-steps" in one("a", "a").warnings[0]
    assert "team-steps" in refusal(equal, "a", "a", "team")


def test_similarities_and_readers_are_hooks_too(install):
    install("""
        def read(source):
            for n, line in enumerate(source.text(), 1):
                yield Record(f"line {n}", dict(pair.split("=") for pair in line.split()))

        @hookimpl
        def evalregles_similarities():
            return [Similarity("initial", "Same initial", lambda: lambda a, b: float(a[0] == b[0]))]

        @hookimpl
        def evalregles_readers():
            return [Reader("pairs", "key=value", read, [".pairs"], table=True)]
    """)
    rules = {"document": {"similarity": "initial", "threshold": 1}}
    assert (
        evalregles.evaluate(write("g.pairs", "id=d1 a=xy"), predictions({"a": "xz"}), rules).total.accuracy
        == 1
    )
    letters = [chr(97 + n) for n in range(20)]
    assert equal(letters, [letter + "z" for letter in reversed(letters)], **rules["document"])


def test_plugins_lists_package_version_options_and_examples(install_step):
    install_step("value", "equal=[('left', 'right')]")
    text = cli("plugins").stdout
    assert all(
        part in text for part in ("team-steps 1.0", '"left" and "right"', "options: region", ".parquet")
    )
    assert process("plugins", "--format", "json").stdout.startswith('[{"kind":"step"')


def test_importing_loads_no_plugin():
    code = "import sys, evalregles; print([m for m in sys.modules if m.startswith('evalregles_')])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
