"""From the first key to the new score."""

from pathlib import Path
from random import Random
from string import ascii_lowercase

import pytest

import evalregles
from evalregles.rules.decisions import fingerprint
from evalregles.rules.resolve import load_rules
from support import CORD, MIXED, faced, gold, predictions, read, score, write

DECIDED = {"decisions": "decisions*.jsonl"}


def press(page, keys):
    for key in keys:
        page.keyboard.press(key)


def press_on_all(page, key, count):
    script = "([key, count]) => { while (count--) dispatchEvent(new KeyboardEvent('keydown', { key })) }"
    page.evaluate(script, [key, count])


def download(page):
    page.locator("#views a[href='#review']").click()
    with page.expect_download() as pending:
        page.get_by_role("button", name="Download").click()
    for earlier in Path().glob(DECIDED["decisions"]):
        earlier.unlink()
    pending.value.save_as(pending.value.suggested_filename)
    return read(Path(pending.value.suggested_filename))


def test_a_review_from_first_key_to_new_score(show):
    expected = [
        {"city": "Tübiungen", "task": "Envoyer le devis", "total": 10, "year": 2020},
        {"city": "Lyon", "task": "Envoyer le devis", "total": 5, "year": 2021},
    ]
    predicted = [
        {"city": "Tübingen", "task": "Transmettre le devis", "total": 11, "year": 2002},
        {"city": "Lyon", "task": "Transmettre le devis", "total": 5, "year": 2021},
    ]
    page = show(score(expected, predicted), "#review")
    page.fill("[name=by]", "AB")
    page.get_by_role("link", name="Review the differences").click()
    press(page, "gssuet")
    page.keyboard.type("2002.0x\n")
    assert "not JSON" in page.inner_text("dialog")
    press(page, ["Backspace", "Enter"])
    page.reload()
    page.wait_for_selector("body[data-ready]")
    states = ["The gold becomes Tübingen", "Same", "Real error", "The gold becomes 2002.0", "Same"]
    assert page.locator(".card .decision").all_inner_texts() == states
    lines = download(page)
    assert {line["by"] for line in lines} == {"AB"} and len(lines) == 4
    report = score(expected, predicted, DECIDED)
    assert faced(report) == [("total", "total", 10, 11, "wrong")]
    assert (report.decisions.verdicts, report.decisions.unused, report.decisions.stale) == (4, 0, 0)


def test_edits_of_one_list_become_one_line(show):
    expected = [{"rows": [{"n": "Vis", "p": 1.0}, {"n": "Clou", "p": 2}, {"n": "Écrou", "p": 10**20 + 1}]}]
    predicted = [{"rows": [{"n": "Vis", "p": 7}, {"n": "Patte", "p": 8}, {"n": "Écrou", "p": 10**20 + 1}]}]
    rules = {"fields": {"rows": {"mode": "ordered"}}}
    page = show(score(expected, predicted, rules), "#document?id=d1")
    press(page, "g")
    assert "the whole of rows[1]" in page.inner_text(".advice")
    press(page, "gg")
    [line] = download(page)
    assert (line["place"], line["expected"], line["corrected"]) == (
        "rows",
        expected[0]["rows"],
        predicted[0]["rows"],
    )
    assert score(expected, predicted, rules | DECIDED).total.accuracy == 1


@pytest.mark.parametrize("nothing", [None, ""])
def test_a_ruling_on_a_missing_value_holds_in_its_document_only(show, nothing):
    expected, predicted = [{"a": "x", "b": 1}] * 2, [{"a": nothing, "b": 1}] * 2
    page = show(score(expected, predicted), "#differences")
    press(page, "s")
    download(page)
    assert [row["id"] for row in score(expected, predicted, DECIDED).rows("differences")] == ["d2"]


