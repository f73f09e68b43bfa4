"""An arena at work, from its start to its stop."""

import asyncio
import contextlib
import gc
from collections.abc import Callable
from dataclasses import replace

from brisca.arena.authorisation import SERVICE, Authoriser, Caller
from brisca.arena.backup import skip_used_epochs
from brisca.arena.folder import ArenaFolder
from brisca.arena.league import League
from brisca.arena.metrics import Metrics, TimedRecorder
from brisca.arena.practice import Practice
from brisca.arena.queries import QueryThread, unfinished
from brisca.arena.registry import Registry, stored_bots
from brisca.arena.service import ArenaService
from brisca.arena.tournaments import Tournaments
from brisca.config.arena_settings import ArenaSettings
from brisca.records.log import referee_log
from brisca.records.recorder import Recorder
from brisca.referee.server import Listening
from brisca.referee.tokens import token_hash
from brisca.text import count
from brisca.tournament.local_referee import LocalReferee, start_referee

_SWEEP_SECONDS = 20


async def serve(
    home: ArenaFolder,
    settings: ArenaSettings,
    listening: Listening,
    metrics: Metrics,
    say: Callable[[str], None],
) -> None:
    """Runs until it is cancelled. The caller holds the folder's lock."""
    authoriser = Authoriser()
    authoriser.keyring.add(token_hash(home.read_admin_token()), Caller(None))
    async with contextlib.AsyncExitStack() as stack:
        store = stack.enter_context(home.open(write=True))
        reader = stack.enter_context(Recorder(stack.enter_context(home.open())))
        skip_used_epochs(store)
        bots, interrupted = stored_bots(store), unfinished(store)
        log = stack.enter_context(referee_log(home.log, rotate=True))
        recorder = stack.enter_context(TimedRecorder(store, metrics))
        referee = await stack.enter_async_context(
            start_referee(
                log=log,
                logs=home.logs,
                listening=listening,
                tokens={name: hashed for name, hashed, _ in bots if hashed},
                concurrency=settings.concurrency,
                cpus=settings.cpus,
                startup=settings.clock.startup,
                services={SERVICE.full_name: authoriser.handler()},
            )
        )
        practice = Practice(referee, settings, metrics)
        tournaments = Tournaments(referee, recorder, metrics, say)
        registry = Registry(referee, authoriser, recorder, practice, bots)
        service = ArenaService(registry, tournaments, QueryThread(reader))
        _add_gauges(metrics, referee, tournaments, practice)
        stack.callback(log.info, "stopped")
        for part in (practice, tournaments, service):
            stack.push_async_callback(part.close)
        stack.callback(authoriser.close)

        log.info("started", address=referee.address)
        for number in interrupted:
            await tournaments.start(number)
        authoriser.open(service, log)
        await asyncio.to_thread(
            home.publish, replace(listening, address=referee.address), referee.local_address
        )
        tls = ", with TLS" if listening.tls_cert else ""
        registered = count(len(registry.with_tokens()), "bot")
        say(f"The arena is open at {referee.address}{tls}, with {registered} registered.")
        sweeper = asyncio.create_task(_sweep())
        stack.callback(sweeper.cancel)
        if settings.every:
            league = League(settings.of_a_tournament(), registry, tournaments, log)
            await referee.guard(league.run(settings.every, say))
        else:
            await referee.guard(asyncio.Event().wait())


async def _sweep() -> None:
    """Finished pairings and streams are cycles that have lived long, which Python would keep for hours."""
    while True:
        await asyncio.sleep(_SWEEP_SECONDS)
        gc.collect()


def _add_gauges(
    metrics: Metrics, referee: LocalReferee, tournaments: Tournaments, practice: Practice
) -> None:
    def bots_connected() -> int:
        return sum(bot.connected for bot in list(referee.remotes.values()))

    metrics.gauge("connections", "Open Play streams, house bots' too.", lambda: referee.runtime.streams)
    metrics.gauge("bots_connected", "Registered bots with a connection.", bots_connected)
    metrics.gauge("tournaments_running", "Tournaments being played.", lambda: len(tournaments.running))
    metrics.gauge("practices_running", "Requests for practice being served.", lambda: len(practice.running))
    metrics.follow(referee.runtime.clock)
