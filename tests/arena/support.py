"""A real arena's process, and bots that a test can pause and listen to."""

import contextlib
import json
import os
import re
import socket
import subprocess
import threading
import time
import urllib.request

import grpc
import pytest

from brisca.client.channel import Endpoint, open_channel
from brisca.client.session import Session
from brisca.errors import BriscaError
from brisca.v1 import arena_pb2, arena_pb2_grpc, referee_pb2
from tests.e2e.support import BRISCA, brisca, wait_for

PATIENT = {"clock": {"untimed": True}, "rules": {"rounds_to_win": 1}}
ADMIN = object()


class Arena:
    def __init__(self, folder, *flags, settings="", prefix=(), disk=None):
        """`prefix` is a command that becomes the arena's. With a `SmallDisk`, the folder is on that disk."""
        self._served = folder
        self.folder = folder = disk.seen_from_outside(folder) if disk else folder
        prefix = disk.prefix if disk else prefix
        self._prefix = prefix
        self.tokens = {}
        self.players = []
        self._port_holder = contextlib.ExitStack()
        self._output = self._served.with_name(folder.name + ".output")
        if settings:
            folder.mkdir(exist_ok=True)
            (folder / "arena.toml").write_text(settings)
        self.start(*flags)
        self.admin_token = (folder / "admin.token").read_text().strip()

    def start(self, *flags):
        with self._output.open("w") as output:
            self.process = subprocess.Popen(
                [*self._prefix, BRISCA, "serve", self._served, *map(str, flags)], stderr=output
            )
        wait_for(lambda: "is open" in self.output or self.process.poll() is not None)
        self._port_holder.close()
        assert self.process.poll() is None, self.output
        self.address = (self.folder / "address").read_text().strip()
        self.channel = open_channel(Endpoint(self.address, ""))
        self.stub = arena_pb2_grpc.ArenaServiceStub(self.channel)

    def stop(self, *, kill=False):
        self.process.kill() if kill else self.process.terminate()
        status = self.process.wait()
        self.channel.close()
        self._hold_the_port()
        assert "Traceback" not in self.output, self.output
        assert kill or status == 0, self.output

    def _hold_the_port(self):
        """Keep the system from giving the port to another test. The arena itself can still listen on it."""
        holder = self._port_holder.enter_context(socket.socket())
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        with contextlib.suppress(OSError):
            holder.bind(("127.0.0.1", int(self.address.rpartition(":")[2])))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for player in self.players:
            player.leave()
        with self._port_holder:
            if self.process.returncode is None:
                self.stop()

    @property
    def output(self):
        return self._output.read_text()

    def call(self, method, token=ADMIN, **fields):
        token = self.admin_token if token is ADMIN else token
        request = getattr(arena_pb2, f"{method}Request")(**fields)
        metadata = [("authorization", f"Bearer {token}")] if token else []
        if method == "SubmitBot":
            request = iter([request])
        return getattr(self.stub, method)(request, metadata=metadata, timeout=150)

    def command(self, *arguments, **options):
        return brisca("arena", *arguments, "--dir", self.folder, **options)

    def register(self, *names):
        issued = self.call("BatchCreateBots", names=names).issued
        self.tokens.update({each.bot.name: each.token for each in issued})
        return [each.token for each in issued]

    def connect(self, name, **behaviour):
        """It has been welcomed when this returns."""
        if name not in self.tokens:
            self.register(name)
        player = Player(Endpoint(self.address, self.tokens[name]), **behaviour)
        self.players.append(player)
        wait_for(lambda: player.welcomes or player.ending)
        return player

    def create(self, *bots, references=(), **settings):
        made = self.call(
            "CreateTournament", bots=bots, references=references, settings={**PATIENT, **settings}
        )
        return str(made.tournament.id)

    def get(self, tournament, token=ADMIN):
        return self.call("GetTournament", token, tournament=tournament)

    def stored(self, tournament):
        return self.get(tournament).tournament.stored_matches

    def finish(self, tournament):
        """All its matches, once it is over."""
        return [
            match for news in self.call("WatchTournament", tournament=tournament) for match in news.matches
        ]

    def events(self, kind):
        log = self.folder / "referee.log"
        lines = log.read_text().split("\n")[:-1] if log.exists() else []
        return [event for event in map(json.loads, lines) if event["event"] == kind]

    def fetch(self, what, path=""):
        """From the "Pages" or the "Metrics"."""
        url = re.search(rf"{what} at (\S+)", self.output)[1].rstrip("/") + path
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with opener.open(url) as response:
                return response.read().decode()
        except urllib.error.HTTPError as error:
            with error:
                return error.read().decode()

    def metrics(self):
        lines = [line.rpartition(" ") for line in self.fetch("Metrics").splitlines() if line[0] != "#"]
        return {name: float(value) for name, _, value in lines}


class Player:
    """Plays its first legal action, in a thread. While `holds(turn)` is true it keeps that turn waiting."""

    def __init__(self, endpoint, *, holds=None, note="", error="", matches_at_once=64, **hello):
        self.holds = holds
        self.held = None
        self.batch = 0
        self.welcomes = 0
        self.notices = []
        self.ending = ""
        self._reply = {"note": note, "error": error}
        self._left = False
        hello = referee_pb2.Hello(matches_at_once=matches_at_once, **hello)
        self._session = Session(endpoint, hello)
        self._thread = threading.Thread(target=self._play, daemon=True)
        self._thread.start()

    def _play(self):
        try:
            for response, stream in self._session:
                self.welcomes += response.HasField("welcome")
                self.notices += response.notices
                self.batch = len(response.turns)
                if replies := [self._answer(turn) for turn in response.turns]:
                    stream.send(referee_pb2.PlayRequest(replies=replies).SerializeToString())
            self.ending = "OK"
        except BriscaError as error:
            self.ending = str(error)

    def _answer(self, turn):
        while (holds := self.holds) and holds(turn) and not self._left:
            self.held = turn
            time.sleep(0.01)
        self.held = None
        return referee_pb2.Reply(turn_id=turn.id, action=turn.legal_actions[0], **self._reply)

    def leave(self):
        self._left = True
        self._session.close()
        self._thread.join()

    def heard(self, event):
        return [notice for notice in list(self.notices) if notice.WhichOneof("event") == event]

    def started(self, prefix=""):
        return [each.match_id for each in self.heard("match_started") if each.match_id.startswith(prefix)]

    @property
    def messages(self):
        return [notice.message for notice in self.heard("message")]

    def wait_to_be_told(self, words):
        return wait_for(lambda: next((line for line in self.messages if words in line), None))


def always(_):
    return True


@contextlib.contextmanager
def refused(status, words=""):
    with pytest.raises(grpc.RpcError) as caught:
        yield
    assert caught.value.code().name == status, caught.value.details()
    assert words in caught.value.details()


def environment(address, token, **more):
    return {**os.environ, "BRISCA_ADDRESS": address, "BRISCA_TOKEN": token, **more}
