import random

import pytest

import evalregles
from evalregles.comparing.lists import pairing
from support import cli, counts, equal, faced, gold, one, predictions, readable, refusal, score, write


@pytest.fixture(params=[0, 10**6], ids=["matrix", "one by one"])
def either_table(request, monkeypatch):
    monkeypatch.setattr(pairing, "SMALL_TABLE", request.param)


@pytest.mark.parametrize(
    "wrap", [str, lambda name: {"name": name}, lambda name: {"name": name, "role": "author"}]
)
def test_each_item_faces_its_like(either_table, wrap):
    names = ["Birkhauser", "Crowe", "Kreis"]
    report = one([wrap(name) for name in names], [wrap(f"Dr {name}") for name in reversed(names)])
    assert [row[2:] for row in faced(report)] == [(name, f"Dr {name}", "wrong") for name in names]


@pytest.mark.parametrize("mode", ["set", "ordered"])
def test_unrelated_items_are_no_pair(either_table, mode):
    report = one(
        [{"n": "Vis", "q": 100}, {"n": "Écrou", "q": 3}],
        [{"n": "Marteau", "q": 200}, {"n": "Ecrous", "q": 4}],
        mode=mode,
    )
    assert faced(report) == [
        ("f[0].n", None, "Vis", None, "missing"),
        ("f[0].q", None, 100, None, "missing"),
        ("f[1].n", "f[1].n", "Écrou", "Ecrous", "wrong"),
        ("f[1].q", "f[1].q", 3, 4, "wrong"),
        (None, "f[0].n", None, "Marteau", "spurious"),
        (None, "f[0].q", None, 200, "spurious"),
    ]
    assert report.to_dict()["fields"][0]["items"] == {"right": 0, "paired": 1, "expected": 2, "predicted": 2}


def test_likeness_never_costs_a_matched_value(either_table):
    expected = [{"n": "Boulon inox", "q": 1}, {"n": "Tournevis", "q": 2}]
    assert counts(one(expected, [{"n": "Boulon inoxy", "q": 2}, {"n": "Tournevisse", "q": 1}]).total) == (
        2,
        4,
        4,
    )


def test_the_cells_of_a_row_face_each_other():
    assert faced(one([[1, 2, 3]], [[1, 9, 3]])) == [("f[0][1]", "f[0][1]", 2, 9, "wrong")]


@pytest.mark.parametrize("mode", ["set", "ordered"])
def test_pair_by(either_table, mode):
    expected = [{"ref": "A1", "q": 1, "p": 5}, {"ref": "B2", "q": 2, "p": 7}]
    predicted = [{"ref": "a1", "q": 2, "p": 7}, {"ref": "B3", "q": 2, "p": 7}]
    assert counts(one(expected, predicted, mode=mode).total)[0] == 3
    report = one(expected, predicted, mode=mode, pair_by=["ref"])
    assert (counts(report.total), report.fields[0].items.paired) == ((1, 6, 6), 1)
    assert one(expected[1:], predicted[1:], pair_by=["ref"]).total.values.matched == 0


def test_pair_by_names_a_scored_key():
    assert 'Did you mean "ref"?' in refusal(one, [{"ref": 1}], [{"ref": 1}], pair_by=["reff"])
    assert "is not scored" in refusal(one, [{"ref": 1}], [{"ref": 1}], pair_by=["ref"], keys=["q"])


def test_items_of_inner_lists():
    expected = [{"title": "a", "rows": [{"n": 1}, {"n": 2}]}, {"title": "b", "rows": [{"n": 3}]}]
    [field] = one(expected, [{"title": "a", "rows": [{"n": 1}]}]).to_dict()["fields"]
    assert field["items"] == {"right": 0, "paired": 1, "expected": 2, "predicted": 1}
    assert field["inner_lists"] == [
        {"path": "f.rows", "items": {"right": 1, "paired": 1, "expected": 3, "predicted": 1}}
    ]


