import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
import trustme

from tests.e2e.support import BRISCA, brisca, wait_for

FLAWED = str(Path(__file__).parents[1] / "check/flawed_bot.py")
GREEDY = [sys.executable, "-m", "brisca_bot", "house", "greedy"]


@pytest.fixture
def start():
    started = []

    def start(*arguments):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        started.append(subprocess.Popen([BRISCA, "check", *map(str, arguments)], **pipes))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


def contact(check):
    told = "".join(check.stderr.readline() for _ in range(3))
    return os.environ | dict(re.findall(r"(BRISCA_\w+)=(\S+)", told))


def test_a_good_bot_passes_in_the_sandbox():
    if not shutil.which("bwrap") and not os.environ.get("CI"):
        pytest.skip("bubblewrap is not installed")
    done = brisca("check", Path(__file__).parents[2] / "docs/examples/miser", "--sandbox")
    assert done.stdout.count("✓") == 12
    assert done.stdout.endswith("miser passed all 12 checks.\n")


def test_a_failure_shows_the_bots_output_on_any_terminal(tmp_path):
    (folder := tmp_path / "ana").mkdir()
    (folder / "bot.toml").write_text('run = "./bot"\nbuild = ["sh", "-c", "echo año roto; exit 7"]', "utf-8")
    env = os.environ | {"PYTHONIOENCODING": "ascii", "TMPDIR": str(tmp_path)}
    done = brisca("check", folder, status=1, env=env)
    assert re.search(r"(?s)^X start-up +the build exited with status 7.*a\\xf1o roto", done.stdout)
    assert "Cure" not in done.stdout
    assert list(Path(done.stderr.split(" is in ")[1].strip()).glob("*.build.log"))


@pytest.mark.slow
def test_a_remote_bot_passes_over_tls_after_false_starts(start, tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(tmp_path / "both.pem")
    check = start("remote", "--tls-cert", tmp_path / "both.pem", "--tls-key", tmp_path / "both.pem")
    plain = contact(check)
    assert "BRISCA_TLS=1" in check.stderr.readline()
    subprocess.run([sys.executable, FLAWED, "gives-up"], env=plain)
    assert "called with no TLS" in check.stderr.readline()
    env = plain | {"BRISCA_CA": str(tmp_path / "ca.pem")}
    subprocess.run(GREEDY, env=env | {"BRISCA_TOKEN": "wrong"})
    assert "called with a wrong token" in check.stderr.readline()
    subprocess.run(GREEDY, env=env, check=True)
    assert check.stdout.read().endswith("remote passed all 12 checks.\n")
    assert check.wait() == 0


@pytest.mark.slow
def test_a_remote_bot_that_gives_up_can_be_started_again(start):
    check = start("remote", "--bank", "2s")
    env = contact(check)
    subprocess.run([sys.executable, FLAWED, "gives-up"], env=env)
    assert "start it again" in check.stderr.readline()
    subprocess.run([sys.executable, FLAWED, "gives-up"], env=env, check=True)
    output = check.stdout.read()
    assert "✗ cut connection" in output
    assert output.endswith("remote: 11 passed, 1 failed\n")
    assert check.wait() == 1


def test_ctrl_c_leaves_no_process_and_no_traceback(start):
    check = start(f"'{FLAWED}' misspelt")
    assert "start-up" in check.stdout.readline()
    children = psutil.Process(check.pid).children(recursive=True)
    check.send_signal(signal.SIGINT)
    assert (check.wait(), "Traceback" in check.stderr.read()) == (130, False)
    wait_for(lambda: not any(child.is_running() and child.status() != "zombie" for child in children))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["remote", "--sandbox"], "Only a launched bot"), (["house:random", "--insecure"], "check remote")],
)
def test_flags_that_do_not_fit_the_bot_are_refused(arguments, message):
    assert message in brisca("check", *arguments, status=2).stderr
