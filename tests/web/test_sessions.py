"""Registering and signing in, at a real arena that takes no submissions."""

import re
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode, urlsplit

import pytest

from brisca.arena.client import ArenaClient
from brisca.arena.folder import ArenaFolder
from brisca.errors import BriscaError
from brisca.web.arena.routes import arena_routes
from brisca.web.listener import listen
from brisca.web.site import Site
from tests.arena.support import Arena, always
from tests.e2e.support import wait_for
from tests.launch.support import write
from tests.web.support import HOSTILE_NAME, HOSTILE_TEXT, Visitor, page, served, shown_token, signed_in

INVITE = "ábrete ya"
SETTINGS = """
title = "Copa <b>"
about = "about.md"
invite = "ábrete\u00a0ya"
every = "1d"
address = "cup.example:7777"
"""
ABOUT = "**Welcome** <script>alert(1)</script> [here](javascript:alert(1))"


def start(folder):
    write(folder / "about.md", ABOUT)
    arena = Arena(folder, "--web", "127.0.0.1:0", settings=SETTINGS)
    arena.pages = re.search(r"Pages at (\S+)", arena.output)[1]
    return arena


@pytest.fixture(scope="module")
def arena(tmp_path_factory):
    with start(tmp_path_factory.mktemp("sessions") / "arena") as arena:
        yield arena


@pytest.fixture(scope="module")
def paths(arena):
    """Each path of an arena's pages, with its methods."""
    listener = listen("127.0.0.1:0")
    with listener.socket:
        site = Site(ArenaFolder(arena.folder), listener, show_private=False, key="unused")
        site.access.sessions.close()
    return {re.sub(r"{.*}", "1", route.path[1:]): route.methods for route in arena_routes(site)}


@pytest.mark.slow
def test_the_front_page_says_how_to_join_and_keeps_the_organisers_words_as_text(arena):
    front = wait_for(lambda: "next tournament" in (text := page(arena.pages)) and text)
    for words in ("Copa &lt;b&gt;", "<strong>Welcome</strong>", "&lt;script&gt;", "Register your team"):
        assert words in front
    assert not re.search('<script>|href="javascript|ábrete', front)
    commands = Visitor(arena.pages).read("start")
    assert "export BRISCA_ADDRESS=cup.example:7777 " in commands
    assert '$env:BRISCA_ADDRESS = "cup.example:7777"' in commands
    assert "A bot has 1 s for each move" in Visitor(arena.pages).read("rules")


def test_a_team_registers_with_the_invite_and_is_listed_once_the_organiser_approves_it(arena):
    team, stranger, organiser = Visitor(arena.pages), Visitor(arena.pages), Visitor(arena.pages)
    assert "not the invite" in team.post("register", name="x", invite="abrete").text
    assert "a name has 1 to 64" in team.post("register", name="", invite=INVITE).text.lower()
    assert team.post("register", name=HOSTILE_NAME, invite=" a\u0301brete ya ").leads_to == "team"
    own = team.get("team")
    assert own.headers["Cache-Control"] == "no-store" and shown_token(own) not in team.cookie
    assert "rated once the organiser has approved it" in own.text
    assert arena.call("GetLeague", shown_token(own)) is not None

    assert "onerror" not in stranger.get("teams").text
    assert organiser.get(re.search(r"organiser\?key=\w+", arena.output)[0]).leads_to == "organiser"
    assert organiser.post("organiser/approve", name=HOSTILE_NAME).status == 303
    link = re.search(r'href="\./(teams/%3Cimg[^"]+)"', stranger.get("teams").text)[1]
    for answer in (stranger.get(link), organiser.get("organiser")):
        assert answer.status == 200 and "<img src=x" not in answer.text


def test_a_taken_name_is_refused_in_words_for_a_student(arena):
    arena.register("Taken")
    refusal = Visitor(arena.pages).post("register", name="TAKEN", invite=INVITE)
    assert refusal.status == 400 and "another name" in refusal.words
    assert not re.search("brisca arena|RekeyBot|rekey", refusal.words)


def test_a_double_click_on_register_signs_the_team_in_and_shows_its_token(arena):
    browser = Visitor(arena.pages)
    fields = {"form": browser.form_token(), "name": "twice", "invite": INVITE}
    clicks = [browser.copy(), browser.copy()]
    with ThreadPoolExecutor() as pool:
        answers = list(pool.map(lambda click: click.post("register", **fields), clicks))
    assert [answer.leads_to for answer in answers] == ["team", "team"]
    [token] = {shown_token(click.get("team")) for click in clicks * 2}
    assert "twice" in signed_in(arena.pages, token).read("team")


