"""Write the public pages as a static site, so that the results outlive the server.

The site holds nothing private. It works from any web host and sub-path, and from a file. Run the command
again to bring it up to date.
"""

from pathlib import Path

from brisca.cli import options
from brisca.records.folder import Folder
from brisca.terminal import say
from brisca.text import count
from brisca.web.publish import publish

_FILES_BETWEEN_REMARKS = 100


def command(
    folder: Path = options.FOLDER,
    out: Path = options.argument("OUT", "A new or empty folder, or one that this command wrote before."),
    replays: int = options.option(
        "N", "How many replays to include from each tournament. Default: 200.", min=0, max=10_000, default=200
    ),
) -> None:
    def progress(files: int) -> None:
        if files % _FILES_BETWEEN_REMARKS == 0:
            say(f"{files:,} files are written so far.")

    written = publish(Folder(folder), out, replays, progress)
    size = f"{count(written.pages, 'page')}, with {count(written.replays, 'replay')}"
    say(f"Wrote {size}. The first page is {out / 'index.html'}")
