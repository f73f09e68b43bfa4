"""The read-only pages of a folder.

Handlers do their work on the event loop. No clock shares it, and one request at a time needs no locks.
"""

import gzip
import time
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from brisca.errors import BriscaError
from brisca.match.ids import MatchId
from brisca.records.folder import Folder
from brisca.records.search import count_matches, find_matches
from brisca.records.store import Store
from brisca.results.cache import Board, ResultsCache
from brisca.results.privacy import Reader
from brisca.web.listener import Listener
from brisca.web.rendering import compile_templates, render
from brisca.web.replays import shown_replay
from brisca.web.streams import Streams, event_stream

_CACHED_TOURNAMENTS = 64
_MATCHES_A_PAGE = 50
_TOURNAMENTS_A_PAGE = 20
_FAULTY_MATCHES = 10
_FILTERS = {"": "All matches", "lost": "Lost by the bot", "faults": "With a fault"}
_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip")
_REST_SECONDS = (1, 5)
_REST_FOR_WORK = 30
"""A live page is made again only after so many times the CPU time that it costs, within those limits."""
_WORK_FOR_A_READER = 0.002
"""Roughly the seconds that it takes to tell one browser of a change, and to answer its request."""


@dataclass
class _Page:
    html: str
    version: str = ""

    @cached_property
    def compressed(self) -> bytes:
        return gzip.compress(self.html.encode(), 4)

    def response(self, request: Request, status: int = 200) -> Response:
        if "gzip" not in request.headers.get("accept-encoding", ""):
            return HTMLResponse(self.html, status)
        return HTMLResponse(self.compressed, status, {"Content-Encoding": "gzip", "Vary": "Accept-Encoding"})


_Draft = tuple[str, Callable[[], str]]
"""A live page's version, and how to render it should that be new."""


class _LivePage:
    """One rendering that all its readers share."""

    def __init__(self, draft: Callable[[], _Draft], streams: Streams) -> None:
        self._draft = draft
        self._streams = streams
        self._page = _Page("")
        self._due = 0.0
        self._final = False

    def latest(self) -> _Page:
        if time.monotonic() >= self._due or self._streams.finishing != self._final:
            began = time.thread_time()
            version, make = self._draft()
            if version != self._page.version:
                self._page = _Page(make(), version)
            least, most = _REST_SECONDS
            rest = _REST_FOR_WORK * (time.thread_time() - began + self._streams.readers * _WORK_FOR_A_READER)
            self._due = time.monotonic() + min(max(rest, least), most)
            self._final = self._streams.finishing
        return self._page

    def version(self) -> str:
        with suppress(BriscaError, HTTPException):
            self.latest()
        return self._page.version

    def response(self, request: Request) -> Response:
        page = self.latest()
        if "live" in request.query_params and request.method == "GET":
            return event_stream(self._streams.changes(self.version))
        return page.response(request)


