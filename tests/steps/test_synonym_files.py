from pathlib import Path

import pytest

import evalregles
from evalregles.rules.synonym_files import inline_synonym_files, read_groups
from support import gold, predictions, refusal, score, write

GROUPS = [["été", "summer", "Sommer"], ["Paris, France", "Paname"]]


@pytest.mark.parametrize(
    "content",
    [
        'été,summer,Sommer\n"Paris, France",Paname\n',
        'été, summer, Sommer\n\nalone\n"Paris, France", Paname',
        "\ufeffété;summer;Sommer\r\nParis, France;Paname;\r\n;;\r\nalone;;\r\n",
        "sep=;\r\nété;summer;Sommer\r\nParis, France;Paname\r\n",
        "été|summer|Sommer|été\rParis, France|Paname\r",
        "été;summer;Sommer\nParis, France;Paname\n".encode("cp1252"),
        "été\tsummer\tSommer\r\nParis, France\tPaname\r\n".encode("utf-16"),
    ],
)
def test_groups_are_read_however_they_were_saved(content):
    assert read_groups(Path(write("s.csv", content))) == GROUPS


@pytest.mark.parametrize(
    ("name", "content", "advice"),
    [
        ("s.csv", "", "one row"),
        ("s.csv", "a\nb\n", "one row"),
        ("s.csv", 'a,b\n"c,d\ne,f\n', "quote"),
        ("s.csv", "a;b\nc;d\ne,f\n", "row 3"),
        ("s.xlsx", b"PK", "Save the sheet as CSV"),
    ],
)
def test_a_file_that_cannot_be_read_whole_is_refused(name, content, advice):
    assert advice in refusal(read_groups, Path(write(name, content)))


def test_a_file_adds_to_the_groups_at_any_depth():
    write("rules/s.csv", "a,b\n")
    step = {"use": "synonyms", "file": "s.csv", "groups": [["c", "d"]]}
    table = {"fields": {"normalise": {"fields": {"f": {"normalise": ["case", step]}}}}}
    inline_synonym_files(table, Path("rules"), "r.toml")
    assert step == {"use": "synonyms", "groups": [["c", "d"], ["a", "b"]]}


def test_a_missing_file_is_named():
    table = {"document": {"normalise": [{"use": "synonyms", "file": "s.csv"}]}}
    assert 'r.toml: synonyms: no file "s.csv"' in refusal(inline_synonym_files, table, Path(), "r.toml")


def test_the_content_is_scored_signed_and_audited():
    rules = write("rules/r.toml", '[fields.f]\nnormalise = ["text", { use = "synonyms", file = "s.csv" }]\n')
    expected, predicted, reports = [{"f": "Urgent"}], [{"f": "high"}], []
    for row in ("urgent,low", "urgent,high"):
        write("rules/s.csv", row)
        reports.append(score(expected, predicted, rules, jobs=2))
    assert [report.total.correct for report in reports] == [0, 1]
    assert reports[0].signature != reports[1].signature
    audit = evalregles.audit(gold=gold(*expected), predictions=predictions(*predicted), rules=rules)
    assert "words" in [finding.get("loss") for finding in audit.to_dict()["findings"]]


def test_a_named_chain_may_name_a_file_and_no_report_is_written_over_it():
    step = {"use": "synonyms", "file": write("s.csv", "a,b\n")}
    report = score([{"f": "a"}], [{"f": "b"}], {"chains": {"c": [step]}, "document": {"normalise": ["c"]}})
    assert report.total.correct == 1 and "s.csv" in refusal(report.write, "s.csv")
    assert Path("s.csv").read_text() == "a,b\n"
