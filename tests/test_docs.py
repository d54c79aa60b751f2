"""The manual's examples work, and its links lead somewhere."""

import re
import shutil
import tomllib

import pytest

import evalregles
from evalregles.hooks.registry import registry
from evalregles.rules.resolve import load_rules
from evalregles.testing import check_normaliser
from support import EXAMPLES, ROOT, cli, counts, equal, score, write

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_rules(page):
    for target, anchor in re.findall(r"\]\(([^)#]+)#?([^)]*)\)", page.read_text("utf-8")):
        assert (page.parent / target).exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", (page.parent / target).read_text("utf-8"))
            assert anchor in [re.sub("[`.,]", "", heading.lower()).replace(" ", "-") for heading in headings]
    write("commun.toml", "")
    for text in blocks(page, "toml"):
        assert "project" in tomllib.loads(text) or load_rules(write("r.toml", text)).files


def test_the_python_example():
    names = {}
    exec(blocks("python.md", "python")[0], names)
    assert names["report"].total.total == 2


def test_the_plugin_example(install):
    install(blocks("plugins.md", "python")[0])
    check_normaliser(registry().normalisers["postcode"].plugin)
    assert equal("F-75011", "75011", "postcode")


def test_the_audit_s_examples():
    assert blocks("audit.md", "text")[0] in cli("audit", "--regles", EXAMPLES[2]).stdout
    gold = EXAMPLES[2].parent / "exemples" / "cv" / "jeu_annote.jsonl"
    rules = blocks("audit.md", "toml")[0]
    unsigned, signed = (
        evalregles.audit(gold, rules=write("r.toml", text)) for text in (rules.partition("waive")[0], rules)
    )
    assert (unsigned.outcome, signed.outcome) == ("needs sign-off", "passes")
    assert "Lassalle Théo" in unsigned.render()


def test_the_worked_example():
    expected = [
        {"name": "Léa", "tags": ["a", "b", "c"], "phone": None},
        {"name": "Noé", "tags": ["d"], "phone": None},
    ]
    given = [{"name": "LEA", "tags": ["b", "a"]}, {"name": "Zoé", "tags": ["d"], "phone": "06 39 98 12 34"}]
    report = score(expected, given, bascet=True)
    assert (report.total.accuracy, counts(report.total), report.empty_baseline) == (3 / 6, (4, 6, 6), 2 / 6)
    assert report.total.score == pytest.approx(3.8 / 6)
    assert report.bascet.documents[1].mean.overall == pytest.approx(241.7, abs=0.05)


def test_every_public_name_exists():
    assert [name for name in evalregles.__all__ if not hasattr(evalregles, name)] == []
    assert isinstance(score([{"a": 1}], [{"a": 1}]), evalregles.Report)


def test_the_walk_through():
    example, *copies = map(str.split, blocks("walkthrough.md", "sh")[0].splitlines())
    cli(*example[1:])
    for _, source, name in copies:
        shutil.copy(source, name)

    def follow(session):
        for command, shown in re.findall(r"(?m)^\$ evalregles (.*)\n([^$]*)", session):
            output = cli(*command.split()).stdout
            assert output.startswith(shown), command
        return output

    init, score, audit, signed, locked = blocks("walkthrough.md", "console")
    errors, waiver = blocks("walkthrough.md", "text")
    assert set(errors.splitlines()) <= set(follow(init).splitlines())
    rules = blocks("walkthrough.md", "toml")[0]
    write("regles.toml", rules)
    follow(score)
    assert "+2.1 of F1" in follow(audit)
    write("regles.toml", rules + waiver)
    follow(signed)
    follow(locked)