class Site:
    def __init__(self, folder: Folder, listener: Listener, *, show_private: bool) -> None:
        self.listener = listener
        self.streams = Streams()
        self._folder = folder
        self._show_private = show_private
        self.referee_is_leaving = False
        """Then its lock on the folder no longer means that tournaments are running."""
        self._results = ResultsCache(_CACHED_TOURNAMENTS)
        self._live = lru_cache(32)(lambda draft, *asked: _LivePage(lambda: draft(*asked), self.streams))
        self.routes = [
            Route("/", self._home),
            Route("/tournaments", self._tournaments),
            Route("/tournaments/{tournament}", self._standings),
            Route("/tournaments/{tournament}/bots/{bot}", self._bot),
            Route("/tournaments/{tournament}/matches", self._matches),
            Route("/matches/{match}", self._match),
        ]

    def read_ahead(self) -> None:
        """Do now what the first reader would have to wait for, such as adding up the stored matches."""
        compile_templates()
        self._draft_home(Reader())

    async def problem(self, request: Request, error: Exception) -> Response:
        if isinstance(error, HTTPException):
            status, text = error.status_code, error.detail
        else:
            # Its text may name a path.
            status = 503
            text = (
                str(error)
                if self._reader(request).everything_private
                else "The results cannot be read just now."
            )
        return _Page(render("problem.html", status=status, text=text)).response(request, status)

    def _reader(self, request: Request) -> Reader:
        local = self.listener.loopback and not any(name in request.headers for name in _PROXY_HEADERS)
        return Reader(everything_private=local or self._show_private, local=local)

    def _boards(self, store: Store, numbers: list[int]) -> list[Board]:
        # Asked first, or a referee that finishes in between would seem to have been interrupted.
        running = not self.referee_is_leaving and self._folder.has_referee()
        return [self._results.board(store, number, running=running) for number in numbers]

    def _board(self, store: Store, number: int) -> Board:
        if not store.find_tournament(number):
            raise HTTPException(404, "There is no such tournament.")
        return self._boards(store, [number])[0]

    def _context(self, store: Store, board: Board, reader: Reader) -> dict[str, Any]:
        return {
            "board": board,
            "base": f"/tournaments/{board.tournament.id}",
            "arena": store.is_arena(),
            "private": reader.everything_private,
            "replays": reader.sees_replays(
                board.tournament, board.entrants, over=board.summary.shared_deals_are_over
            ),
            "pairing_link": partial(_pairing_link, board),
        }

    async def _home(self, request: Request) -> Response:
        return self._live(self._draft_home, self._reader(request)).response(request)

    async def _tournaments(self, request: Request) -> Response:
        page = _number(request.query_params.get("page") or "1")
        return self._live(self._draft_tournaments, page).response(request)

    async def _standings(self, request: Request) -> Response:
        number = _number(request.path_params["tournament"])
        return self._live(self._draft_standings, number, self._reader(request)).response(request)

    def _draft_home(self, reader: Reader) -> _Draft:
        if self._folder.database.exists():
            with self._folder.open() as store:
                latest = store.tournaments_before(None, 2)
            if len(latest) == 1 and not latest[0].options.league:
                return self._draft_standings(latest[0].id, reader)
            if latest:
                return self._draft_tournaments(1)
        return "waiting", lambda: render("waiting.html", version="waiting")

    def _draft_standings(self, number: int, reader: Reader) -> _Draft:
        with self._folder.open() as store:
            board = self._board(store, number)
            context = self._context(store, board, reader)
        return board.version, lambda: render("standings.html", version=board.version, **context)

    def _draft_tournaments(self, page: int) -> _Draft:
        with self._folder.open() as store:
            every = store.tournaments()
            listed = every[::-1][(page - 1) * _TOURNAMENTS_A_PAGE : page * _TOURNAMENTS_A_PAGE]
            boards = self._boards(store, [one.id for one in listed])
            rated, league = self._results.league(store) if page == 1 else ([], [])
        version = "-".join(
            [str(len(every)), *(board.version for board in boards), f"{zlib.crc32(repr(league).encode()):x}"]
        )
        return version, lambda: render(
            "tournaments.html",
            version=version,
            arena=True,
            boards=boards,
            league=league,
            rated=len(rated),
            page=page,
            pages=_pages(len(every), _TOURNAMENTS_A_PAGE),
        )

    async def _bot(self, request: Request) -> Response:
        with self._folder.open() as store:
            board = self._board(store, _number(request.path_params["tournament"]))
            number = _entrant(board, request.path_params["bot"])
            faulty = find_matches(store, board.tournament.id, bot=number, faults=True, limit=_FAULTY_MATCHES)
            html = render(
                "bot.html",
                number=number,
                row=next(row for row in board.rows if row.bot == board.names[number]),
                faulty=list(faulty),
                **self._context(store, board, self._reader(request)),
            )
        return _Page(html).response(request)

    async def _matches(self, request: Request) -> Response:
        asked = request.query_params
        show, page = asked.get("show", ""), _number(asked.get("page") or "1")
        if show not in _FILTERS:
            raise HTTPException(404, "There is no such filter.")
        with self._folder.open() as store:
            board = self._board(store, _number(request.path_params["tournament"]))
            bots = [_entrant(board, asked[name]) for name in ("bot", "opponent") if asked.get(name)]
            bot, opponent, *_ = *dict.fromkeys(bots), None, None
            if show == "lost" and bot is None:
                show = ""
            wanted: dict[str, Any] = {"bot": bot, "opponent": opponent, **({show: True} if show else {})}
            stage = _number(asked["stage"]) if asked.get("stage") else None
            if stage:
                if stage > len(board.summary.stages):
                    raise HTTPException(404, "There is no such stage.")
                wanted["deals"] = board.tournament.settings.deals_of_stage(stage - 1)
            total = count_matches(store, board.tournament.id, **wanted)
            pages = _pages(total, _MATCHES_A_PAGE)
            page = min(page, pages)
            start = (page - 1) * _MATCHES_A_PAGE
            found = find_matches(store, board.tournament.id, **wanted, limit=_MATCHES_A_PAGE, offset=start)
            html = render(
                "matches.html",
                results=list(found),
                total=total,
                page=page,
                pages=pages,
                chosen={"bot": bot or "", "opponent": opponent or "", "show": show}
                | ({"stage": stage} if stage else {}),
                filters=_FILTERS,
                **self._context(store, board, self._reader(request)),
            )
        return _Page(html).response(request)

    async def _match(self, request: Request) -> Response:
        try:
            match_id = MatchId.parse(request.path_params["match"])
        except ValueError as error:
            raise HTTPException(404, f"{error}.") from None
        reader = self._reader(request)
        with self._folder.open() as store:
            context = self._context(store, self._board(store, match_id.tournament), reader)
            if not context["replays"]:
                raise HTTPException(403, "Every entrant meets the same deals, so replays wait for the end.")
            replay = store.replay(match_id)
        if replay is None:
            raise HTTPException(404, f"Match {match_id} is not among the finished matches.")
        match = shown_replay(match_id, reader.redacted(replay))
        return _Page(render("match.html", match=match, **context)).response(request)


def _pairing_link(board: Board, stage: int, bots: Sequence[str | None]) -> str | None:
    if not (bots[0] and bots[1]):
        return None
    query = f"bot={board.numbers[bots[0]]}&opponent={board.numbers[bots[1]]}&stage={stage}"
    return f"/tournaments/{board.tournament.id}/matches?{query}"


def _number(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 10 and int(text)):
        raise HTTPException(404, "There is no such page.")
    return int(text)


def _entrant(board: Board, text: str) -> int:
    if _number(text) not in board.names:
        raise HTTPException(404, "There is no such bot.")
    return int(text)


def _pages(rows: int, size: int) -> int:
    return max(-(-rows // size), 1)
