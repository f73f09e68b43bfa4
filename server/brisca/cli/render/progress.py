"""Reports the progress of a running tournament on standard error."""

import contextlib
import shlex
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from brisca.config.options import Listening
from brisca.records.folder import Folder
from brisca.records.packing import Result
from brisca.terminal import say
from brisca.text import count, duration, listed
from brisca.tournament.forecast import Forecast
from brisca.tournament.listener import Progress, ProgressListener

_PLAIN_LINE_SECONDS = 60
_MOST_INVITED = 8


class Commentary(ProgressListener):
    """Shows a tournament's progress: as a bar on a terminal, and otherwise as an occasional line of text."""

    def __init__(self) -> None:
        self._progress: Progress
        self._bar: Any = None
        self._forecast: Forecast
        self._began = self._next_line = 0.0
        self._has_estimated = False
        self._matches = self._moves = 0

    def say(self, message: str) -> None:
        say(message)

    def invite(self, names: Sequence[str], listening: Listening, folder: Folder) -> None:
        if not names:
            return
        say(f"Waiting for {listed(names, 2 * _MOST_INVITED)}. A remote bot must be started with:")
        tls = " BRISCA_TLS=1" if listening.tls_cert else ""
        for name in names[:_MOST_INVITED]:
            token = shlex.quote(str(folder.token_file(name)))
            say(f"  {name}: BRISCA_ADDRESS={listening.address} BRISCA_TOKEN=$(cat {token}){tls}")
        if len(names) > _MOST_INVITED:
            say("  and so on, each with its own token.")
        if listening.address.startswith(("0.0.0.0:", "[::]:")):
            say("  On another machine, put this machine's name in the address.")
        if tls:
            say("  For a certificate that the bot's system does not trust, set BRISCA_CA=FILE as well.")

    def begin(self, progress: Progress) -> None:
        self._progress, self._began = progress, time.monotonic()
        self._forecast, self._next_line = Forecast(progress.bots), self._began + _PLAIN_LINE_SECONDS
        if sys.stderr.isatty() and not progress.bot_has_terminal:
            self._bar = _progress_bar(progress.stored, progress.scheduled)

    def committed(self, results: Sequence[Result]) -> None:
        progress, now = self._progress, time.monotonic()
        self._matches += len(results)
        self._moves += sum(result.moves for result in results)
        self._forecast.add(now - self._began, [(one.bot0, one.bot1) for one in results if one.moves])
        left = self._forecast.seconds_for(progress.scheduled - progress.stored)
        at_most = "at most " if progress.may_stop_early else ""
        to_go = f"{at_most}about {duration(round(left) or 1)} to go" if left else ""
        if self._bar:
            self._bar.update(
                self._bar.task_ids[0],
                completed=progress.stored,
                total=progress.scheduled,
                description="  ".join(filter(None, (to_go, progress.score))),
            )
        elif progress.stored < progress.scheduled and (
            now >= self._next_line or (to_go and not self._has_estimated)
        ):
            self._next_line, self._has_estimated = (
                now + _PLAIN_LINE_SECONDS,
                self._has_estimated or bool(to_go),
            )
            done = f"{progress.stored:,} of {count(progress.scheduled, 'match')}"
            say(f"{done}{to_go and '; '}{to_go}. {progress.score}".strip())

    def end(self, *, finished: bool) -> None:
        if self._bar:
            self._bar.stop()
        if self._moves and finished:
            seconds = time.monotonic() - self._began
            played = f"{count(self._matches, 'match')} in {duration(round(seconds, 1) or seconds)}"
            say(f"Played {played}, at {count(round(self._moves / seconds), 'move')} a second.")


@contextlib.contextmanager
def counting(what: str, total: int) -> Iterator[Callable[[int], None]]:
    """Print `what`, and show a progress bar of `total` steps if standard error is a terminal.

    The context manager yields a function that advances the bar by a given number of steps.
    """
    say(f"{what}...")
    if not sys.stderr.isatty():
        yield lambda done: None
        return
    bar = _progress_bar(0, total)
    try:
        yield lambda done: bar.advance(bar.task_ids[0], done)
    finally:
        bar.stop()


def _progress_bar(done: int, total: int) -> Any:
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        # Matches in a batch end together, so the bar may stand still at first. The spinner shows activity.
        progress.SpinnerColumn(),
        progress.BarColumn(bar_width=None),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        progress.TextColumn("{task.description}", markup=False),
        console=Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True),
        refresh_per_second=4,
        transient=True,
        redirect_stdout=False,
    )
    bar.add_task("", total=total, completed=done)
    bar.start()
    return bar
