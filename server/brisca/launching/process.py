"""Runs one child process, which is a bot or a step of a build, and reports its output and how it ended."""

import asyncio
import contextlib
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from functools import partial

from brisca.cpu_time import CoreWait
from brisca.hints import with_cure
from brisca.launching import machine
from brisca.launching.affinity import Affinity
from brisca.launching.command import Command
from brisca.launching.failure import StartFailure
from brisca.launching.guardian import Guardian, kill_group
from brisca.launching.last_words import fatal_error, without_caught_errors
from brisca.launching.output import LogFile, Output
from brisca.launching.pausing import Pauser

_SIGKILL = 9

_SEARCHED_LINES, _QUOTED_LINES = 200, 10


class BotProcess:
    """One child process that the launcher started, which is a bot or a step of a build.

    A dedicated thread starts the process and waits for it, so that the event loop never blocks.
    """

    def __init__(self, guardian: Guardian, log: LogFile | None, secret: str = "") -> None:
        self.pid = 0
        self.log_name = f"{log.path.parent.name}/{log.path.name}" if log else ""
        """The path of the process's log file, relative to the tournament's folder.

        It is empty if the process prints to the terminal and so has no log.
        """
        self._loop = asyncio.get_running_loop()
        self.exited: asyncio.Future[str] = self._loop.create_future()
        """A future that gives how the process ended, such as "exited with status 3".

        By the time that the future is done, the process group has been killed and the log has been written.
        """
        self.succeeded = False
        self.signal = 0
        """The number of the signal that ended the process, or 0 if no signal did."""
        self.signalled_inside = False
        """Whether the fatal signal hit a process inside the sandbox, where the bot itself could have sent it.
        """
        self.exceeded_limit = False
        """Whether the referee killed the process for exceeding one of the sandbox's limits."""
        self.cure_for: Callable[[str], str] = lambda last_words: ""
        self.pauser: Pauser | None = None
        """The object that pauses a sandboxed process. It is None before the start, and outside the sandbox.
        """
        self._guardian = guardian
        self._log = log
        self._secret = secret
        self._output: Output | None = None
        self._affinity: Affinity | None = None
        self._shortage: machine.Shortage | None = None
        self._lock = threading.Lock()
        self._doomed = False
        self._reaped = False
        # This event is separate from `exited`, because a caller's timeout may cancel that future.
        self._over = asyncio.Event()

    async def launch(self, prepare: Callable[[], Command], on_exit: Callable[[], object]) -> None:
        started: asyncio.Future[None] = self._loop.create_future()
        self._on_exit = on_exit
        try:
            threading.Thread(target=self._live, args=(prepare, started), name="bot", daemon=True).start()
        except RuntimeError as error:
            self._end("could not be started")
            raise _failure(error) from None
        try:
            await started
        except asyncio.CancelledError:
            self.kill()
            raise

    def tail(self, lines: int = 20) -> str:
        """Return the last lines that the process has printed, timestamped and safe to show in a terminal."""
        return self._output.tail(lines) if self._output else ""

    def recent_output(self) -> str:
        return self._output.recent() if self._output else ""

    def with_output(self, what: str, lines: int = 20) -> str:
        """Describe a failure: the text `what`, the log's name, the last lines of output, and any hint."""
        tail = self.tail(lines)
        text = what + (f" (see {self.log_name})" if self.log_name else "") + (f":\n{tail}" if tail else "")
        return with_cure(text, self.cure_for(f"{tail}\n{what}"))

    def crash_report(self, ending: str) -> str:
        """Return an error message about a bot's process that died during play.

        The message begins with `ending`, such as "exited with status 3". It goes on with the log's name, the
        fatal error, the last lines of output and any known hint on how to fix the failure.
        """
        own_lines = without_caught_errors(self.tail(_SEARCHED_LINES)).splitlines()[-_QUOTED_LINES:]
        tail = "\n".join(own_lines)
        text = ending + (f" (see {self.log_name})" if self.log_name else "")
        if tail:
            text += f": {fatal_error(tail)}".rstrip() + f"\n{tail}"
        return with_cure(text, self.cure_for(f"{tail}\n{ending}"))

    def core_wait(self, cores: int) -> CoreWait:
        """Return an object that measures how long this process has had to wait for a free CPU core.

        If the process is restricted to cores that turn out to be busy, that object may move it to other
        cores.
        """
        move = partial(self._affinity.move, self.pid) if self._affinity else None
        return CoreWait(self.pid, min(cores, machine.cores()), move)

    def check_machine(self) -> None:
        """Raise Shortage if a lack of memory or another resource on this machine may have made the process
        fail.
        """
        if self._shortage:
            raise self._shortage
        machine.check()

    def kill(self) -> None:
        with self._lock:
            self._doomed = True
            if self.pid and not self._reaped:
                kill_group(self.pid)

    async def stop(self, grace: float) -> None:
        """Give the process `grace` seconds to exit by itself, then kill it, and wait until it has ended."""
        try:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._over.wait(), grace)
        finally:
            self.kill()
        await self._over.wait()

    def _live(self, prepare: Callable[[], Command], started: asyncio.Future[None]) -> None:
        ending = "could not be started"
        try:
            with contextlib.ExitStack() as afterwards:
                if not self._log:
                    afterwards.enter_context(_terminal_restored())
                command = prepare()
                if command.watch:
                    afterwards.callback(command.watch.close)
                self._affinity = command.affinity
                child = self._spawn(command)
                self.pauser = Pauser(child.pid, command.affinity.size) if command.affinity else None
                self._post(_settle, started, None)
                ending = self._wait(child, command)
        except (OSError, ValueError, RuntimeError) as error:
            self._post(_settle, started, _failure(error))
        except Exception as error:
            self._post(_settle, started, error)
        finally:
            if self._output and self._log:
                self._output.finish()
                self._log.note(ending)
            self._post(self._end, ending)

    def _spawn(self, command: Command) -> subprocess.Popen[bytes]:
        with contextlib.ExitStack() as handed_over:
            for descriptor in command.pass_fds:
                handed_over.callback(os.close, descriptor)
            # A process that uses the terminal prints to standard error, so that the output of `--json` stays
            # valid.
            stdin, output = None, 2
            if self._log:
                self._log.note("starting")
                stdin = subprocess.DEVNULL
                reading, output = os.pipe()
                handed_over.callback(os.close, output)
                self._output = Output(reading, self._log, self._secret)
            if command.affinity:
                handed_over.enter_context(command.affinity.inherited())
            child = self._guardian.spawn(
                command.words,
                cwd=command.cwd,
                env=command.env,
                stdin=stdin,
                output=output,
                pass_fds=command.pass_fds,
            )
        with self._lock:
            self.pid = child.pid
            if self._doomed:
                kill_group(child.pid)
        return child

    def _wait(self, child: subprocess.Popen[bytes], command: Command) -> str:
        verdict = None
        memory_kills = machine.memory_kills()
        if command.watch:
            try:
                verdict = command.watch.wait(self._look)
            except OSError as error:
                self._shortage = machine.shortage_behind(error)
                verdict = f"was killed because its limits could not be watched ({error})"
        if verdict:
            self.kill()
        status, peak_memory = _reap(child)
        with self._lock:
            if sys.platform != "win32":
                kill_group(child.pid)
            self._reaped = True
        self._guardian.release(child.pid)
        self.succeeded = status == 0
        if command.watch and 128 < status < 160:  # Bubblewrap reports a signal as a shell does.
            status, self.signalled_inside = 128 - status, True
        self.signal, self.exceeded_limit = max(-status, 0), bool(verdict)
        # When memory runs out, Linux kills the largest process. The bot is to blame only if it held at least
        # half of the memory.
        killed = status == -_SIGKILL and not self._doomed and machine.claim_memory_kill(memory_kills)
        if killed and peak_memory < machine.memory().total / 2:
            self._shortage = machine.Shortage(f"memory, and killed the process of {self.log_name or 'a bot'}")
        return verdict or _ending(status)

    def _look(self) -> str | None:
        if self._affinity:
            self._affinity.enforce(self.pid)
        return self.pauser.look() if self.pauser else None

    def _post(self, callback: Callable[..., object], *arguments: object) -> None:
        with contextlib.suppress(RuntimeError):  # The loop has closed, and nobody is waiting.
            self._loop.call_soon_threadsafe(callback, *arguments)

    def _end(self, ending: str) -> None:
        self._on_exit()
        self._over.set()
        if not self.exited.done():
            self.exited.set_result(ending)


