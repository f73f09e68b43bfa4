"""`brisca.run_tournament`, as a script or a notebook calls it."""

import asyncio
import subprocess
import sys
from pathlib import Path

import pytest

import brisca
from brisca.errors import BriscaError, UsageError
from tests.e2e import support

HOUSE = ["house:random", "house:greedy"]


def without_times(summary):
    return {
        **summary,
        **{
            key: [{**row, "thinking_ms": None} for row in summary[key]] for key in ("standings", "references")
        },
    }


def test_it_returns_what_the_command_prints_also_inside_a_running_loop(tmp_path, capfd):
    async def cell():
        settings = {
            "matches": 4,
            "seed": 7,
            "move_time": "30s",
            "exchange": False,
            "reference": "house:greedy",
        }
        return brisca.run_tournament(["a=house:random"], out=tmp_path / "cell", **settings)

    returned = asyncio.run(cell())
    assert capfd.readouterr() == ("", "")
    flags = (
        "--matches",
        4,
        "--seed",
        7,
        "--move-time",
        "30s",
        "--no-exchange",
        "--reference",
        "house:greedy",
    )
    assert without_times(returned) == without_times(support.run_json("a=house:random", *flags, cwd=tmp_path))


def test_it_takes_a_tournament_file_and_can_be_called_again(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("cup.toml").write_text('matches = 2\n[[bot]]\nrun = "house:random"\n[[bot]]\nrun = "house:greedy"')
    assert [brisca.run_tournament(Path("cup.toml"), **more)["matches"] for more in ({}, {"matches": 4})] == [
        2,
        4,
    ]


@pytest.mark.parametrize(
    ("bots", "settings", "flags", "kind"),
    [
        (HOUSE, {"move_time": "fast"}, ["--move-time", "fast"], UsageError),
        (["house:nobody", "house:random"], {}, [], UsageError),
        (["a=false", "house:random"], {}, [], BriscaError),
    ],
)
def test_it_raises_the_error_that_the_command_prints(tmp_path, monkeypatch, bots, settings, flags, kind):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(kind) as raised:
        brisca.run_tournament(bots, **settings)
    assert support.brisca("run", *bots, *flags, status=kind.exit_status).stderr.endswith(
        f"brisca: {raised.value}\n"
    )


@pytest.mark.skipif(sys.platform != "linux", reason="it forks")
def test_a_fork_is_refused_and_does_not_hang(tmp_path):
    code = f"""
import os, brisca
brisca.run_tournament({HOUSE}, matches=2)
if os.fork() == 0:
    try:
        brisca.run_tournament({HOUSE}, matches=2)
    except Exception as error:
        print(error, flush=True)
    os._exit(0)
os.wait()
"""
    assert "spawn" in subprocess.check_output(
        [sys.executable, "-c", code], text=True, cwd=tmp_path, timeout=60
    )


def test_a_misspelt_keyword_is_refused_with_the_right_one():
    with pytest.raises(UsageError, match='Did you mean "move_time"'):
        brisca.run_tournament(HOUSE, movetime=1)


def test_importing_the_package_loads_nothing_slow():
    code = "import sys, brisca; print({'grpc', 'numpy', 'pydantic', 'asyncio'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
