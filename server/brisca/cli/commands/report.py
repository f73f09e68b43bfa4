"""`brisca report`"""

from pathlib import Path
from typing import Annotated

import typer

from brisca.cli.options import FolderArgument, TournamentOption, option
from brisca.errors import UsageError
from brisca.text import count, say


def command(
    folder: FolderArgument,
    out: Annotated[Path, typer.Option("--out", "-o", metavar="FILE.html", help="The file to write.")],
    replays: Annotated[
        int, typer.Option(min=0, max=10_000, metavar="N", help="How many replays to include.")
    ] = 20,
    show_private: Annotated[
        bool, option("", "Include the bots' notes and fault details.", "--show-private")
    ] = False,
    tournament: TournamentOption = None,
) -> None:
    """Write standings and replays as one file that works offline."""
    from brisca.records.folder import Folder, write_whole
    from brisca.web.report import make_report

    # This also keeps a slip of the shell's completion from overwriting brisca.db.
    if out.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"a report's name must end in .html, as in report.html, but {out} does not")
    html, held, withheld = make_report(Folder(folder), tournament, replays=replays, show_private=show_private)
    write_whole(out, html)
    why = " The gauntlet is unfinished, and a replay would give its deals away." if withheld else ""
    say(f"Wrote {out} with {count(held, 'replay')}.{why}")