@pytest.mark.slow
def test_someone_who_replays_a_registration_without_its_cookie_is_not_signed_in(arena):
    browser, thief = Visitor(arena.pages), Visitor(arena.pages)
    fields = {"form": browser.form_token(), "name": "replayed", "invite": INVITE}
    browser.post("register", **fields)
    thief.post("register", **fields)
    assert thief.get("team").leads_to == "sign-in"


def test_a_team_gets_a_new_token_from_its_own_page_and_the_old_one_ends(arena):
    [old] = arena.register("renewing")
    team, elsewhere = signed_in(arena.pages, old), signed_in(arena.pages, old)
    form = team.form_token()
    assert [team.post("team/token", form=form).leads_to for _ in range(2)] == ["team", "team"]
    assert "renewing" in signed_in(arena.pages, shown_token(team.get("team"))).read("team")
    assert elsewhere.get("team").leads_to == "sign-in"
    assert "not known here" in elsewhere.post("sign-in", token=old).words


@pytest.mark.slow
def test_a_team_cannot_stop_its_clock_by_getting_a_new_token(arena):
    player, _ = arena.connect("stalling", holds=always), arena.connect("waiting")
    team = signed_in(arena.pages, arena.tokens["stalling"])
    arena.create("stalling", "waiting", matches=1, clock={"move": {"seconds": 3}, "bank": {"seconds": 0}})
    wait_for(lambda: player.held)
    assert [team.post("team/token").status for _ in range(6)] == [303] * 5 + [400]
    wait_for(lambda: any(event["bot"] == "stalling" for event in arena.events("fault")))


def test_a_form_from_another_site_does_not_replace_the_cookie(arena):
    for path in ("team/challenge", "organiser/notice", "register", "sign-in", "sign-out"):
        answer = Visitor(arena.pages).get(path, "x=1", Content_Type="application/x-www-form-urlencoded")
        assert answer.status == 403 and "Set-Cookie" not in answer.headers, path


def test_a_form_that_the_arena_did_not_answer_is_not_sent_again(arena, monkeypatch):
    def acts_and_then_dies(client, *arguments, **fields):
        real(client, *arguments, **fields)
        raise BriscaError("the arena has gone")

    real = ArenaClient.call
    with served(ArenaFolder(arena.folder)) as url:
        organiser = signed_in(url, arena.admin_token)
        fields = {"form": organiser.form_token(), "name": "unanswered"}
        with monkeypatch.context() as patched:
            patched.setattr(ArenaClient, "call", acts_and_then_dies)
            assert "may or may not" in organiser.post("organiser/add", **fields).words
        assert "may or may not" in organiser.post("organiser/add", **fields).words


@pytest.mark.parametrize("ending", ["RekeyBot", "RevokeBot", "sign-out"])
def test_an_old_cookie_is_worth_nothing_once_the_sign_in_has_ended(arena, ending):
    team = signed_in(arena.pages, *arena.register(ending))
    old = team.copy()
    assert old.get("team").status == 200
    team.post(ending) if ending == "sign-out" else arena.call(ending, name=ending)
    assert old.get("team").leads_to == "sign-in"
    assert "The form was not accepted" in old.upload("bot.py", b"pass").words


def test_a_sign_in_expires_after_two_weeks(arena, monkeypatch):
    now = time.time()
    with served(ArenaFolder(arena.folder)) as url:
        team = signed_in(url, *arena.register("expiring"))
        monkeypatch.setattr(time, "time", lambda: now + 13.9 * 86_400)
        assert team.get("team").status == 200
        monkeypatch.setattr(time, "time", lambda: now + 14.1 * 86_400)
        assert team.get("team").leads_to == "sign-in"
        assert "A sign-in ends after two weeks" in team.post("team/challenge").words


def test_no_form_is_taken_from_another_site(arena, paths):
    team, organiser = (
        signed_in(arena.pages, token) for token in (*arena.register("forged"), arena.admin_token)
    )
    forged = Visitor(arena.pages).form_token()
    forms = [path for path, methods in paths.items() if "POST" in methods]
    assert len(forms) > 20
    for path in forms:
        answer = (organiser if path.startswith("organiser") else team).post(path, form=forged, name="forged")
        assert answer.status == 403 and "from another site" in answer.words, path


def test_each_of_the_organisers_pages_and_actions_refuses_a_team_and_a_visitor(arena, paths):
    team, visitor = signed_in(arena.pages, *arena.register("meddler", "victim")[:1]), Visitor(arena.pages)
    before = arena.call("ListBots", page_size=1000), arena.call("ListTournaments")
    fields = {"name": "victim", "notice": "MEDDLED", "change": "close", "tournament": "1"}
    guarded = {path: methods for path, methods in paths.items() if path.startswith("organiser")}
    assert len(guarded) >= 16
    for path, methods in guarded.items():
        if "GET" in methods:
            assert team.get(f"{path}?{urlencode(fields)}").status == 403, path
            assert visitor.get(f"{path}?{urlencode(fields)}").leads_to == "sign-in", path
        if "POST" in methods:
            assert "Only the organiser may" in team.post(path, **fields).words, path
            assert "you are not signed in" in visitor.post(path, **fields).words, path
    assert visitor.get("organiser?key=guess").status == 403
    assert (arena.call("ListBots", page_size=1000), arena.call("ListTournaments")) == before
    assert "MEDDLED" not in page(arena.pages)


