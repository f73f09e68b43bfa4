"""A referee at work on this machine: its server, its heartbeat, its processes and its remote bots."""

import asyncio
import contextlib
import math
import tempfile
from collections.abc import AsyncIterator, Coroutine, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import grpc

from brisca.bots import machine
from brisca.bots.launcher import Launcher
from brisca.bots.pool import Pool
from brisca.bots.sandbox import Sandbox
from brisca.bots.supervisor import LaunchContext
from brisca.config.spec import BotSpec
from brisca.referee import service
from brisca.referee.player import Player
from brisca.referee.runtime import Log, Runtime
from brisca.referee.server import Listening, serving
from brisca.referee.tokens import Keyring

Answer = TypeVar("Answer")


class Confinement(NamedTuple):
    sandbox: Sandbox
    socket: Path


@contextlib.contextmanager
def confined(bots: Sequence[BotSpec], hidden: Sequence[Path]) -> Iterator[Confinement]:
    """Raises UsageError where there is no working sandbox."""
    # A socket's path is limited to about 100 bytes, so it cannot live in the tournament's folder.
    with tempfile.TemporaryDirectory(prefix="brisca-") as folder:
        socket = Path(folder, "referee")
        yield Confinement(Sandbox(socket=socket, hidden=hidden, bots=bots), socket)


@dataclass
class LocalReferee:
    runtime: Runtime
    keyring: Keyring[Player]
    launcher: Launcher
    pool: Pool
    address: str
    concurrency: int
    remotes: dict[str, Player]
    local_address: str
    """Where this machine connects with no TLS."""

    async def guard(self, work: Coroutine[Any, Any, Answer]) -> Answer:
        """Await `work`, unless the referee itself breaks first."""
        task = asyncio.create_task(work)
        either: list[asyncio.Future[Any]] = [task, self.runtime.broken]
        try:
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        finally:
            task.cancel()
            await asyncio.wait([task])
        if self.runtime.broken.done():
            self.runtime.broken.result()
        return task.result()

    def send_everyone_home(self) -> None:
        for bot in self.remotes.values():
            bot.close("OK", "there is nothing more to play")


@contextlib.asynccontextmanager
async def start_referee(
    *,
    log: Log,
    logs: Path,
    listening: Listening,
    tokens: Mapping[str, bytes],
    concurrency: int | None = None,
    cpus: float = 1,
    startup: float = 30.0,
    confinement: Confinement | None = None,
    debug: str | None = None,
    services: Mapping[str, "grpc.GenericRpcHandler"] | None = None,
) -> AsyncIterator[LocalReferee]:
    """`tokens` are the remote bots' hashes. At the end, a bot not sent home is told to call again."""
    concurrency = concurrency or max(machine.cores() // max(math.ceil(cpus), 1), 1)
    runtime = Runtime(log, concurrency)
    keyring: Keyring[Player] = Keyring()
    remotes = {name: Player(runtime, name) for name in tokens}
    for name, token_hash in tokens.items():
        keyring.add(token_hash, remotes[name])
    plain_loopback = listening.address.startswith("127.0.0.1:") and not listening.tls_cert
    local = f"unix:{confinement.socket}" if confinement else None if plain_loopback else "127.0.0.1:0"
    handlers = {service.SERVICE: service.play_handler(keyring.holder), **(services or {})}
    heartbeat = asyncio.create_task(runtime.clock.run())
    runtime.watch(heartbeat)
    try:
        async with (
            serving(listening, handlers, local=local) as (public, private),
            Launcher(logs, sandbox=confinement.sandbox if confinement else None) as launcher,
        ):
            starting = asyncio.Semaphore(min(concurrency, machine.cores()))
            context = LaunchContext(runtime, launcher, keyring, private, startup, starting)
            pool = Pool(context, concurrency=concurrency, debug=debug)
            ended_well = False
            try:
                yield LocalReferee(runtime, keyring, launcher, pool, public, concurrency, remotes, private)
                ended_well = True
            finally:
                for bot in remotes.values():
                    bot.close("UNAVAILABLE", "the referee is stopping")
                await pool.close(patient=ended_well)
    finally:
        heartbeat.cancel()
