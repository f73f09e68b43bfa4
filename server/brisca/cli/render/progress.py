"""What a running tournament says on standard error."""

import shlex
import sys
import textwrap
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

from brisca.records.folder import Folder
from brisca.records.packing import Result
from brisca.referee.server import Listening
from brisca.text import count, duration, printable
from brisca.tournament.runner import Runner

if TYPE_CHECKING:
    from rich.progress import Progress

_FIRST_ESTIMATE_SECONDS = 5
_PLAIN_LINE_SECONDS = 60
_MOST_INVITED = 8


def say(message: str) -> None:
    print(printable(message, keep="\n"), file=sys.stderr, flush=True)


class Commentary:
    """A progress bar on a terminal, and a line now and then anywhere else."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._runner: Runner
        self._bar: Progress | None = None
        self._began = self._first_result = self._next_line = 0.0
        self._matches = self._moves = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        if self._bar:
            self._bar.stop()
        if self._moves and not failure:
            seconds = time.monotonic() - self._began
            say(
                f"Played {count(self._matches, 'match')} in {duration(round(seconds, 1) or seconds)}, "
                f"at {self._moves / seconds:,.0f} moves a second."
            )

    def announce(self, runner: Runner) -> None:
        self._runner = runner
        schedule = runner.schedule
        matches = "at most " * runner.may_stop_early + count(schedule.matches, "match")
        size = f"{count(len(schedule.entries), 'bot')}, {matches}"
        done = f", {runner.stored:,} of them stored" if runner.stored else ""
        say(f"{runner.settings.name}: {size}{done}, in {self._folder.path}")
        if building := sum(bool(entry.spec.build) for entry in schedule.entries):
            say(f"Building {count(building, 'bot')}...")

    def invite(self, names: Sequence[str], listening: Listening) -> None:
        if not names:
            return
        say(f"Waiting for {_listed(names)}. A remote bot must be started with:")
        tls = " BRISCA_TLS=1" if listening.tls_cert else ""
        for name in names[:_MOST_INVITED]:
            token = shlex.quote(str(self._folder.token_file(name)))
            say(f"  {name}: BRISCA_ADDRESS={listening.address} BRISCA_TOKEN=$(cat {token}){tls}")
        if len(names) > _MOST_INVITED:
            say("  and so on, each with its own token.")
        if listening.address.startswith(("0.0.0.0:", "[::]:")):
            say("  On another machine, put this machine's name in the address.")
        if tls:
            say("  For a certificate that the bot's system does not trust, set BRISCA_CA=FILE as well.")

    def begin(self) -> None:
        self._began = time.monotonic()
        self._next_line = self._began + _FIRST_ESTIMATE_SECONDS
        if sys.stderr.isatty() and not self._runner.tournament.options.get("debug"):
            self._bar = _progress_bar(self._runner)

    def committed(self, results: Sequence[Result]) -> None:
        runner = self._runner
        if results and not self._matches:
            # Many matches are under way by the first result, so the rate is counted from then.
            self._first_result = time.monotonic()
            self._next_line = max(self._next_line, self._began + 3 * (self._first_result - self._began))
        self._matches += len(results)
        self._moves += sum(result.moves for result in results)
        if self._bar:
            self._bar.update(self._bar.task_ids[0], completed=runner.stored, description=runner.score)
        now, total = time.monotonic(), runner.schedule.matches
        if now >= self._next_line and self._moves and runner.stored < total:
            self._next_line = now + (float("inf") if self._bar else _PLAIN_LINE_SECONDS)
            left = (total - runner.stored) * (now - self._first_result) / self._matches
            bound = "at most about" if runner.may_stop_early else "about"
            say(
                f"{runner.stored:,} of {count(total, 'match')}; "
                f"{bound} {duration(round(left) or 1)} to go. {runner.score}".strip()
            )

    def benched(self, name: str, reason: str | None) -> None:
        if reason is None:
            say(f"{name} is back, and leaves the bench.")
        else:
            say(textwrap.indent(f"{name} is benched: {reason}", "    ").lstrip())

    def waiting_for(self, names: Sequence[str], seconds: float) -> None:
        say(
            f"Still missing: {_listed(names)}. "
            f"In {duration(round(seconds) or 1)} their matches become walkovers."
        )


def _listed(names: Sequence[str]) -> str:
    more = len(names) - 2 * _MOST_INVITED
    return ", ".join(names[: 2 * _MOST_INVITED]) + (f" and {more} more" if more > 0 else "")


def _progress_bar(runner: Runner) -> "Progress":
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.SpinnerColumn(),  # Batched matches end together, so the bar may stand still at first.
        progress.BarColumn(bar_width=None),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        progress.TimeRemainingColumn(),
        progress.TextColumn("{task.description}", markup=False),
        console=Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True),
        refresh_per_second=4,
        transient=True,
        redirect_stdout=False,
    )
    bar.add_task("", total=runner.schedule.matches, completed=runner.stored)
    bar.start()
    return bar
