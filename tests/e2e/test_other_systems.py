"""What goes wrong on macOS and on Windows, as far as Linux can show it."""

import os
import subprocess
import sys

import pytest

from brisca.client import channel
from tests.e2e.support import BRISCA, brisca
from tests.records.sample import make_folder

WITHOUT_VFORK = """
import subprocess
subprocess._USE_VFORK = False
from brisca import run_tournament
summary = run_tournament(["house:random", "house:greedy"], "out", matches=4, move_time="1m")
assert summary["matches"] == 4 and not any(any(row["faults"].values()) for row in summary["standings"])
"""


def test_bots_can_be_started_by_a_real_fork_as_on_macos(tmp_path):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GRPC_")}
    subprocess.run([sys.executable, "-c", WITHOUT_VFORK], cwd=tmp_path, env=environment, check=True)


def test_grpcios_own_roots_are_trusted_beside_the_systems(tmp_path, monkeypatch):
    monkeypatch.delenv("GRPC_DEFAULT_SSL_ROOTS_FILE_PATH", raising=False)
    monkeypatch.setattr("ssl.SSLContext.get_ca_certs", lambda *_, **__: [b"the system's only root"])
    assert channel._usual_authorities().count(b"BEGIN CERTIFICATE") > 50


@pytest.mark.parametrize(
    "words",
    [
        "standings . --format=csv",
        "export .",
        *(
            pytest.param(words, marks=pytest.mark.slow)
            for words in (
                "standings .",
                "matches . --format=json",
                "replay . 1-2-1a --turn=1:2",
                "review . --bot=bo",
            )
        ),
    ],
)
def test_a_file_written_by_the_flag_has_the_bytes_that_a_unix_shell_would_save(tmp_path, words):
    make_folder(tmp_path, ("Zoë", "bo"), matches=2)
    printed = subprocess.check_output([BRISCA, *words.split()], cwd=tmp_path)
    assert brisca(*words.split(), "-o", "saved", cwd=tmp_path).stdout == ""
    assert (tmp_path / "saved").read_bytes() == printed != b""


def test_the_flag_overwrites_no_results_and_a_failure_leaves_the_file_as_it_was(tmp_path):
    make_folder(tmp_path, matches=2)
    (tmp_path / "kept").write_text("mine")
    assert "would be overwritten" in brisca("export", ".", "-o", "brisca.db", cwd=tmp_path, status=2).stderr
    brisca("replay", ".", "9-9-9", "-o", "kept", cwd=tmp_path, status=2)
    assert (tmp_path / "kept").read_text() == "mine"
