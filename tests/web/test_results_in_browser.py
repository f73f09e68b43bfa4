"""What the standings, a bot's page and the lists say, and that all of it can be read, in Chromium."""

import re
from itertools import pairwise

import pytest
from playwright.sync_api import expect

from brisca.records.folder import Folder
from brisca.rules import Rules
from tests.e2e.support import brisca
from tests.records.sample import make_folder
from tests.web.browsing import LONG_NAMES, PHONE, cut_names, look, part
from tests.web.support import KEY, served

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("browser")]

CLASS = (*LONG_NAMES, "Zoë", "Álvaro", *(f"Juan Sebastián de la Cruz y Bermúdez {n}" for n in range(8)))
REFERENCES = ("expert", "greedy", "random")
ONE_ROUND = Rules(rounds_to_win=1)
A4_WITHIN_MARGINS = {"width": 718, "height": 1047}


def tile(page, name):
    return page.locator(".tiles > div", has=page.get_by_text(name, exact=True)).locator("dd")


def overlapping_labels(page):
    spans = (
        page.locator(".ratings")
        .first.locator(".plot text:visible")
        .evaluate_all(
            "labels => labels.map(label => label.getBoundingClientRect()).map(box => [box.left, box.right])"
        )
    )
    assert len(spans) >= 2
    return [(one, other) for one, other in pairwise(spans) if one[1] > other[0]]


@pytest.mark.parametrize("references", [(), REFERENCES], ids=["round-robin", "gauntlet"])
def test_a_report_shows_whole_names_and_every_column_on_a_phone_and_on_paper(page, tmp_path, references):
    make_folder(tmp_path, (*CLASS, *references), references=references, rules=ONE_ROUND)
    brisca("report", tmp_path, "-o", tmp_path / "report.html", "--replays", 2)
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator(".facts").first).to_contain_text(
        "12 entrants and 3 references" if references else "12 bots"
    )
    look(page, f"report-{len(references)}")
    headings = page.get_by_role("group", name="Standings").locator("thead th")
    assert overlapping_labels(page) == [] and "Faults" in headings.all_inner_texts()
    page.set_viewport_size(PHONE)
    for cell in (
        page.get_by_role("group", name="Standings")
        .locator("tbody tr")
        .first.locator("th, td:not(.plot, :empty)")
        .all()
    ):
        cell.scroll_into_view_if_needed()
        expect(cell).to_be_in_viewport(ratio=1)
    page.set_viewport_size(A4_WITHIN_MARGINS)
    page.emulate_media(media="print")
    assert headings.locator("visible=true").count() == headings.count()
    assert page.evaluate("document.documentElement.scrollWidth") <= A4_WITHIN_MARGINS["width"]
    assert (cut_names(page), overlapping_labels(page)) == ([], [])


def test_ties_show_what_broke_them_and_lists_are_alphabetical(page, tmp_path):
    with served(make_folder(tmp_path, CLASS, matches=2, rules=ONE_ROUND)) as url:
        page.goto(url)
        for column in ("Among level", "Given up", "Rounds", "Points"):
            expect(page.get_by_role("columnheader", name=column)).to_be_visible()
        expect(page.locator("main")).to_contain_text("Bots are ranked by the matches that they won")
        look(page, "standings")
        page.get_by_role("link", name="Matches", exact=True).click()
        page.wait_for_url("**/matches")
        names = page.locator("[name=bot] option").all_inner_texts()
        assert (names[1], names[-1]) == ("Álvaro", "Zoë")
        look(page, "matches")


def test_a_disqualified_bot_has_its_record_and_its_matches_are_marked(page, tmp_path):
    folder = make_folder(tmp_path, (*LONG_NAMES, "cy"), faulty={"cy": 0.02})
    brisca("disqualify", tmp_path, "cy", "--reason", "copied")
    with served(folder) as url:
        page.goto(url + "tournaments/1/bots/3")
        expect(page.locator("main")).to_contain_text("They count neither for it nor for its opponents")
        expect(tile(page, "Win rate with luck taken out")).to_contain_text(
            "%"
        )  # The review arrives after the page.
        expect(tile(page, "Matches won")).to_contain_text("of 8")
        expect(tile(page, "Median")).to_be_visible()
        look(page, "disqualified")
        page.goto(url + "tournaments/1/matches?bot=1")
        expect(page.locator("tbody tr")).to_have_count(4)
        expect(page.locator("tbody")).not_to_contain_text("cy")
        page.locator(".apart").get_by_role("link", name="4 matches").click()
        expect(page.locator("tbody tr", has_text="not counted")).to_have_text([re.compile("cy")] * 4)


