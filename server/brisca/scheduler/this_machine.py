"""Sets up this machine to play the tournament of a folder, for `run`, `duel` and `resume`."""

import contextlib
from collections.abc import AsyncIterator, Sequence
from dataclasses import replace
from functools import partial

from brisca.config.options import Options
from brisca.config.spec import Entrant
from brisca.records.folder import Folder, write_whole
from brisca.records.store import Store
from brisca.referee.player import Player
from brisca.scheduler.play.local_referee import secret_paths
from brisca.scheduler.queue import JobQueue
from brisca.scheduler.sample import try_bots
from brisca.scheduler.workers.machine import Machine, children_pay, open_machine
from brisca.tournament.preflight import Tried
from brisca.tournament.runner import Runner
from brisca.v1 import referee_pb2


@contextlib.asynccontextmanager
async def open_this_machine(folder: Folder, runner: Runner) -> AsyncIterator[Machine]:
    """Start the referee and its workers, and tell the remote bots where to connect."""
    options, progress = runner.tournament.options, runner.progress
    launched = sum(not bot.remote for bot in runner.bots)
    share = launched * (launched - 1) / (len(runner.bots) * (len(runner.bots) - 1))
    matches = share * (progress.scheduled - progress.stored)
    async with open_machine(
        runner.settings,
        runner.log,
        folder,
        bots=runner.bots,
        hidden=secret_paths(runner.bots, folder.path, options),
        in_children=not options.debug and children_pay(runner.settings, matches),
        say=runner.listener.say,
        listening=options.listening,
        tokens=await runner.recorder.call(Store.token_hashes),
        debug=options.debug,
    ) as workforce:
        address, remotes = workforce.referee.address, workforce.referee.seating.remotes.values()
        for player in remotes:
            player.watchers.append(partial(_decline_practice, player))
        listening = replace(options.listening, address=address)
        published = options.model_copy(update={"listening": listening})
        await runner.recorder.call(partial(_publish, folder, published))
        runner.log.info("started", address=address, epoch=runner.schedule.epoch, stored=progress.stored)
        awaited = [entrant.name for entrant in runner.schedule.with_matches_left() if entrant.spec.remote]
        runner.listener.invite(awaited, listening, folder)
        yield workforce
        for player in remotes:
            player.close("OK", "there is nothing more to play")


async def try_here(folder: Folder, runner: Runner, entrants: Sequence[Entrant]) -> Tried:
    """Build and start these bots, play each against a built-in bot, and return why any of them failed.

    The referee's address is not published, and no match is stored.
    """
    hidden, say = secret_paths(runner.bots, folder.path, runner.tournament.options), runner.listener.say
    async with open_machine(
        runner.settings, runner.log, folder, bots=runner.bots, hidden=hidden, in_children=False, say=say
    ) as workforce:
        tried = await workforce.try_out(entrants)
        if any(tried.values()):
            return tried
        return await try_bots(JobQueue(workforce, runner.log), runner.settings, list(tried))


def _decline_practice(player: Player, hello: referee_pb2.Hello | None) -> None:
    if hello is not None and hello.practice:
        player.tell("no practice: this referee runs one tournament, and only an arena gives practice")


def _publish(folder: Folder, options: Options, store: Store) -> None:
    """Store the referee's address in the database, and then write it to the folder's `address` file.

    In that order, a resumed run always listens at the address that the bots were given.
    """
    store.update_tournament(store.tournament().id, options)
    write_whole(folder.address, options.listening.address + "\n")
