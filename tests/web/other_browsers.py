"""Tries the main pages in Firefox and in WebKit. It is outside `make test`, and exits with 1 on a failure.

apt-get install firefox-esr webkit2gtk-driver xvfb xauth
micromamba create --prefix .tools/geckodriver --channel conda-forge geckodriver
.venv/bin/pip install selenium
xvfb-run .venv/bin/python -m tests.web.other_browsers [FOLDER_FOR_SCREENSHOTS]
"""

import glob
import shutil
import sys
import tempfile
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from tests.web.long_names import NAMES, played_arena, results_pages

GECKODRIVER = Path(__file__).parents[2] / ".tools/geckodriver/bin/geckodriver"


def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = shutil.which("firefox-esr")
    return webdriver.Firefox(options, webdriver.FirefoxService(str(GECKODRIVER)))


def webkit():
    options = webdriver.WebKitGTKOptions()
    options.binary_location = glob.glob("/usr/lib/*/webkit2gtk-4.*/MiniBrowser")[0]
    options.add_argument("--automation")
    return webdriver.WebKitGTK(options, webdriver.WebKitGTKService(shutil.which("WebKitWebDriver")))


class Reader:
    """Uses pages in one browser, and waits for what it expects."""

    def __init__(self, driver, shots):
        self.driver, self._shots = driver, shots
        driver.set_window_size(1280, 900)

    def open(self, url):
        self.driver.get("about:blank")
        self.driver.get(url)

    def find(self, selector):
        return WebDriverWait(self.driver, 90).until(
            lambda driver: driver.find_element(By.CSS_SELECTOR, selector)
        )

    def click(self, selector):
        element = self.find(selector)
        self.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
        element.click()

    def sees(self, words):
        script = "return document.body?.innerText.includes(arguments[0])"
        WebDriverWait(self.driver, 90).until(lambda driver: driver.execute_script(script, words), words)

    def looks_at(self, name):
        assert self.driver.execute_script("return document.documentElement.scrollWidth <= innerWidth"), name
        if self._shots:
            self.driver.save_screenshot(f"{self._shots}/{self.driver.name}-{name}.png")


def try_results(reader, pages):
    for name, url in pages.items():
        reader.open(url)
        reader.sees("How to make it stronger" if "bot" in name else NAMES[1][:8])
        reader.looks_at(name)
    reader.open(pages["match"])
    reader.click('[data-part="costly"]')
    reader.sees("That gave away")
    reader.click('[data-part="last"]')
    reader.sees("won the match")
    reader.open(pages["report"])
    reader.click(".bracket a")
    reader.click('[data-part="forward"]')
    reader.sees(" played the ")
    reader.open(pages["matches"])
    reader.click('[name="show"] [value="faults"]')
    reader.click(".filters button")
    WebDriverWait(reader.driver, 90).until(lambda driver: "show=faults" in driver.current_url)
    reader.open(pages["play"])
    reader.click(".playable")
    reader.find(".log-line")


def try_arena(reader, root):
    reader.open(root + "register?invite=come+in")
    reader.find('[name="name"]').send_keys(reader.driver.name)
    reader.click(".form button")
    reader.find(".cm-content")
    reader.click('[data-part="play"]')
    reader.sees("Your draft won")
    reader.looks_at("editor")
    reader.click('[data-part="submit"]')
    reader.sees("accepted as version 1")
    for path in ("", "start", "teams"):
        reader.open(root + path)
        reader.looks_at(f"arena-{path}")


if __name__ == "__main__":
    for browser in (firefox, webkit):
        with tempfile.TemporaryDirectory() as scratch, browser() as driver:
            reader = Reader(driver, sys.argv[1] if sys.argv[1:] else None)
            with results_pages(Path(scratch)) as pages:
                try_results(reader, pages)
            with played_arena(Path(scratch)) as arena:
                try_arena(reader, arena.pages)
            print(f"The pages work in {driver.name} {driver.capabilities['browserVersion']}.")
