"""The referee's own trouble, and its bets on speed, cost no bot a match."""

import os
import shlex
import signal
import time

import pytest

from brisca.records.folder import Folder
from brisca.records.search import find_replays
from brisca.referee.batching import ALLOWANCE
from tests.e2e.referee import BOTS, Referee, events, faults_of, paced
from tests.e2e.support import rows, run_json, wait_for
from tests.launch.support import write

ONE_ROUND = ("--rounds-to-win", 1, "--bank", 0)


@pytest.mark.slow
def test_a_referee_that_is_stopped_ten_times_blames_nobody(tmp_path):
    bots = ("house:random", "house:greedy")
    with Referee(tmp_path / "out", *bots, "--matches", 10**6, "--move-time", "100ms", *ONE_ROUND) as referee:
        stored = 0
        for _ in range(11):
            stored = wait_for(lambda before=stored: max(len(referee.events("match")) - before, 0)) + stored
            referee.process.send_signal(signal.SIGSTOP)
            time.sleep(3)
            referee.process.send_signal(signal.SIGCONT)
        referee.process.terminate()
        assert referee.process.wait(60) == 130
        assert referee.events("fault") == []


@pytest.mark.parametrize(("name", "matches"), [("always", 2), ("in_the_endgame", 24), ("model", 64)])
@pytest.mark.slow
def test_a_slow_bot_within_its_time_gets_no_fault(tmp_path, name, matches):
    summary = run_json(
        paced(name), "house:random", "--matches", matches, "--move-time", "400ms", *ONE_ROUND, cwd=tmp_path
    )
    assert summary["matches"] == matches
    assert faults_of(summary) == {name: {}, "random": {}}


@pytest.mark.slow
def test_a_bot_that_turns_slow_after_widening_gets_no_fault(tmp_path):
    bots = (paced("after_two_seconds"), "house:random")
    with Referee(tmp_path / "out", *bots, "--matches", 10**6, "--move-time", "400ms", *ONE_ROUND) as referee:
        wait_for(lambda: referee.events("pinned"))
        time.sleep(5)  # What is tested is that nothing happens while its batch drains.
        referee.process.terminate()
        referee.process.wait(60)
        assert referee.events("fault") == []


@pytest.mark.parametrize("kind", ["crash", "timeout"])
@pytest.mark.slow
def test_a_wide_bot_loses_only_the_match_with_its_fatal_position(tmp_path, kind):
    out, fatal = tmp_path / "out", tmp_path / "fatal"
    bot = "fragile=" + shlex.join(map(str, [BOTS / "fragile.py", kind, fatal]))
    with Referee(out, bot, "house:random", "--matches", 120, *ONE_ROUND) as referee:
        summary = referee.result()
        assert [event["bot"] for event in referee.events("pinned")] == ["fragile"]
    with Folder(out).open() as store:
        faulty = [replay.match_id for replay in find_replays(store, 1) if replay.faults]
    assert faulty == [os.readlink(fatal)]
    assert faults_of(summary) == {"fragile": {kind: 1}, "random": {}}
    assert rows(summary)["fragile"]["walkovers"] == 0


def test_a_slow_opponent_does_not_hold_up_a_bots_other_pairings(tmp_path):
    with Referee(
        tmp_path / "out", "slow=remote", "a=remote", "b=remote", "--matches", 200, *ONE_ROUND
    ) as referee:
        referee.remote("slow", BOTS / "paced.py", "always")
        referee.remote("a")
        wait_for(lambda: len(referee.events("connected")) == 2)
        referee.remote("b")

        def finished(pairing):
            return sum(event["match"].startswith(pairing) for event in referee.events("match"))

        wait_for(lambda: finished("2-3-") == 200)
        assert finished("1-") < 20


HANGING_UP = """
import os
from brisca.client.channel import Endpoint
from brisca.client.stream import Stream
from brisca.v1.referee_pb2 import Hello
from brisca.wire.game import action_from_message
from brisca.wire.replies import encode_action
hello, stream = Hello(instance_id="the same"), None
while True:
    answered, stream = False, Stream(Endpoint.from_environment(), hello)
    for response in stream:
        if answered:
            break
        for turn in response.turns:
            stream.send(encode_action(turn.id, action_from_message(turn.legal_actions[0]), str(os.getpid())))
            answered = True
    else:
        raise SystemExit
    stream.close()
"""


@pytest.mark.slow
def test_a_launched_bot_cannot_keep_closing_its_stream_to_think_off_the_clock(tmp_path):
    bot = write(tmp_path / "caller.py", HANGING_UP)
    flags = ("--matches", 4, "--rounds-to-win", 1, "--deals", "independent", "--concurrency", 1)
    run_json(bot, "house:random", *flags, "--out", tmp_path / "out")
    returns = [each for each in events(tmp_path / "out", "connected") if each["bot"] == "caller"]
    launches = [each for each in events(tmp_path / "out", "launched") if each["bot"] == "caller"]
    # Each return of the same process takes at least a second of the allowance.
    assert len(launches) > 1 and 0 < len(returns) - len(launches) <= ALLOWANCE
