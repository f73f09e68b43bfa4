"""Write standings and replays as one file that works offline."""

from pathlib import Path

from brisca.cli import options
from brisca.errors import UsageError
from brisca.records.folder import Folder, write_whole
from brisca.terminal import say
from brisca.text import count
from brisca.web.report import make_report


def command(
    folder: Path = options.FOLDER,
    out: Path = options.option("FILE.html", "The file to write.", "--out", "-o", default=...),
    replays: int | None = options.option(
        "N", "How many replays to include. Default: all that are linked, and at least 20.", min=0, max=10_000
    ),
    bot: str | None = options.option(
        "NAME", "Write a page for this entrant, without other entrants' private data."
    ),
    show_private: bool = options.switch("--show-private", "Include the bots' notes and fault details."),
    tournament: str | None = options.TOURNAMENT,
) -> None:
    # This check also keeps a mistake with the shell's tab completion from overwriting brisca.db.
    if out.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"a report's name must end in .html, as in report.html, but {out} does not")
    if bot is not None and show_private:
        raise UsageError("a page for one entrant holds only its own notes: leave out --show-private")
    html, held, withheld = make_report(
        Folder(folder), tournament, replays=replays, show_private=show_private, bot=bot
    )
    write_whole(out, html)
    why = " The gauntlet is unfinished, and a replay would give its deals away." if withheld else ""
    say(f"Wrote {out} with {count(held, 'replay')}.{why}")
