"""The flags of the commands that run a referee."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from brisca.referee.server import Listening

Out = Annotated[Path | None, typer.Option(metavar="DIR", help="Its folder. Default: a new one under runs/.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print the standings as JSON.")]
Listen = Annotated[
    str | None,
    typer.Option(metavar="HOST:PORT", help="Where remote bots connect. Default: loopback, a free port."),
]
TlsCert = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Serve TLS with this PEM certificate chain.")
]
TlsKey = Annotated[Path | None, typer.Option(metavar="FILE", help="The certificate's PEM key.")]
Insecure = Annotated[bool, typer.Option("--insecure", help="Allow listening beyond loopback without TLS.")]
KeepGoing = Annotated[
    bool, typer.Option("--keep-going", help="Bench the bots that fail to start, and play on.")
]
Debug = Annotated[
    str | None, typer.Option(metavar="NAME", help="Give this bot the terminal, one process and no clock.")
]
Cluster = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Play on a Ray cluster: its head's HOST:PORT, auto, or local."),
]
Web = Annotated[str | None, typer.Option(metavar="HOST:PORT", help="Also serve the pages there.")]
ShowPrivate = Annotated[
    bool, typer.Option("--show-private", help="Show notes and fault details on pages served beyond loopback.")
]


def listening_from(
    listen: str | None,
    tls_cert: Path | None,
    tls_key: Path | None,
    insecure: bool,
    before: "Listening | None" = None,
) -> "Listening":
    """What the flags leave out is as `before`."""
    from brisca.referee.server import Listening

    before = before or Listening()
    return Listening(
        address=listen or before.address,
        tls_cert=str(tls_cert.absolute()) if tls_cert else before.tls_cert,
        tls_key=str(tls_key.absolute()) if tls_key else before.tls_key,
        insecure=insecure or before.insecure,
    )
