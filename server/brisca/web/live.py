"""Caches web pages that update themselves, so that a page is rendered once per change and not once per
visitor.
"""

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
"""The time between refreshes of a self-updating web page, as a multiple of the CPU time that a refresh costs.

The result is kept within the minimum and maximum in `_REST_SECONDS`.
"""
_WORK_FOR_A_READER = 0.002
"""The estimated CPU seconds that it takes to notify one browser of a change and answer its request."""


@dataclass
class Page:
    """A rendered web page, which is compressed once and then sent to every browser that asks for it."""

    html: str
    version: str = ""
    _compressed: dict[str, bytes] = field(default_factory=dict)
    """The gzipped HTML of the page, keyed by the relative path from the requested URL to the website's root.

    The page's links are relative, so its HTML is different for each such path.
    """

    def response(self, request: Request, status: int = 200) -> Response:
        root = path_to_root(request.scope)
        if "gzip" not in request.headers.get("accept-encoding", ""):
            return HTMLResponse(with_relative_links(self.html, root), status)
        if root not in self._compressed:
            self._compressed[root] = gzip.compress(with_relative_links(self.html, root).encode(), 4)
        headers = {"Content-Encoding": "gzip", "Vary": "Accept-Encoding"}
        return HTMLResponse(self._compressed[root], status, headers)


Draft = tuple[str, Callable[[], str]]
"""A pair of (version string, function that renders the HTML) for a page that updates itself in the browser.

The function is called only when the version differs from that of the cached page.
"""


class LivePage:
    """A web page that updates itself in the browser. All visitors share one cached rendering of it."""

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
