"""A referee in the background, and remote bots for it."""

import contextlib
import json
import os
import shlex
import sqlite3
import subprocess
import sys
from pathlib import Path

import psutil

from tests.e2e.support import command_line, wait_for

BOTS = Path(__file__).parents[1] / "bots"


def shelf(name, alias=None):
    return f"{alias or name}={shlex.quote(str(BOTS / 'shelf.py'))} {name}"


def paced(name, alias=None):
    return f"{alias or name}={shlex.quote(str(BOTS / 'paced.py'))} {name}"


def is_alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def events(folder, kind):
    log = folder / "referee.log"
    lines = log.read_text().split("\n")[:-1] if log.exists() else []
    return [event for event in map(json.loads, lines) if event["event"] == kind]


def further_referees(pid):
    found = []
    for child in psutil.Process(pid).children():
        with contextlib.suppress(psutil.Error):
            found += [child] * ("brisca.scheduler.workers" in child.cmdline())
    return found


class Referee(contextlib.ExitStack):
    """`brisca run --out FOLDER ...`, or with no arguments `brisca resume FOLDER`."""

    def __init__(self, folder, *arguments, command="run", resume=(), ulimit="", **options):
        super().__init__()
        self.folder = folder
        self._errors = folder.with_name(folder.name + ".stderr")
        words = [command, *arguments, "--out", folder] if arguments else ["resume", folder, *resume]
        with self._errors.open("w") as errors:
            self.process = self.start(
                command_line(*words, "--json", ulimit=ulimit),
                stdout=subprocess.PIPE,
                stderr=errors,
                **options,
            )

    def start(self, words, **options):
        process = self.enter_context(subprocess.Popen(list(map(str, words)), **options))
        self.callback(process.kill)
        return process

    @property
    def said(self):
        return self._errors.read_text()

    @property
    def address(self):
        wait_for(lambda: (self.folder / "address").exists() or self.process.poll() is not None)
        assert self.process.poll() is None, self.said
        return (self.folder / "address").read_text().strip()

    def token(self, name):
        return (self.folder / "tokens" / f"{name}.token").read_text().strip()

    def remote(self, name, *words, **environment):
        contact = {"BRISCA_ADDRESS": self.address, "BRISCA_TOKEN": self.token(name), **environment}
        words = words or ("-m", "brisca_bot", "house", "random")
        return self.start([sys.executable, *words], env={**os.environ, **contact})

    def events(self, kind):
        return events(self.folder, kind)

    def query(self, sql):
        uri = (self.folder / "brisca.db").as_uri() + "?mode=ro"
        with contextlib.closing(sqlite3.connect(uri, uri=True)) as db:
            return db.execute(sql).fetchall()

    def descendants(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def further_processes(self):
        """Its child workers."""
        return further_referees(self.process.pid)

    def result(self, seconds=170):
        printed, _ = self.process.communicate(timeout=seconds)
        assert self.process.returncode == 0, self.said
        assert "Traceback" not in self.said, self.said
        return json.loads(printed)


def faults_of(summary):
    return {
        row["bot"]: {kind: number for kind, number in row["faults"].items() if number}
        for row in summary["standings"] + summary["references"]
    }
