import json
import socket
import stat
from collections import defaultdict

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase

from brisca.referee import limits
from brisca.v1.referee_pb2 import Hello, PlayRequest
from brisca.v1.referee_pb2_grpc import RefereeServiceStub
from tests.e2e.referee import BOTS, Referee, faults_of, paced
from tests.e2e.support import brisca, replays, rows, run_json, wait_for

HOUSE = ("house:random", "house:greedy")


def channel_to(referee):
    return grpc.insecure_channel(referee.address, [("grpc.enable_http_proxy", 0)])


@pytest.mark.slow
def test_every_kind_of_bot_plays_in_one_event(tmp_path):
    event = tmp_path / "cup.toml"
    event.write_text(
        f"""
        matches = 4
        [[bot]]
        run = "house:greedy"
        [[bot]]
        name = "script"
        run = [{json.dumps(str(BOTS / "paced.py"))}, "tells_pid"]
        [[bot]]
        name = "far"
        run = "remote"
        """
    )
    with Referee(tmp_path / "out", event) as referee:
        wait_for(lambda: "Still missing: far" in referee.said)
        assert f"BRISCA_ADDRESS={referee.address}" in referee.said
        bot = referee.remote("far", BOTS / "shelf.py", "honest")
        summary = referee.result()
        assert bot.wait(30) == 0
    assert (summary["name"], summary["state"], summary["matches"]) == ("cup", "finished", 12)
    assert not any(faults_of(summary).values())
    assert rows(summary)["far"]["version"] == "shelf"
    stored = replays(referee.folder)
    remote = [replay for replay in stored if "far" in replay["seats"]]
    assert {replay["leg"] for replay in remote} == {0}
    assert len({replay["deal_key"] for replay in remote}) == 8
    assert sum(replay["seats"][0] == "far" for replay in remote) == 4
    assert len({replay["deal_key"] for replay in stored}) == 10
    assert sorted(event["match"] for event in referee.events("match")) == [
        replay["match_id"] for replay in stored
    ]
    token_file = referee.folder / "tokens" / "far.token"
    assert stat.S_IMODE(token_file.stat().st_mode) == 0o600
    token = referee.token("far")
    others = [path for path in referee.folder.rglob("*") if path.is_file() and path != token_file]
    assert not any(token.encode() in path.read_bytes() for path in others)
    assert token not in referee.said
    brisca("verify", referee.folder)


def test_the_door_checks_tokens_and_limits_and_answers_health_and_reflection(tmp_path):
    with Referee(tmp_path / "out", "a=remote", "b=remote") as referee, channel_to(referee) as channel:
        play = RefereeServiceStub(channel).Play
        for metadata in ([], [("authorization", "Bearer wrong")], [("authorization", referee.token("a"))]):
            with pytest.raises(grpc.RpcError) as refusal:
                next(play(iter([PlayRequest(hello=Hello())]), metadata=metadata))
            assert refusal.value.code() == grpc.StatusCode.UNAUTHENTICATED
        health = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest())
        assert health.status == health_pb2.HealthCheckResponse.SERVING
        assert "brisca.v1.RefereeService" in ProtoReflectionDescriptorDatabase(channel).get_services()

        def hello_and_stay():
            yield PlayRequest(hello=Hello(matches_at_once=2**32 - 1))
            referee.process.wait()

        metadata = [("authorization", f"Bearer {referee.token('a')}")]
        calls = [play(hello_and_stay(), metadata=metadata) for _ in range(limits.STREAMS_FOR_A_BOT)]
        assert {next(call).welcome.bot for call in calls} == {"a"}
        with pytest.raises(grpc.RpcError) as refusal:
            next(play(hello_and_stay(), metadata=metadata))
        assert refusal.value.code() == grpc.StatusCode.RESOURCE_EXHAUSTED
        assert wait_for(lambda: referee.events("connected"))[0]["matches_at_once"] == limits.MATCHES_AT_ONCE


