"""What the commands that read a folder share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from brisca.errors import UsageError
from brisca.text import printable

if TYPE_CHECKING:
    from brisca.records.store import Entrant, Store

_NAMES_LISTED = 12


def storable(text: str | None) -> str | None:
    """An argument with bytes that are not text would stop SQLite."""
    return text and printable(text)


FolderArgument = Annotated[Path, typer.Argument(metavar="DIR", help="A tournament's folder, or an arena's.")]
TournamentOption = Annotated[
    str | None,
    typer.Option(
        metavar="ID|NAME",
        callback=storable,
        help="Which of an arena's tournaments. A name means the latest so named.",
    ),
]


def entrant_named(store: "Store", tournament: int, name: str) -> "Entrant":
    from difflib import get_close_matches

    from brisca.config.naming import name_key

    entrants = {name_key(entrant.name): entrant for entrant in store.entrants(tournament)}
    if found := entrants.get(name_key(name)):
        return found
    if len(entrants) <= _NAMES_LISTED:
        cure = f"The bots are {', '.join(entrant.name for entrant in entrants.values())}."
    elif close := get_close_matches(name_key(name), entrants):
        cure = f"Did you mean {' or '.join(entrants[key].name for key in close)}?"
    else:
        cure = "`brisca standings` lists the bots."
    raise UsageError(f"no bot in this tournament is named {name}. {cure}")
