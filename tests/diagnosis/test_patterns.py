import pytest

from support import one, score


@pytest.mark.parametrize(
    ("expected", "predicted", "summary"),
    [
        ("03/04/2026", "04/03/2026", "day and month swapped"),
        ("Fontanel", "Fontanal", "one character off"),
        ("Atelier Rivesud", "Rivesud", "part of the expected text"),
        ("2026-10-14", "14/10/2026", "a date in another layout: a `date` step needs its `order`"),
        (
            1234.5,
            "1 234,50 €",
            "the same digits with other marks: a `number` or `amount` step needs its `locale`",
        ),
        (["a", "b"], ["a"], "items dropped"),
        ([{"n": 1}], [{"n": 1}, {"n": 2}], "items added"),
    ],
)
def test_patterns(expected, predicted, summary):
    assert [pattern.summary for pattern in one(expected, predicted).patterns] == [summary]


def test_repeated_pairs_and_values_in_another_field():
    report = score([{"first": "Léa", "last": "Martin"}] * 2, [{"first": None, "last": "Léa"}] * 2)
    found = {(p.field, p.summary, p.count) for p in report.patterns}
    assert found >= {
        ("last", 'mixed up with "first"', 2),
        ("first", 'mixed up with "last"', 2),
        ("last", "the same confusion", 2),
    }


def test_patterns_count_values():
    rows = [{"n": n, "name": f"Supplier number {n} " + "x" * 400} for n in range(68)]
    report = one(rows, [row | {"name": "The " + row["name"]} for row in rows])
    assert [(p.path, p.summary, p.count) for p in report.patterns] == [
        ("f.name", "the expected text, and more", 68)
    ]


def test_a_matcher_changes_no_pattern():
    expected = [{"a": f"left {letter * 3}"} for letter in "abcdefgh"] + [{"a": "Paris"}, {"a": "PARIS"}]
    predicted = [{"a": f"{letter * 5} right"} for letter in "stuvwxyz"] + [{"a": "Lyon"}] * 2
    patterns = score(expected, predicted, {"fields": {"a": {"accept": ["contains"]}}}).patterns
    assert [(pattern.summary, pattern.count) for pattern in patterns] == [("the same confusion", 2)]


def test_a_blank_is_the_last_example():
    [dropped] = [p for p in one(["", "a", "b"], ["b"]).patterns if p.kind == "items_dropped"]
    assert [example.expected for example in dropped.examples] == ["a", ""]
