import asyncio
import shlex
import tempfile
from pathlib import Path

import pytest

from brisca.check.checks import CHECKS
from brisca.check.session import check_bot
from brisca.config.bot_argument import parse_bot
from brisca.config.options import Listening
from brisca.config.settings import settings_from

BOT = shlex.quote(str(Path(__file__).with_name("flawed_bot.py")))
slow = pytest.mark.slow


@pytest.fixture(autouse=True)
def keep_logs_in(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))


def check(flaws, **clock):
    findings = []
    settings = settings_from({"clock": clock})
    asyncio.run(check_bot(parse_bot(f"{BOT} {flaws}"), settings, Listening(), findings.append, print))
    return {finding.check: finding for finding in findings}


def having(verdict, findings):
    return [name for name, finding in findings.items() if finding.verdict == verdict]


SHELF = [
    ("crashes", "start-up", "exited with status 1"),
    ("no-hello", "hello", "the first request must have a Hello"),
    ("counts", "play", "answered turn 1, which this stream never had"),
    ("all-are-plays", "exchange", "but holds"),
    ("black-card", "black hand", "that move has no card"),
    ("two-seats", "pairs", "exited with status 1"),
    ("one-memory", "several matches", "but holds"),
    ("strict", "unknown fields", "exited with status 1"),
    ("every-notice", "notices", "exited with status 1"),
    ("gives-up", "cut connection", "after status UNAVAILABLE, exited"),
    ("insists", "exit", "called again"),
]
RARER = [
    ("no-bearer", "start-up", "called with no bearer token"),
    ("hello-again", "play", "a second Hello"),
    ("raises", "play", "reported an error: \\x1b[2J[red]boom"),
    ("status-only", "cut connection", "after a dropped link, exited"),
    ("stale", "cut connection", "which this stream never had"),
    ("bad-status", "exit", "exited with status 3"),
]


def test_the_shelf_has_a_bot_for_every_check():
    assert {name for _, name, _ in SHELF} == {each.name for each in CHECKS}


@pytest.mark.parametrize(
    ("flaw", "name", "text"), [*SHELF, *(pytest.param(*row, marks=slow) for row in RARER)]
)
def test_a_flaw_fails_its_own_check_and_no_other(flaw, name, text):
    findings = check(flaw)
    assert having("failed", findings) == [name]
    assert text in findings[name].text
    # These two fail in their own code before any check could isolate a cause.
    assert bool(findings[name].cure) == (flaw not in ("crashes", "raises"))
    assert bool(having("skipped", findings)) == (name in ("start-up", "hello", "play"))


def test_a_late_bot_fails_the_clock():
    findings = check("late", move=1, bank=0)
    assert (having("failed", findings), having("skipped", findings)) == (["clock"], ["pairs"])
    assert "with 1 s free and 0 ms left in the bank" in findings["clock"].text


def test_a_bot_that_asks_for_one_match_is_never_sent_two():
    assert len(having("passed", check("modest one-memory", move="none"))) == 12


@pytest.mark.parametrize(
    ("flaw", "clock", "name", "text"),
    [
        ("never-calls", {"startup": 0.2}, "start-up", "did not call with its token within 200 ms"),
        ("misspelt", {"move": 1, "bank": 0}, "play", "did not answer a turn in 3 s; it sent empty requests"),
        pytest.param("lingers", {}, "exit", "still running 5 s after the end", marks=slow),
    ],
)
def test_every_wait_ends(flaw, clock, name, text):
    findings = check(flaw, **clock)
    assert having("failed", findings) == [name]
    assert text in findings[name].text


@slow
def test_a_slow_bot_gets_short_matches_and_a_warning_about_its_bank():
    findings = check("thoughtful", move=0, bank=10)
    assert len(having("passed", findings)) == 12
    assert 23 <= int(findings["play"].text.split()[0]) <= 27
    assert "At this pace the bank lasts" in findings["clock"].text
