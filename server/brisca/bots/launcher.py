"""Builds bots and starts their processes."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Self
from weakref import WeakValueDictionary

from brisca.bots import archive, command, python_env
from brisca.bots.command import Command
from brisca.bots.cures import cure_for
from brisca.bots.failure import StartFailure
from brisca.bots.guardian import Guardian
from brisca.bots.output import LogFile
from brisca.bots.process import BotProcess
from brisca.bots.sandbox import Sandbox
from brisca.config.spec import BotSpec
from brisca.errors import BriscaError
from brisca.filenames import safe_file_name
from brisca.text import duration

BUILD_SECONDS = 15 * 60


class Launcher:
    """Nothing that it starts outlives its `async with` block, or this process."""

    def __init__(self, logs: Path, *, sandbox: Sandbox | None = None) -> None:
        self._logs = logs
        self._sandbox = sandbox
        self._guardian = Guardian()
        self._log_files: WeakValueDictionary[Path, LogFile] = WeakValueDictionary()
        self._running: set[BotProcess] = set()
        self._folder_locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._built: set[object] = set()
        self._closed = False

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self._closed = True
        running = list(self._running)
        for process in running:
            process.kill()
        try:
            for process in running:
                await process.stop(0)
        finally:
            self._guardian.close()

    async def build(self, spec: BotSpec) -> None:
        """Make the bot ready to start. Bots that share a folder take turns, and a build is not repeated."""
        if spec.problem:
            raise StartFailure(spec.problem)
        if spec.hosted_version:
            return
        steps = [("installing requirements.txt", python_env.COMMAND)] if command.has_own_python(spec) else []
        async with self._folder_locks[spec.dir]:
            steps += [("the build", spec.build)] if spec.build and not archive.is_built(spec) else []
            for title, words in steps:
                if (step := (spec.dir, words, frozenset(spec.env.items()))) not in self._built:
                    await self._run_step(spec, title, words)
                    self._built.add(step)
            if spec.archive:
                await asyncio.to_thread(archive.seal, spec)

    async def start(
        self, spec: BotSpec, *, address: str, token: str, label: str, terminal: bool = False
    ) -> BotProcess:
        """Start one process. With `terminal` it has the referee's input and standard error, and no log."""
        if spec.problem:
            raise StartFailure(spec.problem)
        if spec.hosted_version and not self._sandbox:
            raise BriscaError(f"{spec.name} was submitted to an arena, and runs only in the sandbox")
        contact = {"BRISCA_ADDRESS": address, "BRISCA_TOKEN": token, "BRISCA_LAUNCHED": "1"}
        log = None if terminal else self._log(spec, label)
        spec = replace(spec, env=spec.env | spec.play_env)
        process = await self._launch(partial(self._play_command, spec, contact), log, token)
        process.cure_for = partial(cure_for, spec, sandboxed=bool(self._sandbox))
        return process

    async def _run_step(self, spec: BotSpec, title: str, words: Sequence[str]) -> None:
        try:
            process = await self._launch(partial(self._build_command, spec, words), self._log(spec, "build"))
        except StartFailure as failure:
            raise StartFailure(f"{title} failed: {failure}") from None
        try:
            in_time, _ = await asyncio.wait([process.exited], timeout=self._step_seconds())
        finally:
            process.kill()
        ending = await process.exited
        if not process.succeeded:
            process.check_machine()
            reason = ending if in_time else f"did not finish in {duration(BUILD_SECONDS)}"
            raise StartFailure(process.with_output(f"{title} {reason}"))

    def _step_seconds(self) -> float | None:
        return BUILD_SECONDS

    def _build_command(self, spec: BotSpec, words: Sequence[str]) -> Command:
        env = command.environment(spec, command.inherited())
        words = command.located(words, spec, env)
        if self._sandbox:
            return self._sandbox.building(spec, words)
        return Command(command.past_the_shell(words, spec), spec.dir or None, env | spec.env)

    def _play_command(self, spec: BotSpec, contact: Mapping[str, str]) -> Command:
        env = command.environment(spec, command.inherited())
        words = command.located(command.program(spec), spec, env)
        if spec.stdio:
            words = command.bridged(words)
        if self._sandbox:
            return self._sandbox.playing(spec, words, contact)
        return Command(command.past_the_shell(words, spec), spec.dir or None, {**env, **spec.env, **contact})

    async def _launch(
        self, prepare: Callable[[], Command], log: LogFile | None, secret: str = ""
    ) -> BotProcess:
        if self._closed:
            raise StartFailure("could not be started: the referee is stopping")
        process = BotProcess(self._guardian, log, secret)
        self._running.add(process)
        await process.launch(prepare, on_exit=partial(self._running.discard, process))
        return process

    def _log(self, spec: BotSpec, label: str) -> LogFile:
        path = self._logs / f"{safe_file_name(spec.name)}.{safe_file_name(label)}.log"
        return self._log_files.setdefault(path, LogFile(path))
