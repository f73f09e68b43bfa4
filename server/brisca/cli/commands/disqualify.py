"""Make a bot's matches count for nobody. They stay stored."""

import shlex
from pathlib import Path

from brisca.cli import options
from brisca.cli.render.columns import print_wrapped
from brisca.config.naming import entrant_named
from brisca.errors import UsageError
from brisca.records.disqualification import disqualify
from brisca.records.folder import Folder
from brisca.text import count
from brisca.tournament.phases import settle_later_pairings


def command(
    path: Path = options.FOLDER,
    name: str = options.argument("NAME", "The bot."),
    reason: str = options.option(
        "TEXT", "The reason, which only you and that entrant can see.", callback=options.storable, default=""
    ),
    undo: bool = options.switch("--undo", "Let the bot's matches count again."),
    redo_later: bool = options.REDO_LATER,
    tournament: str | None = options.TOURNAMENT,
) -> None:
    if not undo and not reason.strip():
        raise UsageError('say why, for the record and for that entrant: add --reason "TEXT"')
    with Folder(path).open(write=True) as store, store.transaction():
        chosen = store.tournament(tournament).id
        entrant = entrant_named(store.entrants(chosen), name)
        matches = count(disqualify(store, chosen, entrant.number, reason.strip(), undo=undo), "stored match")
        later = settle_later_pairings(store, chosen, redo_later=redo_later)
        if later and Folder(path).has_referee():
            raise UsageError("stop the referee first, since what it is playing would be set aside")
        command = "serve" if store.is_arena() else "resume"
    if undo:
        print_wrapped(f"{entrant.name} is reinstated, with its {matches}.")
    else:
        print_wrapped(f"{entrant.name} is disqualified, and its {matches} will count for nobody.")
    for line in later:
        print_wrapped(f"{line} Go on with: {shlex.join(['brisca', command, str(path)])}")
