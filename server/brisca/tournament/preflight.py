"""Before play, each launched bot is built and started once."""

import asyncio
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from brisca.bots import program
from brisca.bots.launcher import StartFailure
from brisca.errors import BriscaError
from brisca.text import count
from brisca.tournament.local_referee import LocalReferee
from brisca.tournament.schedule import Entry

_TRIED_AT_ONCE = 16

Tried = dict[Entry, str | None]
"""Each entry, with its program recorded once it is built, and why it failed if it did."""


class FailedToStart(BriscaError):
    def __init__(self, failures: Mapping[Entry, str]) -> None:
        lines = [textwrap.indent(f"{entry.name}: {why}", "    ")[2:] for entry, why in failures.items()]
        cure = "Mend that, or add --keep-going to bench such bots and play on."
        super().__init__("\n".join([f"{count(len(failures), 'bot')} failed to start:", *lines, cure]))


async def preflight(
    referee: LocalReferee, entries: Sequence[Entry], *, folder: Path, sandboxed: bool
) -> Tried:
    # All the builds come first: a compiler would take the cores that a bot needs to say hello in time.
    return await start_all(referee, await build_all(referee, entries, folder=folder, sandboxed=sandboxed))


async def build_all(
    referee: LocalReferee, entries: Sequence[Entry], *, folder: Path, sandboxed: bool
) -> Tried:
    builders = asyncio.Semaphore(referee.concurrency)

    async def build(entry: Entry) -> tuple[Entry, str | None]:
        async with builders:
            try:
                await referee.launcher.build(entry.spec)
            except StartFailure as failure:
                return entry, str(failure)
            files = await asyncio.to_thread(program.snapshot, entry.spec, [folder], read_only=sandboxed)
            return replace(entry, program=files), None

    return dict(await asyncio.gather(*map(build, entries)))


async def start_all(referee: LocalReferee, built: Tried) -> Tried:
    starters = asyncio.Semaphore(_TRIED_AT_ONCE)

    async def start(entry: Entry) -> tuple[Entry, str | None]:
        async with starters:
            return entry, built[entry] or await referee.pool.preflight(entry)

    return dict(await asyncio.gather(*map(start, built)))
