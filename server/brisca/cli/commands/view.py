"""brisca view"""

import sys
from contextlib import suppress
from typing import Annotated

import typer

from brisca.cli.reading import FolderArgument

ListenOption = Annotated[
    str,
    typer.Option(
        metavar="HOST:PORT", show_default=False, help="Where to serve. Default: loopback, a free port."
    ),
]


def command(
    folder: FolderArgument,
    listen: ListenOption = "127.0.0.1:0",
    show_private: Annotated[
        bool, typer.Option("--show-private", help="Show notes and fault details beyond loopback too.")
    ] = False,
) -> None:
    """Serve live standings and replays to a browser."""
    from brisca.records.folder import Folder
    from brisca.web import listener
    from brisca.web.server import PageServer, announce
    from brisca.web.site import Site

    records = Folder(folder)
    records.require_database()
    site = Site(records, listener.listen(listen), show_private=show_private)
    site.read_ahead()
    with suppress(KeyboardInterrupt):
        announce(site.listener.url)
        print("Serving the pages. Ctrl-C stops.", file=sys.stderr)
        PageServer(site).run()
