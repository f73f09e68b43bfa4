"""A person at `brisca play`, in Chromium."""

import re
import signal
import subprocess

import pytest
from playwright.sync_api import Error, expect

from brisca.rules import ActionKind, Match, Rules
from brisca.rules.deal import deal_key, secret_of
from brisca_bot.house import greedy
from tests.e2e.support import replays, wait_for
from tests.kit.positions import live_turn
from tests.web.browsing import (
    DESKTOP,
    ON_ITS_SIDE,
    UPRIGHT,
    audit,
    cards,
    look,
    on_one_screen,
    part,
)
from tests.web.support import serving_command

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("browser")]

BLACK_HAND = Rules(rounds_to_win=2, black_hand=True)
LONG_NAMED = "María-José-Fernández-Gutiérrez=house:greedy"
# With these the page's pauses never end by themselves, or end at once.
ENDLESS_PAUSES = "const wait = setTimeout; window.setTimeout = (act, ms) => ms < 500 && wait(act, ms)"
NO_PAUSES = "const wait = setTimeout; window.setTimeout = (act) => wait(act)"


def play_until(page, label):
    """Play the first card of each hand until this button or link is offered, and return it."""
    goal = part(page, "choices").get_by_text(label)
    while True:
        goal.or_(page.locator(".playable")).first.wait_for()
        if goal.is_visible():
            return goal
        page.keyboard.press("1")


def position(page):
    """None while the page is on its way from one address to another."""
    try:
        return page.evaluate("""[...document.querySelectorAll(".felt [data-card], .points, h2 > span")]
            .map((element) => element.dataset.card ?? element.textContent)""")
    except Error:
        return None


def deal_where(wanted):
    """A seed, and the person's cards up to the point where greedy's last moves in round 1 are as wanted."""
    for seed in map(str, range(200_000)):
        match = Match(BLACK_HAND, deal_key(secret_of(seed), ("pairing", "greedy", "you", "epoch", 1), 1))
        played, kinds = [], []
        while match.round_number == 1 and len(kinds) < len(wanted) + 20 * (None not in wanted):
            yours = match.round.to_move == 1
            action = match.round.legal_actions()[0] if yours else greedy.choose(live_turn(match, 0))
            kinds.append("yours" if yours else action.kind)
            played += [str(action)] * yours
            match.apply(action)
        if tuple([None, *kinds][-len(wanted) :]) == wanted:
            return seed, played
    raise AssertionError("no seed gives such a deal")


def test_a_person_plays_a_round_by_clicking(page, tmp_path):
    page.add_init_script(NO_PAUSES)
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


def test_a_newcomer_is_told_how_to_play_and_why_each_trick_was_taken(page, tmp_path):
    page.add_init_script(ENDLESS_PAUSES)
    with serving_command("play", LONG_NAMED, "--seed=b", "--out", tmp_path) as (url, _):
        page.goto(url)
        expect(page.locator("#how")).to_contain_text("at least 61 of its 120 points")
        while not page.locator(".takes").count():
            if page.locator(".playable").count():
                page.locator(".playable").first.dblclick()
            else:
                page.locator(".stock").click()
        caption = part(page, "caption").inner_text()
        assert re.search(
            r"took the trick, worth \d+ points?: (\w+ (was led|is trump)|the \d+ beats)", caption
        )
        expect(part(page, "where")).to_have_text("Round 1, trick 1")
        look(page, "table")
        page.locator(".stock").dispatch_event("click", {"detail": 2})
        expect(page.locator(".takes")).to_have_count(1)
        while page.locator(".takes:not(.leaving)").count():
            page.locator(".stock").click()
        expect(part(page, "where")).to_have_text("Round 1, trick 2")
        expect(part(page, "caption")).not_to_contain_text("took the trick")
        expect(part(page, "last-trick")).to_contain_text(caption.splitlines()[-1])


@pytest.mark.parametrize("players", [2, 4])
def test_a_phone_has_the_whole_table_on_one_screen(page, tmp_path, players):
    page.add_init_script(NO_PAUSES)
    page.emulate_media(reduced_motion="reduce")
    flags = ("--players", players, "--rounds-to-win=1", "--seed=b", "--out", tmp_path)
    with serving_command("play", LONG_NAMED, *flags) as (url, _):
        page.goto(url)
        page.locator(".playable").first.click()
        expect(page.locator(".playable")).to_have_count(3)
        if players == 4:
            expect(page.locator(".facts")).to_contain_text("playing both top and bottom")
            hand = "top" if page.locator(".north .playable").count() else "bottom"
            expect(part(page, "choices")).to_contain_text(f"from the {hand} hand")
            expect(page.locator(".trick .card").first).to_have_text(re.compile("led$"))
        look(page, f"table-{players}")
        for moment in ("turn", "end"):
            for size in (UPRIGHT, ON_ITS_SIDE, DESKTOP):
                page.set_viewport_size(size)
                on_one_screen(page, f"table-{players}-{moment}")
                expect(part(page, "choices")).to_be_in_viewport(ratio=0.95)
            play_until(page, "Watch the replay")


