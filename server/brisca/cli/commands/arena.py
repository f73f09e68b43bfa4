"""`brisca arena`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from brisca.cli.options import Format, FormatOption, References, storable, with_settings
from brisca.text import count, printable, say

if TYPE_CHECKING:
    from brisca.arena.client import ArenaClient

command = typer.Typer(
    no_args_is_help=True,
    help="""Administer a running arena, and read its results.

    On its machine, give each command --dir. From another, set BRISCA_ADDRESS and BRISCA_TOKEN, and for TLS
    BRISCA_TLS=1 or BRISCA_CA=FILE. A bot's token may read, and the admin's may do everything.
    """,
)
bots = typer.Typer(no_args_is_help=True, help="Register bots, and look after their tokens.")
tournaments = typer.Typer(no_args_is_help=True, help="Start, follow and cancel tournaments.")
command.add_typer(bots, name="bot")
command.add_typer(tournaments, name="tournament")

Dir = Annotated[
    Path | None,
    typer.Option(
        "--dir", metavar="DIR", help="The arena's folder. Default: BRISCA_ADDRESS and BRISCA_TOKEN."
    ),
]
Name = Annotated[str, typer.Argument(metavar="NAME", callback=storable, help="The bot.")]
Which = Annotated[
    str, typer.Argument(metavar="ID|NAME", callback=storable, help="A name means the latest so named.")
]


def _arena(folder: Path | None) -> "ArenaClient":
    from brisca.arena.client import ArenaClient

    return ArenaClient(folder)


@bots.command()
def add(names: Annotated[list[str], typer.Argument(metavar="NAME...")], folder: Dir = None) -> None:
    """Register bots, and print each name and token, with a tab between."""
    from brisca.cli.render.arena_tables import print_tokens
    from brisca.config.naming import check_name

    with _arena(folder) as arena:
        print_tokens(arena.call("BatchCreateBots", names=list(map(check_name, names))).issued)
    say("Give each team its own token. The arena cannot show one again.")


@bots.command("list")
def list_bots(folder: Dir = None) -> None:
    """List the bots, and which are connected."""
    from brisca.cli.render.arena_tables import print_bots

    with _arena(folder) as arena:
        found = [bot for page in arena.pages("ListBots", page_size=1000) for bot in page.bots]
    if found:
        print_bots(found)
    else:
        say("No bot is registered. Add some with: brisca arena bot add NAME...")


@bots.command()
def rekey(name: Name, folder: Dir = None) -> None:
    """Give a bot a new token, even a revoked bot. The old one stops working."""
    from brisca.cli.render.arena_tables import print_tokens

    with _arena(folder) as arena:
        print_tokens([arena.call("RekeyBot", name=name).issued])


@bots.command()
def revoke(name: Name, folder: Dir = None) -> None:
    """Disconnect a bot, and refuse its token. Its results stay."""
    with _arena(folder) as arena:
        say(f"{arena.call('RevokeBot', name=name).bot.name} is revoked.")


@tournaments.command()
@with_settings(without=["--schedule", "--seed", "--concurrency", "--cpus", "--startup-time", "--sandbox"])
def create(
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[BOT]...", help="Registered names, or house:NAME. Default: all the registered."
        ),
    ] = None,
    reference: References = None,
    folder: Dir = None,
    *,
    overrides: dict[str, Any],
) -> None:
    """Start a tournament, and print its id."""
    from brisca.arena.messages import settings_message

    with _arena(folder) as arena:
        made = arena.call(
            "CreateTournament",
            bots=list(map(printable, names or ())),
            references=list(map(printable, reference or ())),
            settings=settings_message(overrides),
        ).tournament
    if made.settings.matches != overrides.get("matches", made.settings.matches):
        say(f"Rounded up to {count(made.settings.matches, 'match')} a pairing, for duplicate deals.")
    size = f"{count(len(made.bots) + len(made.references), 'bot')}, {count(made.scheduled_matches, 'match')}"
    say(f"{made.settings.name} has started: {size}. Its id is:")
    print(made.id)


@tournaments.command("list")
def list_tournaments(folder: Dir = None) -> None:
    """List the tournaments, oldest first."""
    from brisca.cli.render.arena_tables import print_tournaments

    with _arena(folder) as arena:
        found = [each for page in arena.pages("ListTournaments") for each in page.tournaments]
    if found:
        print_tournaments(found[::-1])
    else:
        say("There is no tournament yet. Start one with: brisca arena tournament create")


@tournaments.command()
def show(tournament: Which, format: FormatOption = Format.TABLE, folder: Dir = None) -> None:
    """Print a tournament's standings."""
    from brisca.cli.render.arena_tables import print_standings

    with _arena(folder) as arena:
        print_standings(arena.call("GetTournament", tournament=tournament), format)


@tournaments.command()
def watch(tournament: Which, folder: Dir = None) -> None:
    """Print each match as it is stored, and at the end the standings."""
    from brisca.cli.render.arena_tables import print_match, print_standings

    with _arena(folder) as arena:
        number = arena.call("GetTournament", tournament=tournament).tournament.id
        for match in arena.watch(number, say):
            print_match(match)
        print()
        print_standings(arena.call("GetTournament", tournament=str(number)), Format.TABLE)


@tournaments.command()
def cancel(tournament: Which, folder: Dir = None) -> None:
    """Stop a tournament for good. Its finished matches stay."""
    with _arena(folder) as arena:
        ended = arena.call("CancelTournament", tournament=tournament).tournament
    stored = f"{ended.stored_matches:,} of {count(ended.scheduled_matches, 'match')}"
    say(f"Tournament {ended.id} ({ended.settings.name}) is cancelled, with {stored} stored.")


@command.command()
def league(folder: Dir = None) -> None:
    """Rate the bots over the latest automatic tournaments."""
    from brisca.cli.render.arena_tables import print_league

    with _arena(folder) as arena:
        table = arena.call("GetLeague")
    if table.tournaments:
        print_league(table)
    else:
        say('No automatic tournament has started yet. They need a line such as every = "1h" in arena.toml.')
