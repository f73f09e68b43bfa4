"""The pages in Chromium. Every test also fails on any console error."""

import json
import re
import subprocess

import pytest
from playwright.sync_api import expect

from brisca.match.ids import MatchId
from brisca.records.folder import Folder
from brisca.rules import Rules
from tests.e2e.support import BRISCA, brisca, replays
from tests.records.sample import make_folder
from tests.web.browsing import audit, look
from tests.web.support import HOSTILE_NAME, HOSTILE_TEXT, KEY, served, serving_command

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("browser")]

LINK_DURING_A_STALL = """() => {
    document.querySelector('[data-part="forward"]').click();
    for (const end = performance.now() + 400; performance.now() < end; );
    location.hash = "1:20";
}"""
GATED_BOT = """
import os, time
from brisca_bot import run

met = set()

def choose(turn):
    met.add(turn.match_id)
    while len(met) > 2 and not os.path.exists({gate!r}):
        time.sleep(0.02)
    return turn.legal_actions[0]

run(choose)
"""


def part(page, name):
    return page.locator(f'[data-part="{name}"]')


def cards(page, where):
    return page.locator(f"{where} [data-card]").evaluate_all("cards => cards.map(card => card.dataset.card)")


def test_standings_change_during_a_run_and_the_final_ones_stay(page, tmp_path):
    gate = tmp_path / "gate"
    (tmp_path / "gated.py").write_text(GATED_BOT.format(gate=str(gate)))
    flags = [
        "--matches=8",
        "--deals=independent",
        "--matches-at-once=1",
        "--concurrency=1",
        "--move-time=none",
    ]
    command = [BRISCA, "run", "gated.py", "house:greedy", *flags, "--web=127.0.0.1:0"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as run:
        try:
            page.goto(next(found[0] for line in run.stderr if (found := re.search(r"http://\S+/", line))))
            expect(part(page, "finished")).to_have_text(re.compile("^[1-7]$"))
            expect(page.locator(".title .badge")).to_have_text("running")
            before = page.locator(".ratings tbody").inner_text()
            page.evaluate("window.neverReloaded = true")
        finally:
            gate.touch()
        expect(part(page, "finished")).to_have_text("8")
        run.stderr.read()
    assert run.returncode == 0
    expect(page.locator(".title .badge")).to_have_text("finished")
    expect(page.locator(".lost-touch")).to_be_hidden()
    assert page.locator(".ratings tbody").inner_text() != before
    assert page.evaluate("window.neverReloaded")


@pytest.mark.parametrize("players", [2, 4])
def test_a_replay_steps_to_its_stored_score(page, tmp_path, players):
    folder = make_folder(tmp_path, rules=Rules(players, rounds_to_win=2), stored=2)
    with folder.open() as store:
        replay = store.replay(MatchId.parse("1-2-1a"))
    with served(folder) as url:
        page.goto(f"{url}organiser?key={KEY}")
        page.emulate_media(reduced_motion="reduce")
        page.goto(url)
        page.locator(".cross td a").first.click()
        page.get_by_role("link", name="1-2-1a").click()
        expect(part(page, "link")).to_have_text("1:0")
        for record in replay.rounds:
            for _ in record.moves:
                page.keyboard.press("ArrowRight")
            expect(page.locator(".points")).to_have_text([str(points) for points in record.result.points])
            page.get_by_role("button", name="Next move").click()
        expect(page.locator(".rounds")).to_have_text([str(won) for won in replay.result.rounds_won])
        expect(page.locator(".verdict")).to_contain_text(
            f"{replay.seats[replay.result.winning_side]} won the match"
        )


def test_the_viewer_links_scrubs_autoplays_and_keeps_to_one_seats_view(page, tmp_path):
    with served(make_folder(tmp_path, rules=Rules(exchange=False), note="a thought", stored=2)) as url:
        page.goto(f"{url}organiser?key={KEY}")
        page.goto(url + "matches/1-2-1a#2:1")
        expect(part(page, "caption")).to_contain_text("a thought")
        other = page.locator(".seat:has(.to-move)").get_attribute("data-seat")
        hand = cards(page, f'[data-seat="{other}"]')
        part(page, "eyes").select_option(other)
        assert cards(page, ".hand") == cards(page, ".south") == hand
        expect(part(page, "caption")).not_to_contain_text("a thought")
        page.get_by_role("button", name="Next trick").click()
        expect(page).to_have_url(f"{url}matches/1-2-1a#2:2/seat{other}")
        page.reload()
        expect(page.locator(".takes")).to_have_count(1)
        expect(page.locator(".log-line")).to_have_count(1)
        assert len(cards(page, ".hand")) == 3
        page.keyboard.press("v")
        page.keyboard.press("ArrowUp")
        expect(part(page, "link")).to_have_text("2:0")
        page.evaluate(LINK_DURING_A_STALL)
        expect(part(page, "link")).to_have_text("1:20")
        part(page, "scrub").fill("7")
        expect(part(page, "link")).to_have_text("1:7")
        page.keyboard.press("Space")
        expect(part(page, "link")).not_to_have_text(re.compile("^1:[78]$"))
        page.get_by_role("link", name="The other leg").click()
        expect(page.locator("h1")).to_have_text("bo v ana")
        expect(part(page, "link")).to_have_text("1:0")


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


def test_a_person_plays_a_round_by_clicking(page, tmp_path):
    flags = ("--rounds-to-win", 1, "--seed", "b", "--out", tmp_path)
    swap, swaps = page.get_by_role("button", name="Swap the"), 0
    with serving_command("play", "house:greedy", *flags) as (url, _):
        page.goto(url)
        for trick in range(1, 21):
            if trick == 7:
                page.reload()
                expect(page.locator(".playable")).to_have_count(3)
                audit(page)
            expect(part(page, "where")).to_have_text(f"Round 1, trick {trick}")
            expect(page.locator(".playable").first).to_be_visible()
            assert cards(page, ".north") == []
            if swap.is_visible():
                swap.click()
                swaps += 1
            page.locator(".playable").first.click()
            expect(page.locator(".log-line.is-play")).to_have_count(trick)
        expect(page.locator(".verdict")).to_contain_text("won the match")
        points = page.locator(".points").all_inner_texts()
        page.get_by_role("link", name="Watch the replay").click()
        expect(part(page, "link")).to_have_text("1:0")
    [replay] = replays(tmp_path)
    [record] = replay["rounds"]
    assert points == [str(number) for number in record["result"]["points"]]
    own = [move["action"]["kind"] for move in record["moves"] if replay["seats"][move["seat"]] == "you"]
    assert own.count("ACTION_KIND_EXCHANGE") == swaps > 0, "the seed must offer the person an exchange"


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
        audit(page)
        page.get_by_label(re.compile("^Matches of")).locator("visible=true").last.click()
        page.locator('a[href^="/matches/"]').first.click()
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
            audit(page)
        page.goto("about:blank")


def test_a_review_leads_to_a_costly_move_and_a_key_to_the_next(page, tmp_path):
    with served(make_folder(tmp_path)) as url:
        page.goto(url + "tournaments/1/bots/3")
        expect(part(page, "review")).to_contain_text("Costliest habits")
        page.locator("details summary").first.click()
        look(page, "review")
        page.locator("details a").first.click()
        expect(part(page, "caption")).to_contain_text("Better was")
        expect(page.locator(".hand .better")).to_have_count(1)
        assert page.locator(".graph .draws").count() > 50 < page.locator(".graph .moves").count()
        look(page, "graph")
        seen = set()
        for _ in range(marks := page.locator(".graph circle").count()):
            page.keyboard.press("c")
            expect(part(page, "caption")).to_contain_text("That gave away")
            seen.add(part(page, "link").inner_text())
        assert len(seen) == marks > 1
