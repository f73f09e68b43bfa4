import re

import psutil
import pytest

from brisca.launching.output import LOG_BYTES
from tests.e2e.referee import faults_of, is_alive, shelf
from tests.e2e.support import brisca, replays, rows, run_json, wait_for

FAULTS = {
    "wrong_card": ("illegal_action", r"played \d+[oceb] in trick 1, but holds \w+ \w+ \w+"),
    "unknown_enum": ("illegal_action", "kind 77"),
    "no_action": ("illegal_action", "sent no action; its legal actions were"),
    "reports_error": ("bot_error", "no idea"),
    "silent": ("timeout", "did not answer in time"),
    "late": ("timeout", "did not answer in time"),
    "frozen": ("timeout", "did not answer in time"),
    "never_reads": ("timeout", "did not answer in time"),
    "endless_output": ("timeout", "did not answer in time"),
    "empty_request": ("timeout", "ignored 1 message"),
    "foreign_ids": ("timeout", r"ignored \d+ messages"),
    "hangs_up": ("disconnect", "had no connection"),
    "crash_in_play": ("crash", r"(?s)status 3 \(see logs/crash_in_play\.seat.*my last words"),
    "leaves_child": ("crash", "exited with status 0"),
    "empty_reply": ("crash", "INVALID_ARGUMENT a Reply has turn_id 0"),
    "two_hellos": ("crash", "INVALID_ARGUMENT a second Hello"),
    "oversized": ("crash", "RESOURCE_EXHAUSTED|over 1 MiB"),
    "flood": ("crash", "RESOURCE_EXHAUSTED it sent too many messages"),
}
NEVER_START = {
    "crash_on_start": "(?s)status 1 before it said hello.*cannot find my weights",
    "no_hello": "no Hello came within 10 s",
    "replies_first": "the first request must have a Hello",
}


@pytest.mark.slow
def test_each_broken_bot_gets_its_own_fault_and_honest_bots_get_none(tmp_path):
    out = tmp_path / "out"
    summary = run_json(
        *map(shelf, [*FAULTS, *NEVER_START]),
        *("--reference", "house:greedy", "--reference", shelf("honest"), "--keep-going", "--out", out),
        *("--matches", 2, "--move-time", "2s", "--bank", 0, "--bench-after", 2, "--concurrency", 12),
    )
    assert (summary["state"], summary["matches"]) == ("finished", 4 * len(FAULTS | NEVER_START))
    faults, standings = faults_of(summary), rows(summary)
    assert faults["greedy"] == faults["honest"] == {}
    details = {}
    for replay in replays(out):
        for fault in replay["faults"]:
            details.setdefault(replay["seats"][fault["seat"]], []).append(fault["detail"])
    for name, (kind, words) in FAULTS.items():
        assert list(faults[name]) == [kind], (name, details.get(name))
        assert all(re.search(words, detail) for detail in details[name]), details[name]
        assert standings[name]["forfeits"] + standings[name]["walkovers"] == 4
        assert standings[name]["status"] == ("ok" if kind in ("illegal_action", "bot_error") else "benched")
    for name, words in NEVER_START.items():
        assert (standings[name]["status"], standings[name]["walkovers"]) == ("benched", 4)
        assert re.search(words, standings[name]["reason"])
    assert all(log.stat().st_size <= LOG_BYTES for log in (out / "logs").iterdir())
    children = re.findall(r"child (\d+)", " ".join(details["leaves_child"]))
    assert children
    wait_for(
        lambda: (
            not any(psutil.pid_exists(int(pid)) and is_alive(psutil.Process(int(pid))) for pid in children)
        )
    )
    brisca("verify", out)


@pytest.mark.slow
def test_all_that_fail_to_start_are_listed_together_and_the_folder_can_be_used_again(tmp_path):
    out = tmp_path / "out"
    broken = [shelf("crash_on_start", "ana"), shelf("replies_first", "bo")]
    said = brisca("run", *broken, "house:random", "--out", out, status=1).stderr
    assert re.search(r"(?s)2 bots failed to start.*ana: .*weights.*bo: .*--keep-going", said)
    assert run_json("house:random", "house:greedy", "--matches", 2, "--out", out)["state"] == "finished"


def test_a_bot_that_never_connects_fails_at_the_startup_time(tmp_path):
    said = brisca(
        "run", "a=sleep 600", "b=sleep 600", "--startup-time", "0.2s", cwd=tmp_path, status=1
    ).stderr
    assert said.count("did not say hello within 200 ms") == 2


@pytest.mark.slow
def test_strikes_let_a_faulty_bot_play_on(tmp_path):
    out = tmp_path / "out"
    summary = run_json(shelf("reports_error"), "house:random", "--matches", 2, "--strikes", 200, "--out", out)
    row = rows(summary)["reports_error"]
    assert (row["forfeits"], row["faults"]["bot_error"]) == (0, 20 * (row["rounds_won"] + row["rounds_lost"]))
    brisca("verify", out)


@pytest.mark.slow
def test_a_process_that_lives_on_without_a_stream_cannot_hang_the_tournament(tmp_path):
    bots = (shelf("hangs_up_at_once"), "house:random")
    summary = run_json(*bots, "--matches", 2, "--move-time", "none", "--bench-after", 0, cwd=tmp_path)
    row = rows(summary)["hangs_up_at_once"]
    # A match is a forfeit if a turn of it went out before the bot hung up, and otherwise a walkover.
    assert (row["status"], row["forfeits"] + row["walkovers"]) == ("benched", 2)
    assert "kept losing its connection" in row["reason"]
