"""Taking the paths of the organiser's machine out of text that is handed to an entrant."""

import os
import re
import sys
from collections.abc import Callable, Sequence
from pathlib import Path, PurePath

from brisca.config.spec import Entrant
from brisca.records.folder import Folder
from brisca.records.store import Tournament
from brisca.safe_text import printable

_ROOT = r"(?<![\w.…:/\\])(?:[A-Za-z]:)?(?=[/\\][^\s/\\'\"]+[/\\])"
_FOLDERS = r"(?:[/\\][^\s/\\'\"]+(?=[/\\]))*"


def path_remover(
    folder: Path, tournament: Tournament, entrants: Sequence[Entrant], bot: str | None
) -> Callable[[str], str]:
    """A function that makes paths in the bot's own folder relative, and cuts any other to its last name.

    The folders that the tournament knows of are found even where their names have spaces.
    """
    paths = [*tournament.options.folders, tournament.options.file]
    paths += [path for one in entrants for path in (one.spec.dir, *one.spec.run[:1])]
    paths += [str(PurePath(one.spec.archive).parent) for one in entrants]
    homes = [one.spec.dir for one in entrants if one.name == bot and one.spec.dir]
    # A sandboxed bot sees only its own folder under built/, so any such path in its output is its own.
    homes += map(str, Folder(folder.absolute()).built.glob("*") if homes else ())
    return remover_for(homes, folder, paths)


def remover_for(home: Sequence[str], folder: Path, others: Sequence[str | None] = ()) -> Callable[[str], str]:
    """As `path_remover`, for a bot whose own folders are `home`."""
    own = _spellings([*home, *map(os.path.realpath, home)])
    paths = [
        str(folder.resolve()),
        str(Path.home()),
        sys.prefix,
        sys.base_prefix,
        str(Path(__file__).parent),
        *others,
    ]
    absolute = [PurePath(path) for path in paths if path and PurePath(path).is_absolute()]
    absolute += [PurePath(os.path.realpath(path)) for path in absolute]
    known = _spellings([str(each) for path in absolute for each in (path, *path.parents) if each.name])
    pattern = re.compile(rf"(?P<own>{own})(?![\w.-])|(?:(?:{known})(?![\w.-])|{_ROOT}){_FOLDERS}")
    return lambda text: pattern.sub(lambda found: "." if found["own"] else "…", text)


def _spellings(paths: Sequence[str]) -> str:
    """A pattern for any of them, as it is or with escapes, that tries the longest first."""
    spelt = {spelling for path in paths for spelling in (path, printable(path), repr(path)[1:-1])}
    return "|".join(map(re.escape, sorted(spelt, key=len, reverse=True))) or "(?!)"
