import html
import re

import pytest

from brisca.match.ids import MatchId
from brisca.records.folder import Folder
from brisca.records.search import find_matches
from tests.e2e.support import brisca, wait_for
from tests.records.sample import make_folder, scheduled_deals
from tests.web.support import (
    HOSTILE_NAME,
    HOSTILE_TEXT,
    events,
    fetch,
    listed_matches,
    opened,
    organisers_cookie,
    page,
    served,
    serving_command,
)

BENCHED = "the build exited with status 1 (see /srv/class/dee.log):\nPRIVATE-OUTPUT"
PAGES = ["", "tournaments", "tournaments/1", "tournaments/1/bots/3", "tournaments/1/bots/4"]
PAGES += ["tournaments/1/matches", "matches/1-3-1a", "matches/1-4-1a"]
PRIVATE = ["PRIVATE-NOTE", "made no move in trick", "still thinking", "PRIVATE-OUTPUT", "/srv/class"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = make_folder(
        tmp_path_factory.mktemp("site"),
        ("ana", "bo", "cy", "dee"),
        matches=10,
        faulty={"cy": 0.05},
        strikes=1,
        absent=["dee"],
        note="PRIVATE-NOTE",
        options={"file": "AN-OPTION"},
        seed="THE-SECRET",
    )
    with made.open(write=True) as store:
        store.update_entrant(1, 4, "benched", BENCHED)
        store.update_entrant(1, 3, "spec", {"name": "cy", "run": ["A-SPEC"]})
    return made


@pytest.fixture(scope="module")
def url(folder):
    with served(folder) as address:
        yield address


def everything(url, **headers):
    return "".join(page(url + path, **headers) for path in PAGES)


def test_the_organisers_link_shows_what_is_private_but_never_secrets_options_or_specs(url):
    shown = everything(url, **organisers_cookie(url))
    assert all(text in shown for text in PRIVATE)
    assert not any(text in shown for text in ("THE-SECRET", b"THE-SECRET".hex(), "AN-OPTION", "A-SPEC"))


@pytest.mark.parametrize("asked", [False, True])
def test_beyond_loopback_private_things_are_shown_only_if_asked(folder, asked):
    with served(folder, beyond_loopback=True, show_private=asked) as url:
        shown = everything(url, Host="contest.example")
    assert [text for text in PRIVATE if text in shown] == (PRIVATE if asked else [])
    assert "the build exited with status 1" in shown


def test_a_reader_on_loopback_is_a_stranger_as_one_behind_a_proxy_is(url):
    everything(url, **organisers_cookie(url))
    assert fetch(url + "organiser?key=guess").status == 403
    shown = everything(url)
    assert not any(text in shown for text in PRIVATE)


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:9", 200),
        ("[::1]:9", 200),
        ("rebound.example", 421),
        ("127.0.0.1.example", 421),
        ("[", 421),
        ("", 421),
    ],
)
def test_a_loopback_server_answers_only_to_loopback_names(url, host, status):
    assert fetch(url, Host=host).status == status


@pytest.mark.parametrize("path", [*PAGES, "static/site.css", "nowhere"])
def test_every_answer_carries_a_content_security_policy(url, path):
    policy = fetch(url + path).headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy


@pytest.mark.parametrize(
    "path",
    [
        "tournaments/2",
        "tournaments/2?live",
        "tournaments/" + "9" * 5000,
        "tournaments/1/bots/5",
        "tournaments/1/bots/%C2%B2",
        "tournaments/1/matches?page=0",
        "tournaments/1/matches?bot=1%20OR%201",
        "tournaments/1/matches?show=limit",
        "matches/1-2-99a",
        "matches/t9-1-2-1a",
        "matches/%3Cb%3E",
        "static/../site.py",
    ],
    ids=lambda path: path[:40],
)
def test_a_bad_address_gets_a_plain_page(url, path):
    answer = fetch(url + path)
    assert answer.status == 404
    assert "<h1>Not found</h1>" in answer.text
    assert "<b>" not in answer.text


def test_the_pages_take_no_writes(url):
    assert fetch(url + "tournaments/1", body="x").status == 405


@pytest.mark.parametrize(
    ("query", "wanted"),
    [
        ("", lambda one: True),
        ("bot=2&show=lost", lambda one: 2 in (one.bot0, one.bot1) and one.winner != 2),
        ("bot=3&opponent=1", lambda one: (one.first, one.second) == (1, 3)),
        ("bot=&opponent=2", lambda one: 2 in (one.first, one.second)),
        ("show=faults", lambda one: one.faults0 or one.faults1),
    ],
)
def test_the_pages_of_a_filtered_list_hold_each_match_once(folder, url, query, wanted):
    found, link = [], f"?{query}"
    while link:
        text = page(f"{url}tournaments/1/matches{link}")
        found += listed_matches(text)
        following = re.search(r'rel="next" href="([^"]+)"', text)
        link = following and html.unescape(following[1])
    with folder.open() as store:
        assert found == [str(one.match_id) for one in find_matches(store, 1) if wanted(one)] != []


