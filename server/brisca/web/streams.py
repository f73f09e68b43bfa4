"""Server-sent events, and their end when the server stops."""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Callable

from starlette.responses import StreamingResponse

_LOOK_SECONDS = 0.25
_KEEPALIVE_SECONDS = 20
_FAREWELL_SECONDS = 3


def event_stream(events: AsyncIterator[str]) -> StreamingResponse:
    return StreamingResponse(events, media_type="text/event-stream", headers={"X-Accel-Buffering": "no"})


class Streams:
    """Tells browsers when a page has changed. They fetch it, so it is compressed once for all."""

    def __init__(self) -> None:
        self.finishing = False
        self._over = False
        self.readers = 0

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
        """Give each browser a moment to fetch the last state, after which it hangs up."""
        self.finishing = True
        deadline = time.monotonic() + _FAREWELL_SECONDS
        while self.readers and time.monotonic() < deadline:
            await asyncio.sleep(0.02)
        self._over = True
