"""Finish an interrupted tournament, or correct or lengthen a finished one."""

from functools import partial
from pathlib import Path
from typing import Any

from brisca.cli import options
from brisca.cli.render.outcome import run_and_conclude
from brisca.cli.render.progress import Commentary
from brisca.config.flags import overrides_from
from brisca.records.folder import Folder
from brisca.running.playing import Host
from brisca.running.resume import resume
from brisca.tournament.corrections import Corrections


@options.with_listening
def command(
    listening: dict[str, Any],
    directory: Path = options.argument("DIR", "The tournament's folder."),
    redo: list[str] | None = options.option(
        "NAME", "Take this bot off the bench, and play the matches that it missed."
    ),
    replace: list[str] | None = options.option(
        "NAME[=SPEC]", "Play this bot's matches again, with its current files."
    ),
    add: list[str] | None = options.option("[NAME=]SPEC", "Enter a late bot."),
    matches: str | None = options.option("N", "Lengthen each pairing to this many matches."),
    reason: str = options.option("TEXT", "Recorded with those corrections.", default=""),
    redo_later: bool = options.REDO_LATER,
    as_json: bool = options.JSON,
    keep_going: bool = options.KEEP_GOING,
    cluster: str | None = options.CLUSTER,
    web: str | None = options.WEB,
    show_private: bool = options.SHOW_PRIVATE,
) -> None:
    longer = overrides_from({"matches": matches}).get("matches")
    corrections = Corrections(redo or (), replace or (), add or (), reason, redo_later, longer)
    run = partial(resume, Folder(directory), corrections, listening, keep_going=keep_going)
    run_and_conclude(Host(Commentary(), cluster, web, show_private), run, as_json=as_json)
