"""Nothing is cut, on a phone or on paper."""

import pytest

import evalregles
from support import EXAMPLES, MIXED, gold, predictions, score

A4 = 718  # pixels between margins of one centimetre
LONG = "a_very_long_name_" * 8
CUT = """() => {
    const cut = [], width = document.documentElement.clientWidth;
    const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
        const text = texts.currentNode, range = document.createRange();
        const holder = text.parentElement.closest("td, .tile, .card, .line, .panel, .toolbar, #views");
        if (!holder || text.parentElement.closest("select, details:not([open]), svg")) continue;
        if (!text.data.trim()) continue;
        range.selectNode(text);
        const lines = [...range.getClientRects()], box = holder.getBoundingClientRect();
        const isOutside = lines.some((line) => line.right > Math.min(box.right, width) + 1 || line.left < 0);
        const isFigure = holder.matches("td.r") && !/[a-zà]/.test(text.data);
        const isSplit = isFigure && new Set(lines.map((line) => line.top)).size > 1;
        if (isOutside || isSplit) cut.push(text.data);
    }
    return document.documentElement.scrollWidth > width ? ["the page", ...cut] : cut;
}"""


def wide_document():
    def values(text):
        return {
            LONG + "1": text,
            LONG + "2": 1,
            "rows": [{f"column{n}": f"{n}1234,5{text}" for n in range(9)}],
        }

    return score([values("0")], [values("3") | {"rows": [values("0")["rows"][0] | {"column3": LONG}]}])


def many_systems():
    systems = [predictions(*[{"a": n % k} for n in range(20)]) for k in range(2, 11)]
    return evalregles.compare(gold(*[{"a": 0}] * 20), *systems, names=[f"{LONG[:40]}{n}" for n in range(9)])


@pytest.mark.parametrize(
    ("make", "views"),
    [
        (
            lambda: evalregles.evaluate(rules=EXAMPLES[3], bascet=True, by="type"),
            ["#overview", "#differences", "#documents", "#document?id=ref-6", "#review"],
        ),
        (wide_document, ["#overview", "#differences", "#documents", "#document?id=d1"]),
        (many_systems, ["#overview", "#differences", "#document?id=d2"]),
        (
            lambda: evalregles.audit(*MIXED, {"document": {"similarity": "indel", "threshold": 0.8}}),
            ["#overview"],
        ),
    ],
)
def test_no_figure_is_cut(show, make, views):
    page = show(make(), lang="fr")
    for view in views:
        page.evaluate("address => { location.hash = address; dispatchEvent(new Event('hashchange')) }", view)
        for media, width in (("screen", 390), ("screen", 800), ("screen", 1280), ("print", A4)):
            page.emulate_media(media=media)
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate(CUT) == [], (view, media, width)


def test_names_that_share_their_start_stay_apart(show):
    report = wide_document()
    assert all(LONG + end in show(report).inner_text("#overview") for end in "12")
    names = ["x" * 400 + middle + "x" * 400 for middle in "ab"]
    page = show(score([dict.fromkeys(names, 1)], [dict.fromkeys(names, 1)]))
    assert len(set(page.locator("#section-1 td.l").all_inner_texts())) == 2


def test_on_a_phone_each_figure_keeps_its_title(show):
    page = show(evalregles.evaluate(*MIXED))
    page.set_viewport_size({"width": 390, "height": 800})
    title = page.locator("td.r").first.evaluate("cell => getComputedStyle(cell, '::before').content")
    assert title == '"Correct"'
