"""A gRPC server that listens safely."""

import base64
import contextlib
import errno
import ipaddress
import re
import socket
import ssl
import sys
from collections.abc import AsyncIterator, Mapping
from pathlib import Path

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from brisca.config.options import Listening
from brisca.errors import UsageError
from brisca.referee import limits

_STOP_SECONDS = 1.0
_RESERVED_DESCRIPTORS = 600
"""For the store, the logs and launched bots, which a crowd of connections must not leave without any."""
_KEYS_THAT_ALL_CLIENTS_ACCEPT = {
    "RSA": bytes.fromhex("06092a864886f70d010101"),
    "P-256": bytes.fromhex("06082a8648ce3d030107"),
    "P-384": bytes.fromhex("06052b81040022"),
}
"""Each kind's object identifier, as a certificate holds it beside the key (RFC 3279 and RFC 5480)."""
_PING_MS, _NEVER = 20_000, 2**31 - 1
_OPTIONS = (
    ("grpc.so_reuseport", 0),
    ("grpc.max_receive_message_length", limits.REQUEST_BYTES),
    ("grpc.server_handshake_timeout_ms", limits.IDLE_TCP_SECONDS * 1000),
    ("grpc.max_connection_idle_ms", limits.IDLE_TCP_SECONDS * 1000),
    ("grpc.max_concurrent_streams", 1024),
    # Calls are accepted one at a time, and by default those that queue for long are cancelled.
    ("grpc.server.max_pending_requests", limits.TCP_CONNECTIONS),
    ("grpc.server.max_pending_requests_hard_limit", 2 * limits.TCP_CONNECTIONS),
    ("grpc.server_max_unrequested_time_in_server", 600),
    ("grpc.keepalive_timeout_ms", 20_000),
    ("grpc.http2.ping_timeout_ms", 20_000),
    ("grpc.keepalive_permit_without_calls", 1),
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.http2.min_ping_interval_without_data_ms", 4000),
)


def check_listening(listening: Listening) -> None:
    """Refuse what cannot work, before anything is written."""
    address = listening.address
    host, port = split_address(address)
    _credentials(listening)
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


def _credentials(listening: Listening) -> grpc.ServerCredentials | None:
    cert, key = listening.tls_cert, listening.tls_key
    if not cert and not key:
        return None
    if not cert or not key:
        raise UsageError("TLS needs both --tls-cert and --tls-key")
    try:
        pair = Path(key).read_bytes(), Path(cert).read_bytes()
        # gRPC would only fail to bind, and not say why.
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


def split_address(address: str) -> tuple[str, int]:
    host, _, port = address.rpartition(":")
    if not host or not (port.isascii() and port.isdigit()) or int(port) > 65535:
        raise UsageError(f"{address!r} is not HOST:PORT, such as 127.0.0.1:50051")
    return host.strip("[]"), int(port)


def _bind_error(family: int, place: tuple[object, ...]) -> OSError | None:
    try:
        socket.create_server(place, family=family).close()
    except OSError as error:
        return error
    return None


def raise_descriptor_limit() -> None:
    """Each connection takes a descriptor, and each launched bot a few."""
    if sys.platform == "win32":
        return
    with contextlib.suppress(ValueError, OSError):
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 2 * limits.TCP_CONNECTIONS
        if 0 <= soft < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted if hard < 0 else min(wanted, hard), hard))


def _most_connections() -> int:
    if sys.platform == "win32":
        return limits.TCP_CONNECTIONS
    import resource

    limit = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    room = limit - min(limit // 2, _RESERVED_DESCRIPTORS)
    return min(room, limits.TCP_CONNECTIONS) if limit >= 0 else limits.TCP_CONNECTIONS


@contextlib.asynccontextmanager
async def serving(
    listening: Listening, services: Mapping[str, grpc.GenericRpcHandler], *, local: str | None = None
) -> AsyncIterator[tuple[str, str]]:
    """Serve, with health checks and reflection, and yield the real addresses: the public one and the local.

    `local` is a second address, on loopback and without TLS. The public one may be `unix:PATH`.
    """
    raise_descriptor_limit()
    # Sandboxed bots call on a Unix socket, which cannot be lost unnoticed, and a paused bot answers no ping.
    pings = ("grpc.keepalive_time_ms", _NEVER if listening.address.startswith("unix:") else _PING_MS)
    options = (*_OPTIONS, pings, ("grpc.max_allowed_incoming_connections", _most_connections()))
    server = grpc.aio.server(handlers=list(services.values()), options=options)
    checks = health.aio.HealthServicer()
    health_pb2_grpc.add_HealthServicer_to_server(checks, server)
    reflection.enable_server_reflection([*services, health.SERVICE_NAME, reflection.SERVICE_NAME], server)
    public = _bind(server, listening.address, _credentials(listening))
    private = _bind(server, local, None) if local else public
    await server.start()
    try:
        for name in ("", *services):
            await checks.set(name, health_pb2.HealthCheckResponse.SERVING)
        yield public, private
    finally:
        await checks.enter_graceful_shutdown()
        await server.stop(_STOP_SECONDS)


def _bind(server: grpc.aio.Server, address: str, credentials: grpc.ServerCredentials | None) -> str:
    try:
        port = (
            server.add_secure_port(address, credentials) if credentials else server.add_insecure_port(address)
        )
    except RuntimeError:
        raise UsageError(f"cannot listen on {address}: choose another address with --listen") from None
    return address if address.startswith("unix:") else f"{address.rpartition(':')[0]}:{port}"
