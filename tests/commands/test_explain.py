import json

from support import EXAMPLES, cli, write


def test_explain():
    result = cli("explain", "--regles", EXAMPLES[1], "actions.echeance", "2026-10-14", "14/10/26")
    assert result.stdout.startswith("Equal")
    assert "types.compte_rendu.fields.actions.fields.echeance.normalise" in result.stdout
    assert cli("explain", "f", "-5", "5").stdout.startswith("Different")
    assert cli("explain", "f", "3.10", "3.1").stdout.startswith("Different")
    write("r.toml", "[fields.f]\ntolerance = { absolute = 0.01 }")
    assert cli("explain", "--regles", "r.toml", "f", "19.99", "20.00").stdout.startswith("Equal")
    found = json.loads(cli("explain", "--format", "json", "f", '[{"n": "É"}]', '[{"n": "a"}]').stdout)
    assert (found["traces"][0]["place"], found["traces"][0]["stages"][-1]["expected"]) == ("f[0].n", "e")


def test_a_wrong_value_never_shows_a_full_score():
    assert cli("explain", "x", '["a", null]', '["a"]').stdout.startswith("Different (score 0.99)")
