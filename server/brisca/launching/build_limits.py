"""How much of the machine one sandboxed build may use."""

from collections.abc import Callable, Collection
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Self

from brisca.launching import machine
from brisca.launching.registries import machine_registries

BUILD_SECONDS = 15 * 60
_MEMORY = 8 * 2**30
_DISK = 8 * 2**30

RoomFor = Callable[[int], AbstractContextManager[object]]
"""A function that takes a size in bytes and returns a context manager for writing files of that size.

The function or its context manager may raise an exception to refuse the files.
"""


@dataclass(frozen=True)
class BuildLimits:
    """The time, memory, disk space, CPU cores and network hosts that a sandboxed build may use.

    An arena (a contest server) takes them from its settings. Other builds get the defaults from `usual`.
    """

    seconds: float
    memory: int
    disk: int
    """The size in bytes of the build's folder, and also of its /tmp."""
    cores: int
    registries: Collection[str]
    """The package registries, such as pypi.org, that the build may connect to. All other hosts are blocked.
    """
    room_for: RoomFor = nullcontext
    """The function that decides whether there is disk space to store the finished build."""

    @classmethod
    def usual(cls, registries: Collection[str] | None = None) -> Self:
        """Return the default limits of a build.

        `registries` defaults to the hosts that this machine's package managers use.
        """
        # A build's files are held in memory until it ends, so they must leave most of the memory free.
        disk = min(_DISK, machine.memory().total // 4 // 2**20 * 2**20)
        hosts = machine_registries() if registries is None else registries
        return cls(BUILD_SECONDS, _MEMORY, disk, machine.cores(), hosts)
