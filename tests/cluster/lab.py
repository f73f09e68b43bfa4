"""A Ray cluster in network namespaces with no route out, since Ray looks up outside addresses by itself.

The head and the commands share one namespace. Each worker node has another, which is joined to it by a
bridge.
"""

import contextlib
import json
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil

from tests.e2e.support import BRISCA, wait_for

_NETWORK = "10.77.0"
ADDRESS = f"{_NETWORK}.1:6379"

_RAY = str(Path(sys.executable).with_name("ray"))
_AS_ROOT = os.name == "posix" and os.getuid() == 0
_UNSHARE = ["unshare", *([] if _AS_ROOT else ["-r"]), "-n", "--pid", "--fork", "--kill-child", "--mount-proc"]
_BRIDGE = f"ip link set lo up && ip link add lab up type bridge && ip address add {_NETWORK}.1/24 dev lab"
# It runs in a worker's new namespaces. Process 1 of the lab is in the head's.
_JOIN = """
set -e
ip link set lo up
ip link add eth0 type veth peer name node{number} netns 1
nsenter -t 1 -n ip link set node{number} master lab up
ip address add {address}/24 dev eth0
ip link set eth0 up
for folder in {hidden}; do mount -t tmpfs none $folder; done
cd {folder}
exec env TMPDIR={folder} "$@"
"""


def missing():
    """Why there can be no lab here, if there cannot."""
    if not all(map(shutil.which, (_RAY, "unshare", "nsenter", "ip"))):
        return "needs the cluster extra, util-linux and iproute2"
    if subprocess.run([*_UNSHARE, "sh", "-c", _BRIDGE], capture_output=True).returncode:
        return "cannot make a network namespace"
    return None


class Lab:
    """Whatever is started in it ends with it."""

    def __enter__(self):
        # Ray's sockets need a short path.
        self.root = Path(tempfile.mkdtemp(prefix="lab-", dir="/tmp"))
        self.private, self.scratch = self.root / "private", self.root / "tmp"
        """Worker nodes see nothing in `private`, and each keeps its files in its own folder of `scratch`."""
        for folder in (self.private, self.scratch, self.root / "home"):
            folder.mkdir()
        self._environment = {
            key: value for key, value in os.environ.items() if not key.startswith("RAY_")
        } | {
            "HOME": str(self.root / "home"),
            "RAY_TMPDIR": str(self.root),
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": secrets.token_hex(32),
        }
        self._started = []
        self._holder = subprocess.Popen(
            [*_UNSHARE, "sh", "-c", f"{_BRIDGE} && echo up && cat; exit"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        assert self._holder.stdout.readline() == b"up\n"
        self._first = psutil.Process(self._holder.pid).children()[0]
        return self

    def __exit__(self, *_):
        self._holder.communicate()
        for process in self._started:
            process.communicate()
        shutil.rmtree(self.root, ignore_errors=True)

    def start(self, *words, **options):
        """The Popen is nsenter's, and `inside` gives the command's own process."""
        user = [] if _AS_ROOT else ["-U", "--preserve-credentials"]
        enter = ["nsenter", "-t", str(self._first.pid), *user, "-n", "-p", "-m", f"--wd={self.private}"]
        return subprocess.Popen([*enter, *map(str, words)], env=self._environment, text=True, **options)

    def start_brisca(self, *arguments):
        return self.start(BRISCA, *arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE)

    def brisca(self, *arguments, status=0):
        return finished(self.start_brisca(*arguments), status)

    def start_head(self):
        options = [
            "--head",
            "--port=6379",
            f"--node-ip-address={_NETWORK}.1",
            "--num-cpus=0",
            "--include-dashboard=false",
            "--disable-usage-stats",
        ]
        return self._start_node([], options)

    def start_worker(self, cpus, gpus=0):
        number = len(self._started) + 1
        address, folder = f"{_NETWORK}.{number}", self.scratch / f"node{number}"
        folder.mkdir()
        hidden = f"{self.private} {self.root}/ray /dev/shm"
        script = _JOIN.format(number=number, address=address, folder=folder, hidden=hidden)
        options = [
            f"--address={ADDRESS}",
            f"--node-ip-address={address}",
            f"--num-cpus={cpus}",
            f"--num-gpus={gpus}",
        ]
        return self._start_node(["unshare", "-m", "-n", "sh", "-c", script, "sh"], options)

    def _start_node(self, prefix, options):
        """Returns its raylet."""
        shared = ["--block", "--object-store-memory=100000000", "--min-worker-port=0", "--max-worker-port=0"]
        log = self.root / f"node-{len(self._started)}.log"
        with log.open("w") as output:
            words = [*prefix, "env", "PYTHONUNBUFFERED=1", _RAY, "start", *shared, *options]
            node = self.start(*words, stdout=output, stderr=output)
        self._started.append(node)
        wait_for(lambda: "Ray runtime started" in log.read_text() or node.poll() is not None, 150)
        assert node.poll() is None, log.read_text()
        return next(child for child in inside(node).children() if child.name() == "raylet")

    def bots(self):
        """The living processes that were started as bots, or by bots."""
        namespace, found = os.readlink(f"/proc/{self._first.pid}/ns/pid"), []
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error, OSError):
                here = os.readlink(f"/proc/{process.pid}/ns/pid") == namespace
                if here and "BRISCA_TOKEN" in process.environ():
                    found.append(process)
        return found


def inside(process):
    return wait_for(psutil.Process(process.pid).children)[0]


def finished(process, status=0):
    output, errors = process.communicate()
    assert process.returncode == status, errors
    assert "Traceback" not in errors or "failed to start" in errors, errors
    return subprocess.CompletedProcess(process.args, status, output, errors)


def events(folder, name):
    log = folder / "referee.log"
    lines = log.read_text().split("\n")[:-1] if log.exists() else []
    return [json.loads(line) for line in lines if f'"event": "{name}"' in line]
