"""Maps the URLs of an arena's pages to their handlers, and checks who may use them.

The same web server can also show the results of tournaments that were run without an arena. Most of these
URLs then return 404.
"""

from collections.abc import Awaitable, Callable

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from brisca.web.arena import public
from brisca.web.arena.base import FreshTokens, NotSignedIn, redirect
from brisca.web.arena.final import FinalPages
from brisca.web.arena.getting_started import StartingPages
from brisca.web.arena.joining import JoiningPages
from brisca.web.arena.organiser import OrganiserPages
from brisca.web.arena.team_forms import TeamForms
from brisca.web.site import Site

Handler = Callable[[Request], Awaitable[Response]]

_SIGNED_OUT = (
    "The form was not accepted, because you are not signed in. A sign-in ends after two weeks, or when its "
    "token is replaced. Sign in, and then send the form again."
)


def arena_routes(site: Site) -> list[Route]:
    tokens = FreshTokens(site)
    starting, joining, team = StartingPages(site, tokens), JoiningPages(site, tokens), TeamForms(site, tokens)
    organiser, final = OrganiserPages(site, tokens), FinalPages(site, tokens)

    def guarded(path: str, handler: Handler) -> Handler:
        async def handle(request: Request) -> Response:
            if not site.folder.has_been_served():
                raise HTTPException(404)
            try:
                if path.startswith("/organiser"):
                    organiser.require_organiser(request)
                return await handler(request)
            except NotSignedIn:
                if request.method != "POST":
                    return redirect("/sign-in")
                if not site.access.cookie(request):
                    # A form posted from another site arrives without the cookie. The sign-in page would set a
                    # new cookie, which would replace the real one and sign the reader out.
                    raise HTTPException(403, _SIGNED_OUT) from None
                return await joining.sign_in_page(request, _SIGNED_OUT, 403)

        return handle

    def route(path: str, handler: Handler, *methods: str) -> Route:
        """Return a route that only an arena serves. Paths under /organiser are for the organiser only."""
        return Route(path, guarded(path, handler), methods=methods or ["GET"])

    async def front(request: Request) -> Response:
        if not site.folder.has_been_served():
            return await site.home(request)
        return site.live(public.draft_front).response(request)

    async def organisers_home(request: Request) -> Response:
        if "key" in request.query_params or not site.folder.has_been_served():
            return await joining.follow_link(request)
        return await guarded("/organiser", organiser.home)(request)

    async def all_teams(request: Request) -> Response:
        return starting.page(request, "teams.html", **public.teams_values(site, site.access.reader(request)))

    async def one_team(request: Request) -> Response:
        values = public.team_values(site, request.path_params["name"], site.access.reader(request))
        return starting.page(request, "team.html", **values)

    return [
        Route("/", front),
        route("/teams", all_teams),
        route("/teams/{name}", one_team),
        route("/start", starting.start),
        route("/downloads/{file}", starting.download),
        route("/rules", starting.rules),
        route("/manual/{page:path}", starting.manual),
        route("/register", joining.register, "GET", "POST"),
        route("/sign-in", joining.sign_in, "GET", "POST"),
        route("/sign-out", joining.sign_out, "POST"),
        route("/team", team.home),
        route("/team/upload", team.upload, "POST"),
        route("/team/play-draft", team.play_draft, "POST"),
        route("/team/submit-draft", team.submit_draft, "POST"),
        route("/team/activate", team.activate, "POST"),
        route("/team/challenge", team.challenge, "POST"),
        route("/team/token", team.new_token, "GET", "POST"),
        route("/team/trials/{tournament}", team.trial),
        route("/team/submissions/{submission}", team.submission),
        route("/team/logs/{label}", team.log),
        route("/team/replays/{tournament}", team.replays),
        Route("/organiser", organisers_home),
        route("/organiser/team", organiser.team),
        route("/organiser/add", organiser.add, "POST"),
        route("/organiser/approve", organiser.approve, "POST"),
        route("/organiser/reinstate", organiser.reinstate, "POST"),
        route("/organiser/strike", organiser.strike, "GET", "POST"),
        route("/organiser/revoke", organiser.revoke, "GET", "POST"),
        route("/organiser/rekey", organiser.rekey, "GET", "POST"),
        route("/organiser/deadline", organiser.deadline, "POST"),
        route("/organiser/notice", organiser.notice, "POST"),
        route("/organiser/code", organiser.code, "POST"),
        route("/organiser/builds", organiser.builds),
        route("/organiser/submissions/{submission}", organiser.submission),
        route("/organiser/final", final.preview, "GET", "POST"),
        route("/organiser/start", final.start, "POST"),
        route("/organiser/cancel", final.cancel, "GET", "POST"),
    ]
