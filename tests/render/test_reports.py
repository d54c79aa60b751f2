import csv
import io
import json
import re
import stat
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import pytest
from markdown_it import MarkdownIt

import evalregles
from report_schemas import FOLDER, MODELS, schema_text
from support import DATA, EXAMPLES, MIXED, cli, one, process, read, readable, refusal, score, write

FORMATS = ["text", "json", "csv", "markdown", "junit", "html"]
HOSTILE = [
    "</script><img src=x onerror=alert(1)>",
    "=1+1",
    "[/x] [a](b) *c* `d` @you",
    "a|b\nc",
    "\x1b[31mred",
    "nul\0",
    "\ud800",
    "\u202eevil",
    "{{ 7*7 }} {0}",
]


def every_kind(expected, first, second, rules):
    return [
        evalregles.evaluate(expected, [first, second], rules, bascet=True, fail_under=1),
        evalregles.compare(expected, first, second, first, rules=rules),
        evalregles.compare(expected, first, first, first, rules=rules),
        evalregles.audit(expected, first, rules),
    ]


@pytest.fixture(scope="module")
def hostile():
    def records(key, change):
        values = {text: change(text) for text in HOSTILE} | {
            "list": [{text: change(text)} for text in HOSTILE]
        }
        return [{"id": text, "type": text, key: values} for text in HOSTILE]

    rules = {"document": {"normalise": ["date", "case"], "similarity": "indel", "threshold": 0.9}}
    return every_kind(
        records("attendu", str), records("donnees", lambda t: t + "x"), records("donnees", str.upper), rules
    )


@pytest.mark.parametrize("number", range(4))
def test_users_text_stays_text(hostile, number):
    report = hostile[number]
    for name in FORMATS[:1] + FORMATS[2:]:
        assert not re.search("[\0\x1b\u202e]", report.render(name))
    html = report.render("html")
    assert "<img" not in html and html.count("</script>") == html.count("<script")
    assert ElementTree.fromstring(report.render("junit")).findall(".//testcase")
    rows = list(csv.reader(io.StringIO(report.render("csv"))))
    assert len(set(map(len, rows))) == 1
    assert not [cell for row in rows for cell in row if re.match(r"[=+@]|-\D", cell)]
    markdown = MarkdownIt("commonmark").enable("table").render(report.render("markdown"))
    assert set(re.findall(r"<(\w+)", markdown)) <= set(
        "h2 h3 ul li p table thead tbody tr th td code strong sub pre".split()
    )


def test_json_keeps_users_text_whole(hostile):
    assert {error["id"] for error in hostile[0].to_dict()["errors"]} == set(HOSTILE)
    report = one("a", "x" * 100_000)
    assert report.to_dict()["errors"][0]["predicted"] == "x" * 100_000
    assert all("x" * 1000 not in report.render(name) for name in ("text", "html", "markdown", "junit"))


@pytest.mark.parametrize("name", MODELS)
def test_the_schemas_are_those_of_the_models(name):
    assert (FOLDER / f"{name}.schema.json").read_text() == schema_text(name), "run tests/report_schemas.py"


def test_reports_follow_their_schemas(hostile):
    reports = [
        *hostile,
        evalregles.evaluate(rules=EXAMPLES[3]),
        evalregles.audit(),
        evalregles.audit(rules=EXAMPLES[0]),
    ]
    for report in reports:
        schema = json.loads((FOLDER / f"{type(report).__name__.lower()}.schema.json").read_text())
        jsonschema.validate(report.to_dict(), schema)
        jsonschema.validate(report.redact().to_dict(), schema)
    stored = json.loads((DATA / "format-1" / "report.json").read_bytes())
    jsonschema.validate(stored, json.loads((FOLDER / "report.schema.json").read_text()))


@pytest.mark.parametrize("name", FORMATS)
def test_redacted_reports_hold_no_value(name):
    def records(key, mark, **more):
        values = [
            {"name": f"Zq{mark}name", "day": day, "rows": [{"n": f"zq{mark}row"}], "same": "zqsame"}
            for day in ("1987-10-14", "1987-10-14")
        ]
        return [{"id": f"d{n}", "texte": "zqsource", key: own | more} for n, own in enumerate(values)]

    write("s.json", '{"properties": {"same": {"const": "zqsame"}}}')
    rules = {
        "predictions": {"schema": "s.json"},
        "fields": {"name": {"similarity": "indel", "threshold": 0.5}, "same": {"normalise": ["date"]}},
    }
    first = records("donnees", "b", day="14/10/1987", extra="zqextra")
    first[1]["donnees"]["same"] = "zqinvalid"
    for report in every_kind(records("attendu", "a"), first, records("donnees", "a"), rules):
        assert "zqsource" not in readable(report, name)
        assert not re.search(
            "(?i)zq(a|b|same|extra|invalid)|1987", re.sub(r"\d\.\d+", "", readable(report.redact(), name))
        )


def test_redacting_changes_no_figure():
    whole, redacted = (
        json.loads(cli(*MIXED, "--format", "json", *flag).stdout) for flag in ([], ["--redact"])
    )
    assert whole["fields"] == redacted["fields"] and len(redacted["errors"]) == 5


