"""Play against a bot in your browser, with no clock."""

import shlex
from pathlib import Path
from typing import Any

from brisca.cli import options
from brisca.config.bot_argument import parse_bot
from brisca.errors import BriscaError, UsageError
from brisca.running.playing import Host
from brisca.running.start import start
from brisca.terminal import say
from brisca.tournament.preflight import FailedToStart
from brisca.web import listener
from brisca.web.play.table import PERSON, BrowserTable


@options.with_settings(
    only=["--seed", "--players", "--rounds-to-win", "--exchange", "--black-hand", "--sandbox"]
)
def command(
    overrides: dict[str, Any],
    bot: str = options.argument("BOT", "Your opponent, such as house:expert or bot.py."),
    matches: int = options.option("N", "How many matches to play. Default: 1.", min=1, default=1),
    out: Path | None = options.OUT,
    listen: str = options.PAGES_ADDRESS,
) -> None:
    if parse_bot(bot).remote:
        raise UsageError("your opponent must be a bot that can be started here, such as house:greedy")
    table = BrowserTable(listener.listen(listen))
    settings = {"name": "play", "matches": matches, "clock": {"move": None}, **overrides}
    say(f"Starting {bot}.")
    try:
        start(
            [f"{PERSON}=remote", bot],
            settings,
            {},
            Host(table, go_on=shlex.join(["brisca", "play", bot])),
            out,
        )
        table.serve_until_interrupted()
    except FailedToStart as failure:
        raise BriscaError(f"{failure.causes}\nThe logs are under {table.folder.path}.") from None
    except KeyboardInterrupt:
        if not table.finished:
            raise
    finally:
        table.close()
