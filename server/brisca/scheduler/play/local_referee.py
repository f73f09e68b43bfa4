"""Starts a referee in this process: its gRPC server, its clock, and what starts bots and matches."""

import asyncio
import contextlib
import math
from collections.abc import AsyncIterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import grpc

from brisca.config.options import Listening, Options
from brisca.config.settings import Settings
from brisca.config.spec import BotSpec
from brisca.launching import machine
from brisca.launching.build_limits import BuildLimits
from brisca.launching.launcher import Launcher
from brisca.launching.pool import WARM_SEATS, Pool
from brisca.launching.sandbox import Sandbox, socket_path
from brisca.launching.supervisor import LaunchContext
from brisca.records.folder import Folder
from brisca.referee import service
from brisca.referee.player import Player
from brisca.referee.runtime import Log, Runtime
from brisca.referee.server import serving
from brisca.referee.tokens import Keyring
from brisca.scheduler.play.seating import Seating


@dataclass
class LocalReferee:
    """The parts of a referee that runs in this process."""

    runtime: Runtime
    keyring: Keyring[Player]
    """Maps the hash of each token that the referee's main gRPC address accepts to the bot that holds it."""
    launcher: Launcher
    seating: Seating
    concurrency: int
    """How many of the bots that the referee starts itself may think at the same time."""
    address: str
    local_address: str
    """The address at which programs on this machine can connect without TLS."""


def concurrency_of(settings: Settings) -> int:
    """Return how many workers may play at once on this machine.

    This is the `concurrency` setting, or by default the machine's cores divided by the cores that a bot gets.
    """
    return settings.concurrency or max(machine.cores() // max(math.ceil(settings.cpus), 1), 1)


def secret_paths(bots: Sequence[BotSpec], folder: Path, options: Options) -> list[Path]:
    """Return the files and folders that no bot may see."""
    paths = [
        folder,
        options.file,
        options.listening.tls_key,
        *(bot.token_file or bot.archive for bot in bots),
    ]
    return [Path(path) for path in paths if path]


@contextlib.asynccontextmanager
async def start_referee(
    settings: Settings,
    log: Log,
    logs: Path,
    *,
    bots: Sequence[BotSpec] = (),
    hidden: Sequence[Path] = (),
    built: Path | None = None,
    cores: Sequence[int] = (),
    listening: Listening = Listening(),  # noqa: B008
    tokens: Mapping[str, bytes] = {},
    debug: str | None = None,
    services: Mapping[str, "grpc.GenericRpcHandler"] = {},
    warm_seats: int = WARM_SEATS,
    first_copy: int = 1,
) -> AsyncIterator[LocalReferee]:
    """Start a referee in this process, yield its parts, and stop it when the block ends.

    `bots`, `hidden`, `built` and `cores` configure the sandbox, whose builds go beside `logs` by default.
    `tokens` has the hash of each remote bot's token. `services` are further gRPC services to serve. `Pool`
    describes `debug`, `warm_seats` and `first_copy`.

    An error in the referee itself ends the block. At the end, each remote bot's stream is closed with a
    status that makes the bot try to reconnect.
    """
    async with contextlib.AsyncExitStack() as stack:
        plain_loopback = listening.address.startswith("127.0.0.1:") and not listening.tls_cert
        sandbox, local = None, None if plain_loopback else "127.0.0.1:0"
        if settings.sandbox:
            socket = stack.enter_context(socket_path())
            built, limits = built or Folder(logs.parent).built, BuildLimits.usual(settings.registries)
            sandbox = Sandbox(
                socket=socket, hidden=hidden, bots=bots, built=built, build_limits=limits, cores=cores
            )
        concurrency = concurrency_of(settings)
        runtime, keyring = Runtime(log, concurrency), Keyring[Player]()
        remotes = {name: Player(runtime, name) for name in tokens}
        for name, token_hash in tokens.items():
            keyring[token_hash] = remotes[name]
        handlers = {service.SERVICE: service.play_handler(keyring.holder), **services}
        public, private = await stack.enter_async_context(serving(listening, handlers, local=local))
        launched, launched_address = keyring, private
        if sandbox:
            # Sandboxed bots get a separate server, so that they cannot use a remote bot's token, and nobody
            # outside can use theirs.
            launched, launched_address = Keyring[Player](), f"unix:{socket}"
            play = {service.SERVICE: service.play_handler(launched.holder)}
            await stack.enter_async_context(serving(Listening(launched_address), play))
        launcher = await stack.enter_async_context(Launcher(logs, sandbox=sandbox))
        starting = asyncio.Semaphore(min(concurrency, machine.cores()))
        context = LaunchContext(
            runtime, launcher, launched, launched_address, settings.clock.startup, starting
        )
        pool = Pool(
            context, concurrency=concurrency, debug=debug, warm_seats=warm_seats, first_copy=first_copy
        )
        seating = Seating(runtime, pool, remotes)
        ended_well = False
        try:
            async with runtime.running():
                yield LocalReferee(runtime, keyring, launcher, seating, concurrency, public, private)
            ended_well = True
        finally:
            for player in remotes.values():
                player.close("UNAVAILABLE", "the referee is stopping")
            await pool.close(patient=ended_well)
