"""The process that unpacks, builds and checks one submission, so that none of that work holds up a clock.

It reads a pickled `Order` from standard input, and dies when that input ends. It writes a line of JSON for
each change: the fields of the submission that are new, and with the last of an accepted one, its version's.
"""

import asyncio
import json
import os
import pickle
import re
import shutil
import sys
import threading
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from brisca.arena.folder import ArenaFolder
from brisca.arena.versions import as_hosted
from brisca.bots.archive import unpack
from brisca.bots.archive_members import BadArchive
from brisca.bots.build import steps_of
from brisca.bots.build_limits import BuildLimits
from brisca.bots.failure import StartFailure
from brisca.bots.launcher import Launcher
from brisca.bots.mounts import real
from brisca.bots.output import end_of_log
from brisca.bots.sandbox import Sandbox
from brisca.bots.tree_copy import list_tree
from brisca.check.findings import Finding
from brisca.check.session import check_bot
from brisca.config.arena_settings import ArenaSettings
from brisca.config.bot_toml import BotKeys, from_folder
from brisca.config.options import Listening
from brisca.config.spec import BotSpec
from brisca.event_loop import run_loop
from brisca.results.paths import remover_for
from brisca.text import duration, printable

_CHECK_SECONDS = 600
_LOG_BYTES = 16 * 2**10


@dataclass(frozen=True)
class Order:
    folder: ArenaFolder
    settings: ArenaSettings
    registries: tuple[str, ...]
    hidden: list[Path]
    team: str
    digests: list[str]
    """Of the team's versions, in order."""
    upload: Path
    scratch: Path


def _tell(**news: object) -> None:
    print(json.dumps(news), flush=True)


class _Trial:
    def __init__(self, order: Order) -> None:
        self._order = order
        self._logs = order.scratch / "logs"
        self._findings: list[Finding] = []
        self._without_paths = remover_for([], order.folder.path)

    async def run(self) -> None:
        order = self._order
        try:
            # With the team's name in the digest, no two teams share a folder or learn of each other's code.
            draft = unpack(order.upload, order.scratch, salt=order.team)
        except BadArchive as error:
            self._found(Finding("archive", "failed", f"The archive {error}."))
            return _tell(state="refused")
        if draft.name in order.digests:
            number = order.digests.index(draft.name) + 1
            self._found(Finding("archive", "passed", f"has the same content as version {number}"))
            return _tell(state="accepted", version=number)
        home = real(order.folder.unpacked) / draft.name
        self._without_paths = remover_for([str(home), str(draft)], order.folder.path)
        _tell(digest=home.name)
        # No version has this digest, so a folder of that name is from an attempt that was killed.
        shutil.rmtree(home, ignore_errors=True)
        spec = from_folder(BotSpec(order.team, dir=str(draft), folder=True), BotKeys())
        if await self._build(as_hosted(spec, draft.parent, order.settings.submissions), home):
            spec = as_hosted(spec, order.folder.unpacked, order.settings.submissions)
            spec = replace(spec, build=(), hosted_version=len(order.digests) + 1)
            await self._check(spec)
        if any(finding.verdict == "failed" for finding in self._findings):
            return _tell(state="refused", log=self._log())
        if sys.platform == "linux":
            os.sync()
        return _tell(state="accepted", version=spec.hosted_version, log=self._log(), spec=spec.to_json())

    async def _build(self, spec: BotSpec, home: Path) -> bool:
        """Put the bot in `home`, ready to play, and say whether that succeeded."""
        order, allowed = self._order, self._order.settings.submissions
        limits = BuildLimits(
            allowed.build_time, allowed.build_memory, allowed.disk, spec.cores, order.registries
        )
        sandbox = Sandbox(
            socket=Path(), hidden=order.hidden, bots=[spec], built=home.parent, build_limits=limits
        )
        try:
            async with Launcher(self._logs, sandbox=sandbox) as launcher:
                await launcher.build(replace(spec, memory=None), into=home)  # That limit is for play.
            if not steps_of(spec):
                list_tree(Path(spec.dir), limits.disk)
                Path(spec.dir).rename(home)
        except StartFailure as failure:
            self._found(Finding("bot.toml" if spec.problem else "build", "failed", str(failure)))
            return False
        return True

    async def _check(self, spec: BotSpec) -> None:
        _tell(state="checking")
        settings = self._order.settings.model_copy(update={"sandbox": True})
        try:
            async with asyncio.timeout(_CHECK_SECONDS):
                await check_bot(
                    spec,
                    settings,
                    Listening(),
                    self._found,
                    lambda _: None,
                    kept_logs=self._logs,
                    hidden=self._order.hidden,
                )
        except TimeoutError:
            self._found(
                Finding("clock", "failed", f"took more than {duration(_CHECK_SECONDS)} over the checks")
            )

    def _found(self, finding: Finding) -> None:
        text, cure, output = map(self._for_the_team, (finding.text, finding.cure, finding.output))
        self._findings.append(replace(finding, text=text, cure=cure, output=output))
        _tell(findings=list(map(asdict, self._findings)))

    def _log(self) -> str:
        logs = (end_of_log(file, _LOG_BYTES) for file in sorted(self._logs.glob("*.log")))
        return self._for_the_team(b"".join(logs).decode(errors="replace"))

    def _for_the_team(self, text: str) -> str:
        text = re.sub(r" \(see logs/.{1,220}?\.log\)", "", printable(text, keep="\n\t"))
        return re.sub(r"^\. has no", "The archive has no", self._without_paths(text))


def _die_with_the_arena() -> None:
    """With no tidying, which could undo the work of an arena that has been started again."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


if __name__ == "__main__":
    given = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_die_with_the_arena, daemon=True).start()
    run_loop(_Trial(given).run(), signals=())