def test_nearly_perfect_never_reads_100():
    assert "(99.9%)" in score([{"a": 1}] * 5000, [{"a": 1}] * 4999 + [{}]).render().splitlines()[0]


def test_a_long_error_list_is_cut_in_text_and_whole_elsewhere():
    report = score([{"a": "x" * 400}] * 3000, [{"a": str(n)} for n in range(3000)])
    assert "20 of 3,000 wrong fields shown" in report.render()
    assert [error["predicted"] for error in report.to_dict()["errors"]] == list(map(str, range(3000)))
    assert report.render("csv").count("\nerror,") == 3000


def test_several_reports_in_one_pass():
    write("r.json", "old")
    Path("r.json").chmod(0o600)
    names = ["r.json", "r.html", "r.md", "r.csv", "r.xml", "r.txt"]
    assert cli(*MIXED, *(f"--report={name}" for name in names)).stdout == Path("r.txt").read_text("utf-8")
    assert sorted(path.name for path in Path().iterdir()) == sorted(names)
    assert Path("r.csv").read_bytes().startswith(b"\xef\xbb\xbfrow,")
    assert stat.S_IMODE(Path("r.json").stat().st_mode) == 0o600


@pytest.mark.parametrize(
    "name", ["g.json", "./out/../g.json", "link.json", "s.json", "out/new.json", "r.pdf", "nowhere/r.json"]
)
def test_a_report_never_goes_over_an_input(name):
    write("g.json", read(MIXED[0]))
    write("out/cv-01.json", "{}")
    write("r.toml", f"[gold]\nschema = '{write('s.json', '{}')}'")
    Path("link.json").symlink_to("g.json")
    before = {path: path.read_bytes() for path in Path().rglob("*.*")}
    result = cli("--regles", "r.toml", "g.json", "out", "--report", "first.md", "--report", name)
    assert (result.exit_code, result.stdout) == (2, "")
    assert {path: path.read_bytes() for path in Path().rglob("*.*")} == before


def test_gates():
    write(
        "r.toml",
        "[fields.actions]\nminimum = 0.6\n[fields.urgence]\nminimum = "
        "0.9\n[fields.gone]\nminimum = 0\n[types.cv]\nminimum = 1",
    )
    report = evalregles.evaluate(*MIXED, "r.toml", fail_under=0.95)
    assert [(gate.type, gate.field, gate.passed) for gate in report.gates] == [
        (None, None, False),
        ("compte_rendu", "actions", True),
        ("commande", "urgence", False),
        (None, "gone", False),
        ("cv", None, True),
    ]
    with pytest.raises(AssertionError, match=r"commande urgence: 4/5 \(80.0%\) is below the minimum of 90%"):
        report.assert_passed()
    assert len(ElementTree.fromstring(report.render("junit")).findall(".//failure")) == 3
    result = cli("--regles", "r.toml", *MIXED, "--format", "json")
    assert result.exit_code == 1 and "gone: nothing was scored" in result.stderr
    assert cli(*MIXED, "--fail-under", 0.947).exit_code == 0
    assert "from 0 to 1" in refusal(evalregles.evaluate, *MIXED, fail_under=95)


def test_a_report_displays_itself_in_a_notebook():
    assert "90/95" in evalregles.evaluate(*MIXED)._repr_html_()


def test_a_report_spares_standard_input_globs_and_the_rules_own_data():
    write("runs/a.json", read(MIXED[1]))
    write("r.toml", '[predictions]\npath = "runs/a.json"')
    assert cli(MIXED[0], "runs/*.json", "--report", "runs/r.json").exit_code == 2
    assert cli("--regles", "r.toml", *MIXED, "--report", "runs/a.json").exit_code == 2
    with Path("runs/a.json").open("rb") as file:
        assert process(MIXED[0], "-", "--report", "runs/a.json", stdin=file).returncode == 2


def test_a_cut_list_says_what_it_leaves_out():
    report = score([{"a": 1}], [{"a": 1, **{f"k{n}": n for n in range(12)}}])
    assert "The JSON report has 2 more keys." in report.render()
    assert "Le rapport JSON contient 2 autres clés." in report.render(lang="fr")


@pytest.mark.parametrize(
    ("fields", "documents", "is_shown"), [("abc", 2, True), ("ab", 2, False), ("abc", 1, False)]
)
def test_the_worst_documents_are_named_only_where_that_tells_them_apart(fields, documents, is_shown):
    report = score([dict.fromkeys(fields, 1)] * documents, [dict.fromkeys(fields, 2)] * documents)
    assert report.concentration
    assert ("Documents with the most wrong fields" in report.render()) == is_shown


def test_the_ledger_translates_its_own_words_but_not_steps():
    report = evalregles.audit(*MIXED)
    assert [line.step for line in report.ledger.subtotals] == ["projection", "text", "order"]
    assert re.search(r"(?m)^  clés en plus .*\n  text .*\n  ordre des listes ", report.render(lang="fr"))
