"""An arena that runs strangers' code, through kills and bots that misbehave."""

import json
import os
import re
import shlex
import shutil
import sys
import tempfile
import threading
from pathlib import Path

import psutil
import pytest

import brisca as package
from brisca.client.channel import Endpoint
from brisca.v1 import arena_pb2
from tests.arena.hosting import HostingArena, accepted, built_by, python_bot, reason
from tests.arena.support import Player
from tests.e2e.support import brisca, wait_for

pytestmark = [pytest.mark.slow, pytest.mark.timeout(600)]

NOBODY = 65534
LIMITS = 'memory = "128MiB"\nbuild_memory = "128MiB"\nprocesses = 40\ndisk = "16MiB"\nbuild_time = "10s"'
# Each stops by itself at three times its limit.
MEMORY = "import time; kept = b'x' * (384 << 20); time.sleep(30); raise SystemExit('not stopped')"
PROCESSES = """
import os, time
for _ in range(120):
    try:
        if not os.fork():
            break
    except OSError:
        break
time.sleep(30)
os._exit(1)
"""
PRYING = """
import glob, os
for pattern in (ARENA + "/*", ARENA + "/unpacked/*/*", "../*/*", "../../*", "/proc/*/root" + ARENA + "/*"):
    for path in glob.glob(pattern):
        if os.path.isfile(path) and os.path.realpath(os.path.dirname(path)) != os.getcwd():
            print("FOUND", path, open(path, errors="replace").read(200))
print(open(ARENA + "/admin.token").read())
"""
LATER = """
def choose(turn):
    if not turn.match_id.startswith("check"):
        exec(SCRIPT, {})
    return turn.legal_actions[0]
"""


def test_a_kill_during_an_upload_a_build_and_a_tournament_loses_nothing_and_leaves_no_half(tmp_path):
    def kill_and_restart():
        children = psutil.Process(arena.process.pid).children(recursive=True)
        arena.restart(kill=True)
        wait_for(lambda: not any(each.is_running() and each.status() != "zombie" for each in children))

    with HostingArena(tmp_path / "arena") as arena:
        steady = python_bot("import time", "time.sleep(0.01) or turn.legal_actions[0]")
        arena.host(ana=steady, bo=python_bot())
        whole = set(arena.folder.glob("unpacked/*"))

        killed = threading.Event()

        def half_an_upload():
            yield arena_pb2.SubmitBotRequest(size=2**20, data=bytes(2**19))
            killed.wait()

        bearer = [("authorization", f"Bearer {arena.tokens['ana']}")]
        call = arena.stub.SubmitBot.future(half_an_upload(), metadata=bearer)
        wait_for(lambda: any(file.stat().st_size for file in arena.folder.glob("uploads/*.part")))
        kill_and_restart()
        killed.set()
        assert call.done() and not any(arena.folder.glob("uploads/*"))

        script = "import time; open('made', 'a').write('1'); print('HALFWAY'); time.sleep(5)"
        number = arena.send("bo", built_by(script, before="assert open('made').read() == '1'"))
        wait_for(lambda: any("HALFWAY" in log.read_text() for log in arena.folder.glob(".building/*/logs/*")))
        kill_and_restart()
        assert arena.active("bo") == 1
        assert accepted(arena.outcome(number)) == 2

        tournament = arena.create("ana", "bo", matches=40)
        wait_for(lambda: arena.stored(tournament))
        stored = arena.stored(tournament)
        kill_and_restart()
        assert stored < 40
        matches = arena.finish(tournament)
        assert [(sorted(match.versions), list(match.faults)) for match in matches] == [([1, 2], [0, 0])] * 40
        assert len(set(arena.folder.glob("unpacked/*")) - whole) == 1
        assert not any(arena.folder.glob(".building/[0-9]*")) and not any(arena.folder.glob("uploads/*"))
    assert "Verified 40 matches" in brisca("verify", arena.folder).stdout


@pytest.fixture
def unprivileged():
    """A folder, and the start of a command that runs as a user who is not root, and owns that folder."""
    home = Path(tempfile.mkdtemp(prefix="brisca-test-"))
    (home / "arena").mkdir()
    prefix = []
    if os.geteuid() == 0:
        # Its own mount namespace shows Python and the checkout through any closed folder above them.
        needed = [Path(sys.base_prefix), Path(sys.prefix), Path(package.__file__).parents[2]]
        closed = {up for path in needed for up in path.resolve().parents if not up.stat().st_mode & 0o001}
        steps = []
        for number, path in enumerate(needed):
            steps += [["mkdir", home / str(number)], ["mount", "--bind", path, home / str(number)]]
        steps += [
            ["mount", "-t", "tmpfs", "-o", "mode=755", "none", up]
            for up in sorted(closed)
            if closed.isdisjoint(up.parents)
        ]
        for number, path in enumerate(needed):
            steps += [["mkdir", "-p", path], ["mount", "--bind", home / str(number), path]]
        script = " && ".join(shlex.join(map(str, step)) for step in steps)
        prefix = ["unshare", "--mount", "sh", "-c", f'umask 022 && {script} && cd / && exec "$@"', "sh"]
        prefix += [
            "setpriv",
            f"--reuid={NOBODY}",
            f"--regid={NOBODY}",
            "--clear-groups",
            "env",
            f"HOME={home}",
        ]
        for path in (home, home / "arena"):
            os.chown(path, NOBODY, NOBODY)
    yield home / "arena", prefix
    shutil.rmtree(home)


