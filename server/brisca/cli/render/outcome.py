"""Prints the final result of `brisca run`, `brisca duel` and `brisca resume`."""

import json
import os
import sys
import textwrap
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace

from brisca.cli.render.tables import print_summary
from brisca.event_loop import interrupted_by
from brisca.results.summary import Summary
from brisca.running.playing import Host
from brisca.safe_text import printable
from brisca.scheduler.dry_run import DryRun
from brisca.terminal import say
from brisca.text import count, duration


def run_and_conclude(host: Host, run: Callable[[Host], Summary | DryRun], *, as_json: bool) -> None:
    """Run a tournament and print its result.

    If --web was given and the command runs at a terminal, keep serving the pages until Ctrl-C is pressed.
    """
    with ExitStack() as pages:
        outcome = run(replace(host, pages_end_with=pages))
        try:
            conclude(outcome, as_json=as_json)
        finally:
            if host.web is not None and isinstance(outcome, Summary) and _is_at_a_terminal():
                with suppress(KeyboardInterrupt), interrupted_by():
                    say("The pages are still being served. Press Ctrl-C to stop.")
                    while True:
                        time.sleep(1)


def _is_at_a_terminal() -> bool:
    """Return whether the command runs in the foreground of a terminal, where someone can press Ctrl-C.

    A command whose input or output is redirected, or that runs in the background, must exit by itself.
    """
    if not (os.isatty(0) and os.isatty(1)):
        return False
    with suppress(OSError):
        return sys.platform == "win32" or os.tcgetpgrp(0) == os.getpgrp()
    return False


def conclude(outcome: Summary | DryRun, *, as_json: bool) -> None:
    """Print the result of a tournament.

    If the tournament was a duel, which tests whether a new bot is stronger than an old one, exit with status
    1 if its statistical test did not find the new bot stronger.
    """
    if isinstance(outcome, DryRun):
        print(json.dumps(outcome.to_json(), indent=2) if as_json else printable(_dry_run(outcome), keep="\n"))
        return
    print_summary(outcome, "json" if as_json else "table")
    if outcome.duel and as_json:
        say(outcome.duel.sentence())
    if outcome.duel and outcome.duel.test and outcome.duel.verdict != "H1":
        raise SystemExit(1)


def _dry_run(found: DryRun) -> str:
    lines = [
        f"{len(found.broken) or 'None'} of {count(found.bots, 'bot')} failed{':' if found.broken else '.'}"
    ]
    lines += [textwrap.indent(f"{name}: {why}", "    ")[2:] for name, why in found.broken.items()]
    if found.untried:
        lines.append(f"Not played, and left out of the estimate: {', '.join(found.untried)}.")
    timed = found.bots - len(found.broken) - len(found.untried) >= 2
    expected = (
        f", and should take about {duration(round(found.seconds) or 1)}."
        if timed
        else ". No two of its bots could be timed, so there is no estimate."
    )
    return "\n".join([*lines, f"The run has {count(found.matches, 'match')}{expected}"])
