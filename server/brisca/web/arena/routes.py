"""The addresses of an arena's pages. In a tournament's folder they lead nowhere."""

from collections.abc import Awaitable, Callable

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from brisca.web.arena.joining import JoiningPages
from brisca.web.arena.own import OwnPages
from brisca.web.arena.public import PublicPages
from brisca.web.site import Site


def arena_routes(site: Site) -> list[Route]:
    def route(path: str, handler: Callable[[Request], Awaitable[Response]], *methods: str) -> Route:
        async def in_an_arena(request: Request) -> Response:
            if not site.is_arena():
                raise HTTPException(404)
            return await handler(request)

        return Route(path, in_an_arena, methods=methods or ["GET"])

    public, joining, own = PublicPages(site), JoiningPages(site), OwnPages(site)
    return [
        Route("/", public.front),
        route("/teams", public.teams),
        route("/teams/{name}", public.team),
        route("/approve", public.approve, "POST"),
        route("/register", joining.register, "GET", "POST"),
        route("/sign-in", joining.sign_in, "GET", "POST"),
        route("/sign-out", joining.sign_out, "POST"),
        route("/team", own.home),
        route("/team/upload", own.upload, "POST"),
        route("/team/activate", own.activate, "POST"),
        route("/team/challenge", own.challenge, "POST"),
        route("/team/submissions/{submission}", own.submission),
        route("/team/logs/{label}", own.log),
        route("/team/replays/{tournament}", own.replays),
    ]
