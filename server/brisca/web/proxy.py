"""What a request says about the reverse proxy that it came through."""

import ipaddress
import re

from starlette.requests import HTTPConnection

_PREFIX = re.compile(r"(/[\w.~%@+-]+)*", re.ASCII)
_HOST = re.compile(r"[\w.:\[\]-]+", re.ASCII)
_BITS_OF_ONE_IPV6_NETWORK = 64


def uses_tls(request: HTTPConnection) -> bool:
    return request.headers.get("x-forwarded-proto") == "https"


def sub_path(request: HTTPConnection) -> str:
    """The path under which the proxy serves the site, such as "/cup". It is empty if the proxy does
    not say.
    """
    prefix = request.headers.get("x-forwarded-prefix", "").rstrip("/")
    return prefix if _PREFIX.fullmatch(prefix) else ""


def public_address(request: HTTPConnection) -> str:
    """The site's root as the reader knows it, as far as the headers tell. A page's script corrects it."""
    host = request.headers.get("x-forwarded-host") or request.headers.get("host", "")
    scheme = "https" if uses_tls(request) else "http"
    return f"{scheme}://{host if _HOST.fullmatch(host) else 'localhost'}{sub_path(request)}/"


def client_network(request: HTTPConnection) -> str:
    """Where the request came from: an IPv4 address, or the IPv6 network that one customer usually has."""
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
