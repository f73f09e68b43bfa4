"""`brisca view`"""

from contextlib import suppress

from brisca.cli.options import FolderArgument, PagesAddress, ShowPrivate
from brisca.text import say


def command(
    folder: FolderArgument, listen: PagesAddress = "127.0.0.1:0", show_private: ShowPrivate = False
) -> None:
    """Serve live standings and replays to a browser."""
    from brisca.records.folder import Folder
    from brisca.web import listener
    from brisca.web.server import PageServer, announce
    from brisca.web.site import Site

    Folder(folder).require_database()
    site = Site(Folder(folder), listener.listen(listen), show_private=show_private)
    site.read_ahead()
    with suppress(KeyboardInterrupt):
        announce(site.listener.url)
        say("Serving the pages. Ctrl-C stops.")
        PageServer(site).run()
