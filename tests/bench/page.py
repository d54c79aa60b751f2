"""The page's size, and the time to write, open and filter it: python tests/bench/page.py [DOCUMENTS...]"""

import argparse
import shutil
import statistics
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from run import Bench, ours

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
ACTIONS = {
    "list the differences": "#differences",
    "filter by verdict": "#differences?verdict=wrong",
    "first search": "#differences?text=a",
    "next letter": "#differences?text=ar",
    "list the documents": "#documents",
}
# Until the frame that follows has been drawn.
TIMED = """async (address) => {
    const start = performance.now();
    location.hash = address ?? document.querySelector("#view td a").hash;
    dispatchEvent(new Event("hashchange"));
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    return (performance.now() - start) / 1000;
}"""


def visit(browser, file):
    page, start = browser.new_page(), time.perf_counter()
    page.goto(file.resolve().as_uri())
    page.wait_for_selector("body[data-ready]")
    seconds = {"open": time.perf_counter() - start}
    seconds |= {name: page.evaluate(TIMED, address) for name, address in ACTIONS.items()}
    notice = "".join(page.locator("#view .notice").all_inner_texts()) or "It holds every document."
    seconds["open a document"] = page.evaluate(TIMED)
    page.close()
    return seconds, notice


def measure(bench, browser, count):
    files, file = bench.data.invoices(count), bench.data.folder / "page.html"
    bench.table(f"{count:,} documents", {"text": ours(*files), "the page": ours(*files, "--report", file)})
    visits = [visit(browser, file) for _ in range(bench.repeats)]
    print(f"\n{file.stat().st_size / 1e6:.1f} MB. {visits[0][1]}\n\n| In Chromium | Seconds |\n|---|--:|")
    for name in visits[0][0]:
        print(f"| {name} | {statistics.median(seconds[name] for seconds, _ in visits):.2f} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("counts", nargs="*", type=int, default=[20_000, 1_000_000], metavar="DOCUMENTS")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--data", type=Path, help="a folder in which to keep the generated data")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        for count in arguments.counts:
            measure(Bench(arguments.data or Path(scratch), arguments.repeats, None), browser, count)


if __name__ == "__main__":
    main()
