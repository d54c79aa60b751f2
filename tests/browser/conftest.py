import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]


@pytest.fixture(scope="session")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("no chromium on PATH: install it to test the HTML page")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def context(browser):
    """Any console message, dialog or request fails the test."""
    context, noise = browser.new_context(), []
    context.set_default_timeout(20_000)
    for event in ("console", "dialog"):
        context.on(event, noise.append)
    context.on("weberror", lambda problem: noise.append(problem.error.stack))
    context.on("request", lambda request: request.url.endswith(".html") or noise.append(request.url))
    yield context
    context.close()
    assert noise == []


@pytest.fixture
def show(context):
    page = context.new_page()

    def show(report, address="", lang="en", name="page.html"):
        report.write(name, lang=lang)
        page.goto("about:blank")
        page.goto(Path(name).resolve().as_uri() + address)
        page.wait_for_selector("body[data-ready]")
        return page

    return show
