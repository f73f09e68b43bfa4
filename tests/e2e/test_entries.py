"""Entries as students hand them in."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.e2e.support import brisca, replays, rows, run_json
from tests.launch.archives import BOT, ENTRY, Link, tarred, within, zipped
from tests.launch.support import needs_bubblewrap, write, write_wheel

SHORT = ("--matches", 2, "--rounds-to-win", 1)
GAUNTLET = ("--reference", "house:random", "--keep-going", *SHORT)
LINES = {"bot.toml": 'run = "stdio:./play"', "play": "#!/bin/sh\nwhile read -r turn; do echo 0; done\n"}


def folder(path, files):
    for name, text in files.items():
        write(path / name, text)
    return path


def git_archive(path, files):
    repository = folder(path.parent.parent / f"git-{path.name}", files)
    git = ["git", "-C", repository, "-c", "user.name=x", "-c", "user.email=x@example.org"]
    for words in (
        ["init"],
        ["add", "."],
        ["commit", "-m", "x"],
        ["archive", "--prefix=main/", "-o", path, "HEAD"],
    ):
        subprocess.run([*git, *words], check=True, capture_output=True)


def faultless(summary):
    return {
        row["bot"]
        for row in summary["standings"]
        if row["status"] == "ok" and not any(row["faults"].values())
    }


ONE_GIBIBYTE = f"-d {2**20}"


@pytest.mark.slow
@needs_bubblewrap
def test_a_dozen_archives_are_graded_in_the_sandbox(tmp_path):
    entries, secret = tmp_path / "entries", write(tmp_path / "answers.txt")
    with_data = {**ENTRY, "bot.py": f"open('año.txt')\n{BOT}", "año.txt": ""}
    built = {**LINES, "bot.toml": 'run = "stdio:./made"\nbuild = "./make.sh"', "make.sh": "cp play made"}
    zipped(entries / "Ana María.zip", within("Práctica/entrega", with_data), "windows")
    zipped(entries / "bo.zip", within("bo", built), "windows")
    zipped(entries / "Çağla.zip", within("bot", with_data), "macos")
    zipped(entries / "dani.zip", within("x", {**ENTRY, "random.py": BOT}), "macos")
    git_archive(entries / "eli.tar.gz", LINES)
    git_archive(entries / "fer.zip", ENTRY)
    zipped(entries / "notepad.zip", {"p/bot.py": BOT, "p/bot.toml.txt": ENTRY["bot.toml"]}, "windows")
    zipped(entries / "crlf.zip", {**LINES, "play": LINES["play"].replace("\n", "\r\n")}, "windows")
    zipped(
        entries / "compiled.zip",
        within("a", {**LINES, "play": b"\xcf\xfa\xed\xfe", "bot.toml": 'run = "play"'}),
        "macos",
    )
    os.truncate(zipped(entries / "cut.zip", ENTRY, "macos"), 150)
    git_archive(entries / "peeks.tar.gz", {**ENTRY, "bot.py": f"open({str(secret)!r})"})
    tarred(entries / "link.tar.gz", {**ENTRY, "answers": Link(str(secret))})
    summary = run_json(*sorted(entries.iterdir()), *GAUNTLET, "--sandbox", "--out", tmp_path / "class")
    assert faultless(summary) == {"Ana María", "bo", "Çağla", "dani", "eli", "fer", "notepad"}
    cures = {
        "crlf": "save it with LF",
        "compiled": "compiled for macOS; hand in its source",
        "cut": "make the archive again",
        "peeks": "The sandbox hides",
        "link": 'a link that leads outside the bot\'s folder, "answers"',
    }
    for name, cure in cures.items():
        assert cure in rows(summary)[name]["reason"]
    assert all(row["played"] == 2 for row in summary["standings"])

    shutil.rmtree(entries)
    mended = zipped(tmp_path / "again.zip", ENTRY)
    assert (
        "faults"
        not in brisca(
            "resume", tmp_path / "class", "--replace", f"cut={mended}", "--add", "house:greedy"
        ).stderr
    )
    assert "passed all" in brisca("check", mended, "--sandbox").stdout


def test_a_broken_archive_leaves_no_folder(tmp_path):
    zipped(tmp_path / "ana.zip", {"notes.pdf": ""})
    assert (
        "ana.zip holds no bot.toml" in brisca("run", "ana.zip", "house:random", cwd=tmp_path, status=2).stderr
    )
    assert os.listdir(tmp_path) == ["ana.zip"]


@pytest.mark.slow
def test_no_name_or_tree_or_bot_toml_stops_the_class(tmp_path):
    latin = os.fsdecode(b"Jos\xe9")
    folder(tmp_path / latin, {"notes.pdf": ""})
    folder(tmp_path / f"{latin} Luis", ENTRY)
    folder(tmp_path / "bomb", {"bot.toml": ".".join("a" * 30_000) + " = 1"})
    folder(tmp_path / "deep", {**ENTRY, "a/" * 70 + "x": ""})
    folder(tmp_path / "chain", {"bot.toml": 'run = "./0"\nbuild = "true"'})
    for link in range(1100):
        (tmp_path / "chain" / str(link)).symlink_to(str(link + 1))
    write(tmp_path / "notes.rar")
    write(tmp_path / "__MACOSX/._x")
    entries = sorted(os.listdir(tmp_path))
    summary = run_json(*entries, *GAUNTLET, "--out", "out", cwd=tmp_path, ulimit=ONE_GIBIBYTE)
    reasons = {row["bot"]: row["reason"] for row in summary["standings"]}
    assert faultless(summary) == {"Jos_ Luis"} and len(reasons) == 6
    assert "Jos\\udce9 holds no bot.toml" in reasons["Jos_"] and "more than 16 parts" in reasons["bomb"]
    assert "more than 64 deep" in reasons["deep"] and "make it a .zip" in reasons["notes"]


def test_an_export_with_a_huge_line_is_refused(tmp_path):
    huge = write(tmp_path / "x.jsonl", '{"match_id":"1-2-1a","rounds":[' + "{}," * 5_000_000 + "{}]}\n")
    assert "longer than any replay" in brisca("verify", huge, status=2, ulimit=ONE_GIBIBYTE).stderr


POOL = """
import multiprocessing, subprocess, sys
from brisca_bot import run

