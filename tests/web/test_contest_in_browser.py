"""A whole contest in Chromium, from sign-up to the published final, behind nginx with TLS and a sub-path."""

import contextlib
import re
import zipfile
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.arena.hosting import HostingArena, built_by, python_bot, zipped
from tests.e2e.support import brisca, wait_for
from tests.launch.support import write
from tests.web.browsing import DESKTOP, look, part
from tests.web.nginx import behind_nginx, free_port
from tests.web.support import Visitor

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("browser"), pytest.mark.timeout(900)]

TOP = """
title = "Winter Cup"
about = "about.md"
invite = "any text"
every = "4s"
matches = 40
challenges.matches = 2
"""
PRIVATE = "print('PRIVATE-OUTPUT')\nfrom brisca_bot.house import heuristic"
STRONG = python_bot(PRIVATE, "setattr(turn, 'note', 'PRIVATE-NOTE') or heuristic.choose(turn)")
WEAK = python_bot(move="turn.legal_actions[0]")
CRASHING = "from brisca_bot import run\ndef choose(turn): return turn.hand[7]\nrun(choose)\n"


@contextlib.contextmanager
def contest(browser, folder, errors, readers):
    """Yield an arena, its public address, and a page in a browser of its own for each reader."""
    write(folder / "arena" / "about.md", "A cup for the *second year*. The final is in March.")
    with (
        HostingArena(folder / "arena", "--web", f"127.0.0.1:{free_port()}", top=TOP) as arena,
        behind_nginx(folder / "nginx", arena.pages) as url,
        contextlib.ExitStack() as stack,
    ):
        pages = []
        for _ in range(readers):
            context = stack.enter_context(browser.new_context(viewport=DESKTOP, ignore_https_errors=True))
            context.set_default_timeout(90_000)
            context.on("weberror", lambda raised: errors.append(str(raised.error)))
            context.on("console", lambda said: "Content Security" in said.text and errors.append(said.text))
            context.on(
                "request",
                lambda sent: sent.url.startswith((url, "file:", "data:")) or errors.append(sent.url),
            )
            pages.append(context.new_page())
        yield arena, url, *pages


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name).first.click()


def register(page, url, name):
    page.goto(url)
    follow(page, "Register your team")
    page.get_by_label("name").fill(name)
    page.get_by_label("invite").fill("any text")
    look(page, "register")
    page.get_by_role("button", name="Register").dblclick()
    return part(page, "token").inner_text()


def choose_file(page, name, data):
    page.locator("[type=file]").set_input_files({"name": name, "mimeType": "text/plain", "buffer": data})


def upload(page, url, files, outcome):
    page.goto(url + "team")
    choose_file(page, "bot.zip", zipped(files))
    page.get_by_role("button", name="Upload").dblclick()
    expect(page.locator("main [role=status]")).to_contain_text(outcome)


def write_in_editor(page, source):
    page.locator(".cm-content").click()
    page.keyboard.press("Control+a")
    page.keyboard.press("Backspace")
    page.keyboard.insert_text(source)


def test_a_newcomer_plays_mends_and_submits_a_bot_with_nothing_installed(browser, tmp_path, errors):
    with contest(browser, tmp_path, errors, 1) as (arena, url, page):
        for link in (
            "Install the tools",
            "The rules and the clock",
            "The tutorial",
            "The Python kit",
            "other languages",
        ):
            page.goto(url)
            follow(page, link)
            look(page, link.split()[1])
        page.goto(url + "start")
        expect(page.locator('[data-shell="unix"]').first).to_contain_text(
            f"pip install {url}downloads/brisca_"
        )

        register(page, url, "ana")
        [cookie] = page.context.cookies()
        assert cookie["secure"] and cookie["httpOnly"]
        editor = page.locator(".cm-content")
        expect(editor).to_contain_text("def choose(turn: Turn)")
        press(page, "Play")
        expect(part(page, "trial-score")).to_contain_text(re.compile(r"Your draft won \d of 2 matches"))
        look(page, "trial")

        write_in_editor(page, "x = 1\ny = 2\ndef choose(:\n")
        press(page, "Play")
        expect(part(page, "outcome")).to_contain_text("Line 3 has a syntax error")
        write_in_editor(page, CRASHING)
        page.reload()
        expect(editor).to_contain_text("turn.hand[7]")
        press(page, "Play")
        expect(part(page, "errors")).to_contain_text(re.compile("at line 2 of bot.py.*IndexError"))
        expect(part(page, "left")).to_contain_text("has 28 left")
        look(page, "trial-errors")
        follow(page, "Watch it happen")
        page.wait_for_url("**/cup/matches/*")
        page.go_back()

        write_in_editor(page, WEAK["bot.py"] + "# My first version.\n")
        press(page, "Submit")
        expect(page.locator("main [role=status]")).to_contain_text("accepted as version 1")
        page.evaluate("localStorage.clear()")
        page.goto(url + "team")
        expect(editor).to_contain_text("# My first version.")
        assert not arena.call("GetLeague").rows


