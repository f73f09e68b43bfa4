"""The code of the tutorial and of the pages on learning and experiments, run as their reader would."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.e2e.support import BRISCA, rows, run_json
from tests.kit.test_pages import blocks

DOCS = Path(__file__).parents[2] / "docs"
EXAMPLES = DOCS / "examples"
OPTIONS = ["--rounds-to-win", 1, "--seed", "tutorial", "--concurrency", 1, "--move-time", "none"]


def run(*command, **options):
    env = os.environ | {"OPENBLAS_NUM_THREADS": "1", "PYTHONDONTWRITEBYTECODE": "1"}
    env["PATH"] = f"{Path(BRISCA).parent}{os.pathsep}{env['PATH']}"
    words = list(map(str, command))
    return subprocess.run(words, check=True, env=env, stdout=subprocess.PIPE, text=True, **options).stdout


def python(*arguments, **options):
    return run(sys.executable, *arguments, **options)


def share_won(bot, opponent, matches, folder):
    summary = run_json(f"mine={bot}", opponent, "--matches", matches, *OPTIONS, "--out", folder / "run")
    mine = rows(summary)["mine"]
    assert not any(mine["faults"].values())
    return mine["won"] / matches


def save(page, folder):
    """Each of the page's files, under the name in its first line."""
    for code in blocks(page, "python"):
        (folder / code.partition("\n")[0].removeprefix("# ")).write_text(code)
    return folder


@pytest.fixture
def saved(tmp_path):
    return save("tutorial.md", tmp_path)


def test_the_first_bot_plays(saved):
    assert share_won(saved / "first_bot.py", "house:random", 20, saved) > 0


def test_the_rules_bot_beats_random_play_and_passes_its_tests(saved):
    assert share_won(saved / "rules_bot.py", "house:random", 60, saved) > 0.7
    python("-m", "pytest", "-q", "test_rules_bot.py", cwd=saved)


@pytest.mark.slow
def test_the_searching_bot_beats_random_play(saved):
    assert share_won(saved / "search_bot.py", "house:random", 10, saved) >= 0.7


@pytest.mark.slow
def test_the_tutorials_loop_of_review_paste_and_duel_gives_a_stronger_bot(saved):
    [review, duel] = [
        code for code in blocks("tutorial.md", "sh") if re.search("brisca review|advised_bot", code)
    ]
    printed = run("sh", "-e", "-c", review, cwd=saved)
    code = re.search(r"(?s)The code for all the changes\n\n(.*?)\nIts worst moves", printed)[1]
    source = (saved / "rules_bot.py").read_text()
    (saved / "advised_bot.py").write_text(re.sub(r"def choose.*\n", lambda line: line[0] + code, source))
    assert "advised_bot is stronger" in run("sh", "-e", "-c", f"exec 2>&1\n{duel}", cwd=saved)


def test_the_ppo_bot_plays_exported_weights_and_needs_no_learning_library(tmp_path):
    """The weights make a bot that plays its card of the highest index, so it passes through every layer."""
    first, last = np.eye(40, 370), np.eye(42, 40) * np.arange(1, 41)
    np.savez(tmp_path / "policy.npz", first, np.zeros(40), np.eye(40), np.zeros(40), last, np.zeros(42))
    shutil.copy(EXAMPLES / "ppo_bot.py", tmp_path)
    for library in ("gymnasium", "pettingzoo", "torch"):
        (tmp_path / f"{library}.py").write_text("raise ImportError")
    assert 0 < share_won(f"'{tmp_path}/ppo_bot.py' '{tmp_path}/policy.npz'", "house:random", 20, tmp_path) < 1


def test_the_learning_pages_code_runs():
    points, card, means = python("-c", "\n".join(blocks("search-and-learning.md", "python"))).splitlines()
    assert sum(eval(points)) == 120 and card in ("1o", "5c", "4e")
    assert float(means.split()[0]) == pytest.approx(0.5, abs=0.03)


@pytest.mark.slow
def test_the_experiments_pages_recipes_work(tmp_path):
    save("experiments.md", tmp_path)
    run("sh", "-e", "-c", *blocks("experiments.md", "sh"), cwd=tmp_path)
    tables = python("tables.py", cwd=tmp_path)
    assert sum(int(count) for count in re.findall(r"^(?:new|old) +(\d+)$", tables, re.MULTILINE)) == 100
    assert "ACTION_KIND_PLAY" in tables
    assert "H1" in python("tune.py", cwd=tmp_path)


@pytest.mark.slow
def test_a_briefly_trained_policy_beats_random_play_through_the_referee(tmp_path):
    python(EXAMPLES / "train_policy.py", tmp_path / "policy.npy", 2000)
    bot = f"'{EXAMPLES / 'policy_bot.py'}' '{tmp_path / 'policy.npy'}'"
    assert share_won(bot, "house:random", 100, tmp_path) > 0.7
