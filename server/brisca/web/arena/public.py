"""The pages of an arena that anyone may read: its front page, and its teams."""

import socket
import time
from functools import lru_cache

from markdown_it import MarkdownIt
from markupsafe import Markup
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from brisca.errors import UsageError
from brisca.records import teams
from brisca.referee.server import split_address
from brisca.web import charts
from brisca.web.access import read_form
from brisca.web.arena.base import ArenaPages, redirect
from brisca.web.live import Draft

_LATEST_TOURNAMENTS = 5


class PublicPages(ArenaPages):
    async def front(self, request: Request) -> Response:
        if not self.site.is_arena():
            return await self.site.home(request)
        return self.site.live(self._draft_front).response(request)

    def _draft_front(self) -> Draft:
        site, settings = self.site, self.site.settings
        with site.folder.open() as store:
            boards = site.boards(
                store, [one.id for one in store.tournaments_before(None, _LATEST_TOURNAMENTS)]
            )
            rated, league = site.results.league(store)
        return site.draft(
            "front.html",
            settings=settings,
            about=_from_markdown(settings.about_text(site.folder.path)),
            variables=self._variables(),
            next_start=settings.every and site.folder.has_referee() and settings.next_start(time.time()),
            boards=boards,
            league=league.rows,
            rated=len(rated),
        )

    def _variables(self) -> str:
        """Those by which a team reaches the arena, as the start of a command."""
        listening = self.site.folder.last_listening()
        host, port = split_address(listening.address)
        own = f"{socket.gethostname()}:{port}" if host in ("0.0.0.0", "::") else listening.address
        tls = " BRISCA_TLS=1" * bool(listening.tls_cert)
        return f"BRISCA_ADDRESS={self.site.settings.address or own}{tls} BRISCA_TOKEN=your-token"

    async def teams(self, request: Request, mistake: str = "") -> Response:
        organiser = self.site.access.reader(request).organiser
        with self.site.folder.open() as store:
            with_tokens = store.token_hashes()
            listed = {
                name: team
                for name, team in teams.teams(store).items()
                if name in with_tokens and (team.approved or organiser)
            }
        return self.page(request, "teams.html", teams=listed, mistake=mistake)

    async def approve(self, request: Request) -> Response:
        if not self.site.access.reader(request).organiser:
            raise HTTPException(403, "Only the organiser approves a team.")
        name = str((await read_form(request)).get("name"))
        try:
            await self.call(lambda arena: arena.call("ApproveBot", name=name))
        except UsageError as mistake:
            return await self.teams(request, str(mistake))
        return redirect("/teams")

    async def team(self, request: Request) -> Response:
        name, reader = request.path_params["name"], self.site.access.reader(request)
        with self.site.folder.open() as store:
            team, ratings = teams.teams(store).get(name), teams.ratings_of(store, name)
            if team is None or not (team.approved or reader.organiser or reader.team == name):
                raise HTTPException(404, "No approved team has that name.")
            league = self.site.results.league(store)[1]
            versions = teams.versions(store, name)
        meetings = {
            row.bot: charts.Meeting(league.wins[name, row.bot], league.wins[row.bot, name])
            for row in league.rows
        }
        return self.page(
            request,
            "team.html",
            name=name,
            team=team,
            row=next((row for row in league.rows if row.bot == name), None),
            history=charts.History(ratings) if ratings else None,
            versions=versions,
            rated=league.versions_of(name),
            rivals=[(row, meetings[row.bot]) for row in league.rows if any(meetings[row.bot])],
        )


@lru_cache(1)
def _from_markdown(text: str) -> Markup:
    """The pages load no image from elsewhere, so one becomes a link."""
    return Markup(MarkdownIt("js-default", {"html": False}).disable("image").render(text))
