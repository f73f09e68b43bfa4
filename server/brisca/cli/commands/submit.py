"""Send a bot to an arena, to be built, checked and played there.

Set BRISCA_ADDRESS and BRISCA_TOKEN, and for TLS BRISCA_TLS=1. Of a folder, it sends the files that git would
commit. It prints the version's number, or exits with 1 if the bot is refused or must wait for the organiser.
"""

import os
from pathlib import Path

from brisca.arena.client import ArenaClient
from brisca.arena.upload import packed
from brisca.cli import options
from brisca.cli.render.submission import follow, say_what_is_sent
from brisca.terminal import say


def command(
    path: Path = options.argument("PATH", "A folder, a source file, a notebook, a .zip or a .tar.gz."),
    team: str = options.TEAM,
    folder: Path | None = options.ARENA,
) -> None:
    with ArenaClient(folder) as arena:
        with packed(path) as (archive, sizes):
            say_what_is_sent(sizes, archive.seek(0, os.SEEK_END))
            number = arena.submit(archive, team).id
        say(f"The arena has the bot, as submission {number}, and goes on with it even if you leave.")
        submission = follow(arena, number)
        versions = arena.call("ListVersions", bot=team).versions
    active = versions[submission.version - 1].active
    say(f"It is accepted{', and active' if active else ''}. Its version is:")
    print(submission.version)
