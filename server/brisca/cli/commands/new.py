"""Write a working bot, or a course file for `brisca grade`."""

import os
import shlex
from pathlib import Path

from brisca.cli import options
from brisca.errors import UsageError
from brisca.new_bot import TEMPLATES, write_course, write_project
from brisca.safe_text import printable


def command(
    language: str = options.argument("LANGUAGE", f"One of {', '.join(TEMPLATES)}, or the word course."),
    folder: Path | None = options.argument(
        "DIR", "Where to write the project or the course file. No file is overwritten.", default=None
    ),
) -> None:
    if language.lower() == "course":
        file = write_course(folder or Path())
        print(printable(f"Wrote {file}. Set its references and their marks, and then grade a class:"))
        print(printable(f"  brisca grade {shlex.quote(str(file))} download.zip --out class"))
        return
    if folder is None:
        raise UsageError(f"Name a folder for the bot, as in: brisca new {shlex.quote(language)} my-bot")
    strategy = write_project(language, folder)
    # The leading ./ keeps the folder's name from being mistaken for a flag, NAME=SPEC or `remote`.
    path = os.path.join(".", folder) if folder.parts else "."
    spec = f'"{path}"' if os.name == "nt" else shlex.quote(path)
    print(printable(f"Wrote a bot. Its strategy is in {strategy}."))
    print(printable(f"  Play it:   brisca run {spec} house:greedy"))
    print(printable(f"  Check it:  brisca check {spec}"))
