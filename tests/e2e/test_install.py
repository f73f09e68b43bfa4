import json
import os
import subprocess
import sys
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_empty_environment_runs_a_tournament_with_no_compiler(tmp_path, source):
    if source == "wheel":
        subprocess.run(
            [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", tmp_path, ROOT], check=True
        )
        (package,) = tmp_path.glob("*.whl")
    else:
        package = f"git+{ROOT.as_uri()}"
    venv.create(tmp_path / "venv", with_pip=True)
    programs = tmp_path / "venv" / "bin"
    subprocess.run([programs / "pip", "install", "-q", "--only-binary", ":all:", package], check=True)

    def run(*words):
        environment = {**os.environ, "PATH": str(programs)}
        return subprocess.run(words, cwd=tmp_path, env=environment, check=True, stdout=subprocess.PIPE).stdout

    summary = json.loads(run("brisca", "run", "house:random", "house:greedy", "--json", "--out", "out"))
    assert (summary["state"], summary["matches"], summary["standings"][0]["bot"]) == (
        "finished",
        100,
        "greedy",
    )
    run("brisca", "verify", "out")
    run("brisca", "report", "out", "-o", "report.html")
    run("brisca", "new", "python", "mine")
    assert (
        json.loads(run("brisca", "run", "mine", "house:expert", "--matches", "2", "--json"))["moves"] >= 240
    )
