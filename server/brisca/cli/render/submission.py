"""Prints the output of `brisca submit`: the files that are sent, and the arena's progress with them."""

from collections import defaultdict
from collections.abc import Mapping

import typer

from brisca.arena.client import ArenaClient
from brisca.cli.render.findings import print_finding
from brisca.safe_text import printable
from brisca.terminal import say
from brisca.text import count
from brisca.v1 import arena_pb2 as api

_STEPS = {api.SUBMISSION_STATE_BUILDING: "Building it...", api.SUBMISSION_STATE_CHECKING: "Checking it..."}
_MOST_LINES = 60


def say_what_is_sent(sizes: Mapping[str, int], packed: int) -> None:
    """List the files with their sizes. If there are many, the deepest folders get one line each."""
    say(f"Sending {count(len(sizes), 'file')}, packed into {packed:,} bytes:")
    for depth in range(max((name.count("/") for name in sizes), default=0), -1, -1):
        if len(groups := _grouped(sizes, depth)) <= _MOST_LINES:
            break
    for name, group in sorted(groups.items()):
        files = f" ({count(len(group), 'file')})" if name.endswith("/") else ""
        say(f"{sum(group):>13,}  {printable(name)}{files}")


def _grouped(sizes: Mapping[str, int], depth: int) -> dict[str, list[int]]:
    """Return the files' sizes, grouped under the names that the listing shows.

    A file that is nested in more than `depth` folders is grouped under its enclosing folder at level `depth +
    1`. Any other file is listed under its own name.
    """
    groups = defaultdict(list)
    for name, size in sizes.items():
        parts = name.split("/")
        groups["/".join(parts[: depth + 1]) + "/" if len(parts) > depth + 1 else name].append(size)
    return groups


def follow(arena: ArenaClient, number: int) -> api.Submission:
    """Print a submission's progress until the arena accepts it, and then return the submission.

    Exit with status 1 if the submission is refused or must wait for the organiser.
    """
    step, printed = "", 0
    for submission in arena.follow(number, say):
        now = _STEPS.get(submission.state, "")
        if submission.waiting:
            now = f"It is waiting. {submission.waiting}"
        elif submission.ahead:
            now = f"Waiting behind {count(submission.ahead, 'submission')}..."
        if now and now != step:
            say(step := now)
        for finding in submission.findings[printed:]:
            print_finding(finding, err=True)
        printed = len(submission.findings)
        if submission.state == api.SUBMISSION_STATE_ACCEPTED:
            break
        if submission.state == api.SUBMISSION_STATE_REFUSED:
            say("The submission is refused, and the team's active version has not changed.")
            raise typer.Exit(1)
        if submission.needs_organiser:
            say("The arena keeps it, so there is no need to send it again.")
            raise typer.Exit(1)
    return submission
