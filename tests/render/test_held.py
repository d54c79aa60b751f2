"""What the page holds, and the sources."""

import pytest

import evalregles
from evalregles.render.html import holding
from support import cli, gold, predictions, readable, score, write

SOURCE = {"gold": {"source": "text"}}


def test_past_the_limit_the_sample_is_fair_and_the_same_each_time(monkeypatch):
    monkeypatch.setattr(holding, "MOST_DOCUMENTS", 1000)
    report = score([{"a": 1, "b": 1}] * 10_000, [{"a": 1, "b": 1}] * 9_990 + [{"a": 2, "b": 2}] * 10)
    held = holding.held_positions(report, 10_000)
    assert len(held) == 1000 and held >= set(range(9_990, 10_000))
    assert all(200 < sum(position // 2500 == quarter for position in held) < 300 for quarter in range(4))
    assert report.render("html") == report.render("html")


def test_long_documents_are_bounded_by_their_bytes(monkeypatch):
    monkeypatch.setattr(holding, "MOST_BYTES", 100_000)
    report = evalregles.evaluate(
        gold(*[{"a": 1}] * 500, text="x" * 2000), predictions(*[{"a": 1}] * 500), SOURCE
    )
    assert 40 <= readable(report, "html").count("x" * 2000) <= 50


@pytest.mark.parametrize(
    ("source", "record", "text"),
    [
        ("text", {"text": "zq one"}, "zq one"),
        ("ocr.words", {"ocr": {"words": ["zq", "one"]}}, "zq one"),
        (["ocr", 0], {"ocr": [["zq one", "two"]]}, r"zq one\ntwo"),
    ],
)
def test_the_source_enters_the_page_and_no_other_format(source, record, text):
    report = evalregles.evaluate(
        gold({"a": 1}, **record), predictions({"a": 2}), {"gold": {"source": source}}
    )
    assert text in readable(report, "html") and "zq" not in readable(report.redact(), "html")
    assert all("zq" not in report.render(name) for name in ("text", "json", "csv", "markdown", "junit"))


def test_in_a_table_the_source_is_no_field():
    write("g.csv", "id,text,total\n1,zq pays 12,12\n")
    write("p.csv", "id,total\n1,12\n")
    write("r.toml", '[gold]\nsource = "text"\n')
    assert cli("--regles", "r.toml", "g.csv", "p.csv").stdout.startswith("1/1 fields")
    assert "zq pays 12" in readable(evalregles.evaluate("g.csv", "p.csv", "r.toml"), "html")


def test_a_source_that_no_record_has_is_reported():
    assert 'No gold record has "text"' in score([{"a": 1}], [{"a": 1}], SOURCE).warnings[0]


def test_redacting_hides_the_pattern_of_files():
    report = score([{"a": 1}], [{"a": 2}], {"gold": {"source": "zq/{id}.pdf"}})
    assert "zq/{id}.pdf" in readable(report, "html") and "zq" not in readable(report.redact(), "html")
