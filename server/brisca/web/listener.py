"""Opens the socket that the pages are served on, checks Host headers, and opens the pages in a browser."""

import errno
import ipaddress
import os
import socket
import sys
import threading
import webbrowser
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import urlsplit

from brisca.address import is_loopback, parse_address
from brisca.errors import UsageError


class PortInUse(UsageError):
    """Raised when another program is already listening on the port that the pages were to use."""


@dataclass(frozen=True)
class Listener:
    """A listening socket, with the URL at which it serves the pages."""

    socket: socket.socket
    host: str
    """The host name or IP address that the user asked for, in lower case."""
    loopback: bool
    url: str

    def answers_to(self, host_header: str, public_host: str | None = None) -> bool:
        """Return whether to serve a request that has this Host header.

        A server on a loopback address refuses unknown names, to prevent DNS rebinding. Otherwise another site
        could point its own name at 127.0.0.1 and read the pages through its visitor's browser.
        """
        if not self.loopback:
            return True
        try:
            name = urlsplit(f"//{host_header}").hostname or ""
            return name in (self.host, public_host) or is_loopback(name)
        except ValueError:
            return False


def listen(address: str) -> Listener:
    """Open a listening socket on `address`, which is HOST:PORT. Port 0 picks a free port."""
    if not (parts := parse_address(address)):
        raise UsageError(f"the pages' address must be HOST:PORT, such as 127.0.0.1:8000, not {address!r}")
    host, port = parts.host.lower(), parts.port
    try:
        # If the name has both IPv4 and IPv6 addresses, prefer IPv4, which every browser and container can
        # reach.
        family, *_, place = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
        bound = socket.create_server(place, family=family, backlog=512)
    except (socket.gaierror, UnicodeError):
        raise UsageError(f"cannot serve the pages on {address}: no such host") from None
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise PortInUse(f"{address} is in use: stop what listens there, or choose another port") from None
        cause = error.strerror and error.strerror.partition(" (")[0]
        raise UsageError(f"cannot serve the pages on {address}: {cause}") from None
    ip = ipaddress.ip_address(bound.getsockname()[0])
    name = socket.gethostname() if ip.is_unspecified else f"[{host}]" if ":" in host else host
    return Listener(bound, host, ip.is_loopback, f"http://{name}:{bound.getsockname()[1]}/")


def offer_organisers_link(url: str, key: str, say: Callable[[str], None]) -> None:
    link = f"{url}organiser?key={key}"
    say(f"Your own link, which shows what is private too: {link}")
    open_in_browser(link)


def open_in_browser(url: str) -> None:
    """Open the URL in a web browser, but only if the user is at a terminal on a graphical desktop."""
    desktop = sys.platform != "linux" or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    if desktop and sys.stdout.isatty():
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
