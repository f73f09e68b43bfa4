"""Each case takes an empty folder, runs once, and yields its figures."""

import os
import random
import resource
import subprocess
import sys
import time
from pathlib import Path

import psutil

from brisca.rules import Round, Rules, shuffled_deck
from tests.benchmarks.echo import echo_rate
from tests.benchmarks.measuring import Figure, measure, peak_mib, tournament
from tests.client.scripted import ScriptedReferee
from tests.e2e.referee import BOTS, Referee
from tests.e2e.support import BRISCA, rows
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


def wide(folder):
    house = tournament(folder / "house", *RANDOM, "--matches", 2000)
    kit = tournament(folder / "kit", *[script(folder, FIVE_LINES)] * 2, "--matches", 2000)
    greedy = tournament(folder / "greedy", "house:random", "house:greedy", "--matches", 2000)
    echo = echo_rate(clients=4, batch=128)
    rounds = sum(row["rounds_won"] for row in house.summary["standings"])
    yield Figure("random against itself, moves/s", house.rate, at_least=36_000)
    yield Figure("  the bare echo, turns/s", echo)
    yield Figure("  share of the echo, %", 100 * house.rate / echo)
    yield Figure("a five-line bot, % of that", 100 * kit.rate / house.rate, at_least=90)
    yield Figure("random against greedy, moves/s", greedy.rate, at_least=15_000)
    yield Figure("referee CPU a move, µs", 1e6 * house.cpu / house.summary["moves"], at_most=30)
    yield Figure("database bytes a round", (folder / "house/brisca.db").stat().st_size / rounds, at_most=500)


def narrow(folder):
    before = echo_rate(clients=2, batch=1, in_turn=True)
    run = tournament(folder / "out", *RANDOM, "--matches", 400, "--matches-at-once", 1, "--concurrency", 1)
    echo = (before + echo_rate(clients=2, batch=1, in_turn=True)) / 2
    yield Figure("one match at a time, moves/s", run.rate)
    yield Figure("  the bare echo, round trips/s", echo)
    yield Figure("  share of the echo, %", 100 * run.rate / echo, at_least=70)
    yield Figure(
        "  p99 charged, ms", max(row["thinking_ms"]["p99"] for row in run.summary["standings"]), at_most=2
    )


def thinking(folder):
    bots = [script(folder, THINKER)] * 2
    run = tournament(folder / "out", *bots, "--matches", 150, "--rounds-to-win", 1, "--concurrency", 2)
    work = run.summary["moves"] * 0.02
    yield Figure(
        "20 ms bots' share of two cores, whole command, %", 100 * work / (2 * run.seconds), at_least=90
    )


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
    yield Figure("the rules alone, moves/s", moves / (time.perf_counter() - began), at_least=700_000)


def starting(folder):
    began = time.perf_counter()
    subprocess.run([BRISCA, "--help"], check=True, capture_output=True)
    yield Figure("brisca --help, s", time.perf_counter() - began, at_most=0.3)
    with ScriptedReferee() as referee:
        words, began = [sys.executable, script(folder, FIVE_LINES)], time.perf_counter()
        with subprocess.Popen(words, env={**os.environ, **referee.environment}, stderr=subprocess.DEVNULL):
            call = referee.accept()
            seconds = time.perf_counter() - began
            call.end()
    yield Figure("a Python bot's start to its hello, s", seconds, at_most=0.3)


def field(folder):
    run = tournament(folder / "out", *["house:random"] * 64, "--matches", 2)
    yield Figure("64 launched bots, 2 matches a pairing, s", run.seconds, at_most=90)
    yield Figure("  most processes at once", run.most_children)


def crowd(folder):
    def few_descriptors():
        resource.setrlimit(resource.RLIMIT_NOFILE, (256, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))

    bots = [f"bot{number}=remote" for number in range(1000)]
    with Referee(
        folder / "out", *bots, "--matches", 2, "--rounds-to-win", 1, preexec_fn=few_descriptors
    ) as referee:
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
    yield Figure("1,000 connections: referee's peak memory, MiB", peak, at_most=250)
    yield Figure("  faults", len(referee.events("fault")), at_most=0)


def distant(folder):
    began = time.perf_counter()
    summary, _ = play_from_afar(folder, 100)
    yield Figure("8 bots 150 ms away, over TLS, moves/s", summary["moves"] / (time.perf_counter() - began))
    yield Figure("  faults", sum(sum(row["faults"].values()) for row in summary["standings"]), at_most=0)


def scale(folder):
    small, large = (
        tournament(folder / str(matches), *RANDOM, "--matches", matches, "--rounds-to-win", 1)
        for matches in (20_000, 200_000)
    )
    yield Figure("200,000 matches against 20,000: time", large.seconds / small.seconds, at_most=11)
    yield Figure("  peak memory", large.peak_mib / small.peak_mib, at_most=1.3)
    yield Figure("  moves/s", large.rate)
    yield Figure("  standings, s", measure("standings", folder / "200000").seconds, at_most=2)
    yield Figure(
        "  database bytes a round", (folder / "200000/brisca.db").stat().st_size / 200_000, at_most=500
    )


def grading(folder):
    entries = [folder / f"entry {number}" for number in range(60)]
    for entry in entries:
        entry.mkdir()
        script(entry, FIVE_LINES)
        (entry / "bot.toml").write_text('run = "bot.py"\n')
    references = [f"--reference=house:{name}" for name in ("random", "greedy", "heuristic")]
    event = (*entries, *references, "--sandbox", "--keep-going")
    estimate = measure("run", *event, "--dry-run", "--json", "--out", folder / "dry").summary["seconds"]
    run = tournament(folder / "out", *event)
    yield Figure("60 entries against 3 references, in the sandbox, s", run.seconds, at_most=300)
    yield Figure("  the dry run's estimate over that", estimate / run.seconds, at_least=0.5, at_most=2)


CASES = {
    case.__name__: case
    for case in (wide, narrow, thinking, crowded, rules, starting, field, crowd, distant, scale, grading)
}
