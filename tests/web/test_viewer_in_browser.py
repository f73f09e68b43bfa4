"""The replay viewer, in Chromium."""

import json
import re
from itertools import product

import pytest
from playwright.sync_api import expect

from brisca.match.ids import MatchId
from brisca.records.folder import Folder
from brisca.rules import Rules
from tests.e2e.support import brisca, replays
from tests.records.sample import make_folder
from tests.web.browsing import DESKTOP, LONG_NAMES, ON_ITS_SIDE, UPRIGHT, cards, look, on_one_screen, part
from tests.web.support import KEY, served

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("browser")]

FAILING_BOT = """
from brisca_bot import run

def choose(turn):
    raise ValueError("failed in " + turn.match_id)

run(choose)
"""
LINK_DURING_A_STALL = """() => {
    document.querySelector('[data-part="forward"]').click();
    for (const end = performance.now() + 400; performance.now() < end; );
    location.hash = "1:20";
}"""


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


def test_a_review_leads_to_a_costly_move_and_a_key_to_the_next(page, tmp_path):
    with served(make_folder(tmp_path, matches=20)) as url:
        page.goto(url + "tournaments/1/bots/3")
        expect(part(page, "review")).to_contain_text("This change gains")
        page.locator("details summary").first.click()
        page.get_by_text("The code for all the changes").click()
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


def test_the_worst_move_comes_first_has_the_largest_dot_and_its_button_is_beside_the_cards(page, tmp_path):
    with served(make_folder(tmp_path)) as url:
        page.set_viewport_size(UPRIGHT)
        page.goto(url + "matches/2-3-1a")
        frames = json.loads(part(page, "replay").text_content())["frames"]
        sizes = {frame["anchor"]: frame["costly"]["size"] for frame in frames if "costly" in frame}
        met = []
        for _ in range(3):
            expect(part(page, "costly")).to_be_in_viewport(ratio=1)
            part(page, "costly").click()
            met.append(sizes[part(page, "link").inner_text()])
            expect(page.locator(".felt")).to_be_in_viewport(ratio=1)
        assert met == sorted(sizes.values(), reverse=True)[:3]
        radii = page.locator(".graph circle").evaluate_all(
            "dots => dots.map(dot => Number(dot.getAttribute('r')))"
        )
        assert radii.index(max(radii)) == list(sizes.values()).index(met[0]) and max(radii) > min(radii) + 1


def test_links_keep_the_point_of_view(page, tmp_path):
    with served(make_folder(tmp_path, faulty={"ana": 0.2})) as url:
        page.goto(url + "matches/1-2-1a#1:0/seat1")
        page.get_by_role("link", name="Fault in round").click()
        page.wait_for_url("**#fault-1/seat1")
        page.goto(url + "matches/2-3-1a#1:0/near1")
        page.keyboard.press("ArrowRight")
        page.wait_for_url("**#1:1/near1")
        expect(page.locator(".south")).to_have_attribute("data-seat", "1")
        assert len(cards(page, ".hand")) == 5


def test_in_pairs_long_names_leave_the_hands_on_the_table_and_no_card_hides_the_lead(page, tmp_path):
    with served(make_folder(tmp_path, ("W" * 64, "M" * 64), rules=Rules(players=4))) as url:
        for size, seat in product((UPRIGHT, DESKTOP), range(4)):
            page.set_viewport_size(size)
            page.goto(f"{url}matches/1-2-1a#1:4/near{seat}")
            expect(page.locator(".south")).to_have_attribute("data-seat", str(seat))
            felt = page.locator(".felt").bounding_box()
            for hand in (one.bounding_box() for one in page.locator(".hand").all()):
                assert felt["x"] <= hand["x"] <= felt["x"] + felt["width"] - hand["width"]
            (led := page.locator(".led")).scroll_into_view_if_needed()
            assert led.evaluate("""(led) => { const box = led.getBoundingClientRect();
                return [box.top + 2, box.bottom - 2].every(
                    (y) => document.elementFromPoint(box.x + box.width / 2, y) === led) }""")


