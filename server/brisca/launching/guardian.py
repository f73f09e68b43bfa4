"""A process that kills the bots when the referee dies, however it dies.

It reads `+GROUP` and `-GROUP` lines from a pipe, and kills the groups that are left when the pipe closes.
This file is also that process's script, so it imports only the standard library.
"""

import contextlib
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence

# This shell script makes the child report its own process group to the guardian. The child's standard error
# is the guardian's pipe until it has done so. The child holds the pipe open from the moment it exists, so the
# guardian cannot miss it, whenever the referee dies.
_ENROL = 'echo "+$$" >&2 && exec 2>&1 && exec "$@"'


class Guardian:
    """Starts process groups that are killed when this process ends. Threads may share one Guardian."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._groups: set[int] = set()
        self._process: subprocess.Popen[bytes] | None = None
        self._pipe = -1

    def spawn(
        self,
        words: Sequence[str],
        *,
        cwd: str | None,
        env: Mapping[str, str],
        stdin: int | None,
        output: int,
        pass_fds: Sequence[int] = (),
    ) -> subprocess.Popen[bytes]:
        with self._lock:
            self._ensure_running()
            windows = sys.platform == "win32"
            child = subprocess.Popen(
                words if windows else ["/bin/sh", "-c", _ENROL, "brisca", *words],
                cwd=cwd,
                env=env,
                stdin=stdin,
                stdout=output,
                stderr=output if windows else self._pipe,
                pass_fds=pass_fds,
                start_new_session=True,
                creationflags=_OWN_GROUP,
            )
            self._groups.add(child.pid)
            if windows:
                self._tell(f"+{child.pid}")
            return child

    def release(self, group: int) -> None:
        """Remove a process group that has ended from the list of groups to kill when the referee dies.

        The system will reuse the group's id, so leaving it on the list could kill an unrelated process.
        """
        with self._lock:
            self._groups.discard(group)
            self._tell(f"-{group}")

    def close(self) -> None:
        with self._lock:
            self._dismiss()

    def _dismiss(self) -> None:
        if self._process:
            os.close(self._pipe)
            self._process.wait()
            self._process = None

    def _ensure_running(self) -> None:
        if self._tell(""):
            return
        reading, writing = os.pipe()
        try:
            process = subprocess.Popen(
                [sys.executable, "-I", "-S", __file__],
                stdin=reading,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
                creationflags=_OWN_GROUP,
            )
        except OSError:
            os.close(writing)
            raise
        finally:
            os.close(reading)
        self._dismiss()
        self._process, self._pipe = process, writing
        for group in self._groups:
            self._tell(f"+{group}")

    def _tell(self, line: str) -> bool:
        """Send a line to the helper process that kills the bots when the referee dies.

        Return whether the helper was alive to receive the line. If it was not, the next call to `spawn`
        starts a new helper.
        """
        if self._process:
            with contextlib.suppress(OSError):
                os.write(self._pipe, f"{line}\n".encode())
                return True
        return False


if sys.platform == "win32":
    _OWN_GROUP = subprocess.CREATE_NEW_PROCESS_GROUP

    def kill_group(group: int) -> None:
        quiet = subprocess.DEVNULL
        subprocess.Popen(["taskkill", "/F", "/T", "/PID", str(group)], stdout=quiet, stderr=quiet)

else:
    _OWN_GROUP = 0

    def kill_group(group: int) -> None:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(group, signal.SIGKILL)


def _guard() -> None:
    # A service manager sends these signals to every process at once, and the guardian must outlive the
    # others.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    # A Ray worker kills its children when it exits, so the guarding is done by a grandchild. The child only
    # waits for the grandchild.
    if sys.platform != "win32" and (grandchild := os.fork()):
        os.close(0)
        os.waitpid(grandchild, 0)
        return
    groups: set[int] = set()
    for line in sys.stdin.buffer:
        sign, digits = line[:1], line[1:].strip()
        if sign == b"+" and digits.isdigit():
            groups.add(int(digits))
        elif sign == b"-" and digits.isdigit():
            groups.discard(int(digits))
    for group in groups:
        kill_group(group)


if __name__ == "__main__":
    _guard()
