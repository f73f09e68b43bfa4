"""The child process that unpacks, builds and checks one submitted bot.

The work is done in a separate process so that it cannot delay the timing of running matches. The process
receives a `BuildOrder`, and sends a `BuildReport` whenever it has something new to say.
"""

import asyncio
import contextlib
import os
import re
import shutil
import sys
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path

import filelock

from brisca.arena.build_messages import BuildOrder, BuildReport
from brisca.arena.versions import as_hosted
from brisca.check.candidate import KilledInCheck
from brisca.check.findings import Finding
from brisca.check.session import check_bot
from brisca.children import Pipes, pipes_to_parent
from brisca.config.bot_toml import BotKeys, from_folder
from brisca.config.options import Listening
from brisca.config.spec import BotSpec
from brisca.errors import BriscaError
from brisca.event_loop import run_loop
from brisca.launching.archive import unpack
from brisca.launching.archive_members import BadArchive
from brisca.launching.build import steps_of
from brisca.launching.build_limits import BuildLimits
from brisca.launching.failure import StartFailure
from brisca.launching.launcher import Launcher
from brisca.launching.mounts import real
from brisca.launching.output import end_of_log
from brisca.launching.sandbox import Sandbox
from brisca.launching.tree_copy import list_tree
from brisca.results.paths import remover_for
from brisca.safe_text import printable
from brisca.text import duration, mebibytes

SPARE_DISK = 2**30
"""The bytes of disk space that building a bot must leave free, for uploads and for match results."""
_KILLS_FORGIVEN = 2
_CHECK_SECONDS = 600
_LOG_BYTES = 16 * 2**10


class _OverQuota(Exception):
    """The bot's files, whose size in bytes is the argument, do not fit in the team's quota."""


class _DiskShort(Exception):
    """The bot's files, whose size in bytes is the argument, would leave too little of the disk free."""


