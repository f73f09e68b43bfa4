"""Removes the file paths of the organiser's machine from text that is given to an entrant."""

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
    """Return a function that hides the organiser's file paths in a text that is meant for `bot`.

    The function makes paths inside the bot's own folder relative, and shortens any other absolute path to its
    last component. It recognises the folders that the tournament uses even if their names contain spaces.
    """
    paths = [*tournament.options.folders, tournament.options.file]
    paths += [path for one in entrants for path in (one.spec.dir, *one.spec.run[:1])]
    paths += [str(PurePath(one.spec.archive).parent) for one in entrants]
    homes = [one.spec.dir for one in entrants if one.name == bot and one.spec.dir]
    # A sandboxed bot sees only its own folder under built/, so any such path in its output is its own.
    homes += map(str, Folder(folder.absolute()).built.glob("*") if homes else ())
    return remover_for(homes, folder, paths)


def remover_for(home: Sequence[str], folder: Path, others: Sequence[str | None] = ()) -> Callable[[str], str]:
    """Return a function that hides absolute paths in a text, for a bot whose own folders are `home`.

    The function replaces a folder in `home` with ".", and the folders of any other absolute path with "…". It
    recognises `folder`, the paths in `others` and the user's home folder even if they contain spaces.
    """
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
    """Return a regular expression that matches any of the paths, plain or escaped, longest first."""
    spelt = {spelling for path in paths for spelling in (path, printable(path), repr(path)[1:-1])}
    return "|".join(map(re.escape, sorted(spelt, key=len, reverse=True))) or "(?!)"
