"""Say how a bot could be stronger, with code to paste. Also show its worst moves, and how much was luck.

Each move is judged from what the bot's seat could see. Of a very large tournament, a sample is judged.
"""

import json
import os
import shlex
from pathlib import Path

from brisca.cli import options
from brisca.cli.output_file import with_output_file
from brisca.cli.render.progress import counting
from brisca.cli.render.review import print_review
from brisca.config.naming import entrant_named, find_entrant
from brisca.errors import UsageError
from brisca.records.export_file import opened_export
from brisca.records.folder import Folder
from brisca.records.review_sample import Sampled, from_export, from_store
from brisca.records.store import Store
from brisca.review.summary import review
from brisca.terminal import say
from brisca.text import count

_ARENAS_TOURNAMENTS = 20


@with_output_file
def command(
    path: Path = options.FOLDER_OR_EXPORT,
    bot: str = options.option("NAME", "The bot to review.", default=..., callback=options.storable),
    as_json: bool = options.switch("--json", "Print the review as JSON."),
    tournament: str | None = options.TOURNAMENT,
) -> None:
    if os.path.isdir(path):
        with Folder(path).open() as store, store.snapshot():
            sampled = _from_folder(store, bot, tournament)
    else:
        with opened_export(path, tournament) as (file, name):
            sampled = from_export(file, name, bot)
    if not sampled.replays:
        raise UsageError(f"{sampled.bot} has played no match yet, so there is nothing to review")
    with counting(f"Judging {count(len(sampled.replays), 'match')}", len(sampled.replays)) as advance:
        found = review(*sampled, advance)
    if as_json:
        print(json.dumps(found.to_json(), indent=2))
    else:
        # A leading ./ keeps a path that starts with a dash from being mistaken for a flag.
        argument = os.path.join(".", path) if str(path).startswith("-") else str(path)
        print_review(found, f"brisca replay {shlex.quote(argument)}")


def _from_folder(store: Store, bot: str, tournament: str | None) -> Sampled:
    if tournament is not None or not store.is_arena():
        number = store.tournament(tournament).id
        entrant = entrant_named(store.entrants(number), bot)
        return from_store(store, entrant.name, {number: entrant.number})
    entrants = ((one.id, find_entrant(store.entrants(one.id), bot)) for one in reversed(store.tournaments()))
    found = ((number, entrant) for number, entrant in entrants if entrant)
    if not (first := next(found, None)):
        raise UsageError(f"no bot named {bot} has entered a tournament of this arena")
    latest, entered = first[1], {first[0]: first[1].number}
    for number, entrant in found:
        if (
            len(entered) == _ARENAS_TOURNAMENTS
            or entrant.version != latest.version
            or entrant.name != latest.name
        ):
            break
        entered[number] = entrant.number
    version = f", with version {latest.version}" if latest.version else ""
    taken = f"{latest.name}'s latest {count(len(entered), 'tournament')}{version}"
    say(f"Taking {taken}. --tournament chooses one.")
    return from_store(store, latest.name, entered)
