"""Loads settings and match results from a results folder, for the web pages that show them."""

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
    """Gives the web pages access to the settings and results in a results folder, and renders their
    templates.
    """

    def __init__(self, folder: Folder, *, published: bool = False) -> None:
        self.folder = ArenaFolder(folder.path)
        self.published = published
        """Whether the pages are for a static site, which has no forms and no live updates."""
        self.ends_with_referee = False
        self.referee_is_leaving = False
        """Whether the referee process is shutting down.

        The pages normally show a tournament as running while a referee holds the lock on the results folder.
        If this is true they must not, even though the lock is still held.
        """
        self.results = ResultsCache(_CACHED_TOURNAMENTS)

    @cached_property
    def settings(self) -> ArenaSettings:
        """Return the arena's settings. They are read on first use, and then cached."""
        return read_settings(self.folder.settings)

    def render(self, template: str, **values: Any) -> str:
        title = None
        with suppress(BriscaError):
            title = self.settings.title if self.folder.has_been_served() else None
        temporary = self.ends_with_referee and not title
        return render(template, contest=title, temporary=temporary, published=self.published, **values)

    def draft(self, template: str, **values: Any) -> Draft:
        """Return (a version string, a function that renders the page) for a page that updates itself in the
        browser.

        The version is a hash of the rendered page, so use this only for pages that are cheap to render.
        """
        version = f"{zlib.crc32(self.render(template, version='', **values).encode()):x}"
        return version, lambda: self.render(template, version=version, **values)

    def boards(self, store: Store, numbers: list[int]) -> list[Board]:
        # Test the lock before reading the results. In the other order, a referee that finished between the
        # two steps would seem to have been interrupted.
        running = not self.referee_is_leaving and self.folder.has_referee()
        return [self.results.board(store, number, running=running) for number in numbers]

    def board(self, store: Store, number: int, reader: Reader) -> Board:
        """Return a tournament's standings, without the details that the visitor, `reader`, may not see.

        Raise a 404 error if the tournament does not exist or is hidden from that visitor.
        """
        if not (tournament := store.find_tournament(number)) or not reader.sees_tournament(store, tournament):
            raise HTTPException(404, "There is no such tournament.")
        [board] = self.boards(store, [number])
        return board.showing(reader.among(board.entrants).summary(board.summary))


def number_in(text: str) -> int:
    """Parse a positive integer from a URL or a form. Raise a 404 error if the text is anything else."""
    if not (text.isascii() and text.isdigit() and len(text) < 10 and int(text)):
        raise HTTPException(404, "There is no such page.")
    return int(text)
