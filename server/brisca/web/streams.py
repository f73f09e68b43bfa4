"""Sends server-sent events to browsers, and closes the streams when the server stops."""

import asyncio
import json
import math
import time
from collections.abc import AsyncIterator, Callable

from starlette.responses import StreamingResponse

_LOOK_SECONDS = 0.25
_KEEPALIVE_SECONDS = 20
_FAREWELL_SECONDS = 3
_CALL_AGAIN_SECONDS = 1.5


def event_stream(events: AsyncIterator[str]) -> StreamingResponse:
    return StreamingResponse(events, media_type="text/event-stream", headers={"X-Accel-Buffering": "no"})


class Streams:
    """Notifies browsers, with server-sent events, when the page that they are showing has changed.

    An event carries only a string that identifies the page's new content. Browsers fetch the page separately,
    so that it is compressed only once for all of them.
    """

    def __init__(self) -> None:
        self.finishing = False
        self._over = False
        self.readers = 0
        self._last_brief_call = -math.inf

    async def state(self, version: str) -> AsyncIterator[str]:
        """Yield one server-sent event with `version`, a string that changes whenever the page's content does.

        This is for a browser tab in the background, which polls for changes instead of keeping a connection
        open.
        """
        self._last_brief_call = time.monotonic()
        news = json.dumps({"version": version, "last": self.finishing})
        yield f"retry: {1000 * _CALL_AGAIN_SECONDS:.0f}\ndata: {news}\n\n"

    async def changes(self, version_now: Callable[[], str]) -> AsyncIterator[str]:
        self.readers += 1
        try:
            told, told_at = None, 0.0
            while not self._over:
                news = {"version": version_now(), "last": self.finishing}
                if news != told or time.monotonic() - told_at > _KEEPALIVE_SECONDS:
                    told, told_at = news, time.monotonic()
                    yield f"data: {json.dumps(news)}\n\n"
                await asyncio.sleep(_LOOK_SECONDS)
        finally:
            self.readers -= 1

    async def finish(self) -> None:
        """Tell browsers that the server is stopping, and wait briefly for them to fetch the last state."""
        self.finishing = True
        deadline = time.monotonic() + _FAREWELL_SECONDS
        hidden_tabs = time.monotonic() < self._last_brief_call + 2 * _CALL_AGAIN_SECONDS
        while (self.readers or hidden_tabs) and time.monotonic() < deadline:
            await asyncio.sleep(0.02)
        self._over = True
