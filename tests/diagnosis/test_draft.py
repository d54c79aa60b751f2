import json
import re
import tomllib
from pathlib import Path

import pytest

import evalregles
from support import CORD, DATA, DMY, EXAMPLES, MIXED, cli, gold, predictions, refusal, write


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


NAMES = ["Léa Martin", "Noé Roux", "Zoé Blanc", "Yann Petit"]
TRUTH = [{"name": name, "city": f"Town {name[0]}", "total": n + 0.5} for n, name in enumerate(NAMES)]


def first_score(*arguments):
    """The right fields, and the tables that it wrote."""
    result = cli("init", *arguments)
    assert result.exit_code == 0, result.stderr
    return re.search(r"(\d+) of (\d+) fields", result.stdout).expand(r"\1/\2"), tomllib.loads(
        Path("regles.toml").read_text("utf-8")
    )


def answer(values):
    return f'<think>{{"name": "?"}}</think>\n```json\n{json.dumps(values)}\n```'


def rated(values):
    return {key: {"val": value, "score": 0.9} for key, value in values.items()}


@pytest.mark.parametrize(
    ("name", "content", "keys"),
    [
        ("inv-{:03}_pred.txt", answer, {"id_pattern", "decode"}),
        ("out_{}.md", lambda values: answer({"result": rated(values)}), {"id_pattern", "decode", "unwrap"}),
        (
            "inv-{:03}.pdf.json",
            lambda values: json.dumps(
                {"id": "chat-1", "choices": [{"message": {"content": answer(values)}}]}
            ),
            {"id_pattern", "decode"},
        ),
        (
            "inv-{:03}.json",
            lambda values: json.dumps(dict(zip(("Name", "ville", "sum"), values.values()))),
            {"rename"},
        ),
    ],
)
def test_init_takes_two_unknown_folders_to_a_true_score(name, content, keys):
    for n, values in enumerate(TRUTH, 9):
        write(f"gold/inv-{n:03}.json", json.dumps(values))
        write("out/" + name.format(n), content(values | {"total": 0} if n == 9 else values))
    score, table = first_score("gold", "out")
    assert (score, table["predictions"].keys() - {"path", "values"}) == ("11/12", keys)


def test_init_finds_parts_fallbacks_and_an_id_with_a_prefix():
    records = [
        {
            "id": f"req-{9 - n}",
            "custom_id": f"task_d{n}",
            "parsed": None if n == 2 else values,
            "text": answer(values) if n == 2 else None,
        }
        for n, values in enumerate(TRUTH, 1)
    ]
    score, table = first_score(
        write("g.jsonl", gold(*TRUTH)), write("a.jsonl", records[:2]), write("b.jsonl", records[2:])
    )
    assert (score, table["predictions"]["values"], table["predictions"]["parts"]) == (
        "12/12",
        [["parsed"], ["text"]],
        True,
    )


def test_init_keeps_repeated_runs_apart():
    runs = (write(name, predictions(*TRUTH)) for name in ("a.jsonl", "b.jsonl"))
    assert first_score(write("g.jsonl", gold(*TRUTH)), *runs)[0] == "24/24"


def test_init_never_takes_the_gold_for_the_answer():
    write("both.jsonl", [{"truth": values, "guess": values | {"total": 0}} for values in TRUTH])
    score, table = first_score("both.jsonl", "both.jsonl")
    assert (score, table["predictions"]["values"], table["predictions"]["join"]) == (
        "8/12",
        "guess",
        "position",
    )


def test_init_drafts_only_blanks_that_no_field_could_mean():
    sides = gold({"a": None, "b": None, "c": "x"}), predictions({"a": "N/A", "b": "none", "c": ""})
    assert first_score(*map(write, ("g.jsonl", "p.jsonl"), sides))[1]["document"]["nulls"] == ["", "N/A"]


def test_init_completes_two_tables_and_keeps_their_comments():
    write(
        "data/both.jsonl",
        [{"x": json.dumps([values]) + " END", "y": json.dumps([values])} for values in TRUTH],
    )
    assert "`values`" in refusal(evalregles.init, "data/both.jsonl")
    stub = (
        '# mine\n[gold]\npath = "data/*.jsonl"\nvalues = "x"  # by hand\n[predictions]\npath = '
        '"data/*.jsonl"\nvalues = "y"'
    )
    write("regles.toml", stub)
    score, table = first_score()
    assert (score, table["gold"]) == ("4/4", {"path": "data/*.jsonl", "values": "x", "decode": True})
    text = Path("regles.toml").read_text("utf-8")
    assert "# mine" in text and "# by hand" in text
    assert cli("init").exit_code == 2 and Path("regles.toml").read_text("utf-8") == text


@pytest.mark.parametrize(
    ("records", "cause"),
    [([{"id": "x", "donnees": {"a": 1}}], "`id_pattern`"), ([{"id": "d1", "note": "none"}], "`values`")],
)
def test_init_says_what_it_cannot_work_out_and_writes_nothing(records, cause):
    assert cause in refusal(evalregles.init, write("g.jsonl", gold({"a": 1})), write("p.jsonl", records))
    assert not Path("regles.toml").exists()


def test_init_on_a_name_that_toml_cannot_hold():
    result = cli("init", write("g.jsonl", '{"id": 1, "attendu": {"\\ud800": ["x"]}}'))
    assert (result.exit_code, "Unicode" in result.stderr, Path("regles.toml").exists()) == (2, True, False)
