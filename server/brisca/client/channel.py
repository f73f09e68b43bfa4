"""Reads the referee's address and the bot's token, and opens a gRPC channel to the referee."""

import contextlib
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

import grpc

from brisca.address import is_loopback, parse_address, split_address
from brisca.errors import UsageError

_ON, _OFF = ("1", "true", "yes", "on"), ("", "0", "false", "no", "off")


@dataclass(frozen=True)
class Endpoint:
    """The address of a referee, with the token and the TLS settings for connecting to it."""

    address: str
    """The referee's address, as HOST:PORT or unix:PATH."""
    token: str = field(repr=False)
    tls: bool = False
    ca: str | None = None
    """The path of a PEM file of certificates to trust in place of the usual ones. It implies `tls`."""

    def __post_init__(self) -> None:
        parts = parse_address(self.address)
        if not (parts.port if parts else self.address.startswith("unix:")):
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
        return self.address.startswith("unix:") or is_loopback(split_address(self.address).host)

    @property
    def metadata(self) -> tuple[tuple[str, str], ...]:
        """The gRPC metadata that carries the token, and that must be sent with each call."""
        return (("authorization", f"Bearer {self.token}"),)


def open_channel(endpoint: Endpoint) -> grpc.Channel:
    """Return a gRPC channel to the endpoint, which connects on its first call. The caller must close it."""
    options = [
        ("grpc.max_receive_message_length", 16 << 20),
        ("grpc.keepalive_time_ms", 20_000),
        # A frozen peer goes unnoticed unless both of these are set.
        ("grpc.keepalive_timeout_ms", 20_000),
        ("grpc.http2.ping_timeout_ms", 20_000),
        # A bot may wait hours for its next match, and by default gRPC stops after two pings without data.
        ("grpc.http2.max_pings_without_data", 0),
        # Without this option, a new channel inherits the last channel's backoff, which grows to two minutes.
        ("grpc.use_local_subchannel_pool", 1),
        ("grpc.enable_retries", 0),
        ("grpc.enable_http_proxy", int(not endpoint.local)),
    ]
    if not endpoint.secure:
        return grpc.insecure_channel(endpoint.address, options)
    authorities = _read_certificates(endpoint.ca) if endpoint.ca else _usual_authorities()
    return grpc.secure_channel(endpoint.address, grpc.ssl_channel_credentials(authorities), options)


def _usual_authorities() -> bytes | None:
    """Return the system's trusted certificates together with grpcio's own, in PEM form.

    The result is None if GRPC_DEFAULT_SSL_ROOTS_FILE_PATH is set, so that grpcio reads that file. Both sets
    are needed because Windows fetches a root certificate only when it first needs it, so its store alone may
    lack the referee's.
    """
    # These are imported here, because few bots need them and all should start quickly.
    import pkgutil
    import ssl

    if "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH" in os.environ:
        return None
    trusted = ssl.create_default_context().get_ca_certs(binary_form=True)
    pem = "".join(map(ssl.DER_cert_to_PEM_cert, trusted)).encode()
    with contextlib.suppress(OSError):  # A distribution's build of grpcio may come without the file.
        pem += pkgutil.get_data("grpc._cython", "_credentials/roots.pem") or b""
    return pem or None


def _read_certificates(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            pem = file.read()
    except OSError as error:
        raise UsageError(f"cannot read the CA file {path}: {error.strerror}") from None
    if b"-----BEGIN CERTIFICATE-----" not in pem:
        raise UsageError(f"the CA file {path} holds no certificate: it must be in PEM form")
    return pem
