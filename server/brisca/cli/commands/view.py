"""Serve live standings and replays to a browser."""

from contextlib import suppress
from pathlib import Path

from brisca.cli import options
from brisca.records.folder import Folder
from brisca.terminal import say
from brisca.web import listener
from brisca.web.server import PageServer
from brisca.web.site import Site


def command(
    folder: Path = options.FOLDER,
    listen: str = options.PAGES_ADDRESS,
    show_private: bool = options.SHOW_PRIVATE,
) -> None:
    Folder(folder).require_database()
    site = Site(Folder(folder), listener.listen(listen), show_private=show_private)
    site.read_ahead()
    with suppress(KeyboardInterrupt):
        print(site.listener.url, flush=True)
        listener.offer_organisers_link(site.listener.url, site.access.key, say)
        say("Serving the pages. Ctrl-C stops.")
        PageServer(site).run()
