"""A smoke test in a second engine, driven through WebDriver BiDi."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from websockets.sync.client import connect

import evalregles
from support import MIXED

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
READY = (
    "new Promise(function wait(done) { 'ready' in document.body.dataset ? done() : setTimeout(wait, 20, "
    "done) })"
)


@pytest.fixture
def firefox():
    if FIREFOX is None:
        pytest.skip("no firefox on PATH")
    Path("profile").mkdir()
    command = [
        FIREFOX,
        "--headless",
        "--offline",
        "--no-remote",
        "--profile",
        "profile",
        "--remote-debugging-port",
        "0",
    ]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(found[0] for line in process.stderr if (found := re.search(r"ws://\S+", line)))
            with connect(f"{address}/session", proxy=None, open_timeout=60) as socket:

                def send(method, **params):
                    socket.send(json.dumps({"id": 1, "method": method, "params": params}))
                    answer = json.loads(socket.recv(60))
                    assert answer["type"] == "success", answer
                    return answer["result"]

                send("session.new", capabilities={})
                yield send
        finally:
            process.kill()


def test_the_views_and_a_review_work(firefox):
    evalregles.evaluate(*MIXED).write("page.html")
    tab = firefox("browsingContext.create", type="tab")["context"]

    def run(expression):
        answer = firefox("script.evaluate", expression=expression, target={"context": tab}, awaitPromise=True)
        assert answer["type"] == "success", answer
        return answer["result"].get("value")

    def press(key):
        keys = [{"type": "keyDown", "value": key}, {"type": "keyUp", "value": key}]
        firefox("input.performActions", context=tab, actions=[{"type": "key", "id": "keys", "actions": keys}])

    url = Path("page.html").resolve().as_uri() + "#differences?type=compte_rendu"
    firefox("browsingContext.navigate", context=tab, url=url, wait="complete")
    run(READY)
    assert run("document.querySelector('.status b').textContent") == "5 differences in 2 documents"
    press("s")
    firefox("browsingContext.reload", context=tab, wait="complete")
    run(READY)
    assert run("document.querySelector('.card .decision').textContent") == "Same"
    press("\ue007")  # Enter
    assert run("document.querySelector('#view h1').textContent") == "Document cr-05"
    firefox("browsingContext.setViewport", context=tab, viewport={"width": 390, "height": 800})
    assert run("getComputedStyle(document.querySelector('.line.titles')).display") == "none"
    assert run("document.documentElement.scrollWidth") <= 390
