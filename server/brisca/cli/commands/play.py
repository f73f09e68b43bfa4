"""brisca play"""

import sys
from typing import Annotated, Any

import typer

from brisca.cli.commands.view import ListenOption
from brisca.cli.hosting import Out
from brisca.cli.options import with_settings
from brisca.errors import UsageError
from brisca.text import printable


@with_settings(only=["--seed", "--players", "--rounds-to-win", "--exchange", "--black-hand", "--sandbox"])
def command(
    bot: Annotated[str, typer.Argument(metavar="BOT", help="Your opponent, such as house:expert or bot.py.")],
    overrides: dict[str, Any],
    matches: Annotated[int, typer.Option(min=1, metavar="N", help="How many matches to play.")] = 1,
    out: Out = None,
    listen: ListenOption = "127.0.0.1:0",
) -> None:
    """Play against a bot in your browser, with no clock."""
    from brisca.config.naming import parse_bot
    from brisca.tournament.create import new_folder
    from brisca.web import listener
    from brisca.web.play.chair import Chair
    from brisca.web.play.referee import refereeing
    from brisca.web.play.routes import TablePages
    from brisca.web.server import PageServer, announce
    from brisca.web.site import Site

    if parse_bot(bot).remote:
        raise UsageError("your opponent must be a bot that can be started here, such as house:greedy")
    door = listener.listen(listen)
    with new_folder(out, "play") as folder:
        site = Site(folder, door, show_private=False)
    rules = overrides.pop("rules", {})
    with refereeing(bot, folder, {"name": "play", "matches": matches, **rules, **overrides}) as referee:
        print(printable(f"Starting {bot}."), file=sys.stderr)
        chair = Chair(referee)
        try:
            chair.sit()
            table = TablePages(chair, site.streams)
            announce(site.listener.url + table.path)
            print(
                printable(f"Your table is ready. Matches go to {folder.path}. Ctrl-C leaves."),
                file=sys.stderr,
            )
            PageServer(site, table.routes).run()
        except KeyboardInterrupt:
            if not chair.finished:
                raise
        finally:
            chair.leave()
