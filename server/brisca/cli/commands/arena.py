"""Administer a running arena, and read its results.

On its machine, give each command --dir. From another, set BRISCA_ADDRESS and BRISCA_TOKEN, and for TLS
BRISCA_TLS=1 or BRISCA_CA=FILE. A team's token may read and act for that team. The admin's may do everything.
"""

from pathlib import Path
from typing import Any

import typer

from brisca.arena.client import ArenaClient
from brisca.arena.code_download import download_code, wanted_code
from brisca.arena.messages import settings_message
from brisca.arena.tournament_file import read_for_arena
from brisca.cli import options
from brisca.cli.output_file import with_output_file
from brisca.cli.render.arena_tables import (
    print_bots,
    print_league,
    print_match,
    print_standings,
    print_tokens,
    print_tournaments,
    print_versions,
)
from brisca.cli.render.submission import follow
from brisca.config.naming import check_name
from brisca.errors import BriscaError, UsageError
from brisca.safe_text import printable
from brisca.terminal import say
from brisca.text import count

command = typer.Typer(no_args_is_help=True)
bots = typer.Typer(no_args_is_help=True, help="Register bots, and look after their tokens.")
tournaments = typer.Typer(no_args_is_help=True, help="Start, follow and cancel tournaments.")
versions = typer.Typer(
    no_args_is_help=True, help="List a team's submitted versions, choose one, and download their code."
)
command.add_typer(bots, name="bot")
command.add_typer(versions, name="version")
command.add_typer(tournaments, name="tournament")

_DIR = options.ARENA
_NAME = options.argument("NAME", "The bot.", callback=options.storable)
_WHICH = options.argument(
    "ID|NAME", "A name means the latest tournament with that name.", callback=options.storable
)
_ENTRANTS = options.argument(
    "[EVENT.toml | BOT...]", "Registered names, or house:NAME. Default: all that may be rated.", default=None
)


@bots.command()
def add(names: list[str] = options.argument("NAME...", "The bots."), folder: Path | None = _DIR) -> None:
    """Register bots, and print each name and token, with a tab between."""
    with ArenaClient(folder) as arena:
        print_tokens(arena.call("BatchCreateBots", names=list(map(check_name, names))).issued)
    say("Give each team its own token. The arena cannot show one again.")


@bots.command("list")
def list_bots(folder: Path | None = _DIR) -> None:
    """List the bots, and which are connected."""
    with ArenaClient(folder) as arena:
        found = arena.bots()
    if found:
        print_bots(found)
    else:
        say("No bot is registered. Add some with: brisca arena bot add NAME...")


@bots.command()
def rekey(name: str = _NAME, folder: Path | None = _DIR) -> None:
    """Give a bot a new token, even a revoked bot. The old one stops working."""
    with ArenaClient(folder) as arena:
        print_tokens([arena.call("RekeyBot", name=name).issued])


@bots.command()
def revoke(name: str = _NAME, folder: Path | None = _DIR) -> None:
    """Disconnect a bot, end its builds and refuse its token. Its results stay."""
    with ArenaClient(folder) as arena:
        say(f"{arena.call('RevokeBot', name=name).bot.name} is revoked.")


@bots.command()
def approve(names: list[str] = options.argument("NAME...", "The teams."), folder: Path | None = _DIR) -> None:
    """Let teams that came by invite be rated."""
    with ArenaClient(folder) as arena:
        for name in names:
            say(f"{arena.call('ApproveBot', name=printable(name)).bot.name} is approved.")


@bots.command()
def strike(
    name: str = _NAME,
    reason: str = options.option(
        "TEXT", "The reason, which only you and that team can see.", callback=options.storable, default=""
    ),
    undo: bool = options.switch("--undo", "Count the team's matches again, and approve the team."),
    folder: Path | None = _DIR,
) -> None:
    """Take a team's matches out of the league, end its builds and take its approval back."""
    with ArenaClient(folder) as arena:
        done = arena.call("StrikeBot", name=name, reason=reason, undo=undo)
    what = "is back in the league, with" if undo else "is struck from the league, with"
    say(f"{done.bot.name} {what} its {count(done.matches, 'match')}.")


@versions.command("list")
def list_versions(team: str = options.TEAM, folder: Path | None = _DIR) -> None:
    """List the team's versions, each with its rating in the league."""
    with ArenaClient(folder) as arena:
        found = arena.call("ListVersions", bot=team).versions
    if found:
        print_versions(found)
    else:
        say("The team has no version yet. Send one with: brisca submit PATH")


@versions.command()
def activate(
    number: int = options.argument("NUMBER", "The version.", min=1, max=10**9),
    team: str = options.TEAM,
    folder: Path | None = _DIR,
) -> None:
    """Choose the version that plays, from the next tournament on."""
    with ArenaClient(folder) as arena:
        answer = arena.call("ActivateVersion", bot=team, version=number, return_at_once=True)
        if answer.HasField("submission"):
            say(f"The arena must build version {number} again, and goes on with that even if you leave.")
            follow(arena, answer.submission.id)
        [active] = [each.number for each in arena.call("ListVersions", bot=team).versions if each.active]
    say(f"Version {active} now plays for {answer.bot.name}.")


