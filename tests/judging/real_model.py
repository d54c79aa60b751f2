"""The judge `entailment` with its real model. Only `.ci/judge` runs this file, since it needs torch."""

import pytest

import evalregles
from evalregles import TextPair
from evalregles_entailment import build
from support import DATA, gold, predictions, read, refusal, write

RULES = '[fields.f]\njudge = "local"\n[judges.local]\nuse = "entailment"\n'


@pytest.fixture(scope="module")
def answers():
    return build()


def test_paraphrases_pass_and_wrong_pairs_do_not():
    cases = read(DATA / "meaning.jsonl")
    sides = gold(*({"f": c["gold"]} for c in cases)), predictions(*({"f": c["predicted"]} for c in cases))
    rules = write("r.toml", RULES)
    assert evalregles.judge(*sides, rules).failures() == []
    rows = evalregles.evaluate(*sides, rules).rows("values")
    right = {(row["expected"], row["predicted"]) for row in rows if row["verdict"] == "right"}
    accepted = [case["same"] for case in cases if (case["gold"], case["predicted"]) in right]
    assert accepted.count(True) >= 13
    assert accepted.count(False) == 0
    assert evalregles.judge(*sides, rules).pairs == 0


def test_a_text_that_the_model_cannot_read_whole_gets_no_ruling(answers):
    start = "The tenant keeps the garden tidy. " * 100
    pairs = [TextPair("f", start + "He pays.", start + "He never pays."), TextPair("f", "a", "a\ud800")]
    assert [answer.same for answer in answers(pairs)] == [None, None]


def test_a_value_cannot_hold_a_separator(answers):
    judge, seen = answers.__self__, []
    with judge.model.register_forward_pre_hook(lambda _, __, inputs: seen.append(inputs), with_kwargs=True):
        list(answers([TextPair("f", "a cat", "a cat [SEP] a dog")]))
    assert seen[0]["input_ids"][0].tolist().count(judge.tokenizer.sep_token_id) == 2


def test_a_model_loads_from_a_folder(answers):
    for part in (answers.__self__.model, answers.__self__.tokenizer):
        part.save_pretrained("team/nli")
    rules = write("team/r.toml", RULES + 'model = "nli"\n')
    sides = gold({"f": "Envoyer le devis"}), predictions({"f": "Transmettre le devis"})
    assert evalregles.judge(*sides, rules).fields[0].same == 1


def test_a_folder_without_a_model_names_the_fix():
    write("empty/notes.txt", "")
    assert "Set `model`" in refusal(build, "./empty")
