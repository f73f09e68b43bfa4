"""Runs the steps of a bot's build, and retries if this machine or a package registry such as PyPI fails."""

import asyncio
import os
import signal
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from brisca.config.spec import BotSpec
from brisca.hints import with_cure
from brisca.launching import archive, command, machine, python_env
from brisca.launching.build_limits import BUILD_SECONDS
from brisca.launching.build_trouble import (
    PIP_FOUND_NOTHING,
    BuildTrouble,
    mentions_full_disk,
    registry_failure,
)
from brisca.launching.command import Command
from brisca.launching.cures import MISSING_PACKAGE
from brisca.launching.failure import MachineTrouble, StartFailure
from brisca.launching.output import LogFile
from brisca.launching.process import BotProcess
from brisca.launching.registries import machine_registries
from brisca.text import duration

PAUSES = (2.0, 10.0)
"""The seconds to wait before the second attempt at a build, and before the third."""
STOPPING_SIGNALS = (9, signal.SIGTERM)
"""The signals SIGKILL (9) and SIGTERM, which suggest that a process was stopped from outside.

An administrator or an out-of-memory killer sends these signals. A compiler that fails does not end with them.
"""

Launch = Callable[[Callable[[], Command], LogFile], Awaitable[BotProcess]]


class BuildStep(NamedTuple):
    """One command of a bot's build, with a title for error messages, such as "the build"."""

    title: str
    words: Sequence[str]


def steps_of(spec: BotSpec) -> list[BuildStep]:
    """Return the commands that install the bot's Python requirements and build it, where it needs them.

    The list is empty for a bot that was uploaded to an arena (a contest server), because the arena has
    already prepared it.
    """
    steps: list[BuildStep] = []
    if spec.hosted:
        return steps
    if command.has_own_python(spec):
        steps.append(BuildStep("installing requirements.txt", python_env.command(with_pip=bool(spec.build))))
    if spec.build and not archive.is_built(spec):
        steps.append(BuildStep("the build", spec.build))
    return steps


class Build(ABC):
    """The build of one bot. A subclass says where its steps run."""

    def __init__(self, spec: BotSpec, launch: Launch, log: LogFile, registries: Collection[str]) -> None:
        self._spec = spec
        self._launch = launch
        self._log = log
        self._registries = registries
        self._attempts_left = len(PAUSES) + 1
        self._last_output = ""
        """The last part of the output of the most recent step."""

    async def run(self) -> None:
        """Build the bot, trying up to three times if the machine or a package registry fails.

        Raises StartFailure if the bot is at fault, and MachineTrouble if every attempt failed for an outside
        reason.
        """
        pauses = iter(PAUSES)
        while True:
            self._attempts_left -= 1
            try:
                return await self._attempt_and_explain()
            except (MachineTrouble, OSError) as error:
                cause = _described(error)
            if not self._attempts_left:
                raise BuildTrouble(
                    f"{self._spec.name} could not be built in {len(PAUSES) + 1} attempts, because {cause}\n"
                    f"No bot was penalised for it. The build's output is in {self._log.path}. "
                    "If only this entry ever has that error, it may be faking it: see `brisca disqualify`.",
                    bot=self._spec.name,
                )
            self._log.note(f"the build will be tried again, because {cause}")
            await asyncio.sleep(next(pauses))

    async def _attempt_and_explain(self) -> None:
        try:
            await self._attempt(self._spec)
        except StartFailure as failure:
            if PIP_FOUND_NOTHING not in self._last_output:
                raise
            # Only pip's debugging output tells a missing package from an index that answered with an error.
            # That output is long, so it is kept out of the log.
            log, self._log = self._log, LogFile(Path(os.devnull))
            try:
                await self._attempt(replace(self._spec, env={**self._spec.env, "PIP_VERBOSE": "2"}))
            except StartFailure:
                raise StartFailure(with_cure(str(failure), MISSING_PACKAGE)) from None
            finally:
                self._log = log

    @abstractmethod
    async def _attempt(self, spec: BotSpec) -> None:
        """Make one attempt at the build, by running each of its commands in order."""

    @abstractmethod
    def _trouble_behind(self, process: BotProcess, output: str) -> str | None:
        """Return the outside cause of a failed build step, such as a registry's outage, or None."""

    async def _run_step(self, title: str, prepare: Callable[[], Command], seconds: float | None) -> None:
        memory_kills = machine.memory_kills()
        try:
            process = await self._launch(prepare, self._log)
        except StartFailure as failure:
            raise StartFailure(f"{title} failed: {failure}") from None
        try:
            in_time, _ = await asyncio.wait([process.exited], timeout=seconds)
        finally:
            process.kill()
        ending = await process.exited
        self._last_output = process.recent_output()
        if process.succeeded:
            return
        process.check_machine()
        if not in_time:
            raise StartFailure(process.with_output(f"{title} did not finish in {duration(BUILD_SECONDS)}"))
        if not process.exceeded_limit:
            # The kernel may have killed a compiler for lack of memory, after which `make` ends with an
            # ordinary error.
            if machine.claim_memory_kill(memory_kills):
                raise machine.Shortage("memory, and killed a process of the build")
            if trouble := self._trouble_behind(process, self._last_output):
                raise BuildTrouble(trouble)
        raise StartFailure(process.with_output(f"{title} {ending}"))


class InPlaceBuild(Build):
    """A build outside the sandbox, which works in the bot's own folder as its author's builds do."""

    def __init__(self, spec: BotSpec, launch: Launch, log: LogFile) -> None:
        super().__init__(spec, launch, log, machine_registries())

    async def _attempt(self, spec: BotSpec) -> None:
        await asyncio.to_thread(archive.undo_unfinished_build, spec)
        for title, words in steps_of(spec):
            await self._run_step(title, partial(_unconfined, spec, words), BUILD_SECONDS)

    def _trouble_behind(self, process: BotProcess, output: str) -> str | None:
        if process.signal in STOPPING_SIGNALS:
            return f"its process {process.exited.result()}."
        if mentions_full_disk(output):
            return "the disk is full."
        return registry_failure(output, self._registries)


def _unconfined(spec: BotSpec, words: Sequence[str]) -> Command:
    env = command.environment(spec, command.inherited())
    words = command.located(words, spec, env)
    return Command(command.past_the_shell(words, spec), spec.dir or None, env | spec.env)


def _described(error: Exception) -> str:
    if isinstance(error, OSError):
        return f"its files could not be stored: {error.strerror or error}."
    return str(error)
