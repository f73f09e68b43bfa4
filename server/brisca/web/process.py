"""Serves the web pages in a child process of the referee, so that web requests cannot make bots' moves seem
slow.
"""

import os
import queue
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from brisca.blas import one_blas_thread
from brisca.children import Child, Pipes, pipes_to_parent
from brisca.errors import BriscaError, UsageError
from brisca.web.listener import Listener, PortInUse, listen

_NICENESS = 10
_STOP_SECONDS = 5
_HANDOVER_SECONDS = 1
"""How many seconds to wait for the web server's port to become free.

The web server of a referee that has just died may still hold the port.
"""


@contextmanager
def pages_beside(
    folder: Path, address: str, key: str, *, show_private: bool, arena: bool = False
) -> Iterator[str]:
    """Serve the web pages of a results folder from a child process, and yield their URL.

    The folder need not exist yet. A bad address raises UsageError at once. The child exits when its standard
    input closes, so it ends with this process however this process dies. Before it exits, it sends the
    tournament's last state to open browsers.

    `key` is the secret in the link that the organiser signs in with. If `arena` is true, the child waits
    until the arena has created its folder, and stores sign-ins there.
    """
    child, addresses = Child(__name__), queue.SimpleQueue[str | Exception]()
    try:
        child.pipes.receive_in_thread(addresses.put)
        child.pipes.send((folder.absolute(), address, key, show_private, arena))
        if not isinstance(url := addresses.get(), str):
            raise url if isinstance(url, UsageError) else BriscaError("the pages' process did not start")
        yield url
    finally:
        child.end(_STOP_SECONDS)


def _listen_patiently(address: str) -> Listener:
    deadline = time.monotonic() + _HANDOVER_SECONDS
    while time.monotonic() < deadline:
        with suppress(PortInUse):
            return listen(address)
        time.sleep(0.05)
    return listen(address)


def _main(referee: Pipes, folder: Path, address: str, key: str, show_private: bool, arena: bool) -> None:
    try:
        listener = _listen_patiently(address)
    except UsageError as refusal:
        referee.send(refusal)
        return
    # The referee is waiting for this message, so the slow imports come after it.
    referee.send(listener.url)
    with one_blas_thread():
        from brisca.arena.folder import ArenaFolder
        from brisca.web.server import PageServer
        from brisca.web.site import Site

    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    referee_left, place = threading.Event(), ArenaFolder(folder)

    referee.receive_in_thread(lambda _: referee_left.set())
    while arena and not place.has_been_served():
        if referee_left.wait(0.05):
            return
    site = Site(place, listener, show_private=show_private, key=key, lasting=arena)
    site.ends_with_referee = True
    # An error in reading the folder can be ignored here. The pages report it to their readers, and the
    # referee reports it to its user.
    with suppress(BriscaError):
        site.read_ahead()
    server = PageServer(site)

    def stop_with_referee() -> None:
        referee_left.wait()
        site.referee_is_leaving = server.should_exit = True

    threading.Thread(target=stop_with_referee, daemon=True).start()
    with suppress(KeyboardInterrupt):
        server.run()


if __name__ == "__main__":
    parent = pipes_to_parent()
    if isinstance(order := parent.receive(), tuple):
        _main(parent, *order)
