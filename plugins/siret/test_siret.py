from evalregles.testing import check_normaliser
from evalregles_siret import build, evalregles_normalisers


def test_examples_purity_and_options():
    check_normaliser(evalregles_normalisers()[0])


def test_two_establishments_are_one_company():
    read = build(level="company")
    assert read("123 456 782 00010") == read("123 456 782 00028") == read("123456782") is not None


def test_a_wrong_check_digit_is_not_read():
    assert build()("123 456 782 00011") is None
