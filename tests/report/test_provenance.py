import json

import pytest

import evalregles
from support import cli, gold, predictions, write

COMMANDS = {"score": [], "audit": ["audit"], "compare": ["compare"]}


def files(expected=1, given=2, rules=""):
    return (
        write("g.jsonl", gold({"a": expected})),
        write("p.jsonl", predictions({"a": given})),
        write("r.toml", rules),
    )


@pytest.mark.parametrize("form", ["text", "markdown", "html", "csv", "junit", "json"])
@pytest.mark.parametrize("command", COMMANDS)
def test_every_report_names_what_it_was_computed_from(command, form):
    expected, given, rules = files()
    other = [write("q.jsonl", predictions({"a": 1}))] if command == "compare" else []
    arguments = *COMMANDS[command], expected, given, *other, "--regles", rules, "--title", "March run"
    provenance = json.loads(cli(*arguments, "--format", "json").stdout)["provenance"]
    named = [provenance["rules"], provenance["gold"], *provenance["predictions"]]
    assert [file["name"] for file in named] == [rules, expected, given, *other]
    output = cli(*arguments, "--format", form).stdout
    assert "March run" in output and evalregles.__version__ in output
    assert all(file["name"] in output and file["hash"][:8] in output for file in named)


@pytest.mark.parametrize("change", [{"expected": 3}, {"given": 3}, {"rules": "[fields.a]\nunique = true"}])
def test_each_hash_follows_its_own_content(change):
    def hashes(**contents):
        provenance = evalregles.evaluate(*files(**contents)).provenance
        return {"expected": provenance.gold, "given": provenance.predictions, "rules": provenance.rules}

    before, after = hashes(), hashes(**change)
    assert [name for name in before if before[name] != after[name]] == list(change)
