"""An arena at work, from its start to its stop."""

import asyncio
import contextlib
import gc
from collections.abc import Callable
from dataclasses import replace

from brisca.arena.authorisation import SERVICE, Authoriser, Caller
from brisca.arena.folder import ArenaFolder
from brisca.arena.league import hold_league
from brisca.arena.metrics import Metrics, TimedRecorder
from brisca.arena.practice import Practice
from brisca.arena.queries import QueryThread, is_over
from brisca.arena.registry import Registry
from brisca.arena.service import ArenaService
from brisca.arena.tournaments import Tournaments
from brisca.config.arena_settings import ArenaSettings
from brisca.config.options import Listening
from brisca.records.log import referee_log
from brisca.records.recorder import Recorder
from brisca.referee.tokens import token_hash
from brisca.tasks import gather
from brisca.text import count
from brisca.tournament.local_referee import start_referee

_SWEEP_SECONDS = 20


async def serve(
    folder: ArenaFolder,
    settings: ArenaSettings,
    listening: Listening,
    metrics: Metrics,
    say: Callable[[str], None],
) -> None:
    """Runs until it is cancelled. The caller holds the folder's lock."""
    authoriser = Authoriser()
    authoriser.keyring[token_hash(folder.read_admin_token())] = Caller(None)
    async with contextlib.AsyncExitStack() as stack:
        store = stack.enter_context(folder.open(write=True))
        reader = stack.enter_context(Recorder(stack.enter_context(folder.open())))
        store.skip_used_epochs()
        interrupted = [one.id for one in store.tournaments() if not one.stopped and not is_over(store, one)]
        log = stack.enter_context(referee_log(folder.log, rotate=True))
        recorder = stack.enter_context(TimedRecorder(store, metrics))
        services = {SERVICE.full_name: authoriser.handler()}
        referee = await stack.enter_async_context(
            start_referee(settings, log, folder.logs, listening=listening, services=services)
        )
        practice = Practice(referee, settings, metrics)
        tournaments = Tournaments(referee, recorder, metrics, say)
        registry = Registry(referee, authoriser.keyring, recorder, practice)
        for bot in store.remote_bots():
            registry.enrol(*bot)
        service = ArenaService(registry, tournaments, QueryThread(reader))
        metrics.follow(referee, tournaments.running, practice.running)
        stack.callback(log.info, "stopped")
        for part in (practice, tournaments, service):
            stack.push_async_callback(part.close)
        stack.callback(authoriser.close)

        log.info("started", address=referee.address)
        for number in interrupted:
            await tournaments.start(number)
        authoriser.open(service, log)
        await asyncio.to_thread(
            folder.publish, replace(listening, address=referee.address), referee.local_address
        )
        tls = ", with TLS" if listening.tls_cert else ""
        registered = count(len(registry.with_tokens()), "bot")
        say(f"The arena is open at {referee.address}{tls}, with {registered} registered.")
        await gather([_collect_cycles(), hold_league(settings, registry, tournaments, log, say)])


async def _collect_cycles() -> None:
    """Finished pairings and streams are cycles that have lived long, which Python would keep for hours."""
    while True:
        await asyncio.sleep(_SWEEP_SECONDS)
        gc.collect()
