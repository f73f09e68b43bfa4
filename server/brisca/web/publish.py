"""Writes the public pages of a results folder as a static website, which works on any host or opened from
disk.
"""

import os
import posixpath
import re
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import parse_qs, parse_qsl, quote, unquote, urljoin, urlsplit

from starlette.exceptions import HTTPException

from brisca.config.files import read_text
from brisca.errors import UsageError
from brisca.filenames import safe_file_name
from brisca.match.ids import MatchId
from brisca.records import teams
from brisca.records.folder import Folder, write_whole
from brisca.records.packing import Result
from brisca.records.store import Store
from brisca.records.tournament_lists import league_tournaments, organisers_tournaments
from brisca.results.privacy import Reader
from brisca.web import result_pages
from brisca.web.arena import public
from brisca.web.content import Content
from brisca.web.held_replays import deciding_matches, for_a_tournament
from brisca.web.links import with_links_replaced
from brisca.web.match_filter import MatchFilter
from brisca.web.rendering import STATIC
from brisca.web.reviews import short_review
from brisca.web.scripts import joined_modules

_LIST_OF_FILES = ".brisca-site"
"""The name of a file in a published static website that lists all the files written for it.

When the website is published again, only the files in that list may be deleted.
"""
_STRANGER = Reader()

_File = tuple[str, Callable[[], str]]
"""A file's path within the site, and the function that makes its text."""


class Published(NamedTuple):
    """The number of pages that were written, and how many of those are replays."""

    pages: int
    replays: int


def publish(folder: Folder, out: Path, replays: int, progress: Callable[[int], None]) -> Published:
    """Write to `out` every public page that can be reached by links from the home page.

    Each tournament gets up to `replays` replays, and a page for each bot. Of the tournaments that an arena
    starts by itself, only the latest gets these, and the others get only their standings. `progress` is
    called after each file with the number of files written so far.
    """
    folder.require_database()
    earlier = _earlier_files(folder, out)
    with folder.open() as store:
        site = _StaticSite(Content(folder, published=True), store, replays)
        written = set()
        try:
            for name, text in site.files():
                written.add(name)
                (out / name).parent.mkdir(parents=True, exist_ok=True)
                (out / name).write_text(text, encoding="utf-8")
                progress(len(written))
            for name in earlier - written:
                (out / name).unlink(missing_ok=True)
            earlier = set()
        finally:
            write_whole(out / _LIST_OF_FILES, "".join(f"{name}\n" for name in sorted(earlier | written)))
    return Published(
        sum(name.endswith(".html") for name in written), sum(name.startswith("matches/") for name in written)
    )


def _earlier_files(folder: Folder, out: Path) -> set[str]:
    """Return the paths of the files that an earlier run wrote to `out`.

    Raise UsageError if `out` exists and is not a published site, unless it holds only hidden files.
    """
    if (listing := out / _LIST_OF_FILES).is_file() and not folder.path.resolve().is_relative_to(
        out.resolve()
    ):
        names = listing.read_text(encoding="utf-8").splitlines()
        return {name for name in names if (out / name).resolve().is_relative_to(out.resolve())}
    if os.path.lexists(out) and not (out.is_dir() and all(name[0] == "." for name in os.listdir(out))):
        raise UsageError(f"{out} is already there, and is not a published site. Name a new or empty folder.")
    return set()


