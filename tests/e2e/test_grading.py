import json
import os
import shutil

import pytest

from tests.e2e.referee import Referee
from tests.e2e.support import brisca, rows, run_json, wait_for

BOT = """import os, time
from brisca_bot import run

def choose(turn):
    {}

run(choose)
"""
NAMES = ["Ana María", "Bruno Díaz", "Çağla Öz", "Dário", "Èlia Puig", "Iñaki", "José Luis", "李 明", "Zoë"]
GAUNTLET = ("--reference", "house:random", "--reference", "house:greedy", "--seed", "class" * 7)
SHORT = ("--matches", 4, "--rounds-to-win", 1, "--move-time", "2s", "--bank", 0)


def entry(folder, body="return turn.legal_actions[0]", recipe='run = "bot.py"'):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "bot.py").write_text(BOT.format(body))
    (folder / "bot.toml").write_text(recipe)
    return folder


def strategy(number):
    return f"return turn.legal_actions[(sum(turn.hand) // {number + 1}) % len(turn.legal_actions)]"


def broken_entries(folder):
    return [
        entry(folder / "no compila", recipe='run = "bot.py"\nbuild = "sh -c \'echo syntax error; exit 1\'"'),
        entry(folder / "se cuelga", "time.sleep(600)"),
        entry(folder / "sin run", recipe="cpus = 1"),
    ]


def resume(*arguments):
    return json.loads(brisca("resume", *arguments, "--json").stdout)


def marks(summary):
    return [
        {key: value for key, value in row.items() if key not in ("thinking_ms", "reason")}
        for row in summary["standings"]
        if row["status"] != "disqualified"
    ]


def scores_of_the_uncorrected(summary):
    found = rows(summary)
    return {name: (found[name]["won"], found[name]["points_for"]) for name in set(NAMES) - {"Iñaki", "Zoë"}}


# In the sandbox a corrected bot gets new deals, so only its classmates' results equal those of a fresh run.
@pytest.mark.slow
@pytest.mark.parametrize(
    ("confinement", "compared"), [("--no-sandbox", marks), ("--sandbox", scores_of_the_uncorrected)]
)
def test_a_corrected_class_has_the_standings_of_a_fresh_run(tmp_path, confinement, compared):
    if not shutil.which("bwrap") and not os.environ.get("CI"):
        pytest.skip("needs bubblewrap")
    entries, out = tmp_path / "entries", tmp_path / "out"
    field = [entry(entries / name, strategy(number)) for number, name in enumerate(NAMES)] + broken_entries(
        entries
    )
    options = (*GAUNTLET, *SHORT, confinement, "--bench-after", 0)
    first = run_json(*(f"{folder}/" for folder in field), *options, "--out", out)
    found = rows(first)
    assert (len(found), first["matches"], len(first["references"])) == (12, 96, 2)
    assert "syntax error" in found["no compila"]["reason"]
    assert "bot.toml" in found["sin run"]["reason"]
    assert found["se cuelga"]["faults"]["timeout"] == 8
    assert all(found[name]["played"] == 8 and not any(found[name]["faults"].values()) for name in NAMES)

    late = entry(tmp_path / "Úrsula Tarde", strategy(20))
    entry(entries / "Iñaki", strategy(30))
    resume(out, "--replace", "iñaki", "--reason", "sent the wrong file")
    resume(out, "--add", late)
    brisca("disqualify", out, "Zoë", "--reason", "copied")
    corrected = resume(out)
    assert [(each["kind"], each["bot"], each["reason"]) for each in corrected["corrections"]] == [
        ("replace", "Iñaki", "sent the wrong file"),
        ("add", "Úrsula Tarde", ""),
        ("disqualify", "Zoë", "copied"),
    ]
    assert "sent the wrong file" in brisca("standings", out).stdout
    fresh = run_json(late, *(folder for folder in field if folder.name != "Zoë"), *options, cwd=tmp_path)
    assert compared(corrected) == compared(fresh)
    brisca("verify", out)


@pytest.mark.slow
def test_a_bot_that_changed_on_disk_is_not_resumed_without_replace(tmp_path):
    out = tmp_path / "out"
    ana = entry(
        tmp_path / "ana", "open('learnt.json', 'w').write(str(time.time())); return turn.legal_actions[0]"
    )
    (ana / "learnt.json").write_text("0")
    run_json(ana, "house:random", *SHORT, "--out", out)
    assert resume(out, "--add", "house:greedy")["matches"] == 12
    entry(ana, strategy(1))
    said = brisca("resume", out, "--add", "late=house:greedy", status=2).stderr
    assert "ana has changed on disk since it entered (bot.py)" in said
    replaced = resume(out, "--replace", "ana")
    assert (replaced["matches"], sorted(rows(replaced))) == (12, ["ana", "greedy", "random"])
    with Referee(out) as referee:
        referee.result()
        assert referee.query("SELECT count(*) FROM matches WHERE superseded") == [(8,)]


def test_a_bot_that_changed_on_disk_is_not_started_again_after_a_crash(tmp_path):
    ana = entry(tmp_path / "ana", "open('bot.py', 'a').write('# edited'); os._exit(1)")
    # With duplicate deals the bot has a second process, which may be started before the first edits the file.
    one_process = ("--concurrency", 1, "--deals", "independent")
    with Referee(tmp_path / "out", ana, "house:random", *SHORT, *one_process) as referee:
        wait_for(lambda: "ana is benched: has changed on disk" in referee.said)
        row = rows(referee.result())["ana"]
    assert (row["forfeits"], row["walkovers"]) == (1, 3)


@pytest.mark.slow
def test_a_mended_entry_plays_its_walkovers(tmp_path):
    out, ana = tmp_path / "out", entry(tmp_path / "ana", recipe="cpus = 1")
    assert rows(run_json(ana, "house:random", *SHORT, "--keep-going", "--out", out))["ana"]["walkovers"] == 4
    entry(ana)
    row = rows(resume(out, "--redo", "ana"))["ana"]
    assert (row["status"], row["played"], row["walkovers"]) == ("ok", 4, 0)


def test_a_dry_run_of_remote_bots_promises_no_time(tmp_path):
    said = brisca("run", "ana=remote", "bo=remote", "--dry-run", cwd=tmp_path).stdout
    assert "100 matches" in said and "no estimate" in said and "should take" not in said


@pytest.mark.slow
def test_a_dry_run_names_the_broken_entries_and_stores_nothing(tmp_path):
    field = [entry(tmp_path / "ana"), *broken_entries(tmp_path)]
    found = run_json(
        *field, "far=remote", "--reference", "house:random", *SHORT, "--dry-run", "--out", tmp_path / "out"
    )
    assert (found["matches"], found["untried"]) == (20, ["far"])
    assert list(found["broken"]) == ["no compila", "se cuelga", "sin run"]
    assert "did not answer in time" in found["broken"]["se cuelga"]
    assert found["seconds"] > 0
    assert not (tmp_path / "out" / "brisca.db").exists()
