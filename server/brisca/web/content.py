"""What every page of a folder is made from, whether the page is served or written to a file."""

import zlib
from contextlib import suppress
from functools import cached_property
from typing import Any

from starlette.exceptions import HTTPException

from brisca.arena.folder import ArenaFolder
from brisca.config.arena_settings import ArenaSettings, read_settings
from brisca.errors import BriscaError
from brisca.records.folder import Folder
from brisca.records.store import Store
from brisca.results.cache import Board, ResultsCache
from brisca.results.privacy import Reader
from brisca.web.live import Draft
from brisca.web.rendering import render

_CACHED_TOURNAMENTS = 64


class Content:
    """A folder's settings and results, and the rendering of templates with them."""

    def __init__(self, folder: Folder, *, published: bool = False) -> None:
        self.folder = ArenaFolder(folder.path)
        self.published = published
        """Whether the pages are for a static site, which has no forms and no live updates."""
        self.ends_with_referee = False
        self.referee_is_leaving = False
        """Whether the referee is stopping. Its lock on the folder then no longer means that play goes on."""
        self.results = ResultsCache(_CACHED_TOURNAMENTS)

    @cached_property
    def settings(self) -> ArenaSettings:
        """The arena's settings, as they were when it started."""
        return read_settings(self.folder.settings)

    def render(self, template: str, **values: Any) -> str:
        title = None
        with suppress(BriscaError):
            title = self.settings.title if self.folder.has_been_served() else None
        temporary = self.ends_with_referee and not title
        return render(template, contest=title, temporary=temporary, published=self.published, **values)

    def draft(self, template: str, **values: Any) -> Draft:
        """The draft of a live page that costs little to render. Its version is a hash of the page itself."""
        version = f"{zlib.crc32(self.render(template, version='', **values).encode()):x}"
        return version, lambda: self.render(template, version=version, **values)

    def boards(self, store: Store, numbers: list[int]) -> list[Board]:
        # The lock is tested first, or a referee that finishes in between would seem to have been interrupted.
        running = not self.referee_is_leaving and self.folder.has_referee()
        return [self.results.board(store, number, running=running) for number in numbers]

    def board(self, store: Store, number: int, reader: Reader) -> Board:
        """A tournament's standings, as this reader may see them."""
        if not (tournament := store.find_tournament(number)) or not reader.sees_tournament(store, tournament):
            raise HTTPException(404, "There is no such tournament.")
        [board] = self.boards(store, [number])
        return board.showing(reader.among(board.entrants).summary(board.summary))


def number_in(text: str) -> int:
    """A positive number from an address or a form."""
    if not (text.isascii() and text.isdigit() and len(text) < 10 and int(text)):
        raise HTTPException(404, "There is no such page.")
    return int(text)
