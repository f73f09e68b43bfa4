"""Runs a bot that is a separate program, which reads one line on standard input per turn and prints one line
in reply.
"""

import contextlib
import io
import math
import os
import select
import signal
import subprocess
import sys
import time
from collections.abc import Sequence

from brisca.cpu_time import threads_of
from brisca.errors import BriscaError, UsageError
from brisca.hints import TIME_IS_SHORT
from brisca_bot.countdown import Countdown
from brisca_bot.log import say

_PAGE = 4096
_LONGEST_LINE = 16 * 2**20
_READ_BYTES = 2**16
_LONG_WAIT = 5.0
_STARTING_STEP = 0.005
_GOODBYE = 1.0
_MARGIN = 0.25
LOG_ELSEWHERE = "standard output is for answers alone, so print anything else to standard error"
_FLUSH = "end each answer with a newline, and flush standard output"


class Misbehaved(Exception):
    """The program printed too much, too little or the wrong thing, so none of its later answers can be
    trusted.
    """


class Exited(BriscaError):
    """The program ended while the referee still needed it."""

    def __init__(self, status: int) -> None:
        how = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
        super().__init__(f"the program {how} before the referee had finished with it")
        self.exit_status = 128 - status if status < 0 else status


class Program:
    """A running stdio program, which can be asked for one answer at a time.

    Answers carry no id, so a stray `1` could pass for the answer to the next line, and shift all later
    answers. To rule that out, each line's first byte is sent alone. Once the program has read that byte it
    has finished with the line before, and it cannot have answered this one, so any output by then is stray.

    Linux can report that moment, since a pipe of one page is writable only when empty. Elsewhere, stray
    output is caught if it has arrived by the time that the next line is due.
    """

    def __init__(self, command: Sequence[str]) -> None:
        reading, writing = os.pipe()
        self._its_input, feed = io.FileIO(reading), io.FileIO(writing, "w")
        try:
            # The program stays in the bridge's process group, so that killing that group ends the program
            # too.
            self._process = subprocess.Popen(command, stdin=reading, stdout=subprocess.PIPE, bufsize=0)
        except OSError as error:
            self._its_input.close()
            feed.close()
            raise UsageError(f"cannot start {command[0]}: {error.strerror}") from None
        # If this end stayed open, a write to a program that has exited would wait for ever on Windows.
        if sys.platform == "win32":
            self._its_input.close()
        assert self._process.stdout
        self._pipes = feed, self._process.stdout
        self._in, self._out = (pipe.fileno() for pipe in self._pipes)
        self._begun = False
        self._answered = False
        self._longest_wait = math.inf
        if sys.platform == "linux":
            import fcntl

            with contextlib.suppress(OSError):
                fcntl.fcntl(self._in, fcntl.F_SETPIPE_SZ, _PAGE)

    def wait_until_reading(self) -> None:
        """Wait until the bot's program has begun to read its input, so that its start-up time is not counted
        as thinking time.
        """
        self._begin_line()
        remark_at = time.monotonic() + _LONG_WAIT
        while not self._has_read_all() and not _ready(self._out, None, _STARTING_STEP)[0]:
            self._require_running()
            if time.monotonic() > remark_at:
                say("waiting for the program to start reading its standard input")
                remark_at = math.inf
        if _ready(self._out, None, 0)[0]:
            # The program printed something before any turn. If it is exiting, that is a failure to start.
            # Otherwise the first turn reports what it printed.
            with contextlib.suppress(subprocess.TimeoutExpired):
                raise Exited(self._process.wait(_GOODBYE))

    def ask(self, line: bytes, seconds: float) -> bytes:
        """Send the bot's program one line of JSON, which must begin with `{`, and return the line that it
        prints in reply.

        Raise Misbehaved if its output is wrong, or Exited if it ends.

        `seconds` is the referee's time limit for the move. Shortly before it runs out, this method prints
        what it is still waiting for, so that the referee can quote that in its report of the timeout. The
        method gives up only after the limit has passed, so that only the referee decides whether a move was
        late.
        """
        margin = min(seconds / 10, _MARGIN)
        countdown, self._longest_wait = self._countdown(seconds - margin), seconds + margin + _MARGIN
        if not self._begun:
            # Stray output that comes at this very moment is caught by the next wait.
            self._wait_to_write(countdown, look_twice=False)
            self._begin_line()
        for start in range(1, len(line), _PAGE):
            self._wait_to_write(countdown)
            self._write(line[start : start + _PAGE])
        self._begun = False
        if seconds == math.inf and not self._wait(self._countdown(_LONG_WAIT))[0]:
            say(f"still waiting for the program's answer: {_FLUSH}")
        pieces, size = [b""], 0
        while b"\n" not in pieces[-1]:
            if size > _LONGEST_LINE:
                raise Misbehaved(f"the program printed an endless line, {quote(pieces[1])}: {LOG_ELSEWHERE}")
            while not self._wait(countdown)[0]:
                self._warn_or_give_up(countdown, _unfinished(b"".join(pieces)))
            pieces.append(self._read())
            size += len(pieces[-1])
        output = b"".join(pieces)
        answer, _, rest = output.partition(b"\n")
        if rest:
            raise Misbehaved(f"the program printed more than one line, {quote(output)}: {LOG_ELSEWHERE}")
        self._answered = True
        return answer

    def finish(self) -> None:
        """Close the program's input, give it a moment to save its work, and then kill it."""
        try:
            if not self._begun:
                self._pipes[0].close()
                with contextlib.suppress(subprocess.TimeoutExpired):
                    self._process.wait(_GOODBYE)
        finally:
            self.kill()

    def kill(self) -> None:
        if self._process.poll() is None:
            # The program's children are killed too, because the one that hangs is often the child of a shell
            # script.
            tree = {pid for pid, _ in threads_of(self._process.pid)}
            self._process.kill()
            for pid in tree:
                if sys.platform == "linux":
                    with contextlib.suppress(OSError):
                        os.kill(pid, signal.SIGKILL)
            self._process.wait()
        for pipe in (*self._pipes, self._its_input):
            pipe.close()

    def _has_read_all(self) -> bool:
        if sys.platform == "win32":
            with contextlib.suppress(OSError):
                os.fsync(self._in)  # FlushFileBuffers, which on a pipe waits until it has been emptied.
            return True
        import fcntl
        import termios

        return not any(fcntl.ioctl(self._its_input, termios.FIONREAD, bytes(4)))

    def _require_running(self) -> None:
        # The pipes cannot show the exit, because the program's children may hold them.
        if self._process.poll() is not None:
            raise Exited(self._process.returncode)

    def _begin_line(self) -> None:
        self._write(b"{")
        self._begun = True

    def _countdown(self, seconds: float) -> Countdown:
        return Countdown(seconds, self._process.pid)

    def _wait_to_write(self, countdown: Countdown, *, look_twice: bool = True) -> None:
        while not any(ready := self._wait(countdown, writing=True)):
            self._warn_or_give_up(countdown, "the program did not read its turn from standard input")
        readable = ready[0]
        # select checks one pipe after the other, and the program may have printed in between, so look again.
        if readable or (look_twice and _ready(self._out, None, 0)[0]):
            when = "after its last answer" if self._answered else "before it had read a turn"
            raise Misbehaved(f"the program printed {quote(self._read())} {when}: {LOG_ELSEWHERE}")

    def _warn_or_give_up(self, countdown: Countdown, problem: str) -> None:
        if countdown.seconds == self._longest_wait:
            raise Misbehaved(problem)
        say(f"{TIME_IS_SHORT}{problem}")
        countdown.seconds = self._longest_wait

    def _wait(self, countdown: Countdown, writing: bool = False) -> tuple[bool, bool]:
        while True:
            step = countdown.step()
            ready = _ready(self._out, self._in if writing else None, step)
            if any(ready) or not step:
                return ready
            self._require_running()

    def _read(self) -> bytes:
        if output := os.read(self._out, _READ_BYTES):
            return output
        try:
            raise Exited(self._process.wait(_GOODBYE))
        except subprocess.TimeoutExpired:
            raise Misbehaved("the program closed its standard output") from None

    def _write(self, data: bytes) -> None:
        # If the program has exited, the next read will show that, along with whatever it printed last.
        with contextlib.suppress(OSError):
            os.write(self._in, data)


