"""Registering and signing in, at a real arena that takes no submissions."""

import re

import pytest

from tests.arena.support import Arena
from tests.e2e.support import wait_for
from tests.launch.support import write
from tests.web.support import HOSTILE_NAME, Visitor, page, signed_in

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


def test_the_front_page_says_how_to_join_and_keeps_the_organisers_words_as_text(arena):
    front = wait_for(lambda: "next tournament" in (text := page(arena.pages)) and text)
    for words in (
        "Copa &lt;b&gt;",
        "<strong>Welcome</strong>",
        "&lt;script&gt;",
        "BRISCA_ADDRESS=cup.example:7777 ",
        "1 s free",
    ):
        assert words in front
    assert not re.search('<script>|href="javascript|ábrete', front)


def test_a_team_registers_with_the_invite_and_is_listed_once_the_organiser_approves_it(arena):
    team, stranger, organiser = Visitor(arena.pages), Visitor(arena.pages), Visitor(arena.pages)
    assert "not the invite" in team.post("register", name="x", invite="abrete").text
    assert "a name has 1 to 64" in team.post("register", name="", invite="ábrete ya").text.lower()
    done = team.post("register", name=HOSTILE_NAME, invite=" a\u0301brete ya ")
    token = re.search(r'"token">(\w+)<', done.text)[1]
    assert done.headers["Cache-Control"] == "no-store" and token not in team.cookie
    assert "rated once the organiser has approved it" in team.get("team").text
    assert arena.call("GetLeague", token) is not None
    assert (
        "Already registered" in stranger.post("register", name=HOSTILE_NAME.upper(), invite="ábrete ya").text
    )

    assert "onerror" not in stranger.get("teams").text
    assert team.post("approve", name=HOSTILE_NAME).status == 403
    assert organiser.get(re.search(r"organiser\?key=\w+", arena.output)[0]).status == 303
    assert organiser.post("approve", name=HOSTILE_NAME).status == 303
    link = re.search(r'href="/(teams/%3Cimg[^"]+)"', stranger.get("teams").text)[1]
    public = stranger.get(link)
    assert public.status == 200 and "<img src=x" not in public.text


@pytest.mark.parametrize("ending", ["RekeyBot", "RevokeBot", "sign-out"])
def test_a_session_ends_with_its_token(arena, ending):
    team = signed_in(arena.pages, *arena.register(ending))
    assert team.get("team").status == 200
    team.post(ending) if ending == "sign-out" else arena.call(ending, name=ending)
    assert team.get("team").headers["Location"] == "/sign-in"


@pytest.mark.parametrize(
    "path", ["register", "sign-in", "sign-out", "approve", "team/upload", "team/activate", "team/challenge"]
)
def test_no_form_is_taken_from_another_site(arena, path):
    visitor = signed_in(
        arena.pages,
        arena.admin_token if path == "approve" else arena.register(path.replace("/", " ") + "!")[0],
    )
    assert visitor.post(path, form=Visitor(arena.pages).form_token()).status == 403


def test_the_cookie_is_for_the_pages_alone_and_behind_tls_for_that_alone(arena):
    cookies = [
        Visitor(arena.pages).get("sign-in", **headers).headers["Set-Cookie"].lower()
        for headers in ({}, {"X_Forwarded_Proto": "https"})
    ]
    assert all("httponly" in cookie and "samesite=lax" in cookie for cookie in cookies)
    assert ["secure" in cookie for cookie in cookies] == [False, True]


def test_guesses_are_limited_and_lock_no_team_out(tmp_path):
    with start(tmp_path / "arena") as arena:
        guesser = Visitor(arena.pages)
        assert [guesser.post("sign-in", token=guess).status for guess in range(12)] == [400] * 10 + [429] * 2
        signed_in(arena.pages, *arena.register("ana"))
        assert [guesser.post("register", name="x", invite=guess).status for guess in range(11)] == [
            400
        ] * 10 + [429]
        assert Visitor(arena.pages).post("register", name="x", invite="ábrete ya").status == 429
