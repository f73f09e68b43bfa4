"""Send a bot to an arena, to be built, checked and played there.

Set BRISCA_ADDRESS and BRISCA_TOKEN, and for TLS BRISCA_TLS=1. What .gitignore leaves out is not sent.
It prints the version's number, or exits 1 if the bot is refused.
"""

import os
from pathlib import Path

import typer

from brisca.arena.client import ArenaClient
from brisca.arena.upload import packed
from brisca.cli import options
from brisca.cli.render.findings import print_finding
from brisca.text import count, mebibytes, say
from brisca.v1 import arena_pb2 as api

_STEPS = {api.SUBMISSION_STATE_BUILDING: "Building it...", api.SUBMISSION_STATE_CHECKING: "Checking it..."}


def command(
    path: Path = options.argument("PATH", "A folder with a bot.toml, a .py file, a .zip or a .tar.gz."),
    team: str = options.TEAM,
    folder: Path | None = options.ARENA,
) -> None:
    with ArenaClient(folder) as arena:
        with packed(path) as archive:
            say(f"Sending {mebibytes(max(archive.seek(0, os.SEEK_END), 2**20 // 100))}...")
            number = arena.submit(archive, team).id
        say(f"The arena has it, as submission {number}, and goes on with it even if you leave.")
        submission = _follow(arena, number)
        if submission.state == api.SUBMISSION_STATE_REFUSED:
            say("It is refused, and the team's active version is as it was.")
            raise typer.Exit(1)
        versions = arena.call("ListVersions", bot=team).versions
    active = versions[submission.version - 1].active
    say(f"It is accepted{', and active' * active}. Its version is:")
    print(submission.version)


def _follow(arena: ArenaClient, number: int) -> api.Submission:
    step, printed = "", 0
    for submission in arena.follow(number, say):
        now = _STEPS.get(submission.state, "")
        if submission.ahead:
            now = f"Waiting behind {count(submission.ahead, 'submission')}..."
        if now and now != step:
            say(step := now)
        for finding in submission.findings[printed:]:
            print_finding(finding, err=True)
        printed = len(submission.findings)
        if submission.state in (api.SUBMISSION_STATE_ACCEPTED, api.SUBMISSION_STATE_REFUSED):
            break
    return submission
