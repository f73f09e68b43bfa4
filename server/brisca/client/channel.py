"""Where the referee is, and a gRPC channel to it."""

import ipaddress
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

import grpc

from brisca.errors import UsageError

_HOST_AND_PORT = re.compile(r"(?P<host>\[[^\]\s]+\]|[^:/\s]+):(?P<port>[0-9]{1,5})")
_ON, _OFF = ("1", "true", "yes", "on"), ("", "0", "false", "no", "off")


@dataclass(frozen=True)
class Endpoint:
    """A referee, and who we are to it."""

    address: str
    """HOST:PORT or unix:PATH."""
    token: str = field(repr=False)
    tls: bool = False
    ca: str | None = None
    """A PEM file to trust in place of the usual authorities. It implies `tls`."""

    def __post_init__(self) -> None:
        parts = _HOST_AND_PORT.fullmatch(self.address)
        if not (0 < int(parts["port"]) < 65536 if parts else self.address.startswith("unix:")):
            raise UsageError(
                f"the referee's address must be HOST:PORT or unix:PATH, as in localhost:50051, "
                f"not {self.address!r}"
            )
        if not (self.token.isascii() and self.token.isprintable()):
            raise UsageError("the token has a character that no token has: copy it again")

    @classmethod
    def from_environment(cls, environment: Mapping[str, str] = os.environ) -> Self:
        address, token, tls, ca = (
            # A value pasted from a file often brings its line ending, or a byte-order mark.
            environment.get(f"BRISCA_{name}", "").strip("\ufeff \t\r\n")
            for name in ("ADDRESS", "TOKEN", "TLS", "CA")
        )
        if not address:
            raise UsageError("BRISCA_ADDRESS is not set: set it to the referee's HOST:PORT")
        if not token:
            raise UsageError("BRISCA_TOKEN is not set: set it to the token that the organiser gave you")
        if tls.lower() not in (*_ON, *_OFF):
            raise UsageError(f"BRISCA_TLS must be 1 or 0, not {tls!r}")
        return cls(address, token, tls.lower() in _ON, ca or None)

    @property
    def secure(self) -> bool:
        return self.tls or self.ca is not None

    @property
    def local(self) -> bool:
        host = self.address.rpartition(":")[0].strip("[]")
        try:
            return ipaddress.ip_address(host).is_loopback
        except ValueError:
            return host.lower() == "localhost" or self.address.startswith("unix:")

    @property
    def metadata(self) -> tuple[tuple[str, str], ...]:
        """To be sent with each call."""
        return (("authorization", f"Bearer {self.token}"),)


def open_channel(endpoint: Endpoint) -> grpc.Channel:
    """A channel that connects on its first call. Close it when done."""
    options = [
        ("grpc.max_receive_message_length", 16 << 20),
        ("grpc.keepalive_time_ms", 20_000),
        # A frozen peer goes unnoticed unless both of these are set.
        ("grpc.keepalive_timeout_ms", 20_000),
        ("grpc.http2.ping_timeout_ms", 20_000),
        # A bot may wait hours for its next match, and by default the pings stop after two.
        ("grpc.http2.max_pings_without_data", 0),
        # Otherwise a new channel inherits the backoff of the last, which grows to two minutes.
        ("grpc.use_local_subchannel_pool", 1),
        ("grpc.enable_retries", 0),
        ("grpc.enable_http_proxy", int(not endpoint.local)),
    ]
    if not endpoint.secure:
        return grpc.insecure_channel(endpoint.address, options)
    authorities = _read_certificates(endpoint.ca) if endpoint.ca else _system_authorities()
    return grpc.secure_channel(endpoint.address, grpc.ssl_channel_credentials(authorities), options)


def _system_authorities() -> bytes | None:
    """None leaves the choice to grpcio: the file in its variable, or else a list that it brings along."""
    import ssl  # Here, since few bots need it and all should start quickly.

    if "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH" in os.environ:
        return None
    trusted = ssl.create_default_context().get_ca_certs(binary_form=True)
    return "".join(map(ssl.DER_cert_to_PEM_cert, trusted)).encode() or None


def _read_certificates(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            pem = file.read()
    except OSError as error:
        raise UsageError(f"cannot read the CA file {path}: {error.strerror}") from None
    if b"-----BEGIN CERTIFICATE-----" not in pem:
        raise UsageError(f"the CA file {path} holds no certificate: it must be in PEM form")
    return pem
