"""Kills a Ray worker process that has been stopped, so that its task is lost and can be run again.

Ray notices a process that dies and a node that goes silent, but waits for good for a stopped process.
"""

import contextlib
import subprocess
import sys
import threading
from collections.abc import Iterator

from brisca.scheduler.workers.base import HEARTBEAT_SECONDS, SILENCE_SECONDS

# The program counts one-second waits and does not read a clock, so that a pause of the whole machine is not
# taken for silence.
_PROGRAM = """
import os, select, signal, sys
parent, silence = os.getppid(), 0
while silence < float(sys.argv[1]):
    if not select.select([0], [], [], 1)[0]:
        silence += 1
    elif os.read(0, 4096):
        silence = 0
    else:
        sys.exit()
if os.getppid() == parent:
    os.kill(parent, signal.SIGKILL)
"""


@contextlib.contextmanager
def watchdog() -> Iterator[None]:
    """During the block, another process listens for this one's heartbeat, and kills it if that stops."""
    if sys.platform == "win32":
        yield
        return
    over = threading.Event()
    words = [sys.executable, "-I", "-S", "-c", _PROGRAM, str(SILENCE_SECONDS)]
    with subprocess.Popen(words, stdin=subprocess.PIPE, bufsize=0) as dog:

        def beat() -> None:
            with contextlib.suppress(OSError, ValueError):
                while dog.stdin and not over.wait(HEARTBEAT_SECONDS):
                    dog.stdin.write(b".")

        threading.Thread(target=beat, name="heartbeat", daemon=True).start()
        try:
            yield
        finally:
            over.set()
            dog.kill()
