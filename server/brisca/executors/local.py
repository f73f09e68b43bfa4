"""The executor that plays in this process. It alone can serve remote bots."""

import contextlib
from collections.abc import AsyncIterator, Sequence
from dataclasses import replace
from functools import partial

from brisca.config.options import Options
from brisca.config.spec import Entrant
from brisca.records.folder import Folder, write_whole
from brisca.records.store import Store
from brisca.referee.player import Player
from brisca.tournament.local_referee import LocalReferee, secret_paths, start_referee
from brisca.tournament.pairing_queue import PairingQueue
from brisca.tournament.preflight import Tried, build_all, start_all
from brisca.tournament.runner import Runner
from brisca.tournament.sample import play_trial
from brisca.v1 import referee_pb2


class LocalExecutor(PairingQueue):
    warm = True

    def __init__(self, referee: LocalReferee, folder: Folder, runner: Runner) -> None:
        super().__init__(referee.dispatcher, runner.settings, runner)
        self.referee = referee
        self._build = partial(build_all, folder=folder.path, sandboxed=runner.settings.sandbox)

    async def preflight(self, entrants: Sequence[Entrant]) -> Tried:
        return await start_all(self.referee, await self._build(self.referee, entrants))


@contextlib.asynccontextmanager
async def open_local(folder: Folder, runner: Runner) -> AsyncIterator[LocalExecutor]:
    options = runner.tournament.options
    async with start_referee(
        runner.settings,
        runner.log,
        folder.logs,
        bots=runner.bots,
        hidden=secret_paths(runner.bots, folder.path, options),
        listening=options.listening,
        tokens=await runner.recorder.call(Store.token_hashes),
        debug=options.debug,
    ) as referee:
        for player in referee.remotes.values():
            player.watchers.append(partial(_decline_practice, player))
        listening = replace(options.listening, address=referee.address)
        await runner.recorder.call(
            partial(_publish, folder, options.model_copy(update={"listening": listening}))
        )
        runner.log.info(
            "started", address=referee.address, epoch=runner.schedule.epoch, stored=runner.progress.stored
        )
        remote = [entrant.name for entrant in runner.schedule.with_matches_left() if entrant.spec.remote]
        runner.listener.invite(remote, listening, folder)
        yield LocalExecutor(referee, folder, runner)
        for player in referee.remotes.values():
            player.close("OK", "there is nothing more to play")


async def try_here(folder: Folder, runner: Runner, entrants: Sequence[Entrant]) -> Tried:
    """Build and start launched bots, and have them play. It tells nobody its address, and stores nothing."""
    hidden = secret_paths(runner.bots, folder.path, runner.tournament.options)
    async with start_referee(
        runner.settings, runner.log, folder.logs, bots=runner.bots, hidden=hidden
    ) as referee:
        tried = await LocalExecutor(referee, folder, runner).preflight(entrants)
        return tried if any(tried.values()) else await play_trial(referee, runner.settings, list(tried))


def _decline_practice(player: Player, hello: referee_pb2.Hello | None) -> None:
    if hello is not None and hello.practice:
        player.tell("no practice: this referee runs one tournament, and only an arena gives practice")


def _publish(folder: Folder, options: Options, store: Store) -> None:
    """The address is stored first, so that a resumed run listens wherever a bot was told to call."""
    store.update_tournament(store.tournament().id, options)
    write_whole(folder.address, options.listening.address + "\n")