@pytest.mark.parametrize("players", [2, pytest.param(4, marks=pytest.mark.slow)])
def test_no_launched_process_ever_gets_a_second_seat_number(tmp_path, players):
    bots = [paced("tells_pid", name) for name in "abc"]
    run_json(*bots, "--players", players, "--matches", 12, "--rounds-to-win", 1, "--out", tmp_path / "out")
    seats = defaultdict(set)
    for replay in replays(tmp_path / "out"):
        for move in replay["rounds"][0]["moves"]:
            seats[move["note"]].add(move["seat"])
    assert len(seats) >= 3 * players
    assert all(len(numbers) == 1 for numbers in seats.values())


@pytest.mark.slow
def test_a_seed_fixes_the_tournament_at_any_concurrency(tmp_path):
    def fingerprint(seed, *options):
        bots = (*HOUSE, "twin=house:random")
        return run_json(*bots, "--matches", 20, "--seed", seed, *options, cwd=tmp_path)["fingerprint"]

    assert fingerprint("x", "--concurrency", 1) == fingerprint("x", "--concurrency", 4) != fingerprint("y")


@pytest.mark.slow
def test_copies_of_a_remote_bot_share_its_matches(tmp_path):
    with Referee(tmp_path / "out", "a=remote", "b=remote", "--matches", 60) as referee:
        copies = {str(referee.remote("a", BOTS / "paced.py", "tells_pid").pid) for _ in range(2)}
        wait_for(lambda: len(referee.events("connected")) == 2)
        referee.remote("b")
        referee.result()
    notes = {move["note"] for replay in replays(referee.folder) for move in replay["rounds"][0]["moves"]}
    assert notes == {"", *copies}


@pytest.mark.slow
def test_absent_bots_give_walkovers_and_void_matches_which_redo_plays(tmp_path):
    out = tmp_path / "out"
    summary = run_json(
        "house:random", "a=remote", "b=remote", "--matches", 2, "--join-time", "3s", "--out", out
    )
    assert [(row["bot"], row["won"], row["status"]) for row in summary["standings"]] == [
        ("random", 4, "ok"),
        ("a", 0, "benched"),
        ("b", 0, "benched"),
    ]
    endings = [replay["result"]["ending"] for replay in replays(out)]
    assert endings == ["MATCH_ENDING_WALKOVER"] * 4 + ["MATCH_ENDING_VOID"] * 2
    with Referee(out, resume=["--redo", "a"]) as referee:
        referee.remote("a")
        standings = rows(referee.result())
    assert (standings["a"]["status"], standings["a"]["walkovers"], standings["b"]["walkovers"]) == (
        "ok",
        0,
        4,
    )


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["typo.toml"], "matches"),
        (["house:random", "house:gredy"], "greedy"),
        (["a=house:random", "A=house:greedy"], "name"),
        (["house:random", "no-such-program --fast"], "no-such-program"),
        ([*HOUSE, "--listen", "127.0.0.1:{busy}"], "in use"),
        ([*HOUSE, "--listen", "0.0.0.0:{busy}"], "--insecure"),
        ([*HOUSE, "--listen", "nonsense"], "HOST:PORT"),
        ([*HOUSE, "--tls-cert", "typo.toml", "--tls-key", "typo.toml"], "not a PEM"),
        ([*HOUSE, "--out", "used"], "brisca resume used"),
        ([*HOUSE, "--out", "typo.toml"], "cannot make the folder"),
        ([*HOUSE, "--debug", "nobody"], "random, greedy"),
    ],
)
def test_a_mistake_gets_one_plain_message_and_changes_nothing(tmp_path, arguments, words):
    (tmp_path / "typo.toml").write_text(
        'matchs = 2\n[[bot]]\nrun = "house:random"\n[[bot]]\nrun = "house:greedy"\n'
    )
    (tmp_path / "used").mkdir()
    (tmp_path / "used" / "brisca.db").write_text("results")
    before = {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}
    with socket.create_server(("127.0.0.1", 0)) as busy:
        arguments = [word.format(busy=busy.getsockname()[1]) for word in arguments]
        done = brisca("run", *arguments, cwd=tmp_path, status=2)
    assert (done.stdout, done.stderr[:8], done.stderr.count("brisca: ")) == ("", "brisca: ", 1)
    assert words in done.stderr
    assert {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")} == before