def _failure(error: Exception) -> Exception:
    return machine.shortage_behind(error) or StartFailure(f"could not be started: {error}")


def _reap(child: subprocess.Popen[bytes]) -> tuple[int, int]:
    """Wait for the child to exit, and return its exit status and its peak memory in bytes.

    The peak memory is known only on Linux, and is 0 elsewhere.
    """
    if sys.platform != "linux":
        return child.wait(), 0
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    return child.returncode, 1024 * usage.ru_maxrss


def _settle(future: asyncio.Future[None], error: Exception | None) -> None:
    if future.done():
        return
    if error:
        future.set_exception(error)
    else:
        future.set_result(None)


def _ending(status: int) -> str:
    if status >= 0:
        return f"exited with status {status}"
    try:
        return f"was killed by {signal.Signals(-status).name}"
    except ValueError:
        return f"was killed by signal {-status}"


@contextlib.contextmanager
def _terminal_restored() -> Iterator[None]:
    """Restore the terminal's settings when the block ends.

    This is needed because a debugger that is killed at its prompt leaves the terminal without echo.
    """
    if sys.platform == "win32" or not os.isatty(0):
        yield
        return
    import termios

    settings = termios.tcgetattr(0)
    try:
        yield
    finally:
        with contextlib.suppress(termios.error):
            if termios.tcgetattr(0) != settings:
                termios.tcsetattr(0, termios.TCSANOW, settings)
