"""What links, forges and terminals do to a report."""

import os
import pty
import subprocess
import sys
from contextlib import suppress
from html import escape
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from evalregles.render import markdown
from support import MIXED, cli, gold, one, predictions, score, write

GFM = MarkdownIt("commonmark").enable(["table", "strikethrough"])


@pytest.mark.parametrize("given_as", ["runs/link.json", "runs/*.json", "runs"])
@pytest.mark.parametrize("report", ["real.json", "runs/link.json"])
def test_a_report_spares_a_prediction_that_is_a_link(given_as, report):
    content = Path(write("real.json", predictions({"a": 2}))).read_bytes()
    Path("runs").mkdir()
    Path("runs/link.json").symlink_to("../real.json")
    result = cli(write("g.jsonl", gold({"a": 1})), given_as, "--report", report)
    assert result.exit_code == 2 and "part of the input" in result.stderr
    assert Path("runs/link.json").read_bytes() == content


def test_a_lock_overwrites_neither_what_it_links_to_nor_its_rules():
    Path("cv.lock").symlink_to(write("notes.txt", "mine"))
    assert cli("lock", "--regles", write("cv.toml", "")).exit_code == 2
    assert cli("lock", "--regles", write("mine.lock", "# rules")).exit_code == 0
    assert (Path("notes.txt").read_text(), Path("mine.lock").read_text()) == ("mine", "# rules")


@pytest.mark.parametrize(
    "arguments",
    [
        [*MIXED, "--report", "loop.csv"],
        [*MIXED, "--report", "loop.csv/r.csv"],
        [*MIXED, "--export", "values=loop.csv"],
        [*MIXED, "--regles", "loop.csv"],
        [MIXED[0], "loop.csv"],
    ],
)
def test_a_loop_of_links_is_named(arguments):
    Path("loop.csv").symlink_to("loop.csv")
    result = cli(*arguments)
    assert result.exit_code == 2 and result.stderr.startswith("Error: loop.csv")
    assert Path("loop.csv").is_symlink()


def test_junit_cases_have_distinct_names():
    values = {"All fields": 1, "All fields (2)": 1}
    report = score([values], [{"All fields": 2}], {"document": {"minimum": 0.5}}, fail_under=0.9)
    cases = ElementTree.fromstring(report.render("junit")).findall(".//testcase")
    assert len({(case.get("classname"), case.get("name")) for case in cases}) == len(cases) == 4


def test_tables_fit_a_terminal_without_colour():
    reader, writer = pty.openpty()
    environment, output = os.environ | {"NO_COLOR": "1", "COLUMNS": "80", "TERM": "xterm"}, b""
    with subprocess.Popen([sys.executable, "-m", "evalregles", *MIXED], stdout=writer, env=environment):
        os.close(writer)
        with suppress(OSError):  # Linux's way to say that the other end has closed
            while piece := os.read(reader, 4096):
                output += piece
    os.close(reader)
    assert max(map(len, output.decode().splitlines())) <= 80 < max(map(len, cli(*MIXED).stdout.splitlines()))


@pytest.mark.parametrize(
    "url", ["https://a.test/~me/_x_?a&b", "_me_@a.test", "www.a.test/a|b", "http://a/`b`*"]
)
def test_a_url_in_a_cell_is_code_as_written(url):
    text = one("other", url).render("markdown")
    assert f"<code>{escape(f'{chr(34)}{url}{chr(34)}')}</code>" in GFM.render(text)
    assert url.replace("|", r"\|") in text


@given(st.lists(st.sampled_from([*"`|\\*_~ @-#[", "<b>", "://", "a", "&lt;"]), min_size=1).map("".join))
def test_any_text_reads_as_written(text):
    def shown(source):
        [line] = [token for token in GFM.parse(source) if token.type == "inline"]
        assert {part.type for part in line.children} <= {"text", "code_inline"}
        return "".join(part.content for part in line.children)

    text = f"x {text} x"
    assert shown(f"| {markdown._cell(markdown.Cell(text))} |\n|-|") == shown(markdown._text(text)) == text
    assert shown(markdown._prose(text))