@versions.command()
def download(
    number: int = options.argument(
        "[NUMBER]", "The version. Default: the active one.", default=0, min=0, max=10**9, show_default=False
    ),
    out: Path = options.option("DIR", "Where to make the teams' folders.", "--out", "-o", default=...),
    team: str = options.option(
        "NAME",
        "The team. Default: every team that has a version.",
        "--as",
        default="",
        callback=options.storable,
    ),
    folder: Path | None = _DIR,
) -> None:
    """Save the code of one team or of all (admin only), in folders named by team."""
    if number and not team:
        raise UsageError(f"whose version {number}? Add --as NAME.")
    failed = []
    with ArenaClient(folder) as arena:
        for code, problem in download_code(arena, wanted_code(arena, team, number), out):
            if problem:
                failed.append(f"{code.team}: {problem}")
            else:
                say(f"Version {code.version} of {code.team} is in {out / code.folder_name}")
    if failed:
        raise BriscaError("\n  ".join(["some code could not be downloaded:", *failed]))


@command.command()
def challenge(
    opponent: str = options.argument("OPPONENT", "Another team, or house:NAME.", callback=options.storable),
    team: str = options.TEAM,
    folder: Path | None = _DIR,
) -> None:
    """Start unrated matches of the team's active version, and print their tournament's id."""
    with ArenaClient(folder) as arena:
        made = arena.call("CreateChallenge", bot=team, opponent=opponent).tournament
    say(f"{count(made.scheduled_matches, 'unrated match')} will be played. Follow them with:")
    say(f"  brisca arena tournament watch {made.id}")
    print(made.id)


@tournaments.command()
@options.with_settings(without=["--seed", "--concurrency", "--cpus", "--startup-time", "--sandbox"])
def create(
    overrides: dict[str, Any],
    names: list[str] | None = _ENTRANTS,
    reference: list[str] | None = options.REFERENCE,
    folder: Path | None = _DIR,
) -> None:
    """Start a tournament, and print its id.

    The rules, the clock and the faults are those of arena.toml, and not the defaults shown here, unless a
    flag or the tournament file sets them.
    """
    if names and len(names) == 1 and names[0].lower().endswith(".toml"):
        overrides, names, references, left_out = read_for_arena(Path(names[0]), overrides)
        reference = [*references, *(reference or ())]
        if left_out:
            say(f"Leaving out {', '.join(left_out)}, which an arena decides for itself.")
    with ArenaClient(folder) as arena:
        made = arena.call(
            "CreateTournament",
            bots=list(map(printable, names or ())),
            references=list(map(printable, reference or ())),
            settings=settings_message(overrides),
        ).tournament
    if made.settings.matches != overrides.get("matches", made.settings.matches) and not made.settings.stage:
        say(f"Rounded up to {count(made.settings.matches, 'match')} a pairing, for duplicate deals.")
    size = f"{count(len(made.bots) + len(made.references), 'bot')}, {count(made.scheduled_matches, 'match')}"
    say(f"{made.settings.name} has started: {size}. Its id is:")
    print(made.id)


@tournaments.command("list")
def list_tournaments(folder: Path | None = _DIR) -> None:
    """List the tournaments, oldest first."""
    with ArenaClient(folder) as arena:
        found = [each for page in arena.pages("ListTournaments") for each in page.tournaments]
    if found:
        print_tournaments(found[::-1])
    else:
        say("There is no tournament yet. Start one with: brisca arena tournament create")


@tournaments.command()
@with_output_file
def show(
    tournament: str = _WHICH, format: options.OutputFormat = options.FORMAT, folder: Path | None = _DIR
) -> None:
    """Print a tournament's standings."""
    with ArenaClient(folder) as arena:
        print_standings(arena.call("GetTournament", tournament=tournament), format)


@tournaments.command()
def watch(tournament: str = _WHICH, folder: Path | None = _DIR) -> None:
    """Print each match as it is stored, and at the end the standings."""
    with ArenaClient(folder) as arena:
        number = arena.call("GetTournament", tournament=tournament).tournament.id
        for match in arena.watch(number, say):
            print_match(match)
        print()
        print_standings(arena.call("GetTournament", tournament=str(number)), options.OutputFormat.TABLE)


@tournaments.command()
def cancel(tournament: str = _WHICH, folder: Path | None = _DIR) -> None:
    """Stop a tournament for good. Its finished matches stay."""
    with ArenaClient(folder) as arena:
        ended = arena.call("CancelTournament", tournament=tournament).tournament
    stored = f"{ended.stored_matches:,} of {count(ended.scheduled_matches, 'match')}"
    say(f"Tournament {ended.id} ({ended.settings.name}) is cancelled, with {stored} stored.")


@command.command()
@with_output_file
def league(format: options.OutputFormat = options.FORMAT, folder: Path | None = _DIR) -> None:
    """Rank the teams over the latest automatic tournaments."""
    with ArenaClient(folder) as arena:
        table = arena.call("GetLeague")
    if table.tournaments or format != options.OutputFormat.TABLE:
        print_league(table, format)
    else:
        say('No automatic tournament has started yet. They need a line such as every = "1h" in arena.toml.')