def test_a_fault_opens_on_its_own_matchs_traceback(page, tmp_path):
    (tmp_path / "failing.py").write_text(FAILING_BOT)
    brisca(
        "run",
        "failing.py",
        "house:random",
        "--matches=4",
        "--keep-going",
        "--out=out",
        cwd=tmp_path,
        status=None,
    )
    with served(Folder(tmp_path / "out"), show_private=True) as url:
        for match_id in ("1-2-1a", "1-2-1b", "1-2-2a"):
            page.goto(f"{url}matches/{match_id}#fault-1")
            output = page.locator(".note").inner_text()
            assert re.search(r"ValueError: failed in (\S+)", output)[1] == match_id
        look(page, "fault")


def test_the_keys_still_work_after_a_click_on_a_menu_or_a_button(page, tmp_path):
    with served(make_folder(tmp_path, rules=Rules(exchange=False), stored=2)) as url:
        page.goto(url + "matches/1-2-1a")
        part(page, "eyes").click()
        page.keyboard.press("Escape")
        part(page, "eyes").select_option("0")
        page.keyboard.press("ArrowDown")
        expect(part(page, "link")).to_have_text("1:2")
        expect(part(page, "eyes")).to_have_value("0")
        page.keyboard.press("v")
        expect(part(page, "eyes")).to_have_value("1")
        page.get_by_role("button", name="Start").click()
        page.keyboard.press("Space")
        expect(part(page, "play")).to_have_attribute("aria-pressed", "true")
        page.keyboard.press("End")
        page.get_by_role("button", name="Autoplay").focus()
        page.keyboard.press("Tab")
        page.keyboard.press("Shift+Tab")
        page.keyboard.press("Shift+Tab")
        end = part(page, "link").inner_text()
        page.keyboard.press("Space")
        expect(part(page, "link")).not_to_have_text(end)
        expect(part(page, "play")).to_have_attribute("aria-pressed", "false")


def test_a_rounds_tab_names_the_black_hand_and_the_current_one_is_in_view(page, tmp_path):
    folder = make_folder(tmp_path, LONG_NAMES, matches=60, rules=Rules(rounds_to_win=9, black_hand=True))
    match_id, number = next(
        (replay["match_id"], number)
        for replay in replays(tmp_path)
        for number, record in enumerate(replay["rounds"], 1)
        if "BLACK_HAND" in record["result"]["ending"] and number > 6
    )
    with served(folder) as url:
        page.goto(f"{url}matches/{match_id}#{number}:0")
        current = part(page, "rounds").locator("[aria-current]")
        expect(current).to_have_text(f"Round {number}Black Hand")
        expect(current).to_be_in_viewport(ratio=0.9)


def test_a_position_that_does_not_exist_is_named(page, tmp_path):
    with served(make_folder(tmp_path, stored=2)) as url:
        page.goto(url + "matches/1-2-1a#9:99")
        expect(part(page, "missing")).to_contain_text("no position 9:99")
        page.keyboard.press("ArrowRight")
        expect(part(page, "missing")).to_be_hidden()


@pytest.mark.parametrize("players", [2, 4])
def test_a_long_note_hides_no_result_and_a_phone_has_all_on_one_screen(page, tmp_path, players):
    rules = Rules(players, rounds_to_win=1, exchange=False)
    folder = make_folder(tmp_path, LONG_NAMES, rules=rules, note="a long thought\n" * 16, stored=2)
    with served(folder, show_private=True) as url:
        page.goto(url + "matches/1-2-1a#1:16")
        expect(page.locator(".note")).to_be_visible()
        expect(part(page, "caption").get_by_text("took the trick")).to_be_in_viewport(ratio=1)
        look(page, f"viewer-{players}")
        for place in ("1:16", "end"):
            page.goto(f"{url}matches/1-2-1a#{place}")
            for size in (UPRIGHT, ON_ITS_SIDE, DESKTOP):
                page.set_viewport_size(size)
                page.locator(".game").evaluate("game => game.scrollIntoView()")
                on_one_screen(page, f"viewer-{players}-{place[:1]}")
