"""Checks where and how a referee is to listen, and loads its TLS certificate."""

import base64
import errno
import ipaddress
import re
import socket
import ssl
from pathlib import Path

import grpc

from brisca.address import split_address
from brisca.config.options import Listening
from brisca.errors import UsageError

_KEYS_THAT_ALL_CLIENTS_ACCEPT = {
    "RSA": bytes.fromhex("06092a864886f70d010101"),
    "P-256": bytes.fromhex("06082a8648ce3d030107"),
    "P-384": bytes.fromhex("06052b81040022"),
}
"""The object identifier that a certificate holds for each accepted kind of key (RFC 3279 and RFC 5480)."""


def check_listening(listening: Listening) -> None:
    """Raise UsageError if the referee could not listen at this address, or could not do so safely."""
    address = listening.address
    host, port = split_address(address)
    server_credentials(listening)
    try:
        places = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise UsageError(f"cannot listen on {address}: no such host") from None
    local = all(ipaddress.ip_address(place[4][0]).is_loopback for place in places)
    if not (local or listening.tls_cert or listening.insecure):
        raise UsageError(
            f"listening on {address} would send tokens and hands over the network in the clear: "
            "add --tls-cert and --tls-key, or --insecure on a network that you trust"
        )
    errors = [error for place in places if (error := _bind_error(place[0], place[4]))]
    if any(error.errno == errno.EADDRINUSE for error in errors):
        raise UsageError(f"{address} is in use: stop what listens there, or choose another with --listen")
    if len(errors) == len(places):
        raise UsageError(f"cannot listen on {address}: {errors[0].strerror}")


def server_credentials(listening: Listening) -> grpc.ServerCredentials | None:
    cert, key = listening.tls_cert, listening.tls_key
    if not cert and not key:
        return None
    if not cert or not key:
        raise UsageError("TLS needs both --tls-cert and --tls-key")
    try:
        pair = Path(key).read_bytes(), Path(cert).read_bytes()
        # The files are checked with `ssl` first, because gRPC would only fail to bind and not say why.
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(cert, key, password="")
    except ssl.SSLError:
        raise UsageError(f"{cert} and {key} are not a PEM certificate and its unencrypted key") from None
    except OSError as error:
        raise UsageError(f"cannot read {error.filename}: {error.strerror}") from None
    own = base64.b64decode(re.split(rb"-----(?:BEGIN|END) [A-Z0-9 ]*CERTIFICATE-----", pair[1])[1])
    if not any(identifier in own for identifier in _KEYS_THAT_ALL_CLIENTS_ACCEPT.values()):
        raise UsageError(
            f"Python and C++ bots cannot connect with the kind of key that {cert} has, such as Ed25519 or "
            f"P-521. Make a certificate with one of these: {', '.join(_KEYS_THAT_ALL_CLIENTS_ACCEPT)}."
        )
    return grpc.ssl_server_credentials([pair])


def _bind_error(family: int, place: tuple[object, ...]) -> OSError | None:
    try:
        socket.create_server(place, family=family).close()
    except OSError as error:
        return error
    return None
