"""An arena at work, from its start to its stop."""

import asyncio
import contextlib
import gc
from collections.abc import Callable
from dataclasses import replace

from brisca.arena.authorisation import SERVICE, Caller, Gate
from brisca.arena.backup import skip_used_epochs
from brisca.arena.folder import Home
from brisca.arena.league import League
from brisca.arena.metrics import Metrics, TimedRecorder
from brisca.arena.practice import Practice
from brisca.arena.queries import Archive, unfinished
from brisca.arena.registry import Registry, stored_bots
from brisca.arena.service import ArenaService
from brisca.arena.tournaments import Tournaments
from brisca.config.arena_settings import ArenaSettings
from brisca.records.log import referee_log
from brisca.records.recorder import Recorder
from brisca.referee.server import Listening
from brisca.referee.tokens import token_hash
from brisca.text import count
from brisca.tournament.local_referee import Site, open_site

_SWEEP_SECONDS = 20


async def serve(
    home: Home, settings: ArenaSettings, listening: Listening, metrics: Metrics, say: Callable[[str], None]
) -> None:
    """Runs until it is cancelled. The caller holds the folder's lock."""
    gate = Gate()
    gate.keyring.add(token_hash(home.read_admin_token()), Caller(None))
    async with contextlib.AsyncExitStack() as stack:
        store = stack.enter_context(home.open(write=True))
        reader = stack.enter_context(Recorder(stack.enter_context(home.open())))
        skip_used_epochs(store)
        bots, interrupted = stored_bots(store), unfinished(store)
        log = stack.enter_context(referee_log(home.log, rotate=True))
        recorder = stack.enter_context(TimedRecorder(store, metrics))
        site = await stack.enter_async_context(
            open_site(
                log=log,
                logs=home.logs,
                listening=listening,
                tokens={name: hashed for name, hashed, _ in bots if hashed},
                concurrency=settings.concurrency,
                cpus=settings.cpus,
                startup=settings.clock.startup,
                services={SERVICE.full_name: gate.handler()},
            )
        )
        practice = Practice(site, settings, metrics)
        tournaments = Tournaments(site, recorder, metrics, say)
        registry = Registry(site, gate, recorder, practice, bots)
        service = ArenaService(registry, tournaments, Archive(reader))
        _add_gauges(metrics, site, tournaments, practice)
        stack.callback(log.info, "stopped")
        for part in (practice, tournaments, service):
            stack.push_async_callback(part.close)
        stack.callback(gate.close)

        log.info("started", address=site.address)
        for number in interrupted:
            await tournaments.start(number)
        gate.open(service, log)
        await asyncio.to_thread(home.publish, replace(listening, address=site.address), site.local_address)
        tls = ", with TLS" if listening.tls_cert else ""
        registered = count(len(registry.with_tokens()), "bot")
        say(f"The arena is open at {site.address}{tls}, with {registered} registered.")
        sweeper = asyncio.create_task(_sweep())
        stack.callback(sweeper.cancel)
        if settings.every:
            league = League(settings.of_a_tournament(), registry, tournaments, log)
            await site.guard(league.run(settings.every, say))
        else:
            await site.guard(asyncio.Event().wait())


async def _sweep() -> None:
    """Finished pairings and streams are cycles that have lived long, which Python would keep for hours."""
    while True:
        await asyncio.sleep(_SWEEP_SECONDS)
        gc.collect()


def _add_gauges(metrics: Metrics, site: Site, tournaments: Tournaments, practice: Practice) -> None:
    def bots_connected() -> int:
        return sum(bot.connected for bot in list(site.remotes.values()))

    metrics.gauge("connections", "Open Play streams, house bots' too.", lambda: site.hall.streams)
    metrics.gauge("bots_connected", "Registered bots with a connection.", bots_connected)
    metrics.gauge("tournaments_running", "Tournaments being played.", lambda: len(tournaments.running))
    metrics.gauge("practices_running", "Requests for practice being served.", lambda: len(practice.running))
    metrics.follow(site.hall.clock)
