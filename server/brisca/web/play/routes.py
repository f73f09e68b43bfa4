"""Serves the page at which a person plays, with its stream of events and the endpoint for moves."""

import asyncio
import json
import secrets
from collections.abc import AsyncIterator

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from brisca.config.settings import RuleSettings
from brisca.web.live import Page
from brisca.web.play.chair import Chair
from brisca.web.rendering import render
from brisca.web.site import Site
from brisca.web.streams import event_stream

_LOOK_SECONDS = 0.04
_MOST_BODY_BYTES = 200


class TablePages:
    """The request handlers of the web page on which a human plays against a bot.

    They are served under a secret path, so that other websites and other users of the machine can neither see
    the cards nor make a move.
    """

    def __init__(self, chair: Chair, site: Site, rules: RuleSettings) -> None:
        self._rules = rules
        self._chair = chair
        self._streams = site.streams
        self._access = site.access
        self.path = f"table/{secrets.token_urlsafe(16)}/"
        self.routes = [
            Route(f"/{self.path}", self._page),
            Route(f"/{self.path}events", self._events),
            Route(f"/{self.path}move", self._move, methods=["POST"]),
        ]

    async def _page(self, request: Request) -> Response:
        self._access.sign_in_as_organiser(request)
        return Page(render("play.html", rules=self._rules)).response(request)

    async def _events(self, request: Request) -> Response:
        return event_stream(self._from_this_match())

    async def _from_this_match(self) -> AsyncIterator[str]:
        events, old = self._chair.events, len(self._chair.events)
        sent = next((at for at in reversed(range(old)) if events[at]["type"] == "match"), 0)
        earlier = [event["url"] for event in events[:sent] if event["type"] == "stored"]
        yield f"data: {json.dumps({'type': 'earlier', 'urls': earlier, 'old': True})}\n\n"
        while True:
            is_last_look = self._streams.finishing
            for event in events[sent:]:
                sent += 1
                yield f"data: {json.dumps(event | {'old': sent <= old})}\n\n"
            if is_last_look:
                return
            await asyncio.sleep(_LOOK_SECONDS)

    async def _move(self, request: Request) -> Response:
        if request.headers.get("origin", "").partition("://")[2] != request.headers.get("host"):
            raise HTTPException(403, "Only the table's own page can move.")
        body = b""
        async for chunk in request.stream():
            body += chunk
            if len(body) > _MOST_BODY_BYTES:
                raise HTTPException(413, "That is too long for a move.")
        try:
            asked = json.loads(body)
            turn, action = asked["turn"], str(asked["action"])
        except (ValueError, KeyError, TypeError):
            raise HTTPException(400, "A move has a turn and an action.") from None
        if not self._chair.move(turn, action):
            raise HTTPException(409, "That move is not allowed now.")
        return Response(status_code=204)
