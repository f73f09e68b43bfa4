"""Write every replay, or every turn, as JSON Lines."""

import sys
from pathlib import Path

from brisca.cli import options
from brisca.cli.output_file import with_output_file
from brisca.config.naming import entrant_named
from brisca.errors import BriscaError, UsageError
from brisca.records.export import replay_line, turn_lines
from brisca.records.folder import Folder
from brisca.records.search import find_replays
from brisca.results.cache import ResultsCache
from brisca.results.privacy import Recipient


@with_output_file
def command(
    path: Path = options.FOLDER,
    turns: bool = options.switch(
        "--turns", "Write a line for each turn, with its action and outcome, for training."
    ),
    bot: str | None = options.option(
        "NAME", "Export only this bot's matches or turns, without others' private data."
    ),
    redact: bool = options.switch(
        "--redact", "Leave out paths, and all notes, fault details and output but those of --bot."
    ),
    show_private: bool = options.switch(
        "--show-private", "With --bot, keep the other bots' notes and output."
    ),
    tournament: str | None = options.TOURNAMENT,
) -> None:
    if redact and show_private:
        raise UsageError("--redact leaves out what --show-private keeps, so give only one of them")
    # A turn holds only what its own seat saw, so an export of turns needs no redaction.
    redact = redact or (bot is not None and not show_private and not turns)
    with Folder(path).open() as store:
        chosen = store.tournament(tournament).id
        entrant = None if bot is None else entrant_named(store.entrants(chosen), bot)
        name, number = (entrant.name, entrant.number) if entrant else (None, None)
        replays = find_replays(store, chosen, bot=number)
        if redact:
            recipient = Recipient(store, ResultsCache(1).board(store, chosen, running=False), name)
            if not recipient.sees_replays:
                raise UsageError(
                    "the gauntlet is unfinished, so a replay would give its deals away. "
                    "For an export that only you will read, leave out --redact and add --show-private."
                )
            replays = map(recipient.redacted, replays)
        try:
            for replay in replays:
                for line in turn_lines(replay, name) if turns else [replay_line(replay)]:
                    sys.stdout.write(line + "\n")
            sys.stdout.flush()
        except BrokenPipeError:
            raise
        except OSError as error:
            raise BriscaError(
                f"the export is incomplete, since writing it failed: {error.strerror}"
            ) from None
