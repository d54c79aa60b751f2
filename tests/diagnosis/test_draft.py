import tomllib
from pathlib import Path

import pytest

import evalregles
from support import CORD, DATA, DMY, EXAMPLES, MIXED, cli, gold, refusal, write


def drafted(path):
    [rules] = evalregles.init(path)
    table = tomllib.loads(rules.read_text("utf-8"))
    assert evalregles.audit(rules=rules).passed
    assert evalregles.evaluate(predictions=path, rules=rules).total.accuracy == 1
    return table


@pytest.mark.parametrize(
    "path",
    [
        MIXED[0],
        DATA / "ten-runs" / "gold.jsonl",
        *(p.parent / "exemples" / p.stem / "jeu_annote.jsonl" for p in EXAMPLES),
        *[CORD.parent / "gold"] * CORD.exists(),
    ],
)
def test_what_init_writes_passes_the_audit_and_scores_the_gold_at_100(path):
    assert (Path(drafted(path)["gold"]["path"])).samefile(path)
    assert "already there" in refusal(evalregles.init, path)


def test_init_finds_the_layout_and_the_steps():
    first = {
        "day": "25/04/2026",
        "vague": "03/04/2026",
        "tel": "+33 6 39 98 12 34",
        "price": "1 200,50",
        "zip": "01000",
        "tags": ["a"],
    }
    write(
        "g.jsonl",
        [{"doc_id": "a", "text": "…", "labels": first}, {"doc_id": "b", "labels": {"day": "01/05/2026"}}],
    )
    table = drafted("g.jsonl")
    assert (table["gold"]["id"], table["gold"]["values"], "document" in table) == ("doc_id", "labels", False)
    assert {name: rule.get("normalise", [None])[0] for name, rule in table["fields"].items()} == {
        "day": DMY,
        "vague": "date",
        "tel": {"use": "phone", "region": "FR"},
        "price": {"use": "number", "locale": "fr"},
        "tags": None,
    }
    assert all(rule["reason"] for rule in table["fields"].values())


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("g.csv", "Orders;;\nN° id;type;total\n1;a;12,50\n2;b;3,00\n"),
        ("g.jsonl", '{"a": 1, "b": {"c": 2}}\n{"a": 1, "b": null}'),
        ("g.jsonl", '{"file": "x", "ground_truth": "{\\"a\\": 1}"}'),
    ],
)
def test_init_on_other_layouts(name, text):
    assert "values" in drafted(write(name, text))["gold"]


@pytest.mark.parametrize("name", [path.stem for path in EXAMPLES])
def test_init_copies_an_example_and_overwrites_nothing(name):
    assert cli("init", "--example", name).exit_code == cli("--regles", f"{name}.toml").exit_code == 0
    write(f"{name}.toml", "# mine")
    assert cli("init", "--example", name).exit_code == 2
    assert Path(f"{name}.toml").read_text() == "# mine"


@pytest.mark.parametrize(
    ("name", "text", "layout"),
    [
        ("g.csv", ",id,a\n0,d1,x\n1,d2,y", {"id": "id", "values": []}),
        ("g.csv", "Invoice no.,a\n7,x\n8,y", {"id": "Invoice no.", "values": []}),
        ("g.jsonl", '{"id": 1, "name": "a", "data": {"k": 1}}', {"id": "id", "values": []}),
        ("g.json", '{"d1": {"a": 1}, "d2": {"a": 2}}', {"values": []}),
    ],
)
def test_init_loses_no_id_and_no_field(name, text, layout):
    assert drafted(write(name, text))["gold"] == {"path": name, **layout}


@pytest.mark.parametrize("last", [{"attendu": {"a": 1}}, {"id": "d3", "attendu": None}])
def test_init_points_at_a_bad_record(last):
    assert "line 3" in refusal(evalregles.init, write("g.jsonl", [*gold({"a": 1}, {"a": 2}), last]))


def test_init_merges_no_clause_numbers():
    assert "fields" not in drafted(write("g.jsonl", gold(*({"clause": n} for n in ("4.10", "4.1", "4.2")))))


@pytest.mark.parametrize(
    ("documents", "measure"),
    [
        ([{"a": "x", "b": ["y"]}], None),
        ([{"a": {"b": "x"}}], "f1"),
        ([{"a": "x"}, {"b": "y"}, {"a": "z", "b": None}], "f1"),
    ],
)
def test_init_leads_with_f1_on_nested_or_sparse_gold(documents, measure):
    assert drafted(write("g.jsonl", gold(*documents))).get("measure") == measure


def test_init_declares_a_map():
    documents = [{"skills": {f"skill {chr(97 + n % 26)}{n}": "high"}} for n in range(300)]
    assert drafted(write("g.jsonl", gold(*documents)))["fields"]["skills"]["map"] is True
