import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

import evalregles
from support import EXAMPLES, MIXED, score

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]

pytestmark = pytest.mark.skipif(
    CHROMIUM is None, reason="no chromium on PATH: install it to test the HTML page"
)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@pytest.fixture
def show(browser):
    """Opens a report, and fails the test on any console message, dialog or request."""
    page, noise = browser.new_page(), []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, noise.append)
    page.on("request", lambda request: request.url.endswith("page.html") or noise.append(request.url))

    def show(report):
        report.write("page.html")
        page.goto(Path("page.html").resolve().as_uri())
        return page

    yield show
    page.close()
    assert noise == []


def shown(page):
    count = page.locator("article:not([hidden])").count()
    assert page.inner_text("#shown") == f"{count:,}"
    return count


def test_filters_and_search(show):
    page = show(evalregles.evaluate(*MIXED))
    assert shown(page) == 5
    page.select_option("[name=type]", "compte_rendu")
    assert shown(page) == 4
    page.fill("[name=search]", "ECHEANCE cr-05")
    assert shown(page) == 1
    page.get_by_role("link", name="3/5").click()
    assert (shown(page), page.input_value("[name=search]")) == (2, "")


def test_kinds_marks_and_steps(show):
    page = show(score([{"a": "Fontanel", "b": ["x", "y"], "c": 1}], [{"a": "FONTANAL", "b": ["x"]}]))
    assert page.locator("article").first.locator("mark").all_text_contents() == ["e", "A"]
    assert page.locator("article").nth(1).locator("mark").all_text_contents() == ['"y"']
    page.get_by_text("Steps").first.click()
    assert page.get_by_text('"fontanal"', exact=True).is_visible()
    page.select_option("[name=kind]", "missing")
    assert shown(page) == 1


def test_a_field_opens_into_its_paths_by_keyboard(show):
    page = show(evalregles.evaluate(*MIXED))
    assert not page.get_by_text(".responsable", exact=True).is_visible()
    page.locator(".opener").first.focus()
    page.keyboard.press("Enter")
    assert page.get_by_text(".responsable", exact=True).is_visible()


def test_markup_in_values_stays_text(show):
    attack = '"></script><img src=x onerror=alert(1)>'
    page = show(score([{attack: "a"}], [{attack: attack}]))
    assert page.locator("img").count() == 0 and "onerror=alert(1)" in page.inner_text("article")


def test_many_errors(show):
    page = show(score([{"a": 1, "b": 1, "c": 1}] * 2000, [{}] * 2000))
    assert shown(page) == 1000 and "of 6,000 errors" in page.inner_text("[role=status]")


@pytest.mark.parametrize(
    ("report", "charts"),
    [
        (lambda: evalregles.evaluate(rules=EXAMPLES[3]), 5),
        (lambda: evalregles.audit(rules=EXAMPLES[0]), 0),
        (lambda: evalregles.compare(*MIXED, MIXED[1]), 0),
    ],
)
def test_every_page_fits_a_phone(show, report, charts):
    page = show(report())
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.locator("figure").count() == charts and page.locator("svg.bar").count() > 0
