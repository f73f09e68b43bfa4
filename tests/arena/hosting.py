"""An arena that takes submissions, and bots to submit to it."""

import contextlib
import io
import os
import re
import shutil
import zipfile

import psutil
import pytest

from brisca.v1 import arena_pb2
from tests.arena.support import ADMIN, Arena
from tests.e2e.support import wait_for

OVER = (arena_pb2.SUBMISSION_STATE_ACCEPTED, arena_pb2.SUBMISSION_STATE_REFUSED)


def need_sandbox():
    if not shutil.which("bwrap"):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("needs bubblewrap")


def python_bot(before="", move="turn.legal_actions[0]", **files):
    """`files` have two underscores for a dot."""
    source = f"from brisca_bot import run\n{before}\nrun(lambda turn: {move})\n"
    named = {name.replace("__", "."): text for name, text in files.items()}
    return {"bot.toml": 'run = "bot.py"\n', "bot.py": source, **named}


def built_by(script, **more):
    """A bot whose build is this Python."""
    return python_bot(**more, make__py=script, bot__toml='run = "bot.py"\nbuild = "python make.py"\n')


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return data.getvalue()


class HostingArena(Arena):
    def __init__(self, folder, *flags, top="", submissions="", move="20s", **options):
        need_sandbox()
        play = f'rules.rounds_to_win = 1\nclock = {{ move = "{move}", startup = "120s" }}\n'
        settings = f"{play}{top}\n[submissions]\nenabled = true\n{submissions}\n"
        super().__init__(folder, *flags, settings=settings, **options)

    @property
    def pages(self):
        return re.search(r"Pages at (\S+)", self.output)[1]

    def restart(self, *flags, adding="", kill=False):
        """`adding` goes under [submissions]."""
        self.stop(kill=kill)
        with (self.folder / "arena.toml").open("a") as file:
            file.write(adding + "\n")
        self.start(*flags)

    def send(self, team, files, token=None):
        """Returns the submission's id. The team is registered if it is new."""
        if token is None and team not in self.tokens:
            self.register(team)
        data = zipped(files)
        return self.call(
            "SubmitBot", token or self.tokens[team], bot=team, size=len(data), data=data
        ).submission.id

    def submission(self, number, token=ADMIN):
        return self.call("GetSubmission", token, id=number).submission

    def outcome(self, number, seconds=170):
        return wait_for(lambda: (now := self.submission(number)).state in OVER and now, seconds)

    def host(self, **teams):
        """Submit a bot for each, and return their versions once all are accepted."""
        outcomes = map(self.outcome, [self.send(team, files) for team, files in teams.items()])
        return [accepted(outcome) for outcome in outcomes]

    def in_state(self, number, state):
        """The submission, once it is in this state."""
        wanted = arena_pb2.SubmissionState.Value(f"SUBMISSION_STATE_{state.upper()}")
        return wait_for(lambda: (now := self.submission(number)).state == wanted and now, 170)

    def why_waiting(self, number):
        return wait_for(lambda: self.submission(number).waiting, 170)

    def descendants(self, words):
        """The processes under the arena that have these words in their command line."""
        found = []
        for process in psutil.Process(self.process.pid).children(recursive=True):
            with contextlib.suppress(psutil.Error):
                found += [process] if words in " ".join(process.cmdline()) else []
        return found

    def active(self, team):
        versions = self.call("ListVersions", bot=team).versions
        return next((version.number for version in versions if version.active), None)


def accepted(submission):
    assert submission.state == arena_pb2.SUBMISSION_STATE_ACCEPTED, submission
    return submission.version


def reason(submission):
    assert submission.state == arena_pb2.SUBMISSION_STATE_REFUSED, submission
    return "\n".join(f"{one.text}\n{one.output}" for one in submission.findings if one.verdict == "failed")
