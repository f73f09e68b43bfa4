"""Builds a bot in the sandbox, with limited time, memory and disk, and access only to package registries.

The bot's source folder is never changed. Each build command works on a copy in a temporary file system of
limited size. Inside the sandbox that copy appears at the path where the built bot will later run. After the
last command, the result is saved at that path.
"""

import asyncio
import contextlib
import hashlib
import json
import os
import re
import shutil
import socket
import stat
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from brisca.config.spec import BotSpec
from brisca.launching import command, python_env, toolchains
from brisca.launching.build import STOPPING_SIGNALS, Build, BuildStep, Launch, steps_of
from brisca.launching.build_trouble import BuildTrouble, mentions_full_disk, registry_failure
from brisca.launching.command import Command
from brisca.launching.failure import StartFailure
from brisca.launching.foreign_files import LEFTOVERS
from brisca.launching.mounts import real
from brisca.launching.output import LogFile
from brisca.launching.process import BotProcess
from brisca.launching.program import main_file
from brisca.launching.registries import on_loopback
from brisca.launching.registry_proxy import RegistryProxy
from brisca.launching.sandbox import Sandbox
from brisca.launching.tree_copy import Item, copy_tree, list_tree, size_of_tree
from brisca.tasks import alongside, finish_in_thread, gather
from brisca.text import duration, listed, mebibytes

_LARGE_LIBRARY = re.compile(r"(?i)\b(torch|triton|nvidia[-_]\w+)\b")
_WITHOUT_TORCH = (
    "PyPI's torch brings about 3 GB of CUDA libraries, which a bot here cannot use. Export the model, and "
    "run it with NumPy or with ONNX Runtime (onnxruntime). Or use torch's CPU build, by putting the line "
    "`--extra-index-url https://download.pytorch.org/whl/cpu` in requirements.txt. For that, the organiser "
    "must add download.pytorch.org to `registries`."
)
_NEARLY_FULL = 0.02
_STAMP = ".brisca-built-from"
"""The name of a file in a finished build's folder that holds a hash of the build's inputs.

The build is reused for as long as the hash stays the same.
"""


def built_folder(spec: BotSpec, sandbox: Sandbox) -> Path:
    """Return the folder that holds the result of the bot's sandboxed build.

    Bots share this folder if they have the same source folder, main file, build command and environment
    variables.
    """
    recipe = json.dumps([spec.dir, str(main_file(spec)), spec.build, spec.env])
    return sandbox.built / hashlib.sha256(recipe.encode()).hexdigest()[:32]


class _Tree(NamedTuple):
    """A folder and the listing of its files, from which the next build step starts."""

    top: Path
    items: Sequence[Item]


