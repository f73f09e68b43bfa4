"""The read-only pages of a folder.

Handlers do their work on the event loop. No clock shares it, and one request at a time needs no locks.
"""

import os
import zlib
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, lru_cache, partial
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from brisca.arena.folder import ArenaFolder
from brisca.config.arena_settings import ArenaSettings, read_settings
from brisca.errors import BriscaError
from brisca.match.ids import MatchId
from brisca.records.folder import Folder
from brisca.records.search import count_matches, find_matches
from brisca.records.store import Store
from brisca.referee.tokens import new_token
from brisca.results.cache import Board, ResultsCache
from brisca.results.privacy import Reader
from brisca.results.uncounted import own_record
from brisca.web.access import Access
from brisca.web.faults import own_faults
from brisca.web.listener import Listener
from brisca.web.live import Draft, LivePage, Page
from brisca.web.rendering import compile_templates, render
from brisca.web.replays import shown_replay
from brisca.web.reviews import Reviews
from brisca.web.streams import Streams

_CACHED_TOURNAMENTS = 64
_MATCHES_A_PAGE = 50
_TOURNAMENTS_A_PAGE = 20
_FILTERS = {"": "All matches", "lost": "Lost by the bot", "faults": "With a fault"}
_LIVE_PAGES = 128


class Site:
    def __init__(self, folder: Folder, listener: Listener, *, show_private: bool, key: str = "") -> None:
        """`key` is that of the organiser's link. By default it is a new one."""
        self.listener = listener
        self.streams = Streams()
        self.folder = ArenaFolder(folder.path)
        self.access = Access(self.folder, key or new_token(), show_private=show_private)
        self.ends_with_referee = False
        self.referee_is_leaving = False
        """Then its lock on the folder no longer means that tournaments are running."""
        self.results = ResultsCache(_CACHED_TOURNAMENTS)
        self._reviews = Reviews(folder)
        self.live = lru_cache(_LIVE_PAGES)(
            lambda draft, *asked: LivePage(lambda: draft(*asked), self.streams)
        )
        self.routes = [
            Route("/organiser", self.access.follow_link),
            Route("/tournaments", self._tournaments),
            Route("/tournaments/{tournament}", self._standings),
            Route("/tournaments/{tournament}/bots/{bot}", self._bot),
            Route("/tournaments/{tournament}/bots/{bot}/review", self._review),
            Route("/tournaments/{tournament}/matches", self._matches),
            Route("/matches/{match}", self._match),
        ]

    def read_ahead(self) -> None:
        """Do now what the first reader would have to wait for, such as adding up the stored matches."""
        compile_templates()
        with suppress(BriscaError):
            self.settings  # noqa: B018
        self._draft_home(Reader())

    @cached_property
    def settings(self) -> ArenaSettings:
        """An arena's, as they were when it started."""
        return read_settings(self.folder.settings)

    def is_arena(self) -> bool:
        """Whether `brisca serve` has run here."""
        return os.path.exists(self.folder.admin_token)

    def render(self, template: str, **values: Any) -> str:
        title = None
        with suppress(BriscaError):
            title = self.settings.title if self.is_arena() else None
        return render(template, contest=title, temporary=self.ends_with_referee and not title, **values)

    def draft(self, template: str, **values: Any) -> Draft:
        """Of a live page that costs little to render, whose version is then a hash of itself."""
        version = f"{zlib.crc32(self.render(template, version='', **values).encode()):x}"
        return version, lambda: self.render(template, version=version, **values)

    async def problem(self, request: Request, error: Exception) -> Response:
        if isinstance(error, HTTPException):
            if error.status_code == 303 and error.headers:
                return RedirectResponse(error.headers["Location"], 303)
            status, text = error.status_code, error.detail
        else:
            # Its text may name a path.
            status = 503
            text = str(error) if request.session.get("organiser") else "The results cannot be read just now."
        return Page(self.render("problem.html", status=status, text=text)).response(request, status)

    def boards(self, store: Store, numbers: list[int]) -> list[Board]:
        # Asked first, or a referee that finishes in between would seem to have been interrupted.
        running = not self.referee_is_leaving and self.folder.has_referee()
        return [self.results.board(store, number, running=running) for number in numbers]

    def board(self, store: Store, number: int, reader: Reader) -> Board:
        if not (tournament := store.find_tournament(number)) or not reader.sees_tournament(store, tournament):
            raise HTTPException(404, "There is no such tournament.")
        [board] = self.boards(store, [number])
        return board.showing(reader.among(board.entrants).summary(board.summary))

    def _context(self, store: Store, board: Board, reader: Reader) -> dict[str, Any]:
        return {
            "board": board,
            "base": f"/tournaments/{board.tournament.id}",
            "arena": store.is_arena(),
            "private": reader.among(board.entrants).sees_private,
            "replays": reader.sees_replays_of(board),
            "pairing_link": partial(_pairing_link, board),
        }

    async def home(self, request: Request) -> Response:
        return self.live(self._draft_home, self.access.reader(request)).response(request)

    async def _tournaments(self, request: Request) -> Response:
        page = number_in(request.query_params.get("page") or "1")
        return self.live(self._draft_tournaments, page).response(request)

    async def _standings(self, request: Request) -> Response:
        number = number_in(request.path_params["tournament"])
        reader = self.access.reader(request)
        if reader.team is not None:  # Teams share the strangers' rendering, unless it is of a challenge.
            with self.folder.open() as store:
                if not ((tournament := store.find_tournament(number)) and tournament.options.challenge):
                    reader = reader._replace(team=None)
        return self.live(self._draft_standings, number, reader).response(request)

    def _draft_home(self, reader: Reader) -> Draft:
        if self.folder.database.exists():
            with self.folder.open() as store:
                latest = store.tournaments_before(None, 2)
            if len(latest) == 1 and not latest[0].options.league:
                return self._draft_standings(latest[0].id, reader)
            if latest:
                return self._draft_tournaments(1)
        return "waiting", lambda: self.render("waiting.html", version="waiting")

    def _draft_standings(self, number: int, reader: Reader) -> Draft:
        with self.folder.open() as store:
            board = self.board(store, number, reader)
            context = self._context(store, board, reader)
        return board.version, lambda: self.render("standings.html", version=board.version, **context)

    def _draft_tournaments(self, page: int) -> Draft:
        with self.folder.open() as store:
            total = store.count_tournaments()
            listed = store.tournaments_before(None, _TOURNAMENTS_A_PAGE, (page - 1) * _TOURNAMENTS_A_PAGE)
            boards = self.boards(store, [one.id for one in listed])
            rated, whole = self.results.league(store)
        league = whole.rows if page == 1 else []
        version = "-".join(
            [str(total), *(board.version for board in boards), f"{zlib.crc32(repr(league).encode()):x}"]
        )
        return version, lambda: self.render(
            "tournaments.html",
            version=version,
            arena=True,
            boards=boards,
            league=league,
            rated=len(rated),
            page=page,
            pages=_pages(total, _TOURNAMENTS_A_PAGE),
        )

    async def _bot(self, request: Request) -> Response:
        reader = self.access.reader(request)
        with self.folder.open() as store:
            board = self.board(store, number_in(request.path_params["tournament"]), reader)
            number = _entrant(board, request.path_params["bot"])
            name, context = board.names[number], self._context(store, board, reader)
            row, others = own_record(store, board, name)
            redacted = reader.among(board.entrants).redacted
            faults = own_faults(store, board, name, redacted) if context["replays"] else []
            html = self.render("bot.html", number=number, row=row, others=others, faults=faults, **context)
        return Page(html).response(request)

    async def _review(self, request: Request) -> Response:
        reader = self.access.reader(request)
        with self.folder.open() as store:
            board = self.board(store, number_in(request.path_params["tournament"]), reader)
            number, context = _entrant(board, request.path_params["bot"]), self._context(store, board, reader)
        if not context["replays"]:
            raise HTTPException(403, "Every entrant meets the same deals, so reviews wait for the end.")
        review, link = await self._reviews.of(board, number), "/matches/{}#{}".format
        html = self.render(
            "bot_review.html", review=review, link=link, number=number, name=board.names[number], **context
        )
        return Page(html).response(request)

    async def _matches(self, request: Request) -> Response:
        asked = request.query_params
        show, page = asked.get("show", ""), number_in(asked.get("page") or "1")
        if show not in _FILTERS:
            raise HTTPException(404, "There is no such filter.")
        reader = self.access.reader(request)
        with self.folder.open() as store:
            board = self.board(store, number_in(request.path_params["tournament"]), reader)
            bot, opponent = (
                _entrant(board, asked[key]) if asked.get(key) else None for key in ("bot", "opponent")
            )
            opponent = None if opponent == bot else opponent
            wanted: dict[str, Any] = {"bot": bot, "opponent": opponent, **({show: True} if show else {})}
            stage = number_in(asked["stage"]) if asked.get("stage") else None
            if stage:
                if stage > len(board.summary.stages):
                    raise HTTPException(404, "There is no such stage.")
                wanted["deals"] = board.tournament.settings.deals_of_stage(stage - 1)
            total = count_matches(store, board.tournament.id, **wanted)
            pages = _pages(total, _MATCHES_A_PAGE)
            page = min(page, pages)
            start = (page - 1) * _MATCHES_A_PAGE
            found = find_matches(store, board.tournament.id, **wanted, limit=_MATCHES_A_PAGE, offset=start)
            html = self.render(
                "matches.html",
                results=list(found),
                total=total,
                page=page,
                pages=pages,
                chosen={"bot": bot or "", "opponent": opponent or "", "show": show}
                | ({"stage": stage} if stage else {}),
                filters=_FILTERS,
                **self._context(store, board, reader),
            )
        return Page(html).response(request)

    async def _match(self, request: Request) -> Response:
        try:
            match_id = MatchId.parse(request.path_params["match"])
        except ValueError as error:
            raise HTTPException(404, f"{error}.") from None
        reader = self.access.reader(request)
        with self.folder.open() as store:
            board = self.board(store, match_id.tournament, reader)
            context = self._context(store, board, reader)
            if not context["replays"]:
                raise HTTPException(403, "Every entrant meets the same deals, so replays wait for the end.")
            replay = store.replay(match_id)
        if replay is None:
            raise HTTPException(404, f"Match {match_id} is not among the finished matches.")
        match = shown_replay(match_id, reader.among(board.entrants).redacted(replay))
        return Page(self.render("match.html", match=match, **context)).response(request)


def _pairing_link(board: Board, stage: int, bots: Sequence[str | None]) -> str | None:
    if not (bots[0] and bots[1]):
        return None
    query = f"bot={board.numbers[bots[0]]}&opponent={board.numbers[bots[1]]}&stage={stage}"
    return f"/tournaments/{board.tournament.id}/matches?{query}"


def number_in(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 10 and int(text)):
        raise HTTPException(404, "There is no such page.")
    return int(text)


def _entrant(board: Board, text: str) -> int:
    if number_in(text) not in board.names:
        raise HTTPException(404, "There is no such bot.")
    return int(text)


def _pages(rows: int, size: int) -> int:
    return max(-(-rows // size), 1)