class _Builder:
    """Unpacks, builds and tests one submitted bot, and reports the outcome to the arena.

    The outcome is that the submission is accepted, is refused, or must wait for a stated reason.
    """

    def __init__(self, order: BuildOrder, arena: Pipes) -> None:
        self._order = order
        self._arena = arena
        self._digest = ""
        self._logs = order.scratch / "logs"
        self._findings: list[Finding] = []
        self._without_paths = remover_for([], order.folder.path)
        self._quota = order.settings.submissions.quota_of(approved=order.approved)

    async def run(self) -> None:
        try:
            await self._judge()
        except _OverQuota as error:
            self._report_over_quota(error.args[0])
        except _DiskShort as error:
            reason = "The arena's disk is nearly full. The submission will be built once there is room."
            self._tell(waits_for="disk", reason=reason, needs_disk=error.args[0] + SPARE_DISK)
        except BriscaError as error:
            cause = self._for_the_team(str(error).partition("\n")[0]).rstrip(".")
            reason = f"The arena could not finish the build, and will try again: {cause}."
            self._tell(waits_for="retry", reason=reason, killed=isinstance(error, KilledInCheck))

    def _tell(
        self, *, spec: BotSpec | None = None, needs_disk: int = 0, killed: bool = False, **fields: object
    ) -> None:
        self._arena.send(BuildReport(fields, self._digest, spec, needs_disk, killed))

    def _report_over_quota(self, size: int) -> None:
        sizes = f"Its files take {mebibytes(size)}, and the team's sources {mebibytes(self._order.sources)}"
        if self._order.approved:
            self._found(Finding("quota", "failed", f"{sizes}. A team's quota is {mebibytes(self._quota)}."))
            self._tell(state="refused", log=self._log())
        else:
            quota = f"the quota of a team that is not approved is {mebibytes(self._quota)}"
            self._tell(
                waits_for="approval", reason=f"{sizes}, but {quota}. It will be built after the approval."
            )

    @contextlib.contextmanager
    def _room_for(self, size: int) -> Iterator[None]:
        order = self._order
        if order.sources + size > self._quota:
            raise _OverQuota(size)
        with filelock.FileLock(order.folder.writing_lock):
            if shutil.disk_usage(order.folder.path).free < size + SPARE_DISK:
                raise _DiskShort(size)
            yield

    async def _judge(self) -> None:
        order = self._order
        # Opening the archive first keeps `unpack` from blaming the team if the arena cannot read the file.
        order.archive.open("rb").close()
        try:
            # With the team's name in the digest, no two teams share a folder or learn of each other's code.
            draft = unpack(order.archive, order.scratch, salt=order.team, room_for=self._room_for)
        except BadArchive as error:
            self._found(Finding("archive", "failed", f"The archive {error}."))
            return self._tell(state="refused")
        digest = order.digests[order.version - 1] if order.version else draft.name
        number = [*order.digests, digest].index(digest) + 1
        if number <= len(order.digests) and not order.version:
            self._found(Finding("archive", "passed", f"has the same content as version {number}"))
        if number in order.built:
            return self._tell(state="accepted", version=number)
        home = real(order.folder.unpacked) / digest
        self._without_paths = remover_for([str(home), str(draft)], order.folder.path)
        self._digest = digest
        self._tell()
        # No built version has this digest, so a folder of that name is from an attempt that was killed.
        shutil.rmtree(home, ignore_errors=True)
        spec = from_folder(BotSpec(order.team, dir=str(draft), folder=True), BotKeys())
        if await self._build(as_hosted(spec, draft.parent, order.settings.submissions), home):
            spec = as_hosted(spec.moved_to(home), order.folder.unpacked, order.settings.submissions)
            spec = replace(spec, build=(), hosted_version=number)
            await self._check(spec)
        if any(finding.verdict == "failed" for finding in self._findings):
            return self._tell(state="refused", log=self._log())
        if sys.platform == "linux":
            os.sync()
        return self._tell(state="accepted", version=number, log=self._log(), spec=spec)

    async def _build(self, spec: BotSpec, home: Path) -> bool:
        """Build the bot in the sandbox, put the result in `home`, and return whether that succeeded."""
        order, allowed = self._order, self._order.settings.submissions
        limits = BuildLimits(
            allowed.build_time,
            allowed.build_memory,
            allowed.disk,
            spec.cores,
            order.registries,
            self._room_for,
        )
        sandbox = Sandbox(
            socket=Path(), hidden=order.hidden, bots=[spec], built=home.parent, build_limits=limits
        )
        try:
            async with Launcher(self._logs, sandbox=sandbox) as launcher:
                # The bot's memory limit is removed, because it applies to play and not to the build.
                await launcher.build(replace(spec, memory=None), into=home)
            if not steps_of(spec):
                list_tree(Path(spec.dir), limits.disk)
                Path(spec.dir).rename(home)
        except StartFailure as failure:
            self._found(Finding("bot.toml" if spec.problem else "build", "failed", str(failure)))
            return False
        return True

    async def _check(self, spec: BotSpec) -> None:
        self._tell(state="checking")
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
                    only_rules=settings.rules.to_rules(),
                    # A bot that is killed in the checks time after time is taken to be killing itself.
                    forgive_kills=self._order.kills < _KILLS_FORGIVEN,
                )
        except TimeoutError:
            self._found(
                Finding("clock", "failed", f"took more than {duration(_CHECK_SECONDS)} over the checks")
            )

    def _found(self, finding: Finding) -> None:
        text, cure, output = map(self._for_the_team, (finding.text, finding.cure, finding.output))
        self._findings.append(replace(finding, text=text, cure=cure, output=output))
        self._tell(findings=list(map(asdict, self._findings)))

    def _log(self) -> str:
        logs = (end_of_log(file, _LOG_BYTES) for file in sorted(self._logs.glob("*.log")))
        return self._for_the_team(b"".join(logs).decode(errors="replace"))

    def _for_the_team(self, text: str) -> str:
        text = re.sub(r" \(see logs/.{1,220}?\.log\)", "", printable(text, keep="\n\t"))
        return self._without_paths(text)


if __name__ == "__main__":
    parent = pipes_to_parent()
    if isinstance(given := parent.receive(), BuildOrder):
        # The builder exits as soon as the arena has gone. It deletes none of its files, because a restarted
        # arena may already be using the same paths.
        parent.receive_in_thread(lambda _: os._exit(1))
        run_loop(_Builder(given, parent).run(), signals=())
