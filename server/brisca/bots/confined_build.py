"""Building a stranger's bot, within limits of time, memory and disk, with no network but the registries."""

import asyncio
import contextlib
import errno
import os
import shutil
import socket
import stat
import sys
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from brisca.bots import command
from brisca.bots.command import Command
from brisca.bots.failure import StartFailure
from brisca.bots.launcher import Launcher
from brisca.bots.program import MOST_DEPTH
from brisca.bots.registry_proxy import RegistryProxy
from brisca.bots.sandbox import CACHE_FOLDERS, Sandbox
from brisca.config.spec import BotSpec
from brisca.tasks import alongside
from brisca.text import duration, listed, mebibytes

MOST_FILES = 200_000
_BLOCK = 4096
_NEARLY_FULL = 0.02


@dataclass(frozen=True)
class BuildLimits:
    seconds: float
    memory: int
    disk: int
    registries: Collection[str]


class ConfinedLauncher(Launcher):
    """For one bot. Each step works on a copy of its folder, which replaces the folder on success."""

    def __init__(self, logs: Path, sandbox: Sandbox, limits: BuildLimits) -> None:
        super().__init__(logs, sandbox=sandbox)
        self._confining = sandbox
        self._limits = limits
        self._proxy = RegistryProxy(limits.registries)
        self._channel: socket.socket
        self._copy: Path | None = None
        """The step's folder, by a descriptor that outlasts its sandbox."""

    async def build(self, spec: BotSpec) -> None:
        limits = self._limits
        await asyncio.to_thread(_contents, Path(spec.dir), limits.disk)
        try:
            async with asyncio.timeout(limits.seconds):
                await super().build(spec)
        except TimeoutError:
            raise StartFailure(f"the build did not finish in {duration(limits.seconds)}, the limit") from None
        except StartFailure as failure:
            if not self._proxy.refused:
                raise
            allowed = listed(sorted(limits.registries), 12) or "no host"
            refused = f"It was kept from {listed(self._proxy.refused, 5)}. A build here may reach {allowed}."
            raise StartFailure(f"{failure}\n{refused}") from None

    def _step_seconds(self) -> None:
        """The limit is on the whole build."""

    def _build_command(self, spec: BotSpec, words: Sequence[str]) -> Command:
        words = command.located(words, spec, command.environment(spec, command.inherited()))
        return self._confining.confined(spec, words, self._channel, self._limits.memory, self._limits.disk)

    async def _run_step(self, spec: BotSpec, title: str, words: Sequence[str]) -> None:
        folder, disk = Path(spec.dir), self._limits.disk
        with contextlib.ExitStack() as afterwards:
            ours, self._channel = map(afterwards.enter_context, socket.socketpair())
            afterwards.callback(ours.shutdown, socket.SHUT_RDWR)
            self._copy = None
            try:
                async with alongside(self._attend(ours, folder, afterwards)):
                    await super()._run_step(spec, title, words)
            except StartFailure as failure:
                full = self._copy and shutil.disk_usage(self._copy).free < disk * _NEARLY_FULL
                if full or os.strerror(errno.ENOSPC).lower() in str(failure).lower():
                    raise StartFailure(
                        f"{failure}\nA build has {mebibytes(disk)} of disk, the limit."
                    ) from None
                raise
            assert self._copy
            await asyncio.to_thread(shutil.rmtree, folder)
            await asyncio.to_thread(_copy_tree, self._copy, folder, disk)

    async def _attend(self, channel: socket.socket, folder: Path, afterwards: contextlib.ExitStack) -> None:
        """The referee's side of `build_entry.py`."""
        if sys.platform != "linux":
            raise NotImplementedError
        _, handed, _, _ = await asyncio.to_thread(socket.recv_fds, channel, 1, 2)
        listener = afterwards.enter_context(socket.socket(fileno=handed[0]))
        afterwards.callback(os.close, handed[1])
        self._copy = Path(f"/proc/self/fd/{handed[1]}")
        await asyncio.to_thread(_copy_tree, folder, self._copy, self._limits.disk)
        channel.send(b".")
        await self._proxy.serve(listener)


def _contents(top: Path, most: int) -> list[tuple[Path, int]]:
    """The folders, files and links, with their modes, each after its parent. Caches are left out."""
    found, size, waiting = [], 0, [Path()]
    while waiting:
        if len((parent := waiting.pop()).parts) > MOST_DEPTH:
            raise StartFailure(f"it has folders more than {MOST_DEPTH} deep, which is the limit")
        (top / parent).chmod(0o755)
        for name in os.listdir(top / parent):
            status = (top / (path := parent / name)).lstat()
            mode = status.st_mode
            if path.as_posix() in CACHE_FOLDERS or not any(
                kind(mode) for kind in (stat.S_ISDIR, stat.S_ISREG, stat.S_ISLNK)
            ):
                continue
            found.append((path, mode))
            waiting += [path] * stat.S_ISDIR(mode)
            # By its length, since a copy fills the holes of a sparse file and repeats a hard-linked one.
            size += max(-(-status.st_size // _BLOCK), 1) * _BLOCK
            if size > most:
                raise StartFailure(f"its files come to more than {mebibytes(most)} of disk, the limit")
            if len(found) > MOST_FILES:
                raise StartFailure(f"it has more than {MOST_FILES:,} files, which is the limit")
    return found


def _copy_tree(source: Path, target: Path, most: int) -> None:
    """No link is followed. Nothing may be running that could change either tree meanwhile."""
    target.mkdir(exist_ok=True)
    try:
        for path, mode in _contents(source, most):
            old, new = source / path, target / path
            if stat.S_ISDIR(mode):
                new.mkdir()
            elif stat.S_ISLNK(mode):
                new.symlink_to(os.readlink(old))
            else:
                old.chmod(0o755 if mode & stat.S_IXUSR else 0o644)
                shutil.copyfile(old, new)
                shutil.copymode(old, new)
                os.utime(new, ns=(old.stat().st_mtime_ns,) * 2)
    except OSError as error:
        if error.errno != errno.ENAMETOOLONG:
            raise
        raise StartFailure("it has a path that is too long") from None
