import datetime as dt
import subprocess
import sys
import tomllib
from decimal import Decimal
from itertools import pairwise, product
from random import Random

import pytest
from babel import Locale
from babel.numbers import format_compact_decimal
from pylatexenc.latexencode import unicode_to_latex
from stdnum.util import get_number_modules

import evalregles
from evalregles.hooks.registry import registry
from evalregles.testing import check_matcher
from evalregles_values import units
from support import equal, gold, one, refusal, write

STEPS = "boolean time period percent quantity country language url identifier latex".split()
PIECES = [
    *"0 1 12 2019 03 500 1,5 ٣ ² - – / : . , % $ € ~ { } ( ) \\ ^ _ ' & # @ ° M. A É m h pm mars à".split(),
    *(" ", " ", "\n", "\0", r"\'", r"\emph", r"\begin", r"\verb", r"\v", "https://", "Dr", "Jr", "Léa", "no"),
]


def built(name, **options):
    return (registry().normalisers | registry().matchers)[name].plugin.build(**options)


def jumbles(count):
    random = Random(0)
    return ["".join(random.choices(PIECES, k=random.randint(1, 7))) for _ in range(count)]


@pytest.mark.parametrize("name", [*STEPS, "number", "amount"])
def test_a_step_and_its_advice_take_any_text(name):
    plugin = registry().normalisers[name].plugin
    read = built(name, **(plugin.example_options or {}), **({} if name in STEPS else {"scales": True}))
    for text in jumbles(3000):
        assert hash(read(text)) == hash(read(text))
        assert isinstance(plugin.suggest([text]), list)


@pytest.mark.parametrize("name", ["contains", "person", "overlap"])
def test_a_matcher_is_sound(name):
    check_matcher(registry().matchers[name].plugin)


def test_matchers_take_any_text_and_person_is_symmetric():
    contains, person, texts = built("contains"), built("person"), jumbles(3000)
    for first, second in pairwise(texts):
        assert contains(first, f"{second} {first}") in (True, False)
        assert person(first, second) == person(second, first)


def test_contains_finds_no_number_inside_another():
    contains, random = built("contains"), Random(0)
    for _ in range(500):
        number, other = random.randint(100, 999), random.randint(100, 999)
        mark = random.choice(["", ".", ",", " ", "-", "/", ":", "'"])
        assert contains(str(number), f"total {number} net")
        assert not contains(str(number), f"total {number}{mark}{other} net")
        assert not contains(str(number), f"total {other}{mark}{number} net")


def test_overlap_agrees_with_counting_cells():
    overlap, random = built("overlap", minimum=0.25), Random(0)
    for _ in range(500):
        sides = [[sorted(random.sample(range(7), 2)) for _ in "xy"] for _ in "ab"]
        first, second = (set(product(range(*x), range(*y))) for x, y in sides)
        boxes = [[x[0], y[0], x[1], y[1]] for x, y in sides]
        assert overlap(*boxes) == (4 * len(first & second) >= len(first | second))


def test_each_minute_of_the_day_is_one_value():
    read, seen = built("time"), set()
    for hour, minute in product(range(24), range(60)):
        half = "AM" if hour < 12 else "p.m."
        texts = f"{hour:02}:{minute:02}:00", f"{hour}h{minute:02}", f"{hour % 12 or 12}:{minute:02} {half}"
        (result,) = set(map(read, texts))
        seen.add(result)
    assert len(seen - {None}) == 24 * 60


def test_a_period_keeps_both_its_ends():
    read, random = built("period", order="DMY"), Random(0)
    for _ in range(200):
        start, end = (dt.date(1990, 1, 1) + dt.timedelta(random.randrange(15_000)) for _ in "ab")
        layout, link = (
            random.choice(["%Y-%m-%d", "%d/%m/%Y", "%d-%m-%Y"]),
            random.choice(["-", " – ", " au "]),
        )
        assert read(f"{start:{layout}}{link}{end:{layout}}") == (start, end)


