"""Decides which of this machine's files a sandboxed bot may see."""

import contextlib
import functools
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from brisca.config.spec import BotSpec
from brisca.launching import toolchains
from brisca.launching.mounts import FileView, real
from brisca.launching.program import imported_modules, main_file, program_files


class Visibility:
    """Decides which files each sandboxed bot can read: its own, and the installed compilers and interpreters.

    Secrets and the other bots' files are hidden.
    """

    def __init__(self, hidden: Sequence[Path], bots: Sequence[BotSpec]) -> None:
        self.system = FileView()
        """The system files and folders of this machine that every sandboxed bot may read."""
        self.system.show(toolchains.for_play())
        self._hidden = [real(path) for path in hidden]
        self._bots = bots
        self._belongings = {path for bot in bots for path in belongings(bot)}
        # The results are cached, because finding modules, pipes and sockets reads many files, and a bot may
        # be started hundreds of times.
        self._modules_by_command: dict[tuple[str, ...], set[Path]] = {}
        self._channels_in = functools.cache(_channels_in)

    def of(self, spec: BotSpec, program: str, tools: Iterable[Path] = ()) -> FileView:
        """Return the files that `program`, which builds or plays this bot, may read. They include `tools`."""
        view = self.system.copy()
        view.show(tools)
        if spec.kind == "house":
            view.hide([*self._belongings, *self._hidden])
            return view
        folder, main = Path(spec.dir), main_file(spec)
        # A folder's author may name any program on PATH, but only the organiser may name a path elsewhere.
        if not os.path.dirname(program) or (not spec.folder and toolchains.is_interpreter(program)):
            view.show(toolchains.installation(program))
        others = self._belongings - belongings(spec)
        view.hide(others)
        homes = [folder, *([main.parent] if main and not spec.folder else [])]
        narrow = [home for home in homes if not toolchains.is_too_wide(home)]
        view.show(narrow)
        view.hide(self._hidden)
        for home in map(real, narrow):
            view.hide(_histories(home, shared=not spec.folder))
            view.hide(self._channels_in(home))
        if main and not view.shows(homes[-1]):
            view.show(_loose_files(spec, real(homes[-1]), barred={*others, *self._hidden}))
        self._hide_rivals_modules(spec, view)
        return view

    def _hide_rivals_modules(self, spec: BotSpec, view: FileView) -> None:
        """Hide the Python modules of a shared folder that other bots import and this one does not."""
        own = self._modules(spec)
        own_folders = {folder for module in own for folder in module.parents} | {real(spec.dir)}
        for rival in self._bots:
            main = main_file(rival)
            if not main or not view.shows(main.parent):
                continue
            # A rival must not be able to hide a part of the toolchains by importing it.
            for module in (file for file in self._modules(rival) - own if not self.system.shows(file)):
                is_package = module.name == "__init__.py" and module.parent not in own_folders
                # Python keeps a compiled copy of each module, from which its code can be read just as well.
                view.hide([module.parent] if is_package else [module, module.with_name("__pycache__")])

    def _modules(self, spec: BotSpec) -> set[Path]:
        """Return the local modules that the bot imports.

        Symbolic links are left out, so that a bot cannot claim a rival's file as its own.
        """
        if (command := (spec.dir, *spec.run)) not in self._modules_by_command:
            root = real(spec.dir) if spec.folder else Path("/")
            self._modules_by_command[command] = {
                real(file)
                for file in imported_modules(spec)
                if not file.is_symlink() and real(file).is_relative_to(root)
            }
        return self._modules_by_command[command]


def belongings(spec: BotSpec) -> set[Path]:
    """Return the paths that belong to this bot, which the sandbox hides from all other bots.

    The result must never include an arbitrary path that the bot's author names, or an author could hide files
    that other bots need.
    """
    main = main_file(spec)
    if spec.folder:
        folder = real(spec.dir)
        return {folder, *([real(main)] if main and real(main).is_relative_to(folder) else [])}
    if not main:
        return set()
    folder = real(main.parent)
    shared = real(spec.dir).is_relative_to(folder) or toolchains.is_too_wide(folder)
    paths = set() if shared else {folder}
    return paths if os.path.islink(main) else paths | {folder / main.name}


def _histories(folder: Path, *, shared: bool) -> list[Path]:
    """Return the subfolders of a bot's folder that the sandbox must hide from the bot.

    These are the output folders of earlier tournaments, which hold the cards dealt and access tokens. If
    other bots live in the folder too (`shared`), its .git is also hidden, because it holds their code.
    """
    found = [folder / ".git"] if shared else []
    with contextlib.suppress(OSError):
        found += [database.parent for database in folder.glob("*/brisca.db")]
        found += [folder / "runs"] if any(folder.glob("runs/*/brisca.db")) else []
    return [path for path in found if not path.is_symlink()]


def _channels_in(top: Path) -> list[Path]:
    """Return the named pipes and sockets under a folder, which carry messages even on a read-only mount.

    A folder that cannot be listed is returned too, since it may hold such a file.
    """
    found, waiting = [], [top]
    while waiting:
        folder = waiting.pop()
        try:
            with os.scandir(folder) as entries:
                for entry in entries:
                    if entry.is_dir(follow_symlinks=False):
                        waiting.append(Path(entry.path))
                    elif not entry.is_symlink() and not entry.is_file():
                        found.append(Path(entry.path))
        except FileNotFoundError:
            continue
        except OSError:
            found.append(folder)
    return found


def _loose_files(spec: BotSpec, folder: Path, barred: set[Path]) -> Iterator[Path]:
    """Yield the program files of a bot whose whole folder cannot be shown, such as the user's home folder."""
    within = [path for path in barred if path != folder and path.is_relative_to(folder)]
    return (
        file
        for file in program_files(spec)
        if real(file).is_relative_to(folder) and not any(map(real(file).is_relative_to, within))
    )
