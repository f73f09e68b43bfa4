"""A whole contest in Chromium, behind nginx as it comes."""

import contextlib
import os
import re
import shutil
import socket
import subprocess
from datetime import UTC, datetime
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.arena.hosting import HostingArena, built_by, python_bot, zipped
from tests.e2e.support import wait_for
from tests.launch.support import write
from tests.web.browsing import DESKTOP, look, need
from tests.web.support import Visitor

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("browser"), pytest.mark.timeout(600)]

NGINX = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
    access_log off;
    client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t;
    server {{ listen 127.0.0.1:{port}; location / {{ proxy_pass {pages}; }} }}
}}
"""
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


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return taken.getsockname()[1]


def listens(port):
    with socket.socket() as link:
        return link.connect_ex(("127.0.0.1", port)) == 0


@contextlib.contextmanager
def behind_nginx(folder, pages):
    program, port = need(shutil.which("nginx", path=os.environ["PATH"] + ":/usr/sbin"), "nginx"), free_port()
    settings = write(folder / "nginx.conf", NGINX.format(port=port, pages=pages))
    with subprocess.Popen([program, "-p", folder, "-e", "stderr", "-c", settings]) as nginx:
        try:
            wait_for(lambda: listens(port))
            yield f"http://127.0.0.1:{port}/"
        finally:
            nginx.terminate()


def register(page, url, name):
    page.goto(url)
    page.get_by_role("link", name="Register your team").click()
    page.get_by_label("name").fill(name)
    page.get_by_label("invite").fill("any text")
    look(page, "register")
    page.get_by_role("button", name="Register").click()
    return page.locator('[data-part="token"]').inner_text()


def upload(page, url, files, outcome):
    page.goto(url + "team")
    page.locator("[type=file]").set_input_files(
        {"name": "bot.zip", "mimeType": "application/zip", "buffer": zipped(files)}
    )
    page.get_by_role("button", name="Upload").click()
    expect(page.locator("main [role=status]")).to_contain_text(outcome)


def test_teams_register_upload_climb_the_league_and_meet_in_the_final(browser, tmp_path):
    write(tmp_path / "arena" / "about.md", "A cup for the *second year*. The final is in March.")
    with (
        HostingArena(tmp_path / "arena", "--web", f"127.0.0.1:{free_port()}", top=TOP) as arena,
        behind_nginx(tmp_path / "nginx", arena.pages) as url,
        contextlib.ExitStack() as stack,
    ):
        ana, bo, organiser, stranger = (
            stack.enter_context(browser.new_context(viewport=DESKTOP)).new_page() for _ in range(4)
        )
        tokens = [register(ana, url, "Ana & co"), register(bo, url, "bo")]
        upload(ana, url, built_by("raise SystemExit('main.c: no such file')"), "refused")
        expect(ana.get_by_role("group", name="Findings")).to_contain_text("main.c: no such file")
        look(ana, "refused")
        upload(ana, url, python_bot("# A first try."), "accepted as version 1")
        upload(bo, url, WEAK, "accepted as version 1")
        assert not arena.events("tournament_started")

        organiser.goto(url + re.search(r"organiser\?key=\w+", arena.output)[0])
        organiser.get_by_role("link", name="Teams", exact=True).click()
        look(organiser, "teams")
        for name in ("Ana & co", "bo"):
            organiser.get_by_role("button", name=f"Approve {name}").click()
        stranger.goto(url)
        rows = stranger.get_by_role("group", name="League").locator("tbody th")
        expect(rows).to_have_count(2)
        wait_for(lambda: len(arena.events("tournament_finished")) >= 2)
        upload(ana, url, STRONG, "accepted as version 2")
        look(ana, "accepted")
        expect(rows).to_have_text([re.compile(r"Ana & co\s+v2\s*$"), re.compile(r"bo\s+v1\s*$")])
        look(stranger, "front")
        rows.first.get_by_role("link").click()
        wait_for(lambda: stranger.reload() and stranger.locator(".history .change").count() == 2)
        expect(stranger.get_by_role("group", name="Rivals")).to_contain_text("bo")
        look(stranger, "team")

        bo.goto(url + "team")
        bo.get_by_label("opponent").select_option("Ana & co")
        bo.get_by_role("button", name="Challenge").click()
        expect(bo.locator(".title .badge")).to_have_text("finished")
        challenge = urlsplit(bo.url).path[1:]
        ana.goto(url + "team")
        look(ana, "own")
        ana.get_by_role("group", name="Challenges").get_by_role("link", name="Watch").click()
        ana.locator('a[href^="/matches/"]').first.click()
        ana.wait_for_url("**/matches/*")
        assert "PRIVATE-NOTE" in ana.content()

        arena.restart(
            "--web", urlsplit(arena.pages).netloc, adding=f"deadline = {datetime.now(UTC).isoformat()}"
        )
        ana.goto(url + "team")
        ana.get_by_label("token").fill(tokens[0])
        ana.get_by_role("button", name="Sign in").click()
        expect(ana.locator("main")).to_contain_text("the versions are frozen")
        expect(ana.get_by_role("button", name=re.compile("Upload|Activate"))).to_have_count(0)
        final = arena.command(
            "tournament", "create", "--schedule=knockout", "--matches=40", "--name=final"
        ).stdout.strip()
        stranger.goto(url + "tournaments")
        stranger.get_by_role("link", name="final").click()
        expect(stranger.locator(".bracket .winner")).to_contain_text("Ana & co")
        look(stranger, "final")

        match = f"matches/{arena.finish(final)[0].match_id}"
        assert ana.goto(url + match) and "PRIVATE-NOTE" in ana.content()
        assert ana.goto(url + "team/logs/v2-seat0") and "PRIVATE-OUTPUT" in ana.content()
        paths = [
            "",
            "teams",
            "teams/Ana%20%26%20co",
            match,
            challenge,
            "team",
            "team/logs/v2-seat0",
            "team/submissions/4",
        ]
        answers = [
            Visitor(url).get(path)
            for path in [*paths, f"team/replays/{final}", f"tournaments/{final}/bots/1"]
        ]
        assert [answer.status for answer in answers] == [200, 200, 200, 200, 404, 303, 303, 303, 303, 200]
        assert not any(
            secret in answer.text for answer in answers for secret in ("PRIVATE", "any text", *tokens)
        )
