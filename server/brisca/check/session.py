"""All that one run of the checks needs, set up and taken down."""

import shutil
import socket
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from brisca.bots.launcher import Launcher
from brisca.bots.sandbox import Sandbox
from brisca.check.candidate import Candidate
from brisca.check.checks import examine
from brisca.check.findings import Finding
from brisca.check.server import Server
from brisca.check.timing import Timing
from brisca.config.settings import Settings
from brisca.config.spec import BotSpec
from brisca.referee.server import Listening, split_address
from brisca.text import duration


async def check_bot(
    spec: BotSpec,
    settings: Settings,
    listening: Listening,
    report: Callable[[Finding], None],
    say: Callable[[str], None],
) -> None:
    """`report` gets each finding as it is made, and `say` the lines for whoever is waiting."""
    listening.check()
    with ExitStack() as tidy:
        scratch = Path(tempfile.mkdtemp(prefix="brisca-check-"))
        tidy.callback(shutil.rmtree, scratch, ignore_errors=True)
        logs = scratch / "logs"
        unix_socket = scratch / "socket" if settings.sandbox else None
        sandbox = Sandbox(socket=unix_socket, hidden=[logs], bots=[spec]) if unix_socket else None
        server = Server()
        failed = False
        async with server.listen(listening, unix_socket), Launcher(logs, sandbox=sandbox) as launcher:
            if spec.remote:
                say(_invitation(spec, server, listening, settings.clock.join))
            bot = Candidate(spec, server, launcher, settings.clock, say)
            async for finding in examine(bot, Timing(settings.clock, spec.remote)):
                failed |= finding.verdict == "failed"
                report(finding)
        if failed and logs.exists():
            tidy.pop_all()
            say(f"All that it printed is in {logs}")


def _invitation(spec: BotSpec, server: Server, listening: Listening, seconds: float) -> str:
    host, port = split_address(server.address)
    address = f"{socket.gethostname()}:{port}" if host in ("0.0.0.0", "::") else server.address
    lines = [f"BRISCA_ADDRESS={address}", f"BRISCA_TOKEN={server.token}"]
    if listening.tls_cert:
        lines.append("BRISCA_TLS=1  # or BRISCA_CA=FILE, for a certificate from your own authority")
    return "\n  ".join([f"Waiting {duration(seconds)} for {spec.name}. Start it with:", *lines])
