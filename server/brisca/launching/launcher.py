"""Builds bots and starts their processes."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Self
from weakref import WeakValueDictionary

from brisca.config.spec import BotSpec
from brisca.errors import BriscaError
from brisca.filenames import log_name
from brisca.launching import archive, command
from brisca.launching.build import InPlaceBuild, steps_of
from brisca.launching.command import Command
from brisca.launching.confined_build import ConfinedBuild, built_folder
from brisca.launching.cures import cure_for
from brisca.launching.failure import StartFailure
from brisca.launching.guardian import Guardian
from brisca.launching.output import LogFile
from brisca.launching.process import BotProcess
from brisca.launching.sandbox import Sandbox


class Launcher:
    """Builds bots and starts their processes, in the sandbox if it is given one.

    No process that it starts outlives the launcher's `async with` block, or the referee's own process.
    """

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

    async def build(self, spec: BotSpec, *, into: Path | None = None) -> None:
        """Build the bot, if it needs a build that has not been done yet.

        Bots that share a folder are built one at a time. A sandboxed build puts its result in the folder
        `into`, or by default in the folder where the `start` method looks for it.
        """
        if spec.problem:
            raise StartFailure(spec.problem)
        log = self._log(spec, "build")
        async with self._folder_locks[spec.dir]:
            if self._sandbox:
                if steps_of(spec):
                    home = into or built_folder(spec, self._sandbox)
                    await ConfinedBuild(spec, self._launch, log, self._sandbox, home).run()
            elif (recipe := (spec.dir, spec.build, frozenset(spec.env.items()))) not in self._built:
                if steps_of(spec):
                    await InPlaceBuild(spec, self._launch, log).run()
                await asyncio.to_thread(archive.seal, spec)
                self._built.add(recipe)

    async def start(
        self, spec: BotSpec, *, address: str, token: str, label: str, terminal: bool = False
    ) -> BotProcess:
        """Start one process of the bot, which will connect to `address` with `token`, and return the process.

        `label` is part of the log file's name. With `terminal`, the process uses the referee's standard input
        and standard error, and has no log.
        """
        if spec.problem:
            raise StartFailure(spec.problem)
        if spec.hosted and not self._sandbox:
            raise BriscaError(f"{spec.name} was submitted to an arena, and runs only in the sandbox")
        contact = {"BRISCA_ADDRESS": address, "BRISCA_TOKEN": token, "BRISCA_LAUNCHED": "1"}
        log = None if terminal else self._log(spec, label)
        if self._sandbox and steps_of(spec):
            spec = spec.moved_to(built_folder(spec, self._sandbox))
        spec = replace(spec, env=spec.env | spec.play_env)
        process = await self._launch(partial(self._play_command, spec, contact), log, token)
        process.cure_for = partial(cure_for, spec, sandboxed=bool(self._sandbox))
        return process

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
        path = self._logs / log_name(spec.name, label)
        return self._log_files.setdefault(path, LogFile(path))
