"""Gives the size of pages, and the time until their search responds, in Chromium from PATH.

Each page is searched for the title of its last result. "First search" runs from opening the file
until the filtered page is painted. "Next search" is the same for a second query.
"""

import argparse
import statistics
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from tests.system.browser import chromium
from truce_jax.evaluation.tables import markdown_table

_RUNS = 5
# The second frame begins once the first has been painted.
_SEARCH_TWICE = """async () => {
    const search = document.querySelector("input"), links = document.querySelectorAll("nav li a");
    const find = async (link) => {
        search.value = link.textContent;
        search.dispatchEvent(new Event("input"));
        for (const frame of [1, 2]) await new Promise(requestAnimationFrame);
        return performance.now();
    };
    const first = await find(links[links.length - 1]);
    return [first, await find(links[1]) - first];
}"""


def search_times(browser: Browser, page: Path) -> list[float]:
    """The median milliseconds to the first search, and for the next."""
    runs = []
    for _ in range(_RUNS):
        with browser.new_page(viewport={"width": 1280, "height": 800}) as tab:
            tab.goto(page.resolve().as_uri())
            runs.append(tab.evaluate(_SEARCH_TWICE))
    return [statistics.median(times) for times in zip(*runs, strict=True)]


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("pages", nargs="+", type=Path)
    pages = parser.parse_args().pages
    rows = []
    with sync_playwright() as playwright:
        browser = chromium(playwright)
        for page in pages:
            source, times = page.read_bytes(), search_times(browser, page)
            size = f"{source.count(b'<article '):,}", f"{len(source) / 1e6:.2f} MB"
            rows.append([page.name, *size, *(f"{time:.0f} ms" for time in times)])
    print(markdown_table(["Page", "Results", "Size", "First search", "Next search"], rows))
