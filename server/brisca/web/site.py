"""Serves the web pages that show the tournaments in a results folder.

The handlers do their work directly on the event loop. Matches are not played or timed on that loop, so
blocking it does not affect them, and handling one request at a time avoids the need for locks.
"""

from contextlib import suppress
from functools import lru_cache

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from brisca.address import split_address
from brisca.errors import BriscaError
from brisca.match.ids import MatchId
from brisca.records.folder import Folder
from brisca.records.sessions import Sessions
from brisca.referee.tokens import new_token
from brisca.results.privacy import Reader
from brisca.web import result_pages
from brisca.web.access import Access
from brisca.web.content import Content, number_in
from brisca.web.forms import Forms
from brisca.web.listener import Listener
from brisca.web.live import LivePage, Page
from brisca.web.rendering import compile_templates
from brisca.web.reviews import Reviews
from brisca.web.streams import Streams

_LIVE_PAGES = 128


class Site(Content):
    """The website for one results folder, with its listening socket, its sign-ins and its cache of pages."""

    def __init__(
        self, folder: Folder, listener: Listener, *, show_private: bool, key: str = "", lasting: bool = False
    ) -> None:
        """Set up the website and its routes.

        `key` is the secret in the link that the organiser signs in with. If `lasting` is true, sign-ins are
        stored in `folder`, so that they survive a restart.
        """
        super().__init__(folder)
        self.listener = listener
        self.streams = Streams()
        sessions, port = Sessions(self.folder.sessions if lasting else None), listener.socket.getsockname()[1]
        self.access = Access(self.folder, sessions, key or new_token(), port, show_private=show_private)
        self.forms = Forms(self.access)
        self._reviews = Reviews(folder)
        self.live = lru_cache(_LIVE_PAGES)(
            lambda draft, *asked: LivePage(lambda: draft(self, *asked), self.streams)
        )
        """A function `live(draft, *asked)` that returns a page which updates itself in the browser.

        `draft(site, *asked)` must return the page's version string and a function that renders it. The
        results of `live` are cached, so all requests with the same arguments share one page.
        """
        self.routes = [
            Route("/tournaments", self._tournaments),
            Route("/tournaments/{tournament}", self._standings),
            Route("/tournaments/{tournament}/bots/{bot}", self._bot),
            Route("/tournaments/{tournament}/bots/{bot}/review", self._review),
            Route("/tournaments/{tournament}/matches", self._matches),
            Route("/matches/{match}", self._match),
        ]

    def read_ahead(self) -> None:
        """Compile the templates and load the results now, so that the first visitor does not have to wait."""
        compile_templates()
        with suppress(BriscaError):
            self.settings  # noqa: B018
        result_pages.draft_home(self, Reader())

    def public_host(self) -> str | None:
        """Return the arena's public host name from arena.toml, or None if none is set."""
        with suppress(BriscaError):
            if self.folder.has_been_served() and self.settings.address:
                return split_address(self.settings.address).host.lower()
        return None

    async def problem(self, request: Request, error: Exception) -> Response:
        if isinstance(error, HTTPException):
            if error.status_code == 303 and error.headers:
                return RedirectResponse(error.headers["Location"], 303)
            status, text = error.status_code, error.detail
        else:
            status, text = 503, "The results cannot be read just now."
            with suppress(BriscaError):
                # Only the organiser sees the error's own text, because it may contain a path on the server.
                if self.access.reader(request).organiser:
                    text = str(error)
        html = self.render("problem.html", status=status, text=text, of_a_form=request.method == "POST")
        return Page(html).response(request, status)

    async def home(self, request: Request) -> Response:
        return self.live(result_pages.draft_home, self.access.reader(request)).response(request)

    async def _tournaments(self, request: Request) -> Response:
        page = number_in(request.query_params.get("page") or "1")
        return self.live(result_pages.draft_tournaments, page).response(request)

    async def _standings(self, request: Request) -> Response:
        number, reader = _path_number(request, "tournament"), self.access.reader(request)
        # A team sees the same standings as the public, except in a challenge, so it can share their cached
        # page.
        if reader.team is not None:
            with self.folder.open() as store:
                if not ((tournament := store.find_tournament(number)) and tournament.options.challenge):
                    reader = reader._replace(team=None)
        return self.live(result_pages.draft_standings, number, reader).response(request)

    async def _bot(self, request: Request) -> Response:
        tournament, bot = _path_number(request, "tournament"), _path_number(request, "bot")
        return Page(result_pages.bot_page(self, tournament, bot, self.access.reader(request))).response(
            request
        )

    async def _review(self, request: Request) -> Response:
        reader = self.access.reader(request)
        with self.folder.open() as store:
            board = self.board(store, _path_number(request, "tournament"), reader)
            values = result_pages.tournament_values(self, store, board, reader)
        number = result_pages.entrant_in(board, _path_number(request, "bot"))
        if not values["replays"]:
            raise HTTPException(
                403, "Every entrant gets the same deals, so reviews are hidden until the tournament ends."
            )
        review, link = await self._reviews.of(board, number), "/matches/{}#{}".format
        html = self.render(
            "bot_review.html", review=review, link=link, number=number, name=board.names[number], **values
        )
        return Page(html).response(request)

    async def _matches(self, request: Request) -> Response:
        tournament, reader = _path_number(request, "tournament"), self.access.reader(request)
        return Page(result_pages.matches_page(self, tournament, request.query_params, reader)).response(
            request
        )

    async def _match(self, request: Request) -> Response:
        try:
            match_id = MatchId.parse(request.path_params["match"])
        except ValueError as error:
            raise HTTPException(404, f"{error}.") from None
        return Page(result_pages.match_page(self, match_id, self.access.reader(request))).response(request)


def _path_number(request: Request, name: str) -> int:
    return number_in(request.path_params[name])
