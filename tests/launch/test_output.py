import os
import re
import time
from pathlib import Path

import pytest

from brisca.launching import output as output_module
from brisca.launching.output import TAIL_BYTES, LogFile, Output
from tests.launch.support import TOKEN, play, shell

STAMP = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z "


def feed(log, *pieces):
    """Each piece is read apart from the next."""
    reading, writing = os.pipe()
    output = Output(reading, LogFile(log), TOKEN)
    for piece in pieces:
        os.write(writing, piece)
        output.tail(1)
    output.finish()
    os.close(writing)
    return output


def unstamped(text):
    assert all(re.match(STAMP, line) for line in text.splitlines())
    return re.sub(STAMP, "", text)


def test_each_line_has_one_timestamp(tmp_path):
    feed(tmp_path / "log", b"one\nt", b"wo\r\n", b"three")
    assert unstamped((tmp_path / "log").read_text()) == "one\ntwo\nthree\n"


def test_the_tail_has_what_was_printed_an_instant_ago(tmp_path):
    reading, writing = os.pipe()
    output = Output(reading, LogFile(tmp_path / "log"))
    for number in range(200):
        os.write(writing, b"%d\n" % number)
        assert unstamped(output.tail(1)) == str(number)
    os.close(writing)


def test_a_token_is_never_kept_wherever_a_read_splits_it(tmp_path):
    line = f"my {TOKEN} Z".encode()
    for cut in range(len(line)):
        assert unstamped(feed(tmp_path / "log", line[:cut], line[cut:]).tail(5)) == "my [token] Z"
    assert set(unstamped((tmp_path / "log").read_text()).splitlines()) == {"my [token] Z"}


def test_terminal_escapes_are_defused(tmp_path):
    pieces = ("\x1b[31mred\x1b[0m \x1b[2J ñ\u202e\x9b".encode(), b"\x9b\xe2\x81", b"\xa6\xc2")
    output = feed(tmp_path / "log", *pieces)
    assert unstamped(output.tail(1)) == "red ?[2J ñ??\ufffd?\ufffd"
    assert (tmp_path / "log").read_text(encoding="utf-8") == output.tail(1) + "\n"


@pytest.mark.parametrize("piece", [b"x" * 50_000, b"\xff" * 300 + b"\n", b"\n" * 50_000], ids=len)
def test_the_tail_is_bounded(tmp_path, piece):
    tail = feed(tmp_path / "log", *[piece] * 20, b"the end").tail(10_000)
    assert tail.endswith("the end")
    assert len(tail.encode()) <= TAIL_BYTES


def test_a_full_log_keeps_its_tail(tmp_path, monkeypatch):
    monkeypatch.setattr(output_module, "LOG_BYTES", 1000)
    log = LogFile(tmp_path / "log")
    for number in range(2000):
        log.append(b"%d\n" % number)
        assert log.path.stat().st_size <= 1000
    notice, *kept = log.path.read_text().splitlines()
    assert "dropped" in notice
    assert len(kept) > 90
    assert kept == [str(number) for number in range(2000 - len(kept), 2000)]


def test_a_log_goes_on_across_restarts(tmp_path):
    for word in ("first", "second"):
        play(shell(f"echo {word}", tmp_path), tmp_path / "logs")
    run = "[brisca] starting\n{}\n[brisca] exited with status 0\n"
    assert unstamped((tmp_path / "logs/ana.seat0.log").read_text()) == run.format("first") + run.format(
        "second"
    )


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full")
def test_a_full_disk_stops_neither_the_bot_nor_its_tail(tmp_path):
    (tmp_path / "ana.seat0.log").symlink_to("/dev/full")
    ending, lines = play(shell("seq 30000", tmp_path), tmp_path)
    assert (ending, lines[-1]) == ("exited with status 0", "30000")


def test_a_flood_is_read_no_faster_than_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(output_module, "BYTES_A_SECOND", 2**20)
    began = time.monotonic()
    play(shell("head -c 700000 /dev/zero", tmp_path), tmp_path)
    assert time.monotonic() - began > 0.4
