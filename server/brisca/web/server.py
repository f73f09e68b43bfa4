"""The HTTP server for the pages. It checks each request's Host, and adds security headers to responses."""

import logging
import mimetypes
import socket
from collections.abc import Sequence
from urllib.parse import urlsplit

import uvicorn
from starlette.applications import Starlette
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.routing import BaseRoute, Mount
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from brisca.errors import BriscaError
from brisca.web.arena.routes import arena_routes
from brisca.web.links import path_to_root
from brisca.web.rendering import CONTENT_POLICY, STATIC
from brisca.web.site import Site

_HEADERS = {
    "Content-Security-Policy": CONTENT_POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-cache",
}
_WRONG_HOST = """These pages answer as {url}, and the request's Host header names another host.
Behind a proxy, have the proxy send that address as Host. For an arena, you can instead name the public host
in arena.toml, as in: address = "arena.example.org:7777"
"""


class PageServer(uvicorn.Server):
    """The HTTP server that serves the web pages of a tournament or an arena."""

    def __init__(self, site: Site, more_routes: Sequence[BaseRoute] = ()) -> None:
        # Windows may map .js to text/plain, and browsers refuse to run a module that is served with that
        # type.
        mimetypes.add_type("text/javascript", ".js")
        app = Starlette(
            routes=[
                *arena_routes(site),
                *site.routes,
                *more_routes,
                Mount("/static", StaticFiles(directory=STATIC)),
            ],
            exception_handlers={HTTPException: site.problem, BriscaError: site.problem},
        )
        config = uvicorn.Config(
            _guarded(app, site),
            lifespan="off",
            ws="none",
            log_level="error",
            server_header=False,
            proxy_headers=False,
            timeout_graceful_shutdown=1,
        )
        super().__init__(config)
        self._site = site

    def run(self, sockets: list[socket.socket] | None = None) -> None:
        super().run(sockets or [self._site.listener.socket])

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        await self._site.streams.finish()
        # Slow requests, such as reviews, are about to be cancelled. Keep uvicorn from logging that as an
        # error.
        logging.getLogger("uvicorn.error").setLevel(logging.CRITICAL)
        await super().shutdown(sockets)
        self._site.access.sessions.close()


def _guarded(app: ASGIApp, site: Site) -> ASGIApp:
    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        request = HTTPConnection(scope)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
                if cookie := site.access.cookie_header(request):
                    headers["Set-Cookie"] = cookie
                if "location" in headers:
                    # Every redirect points within the site. Make it relative, so that it also works under a
                    # proxy's sub-path.
                    place = urlsplit(headers["location"])._replace(scheme="", netloc="").geturl()
                    headers["location"] = path_to_root(scope) + place.lstrip("/")
            await send(message)

        # The Host check guards against malicious pages in a browser. HTTP/1.0 requests are exempt, because no
        # browser uses that version, whereas nginx does when it acts as a proxy.
        host = request.headers.get("host", "")
        if scope["http_version"] == "1.0" or site.listener.answers_to(host, site.public_host()):
            await app(scope, receive, send_with_headers)
        else:
            refusal = PlainTextResponse(_WRONG_HOST.format(url=site.listener.url), 421)
            await refusal(scope, receive, send_with_headers)

    return guard