def test_a_zone_converts_as_datetime_does():
    read, random = built("date", zone="utc"), Random(0)
    for _ in range(200):
        instant = dt.datetime.fromtimestamp(random.randrange(2 * 10**9), dt.UTC)
        zone = dt.timezone(dt.timedelta(minutes=15 * random.randint(-48, 56)))
        assert read(instant.astimezone(zone).isoformat()) == (instant.date(), instant.time(), "+0000")


@pytest.mark.parametrize("locale", "en fr de es it pt nl pl ru tr id ja zh ko hi en_IN".split())
def test_scales_are_read_as_cldr_writes_them(locale):
    read = built("number", locale=locale, scales=True)
    lengths = ["short"] if locale in ("ja", "zh", "ko") else ["short", "long"]  # Babel 2.16 lacks the others
    for power, length in product(range(3, 13), lengths):
        text = format_compact_decimal(25 * 10**power, format_type=length, locale=locale, fraction_digits=1)
        assert read(text) == 25 * 10**power, text


def test_every_unit_converts_and_no_symbol_has_two_meanings():
    read, meanings = built("quantity"), {}
    for unit, symbols, words in units._prefixed_units():
        (result,) = {read(f"3 {written}") for written in (*symbols, *words)}
        assert result.unit == unit.reference
        assert all(meanings.setdefault(written, result) == result for written in (*symbols, *words))


def test_tolerance_counts_in_the_unit_of_the_result():
    assert built("quantity")("2500 g") == evalregles.Quantity(Decimal("2.5"), "kg")
    assert equal("1 kg", "1005 g", "quantity", tolerance={"absolute": 0.01})
    assert not equal("1 kg", "1 m", "quantity", tolerance={"absolute": 0.01})
    assert equal("7 %", "7,4%", "percent", tolerance={"absolute": 0.5})


@pytest.mark.parametrize(("name", "table"), [("country", "territories"), ("language", "languages")])
def test_a_name_gives_its_own_code_or_none(name, table):
    read = built(name, languages=["fr", "en", "de"])
    results = [
        (read(text), code) for own in ("fr", "en", "de") for code, text in getattr(Locale(own), table).items()
    ]
    assert all(result.code == code for result, code in results if result)
    assert sum(bool(result) for result, _ in results) > 0.85 * len(results)


def test_every_kind_of_identifier_takes_any_text():
    kinds = [m.__name__.removeprefix("stdnum.") for m in get_number_modules() if hasattr(m, "compact")]
    for kind in kinds:
        read = built("identifier", kind=kind.replace("_.", "."))
        assert all(read(text) is None or read(text).kind for text in ["", "0", 10**9, *jumbles(30)]), kind


def test_latex_gives_back_accented_letters():
    read = built("latex")
    for letter in "àâäãåçéèêëíîïñóôöõøúùûüýÿßœæčďěňřšťžőłńśźżğşÉÖŠŁ":
        assert (
            read(unicode_to_latex(f"a{letter}b", replacement_latex_protection="braces-all")) == f"a{letter}b"
        )


@pytest.mark.parametrize(
    ("step", "advice"),
    [
        ({"use": "identifier", "kind": "ibn"}, '"iban"'),
        ({"use": "identifier", "kind": "util"}, '"iban"'),
        ({"use": "identifier"}, "kind"),
        ({"use": "boolean", "languages": ["tlh"]}, "`synonyms`"),
        ({"use": "country", "languages": ["french"]}, '"fr"'),
        ({"use": "percent", "bare": "fraction"}, "ratio"),
    ],
)
def test_a_wrong_option_names_the_fix(step, advice):
    assert advice in refusal(equal, "a", "b", step)


@pytest.mark.parametrize(
    ("step", "library", "extra"), [("quantity", "pint", "quantity"), ("latex", "pylatexenc", "bibtex")]
)
def test_a_missing_extra_gives_the_command(monkeypatch, step, library, extra):
    monkeypatch.setitem(sys.modules, library, None)
    assert f"pip install 'evalregles[{extra}]'" in refusal(equal, "a", "b", step)


