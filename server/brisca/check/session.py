"""Sets up the referee, a TCP proxy and the sandbox for one run of `brisca check`, and removes them
afterwards.
"""

import shutil
import socket
import tempfile
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack
from dataclasses import replace
from pathlib import Path

from brisca.address import split_address
from brisca.check.candidate import Candidate
from brisca.check.checks import examine
from brisca.check.findings import Finding
from brisca.check.relay import Relay
from brisca.config.options import Listening
from brisca.config.settings import Settings, with_cpus
from brisca.config.spec import BotSpec
from brisca.launching.archive import unpacked
from brisca.launching.build_limits import BuildLimits
from brisca.launching.launcher import Launcher
from brisca.launching.sandbox import Sandbox, socket_path
from brisca.records.log import referee_log
from brisca.referee.listening import check_listening
from brisca.referee.runtime import Runtime
from brisca.referee.server import serving
from brisca.referee.service import SERVICE, play_handler
from brisca.rules import Rules
from brisca.text import duration


async def check_bot(
    spec: BotSpec,
    settings: Settings,
    listening: Listening,
    report: Callable[[Finding], None],
    say: Callable[[str], None],
    *,
    kept_logs: Path | None = None,
    hidden: Sequence[Path] = (),
    only_rules: Rules | None = None,
    forgive_kills: bool = False,
) -> None:
    """Run all the tests of `brisca check` on one bot, and pass each result to `report` as soon as it is
    known.

    `say` gets progress messages for the user. The bot's logs go to the folder `kept_logs`. Without that
    folder, the logs are kept only if a test fails. `hidden` lists paths that the sandbox must hide from the
    bot. With `only_rules`, the bot plays no other variant of the game. With `forgive_kills`, a bot that is
    killed from outside does not fail a test, and KilledInCheck is raised instead.
    """
    check_listening(listening)
    scratch, failed = Path(tempfile.mkdtemp(prefix="brisca-check-")), False
    logs = kept_logs or scratch / "logs"

    def notice_tls(used: bool) -> None:
        if used != bool(listening.tls_cert):
            bot.turned_away = "TLS, which is off here" if used else "no TLS, which is on here"

    try:
        async with AsyncExitStack() as stack:
            for folder in (scratch / "unpacked", scratch / "built"):
                stack.callback(shutil.rmtree, folder, ignore_errors=True)
            spec, unix_socket, sandbox = unpacked(spec, scratch / "unpacked"), None, None
            if settings.sandbox:
                spec, unix_socket = with_cpus(spec, settings), stack.enter_context(socket_path())
                sandbox = Sandbox(
                    socket=unix_socket,
                    hidden=[logs, *hidden],
                    bots=[spec],
                    built=scratch / "built",
                    build_limits=BuildLimits.usual(),
                )
            runtime = Runtime(stack.enter_context(referee_log(scratch / "referee.log")), cores=1)
            launcher = Launcher(logs, sandbox=sandbox)
            bot = Candidate(spec, runtime, launcher, settings.clock, say, forgive_kills=forgive_kills)
            services = {SERVICE: play_handler(bot.find_player, bot.intercept)}
            inner, _ = await stack.enter_async_context(
                serving(replace(listening, address="127.0.0.1:0"), services)
            )
            relay = Relay(split_address(inner), notice_tls)
            bot.address = await stack.enter_async_context(relay.listen(unix_socket or listening.address))
            await stack.enter_async_context(launcher)
            await stack.enter_async_context(runtime.running())
            if spec.remote:
                say(_invitation(bot, listening))
            async for finding in examine(bot, relay, only_rules):
                failed |= finding.verdict == "failed"
                report(finding)
    finally:
        if failed and logs.exists() and not kept_logs:
            say(f"All that it printed is in {logs}")
        else:
            shutil.rmtree(scratch, ignore_errors=True)


def _invitation(bot: Candidate, listening: Listening) -> str:
    host, port = split_address(bot.address)
    address = f"{socket.gethostname()}:{port}" if host in ("0.0.0.0", "::") else bot.address
    lines = [f"BRISCA_ADDRESS={address}", f"BRISCA_TOKEN={bot.token}"]
    if listening.tls_cert:
        lines.append("BRISCA_TLS=1  # or BRISCA_CA=FILE, for a certificate from your own authority")
    return "\n  ".join([f"Waiting {duration(bot.clock.join)} for {bot.spec.name}. Start it with:", *lines])