def test_teams_register_upload_climb_the_league_and_meet_in_the_final(browser, tmp_path, errors):
    with contest(browser, tmp_path, errors, 4) as (arena, url, ana, bo, organiser, stranger):
        tokens = [register(ana, url, "Ana & co"), register(bo, url, "bo")]
        upload(ana, url, built_by("raise SystemExit('main.c: no such file')"), "refused")
        expect(ana.get_by_role("group", name="Findings")).to_contain_text("main.c: no such file")
        look(ana, "refused")
        upload(ana, url, python_bot("# A first try."), "accepted as version 1")
        upload(bo, url, WEAK, "accepted as version 1")
        assert not arena.events("tournament_started")
        assert bo.url.endswith("/submissions/3")

        organiser.goto(url + re.search(r"organiser\?key=\w+", arena.output)[0])
        look(organiser, "organiser")
        for name in ("Ana & co", "bo"):
            press(organiser, f"Approve {name}")
        follow(organiser, "See the build queue")
        look(organiser, "builds")
        follow(organiser, "Submission 1")
        expect(organiser.locator("main")).to_contain_text("main.c: no such file")

        stranger.goto(url)
        rows = stranger.get_by_role("group", name="League", exact=True).locator("tbody th")
        expect(rows).to_have_count(2)
        wait_for(lambda: len(arena.events("tournament_finished")) >= 2)
        ana.goto(url + "team")
        choose_file(ana, "bot.zip", zipped(STRONG))
        arena.restart("--web", urlsplit(arena.pages).netloc)
        press(ana, "Upload")
        expect(ana.locator("main [role=status]")).to_contain_text("accepted as version 2")
        look(ana, "accepted")
        stranger.reload()
        expect(rows).to_have_text([re.compile(r"Ana & co\s+v2\s*$"), re.compile(r"bo\s+v1\s*$")])
        look(stranger, "front")
        rows.first.get_by_role("link").click()
        wait_for(lambda: stranger.reload() and stranger.locator(".history .change").count() == 2)
        expect(stranger.get_by_role("group", name="Rivals")).to_contain_text("bo")
        look(stranger, "team")

        bo.goto(url + "team")
        bo.get_by_label("An opponent").select_option("Ana & co")
        bo.get_by_role("button", name="Challenge").dblclick()
        expect(bo.locator(".title .badge")).to_have_text("finished")
        challenge = bo.url.removeprefix(url)
        ana.goto(url + "team")
        look(ana, "own")
        ana.get_by_role("group", name="Challenges").get_by_role("link", name="Watch").click()
        ana.locator('a[href*="/matches/"]').first.click()
        ana.wait_for_url("**/matches/*")
        assert "PRIVATE-NOTE" in ana.content()

        final = close_and_start_the_final(organiser, url)
        ana.goto(url + "team")
        expect(ana.locator("main")).to_contain_text("the versions are frozen")
        expect(part(ana, "announcement")).to_contain_text("The final is starting.")
        expect(ana.get_by_role("button", name=re.compile("Upload|Activate|Submit"))).to_have_count(0)
        stranger.goto(url)
        follow(stranger, "Final")
        expect(stranger.locator(".bracket .winner")).to_contain_text("Ana & co")
        look(stranger, "final")

        match = f"matches/{arena.finish(final)[0].match_id}"
        assert ana.goto(url + match) and "PRIVATE-NOTE" in ana.content()
        assert ana.goto(url + "team/logs/v2-seat0") and "PRIVATE-OUTPUT" in ana.content()
        public = ["", "teams", "teams/Ana%20%26%20co", match, f"tournaments/{final}/bots/1"]
        private = ["team", "team/logs/v2-seat0", "team/submissions/4", f"team/replays/{final}"]
        answers = [Visitor(arena.pages).get(path) for path in [*public, challenge, *private]]
        assert [answer.status for answer in answers] == [200] * 5 + [404] + [303] * 4
        brisca("publish", arena.folder, tmp_path / "site", "--replays", 4)
        published = [file.read_text() for file in (tmp_path / "site").rglob("*.html")]
        for text in [*published, *(answer.text for answer in answers)]:
            assert not any(secret in text for secret in ("PRIVATE", "any text", str(tmp_path), *tokens))

        stranger.goto((tmp_path / "site" / "index.html").as_uri())
        look(stranger, "published")
        follow(stranger, "Final")
        expect(stranger.locator(".bracket .winner")).to_contain_text("Ana & co")
        follow(stranger, "Matches")
        look(stranger, "published-matches")
        stranger.locator('a[href*="/matches/t"]').first.click()
        stranger.keyboard.press("ArrowRight")
        expect(stranger.locator(".felt .card").first).to_be_visible()


def close_and_start_the_final(organiser, url):
    """Do what an organiser does at the deadline, and return the final's id."""
    organiser.goto(url + "organiser")
    press(organiser, "Close now")
    expect(part(organiser, "deadline")).to_contain_text("Submissions closed")
    organiser.get_by_label("Text for the front page").fill("The final is starting.")
    press(organiser, "Post the notice")
    with organiser.expect_download() as download:
        press(organiser, "Download every active version")
    with zipfile.ZipFile(download.value.path()) as code:
        assert sorted(
            code.read(name).decode() for name in code.namelist() if name.endswith("/bot.py")
        ) == sorted([STRONG["bot.py"], WEAK["bot.py"]])
    follow(organiser, "Ana & co")
    look(organiser, "organiser-team")
    follow(organiser, "Strike from the league")
    look(organiser, "strike")

    organiser.goto(url + "organiser")
    follow(organiser, "Prepare the final")
    look(organiser, "prepare")
    organiser.get_by_label("Format").select_option("knockout")
    press(organiser, "Preview")
    expect(part(organiser, "entering").locator("li")).to_have_text(["Ana & co version 2", "bo version 1"])
    look(organiser, "preview")
    organiser.get_by_role("button", name="Start the tournament").dblclick()
    organiser.wait_for_url("**/tournaments/*")
    return organiser.url.rpartition("/")[2]
