import shutil
from functools import partial

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.web.browsing import DESKTOP, need


@pytest.fixture(scope="module")
def launch():
    program = need(shutil.which("chromium"), "chromium")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield partial(playwright.chromium.launch, executable_path=program, args=["--disable-gpu"])


@pytest.fixture(scope="module")
def browser(launch):
    return launch()


@pytest.fixture
def errors():
    """The console's. A page outlives its test's server, so a refused connection is none."""
    found = []
    yield found
    assert [error for error in found if "ERR_CONNECTION_REFUSED" not in error] == []


@pytest.fixture
def page(browser, errors):
    with browser.new_context(viewport=DESKTOP) as context:
        context.set_default_timeout(60_000)
        context.on("console", lambda message: message.type == "error" and errors.append(message.text))
        context.on("weberror", lambda raised: errors.append(str(raised.error)))
        yield context.new_page()


@pytest.fixture
def server_may_go(errors):
    yield
    errors[:] = [error for error in errors if "net::ERR_" not in error]
