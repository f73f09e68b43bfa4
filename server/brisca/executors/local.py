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
from brisca.referee.player import Bot
from brisca.referee.runtime import Log
from brisca.referee.server import Listening
from brisca.tournament.local_referee import Confinement, confined, open_site
from brisca.tournament.pairing_queue import Venue
from brisca.tournament.preflight import FailedToStart, try_out
from brisca.tournament.runner import Audience, Director
from brisca.tournament.schedule import Entry, Pairing
from brisca.v1 import referee_pb2


class Herald(Audience, Protocol):
    def announce(self, director: Director) -> None:
        """The schedule is known, and nothing has started."""

    def invite(self, names: Sequence[str], listening: Listening) -> None:
        """These remote bots may now connect."""

    def begin(self) -> None: ...


class Ground(Protocol):
    """Somewhere other than this machine where launched bots play."""

    async def try_out(self, entries: Sequence[Entry]) -> dict[Entry, str | None]:
        """Each entry, with its program recorded, and why it failed to start if it did."""

    async def play(self, pairings: Iterator[Pairing]) -> None: ...


Away = Callable[[Folder, Director, Log, Sequence[Path]], contextlib.AbstractAsyncContextManager[Ground]]
"""Opens a ground. The paths are what no bot may see."""


def _secrets(bots: Sequence[BotSpec], folder: Path | None, options: Mapping[str, Any]) -> list[Path]:
    paths = [folder, options.get("file"), options["listening"]["tls_key"], *(bot.token_file for bot in bots)]
    return [Path(path) for path in paths if path]


def confinement_for(
    bots: Sequence[BotSpec], folder: Path | None, options: Mapping[str, Any], *, sandbox: bool
) -> contextlib.AbstractContextManager[Confinement | None]:
    return confined(bots, _secrets(bots, folder, options)) if sandbox else contextlib.nullcontext()


async def conduct(folder: Folder, store: Store, herald: Herald, away: Away | None = None) -> None:
    """The caller holds the folder's lock."""
    tournament = store.tournament()
    options = tournament.options
    bots = [BotSpec.from_json(entrant.spec) for entrant in store.entrants(tournament.id)]
    tokens = {name: hashed for name, hashed in store.token_hashes().items() if hashed}
    sandbox = tournament.settings["sandbox"] and not away
    with (
        confinement_for(bots, folder.path, options, sandbox=sandbox) as confinement,
        referee_log(folder.log) as log,
        Recorder(store) as recorder,
    ):
        director = await Director.load(tournament.id, recorder, log, herald)
        settings = director.settings
        herald.announce(director)
        wanted = director.schedule.with_matches_left()
        launched = [entry for entry in wanted if not entry.spec.remote and entry not in director.bench]
        if away:
            async with away(folder, director, log, _secrets(bots, folder.path, options)) as ground:
                log.info("started", epoch=director.schedule.epoch, stored=director.stored)
                _admit(director, await ground.try_out(launched))
                herald.begin()
                await director.run(ground.play)
                log.info("finished", matches=director.stored)
            return
        listening = Listening(**options["listening"])
        async with open_site(
            log=log,
            logs=folder.logs,
            listening=listening,
            tokens=tokens,
            concurrency=settings.concurrency,
            cpus=settings.cpus,
            startup=settings.clock.startup,
            confinement=confinement,
            debug=options.get("debug"),
        ) as site:
            for bot in site.remotes.values():
                bot.watchers.append(partial(_decline_practice, bot))
            listening = replace(listening, address=site.address)
            await recorder.call(partial(_publish, folder, listening))
            log.info("started", address=site.address, epoch=director.schedule.epoch, stored=director.stored)
            herald.invite([entry.name for entry in wanted if entry.spec.remote], listening)
            _admit(director, await site.guard(try_out(site, launched, folder=folder.path, sandboxed=sandbox)))
            herald.begin()
            await site.guard(director.run(Venue(site, settings, director).play))
            log.info("finished", matches=director.stored)
            site.send_everyone_home()


def _decline_practice(bot: Bot, hello: referee_pb2.Hello | None) -> None:
    if hello is not None and hello.practice:
        bot.tell("no practice: this referee runs one tournament, and only an arena gives practice")


def _publish(folder: Folder, listening: Listening, store: Store) -> None:
    """The address is stored first, so that a resumed run listens wherever a bot was told to call."""
    tournament = store.tournament()
    store.update_tournament(tournament.id, "options", {**tournament.options, "listening": asdict(listening)})
    write_whole(folder.address, listening.address + "\n")


def _admit(director: Director, tried: Mapping[Entry, str | None]) -> None:
    failures = {entry: why for entry, why in tried.items() if why}
    if failures and not director.tournament.options["keep_going"]:
        raise FailedToStart(failures)
    for entry, why in failures.items():
        director.bench.add(entry, why)
    director.enrol([entry for entry in tried if entry not in failures])