def quote(output: bytes) -> str:
    r"""Quote a stdio program's output for an error message, keeping only its first 120 characters.

    >>> print(quote(b"hello\n"))
    'hello'
    """
    text = output.decode(errors="replace").removesuffix("\n")
    return repr(text[:120]) + ("..." if len(text) > 120 else "")


def _unfinished(output: bytes) -> str:
    if b"\r" in output:
        return f"the program ended {quote(output)} with a carriage return alone: {_FLUSH}"
    if output:
        return f"the program wrote {quote(output)}, but never finished the line: {_FLUSH}"
    return f"the program printed nothing. If it was not still thinking: {_FLUSH}"


def _ready(out: int, into: int | None, seconds: float) -> tuple[bool, bool]:
    """Whether `out` can be read and `into` written, after waiting at most that long for either."""
    if sys.platform == "win32":
        import _winapi
        import msvcrt

        deadline = time.monotonic() + seconds
        while True:
            try:
                readable = bool(_winapi.PeekNamedPipe(msvcrt.get_osfhandle(out))[0])
            except OSError:
                readable = True
            if readable or into is not None or time.monotonic() >= deadline:
                return readable, into is not None
            time.sleep(0.001)
    readers, writers, _ = select.select([out], [] if into is None else [into], [], seconds)
    return bool(readers), bool(writers)
