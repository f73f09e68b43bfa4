"""`brisca review` and `duel --correct-luck`, as their users run them."""

import html
import json
import re
import shlex
import sqlite3
import textwrap
from contextlib import closing

import pytest

from brisca.rules import Rules
from tests.e2e.support import brisca
from tests.records.sample import make_folder
from tests.records.test_released import unpacked
from tests.web.support import fetch, page, served


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return make_folder(tmp_path_factory.mktemp("my reviews"), faulty={"cy": 0.01}, note="PRIVATE-NOTE")


@pytest.mark.slow
def test_a_folder_and_its_export_give_one_review_whose_commands_work(folder, tmp_path):
    export = tmp_path / "all.jsonl"
    export.write_text(brisca("export", folder.path).stdout)
    found = json.loads(brisca("review", folder.path, "--bot", "CY", "--json").stdout)
    assert (
        json.loads(brisca("review", "-", "--bot", "cy", "--json", input=export.read_text()).stdout) == found
    )
    assert found["given_away"] == pytest.approx(sum(found["phases"].values()), abs=1e-4)
    assert all(
        score["low"] <= score["mean"] <= score["high"] for score in (found["score"], found["corrected_score"])
    )

    printed = brisca("review", export, "--bot", "cy").stdout
    command = shlex.split(re.search(r"brisca (replay .*)", printed.partition("Its worst moves")[2])[1])
    worst, turn = found["worst"][0], json.loads(brisca(*command).stdout)
    assert command[2:] == [worst["match_id"], "--turn", worst["turn"]]
    assert len(turn["observation"]["hand"]) == len(worst["hand"]) and worst["better"] in printed
    assert "The bots are ana, bo, cy" in brisca("review", export, "--bot", "dee", status=2).stderr


@pytest.mark.slow
def test_the_command_the_page_and_the_hand_out_give_the_same_advice(tmp_path):
    folder = make_folder(tmp_path / "cup", ("ana", "bo"), matches=200, rules=Rules(rounds_to_win=1))
    advice = json.loads(brisca("review", folder.path, "--bot", "bo", "--json").stdout)["patterns"]
    assert advice and all(one["given_away"] > one["gain"] - 1e-4 > 0 < one["better_in"] for one in advice)
    brisca("report", folder.path, "--bot", "bo", "-o", tmp_path / "bo.html")
    with served(folder) as url:
        texts = [page(url + "tournaments/1/bots/2/review"), (tmp_path / "bo.html").read_text()]
    for text in [brisca("review", folder.path, "--bot", "bo").stdout, *map(html.unescape, texts)]:
        gains = re.findall(r"This change gains (\S+) points", words := " ".join(text.split()))
        assert gains == [f"{100 * one['gain']:.1f}" for one in advice]
        assert all(one["text"] in words and textwrap.indent(one["code"], "    ") in text for one in advice)
        assert "reads more of them" not in words


@pytest.mark.slow
def test_a_page_that_reads_fewer_rounds_says_so(tmp_path):
    with served(make_folder(tmp_path, ("ana", "bo"), matches=420, rules=Rules(rounds_to_win=1))) as url:
        assert "400 rounds, sampled from 420 matches" in page(url + "tournaments/1/bots/2/review")


@pytest.mark.slow
def test_an_arenas_review_takes_the_bots_latest_tournaments(tmp_path):
    arena = unpacked("arena", tmp_path)
    whole, one = (
        json.loads(brisca("review", arena, "--bot", "dice", "--json", *flags).stdout)
        for flags in ((), ("--tournament", 2))
    )
    assert whole["matches"] > one["matches"] > 0


@pytest.mark.slow
def test_a_bots_page_its_hand_out_and_a_replay_have_the_review(folder, tmp_path):
    worst = json.loads(brisca("review", folder.path, "--bot", "cy", "--json").stdout)["worst"][0]
    with served(folder) as url:
        assert "/bots/3/review" in page(url + "tournaments/1/bots/3")
        assert f'href="../../../../matches/{worst["match_id"]}#{worst["turn"]}"' in page(
            url + "tournaments/1/bots/3/review"
        )
        frames = json.loads(
            re.search(r'"replay">(.*?)</script>', page(f"{url}matches/{worst['match_id']}"))[1]
        )["frames"]
    assert (
        next(frame for frame in frames if frame["anchor"] == worst["turn"])["costly"]["better"]
        == worst["better"]
    )
    brisca("report", folder.path, "--bot", "cy", "-o", tmp_path / "cy.html")
    assert f'href="#{worst["match_id"]}/{worst["turn"]}"' in (tmp_path / "cy.html").read_text()


def test_a_running_gauntlets_review_waits_as_its_replays_do(tmp_path):
    with served(make_folder(tmp_path, references=["ana"], stored=2)) as url:
        assert fetch(url + "tournaments/1/bots/2/review").status == 403


@pytest.mark.slow
def test_a_corrected_duel_narrows_its_interval_keeps_its_standings_and_resumes(tmp_path):
    event = (
        "house:heuristic",
        "house:greedy",
        "--seed",
        "x",
        "--rounds-to-win",
        1,
        "--matches",
        200,
        "--move-time",
        "none",
        "--json",
    )
    plain = json.loads(brisca("duel", *event, "--out", tmp_path / "plain").stdout)
    corrected = json.loads(brisca("duel", *event, "--correct-luck", "--out", tmp_path / "out").stdout)
    widths = [one["duel"]["elo_high"] - one["duel"]["elo_low"] for one in (corrected, plain)]
    assert widths[0] < widths[1] and corrected["duel"]["luck_corrected"]
    assert [(row["won"], row["elo"]) for row in plain["standings"]] == [
        (row["won"], row["elo"]) for row in corrected["standings"]
    ]
    with closing(sqlite3.connect(tmp_path / "out" / "brisca.db")) as db:
        db.executescript(
            "DELETE FROM luck WHERE match > 100; DELETE FROM replays WHERE match > 100;"
            "DELETE FROM matches WHERE id > 100"
        )
    assert json.loads(brisca("resume", tmp_path / "out", "--json").stdout)["duel"] == corrected["duel"]
    assert (
        "H1 accepted"
        in brisca("duel", *event, "--correct-luck", "--sprt", 0, 100, "--out", tmp_path / "test").stderr
    )
