"""The code of docs/tutorial.md and docs/python-bots.md, run as their reader would."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.e2e.support import rows, run_json

DOCS = Path(__file__).parents[2] / "docs"
EXAMPLES = DOCS / "examples"
OPTIONS = ["--rounds-to-win", 1, "--seed", "tutorial", "--concurrency", 1, "--move-time", "none"]


def python(*arguments, **options):
    one_thread = os.environ | {"OPENBLAS_NUM_THREADS": "1", "PYTHONDONTWRITEBYTECODE": "1"}
    subprocess.run([sys.executable, *map(str, arguments)], check=True, env=one_thread, **options)


def code_in(page):
    return re.findall(r"```python\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)


def share_won(bot, opponent, matches, folder):
    summary = run_json(f"mine={bot}", opponent, "--matches", matches, *OPTIONS, "--out", folder / "run")
    mine = rows(summary)["mine"]
    assert not any(mine["faults"].values())
    return mine["won"] / matches


@pytest.fixture
def saved(tmp_path):
    """A folder with each of the tutorial's files, saved under the name in its first line."""
    for code in code_in("tutorial.md"):
        (tmp_path / code.partition("\n")[0].removeprefix("# ")).write_text(code)
    return tmp_path


def test_the_first_bot_plays(saved):
    assert share_won(saved / "first_bot.py", "house:random", 20, saved) > 0


def test_the_rules_bot_beats_random_play_and_passes_its_tests(saved):
    assert share_won(saved / "rules_bot.py", "house:random", 60, saved) > 0.7
    python("-m", "pytest", "-q", "test_rules_bot.py", cwd=saved)


def test_the_searching_bot_beats_random_play(saved):
    assert share_won(saved / "search_bot.py", "house:random", 10, saved) >= 0.7


def test_the_learning_pages_code_runs():
    code = code_in("python-bots.md")[-1]
    python("-c", code)


@pytest.mark.slow
def test_a_briefly_trained_policy_beats_random_play_through_the_referee(tmp_path):
    python(EXAMPLES / "train_policy.py", tmp_path / "policy.npy", 600)
    bot = f"'{EXAMPLES / 'policy_bot.py'}' '{tmp_path / 'policy.npy'}'"
    assert share_won(bot, "house:random", 100, tmp_path) > 0.7
