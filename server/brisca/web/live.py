"""Pages that are rendered once for all their readers, and made again when they change."""

import gzip
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from brisca.errors import BriscaError
from brisca.web.links import path_to_root, with_relative_links
from brisca.web.streams import Streams, event_stream

_REST_SECONDS = (1, 5)
_REST_FOR_WORK = 30
"""A live page is made again only after so many times the CPU time that it costs, within those limits."""
_WORK_FOR_A_READER = 0.002
"""Roughly the seconds that it takes to tell one browser of a change, and to answer its request."""


@dataclass
class Page:
    """A rendered page, which is compressed once for all its readers."""

    html: str
    version: str = ""
    _compressed: dict[str, bytes] = field(default_factory=dict)
    """The compressed page, for each depth at which it is served. Its links differ with the depth."""

    def response(self, request: Request, status: int = 200) -> Response:
        root = path_to_root(request.scope)
        if "gzip" not in request.headers.get("accept-encoding", ""):
            return HTMLResponse(with_relative_links(self.html, root), status)
        if root not in self._compressed:
            self._compressed[root] = gzip.compress(with_relative_links(self.html, root).encode(), 4)
        headers = {"Content-Encoding": "gzip", "Vary": "Accept-Encoding"}
        return HTMLResponse(self._compressed[root], status, headers)


Draft = tuple[str, Callable[[], str]]
"""A live page's version, and how to render it should that be new."""


class LivePage:
    """One rendering that all its readers share."""

    def __init__(self, draft: Callable[[], Draft], streams: Streams) -> None:
        self._draft = draft
        self._streams = streams
        self._page = Page("")
        self._due = 0.0
        self._final = False

    def latest(self) -> Page:
        if time.monotonic() >= self._due or self._streams.finishing != self._final:
            began = time.thread_time()
            version, make = self._draft()
            if version != self._page.version:
                self._page = Page(make(), version)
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
            briefly = request.query_params["live"] == "briefly"
            return event_stream(
                self._streams.state(page.version) if briefly else self._streams.changes(self.version)
            )
        return page.response(request)
