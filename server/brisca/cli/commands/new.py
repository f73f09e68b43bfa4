"""Write a working bot."""

import os
import shlex
from pathlib import Path

from brisca.cli import options
from brisca.new_bot import TEMPLATES, write_project
from brisca.text import printable


def command(
    language: str = options.argument("LANGUAGE", f"One of {', '.join(TEMPLATES)}."),
    folder: Path = options.argument("DIR", "Where to write it. No file is overwritten."),
) -> None:
    strategy = write_project(language, folder)
    # With a leading ./ no folder can be taken for a flag, NAME=SPEC or `remote`.
    path = os.path.join(".", folder) if folder.parts else "."
    spec = f'"{path}"' if os.name == "nt" else shlex.quote(path)
    print(printable(f"Wrote a bot. Its strategy is in {strategy}."))
    print(printable(f"  Play it:   brisca run {spec} house:greedy"))
    print(printable(f"  Check it:  brisca check {spec}"))
