"""The pages in Chromium. Every test also fails on any console error."""

import json
import re

import pytest
from playwright.sync_api import expect

from brisca.records.folder import Folder
from brisca.rules import Rules
from tests.e2e.support import brisca, replays
from tests.records.sample import make_folder
from tests.web.browsing import audit, look
from tests.web.support import HOSTILE_NAME, HOSTILE_TEXT, KEY, served

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("browser")]


def test_a_report_works_from_disk_and_loads_nothing(page, tmp_path):
    make_folder(tmp_path)
    brisca("report", tmp_path, "-o", tmp_path / "report.html")
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator(".ratings tbody tr")).to_have_count(3)
    audit(page)
    page.get_by_role("link", name="1-2-1a").click()
    page.get_by_role("link", name="The other leg").click()
    expect(page.locator("h1:visible")).to_have_text("bo v ana")
    page.keyboard.press("End")
    won = next(one for one in replays(tmp_path) if one["match_id"] == "1-2-1b")["result"]["rounds_won"]
    expect(page.locator(".rounds")).to_have_text([str(rounds) for rounds in won])
    page.get_by_role("link", name="Standings").click()
    expect(page.locator(".ratings")).to_be_visible()
    assert asked == [(tmp_path / "report.html").as_uri()]


def test_a_bots_html_shows_as_text_everywhere(page, tmp_path):
    folder = make_folder(tmp_path, (HOSTILE_NAME, "bo"), note=HOSTILE_TEXT, version=HOSTILE_TEXT)
    brisca("report", tmp_path, "-o", tmp_path / "report.html", "--show-private")
    report = (tmp_path / "report.html").as_uri()
    with served(folder) as url:
        page.goto(f"{url}organiser?key={KEY}")
        for address, text in (
            (url, HOSTILE_NAME),
            (url + "tournaments/1/matches", HOSTILE_NAME),
            (url + "tournaments/1/bots/1", HOSTILE_TEXT),
            (url + "matches/1-2-1a#1:1", HOSTILE_TEXT),
            (report, HOSTILE_TEXT),
            (report + "#1-2-1a/1:6", HOSTILE_TEXT),
        ):
            page.goto(address)
            for shown in (HOSTILE_NAME, text):
                expect(page.locator("main")).to_contain_text(shown, use_inner_text=True)
            assert page.evaluate("[window.hacked, document.querySelector('main img')]") == [None, None]


def test_a_bracket_and_swiss_rounds_lead_to_their_matches(page, tmp_path):
    stages = (
        '[[stage]]\nschedule = "swiss"\nadvance = 5\n[[stage]]\nschedule = "knockout"\nthird_place = true\n'
    )
    names = [HOSTILE_NAME, *(f"a-student-with-a-long-name-{number}" for number in range(6))]
    bots = "".join(f'[[bot]]\nname = {json.dumps(name)}\nrun = "house:random"\n' for name in names)
    (tmp_path / "cup.toml").write_text(stages + bots)
    brisca("run", tmp_path / "cup.toml", "--matches=2", "--rounds-to-win=1", "--out", tmp_path / "out")
    with served(Folder(tmp_path / "out")) as url:
        page.goto(f"{url}organiser?key={KEY}")
        page.goto(url)
        expect(page.locator("main")).to_contain_text("Third place")
        look(page, "stages")
        page.get_by_label(re.compile("^Matches of")).locator("visible=true").last.click()
        page.locator('a[href*="/matches/"]').first.click()
        expect(page).to_have_url(re.compile(r"/matches/\d-\d-100\da"))


def test_axe_finds_nothing_serious(page, tmp_path):
    make_folder(tmp_path, ("ana", "bo", "cy", "dee"), absent=["dee"], options={"league": True})
    crowd = [f"a-student-with-a-long-name-{number}" for number in range(14)]
    make_folder(tmp_path, crowd, rules=Rules(4, rounds_to_win=1), faulty={crowd[1]: 0.1}, note="a thought")
    with served(make_folder(tmp_path, references=["ana"], stored=4)) as url:
        page.goto(f"{url}organiser?key={KEY}")
        for path in (
            *("", "tournaments/1", "tournaments/2", "tournaments/3", "tournaments/2/bots/2"),
            *("tournaments/1/matches", "matches/1-2-1a#1:6", "matches/t2-1-2-1a#end"),
        ):
            page.goto(url + path)
            look(page, "site-" + re.sub(r"\W", "-", path))
        page.goto("about:blank")
