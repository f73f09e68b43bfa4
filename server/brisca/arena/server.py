"""Starts all the parts of an arena, runs them, and stops them in order."""

import asyncio
import contextlib
import gc
import math
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from brisca.arena.authorisation import SERVICE, Authoriser, Caller
from brisca.arena.build_queue import BuildQueue
from brisca.arena.challenges import Challenges
from brisca.arena.folder import ArenaFolder
from brisca.arena.history import RatingHistory
from brisca.arena.languages import describe_languages, missing_toolchains
from brisca.arena.league import hold_league
from brisca.arena.metrics import Metrics, TimedRecorder
from brisca.arena.noticeboard import Noticeboard
from brisca.arena.practice import Practice
from brisca.arena.queries import QueryThread, is_over
from brisca.arena.registry import Registry
from brisca.arena.restoring import catch_up_on_tokens
from brisca.arena.service import ArenaService
from brisca.arena.submissions import Submissions
from brisca.arena.team_service import TeamService
from brisca.arena.tournaments import OpenCluster, Tournaments
from brisca.arena.version_files import VersionFiles
from brisca.arena.versions import as_hosted
from brisca.config.arena_settings import ArenaSettings
from brisca.config.options import Listening
from brisca.launching.mounts import real
from brisca.new_bot import TEMPLATES
from brisca.records.log import referee_log
from brisca.records.recorder import Recorder
from brisca.records.store import Store, Tournament
from brisca.records.tournament_lists import league_tournaments
from brisca.referee.tokens import token_hash
from brisca.scheduler.workers.machine import children_pay, open_machine
from brisca.tasks import gather
from brisca.text import count

_SWEEP_SECONDS = 20


async def serve(
    folder: ArenaFolder,
    settings: ArenaSettings,
    listening: Listening,
    metrics: Metrics,
    say: Callable[[str], None],
    cluster: OpenCluster | None = None,
) -> None:
    """Run the arena until this task is cancelled. The caller must hold the folder's lock."""
    authoriser = Authoriser()
    async with contextlib.AsyncExitStack() as stack:
        store = stack.enter_context(folder.open(write=True))
        catch_up_on_tokens(folder, store, say)
        authoriser.keyring[token_hash(folder.read_admin_token())] = Caller(None)
        reader = stack.enter_context(Recorder(stack.enter_context(folder.open())))
        store.skip_used_epochs()
        interrupted = _to_resume(store, folder, settings)
        log = stack.enter_context(referee_log(folder.log, rotate=True))
        recorder = stack.enter_context(TimedRecorder(store, metrics))
        services = {SERVICE.full_name: authoriser.handler()}
        hosting, hidden = (
            settings.submissions,
            [real(folder.path), *map(Path, filter(None, [listening.tls_key]))],
        )
        sandbox = hosting.enabled or any(tournament.settings.sandbox for tournament in interrupted)
        own = settings.model_copy(
            update={"sandbox": sandbox, "cpus": hosting.cpus if sandbox else settings.cpus}
        )
        machine = await stack.enter_async_context(
            open_machine(
                own,
                log,
                folder,
                bots=(),
                hidden=hidden,
                in_children=hosting.enabled and children_pay(own, math.inf),
                say=say,
                listening=listening,
                services=services,
            )
        )
        referee = machine.referee
        practice, queries = Practice(referee, settings, metrics), QueryThread(reader)
        tournaments = Tournaments(machine, recorder, metrics, say, cluster)
        history = RatingHistory(queries, recorder)
        tournaments.after_each = history.refresh
        registry = Registry(referee, authoriser.keyring, recorder, practice, settings, folder.unpacked)
        registry.load(store)
        files = VersionFiles(folder, registry, tournaments)
        builds = BuildQueue(folder, settings, hidden, machine, registry, files, recorder)
        noticeboard = Noticeboard(store, hosting, registry, recorder, log)
        submissions = Submissions(folder, hosting, registry, builds, files, recorder, noticeboard)
        metrics.follow(referee, tournaments.running, practice.running, lambda: len(builds.pending))
        stack.callback(log.info, "stopped")
        for part in (practice, tournaments, registry, builds):
            stack.push_async_callback(part.close)
        stack.callback(authoriser.close)

        log.info("started", address=referee.address)
        builds.recover(store)
        if hosting.enabled:
            say(f"Builds may reach {', '.join(builds.registries) or 'no host'}.")
            lacking = await asyncio.to_thread(missing_toolchains)
            folder.record_languages([language for language in TEMPLATES if language not in lacking])
            say(describe_languages(lacking))
        for tournament in interrupted:
            await tournaments.start(tournament.id)
        await builds.review()
        parts = [
            ArenaService(settings, registry, tournaments, queries, submissions),
            TeamService(folder, registry, submissions, builds, history, queries, log),
            Challenges(folder, settings, registry, tournaments, queries, recorder),
            noticeboard,
        ]
        authoriser.open(parts, log)
        await asyncio.to_thread(
            folder.publish, replace(listening, address=referee.address), referee.local_address
        )
        tls = ", with TLS" if listening.tls_cert else ""
        registered = count(len(registry.with_tokens()), "bot")
        say(f"The arena is open at {referee.address}{tls}, with {registered} registered.")
        league = hold_league(settings, registry, tournaments, log, say)
        await gather([league, builds.run(), history.run(), _collect_cycles()])


def _to_resume(store: Store, folder: ArenaFolder, settings: ArenaSettings) -> list[Tournament]:
    """Return the unfinished tournaments that should be resumed, and mark the others as stopped.

    A tournament that the arena started on its schedule is not resumed if a later one exists. No tournament is
    resumed if the built files of one of its bots are missing.
    """
    latest, found = [tournament.id for tournament in league_tournaments(store, 1)], []
    for tournament in [one for one in store.tournaments() if not one.stopped and not is_over(store, one)]:
        if tournament.options.league and tournament.id not in latest:
            store.stop(tournament.id, "cut")
            continue
        hosted = [one for one in store.entrants(tournament.id) if one.spec.hosted]
        if not all((folder.unpacked / Path(one.spec.dir).name).is_dir() for one in hosted):
            # A version whose files have been deleted would lose every match through no fault of its own.
            store.stop(tournament.id, "cancelled")
            continue
        found.append(tournament)
        for entrant in hosted:
            spec = as_hosted(entrant.spec, folder.unpacked, settings.submissions)
            store.update_entrant(tournament.id, entrant.number, "spec", spec.to_json())
    return found


async def _collect_cycles() -> None:
    """Run the garbage collector at regular intervals, until this task is cancelled.

    Finished pairings and streams are long-lived reference cycles, which Python would otherwise keep for
    hours.
    """
    while True:
        await asyncio.sleep(_SWEEP_SECONDS)
        gc.collect()
