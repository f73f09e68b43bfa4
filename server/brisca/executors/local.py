"""A tournament's folder, played to its end."""

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any, Protocol

from brisca.config.spec import BotSpec
from brisca.records.folder import Folder, write_whole
from brisca.records.log import referee_log
from brisca.records.recorder import Recorder
from brisca.records.store import Store
from brisca.referee.player import Player
from brisca.referee.runtime import Log
from brisca.referee.server import Listening
from brisca.tournament.local_referee import Confinement, confined, start_referee
from brisca.tournament.pairing_queue import PairingQueue
from brisca.tournament.preflight import FailedToStart, preflight
from brisca.tournament.runner import ProgressListener, Runner
from brisca.tournament.schedule import Entry, Pairing
from brisca.v1 import referee_pb2


class StartListener(ProgressListener, Protocol):
    def announce(self, runner: Runner) -> None:
        """The schedule is known, and nothing has started."""

    def invite(self, names: Sequence[str], listening: Listening) -> None:
        """These remote bots may now connect."""

    def begin(self) -> None: ...


class Executor(Protocol):
    """Somewhere other than this machine where launched bots play."""

    async def preflight(self, entries: Sequence[Entry]) -> dict[Entry, str | None]:
        """Each entry, with its program recorded, and why it failed to start if it did."""

    async def play(self, pairings: Iterator[Pairing]) -> None: ...


OpenExecutor = Callable[
    [Folder, Runner, Log, Sequence[Path]], contextlib.AbstractAsyncContextManager[Executor]
]
"""Opens a ground. The paths are what no bot may see."""


def _secrets(bots: Sequence[BotSpec], folder: Path | None, options: Mapping[str, Any]) -> list[Path]:
    paths = [folder, options.get("file"), options["listening"]["tls_key"], *(bot.token_file for bot in bots)]
    return [Path(path) for path in paths if path]


def confinement_for(
    bots: Sequence[BotSpec], folder: Path | None, options: Mapping[str, Any], *, sandbox: bool
) -> contextlib.AbstractContextManager[Confinement | None]:
    return confined(bots, _secrets(bots, folder, options)) if sandbox else contextlib.nullcontext()


async def play_folder(
    folder: Folder, store: Store, listener: StartListener, open_executor: OpenExecutor | None = None
) -> None:
    """The caller holds the folder's lock."""
    tournament = store.tournament()
    options = tournament.options
    bots = [BotSpec.from_json(entrant.spec) for entrant in store.entrants(tournament.id)]
    tokens = {name: hashed for name, hashed in store.token_hashes().items() if hashed}
    sandbox = tournament.settings["sandbox"] and not open_executor
    with (
        confinement_for(bots, folder.path, options, sandbox=sandbox) as confinement,
        referee_log(folder.log) as log,
        Recorder(store) as recorder,
    ):
        runner = await Runner.load(tournament.id, recorder, log, listener)
        settings = runner.settings
        listener.announce(runner)
        wanted = runner.schedule.with_matches_left()
        launched = [entry for entry in wanted if not entry.spec.remote and entry not in runner.bench]
        if open_executor:
            async with open_executor(folder, runner, log, _secrets(bots, folder.path, options)) as executor:
                log.info("started", epoch=runner.schedule.epoch, stored=runner.stored)
                _admit(runner, await executor.preflight(launched))
                listener.begin()
                await runner.run(executor.play)
                log.info("finished", matches=runner.stored)
            return
        listening = Listening(**options["listening"])
        async with start_referee(
            log=log,
            logs=folder.logs,
            listening=listening,
            tokens=tokens,
            concurrency=settings.concurrency,
            cpus=settings.cpus,
            startup=settings.clock.startup,
            confinement=confinement,
            debug=options.get("debug"),
        ) as referee:
            for bot in referee.remotes.values():
                bot.watchers.append(partial(_decline_practice, bot))
            listening = replace(listening, address=referee.address)
            await recorder.call(partial(_publish, folder, listening))
            log.info("started", address=referee.address, epoch=runner.schedule.epoch, stored=runner.stored)
            listener.invite([entry.name for entry in wanted if entry.spec.remote], listening)
            _admit(
                runner,
                await referee.guard(preflight(referee, launched, folder=folder.path, sandboxed=sandbox)),
            )
            listener.begin()
            await referee.guard(runner.run(PairingQueue(referee, settings, runner).play))
            log.info("finished", matches=runner.stored)
            referee.send_everyone_home()


def _decline_practice(bot: Player, hello: referee_pb2.Hello | None) -> None:
    if hello is not None and hello.practice:
        bot.tell("no practice: this referee runs one tournament, and only an arena gives practice")


def _publish(folder: Folder, listening: Listening, store: Store) -> None:
    """The address is stored first, so that a resumed run listens wherever a bot was told to call."""
    tournament = store.tournament()
    store.update_tournament(tournament.id, "options", {**tournament.options, "listening": asdict(listening)})
    write_whole(folder.address, listening.address + "\n")


def _admit(runner: Runner, tried: Mapping[Entry, str | None]) -> None:
    failures = {entry: why for entry, why in tried.items() if why}
    if failures and not runner.tournament.options["keep_going"]:
        raise FailedToStart(failures)
    for entry, why in failures.items():
        runner.bench.add(entry, why)
    runner.enrol([entry for entry in tried if entry not in failures])
