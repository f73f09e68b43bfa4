"""Updates a tournament's stored paths after its folder was moved or copied together with its bots."""

import os
from dataclasses import replace
from pathlib import Path

from brisca.config.spec import Entrant
from brisca.launching.mounts import real
from brisca.launching.program import main_file
from brisca.launching.snapshot import name_of
from brisca.records.store import Store
from brisca.text import count


class _Move:
    """Translates stored paths after the tournament's folder has moved from `old` to `new`.

    Each path is assumed to have kept its position relative to that folder.
    """

    def __init__(self, old: Path, new: Path) -> None:
        self._old = old
        self._new = new

    def beside(self, path: str) -> str:
        if not os.path.isabs(path) or Path(path).anchor != self._old.anchor:
            return path
        return os.path.normpath(self._new / os.path.relpath(path, self._old))

    def if_there(self, path: str) -> str:
        return self.beside(path) if path and os.path.lexists(self.beside(path)) else path

    def optional(self, path: str | None) -> str | None:
        return path and self.if_there(path)

    def entrant(self, entrant: Entrant) -> Entrant:
        spec, anchor = entrant.spec, _anchor(entrant)
        spec = replace(spec, archive=self.if_there(spec.archive), token_file=self.optional(spec.token_file))
        if self.if_there(anchor) == anchor:
            return replace(entrant, spec=spec)
        home = self.if_there(spec.dir)

        def word(text: str) -> str:
            # Paths in the bot's own folder are always moved, because a file that the build makes may not
            # exist yet.
            own = spec.folder and os.path.isabs(text) and Path(text).is_relative_to(spec.dir)
            return self.beside(text) if own else self.if_there(text)

        moved = spec.with_paths(home, word)
        program = {
            name_of(Path(word(str(Path(spec.dir, name)))), home): digest
            for name, digest in (entrant.program or {}).items()
        }
        return replace(entrant, spec=moved, program=entrant.program and program)


def follow_move(store: Store) -> list[str]:
    """Update the stored paths if the tournament's folder has moved, and return messages for the user.

    A path stays as it is if nothing exists at its new place, as when the results were moved without the bots.
    """
    tournament, here = store.tournament(), real(store.path.parent)
    options, entrants = tournament.options, store.entrants(tournament.id)
    if options.folders[-1:] == (str(here),):
        return []
    old = Path(options.folders[-1]) if options.folders else here
    move, moved = _Move(old, here), 0
    for entrant, now in zip(entrants, map(move.entrant, entrants), strict=True):
        store.update_entrant(tournament.id, entrant.number, "spec", now.spec.to_json())
        store.update_entrant(tournament.id, entrant.number, "program", now.program)
        moved += (now.spec.dir, now.spec.run) != (entrant.spec.dir, entrant.spec.run)
    cert, key = map(move.optional, (options.listening.tls_cert, options.listening.tls_key))
    changes = {
        "folders": (*(options.folders or [str(old)]), str(here)),
        "file": move.optional(options.file),
        "listening": replace(options.listening, tls_cert=cert, tls_key=key),
    }
    store.update_tournament(tournament.id, options.model_copy(update=changes))
    return [f"This folder was {old}. {count(moved, 'bot')} will be run from the new place."] if moved else []


def _anchor(entrant: Entrant) -> str:
    """Return the path whose presence shows whether the bot has moved: its folder or its main file.

    For a command that names no file, the result is empty while the bot's working directory still exists, and
    is that directory once it is gone.
    """
    spec = entrant.spec
    if spec.folder or spec.build or not spec.dir:
        return spec.dir
    file = main_file(spec) or next((Path(spec.dir, name) for name in entrant.program or ()), None)
    return str(file) if file else "" if os.path.isdir(spec.dir) else spec.dir
