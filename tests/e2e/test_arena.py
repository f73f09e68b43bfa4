"""An arena through kills, stops and restores."""

import os
import signal
import subprocess
import sys
import time
from collections import Counter

import psutil
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from brisca.arena.messages import league_row_from
from brisca.records.folder import Folder
from brisca.records.log import MOST_BYTES
from brisca.results.league import League
from brisca.results.league_results import LeagueResults
from brisca.results.tally import Tally
from brisca.v1 import arena_pb2
from tests.arena.support import Arena, always, refused
from tests.e2e.support import BRISCA, brisca, wait_for


@pytest.mark.slow
def test_two_tournaments_and_a_practice_survive_a_kill(tmp_path):
    names = [f"team-{number}" for number in range(1, 9)]
    settings = 'rules.rounds_to_win = 1\nclock.move = "none"\npractice.matches = 2'
    with Arena(tmp_path / "arena", settings=settings) as arena:
        lines = arena.command("bot", "add", *names).stdout.splitlines()
        arena.tokens = dict(line.split("\t") for line in lines)
        *others, pupil = (
            arena.connect(name, holds=always, matches_at_once=4, practice="greedy" * (name == "team-8"))
            for name in names
        )
        wait_for(lambda: pupil.held)
        cup, plate = arena.create(*names, matches=2, name="cup"), arena.create(*names[2:], matches=3)
        watcher = subprocess.Popen(
            [BRISCA, "arena", "tournament", "watch", "cup", "--dir", arena.folder],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        # One bot sits on its turns, so that both tournaments have matches running at the kill.
        for player in others[:-1]:
            player.holds = None
        pupil.holds = lambda turn: len(pupil.heard("match_ended")) > 3
        wait_for(lambda: arena.stored(cup) > 5 and arena.stored(plate) > 5 and others[-1].held)
        first_line = watcher.stdout.readline()
        assert pupil.wait_to_be_told(" in rounds, ").startswith("practice1-")
        shown = {number: arena.call("ListMatches", tournament=number).matches for number in (cup, plate)}
        dealt = others[-1].heard("match_started")
        address = arena.address

        arena.stop(kill=True)
        arena.start()

        assert arena.address == address
        for player in arena.players:
            player.holds = None
        for number, scheduled in ((cup, 56), (plate, 45)):
            matches = arena.finish(number)
            assert len(shown[number]) < len(matches) == len({each.match_id for each in matches}) == scheduled
            assert all(match in matches for match in shown[number])
            assert {(match.moves, sum(match.faults)) for match in matches} == {(40, 0)}
            verified = brisca("verify", arena.folder, "--tournament", number)
            assert f"Verified {scheduled} matches" in verified.stdout + verified.stderr
        with Folder(arena.folder).open() as store:
            assert list(store.query("SELECT count(*) FROM matches")) == [(56 + 45,)]

        seen = Counter(notice.match_started.deal_commitment for notice in others[-1].heard("match_started"))
        assert dealt and {*seen.values()} == {1}, "a match that was cut off is dealt anew"
        watched = (first_line + watcher.stdout.read()).splitlines()
        assert watcher.wait() == 0 and "Lost the arena" in watcher.stderr.read()
        assert [line.split()[0] for line in watched[:56]] == [each.match_id for each in arena.finish(cup)]
        assert watched[57].startswith("cup: finished, 56 matches")
        assert not any(player.ending for player in arena.players), "bots stay between tournaments"


@pytest.mark.slow
def test_a_stop_is_graceful_and_a_restart_remembers_everything(tmp_path):
    with Arena(tmp_path / "arena", "--metrics", "127.0.0.1:0") as arena:
        ana, _ = arena.connect("ana", holds=always), arena.connect("bo")
        [revoked] = arena.register("gone")
        running, cancelled = (arena.create("ana", "bo", matches=2) for _ in range(2))
        waiting = arena.create("bo", "gone", matches=2, clock={"join": {"seconds": 1}})
        arena.call("RevokeBot", name="gone")
        arena.call("CancelTournament", tournament=cancelled)
        watch = arena.call("WatchTournament", tournament=running)
        next(watch)
        health = health_pb2_grpc.HealthStub(arena.channel)
        checks = health.Watch(health_pb2.HealthCheckRequest(service="brisca.v1.ArenaService"))
        assert next(checks).status == health_pb2.HealthCheckResponse.SERVING

        stalled = arena.metrics()["brisca_loop_stall_seconds_total"]
        arena.process.send_signal(signal.SIGSTOP)
        with pytest.raises(subprocess.TimeoutExpired):
            arena.process.wait(0.5)
        arena.process.send_signal(signal.SIGCONT)
        assert arena.metrics()["brisca_loop_stall_seconds_total"] > stalled + 0.3

        arena.process.terminate()
        with refused("UNAVAILABLE", "stopping"):
            next(watch)
        assert next(checks).status == health_pb2.HealthCheckResponse.NOT_SERVING
        assert arena.process.wait() == 0
        arena.stop()
        assert [path.name for path in arena.folder.glob("brisca.db*")] == ["brisca.db"]
        assert "no arena is running" in arena.command("bot", "list", status=2).stderr
        assert "brisca serve" in brisca("resume", arena.folder, status=2).stderr

        os.truncate(arena.folder / "referee.log", MOST_BYTES)
        arena.start()
        wait_for((arena.folder / "referee.log.1").exists)
        ana.holds = None
        assert [match.moves for match in arena.finish(running)] == [40, 40]
        assert arena.get(cancelled).tournament.state == arena_pb2.TOURNAMENT_STATE_CANCELLED
        assert [match.moves for match in arena.finish(waiting)] == [0, 0]
        with refused("UNAUTHENTICATED"):
            arena.get(running, revoked)
        assert "already running" in brisca("serve", arena.folder, status=2).stderr


@pytest.mark.slow
def test_a_backup_taken_during_play_is_an_arena_that_goes_on_with_new_deals(tmp_path):
    with Arena(tmp_path / "arena", settings="practice.per_hour = 0") as arena:
        ana = arena.connect("ana", matches_at_once=1)
        ana.holds = lambda _: len(ana.heard("match_ended")) == 3
        arena.connect("bo")
        arena.create("ana", "bo", matches=5)
        wait_for(lambda: arena.stored("1") == 3)
        arena.create("house:random", "house:greedy", matches=1_000_000)
        wait_for(lambda: arena.stored("2"))

        assert "Copied 2 tournaments" in brisca("backup", arena.folder, tmp_path / "copy").stdout
        assert "already there" in brisca("backup", arena.folder, tmp_path / "copy", status=2).stderr
        arena.call("CancelTournament", tournament="2")
        arena.stop()
        arena.start()
        ana.holds = None
        arena.finish("1")

        brisca("verify", tmp_path / "copy", "--tournament", "2")
        with Arena(tmp_path / "copy") as copy:
            assert (copy.admin_token, copy.stored("1")) == (arena.admin_token, 3)
            assert copy.call("CancelTournament", tournament="2").tournament.stored_matches % 2 == 0
            copy.tokens = arena.tokens
            again = copy.connect("ana", practice="greedy")
            copy.connect("bo")
            assert len(copy.finish("1")) == 5
            assert again.wait_to_be_told("turned it off")
    first, second = (
        {n.match_started.deal_commitment for n in bot.heard("match_started")} for bot in (ana, again)
    )
    assert second and not first & second


@pytest.mark.slow
def test_the_league_enters_whoever_is_connected_and_waits_for_no_slow_team(tmp_path):
    settings = 'every = "2s"\nmatches = 2\nrules.rounds_to_win = 1\nclock.move = "none"'
    with Arena(tmp_path / "arena", "--web", "127.0.0.1:0", settings=settings) as arena:
        arena.register("away")
        ana, bo = arena.connect("ana", holds=always), arena.connect("bo", holds=always, error="broken")
        wait_for(lambda: len(arena.events("tournament_started")) > 1)
        first = arena.get("1").tournament
        assert (first.automatic, sorted(first.bots), first.settings.name) == (True, ["ana", "bo"], "league")
        assert (first.state, first.stored_matches) == (arena_pb2.TOURNAMENT_STATE_RUNNING, 0)
        cy = arena.connect("cy")
        friendly = arena.create("bo", "house:random", matches=2)

        ana.holds = bo.holds = None
        arena.finish(friendly)
        wait_for(lambda: sum(not row.provisional for row in arena.call("GetLeague").rows) == 3)
        ana.leave()
        cy.leave()
        skipped = len(arena.events("tournament_skipped"))
        wait_for(lambda: len(arena.events("tournament_skipped")) > skipped + 1)

        league = arena.call("GetLeague")
        rows = {row.bot: row for row in league.rows}
        assert int(friendly) not in league.tournaments and {*rows} == {"ana", "bo", "cy"}
        entered = Counter(bot for each in league.tournaments for bot in arena.get(str(each)).tournament.bots)
        assert {bot: row.tournaments for bot, row in rows.items()} == entered
        # The rank of cy depends on its deduction, and so on how many tournaments began before it connected.
        assert rows["bo"].won == 0 and rows["bo"].rank > rows["ana"].rank
        assert rows["bo"].rating.elo < min(rows["ana"].rating.elo, rows["cy"].rating.elo)
        [line] = [line.split() for line in arena.command("league").stdout.splitlines() if "  bo " in line]
        assert line[:5] == list(map(str, (rows["bo"].rank, "bo", rows["bo"].tournaments, 0, rows["bo"].lost)))
        wait_for(lambda: f"{round(abs(rows['bo'].rating.elo))}" in arena.fetch("Pages"))

        with Folder(arena.folder).open() as store:
            tallies = [Tally(number) for number in league.tournaments]
            for tally in tallies:
                tally.update(store)
        assert (
            list(map(league_row_from, arena.call("GetLeague").rows))
            == League(list(map(LeagueResults, tallies))).rows
        )
        lost, chosen = max(
            (row.lost, each)
            for each in league.tournaments
            for row in arena.get(str(each)).standings
            if row.bot == "bo"
        )
        brisca("disqualify", arena.folder, "bo", "--reason", "late", "--tournament", chosen)
        [left] = [row.lost for row in arena.call("GetLeague").rows if row.bot == "bo"]
        assert left == rows["bo"].lost - lost < rows["bo"].lost


@pytest.mark.slow
def test_a_practice_ends_when_its_bot_leaves_or_keeps_timing_out(tmp_path):
    settings = 'clock = { move = "50ms", bank = 0 }\nfaults.bench_after = 1'
    with Arena(tmp_path / "arena", "--metrics", "127.0.0.1:0", settings=settings) as arena:
        slow = arena.connect("slow", practice="random", matches_at_once=1, holds=always)
        wait_for(lambda: arena.events("fault"))
        slow.holds = None
        assert "won 0 of 1 match" in slow.wait_to_be_told("practice was stopped (a timeout)")

        arena.connect("rival", holds=always)
        arena.connect("gone", holds=always)
        arena.create("gone", "rival", matches=1000)
        gone = arena.connect("gone", practice="random", holds=always)
        wait_for(lambda: len(arena.events("practice")) == 2)
        assert arena.metrics()["brisca_practices_running"] == 1
        gone.leave()
        wait_for(lambda: time.sleep(0.5) or arena.metrics()["brisca_practices_running"] == 0)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="it limits another process's file size")
def test_a_full_disk_stops_the_arena_with_a_message_and_loses_nothing_shown(tmp_path):
    with Arena(tmp_path / "arena") as arena:
        arena.connect("ana"), arena.connect("bo")
        tournament = arena.create("ana", "bo", matches=1000)
        watch = arena.call("WatchTournament", tournament=tournament)
        shown = list(next(news for news in watch if news.matches).matches)
        psutil.Process(arena.process.pid).rlimit(psutil.RLIMIT_FSIZE, (100_000, 100_000))

        with refused("UNAVAILABLE"):
            for news in watch:
                shown += news.matches
        assert arena.process.wait() == 1
        assert "a limit on a file's size" in arena.output and "Traceback" not in arena.output

        arena.start()
        arena.call("CancelTournament", tournament=tournament)
        assert arena.finish(tournament)[: len(shown)] == shown
