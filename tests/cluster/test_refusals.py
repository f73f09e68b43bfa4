"""What is refused with no Ray running."""

import subprocess
import sys

import pytest

from brisca.config.settings import Settings
from brisca.config.spec import BotSpec
from brisca.errors import UsageError
from brisca.scheduler.workers.ray.needs import Node, refuse_unmet
from tests.e2e.support import brisca

WITHOUT_RAY = "import sys; sys.modules['ray'] = None; from brisca.cli import main; main()"
EVERYTHING = """
import importlib, pkgutil, sys, brisca
for module in pkgutil.walk_packages(brisca.__path__, "brisca."):
    if not module.name.endswith("__main__"):
        importlib.import_module(module.name)
assert "brisca.scheduler.workers.ray.workforce" in sys.modules and "ray" not in sys.modules
"""


def without_ray(folder, *arguments):
    words = [sys.executable, "-c", WITHOUT_RAY, *arguments]
    return subprocess.run(words, cwd=folder, capture_output=True, text=True)


def test_no_module_imports_ray():
    subprocess.run([sys.executable, "-c", EVERYTHING], check=True)


def test_a_tournament_on_one_machine_needs_no_ray(tmp_path):
    done = without_ray(tmp_path, "run", "house:random", "house:greedy", "--matches=2")
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["house:greedy"], "pip install '.[cluster]'"),
        (["far=remote"], "A remote bot cannot play on a cluster"),
        (["house:greedy", "--debug=greedy"], "--debug gives greedy this terminal"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_written(tmp_path, arguments, message):
    done = without_ray(tmp_path, "run", "house:random", *arguments, "--cluster=local")
    assert done.returncode == 2
    assert message in done.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_a_refused_resume_makes_no_correction(tmp_path):
    brisca("run", "house:random", "house:greedy", "--matches=2", "--out", tmp_path)
    done = without_ray(tmp_path, "resume", ".", "--replace=greedy", "--cluster=local")
    assert done.returncode == 2
    assert '"state": "finished"' in brisca("standings", tmp_path, "--format=json").stdout


def test_opponents_must_fit_one_node_together_if_they_meet():
    nodes = [Node("1", "small", 8, 1), Node("2", "plain", 16, 0)]
    bots = [BotSpec(name, "house", gpus=1) for name in "ab"] + [BotSpec("c", "house", reference=True)]
    refuse_unmet(bots, Settings(schedule="gauntlet"), nodes)
    with pytest.raises(
        UsageError, match=r"a against b needs 1 CPU and 2 GPUs .* 16 CPUs; 8 CPUs and 1 GPU\."
    ):
        refuse_unmet(bots, Settings(), nodes)
