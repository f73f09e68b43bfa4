"""Reads the X-Forwarded headers that a reverse proxy adds to a request."""

import ipaddress
import re

from starlette.requests import HTTPConnection

_PREFIX = re.compile(r"(/[\w.~%@+-]+)*", re.ASCII)
_HOST = re.compile(r"[\w.:\[\]-]+", re.ASCII)
_BITS_OF_ONE_IPV6_NETWORK = 64


def uses_tls(request: HTTPConnection) -> bool:
    return request.headers.get("x-forwarded-proto") == "https"


def sub_path(request: HTTPConnection) -> str:
    """Return the path under which the proxy serves the site, such as "/cup", or "" if it gives none."""
    prefix = request.headers.get("x-forwarded-prefix", "").rstrip("/")
    return prefix if _PREFIX.fullmatch(prefix) else ""


def public_address(request: HTTPConnection) -> str:
    """Return the URL of the website's root as the visitor's browser sees it, judging by the request's
    headers.

    The headers may be incomplete, so static/arena.js corrects the URL where a page shows it.
    """
    host = request.headers.get("x-forwarded-host") or request.headers.get("host", "")
    scheme = "https" if uses_tls(request) else "http"
    return f"{scheme}://{host if _HOST.fullmatch(host) else 'localhost'}{sub_path(request)}/"


def client_network(request: HTTPConnection) -> str:
    """Return the client's IPv4 address, or its IPv6 /64 network, which usually belongs to one customer."""
    try:
        address = ipaddress.ip_address(request.client.host if request.client else "")
        if address.is_loopback and (chain := ",".join(request.headers.getlist("x-forwarded-for"))):
            # The proxy adds the last address. The client may have made up the others.
            address = ipaddress.ip_address(chain.rpartition(",")[2].strip())
    except ValueError:
        return "unknown"
    if isinstance(address, ipaddress.IPv4Address):
        return str(address)
    return str(
        address.ipv4_mapped or ipaddress.IPv6Network((int(address), _BITS_OF_ONE_IPV6_NETWORK), strict=False)
    )
