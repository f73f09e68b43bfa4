"""Builds the bots that the referee runs itself before play begins, and reports those that fail to start."""

import asyncio
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from brisca.config.spec import Entrant
from brisca.errors import BriscaError
from brisca.launching.archive import is_built, sealed_program
from brisca.launching.failure import StartFailure
from brisca.launching.launcher import Launcher
from brisca.launching.snapshot import snapshot
from brisca.tasks import gather
from brisca.text import count

Tried = dict[Entrant, str | None]
"""Maps each entrant whose bot was built and started as a test to why that failed, or to None on success.

An entrant that was built has the hashes of its files in `Entrant.program`.
"""


class FailedToStart(BriscaError):
    """Some bots could not be built or started, so the tournament was not played."""

    def __init__(self, failures: Mapping[Entrant, str]) -> None:
        lines = [textwrap.indent(f"{entrant.name}: {why}", "    ")[2:] for entrant, why in failures.items()]
        self.failures = failures
        self.causes = "\n".join([f"{count(len(failures), 'bot')} failed to start:", *lines])
        super().__init__(f"{self.causes}\nFix that, or add --keep-going to bench such bots and play on.")


async def build_all(
    launcher: Launcher, entrants: Sequence[Entrant], folder: Path, *, at_once: int, sandboxed: bool
) -> Tried:
    """Build the entrants' bots, `at_once` at a time, and return each entrant with its failure or None.

    All bots are built before any is started, because a compiler would take the cores that a bot needs to
    start in time.
    """
    builders = asyncio.Semaphore(at_once)

    async def build(entrant: Entrant) -> tuple[Entrant, str | None]:
        async with builders:
            try:
                await launcher.build(entrant.spec)
                record = partial(snapshot, ignore=[folder], read_only=sandboxed)
                files = await asyncio.to_thread(
                    sealed_program if is_built(entrant.spec) else record, entrant.spec
                )
            except StartFailure as failure:
                return entrant, str(failure)
            return replace(entrant, program=files), None

    return dict(await gather(map(build, entrants)))