SHAPES = {
    "split": ({"f": "a1; b2; c3"}, {"f": "A1; c4; zzz"}, {"split": ";"}),
    "as_list": ({"f": {"n": "Vis"}}, {"f": [{"n": "Vis"}, {"n": "Clou"}]}, {"as_list": True}),
    "map": ({"f": {"Anglais": "C1", "C.": "B"}}, {"f": {"anglais": "C2", "Node.js": "A"}}, {"map": True}),
    "dotted and omitted": (
        {"f": {"a": 1}},
        {"f": {"a": 1, "dc.title": "x"}, "dc.date": "y"},
        {"extra": "error"},
    ),
    "split facing null": ({"f": "a; b", "k": 1}, {"f": None, "k": 1}, {"split": ";"}),
    "as_list facing null": ({"f": "Paris", "k": 1}, {"f": None, "k": 1}, {"as_list": True}),
    "unique": ({"f": ["aa", "bb", "BB"]}, {"f": ["aa"]}, {"unique": True}),
    "unique pieces": ({"f": "aa;aa;bb"}, {"f": "aa"}, {"unique": True, "split": ";"}),
    "unscored keys": (
        {"f": [{"n": "Vis", "t": ""}], "g": None},
        {"f": [{"n": "Vis", "t": "", "sure": 1}, {"n": "Patte", "t": "", "sure": 0.9}], "g": None},
        {},
    ),
    "another shape": ({"f": "x", "g": [1, 2]}, {"f": {"a": 1}, "g": None}, {}),
    "any": ({"f": {"$any": ["Lyon", "Lugdunum"]}}, {"f": "Paris"}, {}),
    "inner lists": (
        {"f": [{"n": "a", "t": ["x", "y"]}, {"n": "b", "t": []}]},
        {"f": [{"n": "b", "t": ["z", "z"]}, {"n": "a", "t": ["y"]}]},
        {},
    ),
    "rows": ({"f": [[1, 2], [3, 4]]}, {"f": [[3, 5, 6], [1, 2], [9, 8]]}, {}),
    "proto": ({"f": [{"__proto__": "abc", "n": 1}]}, {"f": [{"__proto__": "abd", "n": 1}, {"n": 2}]}, {}),
}


@pytest.mark.parametrize("key", "sg")
def test_each_shape_can_be_decided(show, key):
    records = [{"id": name, "type": name, "attendu": shape[0]} for name, shape in SHAPES.items()]
    answers = [{"id": name, "donnees": shape[1]} for name, shape in SHAPES.items()]
    rules = {"types": {name: {"fields": {"f": shape[2]}} for name, shape in SHAPES.items()}}
    rules["types"]["dotted and omitted"]["extra"] = "error"
    records.append(
        {"id": "other", "type": "dotted and omitted", "attendu": {"dc.date": "z", "f": {"dc.title": "z"}}}
    )
    answers.append({"id": "other", "donnees": records[-1]["attendu"]})
    before = evalregles.evaluate(records, answers, rules)
    page = show(before, "#differences")
    press_on_all(page, key, len(faced(before)))
    download(page)
    after = evalregles.evaluate(records, answers, rules | DECIDED)
    assert faced(after) == [] and after.decisions.stale == 0


def random_orders(seed):
    """Gold orders, and answers with values changed, dropped, added, reshaped and shuffled."""
    random = Random(seed)

    def word():
        return "".join(random.choices(ascii_lowercase, k=12))

    def line():
        return {
            "name": word(),
            "price": random.random(),
            "tags": [word() for _ in range(random.randrange(3))],
        }

    def answer(value, key=None):
        if key not in (None, "name") and random.random() < 0.15:
            return random.choice([None, "", word(), [word()], 7, True])
        if isinstance(value, dict):
            return {key: answer(inner, key) for key, inner in value.items()} | {"unscored": word()}
        if not isinstance(value, list):
            return value
        items = [answer(item) for item in value if random.random() < 0.8]
        items += [line() if key == "lines" else word() for _ in range(random.choice([0, 0, 1, 2]))]
        return random.sample(items, len(items)) if key == "tags" else items

    orders = [{"name": word(), "to": line(), "lines": [line() for _ in range(4)]} for _ in range(40)]
    return orders, list(map(answer, orders))


@pytest.mark.parametrize(("key", "mode"), [("s", "set"), ("e", "set"), ("g", "set"), ("g", "ordered")])
def test_whatever_it_downloads_is_scored(show, key, mode):
    data, rules = (
        random_orders(key + mode),
        {"fields": {"lines": {"mode": mode, "fields": {"tags": {"mode": "set"}}}}},
    )
    before = score(*data, rules)
    page = show(before, "#differences")
    press_on_all(page, key, len(faced(before)))
    download(page)
    after = score(*data, rules | DECIDED)
    assert len(faced(before)) > 200 and (after.decisions.stale, after.decisions.unused) == (0, 0)
    assert faced(after) == (faced(before) if key == "e" else [])


@pytest.mark.skipif(not CORD.exists(), reason="the public data is not there")
@pytest.mark.parametrize("key", "sg")
def test_every_difference_of_cord_can_be_decided(show, key):
    page = show(evalregles.evaluate(rules=CORD), "#differences")
    press_on_all(page, key, 88)
    download(page)
    assert evalregles.evaluate(rules={"extends": str(CORD)} | DECIDED).total.accuracy == 1


