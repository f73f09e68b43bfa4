"""`brisca run --dry-run`"""

import json
import textwrap
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from brisca.cli.render.progress import say
from brisca.event_loop import run_loop
from brisca.text import count, duration, printable
from brisca.tournament.create import new_folder
from brisca.tournament.dry_run import dry_run
from brisca.tournament.event import Event


def print_dry_run(event: Event, options: Mapping[str, Any], out: Path | None, *, as_json: bool) -> None:
    with new_folder(out, f"{event.settings.name}-dry-run") as folder:
        for message in event.messages:
            say(message)
        say(f"Trying {count(len(event.bots), 'bot')}. No result is stored; the logs go to {folder.path}")
        found = run_loop(dry_run(event, options, folder))
    if as_json:
        print(
            json.dumps(
                {"name": event.settings.name, **vars(found), "seconds": round(found.seconds, 1)}, indent=2
            )
        )
        return
    lines = [
        f"{len(found.broken) or 'None'} of {count(len(event.bots), 'bot')} failed" + ":."[not found.broken]
    ]
    lines += [textwrap.indent(f"{name}: {why}", "    ")[2:] for name, why in found.broken.items()]
    if found.untried:
        lines.append(f"Not played, and left out of the estimate: {', '.join(found.untried)}.")
    expected = duration(round(found.seconds) or 1)
    lines.append(f"The run has {count(found.matches, 'match')}, and should take about {expected}.")
    print(printable("\n".join(lines), keep="\n"))
