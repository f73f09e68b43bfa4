"""Commands on full and read-only disks, and with nobody to read what they print."""

import os
import subprocess

import pytest

from tests.e2e.support import brisca, command_line
from tests.launch.support import needs_bubblewrap
from tests.records.sample import make_folder


@pytest.fixture
def folder(tmp_path):
    return make_folder(tmp_path / "cup", ("ana", "bo"), matches=40)


def with_mount(mount, *arguments):
    words = ["bwrap", "--unshare-user", "--cap-drop", "ALL", "--dev-bind", "/", "/", *map(str, mount)]
    return subprocess.run([*words, *command_line(*arguments)], capture_output=True, text=True)


@pytest.fixture
def closed_pipe():
    reading, writing = os.pipe()
    os.close(reading)
    yield writing
    os.close(writing)


@pytest.mark.parametrize(
    "line",
    [
        *("--help", "--version", "run --help", "standings cup", "standings cup --format csv", "matches cup"),
        *(
            "matches cup --format json",
            "replay cup 1-2-1a",
            "export cup",
            "verify cup",
            "review cup --bot ana",
        ),
        *("backup cup copy", "new python mine"),
    ],
)
def test_a_closed_pipe_is_no_news(folder, tmp_path, closed_pipe, line):
    words = command_line(*line.split())
    done = subprocess.run(words, cwd=tmp_path, stdout=closed_pipe, stderr=subprocess.PIPE, text=True)
    assert "Traceback" not in done.stderr and "Broken" not in done.stderr, done.stderr
    assert done.returncode in (0, 1)


def test_a_tournament_is_played_out_though_nobody_reads_about_it(tmp_path, closed_pipe):
    words = command_line("run", "house:random", "house:greedy", "--matches=4", "--out", tmp_path)
    subprocess.run(words, stdout=closed_pipe, stderr=closed_pipe)
    assert "finished" in brisca("standings", tmp_path).stdout


@needs_bubblewrap
def test_a_backup_to_a_full_disk_says_so_and_no_more(folder, tmp_path):
    done = with_mount(
        ("--size", 2**16, "--tmpfs", tmp_path / "disk"), "backup", folder.path, tmp_path / "disk/a"
    )
    assert (done.returncode, done.stderr) == (
        1,
        f"brisca: cannot back up to {tmp_path}/disk/a: the disk is full\n",
    )


@needs_bubblewrap
@pytest.mark.slow
def test_a_read_only_folder_opens_unless_results_are_still_in_its_log(folder):
    def standings():
        return with_mount(("--ro-bind", folder.path, folder.path), "standings", folder.path)

    log, expected = folder.path / "brisca.db-wal", brisca("standings", folder.path).stdout
    with folder.open(write=True) as store:
        store.set_token_hash("late", b"hash")
        commits = log.read_bytes()
    log.write_bytes(b"")
    assert standings().stdout == expected
    log.write_bytes(commits)
    assert "Copy the whole folder" in standings().stderr