def test_the_organiser_strikes_revokes_and_rekeys_a_team_and_each_is_logged(arena):
    team, organiser = (
        signed_in(arena.pages, token) for token in (*arena.register("cheat"), arena.admin_token)
    )
    for action in ("strike", "revoke", "rekey"):
        assert "Leave it as it is" in organiser.read(f"organiser/{action}?name=cheat")
    assert "struck" not in team.read("team")

    final = arena.create("cheat", "house:random", matches=2)

    def its_status():
        return next(row.status for row in arena.get(final).standings if row.bot == "cheat")

    its_page = organiser.post("organiser/strike", name="cheat", reason=HOSTILE_TEXT, everywhere="on").leads_to
    assert its_status() == "disqualified"
    for answer in (team.get("team"), organiser.get(its_page)):
        assert "struck" in answer.words and f"The reason is: {HOSTILE_TEXT}" in answer.words
        assert "approved it" not in answer.words and HOSTILE_TEXT not in answer.text
    assert "Approve cheat" not in organiser.get("organiser").text
    assert "has been struck" in organiser.post("organiser/approve", name="cheat").words
    organiser.post("organiser/reinstate", name="cheat")
    assert "struck" not in team.read("team") and its_status() == "ok"

    organiser.post("organiser/revoke", name="cheat")
    assert team.get("team").leads_to == "sign-in"
    token = shown_token(organiser.get(organiser.post("organiser/rekey", name="cheat").leads_to))
    assert "cheat" in signed_in(arena.pages, token).read("team")
    for event in ("struck", "reinstated", "revoked", "rekeyed"):
        wait_for(lambda event=event: any(one["bot"] == "cheat" for one in arena.events(event)))


def test_the_cookie_is_for_the_pages_alone_and_behind_tls_for_that_alone(arena):
    cookies = [
        Visitor(arena.pages).get("sign-in", **headers).headers["Set-Cookie"].lower()
        for headers in ({}, {"X_Forwarded_Proto": "https"})
    ]
    assert all("httponly" in cookie and "samesite=lax" in cookie for cookie in cookies)
    assert ["secure" in cookie for cookie in cookies] == [False, True]


@pytest.mark.slow
def test_a_class_can_mistype_the_invite_and_a_guesser_is_stopped(arena):
    def guesses(visitor, address, invites):
        form = visitor.form_token()
        headers = {"Content_Type": "application/x-www-form-urlencoded", "X_Forwarded_For": address}
        bodies = [urlencode({"form": form, "name": f"from {address}", "invite": one}) for one in invites]
        return [visitor.get("register", body, **headers).status for body in bodies]

    for _ in range(30):
        assert guesses(Visitor(arena.pages), "192.0.2.1", ["a", "b"]) == [400, 400]
    assert guesses(Visitor(arena.pages), "192.0.2.1", [INVITE]) == [303]

    assert guesses(Visitor(arena.pages), "192.0.2.2", [*range(10), INVITE]) == [400] * 10 + [429]
    for _ in range(9):
        assert guesses(Visitor(arena.pages), "192.0.2.2", range(10)) == [400] * 10
    assert guesses(Visitor(arena.pages), "192.0.2.2", [INVITE]) == [429]
    link = signed_in(arena.pages, arena.admin_token).get("organiser").text
    assert guesses(Visitor(arena.pages), "192.0.2.2", re.findall(r"invite=(\w+)", link)[:1]) == [303]
    assert guesses(Visitor(arena.pages), "192.0.2.3", [INVITE]) == [303]


@pytest.mark.slow
def test_a_sign_in_its_open_forms_and_the_notice_survive_a_restart(tmp_path):
    with start(tmp_path / "arena") as arena:
        team, organiser = (
            signed_in(arena.pages, token) for token in (*arena.register("ana"), arena.admin_token)
        )
        organiser.post("organiser/notice", notice=f"Room 4.\r\n{HOSTILE_TEXT}")
        form = organiser.form_token()
        arena.stop()
        arena.start("--web", urlsplit(arena.pages).netloc)
        for answer in (team.get("team"), team.get("")):
            assert f"Room 4. {HOSTILE_TEXT}" in answer.words and HOSTILE_TEXT not in answer.text
        assert organiser.post("organiser/notice", form=form, remove="1").status == 303
        assert "Room 4" not in team.read("team")
