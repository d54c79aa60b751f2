"""The command, with a judge that the tests install."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import evalregles
from evalregles.rules.resolve import load_rules
from support import ROOT, cli, gold, predictions, read, refusal, write

JUDGED = Path("r.judged.jsonl")
SIDES = '[gold]\npath = "g.jsonl"\n[predictions]\npath = "p.jsonl"\n'
PLUGIN = """
    import json

    def build(same="predicted == 'the ' + expected", speed=1, model=None):
        def answers(pairs):
            for pair in pairs:
                with open("asked.jsonl", "a") as log:
                    print(json.dumps([pair.expected, pair.predicted, pair.question, model]), file=log)
                names = {"path": pair.path, "expected": pair.expected, "predicted": pair.predicted}
                yield Answer(pair, eval(same, names))

        return answers

    @hookimpl
    def evalregles_judges():
        return [Judge("team", "Ignores an article", build, tuning=["speed"], folders=["model"])]
"""


@pytest.fixture(autouse=True)
def team_judge(install):
    install(PLUGIN)


def rules(fields='[fields.f]\njudge = "j"\n', top="", **options):
    table = "".join(f"{key} = {json.dumps(value)}\n" for key, value in options.items())
    return write("r.toml", f'{top}{SIDES}{fields}[judges.j]\nuse = "team"\n{table}')


def data(*pairs):
    write("g.jsonl", gold(*({"f": expected} for expected, _ in pairs)))
    write("p.jsonl", predictions(*({"f": predicted} for _, predicted in pairs)))


def asked():
    """Since the last call."""
    log = Path("asked.jsonl")
    found = read(log) if log.exists() else []
    log.unlink(missing_ok=True)
    return found


def ruled():
    return [(line["expected"], line["predicted"], line["verdict"]) for line in read(JUDGED)]


def judge(*arguments, **options):
    return evalregles.judge(rules=rules(*arguments, **options))


def test_each_distinct_pair_is_asked_once_ever():
    data(("cat", "the cat"), ("cat", "the cat"), ("dog", "wolf"), ("hen", "HEN"), ("owl", None), (1, 2))
    result = judge()
    assert ruled() == [("cat", "the cat", "same"), ("dog", "wolf", "different")]
    assert (result.passed, result.pairs, len(asked())) == (True, 2, 2 + result.probes)
    assert evalregles.evaluate(rules="r.toml").total.correct == 3
    assert "Nothing to ask" in cli("judge", "--regles", "r.toml").stdout
    assert asked() == []


def test_a_changed_judge_or_question_asks_again_but_not_its_tuning():
    data(("cat", "the cat"))
    assert [judge().rulings, judge(speed=2).rulings, judge(model="other").rulings] == [1, 0, 1]
    assert judge('[fields.f]\njudge = "j"\nquestion = "The same animal?"\n').rulings == 1
    assert asked()[-1][2] == "The same animal?"


def test_a_dry_run_counts_without_building_the_judge():
    data(("cat", "the cat"), ("dog", "wolf"))
    result = cli("judge", "--regles", rules(), "--dry-run")
    assert (result.exit_code, asked(), JUDGED.exists()) == (0, [], False)
    assert "2 pairs to judge" in result.stdout


def test_numbers_and_units_are_never_asked():
    data(("75 µg a day", "75 mg a day"), ("30 days", "60 days"), ("30 days", "thirty days"))
    judge()
    assert ruled() == [("30 days", "thirty days", "different")]


def test_what_a_person_ruled_is_not_asked():
    data(("cat", "the cat"), ("dog", "the dog"), ("dog", "the dog"))
    line = {"path": "f", "verdict": "different", "by": "AB"}
    cat, dog = ({"expected": word, "predicted": f"the {word}"} for word in ("cat", "dog"))
    write("d.jsonl", [line | cat, line | dog | {"id": "d2"}])
    judge(top='decisions = "d.jsonl"\n')
    assert ruled() == [("dog", "the dog", "same")]
    assert evalregles.evaluate(rules="r.toml").total.correct == 1


def test_the_corrected_gold_is_what_is_asked():
    data(("catt", "the cat"))
    write("d.jsonl", [{"id": "d1", "place": "f", "expected": "catt", "corrected": "cat"}])
    judge(top='decisions = "d.jsonl"\n')
    assert ruled() == [("cat", "the cat", "same")]


WORDS = [f"{a}{b}{a}{b}{b}{a}" for a in "bcdfghjklm" for b in "aeiou"]


@pytest.mark.parametrize("item", [str, lambda text: {"task": text, "who": "AB"}], ids=["texts", "objects"])
def test_a_list_of_fifty_costs_at_most_150_questions(item):
    given = [f"the {word}" if n % 2 else f"a {word}" for n, word in enumerate(WORDS)]
    data((list(map(item, WORDS)), list(map(item, reversed(given)))))
    result = judge()
    assert 50 <= len(asked()) - result.probes <= 150
    assert (result.fields[0].same, judge().pairs, asked()) == (25, 0, [])
    assert evalregles.evaluate(rules="r.toml").total.values.matched == (25 if item is str else 75)


def test_items_that_are_not_alike_are_candidates():
    data((["MIT", "Yale"], ["yale", "Massachusetts Institute of Technology"]))
    judge(same="predicted.startswith('Massachusetts')")
    assert evalregles.evaluate(rules="r.toml").total.correct == 1


def test_an_exact_list_is_asked_by_position():
    data((["cat", "dog", "hen"], ["the cat", "the dog", "hen"]))
    judge('[fields.f]\njudge = "j"\nmode = "exact"\n')
    assert ruled() == [("cat", "the cat", "same"), ("dog", "the dog", "same")]


def test_only_the_fields_that_opt_in_are_asked():
    data(({"a": "cat", "b": "dog"}, {"a": "the cat", "b": "the dog"}))
    assert [(field.path, field.same) for field in judge('[fields.f.fields.a]\njudge = "j"\n').fields] == [
        ("f.a", 1)
    ]


def test_the_entries_of_a_map_are_asked_key_by_key():
    data(({"a": "cat", "b": "dog"}, {"a": "the cat", "c": "the dog"}))
    judge('[fields.f]\njudge = "j"\nmap = true\n')
    assert [(line["path"], line["expected"]) for line in read(JUDGED)] == [("f.*", "cat")]
    assert evalregles.evaluate(rules="r.toml").total.values.matched == 1


def test_types_share_a_pair():
    write("g.jsonl", [{"id": name, "type": name, "attendu": {"f": "cat"}} for name in "ab"])
    write("p.jsonl", [{"id": name, "donnees": {"f": "the cat"}} for name in "ab"])
    assert (judge().rulings, evalregles.evaluate(rules="r.toml").total.correct) == (1, 2)


def test_a_ruling_stays_in_its_type_when_types_have_their_own_rules():
    write("g.jsonl", [{"id": name, "type": name, "attendu": {"f": "red cat"}} for name in "ab"])
    write("p.jsonl", [{"id": name, "donnees": {"f": "cat red"}} for name in "ab"])
    judge('[fields.f]\njudge = "j"\n[types.b.fields.f]\nnormalise = ["word_order"]\n')
    assert ([line["type"] for line in read(JUDGED)], evalregles.evaluate(rules="r.toml").total.correct) == (
        ["a"],
        1,
    )


def test_every_right_answer_is_asked():
    data(({"$any": ["feline", "cat"]}, "the cat"), ([{"$any": ["hound", "dog"]}], ["the dog"]))
    assert (judge().rulings, evalregles.evaluate(rules="r.toml").total.correct) == (4, 2)


def test_the_pieces_of_a_split_text_are_asked():
    data(("cat, dog", "dog, the cat"))
    judge('[fields.f]\njudge = "j"\nsplit = ","\n')
    assert (ruled(), evalregles.evaluate(rules="r.toml").total.correct) == ([("cat", "the cat", "same")], 1)


def test_a_pool_finds_the_same_pairs():
    data(*((word, f"the {word}") for word in WORDS))
    assert evalregles.judge(rules=rules(), dry_run=True, jobs=2) == evalregles.judge(
        rules=rules(), dry_run=True
    )


@pytest.mark.parametrize(
    "same",
    ["True", "expected in predicted", "'same' in predicted", "predicted in ('cat', 'dog', 'owl')"],
    ids=["everything", "negations", "instructions", "other values"],
)
def test_a_judge_that_accepts_wrong_pairs_rules_nothing(same):
    data(("cat", "the cat"), ("dog", "the dog"), ("owl", "owl"))
    result = cli("judge", "--regles", rules(same=same))
    assert (result.exit_code, JUDGED.exists()) == (1, False)
    assert 'f: the judge "j" accepted' in result.stderr


def test_each_field_has_its_own_test():
    data(({"a": "cat", "b": "dog"}, {"a": "the cat", "b": "the dog"}))
    result = judge(same="path == 'f.a' or predicted == 'the dog'")
    assert (result.passed, ruled()) == (False, [("dog", "the dog", "same")])


def test_a_typo_or_initials_are_no_known_wrong_pair():
    alike = (
        ["Tübingen", "Tübiungen"],
        ["solar cell", "cells, solar"],
        ["MIT", "Mass. Institute of Technology"],
    )
    data(*((text, f"the {text}") for texts in alike for text in texts))
    judge()
    assert [line for line in asked() if sorted(line[:2]) in map(sorted, alike)] == []


def test_a_negation_is_in_the_language_of_the_text():
    data(("Envoyer le devis", "x"), ("Send the quote", "x"), ("no fracture", "x"))
    judge()
    assert {"pas Envoyer le devis", "no Send the quote", "fracture"} <= {line[1] for line in asked()}


@pytest.mark.parametrize("same", ["1 / 0", "'yes'"])
def test_a_judge_that_breaks_keeps_what_it_ruled(same):
    data(("cat", "the cat"), ("dog", "the dog"))
    assert "team-steps" in refusal(
        judge, same=f"{same} if predicted == 'the dog' else predicted == 'the cat'"
    )
    assert ruled() == [("cat", "the cat", "same")]


def test_a_cut_anywhere_in_the_last_line_loses_nothing_else():
    data(("chat", "the chat"), ("été", "the été"))
    judge()
    whole = JUDGED.read_bytes()
    for end in (whole.index(b"\n") + 2, whole.index("é".encode()) + 1, len(whole) - 2):
        JUDGED.write_bytes(whole[:end])
        assert evalregles.evaluate(rules="r.toml").total.correct == 1
        assert (judge().rulings, JUDGED.read_bytes()) == (1, whole)
    JUDGED.write_bytes(whole[: whole.index(b"\n")])
    assert (judge().rulings, JUDGED.read_bytes()) == (1, whole)


def test_the_headline_counts_the_pairs_not_yet_judged():
    data(("cat", "the cat"), ("cat", "the cat"), ("dog", "wolf"), ("1 kg", "2 kg"))
    report = evalregles.evaluate(rules=rules())
    assert (report.to_dict()["unjudged"], report.total.correct) == (2, 0)
    assert "2 pairs are not yet judged" in report.render()
    answers = load_rules("r.toml").predictions.path
    assert "2 pairs are not yet judged" in evalregles.compare(None, answers, answers, rules="r.toml").render()
    assert "2 pairs are not yet judged" in evalregles.audit(rules="r.toml").render()
    assert "2 paires ne sont pas encore jugées" in report.render(lang="fr")
    judge()
    assert "judged" not in evalregles.evaluate(rules="r.toml").render()


def test_progress_counts_questions():
    data(("cat", "the cat"))
    calls = []
    result = evalregles.judge(rules=rules(), progress=lambda *call: calls.append(call))
    assert calls == [(n + 1, result.probes + 1) for n in range(result.probes + 1)]


def test_a_folder_is_found_beside_the_rules():
    data(("cat", "the cat"))
    write("team/nli/config.json", "{}")
    write("team/r.toml", '[fields.f]\njudge = "j"\n[judges.j]\nuse = "team"\nmodel = "nli"\n')
    result = cli("judge", "--regles", "team/r.toml", "g.jsonl", "p.jsonl", "--format", "json")
    assert json.loads(result.stdout)["file"] == str(Path("team/r.judged.jsonl"))
    assert asked()[0][3] == str(Path("team/nli").absolute())


def test_the_documented_plugin(install):
    code = re.search(r"(?s)```python\n(.*?)```", (ROOT / "docs" / "judges.md").read_text("utf-8"))[1]
    install(code, "articles")
    data(("cat", "the cat"))
    write("r.toml", f'{SIDES}[fields.f]\njudge = "a"\n[judges.a]\nuse = "article"\n')
    assert evalregles.judge(rules="r.toml").fields[0].same == 1


def test_it_needs_a_judge_and_a_file():
    data(("cat", "the cat"))
    assert "no field has a judge" in refusal(judge, "")
    table = {"judges": {"j": {"use": "team"}}, "fields": {"f": {"judge": "j"}}}
    assert "as a file" in refusal(evalregles.judge, "g.jsonl", "p.jsonl", table)


def test_scoring_imports_no_library_of_a_model():
    data(("cat", "the cat"))
    judges = '[judges.a]\nuse = "entailment"\n[judges.b]\nuse = "chat"\nmodel = "m"\n'
    write("r.toml", f'{SIDES}[fields.f]\njudge = "a"\n{judges}base_url = "http://127.0.0.1/v1"\n')
    code = "import sys, evalregles; evalregles.evaluate(rules='r.toml'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"openai", "torch", "transformers", "evalregles_entailment.model"}.isdisjoint(modules)


def test_a_missing_extra_names_the_fix(monkeypatch):
    data(("cat", "the cat"))
    monkeypatch.setitem(sys.modules, "evalregles_entailment.model", None)
    write("r.toml", f'{SIDES}[fields.f]\njudge = "a"\n[judges.a]\nuse = "entailment"\n')
    assert "r.toml: judges.a: it needs the extra `entailment`" in refusal(evalregles.judge, rules="r.toml")