def drafted(values):
    path = write("gold.jsonl", gold(*({"f": value} for value in values)))
    rules = tomllib.loads(evalregles.init(path)[0].read_text("utf-8"))
    return rules["fields"]["f"]["normalise"][0]


@pytest.mark.parametrize(
    ("values", "step"),
    [
        (["oui", "non", "Oui"], "boolean"),
        (["09:30", "14h15", "7:45 PM"], "time"),
        (["2019 - 2021", "mars 2020 - présent", "01/2015 - 03/2018"], "period"),
        (["14/03/2019 - 02/05/2021", "01/02/2020 - 09/02/2020"], {"use": "period", "order": "DMY"}),
        (["5,5 %", "20 %", "10%"], "percent"),
        (["500 mg", "1 g", "2.5 ml"], "quantity"),
        (["France", "Allemagne", "Pérou"], "country"),
        (["anglais", "espagnol", "wolof"], "language"),
        (["https://example.org/a", "www.example.com"], "url"),
        (["GB82 WEST 1234 5698 7654 32", "CH9300762011623852957"], {"use": "identifier", "kind": "iban"}),
        (["978-2-07-036822-8", "9780306406157"], {"use": "identifier", "kind": "isbn"}),
        ([r"M{\"u}ller", "Smith", r"Fran\c{c}ois"], "latex"),
    ],
)
def test_init_drafts_a_step_that_fits(values, step):
    assert drafted(values) == step


ORDINARY = [
    ["Jordan", "Chad", "Georgia", "France", "Léa"],
    ["FR", "DE", "IT", "NO"],
    ["Y", "N", "O"],
    ["3G", "4G", "12L", "5M"],
    ["1234-5678", "2019-0042", "2020-1187"],
    ["3:16", "1:2", "4:30"],
    ["Node.js", "ASP.NET", "Vue.js"],
    [r"C:\users\lea", r"D:\bin", r"say \"a\""],
    ["No smoking here.", "Up 5% in France", "See www.example.org for more"],
    ["AB12CDEF34567890123", "9781234567890"],
]


@pytest.mark.parametrize("values", ORDINARY)
def test_ordinary_values_call_for_no_step(values):
    assert [name for name in STEPS if registry().normalisers[name].plugin.suggest(values)] == []


def test_a_hint_proposes_a_step():
    assert [hint.step for hint in one("Germany", "Allemagne").hints] == ['"country"']


def test_advice_loads_no_library():
    code = f"""
import sys
from evalregles.hooks.registry import registry
for step in {STEPS}:
    for values in {[*ORDINARY, ["France"], ["1 kg", "5 ml"]]}:
        registry().normalisers[step].plugin.suggest(values)
heavy = "babel", "pint", "stdnum", "pylatexenc", "evalregles_values."
print(*sorted(name for name in sys.modules if name.startswith(heavy)))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == [
        "evalregles_values.suggestions"
    ]


@pytest.mark.parametrize(
    ("first", "second", "f1"),
    [
        ("send the quote", "the quote, send", 1),
        ("send the quote", "send a quote today", 4 / 7),
        ("a a b", "a b b", 2 / 3),
        ("-5 1.5", "5 15", 0),
        ("...", "?", 0),
        ("", "a", 0),
    ],
)
def test_words_is_an_f1(first, second, f1):
    measure = registry().similarities["words"].plugin.build()
    assert measure(first, second) == measure(second, first) == pytest.approx(f1)


@pytest.mark.parametrize("size", [1, 60])
def test_words_sees_the_spaces_that_text_closes(size):
    expected = [f"Envoyer le devis n{n}" for n in range(size)]
    predicted = [f"envoyer LE contrat n{n}" for n in reversed(range(size))]
    assert one(expected, predicted, similarity="words").total.score == pytest.approx(0.75)
    assert equal(expected, predicted, similarity="words", threshold=0.75)
    assert not equal(expected, predicted, similarity="words", threshold=0.8)