def test_one_report_s_work_never_shows_in_another(show, context):
    first, second = (score([{"a": "x", "b": n}], [{"a": "y", "b": n}]) for n in (1, 2))
    page = show(first, "#differences")
    press(page, "s")
    assert show(second, "#differences").inner_text(".card .decision") == ""
    assert show(first, "#differences", "fr").inner_text(".card .decision") == "Équivalentes"
    other = context.new_page()
    other.goto(page.url)
    other.wait_for_selector("[data-decision=same]")
    press(other, "e")
    page.wait_for_selector("[data-decision=different]")


def test_without_storage_it_says_that_the_review_is_not_kept(show, context):
    context.add_init_script("Object.defineProperty(window, 'localStorage', { get() { throw new Error() } })")
    page = show(evalregles.evaluate(*MIXED), "#differences")
    assert "will not keep your review" in page.inner_text(".advice")
    press(page, "s")
    assert len(download(page)) == 1 and "will not keep" in page.inner_text(".notice")


def test_a_redacted_page_has_no_review(show):
    page = show(evalregles.evaluate(*MIXED).redact(), "#differences")
    press(page, "sg")
    assert page.locator("[data-decision=same], [href='#review']").count() == 0
    assert page.inner_text("dd.expected") == "[redacted]"


def test_suspect_gold_is_reviewed_alike(show):
    records, answers = gold({"a": "Lyom", "b": 1}), [predictions({"a": "Lyon", "b": n}) for n in (1, 2, 3)]
    page = show(evalregles.compare(records, *answers), "#review")
    page.get_by_role("link", name="Suspect gold").click()
    assert page.locator(".card .place").all_inner_texts() == ["a"]
    press(page, "g")
    download(page)
    assert evalregles.evaluate(records, answers[0], DECIDED).total.accuracy == 1


def test_a_judge_s_ruling_is_reviewed_alike(show):
    rules = 'decisions = "decisions*.jsonl"\n[judges.j]\nuse = "entailment"\n[fields.a]\njudge = "j"\n'
    resolved = load_rules(write("r.toml", rules))
    asked = fingerprint(resolved.judges, resolved.document.fields["a"])
    ruling = {
        "path": "a",
        "expected": "up",
        "predicted": "down",
        "verdict": "same",
        "judge": "j",
        "asked": asked,
    }
    write("r.judged.jsonl", [ruling])
    report = score([{"a": "up"}], [{"a": "down"}], "r.toml")
    page = show(report, "#review")
    page.get_by_role("link", name="Judges’ rulings").click()
    assert report.total.correct == 1 and "same, says j" in page.inner_text(".card")
    press(page, "e")
    download(page)
    assert score([{"a": "up"}], [{"a": "down"}], "r.toml").total.correct == 0


def test_an_item_that_two_runs_give_is_added_once(show):
    runs = [
        predictions({"f": [{"a": "x"}, item]}) for item in ({"a": "Paris", "b": 1}, {"b": 1, "a": "PARIS"})
    ]
    records = gold({"f": [{"a": "x", "b": None}]})
    page = show(evalregles.evaluate(records, runs), "#differences")
    press(page, "gjjg")
    download(page)
    assert evalregles.evaluate(records, runs, DECIDED).total.accuracy == 1


def test_a_decision_from_another_row_stays(show):
    page = show(score([{"a": "x1"}] * 3, [{"a": "x2"}] * 3), "#differences")
    press(page, "sjg")
    assert page.locator(".card .decision").all_inner_texts() == ["Same", "The gold becomes x2", "Same"]
    press(page, "kg")
    assert page.locator(".card .decision").all_inner_texts() == ["The gold becomes x2"] * 2 + [""]


def test_a_ruling_in_a_map_holds_in_its_document_only(show):
    data = (
        [{"m": {"aspirin": True}}, {"m": {"warfarin": True}}],
        [{"m": {"aspirin": False}}, {"m": {"warfarin": False}}],
    )
    rules = {"fields": {"m": {"map": True}}}
    page = show(score(*data, rules), "#differences")
    press(page, "s")
    download(page)
    assert [row[0] for row in faced(score(*data, rules | DECIDED))] == ["m.warfarin"]


def test_a_second_round_shows_the_first_and_may_overturn_it(show):
    data = [{"a": "x1", "b": "y1"}], [{"a": "x2", "b": "y2"}]
    page = show(score(*data), "#differences")
    press(page, "e")
    write("0-first.jsonl", download(page))
    rules = {"decisions": "0-first.jsonl"}
    page = show(score(*data, rules), "#review")
    page.get_by_role("link", name="Review the differences").click()
    assert page.inner_text(".card .decision").startswith("Real error, says browser")
    press(page, "sks")
    download(page)
    assert score(*data, {"decisions": "*.jsonl"}).total.accuracy == 1
