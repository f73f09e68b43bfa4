"""The HTTP server, and what it puts around every response."""

import logging
import mimetypes
import socket
from collections.abc import Sequence

import uvicorn
from starlette.applications import Starlette
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import PlainTextResponse
from starlette.routing import BaseRoute, Mount
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from brisca.errors import BriscaError
from brisca.web.arena.routes import arena_routes
from brisca.web.listener import Listener
from brisca.web.rendering import STATIC
from brisca.web.site import Site

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class PageServer(uvicorn.Server):
    def __init__(self, site: Site, more_routes: Sequence[BaseRoute] = ()) -> None:
        # Windows may say text/plain, and a browser runs no module that is served so.
        mimetypes.add_type("text/javascript", ".js")
        app = Starlette(
            routes=[
                *arena_routes(site),
                *site.routes,
                *more_routes,
                Mount("/static", StaticFiles(directory=STATIC)),
            ],
            middleware=[site.access.sessions(site.listener)],
            exception_handlers={HTTPException: site.problem, BriscaError: site.problem},
        )
        config = uvicorn.Config(
            _guarded(app, site.listener),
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
        # A slow request, such as a review, is about to be cancelled, and that is no error to print.
        logging.getLogger("uvicorn.error").setLevel(logging.CRITICAL)
        await super().shutdown(sockets)


def _guarded(app: ASGIApp, listener: Listener) -> ASGIApp:
    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                headers.setdefault("Cache-Control", "no-cache")
                if "set-cookie" in headers and Headers(scope=scope).get("x-forwarded-proto") == "https":
                    headers["set-cookie"] += "; secure"
            await send(message)

        if listener.answers_to(Headers(scope=scope).get("host", "")):
            await app(scope, receive, send_with_headers)
        else:
            refusal = PlainTextResponse(f"These pages answer only as {listener.url}\n", 421)
            await refusal(scope, receive, send_with_headers)

    return guard
