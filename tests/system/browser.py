import shutil

from playwright.sync_api import Browser, Playwright

_BROWSERS = ("chromium", "chromium-browser", "google-chrome")


def chromium(playwright: Playwright) -> Browser:
    executable = next(filter(None, map(shutil.which, _BROWSERS)), None)
    if executable is None:
        raise FileNotFoundError("Chromium is not on PATH. launch/test.sh installs it.")
    return playwright.chromium.launch(executable_path=executable, args=["--disable-gpu"])
