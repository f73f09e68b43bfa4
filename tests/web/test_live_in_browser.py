"""Pages that update themselves, in Chromium."""

import re
import subprocess
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from tests.e2e.support import BRISCA, brisca
from tests.records.sample import make_folder, scheduled_deals
from tests.web.browsing import look, part
from tests.web.support import served

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("browser")]

GATED_BOT = """
import os, time
from brisca_bot import run

met = set()

def choose(turn):
    met.add(turn.match_id)
    while len(met) > 2 and not os.path.exists("gate"):
        time.sleep(0.02)
    return turn.legal_actions[0]

run(choose)
"""
HIDE = """() => {
    Object.defineProperty(document, "hidden", {value: true});
    document.dispatchEvent(new Event("visibilitychange"));
}"""


@contextmanager
def run_with_pages(tmp_path, *arguments):
    """Its URL. At the end of the block the run is let through its gate, and waited for."""
    command = [BRISCA, "run", *arguments, "--web=127.0.0.1:0"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as run:
        try:
            yield next(found[0] for line in run.stderr if (found := re.search(r"http://\S+/", line))), run
        finally:
            (tmp_path / "gate").touch()
        run.stderr.read()


def add_deals(folder, count):
    with folder.open(write=True) as store:
        for _, deal in zip(range(count), scheduled_deals(store), strict=False):
            store.add_matches(deal)


@pytest.mark.usefixtures("server_may_go")
def test_every_tab_gets_the_final_standings_and_is_told_that_the_run_has_ended(page, tmp_path):
    (tmp_path / "gated.py").write_text(GATED_BOT)
    one_by_one = ["--deals=independent", "--matches-at-once=1", "--concurrency=1", "--move-time=none"]
    with run_with_pages(tmp_path, "gated.py", "house:greedy", "--matches=8", *one_by_one) as (url, run):
        background = page.context.new_page()
        for tab in (background, page):
            tab.goto(url)
            expect(part(tab, "finished")).to_have_text(re.compile("^[1-7]$"))
        background.evaluate(HIDE)
        expect(page.locator(".title .badge")).to_have_text("running")
        expect(page.locator(".lost-touch")).to_be_hidden()
        before = page.locator(".ratings tbody").inner_text()
        page.evaluate("window.neverReloaded = true")
    assert run.returncode == 0
    for tab in (page, background):
        expect(part(tab, "finished")).to_have_text("8")
        expect(tab.locator(".title .badge")).to_have_text("finished")
        expect(tab.locator(".lost-touch")).to_be_visible()
        expect(tab.locator(".lost-touch")).to_contain_text(re.compile("has ended.*brisca view"))
    assert page.locator(".ratings tbody").inner_text() != before
    with page.expect_event("requestfailed", lambda request: request.method == "HEAD"):
        page.locator(".ratings a").first.click()
    look(page, "ended")
    assert page.evaluate("window.neverReloaded")


@pytest.mark.usefixtures("server_may_go")
def test_a_tournament_says_whom_it_waits_for(page, tmp_path):
    with run_with_pages(tmp_path, "Zoë=remote", "Álvaro=remote", "house:greedy", "--matches=2") as (url, run):
        try:
            page.goto(url)
            expect(page.locator("main .notice")).to_contain_text("Waiting for Álvaro, Zoë to connect")
            look(page, "waiting")
        finally:
            run.terminate()


def test_an_update_keeps_the_focus_and_the_selection_when_rows_change_places(page, tmp_path):
    folder = make_folder(tmp_path, matches=20)
    with served(folder) as url:
        page.goto(url)
        names = page.locator(".ratings tbody a")
        first, second, third = names.all_inner_texts()
        names.first.focus()
        names.nth(1).evaluate("link => getSelection().selectAllChildren(link)")
        names.first.focus()
        brisca("disqualify", tmp_path, first, "--reason", "copied")
        expect(names).to_have_text([second, third, first])
        assert page.evaluate("[document.activeElement.textContent, String(getSelection())]") == [
            first,
            second,
        ]
        page.goto("about:blank")


def test_a_click_that_spans_an_update_follows_the_link_that_was_pressed(page, tmp_path):
    with served(make_folder(tmp_path, matches=20)) as url:
        page.goto(url)
        link = page.locator(".ratings tbody a").first
        name = link.inner_text()
        link.hover()
        page.mouse.down()
        with page.expect_event("requestfinished", lambda request: request.url == url):
            brisca("disqualify", tmp_path, name, "--reason", "copied")
        page.mouse.up()
        expect(page.locator("h1")).to_have_text(name)
        page.goto("about:blank")


@pytest.mark.usefixtures("server_may_go")
def test_the_notice_of_a_lost_server_goes_once_a_request_succeeds(page, tmp_path):
    folder = make_folder(tmp_path, stored=2)
    with served(folder) as url:
        page.goto(url)
        page.route(url, lambda route: route.abort())
        add_deals(folder, 1)
        expect(page.locator(".lost-touch")).to_be_visible()
        page.unroute(url)
        expect(page.locator(".lost-touch")).to_be_hidden()
        expect(part(page, "finished")).to_have_text("4")
