"""Finding one's way: the overview, the differences, the documents, the comparison and the audit."""

import re
from pathlib import Path

import pytest

import evalregles
from evalregles.render.html import holding
from support import CORD, DATA, EXAMPLES, MIXED, gold, one, predictions, score, write

ORDER = {"client": "Aubry", "lines": [{"name": "Vis", "price": 12}, {"name": "Écrou", "price": 3}]}


def status(page):
    return page.inner_text(".status b")


def texts(page, selector):
    return page.locator(selector).all_inner_texts()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()


def ready(page):
    page.wait_for_selector("body[data-ready]")


def test_filters_give_their_own_total_and_live_in_the_address(show):
    page = show(evalregles.evaluate(*MIXED))
    follow(page, "Differences")
    assert status(page) == "6 differences in 3 documents"
    page.select_option("[name=type]", label="compte_rendu")
    page.select_option("[name=path]", label="date_reunion (1)")
    assert status(page) == "1 difference in 1 document" and texts(page, ".card .place") == ["date_reunion"]
    page.reload()
    ready(page)
    assert texts(page, "[name=path] :checked") == ["date_reunion (1)"] and page.locator(".card").count() == 1
    page.go_back()
    page.wait_for_function("() => document.querySelectorAll('.card').length === 5")
    assert texts(page, "[name=path] :checked") == ["All"]
    page.keyboard.press("/")
    page.keyboard.type("ECHEANCE cr-05")
    assert texts(page, ".card .place") == ["actions[0].echeance", "actions[1].echeance"]
    page.go_back()
    page.wait_for_function("() => document.querySelectorAll('.card').length === 5")
    assert page.input_value("[name=text]") == ""


@pytest.mark.parametrize(
    "make",
    [
        lambda: evalregles.evaluate(rules=EXAMPLES[3], bascet=True, by="type"),
        lambda: evalregles.evaluate(*MIXED),
        pytest.param(
            lambda: evalregles.evaluate(rules=CORD),
            marks=pytest.mark.skipif(not CORD.exists(), reason="the public data is not there"),
        ),
    ],
)
def test_every_count_and_id_of_the_overview_leads_to_its_rows(show, make):
    page = show(make())
    found = page.evaluate("""() => [...document.querySelectorAll("#overview a[href^='#d']")].map((link) => {
        link.click();
        const shown = document.querySelector("#view .status b") ?? document.querySelector("#view h1");
        return [link.closest("td")?.dataset.title, link.textContent, shown.textContent];
    })""")
    counts = [(text, shown) for title, text, shown in found if title in ("Differences", "Values")]
    assert len(counts) > 4 and all(shown.startswith(f"{text} difference") for text, shown in counts)
    assert all(re.match(r"[1-9]|Document \S|No difference", shown) for _, _, shown in found)


def test_a_confusion_leads_to_its_documents(show):
    expected = [{"kind": kind} for kind in ["Bill", "b-ill!", "BILL", "quote", "quote", "order", "order"]]
    predicted = [{"kind": kind} for kind in ["quote", "Quote", "order", "quote", "quote", "order", "order"]]
    page = show(score(expected, predicted))
    page.locator("section", has_text="Expected ↓").get_by_role("link", name="2").click()
    assert status(page) == "2 differences in 2 documents"


def test_line_items_are_a_table_of_pairs_and_only_the_real_error_is_marked(show):
    lines = [{"name": "Rondelle", "price": 1}, {"name": "ECROU", "price": 3}, {"name": "VIS", "price": 13}]
    page = show(score([ORDER], [{"client": "AUBRI", "lines": lines}]), "#document?id=d1")
    rows = [row.split() for row in texts(page, ".items tbody")]
    assert rows == [
        ["[0]", "Vis", "VIS", "12", "13"],
        ["[1]", "Écrou", "ECROU", "3"],
        ["spurious", "Rondelle", "1"],
    ]
    assert texts(page, ".fields mark") == ["y", "I", "2", "3"]


def test_marks_follow_the_rules(show):
    assert texts(show(one("Fontanel", "fontanel", normalise=[]), "#differences"), ".card mark") == ["F", "f"]
    page = show(one("2026-10-14", "15/10/2026", normalise=[{"use": "date", "order": "DMY"}]), "#differences")
    assert texts(page, ".compared") == ["compared as 2026-10-14", "compared as 2026-10-15"]
    assert texts(page, ".card mark") == ["4", "5"]
    page.get_by_text("Steps").click()
    assert '"15/10/2026"' in page.inner_text(".steps")


def test_a_long_text_opens_at_its_difference(show):
    text = "😀 Lorem, ipsum dolor. " * 2000
    page = show(one(text + "owes 500" + text, text.upper() + "owes 900" + text), "#differences")
    assert texts(page, ".card mark") == ["5", "9"] and len(page.inner_text("dd.expected")) < 300
    page.locator("dd.expected .ellipsis").first.click()
    assert page.inner_text("dd.expected") == text + "owes 500" + text


