import os
import pty
import re
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil
import pytest

from brisca.errors import UsageError
from brisca.web.listener import listen
from brisca.web.process import pages_beside
from tests.e2e.support import BRISCA, wait_for
from tests.records.sample import make_folder
from tests.web.support import events, opened, page, serving_command

REFEREE = """
import pathlib, sys
from brisca.web.process import pages_beside
with pages_beside(pathlib.Path(sys.argv[1]), "127.0.0.1:0", "key", show_private=False) as url:
    print(url, flush=True)
    sys.stdin.read()
"""


@pytest.mark.parametrize("address", ["8000", "localhost", ":80", "localhost:65536", "localhost:80/x", "[:1"])
def test_a_malformed_address_is_refused(address):
    with pytest.raises(UsageError, match="must be HOST:PORT"):
        listen(address)


def test_a_busy_port_is_refused_before_the_folder_exists(tmp_path):
    taken = listen("127.0.0.1:0")
    with (
        taken.socket,
        pytest.raises(UsageError, match="is in use"),
        pages_beside(tmp_path / "run", taken.url.split("/")[2], "key", show_private=False),
    ):
        pass
    assert not (tmp_path / "run").exists()


@pytest.mark.slow
def test_an_interrupted_referee_leaves_that_state_on_the_page(tmp_path):
    folder = make_folder(tmp_path, stored=2)

    def last_page(stream, url):
        next(news for news in events(stream) if news["last"])
        return page(url)

    with folder.locked(), ExitStack() as reading, ThreadPoolExecutor() as reader:
        with pages_beside(tmp_path, "127.0.0.1:0", "key", show_private=False) as url:
            assert "badge running" in page(url)
            seen = reader.submit(last_page, reading.enter_context(opened(url + "?live")), url)
        assert "badge interrupted" in seen.result()


@pytest.mark.slow
def test_the_pages_wait_for_the_database_say_goodbye_and_end_with_a_killed_referee(tmp_path):
    command = [sys.executable, "-c", REFEREE, tmp_path / "run"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as referee:
        url = referee.stdout.readline().strip()
        [pages] = psutil.Process(referee.pid).children()
        assert "No tournament yet" in page(url)
        assert pages.nice() == min(os.nice(0) + 10, 19)
        with opened(url + "?live") as stream:
            make_folder(tmp_path / "run")
            referee.kill()
            last = next(news for news in events(stream) if news["last"])
    assert last["version"] != "waiting"

    def ended():
        try:
            return pages.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    wait_for(ended)


@pytest.mark.slow
def test_ctrl_c_during_a_review_prints_no_error(tmp_path):
    make_folder(tmp_path, ("ana", "bo"), matches=100)
    with (
        ExitStack() as asking,
        serving_command("view", tmp_path, stderr=subprocess.PIPE) as (url, process),
    ):
        for bot in (1, 2):
            link = asking.enter_context(closing(HTTPConnection(urlsplit(url).netloc)))
            link.request("GET", f"/tournaments/1/bots/{bot}/review")
        page(url)
        process.send_signal(signal.SIGINT)
        assert "error" not in process.stderr.read().lower()


def test_at_a_terminal_the_pages_outlast_the_run_until_ctrl_c(tmp_path):
    controller, terminal = pty.openpty()
    words = [
        BRISCA,
        "run",
        "house:random",
        "house:greedy",
        "--matches=2",
        "--web=127.0.0.1:0",
        "--out",
        tmp_path,
    ]
    ends = {"stdin": terminal, "stdout": terminal, "stderr": terminal}
    with subprocess.Popen(
        ["setsid", "--ctty", *words], **ends, env={**os.environ, "BROWSER": "true"}
    ) as process:
        os.close(terminal)
        said = b""
        while b"Press Ctrl-C to stop" not in said:
            said += os.read(controller, 4096)
        url = re.search(r"Pages at (http://[\d.:]+/)", said.decode())[1]
        assert "greedy" in said.decode() and "finished" in page(url) and process.poll() is None
        os.write(controller, b"\x03")
    os.close(controller)
    assert process.returncode == 0