@pytest.mark.parametrize("cached", [True, False], ids=["page cache", "no page cache"])
def test_a_reload_back_and_a_second_tab_show_the_present_position_at_once(launch, tmp_path, cached):
    flags = ("--rounds-to-win=2", "--matches=2", "--seed=b", "--out", tmp_path)
    with (
        launch(ignore_default_args=["--disable-back-forward-cache"] * cached) as browser,
        serving_command("play", "house:greedy", *flags) as (url, _),
    ):
        player, other = browser.new_page(reduced_motion="reduce"), browser.new_page(reduced_motion="reduce")
        player.add_init_script(NO_PAUSES)
        other.add_init_script(ENDLESS_PAUSES)
        player.goto(url)
        other.goto(url)
        for label in ("Next round", "Next match"):
            while (offered := play_until(player, re.compile("Next (round|match)"))).inner_text() != label:
                offered.click()
            # The second tab has kept up to the person's last move, though its own pauses never end.
            expect(part(other, "where")).to_have_text(re.compile("trick (19|20)$"))
            other.reload()
            expect(other.get_by_role("button", name=label)).to_be_visible()
            expect(other.locator(".outcome")).to_contain_text("won round")
            assert position(other) == position(player)
        other.evaluate("window.kept = true")
        other.get_by_role("link", name="Watch the replay").click()
        expect(part(other, "link")).to_have_text("1:0")
        offered.click()
        player.locator(".playable").first.click()
        expect(player.locator(".playable")).to_have_count(3)
        other.go_back(wait_until="commit")
        wait_for(lambda: position(other) == position(player))
        assert other.evaluate("window.kept ?? false") == cached


def test_a_swap_before_the_black_hand_is_logged_and_no_card_is_in_two_places(page, tmp_path):
    seed, played = deal_where((ActionKind.EXCHANGE, ActionKind.BLACK_HAND))
    page.add_init_script(NO_PAUSES)
    page.emulate_media(reduced_motion="reduce")
    with serving_command("play", "house:greedy", "--black-hand", "--seed", seed, "--out", tmp_path) as (
        url,
        _,
    ):
        page.goto(url)
        for card in played:
            page.locator(f'.playable:has([data-card="{card}"])').click()
        expect(page.get_by_role("button", name="Next round")).to_be_visible()
        expect(page.locator(".log-line b").nth(-2)).to_have_text("swap")
        expect(page.locator(".log-line b").last).to_have_text("Black Hand")
        assert len(cards(page, ".north")) == 3
        assert len(set(cards(page, ".felt"))) == len(cards(page, ".felt"))


def test_a_black_hand_before_the_persons_first_turn_is_explained(page, tmp_path):
    seed, _ = deal_where((None, ActionKind.BLACK_HAND))
    with serving_command("play", "house:greedy", "--black-hand", "--seed", seed, "--out", tmp_path) as (
        url,
        _,
    ):
        page.goto(url)
        expect(page.get_by_role("button", name="Next round")).to_be_visible()
        expect(part(page, "caption")).to_contain_text("showed the Black Hand before you had a turn")
        look(page, "black-hand")


def test_a_bot_that_fails_is_explained_on_the_page_and_in_the_terminal(page, tmp_path):
    (tmp_path / "bad.py").write_text("from brisca_bot import run\nrun(lambda turn: 1 / 0)")
    page.add_init_script(NO_PAUSES)
    words = ("play", tmp_path / "bad.py", "--out", tmp_path / "out")
    with serving_command(*words, stderr=subprocess.PIPE) as (url, process):
        page.goto(url)
        play_until(page, "Watch the replay")
        expect(part(page, "caption")).to_contain_text(re.compile("by forfeit.*ZeroDivisionError", re.DOTALL))
        expect(part(page, "where")).to_have_text("Round 1, trick 1")
        assert any("ZeroDivisionError" in line for line in process.stderr)
        look(page, "failed")


def test_a_move_is_sent_again_after_an_error_and_a_stopped_referee_ends_the_turn(page, tmp_path, errors):
    with serving_command("play", "house:greedy", "--out", tmp_path) as (url, process):
        page.goto(url)
        expect(page.locator(".suits li")).to_have_count(4)
        expect(page.locator("#how")).to_contain_text("At 60 all")
        page.route("**/move", lambda route: route.fulfill(status=502, body="Bad Gateway"))
        page.locator(".playable").first.click()
        expect(part(page, "choices")).to_contain_text("That move did not arrive")
        page.unroute("**/move")
        page.route("**/move", lambda route: route.fulfill(status=502, body="Bad Gateway"), times=1)
        page.locator(".playable").first.click()
        expect(page.locator(".log-line")).to_have_count(1)
        expect(part(page, "choices")).to_contain_text("Your turn")
        process.send_signal(signal.SIGINT)
        expect(part(page, "choices")).to_have_text(re.compile("^The referee has stopped"))
        expect(page.locator(".playable")).to_have_count(0)
    errors[:] = [error for error in errors if "502" not in error and "net::ERR_" not in error]


def test_the_log_shows_the_last_trick_and_the_next_match_keeps_the_last_replay(page, tmp_path, server_may_go):
    page.add_init_script(NO_PAUSES)
    with serving_command("play", "house:greedy", "--rounds-to-win=1", "--matches=2", "--out", tmp_path) as (
        url,
        _,
    ):
        page.goto(url)
        next_match = play_until(page, "Next match")
        expect(page.locator(".log-line").last).to_be_in_viewport(ratio=0.9)
        next_match.click()
        for _ in range(2):
            expect(part(page, "earlier").get_by_role("link")).to_have_text(["Replay of match 1"])
            page.reload()
        part(page, "earlier").get_by_role("link").click()
        expect(page.locator(".south .name")).to_have_text("you")