class _StaticSite:
    """Crawls the public pages from the home page, and gives each page a file name.

    A link to a page that is not published becomes plain text.
    """

    def __init__(self, content: Content, store: Store, replays: int) -> None:
        self._content = content
        self._store = store
        self._most_replays = replays
        self._in_detail = {
            one.id for one in (*organisers_tournaments(store, -1), *league_tournaments(store, 1))
        }
        self._teams = {name for name, team in teams.teams(store).items() if team.approved}
        self._held = cache(self._choose_replays)

    def files(self) -> Iterator[tuple[str, str]]:
        """Yield the path within the site and the text of each file."""
        waiting, seen = deque([("/", ("index.html", self._first_page))]), {"index.html"}

        def file_link(page: str, here: str, link: str) -> str | None:
            address = urljoin(page, link)
            if not (file := self._file_for(address)):
                return None
            if file[0] not in seen:
                seen.add(file[0])
                waiting.append((address, file))
            parts = urlsplit(address)
            path = quote(posixpath.relpath(file[0], posixpath.dirname(here) or "."))
            query = parts.query if parts.path.endswith("/matches") else ""
            return parts._replace(path=path, query=query).geturl()

        while waiting:
            address, (name, make) = waiting.popleft()
            text = make()
            yield (
                name,
                with_links_replaced(text, partial(file_link, address, name))
                if name.endswith(".html")
                else text,
            )

    def _file_for(self, address: str) -> _File | None:
        content, parts = self._content, urlsplit(address)
        match [unquote(part) for part in parts.path.split("/")[1:]]:
            case [""]:
                return "index.html", self._first_page
            case ["static", name] if name in os.listdir(STATIC):
                read = (
                    partial(joined_modules, name)
                    if name.endswith(".js")
                    else partial(read_text, STATIC / name)
                )
                return f"static/{name}", read
            case ["teams"] if content.folder.has_been_served():
                return "teams.html", partial(self._arena_page, "teams.html", public.teams_values)
            case ["teams", name] if name in self._teams:
                values = partial(public.team_values, name=name)
                return f"teams/{safe_file_name(name)}.html", partial(self._arena_page, "team.html", values)
            case ["tournaments"]:
                page = _number(parse_qs(parts.query).get("page", ["1"])[0]) or 1
                name = "tournaments.html" if page == 1 else f"tournaments-{page}.html"
                return name, lambda: result_pages.draft_tournaments(content, page)[1]()
            case ["tournaments", number, *rest] if self._is_public(_number(number)):
                return self._tournament_file(int(number), rest, parts.query)
            case ["matches", name]:
                with suppress(ValueError):
                    match_id = MatchId.parse(name)
                    if match_id in self._held(match_id.tournament):
                        return f"matches/{name}.html", partial(
                            result_pages.match_page, content, match_id, _STRANGER
                        )
        return None

    def _tournament_file(self, number: int, rest: list[str], query: str) -> _File | None:
        match rest:
            case []:
                draft = partial(result_pages.draft_standings, self._content, number, _STRANGER)
                return f"tournaments/{number}.html", lambda: draft()[1]()
            case ["matches"] if self._holds_any(number, query):
                return f"tournaments/{number}/matches.html", partial(self._matches_page, number)
            case ["bots", bot] if number in self._in_detail and 0 < _number(bot) <= len(
                self._store.entrants(number)
            ):
                return f"tournaments/{number}/bots/{int(bot)}.html", partial(self._bot_page, number, int(bot))
        return None

    def _is_public(self, number: int) -> bool:
        tournament = self._store.find_tournament(number)
        return tournament is not None and _STRANGER.sees_tournament(self._store, tournament)

    def _choose_replays(self, number: int) -> dict[MatchId, Result]:
        if number not in self._in_detail:
            return {}
        board = self._content.board(self._store, number, _STRANGER)
        if board.summary.state == "cancelled" or not _STRANGER.sees_replays_of(board):
            return {}
        deciders = deciding_matches(self._store, board).values()
        return {
            one.match_id: one for one in for_a_tournament(self._store, board, deciders, self._most_replays)
        }

    def _holds_any(self, number: int, query: str) -> bool:
        """Return whether the site includes the replay of any match that passes the filters in `query`."""
        if not (held := self._held(number)):
            return False
        board = self._content.board(self._store, number, _STRANGER)
        try:
            wanted = MatchFilter.from_query(board, dict(parse_qsl(query)))
        except HTTPException:
            return False
        return any(wanted.admits(result) for result in held.values())

    def _first_page(self) -> str:
        content = self._content
        is_arena = content.folder.has_been_served()
        return (public.draft_front(content) if is_arena else result_pages.draft_home(content, _STRANGER))[1]()

    def _arena_page(self, template: str, values: Callable[..., dict[str, Any]]) -> str:
        return self._content.render(template, reader=_STRANGER, **values(self._content, reader=_STRANGER))

    def _bot_page(self, number: int, bot: int) -> str:
        board = self._content.board(self._store, number, _STRANGER)
        review = short_review(self._store, board, bot) if _STRANGER.sees_replays_of(board) else None
        return result_pages.bot_page(self._content, number, bot, _STRANGER, review)

    def _matches_page(self, number: int) -> str:
        board = self._content.board(self._store, number, _STRANGER)
        results = [result for _, result in sorted(self._held(number).items())]
        values = result_pages.tournament_values(self._content, self._store, board, _STRANGER)
        return self._content.render("published_matches.html", results=results, **values)


def _number(text: str) -> int:
    """Parse a number from a link, or return 0 if the text is not a number.

    Links cannot be assumed to be valid, because the organiser's own text may contain any link.
    """
    return int(text) if re.fullmatch(r"[0-9]{1,9}", text) else 0
