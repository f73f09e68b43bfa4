import json
import signal
from urllib.parse import urljoin

import psutil
import pytest

from tests.e2e.support import brisca, replays
from tests.web.support import events, fetch, opened, page, serving_command


def move(url, turn, action, **headers):
    headers = {"Origin": url.partition("/table/")[0], **headers}
    return fetch(url + "move", json.dumps({"turn": turn["id"], "action": action}), **headers).status


@pytest.mark.slow
def test_a_person_plays_real_matches_in_pairs_and_sees_no_hand_but_their_sides(tmp_path):
    flags = ("--players", 4, "--rounds-to-win", 1, "--no-exchange", "--matches", 2, "--out", tmp_path)
    made, links = [], []
    with serving_command("play", "house:greedy", *flags) as (url, process), opened(url + "events") as stream:
        for event in events(stream):
            if event["type"] == "match":
                side = event["seat"]
            elif event["type"] == "frame":
                assert not any(card for hand in event["frame"]["hands"][1 - side :: 2] for card in hand)
            elif event["type"] == "turn" and event["turn"]["actions"] == ["match"]:
                assert move(url, event["turn"], "match") == 204
            elif event["type"] == "turn":
                made.append(event["turn"]["actions"][-1])
                assert move(url, event["turn"], made[-1]) == 204
            elif event["type"] == "stored":
                links.append(event["url"])
                assert "won the match" in page(urljoin(url, event["url"]))
            elif event["type"] == "over":
                break
    assert process.returncode == 0
    stored = replays(tmp_path)
    assert links == [f"../../matches/{one['match_id']}#1:0/near{one['seats'].index('you')}" for one in stored]
    cards = [
        one["action"]["card"].split("_")
        for replay in stored
        for one in replay["rounds"][0]["moves"]
        if replay["seats"][one["seat"]] == "you"
    ]
    assert [number + suit[0].lower() for _, suit, number in cards] == made
    assert (len(made), stored[0]["rules"]["exchange"], "clock" in stored[0]) == (40, False, False)


def test_only_the_tables_own_page_can_move_and_only_legally_and_once(tmp_path):
    with serving_command("play", "house:random", "--out", tmp_path) as (url, process):
        with opened(url + "events") as stream:
            turn = next(event["turn"] for event in events(stream) if event["type"] == "turn")
        root, card = url.partition("/table/")[0], turn["actions"][0]
        assert url.split("/")[-2] not in page(root + "/")
        assert move(root + "/table/guess/", turn, card) == 404
        assert move(url, turn, card, Origin="http://elsewhere.example") == 403
        assert move(url, turn, card, Origin="http://rebound.example", Host="rebound.example") == 421
        assert move(url, turn, "black") == 409
        assert move(url, turn, "x" * 500) == 413
        assert fetch(url + "move", "[]", Origin=root).status == 400
        assert [move(url, turn, card) for _ in range(2)] == [204, 409]
        helpers = psutil.Process(process.pid).children()
    assert process.returncode == 130
    assert not any(helper.is_running() for helper in helpers)


@pytest.mark.slow
@pytest.mark.parametrize("how", ["Ctrl-C between rounds", "Ctrl-C on a turn", "Stop here"])
def test_the_rounds_that_a_person_finished_are_kept_when_they_stop(tmp_path, how):
    in_second_round, seen = False, []
    with (
        serving_command("play", "house:greedy", "--out", tmp_path) as (url, process),
        opened(url + "events") as stream,
    ):
        for event in events(stream):
            seen.append(event)
            actions = event["turn"]["actions"] if event["type"] == "turn" else []
            if "stop" in actions and how == "Stop here":
                move(url, event["turn"], "stop")
            elif actions and (in_second_round or ("stop" in actions and how == "Ctrl-C between rounds")):
                process.send_signal(signal.SIGINT)
            elif actions:
                in_second_round = "stop" in actions
                move(url, event["turn"], actions[0])
            elif event["type"] == "over":
                break
    [replay] = replays(tmp_path)
    assert [bool(played.get("result")) for played in replay["rounds"]] == [True, False]
    assert [event["failure"] for event in seen if event["type"] == "stored"] == [""]
    brisca("verify", tmp_path)


def test_ctrl_c_in_the_first_round_tells_the_table_that_the_referee_has_stopped(tmp_path):
    with (
        serving_command("play", "house:greedy", "--out", tmp_path) as (url, process),
        opened(url + "events") as stream,
    ):
        for event in events(stream):
            if event["type"] == "turn":
                process.send_signal(signal.SIGINT)
    assert (event["type"], event["finished"]) == ("over", False) and "has stopped" in event["text"]


@pytest.mark.parametrize(
    ("bot", "status", "cause"),
    [("house:nobody", 2, "nobody"), ("remote", 2, "started here"), ("broken.py", 1, "status 3")],
)
def test_an_opponent_that_cannot_play_is_explained(tmp_path, bot, status, cause):
    (tmp_path / "broken.py").write_text("raise SystemExit(3)")
    refusal = brisca("play", bot, cwd=tmp_path, status=status).stderr.partition("brisca: ")[2]
    assert cause in refusal
    assert "--keep-going" not in refusal
