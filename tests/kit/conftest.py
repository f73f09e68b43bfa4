import os
import subprocess
import sys

import pytest

from tests.client.scripted import ScriptedReferee


@pytest.fixture
def referee(monkeypatch):
    with ScriptedReferee() as referee:
        for name, value in referee.environment.items():
            monkeypatch.setenv(name, value)
        yield referee


@pytest.fixture
def python():
    """Starts a Python process, and sees that it has gone by the end of the test."""
    started = []

    def start(*arguments, **options):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        command = [sys.executable, *map(str, arguments)]
        started.append(subprocess.Popen(command, env=os.environ, text=True, **pipes, **options))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()
