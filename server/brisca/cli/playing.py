"""The steps that `run`, `duel` and `resume` share."""

import contextlib
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from brisca.cli.progress import Commentary, say
from brisca.cli.tables import print_summary
from brisca.errors import UsageError
from brisca.launch.naming import name_key
from brisca.records import database
from brisca.records.folder import Folder
from brisca.records.store import Store
from brisca.referee.listening import Listening
from brisca.stats.summary import Summary, summarise
from brisca.tournament.conduct import conduct, confinement_for
from brisca.tournament.file import Event
from brisca.tournament.founding import choose_tokens, found, new_folder
from brisca.tournament.loop import run_loop
from brisca.tournament.tryout import FailedToStart


def options_for(event: Event, listening: Listening, *, keep_going: bool, debug: str | None) -> dict[str, Any]:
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
    with confinement_for(event.bots, None, options, sandbox=event.settings.sandbox):
        return options


def play_new(
    event: Event, options: Mapping[str, Any], out: Path | None, *, web: str | None, show_private: bool
) -> Summary:
    tokens = choose_tokens(event.bots, {})
    with new_folder(out, event.settings.name) as folder, pages(folder, web, show_private):
        for message in event.messages:
            say(message)
        found(folder, event.settings, event.bots, options, tokens)
        try:
            with folder.open(write=True) as store:
                return play(folder, store)
        except FailedToStart:
            # Nothing was played, so the same command may be given again. The logs stay.
            database.remove(folder.database)
            raise


def play(folder: Folder, store: Store) -> Summary:
    try:
        with Commentary(folder) as commentary:
            run_loop(conduct(folder, store, commentary))
    except KeyboardInterrupt:
        say(f"Interrupted. To go on: brisca resume {shlex.quote(str(folder.path))}")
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