class ConfinedBuild(Build):
    """The build of one bot in the sandbox, into the folder `home`."""

    def __init__(self, spec: BotSpec, launch: Launch, log: LogFile, sandbox: Sandbox, home: Path) -> None:
        super().__init__(spec, launch, log, sandbox.build_limits.registries)
        self._sandbox = sandbox
        self._limits = sandbox.build_limits
        self._home = home
        self._proxy = RegistryProxy(self._registries)
        self._copy: Path | None = None
        """A /proc/self/fd path to the working folder of the current build command, if there is one.

        The path goes through an open file descriptor, so the folder can still be read after the command's
        sandbox has ended.
        """

    async def _attempt(self, spec: BotSpec) -> None:
        tree = await asyncio.to_thread(self._source)
        stamp = self._stamp_of(tree)
        with contextlib.suppress(OSError):
            if (self._home / _STAMP).read_text() == stamp:
                return
        with contextlib.ExitStack() as copies:
            try:
                async with asyncio.timeout(self._limits.seconds):
                    for step in steps_of(spec):
                        tree = await self._run_confined(spec, step, tree, copies)
            except TimeoutError:
                if self._proxy.failure:
                    raise BuildTrouble(self._proxy.failure) from None
                limit = duration(self._limits.seconds)
                raise StartFailure(f"the build did not finish in {limit}, the limit") from None
            await finish_in_thread(partial(self._move_in, tree, stamp))

    def _source(self) -> _Tree:
        """List the source files to copy into the build.

        Files that the sandbox hides from the bot are left out, and so are files that tools leave behind, such
        as caches.
        """
        spec, top = self._spec, real(self._spec.dir)
        if not top.is_dir():
            raise StartFailure(f"its folder {spec.dir} does not exist")
        if toolchains.is_too_wide(top):
            raise StartFailure(f"the sandbox cannot build all of {spec.dir}; give it a folder of its own")
        if spec.archive:
            return _Tree(top, list_tree(top, self._limits.disk))
        view, programs = self._sandbox.source_view(spec), (*spec.run[:1], *spec.build[:1])

        def wanted(path: Path) -> bool:
            is_leftover = path.name in LEFTOVERS or os.path.exists(top / path / "pyvenv.cfg")
            if is_leftover and not any(Path(word).is_relative_to(Path(spec.dir, path)) for word in programs):
                return False
            return (top / path).is_symlink() or view.shows(top / path)

        return _Tree(top, list_tree(top, self._limits.disk, wanted=wanted))

    def _stamp_of(self, source: _Tree) -> str:
        """Return a hash of the build's inputs, to tell whether an earlier build can be reused.

        The hash also covers the paths of the output folder and of Python. The built files contain both paths,
        and would stop working if either one changed.
        """
        files = [
            (path, status.st_size, status.st_mtime_ns, status.st_mode)
            for path, status in source.items
            if not stat.S_ISDIR(status.st_mode)
        ]
        inputs = (files, self._home, sys.executable, sys.version, python_env.kit_paths())
        return hashlib.sha256(repr(inputs).encode()).hexdigest()

    async def _run_confined(
        self, spec: BotSpec, step: BuildStep, tree: _Tree, copies: contextlib.ExitStack
    ) -> _Tree:
        """Run one build step in the sandbox on a copy of `tree`, and return the files that it leaves.

        Those files exist until `copies` is closed.
        """
        ours, theirs = socket.socketpair()
        self._copy, self._proxy = None, RegistryProxy(self._registries)
        with ours, theirs:
            try:
                async with alongside(self._attend(ours, tree, copies)):
                    prepare = partial(self._command, spec, step.words, tree.top, theirs)
                    await self._run_step(step.title, prepare, None)
            except StartFailure as failure:
                raise StartFailure("\n".join([str(failure), *self._limits_met()])) from None
            finally:
                ours.shutdown(socket.SHUT_RDWR)
        assert self._copy
        items = await finish_in_thread(partial(list_tree, self._copy, self._limits.disk, unlock=True))
        return _Tree(self._copy, items)

    def _command(self, spec: BotSpec, words: Sequence[str], files: Path, channel: socket.socket) -> Command:
        # The step's folder does not exist yet, so its program is looked for among the files that it will get.
        so_far, placed = spec.moved_to(files), spec.moved_to(self._home)
        is_authors = words == spec.build
        try:
            env = command.environment(so_far, command.inherited())
            command.located(so_far.build if is_authors else words, so_far, env)
        except StartFailure as failure:
            raise StartFailure(str(failure).replace(str(files), spec.dir)) from None
        return self._sandbox.building(spec, self._home, placed.build if is_authors else words, channel)

    async def _attend(self, channel: socket.socket, tree: _Tree, copies: contextlib.ExitStack) -> None:
        """Supply a sandboxed build command with its files and its network access.

        `build_entry.py`, inside the sandbox, sends an empty folder and listening sockets over `channel`. This
        method copies `tree` into the folder, and then serves the HTTP proxy to the package registries on
        those sockets.
        """
        if sys.platform != "linux":
            raise NotImplementedError
        local = on_loopback(self._registries).values()
        _, (folder, *sockets), _, _ = await asyncio.to_thread(socket.recv_fds, channel, 1, 2 + len(local))
        copies.callback(os.close, folder)
        listeners = [copies.enter_context(socket.socket(fileno=each)) for each in sockets]
        self._copy = Path(f"/proc/self/fd/{folder}")
        await finish_in_thread(partial(copy_tree, *tree, self._copy))
        channel.send(b".")
        await gather(map(self._proxy.serve, listeners, [None, *local]))

    def _trouble_behind(self, process: BotProcess, output: str) -> str | None:
        # A build can kill its own processes, but not the sandbox around them. A build that is killed from
        # inside on every attempt is assumed to be killing itself. Otherwise any entry could stop the whole
        # run with one line.
        if process.signal in STOPPING_SIGNALS and (self._attempts_left or not process.signalled_inside):
            return f"its process {process.exited.result()}."
        if not self._proxy.used:
            return None
        return self._proxy.failure or registry_failure(output, self._registries)

    def _limits_met(self) -> list[str]:
        """Return a sentence about each limit, of disk or network, that the failed step ran into."""
        limits, sentences = self._limits, []
        full = self._copy and shutil.disk_usage(self._copy).free < limits.disk * _NEARLY_FULL
        if full or mentions_full_disk(self._last_output):
            sentences.append(f"A build has {mebibytes(limits.disk)} of disk, the limit.")
            if _LARGE_LIBRARY.search(self._last_output):
                sentences.append(_WITHOUT_TORCH)
        if refused := self._proxy.refused:
            allowed = listed(sorted(limits.registries), 12) or "no host"
            sentences.append(
                f"The sandbox blocked its access to {listed(refused, 5)}. A build here may reach {allowed}."
            )
        return sentences

    def _move_in(self, tree: _Tree, stamp: str) -> None:
        """Copy the finished build into its final folder.

        The copy gets its final name last, so that a crash never leaves half a build under that name.
        """
        draft, old = self._home.with_suffix(".draft"), self._home.with_suffix(".old")
        try:
            for left_by_a_kill in (draft, old):
                shutil.rmtree(left_by_a_kill, ignore_errors=True)
            with self._limits.room_for(size_of_tree(tree.items)):
                draft.mkdir(parents=True)
                copy_tree(tree.top, [item for item in tree.items if item.path.parts[0] != _STAMP], draft)
                (draft / _STAMP).write_text(stamp)
            if sys.platform == "linux":
                os.sync()
            if self._home.exists():
                self._home.rename(old)
            draft.rename(self._home)
        finally:
            for finished_with in (draft, old):
                shutil.rmtree(finished_with, ignore_errors=True)
