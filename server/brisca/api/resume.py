"""Going on with a stored tournament, after any corrections."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from brisca.api.playing import Host
from brisca.config.options import Listening
from brisca.errors import UsageError
from brisca.records.folder import Folder
from brisca.referee.server import check_listening
from brisca.results.summary import Summary, summarise
from brisca.tournament.corrections import Corrections, Corrector, refuse_changed


def resume(
    folder: Folder, corrections: Corrections, listening: Mapping[str, Any], host: Host, *, keep_going: bool
) -> Summary:
    with folder.open() as store:
        if store.is_arena():
            path = folder.path
            raise UsageError(f"{path} is an arena's folder. Its tournaments go on with: brisca serve {path}")
    with folder.locked(), folder.open(write=True) as store, host.pages(folder), ExitStack() as stack:
        tournament = store.tournament()
        options, keep_going = tournament.options, keep_going or tournament.options.keep_going
        # One transaction, so that corrections are undone if the tournament cannot go on with them.
        with store.transaction():
            messages = Corrector(store, corrections, keep_going=keep_going).apply(folder)
            summary = summarise(store, store.tournament(), running=False)
            if summary.state != "finished":
                refuse_changed(entrants := store.entrants(tournament.id))
                bots = [entrant.spec for entrant in entrants if entrant.disqualified is None]
                open_executor = stack.enter_context(host.executor(bots, tournament.settings, options))
                relied_on = "address" in listening or bool(store.token_hashes())
                changes = {
                    "listening": _usable(replace(options.listening, **listening), relied_on),
                    "keep_going": keep_going,
                }
                store.update_tournament(tournament.id, options.model_copy(update=changes))
        for message in messages:
            host.listener.say(message)
        return summary if summary.state == "finished" else host.play(folder, store, open_executor)


def _usable(listening: Listening, relied_on: bool) -> Listening:
    """Unless someone relies on the address, any free port will do when the old one is taken."""
    try:
        check_listening(listening)
    except UsageError:
        if relied_on:
            raise
        return Listening()
    return listening