def test_a_bot_lists_its_own_faults_and_each_leads_to_its_move(page, tmp_path):
    ana, bo = LONG_NAMES
    with served(make_folder(tmp_path, LONG_NAMES, faulty={ana: 0.03, bo: 0.05}, strikes=9)) as url:
        page.goto(url + "tournaments/1/bots/1")
        expect(page.locator("main")).to_contain_text(
            re.compile(r"The details are withheld.*ask the organiser.*\.\s+All its")
        )
        expect(page.locator("main")).not_to_contain_text("made no move")
        part(page, "faults").get_by_role("link").first.click()
        expect(part(page, "caption")).to_contain_text(
            re.compile("The details are withheld.*ask the organiser")
        )
        page.goto(f"{url}organiser?key={KEY}")
        page.goto(url)
        total = int(page.locator(".ratings tr", has_text=ana).locator("td.bad").inner_text())
        page.goto(url + "tournaments/1/bots/1")
        expect(part(page, "faults").locator("li")).to_have_text([re.compile(f"{ana} made no move")] * total)
        expect(page.locator("main")).not_to_contain_text("withheld")
        expect(part(page, "review")).to_contain_text("How to make it stronger")
        look(page, "bot")
        part(page, "faults").get_by_role("link").last.click()
        expect(page.locator(".at-fault")).to_contain_text(ana)
    brisca("report", tmp_path, "--bot", ana, "-o", tmp_path / "ana.html")
    page.goto((tmp_path / "ana.html").as_uri())
    expect(part(page, "faults").locator("li")).to_have_count(total)
    look(page, "handout")


def test_a_bench_reason_that_begins_with_a_path_still_gives_a_reason(page, tmp_path):
    folder = make_folder(tmp_path, absent=["cy"])
    with folder.open(write=True) as store:
        store.update_entrant(1, 3, "benched", "/home/teacher/cy/bot.toml: it has no `run`")
    with served(folder) as url:
        page.goto(url)
        expect(page.locator(".remarks li")).to_have_text("cy is benched: it could not be built or started")


def test_a_decided_duel_has_one_elo_and_no_empty_bar(page, tmp_path):
    brisca("duel", "house:heuristic", "house:random", "--sprt", 0, 30, "--seed=a", "--out", tmp_path / "out")
    with served(Folder(tmp_path / "out")) as url:
        page.goto(url)
        expect(page.locator(".title .badge")).to_have_text("finished")
        expect(page.locator("progress")).to_have_count(0)
        expect(page.get_by_role("columnheader", name="Elo")).to_have_count(0)
        expect(page.locator("main .notice")).to_contain_text("Elo")
        look(page, "duel")


def test_the_filters_cannot_be_set_to_nonsense(page, tmp_path):
    with served(make_folder(tmp_path, ("expert", "bo", "cy"), matches=10)) as url:
        page.goto(url + "tournaments/1/matches")
        bot, opponent, show = (page.locator(f"[name={name}]") for name in ("bot", "opponent", "show"))
        expect(opponent).to_be_disabled()
        expect(show.locator("[value=lost]")).to_be_disabled()
        bot.select_option("cy")
        expect(opponent.get_by_role("option", name="cy")).to_be_disabled()
        opponent.select_option("expert")
        show.select_option("lost")
        page.get_by_role("button", name="Filter").click()
        page.wait_for_url("**show=lost")
        assert set(page.locator("td.winner .bot").all_inner_texts()) == {"expert"}
        bot.select_option("expert")
        expect(opponent).to_have_value("")
        bot.select_option("")
        expect(show).to_have_value("")


def test_a_review_is_asked_for_again_after_an_error_and_back_keeps_what_was_open(page, tmp_path, errors):
    with served(make_folder(tmp_path, matches=20)) as url:
        tries = []
        page.route(
            "**/review", lambda route: tries.append(1) or route.fulfill(status=502, body="Bad Gateway")
        )
        page.goto(url + "tournaments/1/bots/3")
        expect(part(page, "review")).to_contain_text("The review could not be loaded")
        assert len(tries) > 1
        page.unroute("**/review")
        page.get_by_role("button", name="Try again").click()
        page.locator("#advice-1 summary").click()
        page.locator("#advice-1 a").first.click()
        page.wait_for_url("**/matches/*")
        page.go_back()
        expect(page.locator("#advice-1 a").first).to_be_in_viewport()
    errors[:] = [error for error in errors if "502" not in error]


def test_a_hand_out_keeps_the_readers_place_and_has_a_tab_for_the_standings(page, tmp_path):
    make_folder(tmp_path, matches=20)
    brisca("report", tmp_path, "--bot", "cy", "-o", tmp_path / "cy.html")
    page.goto((tmp_path / "cy.html").as_uri())
    (link := page.locator("h3:has-text('Worst moves') + ul a").last).click()
    expect(part(page, "felt")).to_be_visible()
    page.go_back()
    expect(link).to_be_in_viewport()
    page.get_by_role("link", name="Standings").click()
    expect(page.get_by_role("group", name="Standings")).to_be_in_viewport()
