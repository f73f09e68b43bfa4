"""Serves the organiser's pages for managing teams, builds, code, the deadline and the announcement to teams.

The pages that start and cancel a tournament are in `final.py`.
"""

import time
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from typing import Any
from urllib.parse import urlencode

from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from brisca.arena.code_download import wanted_code
from brisca.config.arena_settings import LONGEST_NOTICE, MOST_TEXT
from brisca.errors import UsageError
from brisca.records import teams
from brisca.records.announcements import announcements
from brisca.records.tournament_lists import league_tournaments, organisers_tournaments
from brisca.results.privacy import Reader
from brisca.text import utc
from brisca.web.arena.base import UNSTORED, ArenaPages, saved_as
from brisca.web.arena.code_zip import code_zip
from brisca.web.arena.own import draft_submission
from brisca.web.arena.public import teams_values
from brisca.web.content import Content, number_in
from brisca.web.forms import text_of
from brisca.web.live import Draft
from brisca.web.proxy import public_address

_ORGANISER = Reader(organiser=True)
_LISTED_TOURNAMENTS = 10
_LISTED_SUBMISSIONS = 200


class OrganiserPages(ArenaPages):
    """The request handlers of the organiser's pages, which `routes.py` lets only the organiser open.

    The handlers change things only by calling the arena's API, so that the arena logs every change.
    """

    async def home(self, request: Request, mistake: str = "", sent: FormData | None = None) -> Response:
        site = self.site
        with site.folder.open() as store:
            finals = site.boards(
                store, [one.id for one in organisers_tournaments(store, _LISTED_TOURNAMENTS)]
            )
            latest_league = site.boards(store, [one.id for one in league_tournaments(store, 1)])
            announced, pending = (
                announcements(store, site.settings.submissions),
                teams.pending_submissions(store),
            )
        return self.page(
            request,
            "organiser.html",
            mistake=mistake,
            typed=dict(sent or {}),
            settings=site.settings,
            announced=announced,
            pending=len(pending),
            held=sum(submission.needs_organiser for submission in pending),
            boards=finals + [board for board in latest_league if not board.summary.over],
            root=public_address(request),
            invitation_key=site.access.invitation_key(site.settings.invite or ""),
            longest_notice=LONGEST_NOTICE,
            **teams_values(site, _ORGANISER),
        )

    async def team(self, request: Request) -> Response:
        return self._team_page(request, "organiser_team.html")

    def _team_page(self, request: Request, template: str, **values: Any) -> Response:
        name = request.query_params.get("name", "")
        with self.site.folder.open() as store:
            if (team := teams.teams(store).get(name)) is None:
                raise HTTPException(404, "No team has that name.")
            return self.page(
                request,
                template,
                name=name,
                team=team,
                is_revoked=name not in store.token_hashes(),
                token=self.tokens.shown_to(request, name),
                versions=teams.versions(store, name),
                rated=self.site.results.versions(store, name),
                submissions=teams.submissions_of(store, name, _LISTED_SUBMISSIONS),
                **values,
            )

    async def _change(self, request: Request, work: Callable[[FormData], Awaitable[str]]) -> Response:
        return await self.act(request, work, self.home)

    async def _call(self, method: str, **fields: Any) -> Any:
        return await self.call(lambda arena: arena.call(method, **fields))

    async def add(self, request: Request) -> Response:
        async def add(form: FormData) -> str:
            [issued] = (await self._call("BatchCreateBots", names=[text_of(form, "name")])).issued
            self.tokens.keep(request, issued.bot.name, issued.token)
            return _page_of(issued.bot.name)

        return await self._change(request, add)

    async def approve(self, request: Request) -> Response:
        async def approve(form: FormData) -> str:
            name = text_of(form, "name")
            with self.site.folder.open() as store:
                if (team := teams.teams(store).get(name)) and team.struck is not None:
                    raise UsageError(
                        f"{name} has been struck. To let it back in, undo the strike on its page."
                    )
            await self._call("ApproveBot", name=name)
            return "/organiser#teams"

        return await self._change(request, approve)

    async def reinstate(self, request: Request) -> Response:
        async def reinstate(form: FormData) -> str:
            return _page_of((await self._call("StrikeBot", name=text_of(form, "name"), undo=True)).bot.name)

        return await self._change(request, reinstate)

    async def strike(self, request: Request) -> Response:
        async def strike(form: FormData) -> str:
            asked = {field: text_of(form, field) for field in ("name", "reason")}
            done = await self._call("StrikeBot", **asked, everywhere="everywhere" in form)
            return _page_of(done.bot.name)

        return await self._after_asking(request, "strike", strike)

    async def revoke(self, request: Request) -> Response:
        async def revoke(form: FormData) -> str:
            return _page_of((await self._call("RevokeBot", name=text_of(form, "name"))).bot.name)

        return await self._after_asking(request, "revoke", revoke)

    async def rekey(self, request: Request) -> Response:
        async def rekey(form: FormData) -> str:
            issued = (await self._call("RekeyBot", name=text_of(form, "name"))).issued
            self.tokens.keep(request, issued.bot.name, issued.token)
            return _page_of(issued.bot.name)

        return await self._after_asking(request, "rekey", rekey)

    async def _after_asking(
        self, request: Request, action: str, work: Callable[[FormData], Awaitable[str]]
    ) -> Response:
        """Show a confirmation page for `action` on a GET request, and call `work` when its form is posted."""
        if request.method == "POST":
            return await self._change(request, work)
        return self._team_page(request, "confirm_team.html", action=action, longest_reason=MOST_TEXT)

    async def deadline(self, request: Request) -> Response:
        async def move(form: FormData) -> str:
            change = text_of(form, "change")
            if change == "remove":
                await self._call("SetDeadline")
            else:
                seconds = 0 if change == "close" else _future_time(text_of(form, "deadline"))
                await self._call("SetDeadline", deadline={"seconds": seconds})
            return "/organiser#deadline"

        return await self._change(request, move)

    async def notice(self, request: Request) -> Response:
        async def post(form: FormData) -> str:
            await self._call("SetNotice", text="" if "remove" in form else text_of(form, "notice"))
            return "/organiser#notice"

        return await self._change(request, post)

    async def builds(self, request: Request) -> Response:
        return self.site.live(_draft_builds).response(request)

    async def submission(self, request: Request) -> Response:
        number = number_in(request.path_params["submission"])
        return self.site.live(draft_submission, None, number).response(request)

    async def code(self, request: Request) -> Response:
        async with self.site.forms.read(request) as form:
            team, version = text_of(form, "name"), text_of(form, "version")
        number = number_in(version) if team and version else 0
        try:
            wanted = await self.call(lambda arena: wanted_code(arena, team, number))
        except UsageError as mistake:
            return await self.home(request, str(mistake))
        name = f"{wanted[0].folder_name}-v{wanted[0].version}.zip" if team else "active-versions.zip"
        parts = code_zip(self.site.folder.path, wanted)
        return StreamingResponse(parts, headers=UNSTORED | saved_as(name), media_type="application/zip")


def _draft_builds(content: Content) -> Draft:
    with content.folder.open() as store:
        pending, refused = (
            teams.pending_submissions(store),
            teams.refused_submissions(store, _LISTED_SUBMISSIONS),
        )
    pending.sort(key=lambda one: (one.state == "queued", bool(one.waits_for), one.ahead))
    return content.draft(
        "builds.html", reader=_ORGANISER, pending=pending, refused=refused, most=_LISTED_SUBMISSIONS
    )


def _page_of(team: str) -> str:
    return f"/organiser/team?{urlencode({'name': team})}"


def _future_time(text: str) -> int:
    """Parse a time from the deadline form into a Unix timestamp. The time is in UTC unless it names a zone.

    Raise UsageError if the text is not a valid time, or if the time has already passed.
    """
    try:
        moment = datetime.fromisoformat(text.strip())
        seconds = int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())
    except (ValueError, OverflowError):
        raise UsageError(
            "The deadline was not moved. Give a date and a time, as in 2027-03-01 18:00."
        ) from None
    if seconds < time.time():
        now = utc(time.time(), "minutes")
        raise UsageError(
            f'The deadline was not moved, because it is already {now}. To close, press "Close now".'
        )
    return seconds
