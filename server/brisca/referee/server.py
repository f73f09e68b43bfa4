"""Starts the referee's gRPC server, with its limits, health checks and reflection."""

import contextlib
from collections.abc import AsyncIterator, Mapping

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from brisca.config.options import Listening
from brisca.errors import UsageError
from brisca.referee import limits
from brisca.referee.descriptors import most_connections, raise_descriptor_limit
from brisca.referee.listening import server_credentials

_STOP_SECONDS = 1.0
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


@contextlib.asynccontextmanager
async def serving(
    listening: Listening, services: Mapping[str, grpc.GenericRpcHandler], *, local: str | None = None
) -> AsyncIterator[tuple[str, str]]:
    """Run a gRPC server during the block, and yield its public and local addresses with their real ports.

    The server also offers health checks and reflection. `local` is a second address to listen on, on loopback
    and without TLS. The public address may be `unix:PATH`.
    """
    raise_descriptor_limit()
    # Pings are turned off on the Unix socket of sandboxed bots. Such a socket cannot break unnoticed, and a
    # paused bot would not answer a ping.
    pings = ("grpc.keepalive_time_ms", _NEVER if listening.address.startswith("unix:") else _PING_MS)
    options = (*_OPTIONS, pings, ("grpc.max_allowed_incoming_connections", most_connections()))
    server = grpc.aio.server(handlers=list(services.values()), options=options)
    checks = health.aio.HealthServicer()
    health_pb2_grpc.add_HealthServicer_to_server(checks, server)
    reflection.enable_server_reflection([*services, health.SERVICE_NAME, reflection.SERVICE_NAME], server)
    public = _bind(server, listening.address, server_credentials(listening))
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
