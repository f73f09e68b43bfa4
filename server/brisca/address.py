"""Reads a network address of the form HOST:PORT, wherever a user gives one."""

import ipaddress
import re
from typing import NamedTuple

from brisca.errors import UsageError

_HOST_AND_PORT = re.compile(r"(?:\[(?P<ipv6>[^\]\s]+)\]|(?P<name>[^:/@?#\[\]\s]+)):(?P<port>[0-9]{1,5})")
_HIGHEST_PORT = 65535


class Address(NamedTuple):
    """A host and a port. An IPv6 host has no brackets."""

    host: str
    port: int


def parse_address(text: str) -> Address | None:
    """Return the host and port in `text`, or None if the text is not of the form HOST:PORT.

    >>> parse_address("[::1]:80"), parse_address("example.org")
    (Address(host='::1', port=80), None)
    """
    found = _HOST_AND_PORT.fullmatch(text)
    if not found or int(found["port"]) > _HIGHEST_PORT:
        return None
    return Address(found["ipv6"] or found["name"], int(found["port"]))


def split_address(text: str) -> Address:
    """Return the host and port in `text`. Raises UsageError if the text is not of the form HOST:PORT."""
    if not (address := parse_address(text)):
        raise UsageError(f"{text!r} is not HOST:PORT, such as 127.0.0.1:50051")
    return address


def is_loopback(host: str) -> bool:
    """Whether this name or IP address means the machine itself, without asking DNS."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
