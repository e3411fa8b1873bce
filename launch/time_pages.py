"""Gives the size of pages, and the time until their search responds, in Chromium from PATH.

    python -m launch.time_pages gdp.html sepsis.html

Each page is searched for the title of its last result. "First search" runs from opening the file
until the filtered page is painted. "Next search" is the same for a second query.
"""

import argparse
import shutil
import statistics
from pathlib import Path

from playwright.sync_api import Browser, Playwright, sync_playwright

_BROWSERS = ("chromium", "chromium-browser", "google-chrome")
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


def chromium(playwright: Playwright) -> Browser:
    executable = next(filter(None, map(shutil.which, _BROWSERS)), None)
    if executable is None:
        raise FileNotFoundError("Chromium is not on PATH. launch/test.sh installs it.")
    return playwright.chromium.launch(executable_path=executable, args=["--disable-gpu"])


def search_times(browser: Browser, page: Path) -> list[float]:
    """The median milliseconds to the first search, and for the next."""
    runs = []
    for _ in range(_RUNS):
        with browser.new_page(viewport={"width": 1280, "height": 800}) as tab:
            tab.goto(page.resolve().as_uri())
            runs.append(tab.evaluate(_SEARCH_TWICE))
    return [statistics.median(times) for times in zip(*runs, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="+", type=Path)
    pages = parser.parse_args().pages
    print("| Page | Results | Size | First search | Next search |\n" + "| --- " * 5 + "|")
    with sync_playwright() as playwright:
        browser = chromium(playwright)
        for page in pages:
            source, (first, later) = page.read_bytes(), search_times(browser, page)
            print(
                f"| {page.name} | {source.count(b'<article '):,} | {len(source) / 1e6:.2f} MB "
                f"| {first:.0f} ms | {later:.0f} ms |"
            )


if __name__ == "__main__":
    main()
