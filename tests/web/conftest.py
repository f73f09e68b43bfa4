import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.web.browsing import DESKTOP, need


@pytest.fixture(scope="module")
def browser():
    program = need(shutil.which("chromium"), "chromium")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])


@pytest.fixture
def page(browser):
    errors = []
    with browser.new_context(viewport=DESKTOP) as context:
        context.set_default_timeout(60_000)
        tab = context.new_page()
        tab.on("console", lambda message: message.type == "error" and errors.append(message.text))
        tab.on("pageerror", lambda error: errors.append(str(error)))
        yield tab
    assert not errors