def test_long_numbers_keep_their_digits(show):
    number = 12345678901234567891
    page = show(score([{"a": number, "b": number}], [{"a": number, "b": number + 1}]), "#document?id=d1")
    assert texts(page, ".fields .literal") == [str(number)] * 3 + [str(number + 1)]


def test_a_failed_document_takes_one_card(show):
    page = show(score([ORDER, ORDER], [ORDER, "Sorry"]), "#differences", "fr")
    assert status(page) == "5 différences dans 1 document" and page.locator(".card").count() == 1
    assert not re.search(r"\b(is|not|its)\b", page.inner_text(".card"))
    assert page.get_by_role("button", name="Vraie erreur").is_disabled()
    page.keyboard.press("Enter")
    assert "Ce document est en échec" in page.inner_text(".notice")


def test_documents_come_worst_first_and_back_finds_the_cursor(show):
    expected = [{"a": "x", "b": "y"}] * 120
    page = show(score(expected, [{"a": "z", "b": "y"}] * 119 + [{"a": "z", "b": "z"}]), "#documents")
    assert texts(page, "#view td.l")[:2] == ["d120", "d1"]
    page.fill("[name=text]", "d999")
    assert status(page) == "No document that was scored has the id “d999”."
    follow(page, "Differences")
    for _ in range(60):
        page.keyboard.press("j")
    page.keyboard.press("Enter")
    assert page.inner_text("#view h1") == "Document d61"
    page.keyboard.press("n")
    assert page.inner_text("#view h1") == "Document d62"
    page.evaluate("history.go(-2)")
    assert page.inner_text(".card[aria-current] .document") == "document d61"


def test_the_source_sits_beside_the_values(show):
    records = gold(ORDER, text="Commande AUBRY :\n12 vis, et 3 écrous. Visserie <b>.")
    answer = {"client": "Aubry", "lines": [{"name": "Vis", "price": 12}, {"name": "Boulon", "price": 3}]}
    report = evalregles.evaluate(records, predictions(answer), {"gold": {"source": "text"}})
    page = show(report, "#document?id=d1")
    assert texts(page, ".source-text mark.right") == ["AUBRY", "12", "vis", "3"]
    assert "Visserie <b>." in page.inner_text(".source-text")
    assert texts(page, ".fields .predicted:has(.flag) .text") == ["Boulon"]
    page = show(report, "#differences?pattern=unsourced")
    assert status(page) == "1 difference in 1 document"
    assert show(report.redact(), "#document?id=d1").locator(".source").count() == 0


@pytest.mark.parametrize(
    ("pattern", "name", "link"),
    [
        ("scans/{id}.pdf", "a b#1", "./../rules/scans/a%20b%231.pdf"),
        ("scans/{id}.pdf", "2026/07", "./../rules/scans/2026/07.pdf"),
        ("{id}", "javascript:alert(1)", "./../rules/javascript%3Aalert(1)"),
        ("scans/{id}", "../../secret", "./../rules/scans/..%2F..%2Fsecret"),
        ("https://example.org/d/{id}", "$&7", "https://example.org/d/%24%267"),
    ],
)
def test_a_file_is_linked_from_where_the_page_is(show, pattern, name, link):
    rules = write("rules/r.toml", f'[gold]\nsource = "{pattern}"\n')
    report = evalregles.evaluate(
        [{"id": name, "attendu": {"a": 1}}], [{"id": name, "donnees": {"a": 2}}], rules
    )
    Path("out").mkdir()
    page = show(report, "#differences", name="out/page.html")
    page.keyboard.press("Enter")
    assert page.get_by_role("link", name="Open the source").get_attribute("href") == link


def test_users_text_stays_text(show):
    text = '"></script><img src=x onerror=alert(1)><!--\u202e'
    records = [{"id": text, "type": text, "s": text, "attendu": {text: [{text: "a"}], "__proto__": "a"}}]
    answers = [{"id": text, "donnees": {text: [{text: "a" + text}], "__proto__": text}}]
    page = show(evalregles.evaluate(records, answers, {"gold": {"source": "s"}}, by="s"), "#differences")
    page.keyboard.press("g")
    for view in ("Review", "Documents", "Overview", "Differences"):
        page.locator("#views").get_by_role("link", name=view).click()
        assert "onerror=alert(1)" in page.inner_text("main") and "\u202e" not in page.inner_text("main")
    page.keyboard.press("Enter")
    assert "onerror" in page.inner_text(".source") and page.locator("img").count() == 0


