"""Whatever can change a score changes the signature, and the lock sees it."""

import re
from pathlib import Path

import pytest

import evalregles
from support import DATA, MIXED, cli, gold, predictions, refusal, score, write

SAME = [{"a": 1}], [{"a": 1}]
READER = """
    @hookimpl
    def evalregles_readers():
        records = [Record("line 1", dict(id="d1", a={}))]
        return [Reader("pairs", "One record", lambda source: records, [".pairs"], table=True)]
"""
LOCKED = (
    '[gold]\npath = "g.jsonl"\n[fields.a]\nnormalise = '
    '[{ use = "date", order = "DMY", time = "keep" }, "team"]\nunique = true\n'
)


def signature(text):
    return score(*SAME, write("r.toml", text)).signature


def test_comments_key_order_and_paths_leave_the_signature_alone(install_step):
    install_step("value")
    before = signature(LOCKED)
    assert evalregles.lock("r.toml") == Path("r.lock")
    reworded = (
        '# why\n[chains]\nc = [{ time = "keep", order = "DMY", use = "date" }]\n[fields.a]\nunique = '
        'true\nmode = "set"\nnormalise = ["c", "team"]'
    )
    assert signature(reworded) == before
    assert score(*SAME, "r.toml", locked=True).passed


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        ("DMY", "MDY", '+ document.fields.a.normalise = [{ order = "MDY"'),
        ("unique = true", "", "- document.fields.a.unique"),
        ("[gold]", "[gold]\nexclude = [9]", "+ gold.exclude"),
    ],
)
def test_a_changed_rule_fails_locked(install_step, old, new, shown):
    install_step("value")
    before = signature(LOCKED)
    evalregles.lock("r.toml")
    assert signature(LOCKED.replace(old, new)) != before
    result = cli("--regles", "r.toml", "--locked")
    assert result.exit_code == 2 and shown in result.stderr


def test_a_changed_plugin_version_fails_locked(install_step):
    install_step("value")
    before = signature(LOCKED)
    evalregles.lock("r.toml")
    install_step("value", version="1.1")
    assert signature(LOCKED) != before
    assert '- steps.team.version = "1.0"\n  + steps.team.version = "1.1"' in refusal(
        score, *SAME, "r.toml", locked=True
    )


def test_a_format_1_lock_differs_by_versions_at_most():
    result = cli("--regles", DATA / "format-1" / "cv.toml", "--locked", *MIXED)
    drift = [line for line in result.stderr.splitlines() if line.startswith(("  -", "  +"))]
    assert result.exit_code == 2 and '  - evalregles = "0.1.0"' in drift
    assert all(re.search("version|libraries|evalregles =|source|unicode", line) for line in drift)


def test_a_plugins_code_counts_at_the_same_version(install_step):
    install_step("value")
    before = signature(LOCKED)
    evalregles.lock("r.toml")
    install_step("value[:1]")
    assert signature(LOCKED) != before
    assert "steps.team.source" in refusal(score, *SAME, "r.toml", locked=True)


@pytest.mark.parametrize(("value", "version"), [(1, "2.0"), (2, "1.0")])
def test_a_reader_counts_when_it_is_used(install, value, version):
    def evaluate(**options):
        return evalregles.evaluate(
            write("g.pairs", "."), predictions({"a": 1}), write("r.toml", ""), **options
        )

    install(READER.format(1))
    before, unused = evaluate().signature, signature("")
    evalregles.lock("r.toml")
    assert evaluate(locked=True).passed
    install(READER.format(value), version=version)
    assert evaluate().signature != before and signature("") == unused
    assert "readers.pairs" in refusal(evaluate, locked=True)


def test_the_policy_covers_readers(install):
    install(READER.format(1))
    sides = write("g.pairs", "."), predictions({"a": 1})
    assert "team-steps" in refusal(evalregles.evaluate, *sides, {"policy": {"packages": ["evalregles"]}})
    assert evalregles.evaluate(*sides, {"policy": {"packages": ["evalregles", "team_steps"]}}).passed


def test_the_encoding_counts():
    assert signature('[gold]\nencoding = "latin-1"') != signature('[gold]\nencoding = "cp1251"')


def test_the_lock_pins_the_gold_that_the_rules_name():
    def locked(*arguments):
        return cli("--regles", "r.toml", "--locked", *arguments)

    write("r.toml", '[gold]\npath = "g.jsonl"\n[predictions]\npath = "p.jsonl"')
    write("g.jsonl", gold({"a": 1}))
    write("p.jsonl", predictions({"a": 2}))
    evalregles.lock("r.toml")
    assert locked().exit_code == 0
    assert locked("--gold", write("other.jsonl", gold({"a": 3}))).exit_code == 0
    write("g.jsonl", gold({"a": 2}))
    for result in (locked(), locked("./g.jsonl", "p.jsonl")):
        assert result.exit_code == 2 and "The gold has drifted" in result.stderr
    write("r.toml", '[gold]\npath = "other.jsonl"\n[predictions]\npath = "p.jsonl"')
    assert locked().exit_code == 2


def test_two_rules_files_never_share_a_lock():
    assert len({evalregles.lock(write(name, "")) for name in ("cv.v1", "cv.v2", "cv.toml", "cv.lock")}) == 4
