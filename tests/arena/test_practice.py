import re
import subprocess
import sys
from pathlib import Path

from tests.arena.support import always, environment
from tests.e2e.support import wait_for


def test_a_kit_prints_its_practice_results_and_nothing_is_stored(arena, tmp_path):
    [token] = arena.register("pupil-kit")
    before = arena.call("ListTournaments"), arena.metrics()["brisca_moves_total"]
    output = tmp_path / "output"
    with output.open("w") as terminal:
        bot = subprocess.Popen(
            [Path(sys.executable).with_name("brisca-bot"), "house", "random"],
            env=environment(arena.address, token, BRISCA_PRACTICE="greedy"),
            stderr=terminal,
        )
    try:
        wait_for(lambda: "practice is over" in output.read_text())
        assert bot.poll() is None
    finally:
        bot.kill()
        bot.wait()

    results = re.findall(r"practice\d+-\d: (won 1-0|lost 0-1) in rounds", output.read_text())
    assert len(results) == 4
    assert f"won {results.count('won 1-0')} of 4 matches against house:greedy" in output.read_text()
    assert (arena.call("ListTournaments"), arena.metrics()["brisca_moves_total"]) == before


def test_faults_reach_the_author(arena):
    pupil = arena.connect("pupil-faulty", practice="random", error="KeyError: 7")
    assert "won 0 of 4" in pupil.wait_to_be_told("is over")
    assert sum("lost by forfeit (bot error)" in line for line in pupil.messages) == 4
    assert [notice.fault.detail for notice in pupil.heard("fault")] == [
        "pupil-faulty failed: KeyError: 7"
    ] * 4


def test_each_bot_gets_so_many_matches_an_hour(arena):
    for expected in ("of 4 matches", "of 2 matches"):
        assert expected in arena.connect("pupil-keen", practice="random").wait_to_be_told("is over")
    assert "6 matches an hour. Try again in" in arena.connect(
        "pupil-keen", practice="random"
    ).wait_to_be_told("no pr")
    assert "4 unrated" in arena.connect("pupil-fresh", practice="random").wait_to_be_told("practice")


def test_only_a_house_bots_name_is_understood(arena):
    pupil = arena.connect("pupil-lost", practice="./bot.py")
    assert 'no house bot "./bot.py". Try random, greedy' in pupil.wait_to_be_told("no practice")
    assert not pupil.started()


def test_practice_waits_while_a_tournament_needs_the_bot(arena):
    arena.register("pupil-wanted")
    pupil = arena.connect("pupil-wanted", practice="random", matches_at_once=1, holds=always)
    arena.connect("pupil-rival")
    wait_for(lambda: pupil.held)
    arena.create("pupil-wanted", "pupil-rival", matches=5)
    pupil.holds = None

    pupil.wait_to_be_told("is over")

    assert [match.startswith("practice") for match in pupil.started()] == [True] + [False] * 5 + [True] * 3


def test_practice_goes_to_the_copy_that_asked(arena):
    deployed = arena.connect("pupil-twice")
    laptop = arena.connect("pupil-twice", practice="random")
    laptop.wait_to_be_told("is over")
    assert (len(laptop.started()), deployed.notices) == (4, [])


def test_a_new_request_replaces_the_last(arena):
    first = arena.connect("pupil-again", practice="random", matches_at_once=1, holds=always)
    wait_for(lambda: first.held)
    second = arena.connect("pupil-again", practice="greedy")
    assert "of 4 matches against house:greedy" in second.wait_to_be_told("is over")
    first.holds = None
    assert "won 0 of 0" in first.wait_to_be_told("a newer request replaced it")
