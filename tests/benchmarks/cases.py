"""Each case takes an empty folder, runs once, and yields its figures."""

import os
import random
import shutil
import subprocess
import sys
import time
from datetime import datetime
from pathlib import Path
from unittest import mock

import psutil

from brisca.launching.machine import cores
from brisca.rules import Round, Rules, shuffled_deck
from tests.arena import support
from tests.benchmarks.echo import echo_rate
from tests.benchmarks.installs import ROOT, current, released
from tests.benchmarks.measuring import Figure, measure, peak_mib, tournament
from tests.client.scripted import ScriptedReferee
from tests.e2e.referee import BOTS, Referee
from tests.e2e.support import BRISCA, rows, wait_for
from tests.e2e.test_network import play_from_afar

RANDOM = ("house:random", "house:random")
FIVE_LINES = """from brisca_bot import Action, Turn, run

def choose(turn: Turn) -> Action:
    return turn.legal_actions[0]

run(choose)
"""
THINKER = """import time
from brisca_bot import run

def choose(turn):
    until = time.thread_time() + 0.02
    while time.thread_time() < until:
        pass
    return turn.legal_actions[0]

run(choose)
"""


def script(folder, text):
    (folder / "bot.py").write_text(text)
    return folder / "bot.py"


def both(folder, *event):
    """The same tournament with the release, and then with this checkout."""
    return [tournament(folder / each.__name__, *event, command=each()) for each in (released, current)]


def speed_up(old, new, at_least):
    return Figure("  times the release's", new.rate / old.rate, at_least=at_least)


def wide(folder):
    old, new = both(folder, script(folder, FIVE_LINES), "house:random", "--matches", 4000)
    rounds = sum(row["rounds_won"] for row in new.summary["standings"])
    yield Figure("a five-line bot against random, moves/s", new.rate)
    yield speed_up(old, new, 1.1)
    yield Figure("  the first process's share of all CPU time, %", 100 * new.cpu / new.all_cpu, at_most=5)
    yield Figure("  CPU time of a move, with the bots', µs", 1e6 * new.all_cpu / new.summary["moves"])
    yield Figure("  database bytes a round", (folder / "current/brisca.db").stat().st_size / rounds)


def stdio(folder):
    bot = shutil.copytree(ROOT / "docs/examples/c-bot", folder / "c-bot")
    old, new = both(folder, bot, "house:random", "--matches", 2000)
    yield Figure("the C bot against random, moves/s", new.rate)
    yield speed_up(old, new, 1.1)


def narrow(folder):
    before = echo_rate(clients=2, batch=1, in_turn=True)
    old, new = both(folder, *RANDOM, "--matches", 150, "--matches-at-once", 1, "--concurrency", 1)
    echo = (before + echo_rate(clients=2, batch=1, in_turn=True)) / 2
    yield Figure("one match at a time, moves/s", new.rate)
    yield speed_up(old, new, 0.95)
    yield Figure("  share of the bare echo, %", 100 * new.rate / echo, at_least=70)
    yield Figure("  p99 charged, ms", max(row["thinking_ms"]["p99"] for row in new.summary["standings"]))


def thinking(folder):
    old, new = both(folder, *[script(folder, THINKER)] * 2, "--matches", 40, "--rounds-to-win", 1)
    yield Figure("20 ms bots' share of the cores, %", 2 * new.summary["moves"] / (cores() * new.seconds))
    yield speed_up(old, new, 0.95)


def short(folder):
    old, new = both(folder, script(folder, FIVE_LINES), "house:random", "--matches", 10, "--seed", 1)
    yield Figure("10 matches, from start to exit, s", new.seconds)
    yield speed_up(old, new, 0.95)


def crowded(folder):
    for name, flags in (("unconfined", ()), ("in the sandbox", ("--sandbox",))):
        medians = []
        for helpers in (0, 12):
            bots = (f"honest={BOTS / 'fixed_work.py'} 0.04", f"hog={BOTS / 'hog.py'} {helpers}")
            clock = ("--move-time", "100ms", "--bank", "1s")
            event = (*bots, *flags, *clock, "--matches", 4, "--rounds-to-win", 1, "--matches-at-once", 1)
            honest = rows(measure("run", *event, "--out", folder / f"{name}{helpers}", "--json").summary)[
                "honest"
            ]
            assert not any(honest["faults"].values())
            medians.append(honest["thinking_ms"]["median"])
        yield Figure(
            f"40 ms beside 12 busy helpers, {name}: times alone", medians[1] / medians[0], at_most=1.25
        )


def rules(folder):
    rounds = [Round(Rules(), shuffled_deck("0" * 64, number), 0) for number in range(5000)]
    chance, moves = random.Random(1).random, 0
    began = time.perf_counter()
    while rounds:
        position = rounds.pop()
        while actions := position.legal_actions():
            position.apply(actions[int(chance() * len(actions))])
            moves += 1
    yield Figure("the rules alone, moves/s", moves / (time.perf_counter() - began))


def starting(folder):
    began = time.perf_counter()
    subprocess.run([BRISCA, "--help"], check=True, capture_output=True)
    yield Figure("brisca --help, s", time.perf_counter() - began)
    with ScriptedReferee() as referee:
        words, began = [sys.executable, script(folder, FIVE_LINES)], time.perf_counter()
        with subprocess.Popen(words, env={**os.environ, **referee.environment}, stderr=subprocess.DEVNULL):
            call = referee.accept()
            seconds = time.perf_counter() - began
            call.end()
    yield Figure("a Python bot's start to its hello, s", seconds)


