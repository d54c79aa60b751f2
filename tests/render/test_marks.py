import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalregles.render.html.differences import Side, mark
from support import one


def marked(expected, predicted, **rule):
    [error] = one(expected, predicted, **rule).errors
    sides = Side(), Side()
    mark(sides, (expected, predicted), error.normalised_rows()[0])
    texts = (side.compared or str(value) for side, value in zip(sides, (expected, predicted)))
    return [[text[start:end] for start, end in side.marks] for side, text in zip(sides, texts)]


@pytest.mark.parametrize(
    ("expected", "predicted", "marks"),
    [
        ("Émile Zola, 12 rue Haute", "EMILE-ZOLA 13 RUE HAUTE", [["2"], ["3"]]),
        ("Große Straße 5", "GROSSE STRASSE 7", [["5"], ["7"]]),
        ("DONAT GULA", "Gula", [["DONAT"], []]),
        ("Envoyer le devis signé", "Transmettre le devis signé", [["Envoyer"], ["Transmettre"]]),
        ("Flat 1, 23 High St", "flat 1 24 high st.", [["3"], ["4"]]),
        (1250, 1260, [["5"], ["6"]]),
    ],
)
def test_only_what_the_rules_find_different_is_marked(expected, predicted, marks):
    assert marked(expected, predicted) == marks


def test_a_value_that_a_step_rewrites_is_marked_as_it_was_compared():
    rule = {"normalise": [{"use": "phone", "region": "FR"}]}
    assert marked("06 39 98 26 41", "+33 6 39 98 26 14", **rule) == [["41"], ["14"]]


@given(st.text(max_size=12), st.text(max_size=12), st.sampled_from([[], ["text"], ["case"], ["word_order"]]))
def test_marks_are_in_order_and_inside_their_text(expected, predicted, steps):
    for error in one(expected, predicted, normalise=steps).errors:
        sides = Side(), Side()
        mark(sides, (expected, predicted), error.normalised_rows()[0])
        for side, text in zip(sides, (expected, predicted)):
            edges = [0, *(edge for span in side.marks for edge in span), len(side.compared or text)]
            assert edges == sorted(edges)
        assert sides[0].marks or sides[1].marks