@pytest.mark.parametrize(
    ("alternatives", "predicted"),
    [
        ([[{"name": "A"}], [{"siret": "1"}]], [{"name": "A", "siret": "1"}]),
        ([{"d": 1}, {}], {"x": 5}),
        ([{"a": {"b": 1}}, {"a": {"c": 2}}], {"a": {"b": 1, "c": 3}}),
        ([{"a": 1}, {"a": 1, "b": 2}], {"a": 1, "b": 3}),
        ([{"a": 1, "b": None}, {"b": 2}], {"a": 1, "b": 3}),
    ],
)
def test_alternatives_are_right_when_one_in_their_place_would_be(alternatives, predicted):
    assert equal({"$any": alternatives}, predicted) == any(equal(one, predicted) for one in alternatives)


def test_a_map_compares_every_key_through_the_chain():
    report = one({"Anglais": "C1", "Español": "B2"}, {"anglais": "c1", "espagnol": "B2"}, map=True)
    assert [path.path for path in report.fields[0].paths] == ["f.*"]
    assert faced(report) == [
        ("f.Español", None, "B2", None, "missing"),
        (None, "f.espagnol", None, "B2", "spurious"),
    ]
    assert counts(one({"a": 1, "A": 2}, {"a": 2}, map=True).total)[1:] == (2, 1)
    assert equal(
        {"a": "25/12/26"},
        {"A": "2026-12-25"},
        map=True,
        fields={"*": {"normalise": [{"use": "date", "order": "DMY"}]}},
    )
    assert "no rule can name one" in refusal(one, {"a": 1}, {"a": 1}, map=True, keys=["a"])


def test_a_record_may_be_a_map():
    report = score(
        [{"Nom": "a", "Ville": "b"}, {"x": 1}], [{"nom": "A", "rue": "b"}, {}], {"document": {"map": True}}
    )
    assert (counts(report.total), [row.field for row in report.fields], report.documents.failed) == (
        (1, 3, 2),
        ["*"],
        1,
    )
    assert faced(report)[0] == ("Ville", None, "b", None, "missing")
    assert (
        report.render("html")
        and evalregles.audit(gold({"a": 1}), predictions({"A": 1}), {"document": {"map": True}}).passed
    )


def skills(count, vocabulary):
    rng = random.Random(0)
    return [
        {"skills": {f"zq{rng.randrange(vocabulary)}": {"years": n % 7} for _ in range(3)}}
        for n in range(count)
    ]


@pytest.mark.parametrize(("count", "vocabulary"), [(150, 10**6), (900, 400), (4000, 10**6)])
def test_keys_that_seldom_recur_are_inferred_to_be_data(count, vocabulary):
    documents = skills(count, vocabulary)
    report = score(documents, [{"skills": {"zqinvented": {"years": 1}}}, *documents[1:]])
    assert [path.path for path in report.fields[0].paths] == ["skills.*.years"]
    assert (
        "skills seldom recur" in report.warnings[0] and report.fields[0].paths[0].differences["spurious"] == 1
    )
    hidden = report.redact()
    shown = [readable(hidden, name) for name in ("text", "json", "csv", "html", "junit")]
    assert "zq" in report.render() and "zq" not in str([shown, list(hidden.rows("values"))])


@pytest.mark.parametrize("rule", [{"map": False}, {"fields": {"zq1": {}}}])
def test_no_map_is_inferred_against_the_rules(rule):
    documents = skills(900, 400)
    assert len(score(documents, documents, {"fields": {"skills": rule}}).fields[0].paths) > 300


def test_a_wide_form_is_no_map():
    documents = [{"form": {f"box {n}": n for n in range(300)}}] * 20
    assert len(score(documents, documents).fields[0].paths) == 300


@pytest.mark.parametrize("table", ["1 / 0", "[[2.0]]"])
def test_a_similarity_table_that_fails_names_its_package(install, table):
    install(f"""
        @hookimpl
        def evalregles_similarities():
            return [Similarity("team", "", lambda: lambda a, b: 0.5, table=lambda a, b: {table})]
    """)
    sides = [[f"{side}{n}" for n in range(20)] for side in "ab"]
    files = write("g.jsonl", gold({"f": sides[0]})), write("p.jsonl", predictions({"f": sides[1]}))
    result = cli("--regles", write("r.toml", '[document]\nsimilarity = "team"'), *files)
    assert result.exit_code == 2 and "team-steps" in result.stderr