def field(folder):
    yield from large_field("100 sandboxed entries", folder, *entries(folder, 100), "--sandbox")


def variants(folder):
    """Outside the sandbox deals are duplicate, so each bot needs two processes."""
    yield from large_field("100 bots on duplicate deals", folder, *["house:random"] * 100)


def large_field(name, folder, *bots):
    old, new = both(folder, *bots, "--matches", 2)
    yield Figure(f"{name}, 2 matches a pairing, moves/s", new.rate)
    yield speed_up(old, new, 0.8)
    yield Figure("  peak memory, with the bots', over the release's", new.all_mib / old.all_mib, at_most=1)


def crowd(folder):
    bots = [f"bot{number}=remote" for number in range(1000)]
    with Referee(folder / "out", *bots, "--matches", 2, "--rounds-to-win", 1, ulimit="-S -n 256") as referee:
        assert referee.address
        players = referee.start([sys.executable, Path(__file__).with_name("crowd.py"), referee.folder, 1])
        sockets = 0
        while players.poll() is None:
            sockets = max(sockets, psutil.Process(referee.process.pid).num_fds())
            time.sleep(1)
        peak = peak_mib(referee.process.pid)
        referee.process.terminate()
        referee.process.wait()
    assert (players.returncode, sockets > 1000) == (0, True)
    yield Figure("1,000 connections: referee's peak memory, MiB", peak)
    yield Figure("  faults", len(referee.events("fault")), at_most=0)


def distant(folder):
    began = time.perf_counter()
    summary, _ = play_from_afar(folder, 100)
    yield Figure("8 bots 150 ms away, over TLS, moves/s", summary["moves"] / (time.perf_counter() - began))
    yield Figure("  faults", sum(sum(row["faults"].values()) for row in summary["standings"]), at_most=0)


def scale(folder):
    small, large = (
        tournament(folder / str(matches), *RANDOM, "--matches", matches, "--rounds-to-win", 1)
        for matches in (10_000, 100_000)
    )
    yield Figure("100,000 matches against 10,000: time", large.seconds / small.seconds, at_most=11)
    yield Figure("  peak memory", large.peak_mib / small.peak_mib, at_most=1.3)
    yield Figure("  moves/s", large.rate)
    yield Figure("  standings, s", measure("standings", folder / "100000").seconds)
    yield Figure("  database bytes a round", (folder / "100000/brisca.db").stat().st_size / 100_000)


def entries(folder, number):
    made = [folder / f"entry {place}" for place in range(number)]
    for entry in made:
        entry.mkdir()
        script(entry, FIVE_LINES)
        (entry / "bot.toml").write_text('run = "bot.py"\n')
    return made


def students(folder, number):
    """The arguments for a class of that many entries, which play three references in the sandbox."""
    references = [f"--reference=house:{name}" for name in ("random", "greedy", "heuristic")]
    return (*entries(folder, number), *references, "--sandbox", "--keep-going")


def gauntlet(folder):
    old, new = both(folder, *students(folder, 30))
    yield Figure("30 sandboxed entries against 3 references, moves/s", new.rate)
    yield speed_up(old, new, 2)


def league(folder):
    old, new = (league_rate(folder / each.__name__, each()) for each in (released, current))
    yield Figure("an arena's league of 12 hosted teams, moves/s", new)
    yield Figure("  times the release's", new / old, at_least=1.5)


def league_rate(folder, command):
    """The moves a second of one automatic tournament, from its start to its last stored match."""
    with mock.patch.object(support, "BRISCA", command):
        with support.Arena(folder, settings="submissions.enabled = true") as arena:
            for number in range(12):
                (folder.parent / "bot.py").write_text(f"{FIVE_LINES}# {number}")
                words = [
                    command,
                    "submit",
                    folder.parent / "bot.py",
                    "--dir",
                    folder,
                    "--as",
                    f"team{number}",
                ]
                subprocess.run(words, check=True, capture_output=True)
        # Tournaments start at multiples of `every`. With this one, the first is due soon and the next long
        # after.
        soon = int(time.time()) + 8
        every = min(range(900, 3600), key=lambda every: -soon % every)
        settings = f"every = {every}\nsubmissions.enabled = true"
        with support.Arena(folder, settings=settings) as arena:
            wait_for(lambda: "is finished" in arena.output, 600)
            began, ended = (
                datetime.fromisoformat(arena.events(f"tournament_{event}")[0]["timestamp"])
                for event in ("started", "finished")
            )
            return arena.get("1").moves / (ended - began).total_seconds()


def grading(folder):
    event = students(folder, 60)
    estimate = measure("run", *event, "--dry-run", "--json", "--out", folder / "dry").summary["seconds"]
    run = tournament(folder / "out", *event)
    yield Figure("60 entries against 3 references, in the sandbox, s", run.seconds)
    yield Figure("  the dry run's estimate over that", estimate / run.seconds, at_least=0.5, at_most=2)


CASES = {
    case.__name__: case
    for cases in (
        (gauntlet, league, wide, stdio, field, variants, narrow, thinking, short, scale),
        (crowded, rules, starting, crowd, distant, grading),
    )
    for case in cases
}