def test_bad_bots_each_fail_alone_while_two_honest_teams_play_on(unprivileged):
    folder, prefix = unprivileged
    with HostingArena(
        folder, top='every = "5s"\nmatches = 2\nfaults.bench_after = 1', submissions=LIMITS, prefix=prefix
    ) as arena:
        assert psutil.Process(arena.process.pid).uids().effective != 0
        arena.host(ana=python_bot("# ANAS-SOURCE"), bo=python_bot())
        prying = f"ARENA = {str(folder)!r}\n{PRYING}"
        refusals = [
            (python_bot(PROCESSES), "more than 40 processes"),
            (built_by(PROCESSES), "more than 40 processes"),
            (python_bot(MEMORY), "its 128 MiB of memory"),
            (built_by(MEMORY), "its 128 MiB of memory"),
            (built_by("open('big', 'wb').write(bytes(48 << 20))"), "16 MiB of disk"),
            (python_bot("open('big', 'wb').write(bytes(48 << 20))"), "Read-only file system"),
            (built_by("import time; time.sleep(30)"), "did not finish in 10 s"),
            (python_bot(prying), "FileNotFoundError"),
            (built_by(prying), "FileNotFoundError"),
        ]
        sent = [arena.send(f"bad{number}", files) for number, (files, _) in enumerate(refusals)]
        for number, (_, words) in zip(sent, refusals, strict=True):
            outcome = arena.outcome(number)
            assert words in reason(outcome)
            assert not any(secret in str(outcome) for secret in ("FOUND", "ANAS-SOURCE", arena.admin_token))

        sly = {"forker": (PROCESSES, "more than 40 processes"), "hog": (MEMORY, "its 128 MiB of memory")}
        arena.host(
            **{
                name: python_bot(f"SCRIPT = {script!r}\n{LATER}", "choose(turn)")
                for name, (script, _) in sly.items()
            }
        )
        for name, (_, words) in sly.items():
            wait_for(lambda: any(words in log.read_text() for log in folder.glob(f"logs/{name}.*")))  # noqa: B023
        before = len(arena.events("match"))
        wait_for(lambda: [one for one in arena.events("match")[before:] if {*one["sides"]} == {"ana", "bo"}])
        rows = [
            row
            for one in arena.call("ListTournaments").tournaments
            for row in arena.get(str(one.id)).standings
        ]
        honest = [row for row in rows if row.bot in ("ana", "bo")]
        assert sum(row.played for row in honest) > 8
        assert [(row.status, sum(row.faults.values())) for row in honest] == [("ok", 0)] * len(honest)
        assert {row.bot for row in rows if row.forfeits} == {*sly}


LOCKING = """
import fcntl, json, os, stat
own = open(__file__)
try:
    fcntl.flock(own, fcntl.LOCK_EX | fcntl.LOCK_NB)
    held = False
except BlockingIOError:
    held = True
print("SEEN", json.dumps({"another holds the lock": held, "pipe": os.path.exists("pipe")}))
"""


def test_a_versions_processes_cannot_signal_by_a_lock_or_a_pipe_and_its_deals_are_independent(tmp_path):
    with HostingArena(tmp_path / "arena") as arena:
        arena.host(ana=built_by("import os; os.mkfifo('pipe')", before=LOCKING), bo=python_bot())
        number = arena.create("ana", "bo", matches=40)
        assert not any(match.match_id[-1] in "ab" for match in arena.finish(number))
        # Independent deals may need only one process of the bot, but duplicate deals always need two at once.
        asked_for = arena.finish(arena.create("ana", "bo", matches=2, deals="DEALS_DUPLICATE"))
        assert sorted(match.match_id[-1] for match in asked_for) == ["a", "b"]
        printed = [log.read_text() for log in arena.folder.glob("logs/ana.*")]
        seen = [json.loads(line) for text in printed for line in re.findall(r"SEEN (.*)\n", text)]
        assert len(seen) > 1 and not any(one["another holds the lock"] for one in seen)
        assert not any(one["pipe"] for one in seen)


CALLING_HOME = """
import grpc, os
def status(method):
    with grpc.insecure_channel(os.environ["BRISCA_ADDRESS"]) as channel:
        try:
            channel.unary_unary(f"/brisca.v1.{method}")(b"", metadata=[("authorization", "Bearer " + TEAM)])
        except grpc.RpcError as error:
            return error.code().name
statuses = map(status, ("ArenaService/GetLeague", "RefereeService/Play"))
print("CALLS", *statuses, os.environ["BRISCA_TOKEN"][::-1])
"""


def test_a_hosted_bot_cannot_use_its_teams_token_nor_the_team_its_bots(tmp_path):
    with HostingArena(tmp_path / "arena") as arena:
        [token] = arena.register("ana")
        script = f"TEAM = {token!r}\n{CALLING_HOME}"
        arena.host(ana=python_bot(f"SCRIPT = {script!r}\n{LATER}", "choose(turn)"))
        arena.create("ana", "house:random", matches=10_000)
        log = arena.folder / "logs" / "ana.v1-seat0.log"
        whole_line = wait_for(lambda: log.exists() and re.search(r"CALLS (.*)\n", log.read_text()))
        *statuses, backwards = whole_line[1].split()
        assert statuses == ["UNIMPLEMENTED", "UNAUTHENTICATED"]
        impostor = Player(Endpoint(arena.address, backwards[::-1]))
        arena.players.append(impostor)
        assert "not known" in wait_for(lambda: impostor.ending)
