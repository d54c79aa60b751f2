"""Scoring a column at once must give what comparing each value on its own does."""

import random

import pytest

import evalregles
from evalregles.comparing.columns import counting
from evalregles.comparing.ruleset import Ruleset
from evalregles.inputs.joining import join
from evalregles.rules.resolve import load_rules
from evalregles.scoring import field, system
from evalregles.scoring.columns import FieldColumn
from evalregles.scoring.system import Keep
from support import gold, predictions

SCALARS = [
    *[
        "Vis",
        "vis ",
        "Visse",
        "Écrou",
        "ecrous",
        "Boulon M5",
        "boulon m6",
        "5 MW",
        "5 mW",
        "a, b",
        "N/A",
        "1",
    ],
    *["", " ", "\u200b", None, True, False, 0, 1, 1.0, 2.5, "Винт", "ВИНТЫ"],
]
RULES = [
    {},
    {"mode": "ordered"},
    {"mode": "exact"},
    {"nulls": ["N/A", "", []]},
    {"nulls": [0], "mode": "ordered"},
    {"normalise": []},
    {"normalise": ["number", "case"]},
    {"extra": "error"},
    {"rows": "set"},
    {"normalise": [{"use": "synonyms", "groups": [["Vis", ""], [1, "Visse"]]}]},
    {"fields": {"tags": {"split": ",", "as_list": True}, "rows": {"fields": {"b": {"ignore": True}}}}},
    {"fields": {"stock": {"map": True}, "rows": {"pair_by": ["a"]}, "client": {"keys": ["a", "tags"]}}},
    {"fields": {"stock": {"map": True, "nulls": [""]}, "rows": {"fields": {"a": {"split": ","}}}}},
]


def documents(draw):
    def scalar():
        return draw.choice(SCALARS[:7] if draw.random() < 0.6 else SCALARS)

    def some(make):
        return [make() for _ in range(draw.choice([0, 1, 2, 3, 3, 4, 6, 12 * (draw.random() < 0.2)]))]

    def row():
        return {key: scalar() for key in draw.sample("abc", draw.choice([1, 2, 3, 3]))}

    def document():
        return {
            "name": scalar(),
            "tags": some(scalar),
            "rows": some(row),
            "client": row() | {"tags": some(scalar), "address": row()},
            "stock": {key: scalar() for key in draw.sample(["Vis", "VIS", "Écrou", "1", "x-1"], 2)},
            "nested": some(lambda: {"a": scalar(), "tags": some(scalar)[:4], "place": row()})[:4],
            "deep": some(lambda: {"a": scalar(), "rows": some(row)[:3]})[:3],
            "table": some(lambda: some(scalar)[:3])[:3],
        }

    def near(value):
        if draw.random() < 0.02:
            return None
        if draw.random() < 0.01:
            return draw.choice([None, "Vis", [], {}, [["Vis"]], {"z": 1}, {"$any": ["Vis", None]}])
        if isinstance(value, list):
            items = [near(item) for item in value if draw.random() < 0.9]
            return draw.sample(items, len(items)) if draw.random() < 0.5 else items
        if isinstance(value, dict):
            kept = {key: near(item) for key, item in value.items() if draw.random() < 0.97}
            return kept | {"confidence": scalar()} if is_prediction and draw.random() < 0.1 else kept
        return scalar() if draw.random() < 0.4 else value

    values = [document() for _ in range(60)]
    is_prediction = False
    expected = [{key: near(value) for key, value in each.items()} for each in values]
    is_prediction = True
    predicted = [{key: near(value) for key, value in each.items()} for each in values]
    return gold(*expected), predictions(*predicted[:-1], None)


def figures(report):
    return report.total, report.fields, report.unscored, report.error_count, list(report.rows("documents"))


@pytest.mark.parametrize(("seed", "rule"), list(enumerate(RULES)))
def test_columns_count_what_single_values_do(seed, rule, monkeypatch):
    data = documents(random.Random(seed))
    rules = {"fields": rule["fields"]} if "fields" in rule else {"document": rule}
    monkeypatch.setattr(join, "BATCH_DOCUMENTS", 15)
    monkeypatch.setattr(system, "SAMPLE_PER_FIELD", 1)
    counted = []
    monkeypatch.setattr(
        field, "RowCounts", lambda *given: counted.append(given) or counting.RowCounts(*given)
    )
    by_column = [figures(evalregles.evaluate(*data, rules, details=keep)) for keep in (Keep.SAMPLE, True)]
    assert counted

    monkeypatch.setattr(field, "can_count_in_bulk", lambda rule: False)
    assert by_column == [figures(evalregles.evaluate(*data, rules))] * 2


def test_an_error_that_was_only_counted_can_still_give_its_rows():
    rule = Ruleset(load_rules(None), {}).field(None, "tags")
    column = FieldColumn(None, "tags", rule, [0], [["Vis", "Clou"]], [["vis", "Clous"]], 1)
    [error] = field.ScoredField(column, False, [], only_counts=True).errors
    assert error.verdict is None
    assert [(row.place, row.predicted) for row in error.differences(rule)] == [("tags[1]", "Clous")]


@pytest.mark.parametrize("seed", range(3))
def test_tables_of_tens_of_rows_are_counted_alike(seed, monkeypatch):
    draw = random.Random(seed)

    def table():
        rows = [{"a": draw.choice(SCALARS), "b": draw.randrange(4**seed * 3)} for _ in range(30)]
        return {"rows": rows[: draw.randrange(8, 30)], "tags": [f"t{draw.randrange(999)}" for _ in rows[:15]]}

    data = gold(*(table() for _ in range(20))), predictions(*(table() for _ in range(20)))
    monkeypatch.setattr(join, "BATCH_DOCUMENTS", 2)
    monkeypatch.setattr(system, "SAMPLE_PER_FIELD", 1)
    counted, listed = (figures(evalregles.evaluate(*data, details=keep)) for keep in (Keep.SAMPLE, True))
    assert counted == listed


@pytest.mark.parametrize(("in_each", "batches"), [(60, 12), (20, 4), (6, 2)])
def test_many_rare_fields_get_larger_batches(in_each, batches, monkeypatch):
    monkeypatch.setattr(join, "BATCH_DOCUMENTS", 10)
    values, done = [{f"f{(n * in_each + k) % 60}": n for k in range(in_each)} for n in range(120)], []
    report = evalregles.evaluate(gold(*values), predictions(*values), progress=lambda n, _: done.append(n))
    assert (len(done), report.total.correct) == (batches, 120 * in_each)
