"""`brisca play`"""

from typing import Annotated, Any

import typer

from brisca.cli.options import Out, PagesAddress, option, with_settings
from brisca.errors import BriscaError, UsageError
from brisca.text import say


@with_settings(only=["--seed", "--players", "--rounds-to-win", "--exchange", "--black-hand", "--sandbox"])
def command(
    bot: Annotated[str, typer.Argument(metavar="BOT", help="Your opponent, such as house:expert or bot.py.")],
    overrides: dict[str, Any],
    matches: Annotated[int, option("N", "How many matches to play.", min=1)] = 1,
    out: Out = None,
    listen: PagesAddress = "127.0.0.1:0",
) -> None:
    """Play against a bot in your browser, with no clock."""
    from brisca.api.playing import Host
    from brisca.api.start import start
    from brisca.config.naming import parse_bot
    from brisca.tournament.preflight import FailedToStart
    from brisca.web import listener
    from brisca.web.play.table import PERSON, BrowserTable

    if parse_bot(bot).remote:
        raise UsageError("your opponent must be a bot that can be started here, such as house:greedy")
    table = BrowserTable(listener.listen(listen))
    settings = {"name": "play", "matches": matches, "clock": {"move": None}, **overrides}
    say(f"Starting {bot}.")
    try:
        start([f"{PERSON}=remote", bot], settings, {}, Host(table), out)
        table.serve_until_interrupted()
    except FailedToStart as failure:
        raise BriscaError(f"{failure.causes}\nThe logs are under {table.folder.path}.") from None
    except KeyboardInterrupt:
        if not table.finished:
            raise
    finally:
        table.close()
