"""Starts the referee's own modules in child processes, and carries the messages between parent and child.

Each message is a pickled value. The parent writes to the child's standard input, and the child answers on its
standard output. When the child's input ends, the child knows that its parent has gone, however that happened.
Unpickling can run any code, so these pipes must never lead to a bot.
"""

import contextlib
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import IO, Any


def module_command(module: str) -> tuple[str, ...]:
    """Return the command that runs a module with this Python.

    The flag -P keeps the current folder off the import path, where a bot's file could replace a module.
    """
    return sys.executable, "-P", "-m", module


class Child:
    """The parent's handle on a child process that runs one of the referee's modules.

    The child has a process group of its own, so that Ctrl-C reaches it only through its parent.
    """

    def __init__(self, module: str, *, errors: IO[bytes] | None = None, own_session: bool = False) -> None:
        """Start the child. It shares this process's standard error, unless `errors` is a file to write to.

        Linux shares the CPU between sessions first, and compares niceness only within a session. With
        `own_session`, the child therefore gets a share of the CPU of its own.
        """
        self.process = subprocess.Popen(
            module_command(module),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            start_new_session=own_session,
            process_group=None if own_session else 0,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        assert self.process.stdin and self.process.stdout
        self.pipes = Pipes(self.process.stdout, self.process.stdin)

    def end(self, patience: float = 0) -> None:
        """Close the child's input, and kill the child if it has not exited after `patience` seconds."""
        self.pipes.stop_sending()
        self.wait_or_kill(patience)

    def wait_or_kill(self, patience: float) -> None:
        """Wait up to `patience` seconds for the child to exit, and then kill it."""
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(patience)
        self.process.kill()
        self.process.wait()


class Pipes:
    """The two pipes between a parent and its child, as one of the two processes sees them."""

    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self._incoming = incoming
        self._outgoing = outgoing

    def send(self, message: object) -> None:
        """Send a message to the other process.

        The message is dropped if that process has gone, which the caller learns when it next receives.
        """
        with contextlib.suppress(OSError, ValueError):
            self._outgoing.write(pickle.dumps(message))
            self._outgoing.flush()

    def stop_sending(self) -> None:
        with contextlib.suppress(OSError):
            self._outgoing.close()

    def receive(self) -> Any:
        """Wait for the other process's next message. Return an EOFError if there will be no more."""
        try:
            return pickle.load(self._incoming)
        except (EOFError, OSError, pickle.UnpicklingError):
            return EOFError()

    def receive_in_thread(self, take: Callable[[Any], object]) -> None:
        """Start a thread that passes each further message to `take`, and finally passes it an EOFError."""

        def read() -> None:
            # A RuntimeError means that `take` hands the messages to an event loop which has closed.
            with self._incoming, contextlib.suppress(RuntimeError):
                while not isinstance(message := self.receive(), EOFError):
                    take(message)
                take(message)

        threading.Thread(target=read, name="messages", daemon=True).start()


def pipes_to_parent() -> Pipes:
    """Return this child process's pipes to its parent. Call this once, when the child starts.

    From then on, whatever the child prints goes to standard error, so that it cannot get into the messages.
    """
    pipes = Pipes(open(os.dup(0), "rb"), open(os.dup(1), "wb"))  # noqa: SIM115
    os.dup2(2, 1)
    return pipes
