import pytest

from evalregles.comparing.quantities import quantities_differ

DIFFERENT = """
    due within 30 days | due within 60 days
    due within 30 days | due within 30 weeks
    sous 3 mois | sous 3 ans
    75 µg per day | 75 mg per day
    75 mg per day | 75 mg per week
    5 mg/L | 5 mg/mL
    5 mg | 5
    5 mW | 5 MW
    100 Mb | 100 MB
    a 5 A fuse | a 5 V fuse
    500 € | 500 $
    USD 500 | CHF 500
    $3 million | $3 billion
    3 M€ | 3 k€
    at -5 °C | at 5 °C
    at 5 °C | at 5 °F
    owes -$5 | owes $5
    < 5 mm | > 5 mm
    20 m² | 20 m³
    10² cells | 102 cells
    0.5 g | 5 g
    .5 g | 5 g
    1,500 kg | 1.500 kg
    at 7 am | at 7 pm
    2026-10-04 | 2026-04-10
    2 tablets of 500 mg | 500 tablets of 2 mg
    rooms 4 and 5 | room 4
    Al2O3 | Al2S3
    5 % | 5 ‰
"""
NOT_DIFFERENT = """
    within thirty days | in 30 days
    Envoyer le devis | Transmettre le devis
    with 60 days' notice | on 60 days notice
    a 30-day trial | essai de 30 jours
    2 tablets of 500 mg | 500 MG, 2 tablets
    75 µg/day | 75 mcg per day
    Envoyer 3 devis | Transmettre les 3 nouveaux devis
    pay €500 | payer 500 euros
    pay EUR 500 | payer 500 €
    2 300,50 € dus | 2300.50 € à payer
    le 2e étage | the 2nd floor
    room 5 in the annex | room 5 of the annex
    salle 5 l'après-midi | salle 5 dans l'après-midi
    the top 10 clients | the 10 best clients
    COVID-19 test | test for covid 19
"""


def pairs(table):
    return [line.strip().split(" | ") for line in table.strip().splitlines()]


@pytest.mark.parametrize(("first", "second"), pairs(DIFFERENT))
def test_numbers_or_units_differ(first, second):
    assert quantities_differ(first, second)
    assert quantities_differ(second, first)


@pytest.mark.parametrize(("first", "second"), pairs(NOT_DIFFERENT))
def test_the_judge_may_be_asked(first, second):
    assert not quantities_differ(first, second)
