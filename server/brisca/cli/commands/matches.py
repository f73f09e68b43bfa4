"""Find matches, in the schedule's order."""

from pathlib import Path

from brisca.cli import options
from brisca.cli.output_file import with_output_file
from brisca.cli.render.match_list import print_match_data, print_matches
from brisca.config.naming import entrant_named, name_key
from brisca.config.settings import Settings
from brisca.errors import UsageError
from brisca.records.folder import Folder
from brisca.records.search import find_matches


@with_output_file
def command(
    path: Path = options.FOLDER,
    bot: str | None = options.option("NAME", "Only this bot's matches."),
    lost: bool = options.switch("--lost", "List only the matches that --bot lost."),
    faults: bool = options.switch(
        "--faults", "List only the matches with a fault. With --bot, only with a fault by that bot."
    ),
    stage: str | None = options.option("NAME", "List only the matches of this stage."),
    format: options.OutputFormat = options.FORMAT,
    tournament: str | None = options.TOURNAMENT,
) -> None:
    if lost and bot is None:
        raise UsageError("--lost needs to know whose losses to list: add --bot NAME")
    with Folder(path).open() as store, store.snapshot():
        chosen = store.tournament(tournament)
        number = None if bot is None else entrant_named(store.entrants(chosen.id), bot).number
        deals = None if stage is None else _deals_of(chosen.settings, stage)
        results = find_matches(store, chosen.id, bot=number, lost=lost, faults=faults, deals=deals)
        if format == options.OutputFormat.TABLE:
            print_matches(chosen, store.entrants(chosen.id), results)
        else:
            print_match_data(chosen.settings, store.entrants(chosen.id), results, format)


def _deals_of(settings: Settings, stage: str) -> range:
    names = [settings.stage_name(index) for index in range(len(settings.stage) or 1)]
    for index, name in enumerate(names):
        if name_key(name) == name_key(stage):
            return settings.deals_of_stage(index)
    raise UsageError(f"no stage is named {stage}. The stages are {', '.join(names)}.")
