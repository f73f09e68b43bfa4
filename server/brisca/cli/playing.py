"""The steps that `run`, `duel` and `resume` share."""

import contextlib
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from brisca.bots.machine import Shortage
from brisca.cli.render.progress import Commentary, say
from brisca.cli.render.tables import print_summary
from brisca.config.naming import name_key
from brisca.config.settings import Settings
from brisca.config.spec import BotSpec
from brisca.errors import BriscaError, UsageError
from brisca.event_loop import run_loop
from brisca.executors.local import OpenExecutor, confinement_for, play_folder
from brisca.records import database
from brisca.records.folder import Folder
from brisca.records.store import Store
from brisca.referee.server import Listening
from brisca.results.summary import Summary, summarise
from brisca.tournament.create import choose_tokens, create_database, new_folder
from brisca.tournament.event import Event
from brisca.tournament.preflight import FailedToStart


def options_for(
    event: Event, listening: Listening, *, keep_going: bool, debug: str | None, cluster: str | None
) -> dict[str, Any]:
    """What is stored beside the settings. Mistakes are refused here, before anything is written."""
    listening.check()
    options = {
        "listening": asdict(listening),
        "keep_going": keep_going,
        "file": str(event.file.absolute()) if event.file else None,
    }
    if debug is not None:
        launched = {name_key(bot.name): bot.name for bot in event.bots if not bot.remote}
        if name_key(debug) not in launched:
            raise UsageError(
                f"--debug names a launched bot, and {debug} is none of: {', '.join(launched.values())}."
            )
        options["debug"] = launched[name_key(debug)]
    with confinement_for(event.bots, None, options, sandbox=event.settings.sandbox and cluster is None):
        return options


@contextlib.contextmanager
def joined(
    address: str | None, bots: Sequence[BotSpec], settings: Settings, options: Mapping[str, Any]
) -> Iterator[OpenExecutor | None]:
    """The cluster at `address`, once it is known that it can play these bots."""
    if address is None:
        yield None
        return
    from brisca.executors.ray.connection import connect
    from brisca.executors.ray.executor import coordinate
    from brisca.executors.ray.needs import refuse_unmet, refuse_unsuited

    refuse_unsuited(bots, settings, debug=options.get("debug"))
    with connect(address) as cluster:
        refuse_unmet(bots, settings, cluster.nodes())
        cluster.refuse_other_versions()
        yield partial(coordinate, cluster, say)


def play_new(
    event: Event,
    options: Mapping[str, Any],
    out: Path | None,
    *,
    cluster: str | None,
    web: str | None = None,
    show_private: bool = False,
) -> Summary:
    tokens = choose_tokens(event.bots, {})
    with (
        joined(cluster, event.bots, event.settings, options) as open_executor,
        new_folder(out, event.settings.name) as folder,
        pages(folder, web, show_private),
    ):
        for message in event.messages:
            say(message)
        create_database(folder, event.settings, event.bots, options, tokens)
        try:
            with folder.open(write=True) as store:
                return play(folder, store, open_executor, cluster)
        except FailedToStart:
            # Nothing was played, so the same command may be given again. The logs stay.
            database.remove(folder.database)
            raise


def play(folder: Folder, store: Store, open_executor: OpenExecutor | None, cluster: str | None) -> Summary:
    resume = shlex.join(["brisca", "resume", str(folder.path), *(["--cluster", cluster] if cluster else [])])
    try:
        with Commentary(folder) as commentary:
            run_loop(play_folder(folder, store, commentary, open_executor))
    except KeyboardInterrupt:
        say(f"Interrupted. To go on: {resume}")
        raise
    except BriscaError as error:
        if isinstance(error, Shortage) or (open_executor and not isinstance(error, FailedToStart)):
            raise BriscaError(f"{error}\nOnce that is mended, go on with: {resume}") from None
        raise
    return summarise(store, store.tournament(), running=False)


@contextlib.contextmanager
def pages(folder: Folder, address: str | None, show_private: bool) -> Iterator[None]:
    if address is None:
        yield
        return
    from brisca.web.process import pages_beside

    with pages_beside(folder.path, address, show_private=show_private) as url:
        say(f"Pages at {url}")
        yield


def conclude(summary: Summary, *, as_json: bool) -> None:
    """Print the result. A sequential test is a gate, which only H1 passes."""
    print_summary(summary, "json" if as_json else "table")
    if summary.duel and as_json:
        say(summary.duel.sentence())
    if summary.duel and summary.duel.test and summary.duel.verdict != "H1":
        raise SystemExit(1)
