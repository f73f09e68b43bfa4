"""Run a tournament, and print its standings.

A SPEC is a house bot (from house:random up to house:master), a source file, a notebook,
a folder, an archive, a command that speaks gRPC, stdio:COMMAND, or remote.
"""

from functools import partial
from pathlib import Path
from typing import Any

from brisca.cli import options
from brisca.cli.render.outcome import run_and_conclude
from brisca.cli.render.progress import Commentary
from brisca.running.playing import Host
from brisca.running.start import start


@options.with_settings()
@options.with_listening
def command(
    overrides: dict[str, Any],
    listening: dict[str, Any],
    bots: list[str] = options.argument(
        "EVENT.toml | BOT BOT...", "A tournament file, or each bot as [NAME=]SPEC."
    ),
    out: Path | None = options.OUT,
    as_json: bool = options.JSON,
    reference: list[str] | None = options.REFERENCE,
    env: list[str] | None = options.ENV,
    keep_going: bool = options.KEEP_GOING,
    dry_run: bool = options.switch(
        "--dry-run", "Only try the bots, and estimate how long the run would take."
    ),
    debug: str | None = options.DEBUG,
    cluster: str | None = options.CLUSTER,
    web: str | None = options.WEB,
    show_private: bool = options.SHOW_PRIVATE,
) -> None:
    run = partial(
        start,
        bots,
        overrides,
        listening,
        out=out,
        references=reference or (),
        variables=env or (),
        keep_going=keep_going,
        debug=debug,
        dry_run=dry_run,
    )
    run_and_conclude(Host(Commentary(), cluster, web, show_private), run, as_json=as_json)