@pytest.mark.parametrize("query", ["show=lost", "opponent=2&show=lost", "bot=2&opponent=2"])
def test_filters_that_make_no_sense_are_refused_and_not_dropped(url, query):
    answer = fetch(f"{url}tournaments/1/matches?{query}")
    assert answer.status == 400 and "Choose" in answer.words


def test_the_legs_of_a_duplicate_link_to_each_other(url):
    assert listed_matches(page(url + "matches/1-2-3a")) == ["1-2-3b"]
    assert listed_matches(page(url + "matches/1-2-3b")) == ["1-2-3a"]


def test_an_unfinished_gauntlet_shows_replays_to_the_organiser_only(tmp_path):
    folder = make_folder(tmp_path, references=["ana"], stored=2)
    with served(folder) as local, served(folder, beyond_loopback=True, show_private=True) as public:
        assert fetch(local + "matches/1-2-1a", **organisers_cookie(local)).status == 200
        assert fetch(local + "matches/1-2-1a").status == 403
        assert fetch(public + "matches/1-2-1a").status == 403
        assert not listed_matches(page(public + "tournaments/1/matches"))
        with folder.open(write=True) as store:
            for deal in scheduled_deals(store):
                store.add_matches(deal)
        assert fetch(public + "matches/1-2-1a").status == 200


def test_hostile_text_is_escaped_on_every_page(tmp_path):
    for _ in range(2):
        folder = make_folder(
            tmp_path,
            ("ana", "bo", HOSTILE_NAME, "<script>"),
            name="<script>",
            matches=2,
            note=HOSTILE_TEXT,
            version=HOSTILE_TEXT + "\u202e",
            options={"league": True},
        )
    with served(folder) as url:
        shown = everything(url, **organisers_cookie(url))
    assert "&lt;img src=x" in shown
    assert not re.search("<img src=x|<script>|<!--|\u202e", shown)


def test_the_league_rates_the_latest_ten_league_tournaments(tmp_path):
    make_folder(tmp_path, ("ana", "long-gone"), matches=2, options={"league": True})
    for _ in range(10):
        make_folder(tmp_path, ("ana", "bo"), matches=2, options={"league": True})
    folder = make_folder(tmp_path, ("ana", "friendly"), matches=2)
    with served(folder) as url:
        league, listed = page(url).split("<h2>Tournaments</h2>")
        assert "friendly" in page(url + "tournaments/12")
        assert "t12-1-2-1b" in listed_matches(page(url + "matches/t12-1-2-1a"))
    assert sorted(re.findall(r'class="bot">([^<]+)<', league)) == ["ana", "bo"]
    assert "latest 10 league tournaments" in league
    assert len(re.findall('href="./tournaments/', listed)) == 12


def test_the_stream_tells_of_a_new_database_new_results_and_corrections(tmp_path):
    folder = Folder(tmp_path / "later")
    with served(folder) as url, opened(url + "?live") as stream:
        news = events(stream)

        def wait_until_shown(text):
            while f'data-version="{next(news)["version"]}"' not in (now := page(url)) or text not in now:
                pass

        wait_until_shown("No tournament yet")
        make_folder(folder.path, stored=2)
        wait_until_shown('"finished">2</b>')
        brisca("disqualify", folder.path, "cy", "--reason", "copied bo")
        wait_until_shown("is disqualified")


def test_a_damaged_replay_is_explained(tmp_path):
    folder = make_folder(tmp_path, stored=2)
    with folder.open(write=True) as store, store.transaction() as db:
        db.execute("UPDATE replays SET data = x'00'")
    with served(folder) as url:
        answer = fetch(f"{url}matches/{MatchId(1, 1, 2, 1, 1)}", **organisers_cookie(url))
    assert (answer.status, "replay is damaged" in answer.text) == (503, True)


@pytest.mark.slow
def test_view_serves_until_ctrl_c_and_refuses_a_busy_port(folder):
    with serving_command("view", folder.path) as (url, process):
        assert "<h1" in wait_for(lambda: page(url))
        refusal = brisca("view", folder.path, "--listen", url.split("/")[2], status=2)
    assert "is in use" in refusal.stderr
    assert process.returncode == 0


def test_view_refuses_a_folder_without_a_tournament(tmp_path):
    assert "holds no tournament" in brisca("view", tmp_path, status=2).stderr