def test_past_its_size_the_page_says_what_it_holds(show, monkeypatch):
    monkeypatch.setattr(holding, "MOST_DOCUMENTS", 100)
    expected = [{"a": f"a{n}", "b": f"b{n}", "c": f"c{n}"} for n in range(3000)]
    predicted = [values | {"a": "x"} if n % 2 else values for n, values in enumerate(expected)]
    report = score(expected, [*predicted[:-1], dict.fromkeys("abc", "x")])
    page = show(report, "#differences?path=a")
    assert "holds 100 of the 3,000 documents" in page.inner_text(".notice")
    assert re.fullmatch(r"1,500 differences, of which this page holds \d\d", status(page))
    follow(page, "Overview")
    follow(page, "d3000 (3 of 3)")
    assert texts(page, ".fields .expected") == ["a2999", "b2999", "c2999"]
    page = show(report, "#documents?show=perfect")
    name = texts(page, "#view td.l")[-1]
    follow(page, name)
    assert texts(page, ".fields .expected") == [f"{field}{int(name[1:]) - 1}" for field in "abc"]
    assert "may be one of the others" in show(report, "#document?id=d1").inner_text(".notice")


def test_a_report_without_right_values_says_so(show):
    for report in (
        evalregles.load(DATA / "format-1" / "report.json"),
        evalregles.evaluate(*MIXED, details=False),
    ):
        page = show(report, "#differences")
        page.keyboard.press("Enter")
        assert (
            "Only the differences" in page.inner_text(".notice")
            and page.locator(".fields .selectable").count()
        )


def test_a_regression_leads_to_the_values_that_broke(show):
    def order(price, note):
        return {"lines": [{"name": "Vis", "price": price, "note": note}]}

    old, new = predictions(*[order(12, "bad")] * 30), predictions(*[order(21, "bad")] * 29, None)
    page = show(evalregles.compare(gold(*[order(12, "good")] * 30), old, new, names=["old", "new"]))
    assert page.locator(".headline.bad").count() == 1
    assert "★ 100%" in page.locator("tr.inside", has_text=".price").inner_text()
    page.locator("p", has_text="lines.price: F1 fell").get_by_role("link").click()
    assert status(page) == "30 differences in 30 documents"
    assert page.locator(".card dl").first.inner_text().split() == "Expected 12 old 12 right new 21".split()
    assert "null prediction" in page.locator(".card").last.inner_text()
    page.keyboard.press("Enter")
    page.locator(".runs a", has_text="old").click()
    assert texts(page, ".fields .predicted .text") == ["bad"]


def test_the_audit_shows_its_outcome_and_what_signs(show):
    rules = {"fields": {"nom": {"normalise": ["word_order", "text"]}}}
    page = show(evalregles.audit(*MIXED, rules))
    assert page.locator(".headline.weak").count() == 1
    assert 'waive = ["order"]' in page.inner_text(".finding pre") and page.locator(".finding mark").count()
    assert show(evalregles.audit(*MIXED)).locator(".headline.good").count() == 1


def test_it_works_in_a_notebook(context):
    page = context.new_page()
    page.goto(Path(write("book.html", evalregles.evaluate(*MIXED)._repr_html_())).resolve().as_uri())
    frame = page.frame_locator("iframe")
    frame.locator("body[data-ready]").wait_for()
    frame.locator("#views").get_by_role("link", name="Differences").click()
    frame.locator("[name=text]").press_sequentially("cr-05")
    assert frame.locator(".status b").inner_text() == "4 differences in 1 document"
    assert "will not keep your review" in frame.locator(".advice").inner_text()


def test_a_mangled_address_breaks_nothing(show):
    page = show(evalregles.compare(*MIXED, MIXED[1]))
    for view in ("differences", "documents", "document", "review", "overview", "constructor"):
        for value in ("", "-1", "1.5", "length", "__proto__", "%", "99"):
            names = "system run slice page pattern at show change list expected section".split()
            query = "&".join(f"{name}={value}" for name in names)
            address = f"#{view}?id=cr-05&{query}"
            page.evaluate("to => { location.hash = to; dispatchEvent(new Event('hashchange')) }", address)
            assert page.locator("h1:visible").count() == 1, address


def test_the_source_is_searched_by_whole_words(show):
    found, lacking = ["oeuvre", "CO-OP", "3,5", "東京", "N/A", "-"], ["Ann", "12.50", "35"]
    records = gold(dict.fromkeys(found + lacking, "x"), text="Joanne, Œuvre co op: 1,250.00 et 3.5 在東京都")
    rules = {"gold": {"source": "text"}, "document": {"nulls": ["N/A"]}}
    report = evalregles.evaluate(records, predictions({text: text for text in found + lacking}), rules)
    assert sorted(texts(show(report, "#differences?pattern=unsourced"), ".card .place")) == sorted(lacking)


def test_what_both_systems_invent_is_neither_broken_nor_fixed(show):
    records = gold({"f": ["aa"]}, {"f": ["aa"]})
    old, new = predictions(*[{"f": ["aa", "Paris"]}] * 2), predictions({"f": ["aa", "PARIS"]}, None)
    page = show(evalregles.compare(records, old, new), "#differences?change=fixed")
    assert status(page) == "No difference"
    page.select_option("[name=change]", label="Broken")
    assert texts(page, ".card .document") == ["document d2"]
