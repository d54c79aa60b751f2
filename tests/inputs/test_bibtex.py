"""Except where a test says otherwise, the expected values are those that BibTeX 0.99d gives."""

import io
from types import SimpleNamespace

import pytest

import evalregles
from evalregles_bibtex import read
from support import refusal, write


def parsed(text):
    source = SimpleNamespace(name="g.bib", warnings=[], text=lambda: io.StringIO(text))
    return read(source), source.warnings


TITLES = [
    ('@string{p = "Proc. of "} @misc{k, title = p # "ACL"}', "Proc. of ACL"),
    ('@string{a = "A"} @STRING(B = a # { b}) @misc{k, title = b # 12 # A}', "A b12A"),
    ('@string{a = "old"} @misc{k, title = a} @string{a = "new"}', "old"),
    ('@string{a = "old"} @string{b = a} @string{A = "new"} @misc{k, title = a # b}', "newold"),
    ('@misc{k, title = "3~" # JAN}', "3~January"),
    ('@string{jan = "janvier"} @misc{k, title = jan}', "janvier"),
    ('@misc{k, title = {jan # "x"}}', 'jan # "x"'),
    ("@misc{k, title = {a} # {b}}", "ab"),
    ('@misc{k, title = "M{\\"u}ller, {"}x{"}"}', 'M{\\"u}ller, {"}x{"}'),
    ("@misc{k, title = {C:\\}}", "C:\\"),
    ("@misc{k, title = { {a {b {c}}}\n  d @ {e} },}", "{a {b {c}}} d @ {e}"),
    ("@ misc{k, title = {x}}", "x"),
    ("@\nmisc\n{\nk\n,\ntitle\n=\n{x}\n}", "x"),
    ("@misc (k, title = {a) b})", "a) b"),
    ("@commentary{k, title = {x}}", "x"),
    ("@stringent-type{k, title = {x}}", "x"),
    ("@comment{\n@misc{k, title = {x}}\n}", "x"),
    ('% By a@example.org (A), @ home\n@preamble{"a" # "b"}\n@Comment{a: b;}\n@misc{k, title = 007}', "007"),
    ("@misc{k, crossref = {P}} @book{p, title = {parent}}", "parent"),
    ("@book{p, title = {parent}} @misc{k, crossref = {p}}", "parent"),
    ("@misc{k, title = {own}, crossref = {p}} @book{p, title = {parent}}", "own"),
    ("@misc{k, title = {}, crossref = {p}} @book{p, title = {parent}}", ""),
    ("@misc{k, crossref = {p}} @book{p, title = {x}, crossref = {k}}", "x"),
]


@pytest.mark.parametrize(("text", "title"), TITLES)
def test_values(text, title):
    records, warnings = parsed(text)
    assert [record.data["title"] for record in records if record.id == "k"] == [title]
    assert not warnings and not any(record.problem for record in records)


@pytest.mark.parametrize(
    ("broken", "cause"),
    [
        ("@misc{b, title = {open}", "closing `}` on line 2"),
        ("@misc{b, title = {{open}", "unclosed"),
        ('@misc{b, title = "open}', "unclosed"),
        ("@misc{b, title = {x}\n year = 1}", "on line 3"),
        ("@misc{b, title = {x} # }", "missing"),
        ("@misc{b, title = {x}, TITLE = {y}}", "repeats the field `title`"),
        ("@misc{title = {x}}", "name = value"),
        ("@misc b, title = {x}}", "a type and a brace"),
        ("@{b, title = {x}}", "a type and a brace"),
        ("@string{s = {x}} @misc b, title = {x}}", "a type and a brace"),
        ("@string{= {x}}", "a name and a value"),
    ],
)
def test_a_broken_entry_is_reported_and_hides_no_other(broken, cause):
    first, second, third = parsed(f"@misc{{a, year = 1}}\n{broken}\n@misc{{c, year = 3}}}}}}")[0]
    assert (first.data, third.data) == ({"year": "1"}, {"year": "3"})
    assert second.where == "line 2" and cause in second.problem


def test_an_undefined_macro_keeps_its_name_where_bibtex_would_read_nothing():
    records, warnings = parsed("\n@misc{k, journal = jacm}")
    assert records[0].data == {"journal": "jacm"}
    assert "line 2: a macro has no `@string`" in warnings[0]


def test_a_crossref_to_nothing_is_named():
    assert "line 1: `crossref` names no entry" in parsed("@misc{k, crossref = {p}}")[1][0]


def test_macros_that_would_fill_memory():
    text = '@string{a = "x"}\n' + "@string{a = a # a}\n" * 60
    assert "expand past the limit" in refusal(parsed, text)


def test_two_spellings_of_one_entry_score_alike():
    short = write("g.bib", '@string{p = "Proc. "}\n@ Misc\n{k, note = p # "ACL", month = jan, url = x}')
    report = evalregles.evaluate(short, write("p.bib", "@misc{k, note = {Proc. ACL}, month = {January}}"))
    assert (report.total.correct, report.total.total) == (2, 3)
    assert any("has no `@string`" in warning for warning in report.warnings)