def choose(turn):
    if turn.stock_size == 20:
        subprocess.run([sys.executable, "-c", "import pooled"], check=True, timeout=20)
    return pool.apply(min, [turn.hand])

if __name__ == "__main__":
    pool = multiprocessing.get_context("spawn").Pool(1)
run(choose)
"""
WRAPPER = """
import subprocess, sys, brisca_bot
subprocess.run([sys.executable, "-c", "import plain"])
"""
NUMPY = """
import numpy as np
from brisca_bot import run
from brisca_bot.rl import encode

def choose(turn):
    encode(turn)
    print("♠ \\udce9")
    draw, kind = np.random.default_rng(1).choice, turn.stock_size // 2 % 3
    return draw(turn.hand) if kind == 2 else draw(turn.legal_actions, size=kind or None)

run(choose)
"""
NOTES = r"""
import sys
notes = [b"a\xf1o", b"tab\there", b"\\ud800", b"x" * 200_000]
for number, _ in enumerate(sys.stdin):
    card = _.split('"legal_actions":[')[1].split("}")[0]
    sys.stdout.buffer.write(card.encode() + b', "note": "' + notes[number % 4] + b'"}\n')
    sys.stdout.flush()
"""


@pytest.mark.slow
def test_python_bots_run_as_they_did_for_their_authors(tmp_path):
    folder(tmp_path, {"pooled.py": POOL, "notes.py": NOTES, "wrapper.py": WRAPPER, "plain.py": BOT})
    folder(
        tmp_path / "near", {"draws.py": NUMPY, "random.py": BOT, "queue.py": "1 / 0", "brisca.py": "1 / 0"}
    )
    folder(tmp_path / "near", {"early.py": f"import random\n{BOT}", "statistics.py": BOT})
    folder(tmp_path / "near", {"mistaken.py": "import brisca_bot, statistics"})
    bots = (
        "pooled.py",
        "wrapper.py",
        "stdio:notes.py",
        *(f"near/{name}.py" for name in ("draws", "random", "early", "mistaken")),
    )
    locale = os.environ | {"LC_ALL": "POSIX", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    options = ("--reference", "house:greedy", "--keep-going", "--no-sandbox", *SHORT, "--out", "out")
    summary = run_json(*bots, *options, cwd=tmp_path, env=locale)
    assert faultless(summary) == {"pooled", "wrapper", "notes", "draws", "random"}
    assert "Rename random.py" in rows(summary)["early"]["reason"]
    assert "Rename statistics.py" in rows(summary)["mistaken"]["reason"]
    assert "♠" in (tmp_path / "out/logs/draws.seat0.log").read_text("utf-8")
    table = brisca("standings", tmp_path / "out").stdout
    assert "\\n" not in table and "Rename random.py" in table


@pytest.mark.slow
def test_a_missing_file_has_its_cure_at_start_in_play_and_in_the_check(tmp_path):
    late = "from brisca_bot import run\nrun(lambda turn: open('model.json'))"
    folder(tmp_path / "bots", {"model.json": "", "early.py": "open('model.json')", "late.py": late})
    summary = run_json("bots/early.py", "bots/late.py", *GAUNTLET, "--out", "out", cwd=tmp_path)
    [fault, _] = [fault for replay in replays(tmp_path / "out") for fault in replay["faults"]]
    checked = brisca(
        "check", "bots/early.py", cwd=tmp_path, status=1, env=os.environ | {"TMPDIR": str(tmp_path)}
    )
    for text in (rows(summary)["early"]["reason"], fault["detail"], checked.stdout):
        assert f"Cure: The bot starts in {tmp_path}, and model.json is in another folder" in text


def test_a_notebook_is_told_to_save_its_cell():
    code = f"import sys; sys.modules['ipykernel'] = sys; sys.argv = ['ipykernel_launcher.py']\n{BOT}"
    said = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    assert "%%writefile bot.py" in said and "ipykernel" not in said


@pytest.mark.slow
def test_requirements_keep_the_whole_kit_and_explain_a_clash(tmp_path):
    frozen = folder(tmp_path / "frozen", {**ENTRY, "bot.py": f"import tiny\n{NUMPY}"})
    (frozen / "requirements.txt").write_text(f"brisca-referee==0.1.0\n{write_wheel(frozen, 1)}", "utf-16")
    clash = folder(tmp_path / "clash", {**ENTRY, "requirements.txt": "--no-index\nprotobuf==3.20.3"})
    summary = run_json(frozen, clash, *GAUNTLET, cwd=tmp_path)
    assert faultless(summary) == {"frozen"}
    assert "clashes with the kit, which needs protobuf>=" in rows(summary)["clash"]["reason"]


def test_a_stray_toml_file_among_the_entries_gets_a_row(tmp_path):
    folder(tmp_path, {"pyproject.toml": "[project]"})
    summary = run_json(
        "house:random", "pyproject.toml", "house:heuristic", *GAUNTLET, "--out", "out", cwd=tmp_path
    )
    assert faultless(summary) == {"heuristic"} and rows(summary)["pyproject"]["reason"]
