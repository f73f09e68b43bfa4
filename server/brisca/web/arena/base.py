"""What an arena's pages share: answers with forms in them, and calls to the arena."""

import asyncio
from collections.abc import Callable
from typing import Any, TypeVar

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from brisca.arena.client import ArenaClient, Declined
from brisca.errors import BriscaError, UsageError
from brisca.results.paths import remover_for
from brisca.web.access import form_token
from brisca.web.site import Site

Answer = TypeVar("Answer")

UNSTORED = {"Cache-Control": "no-store"}


class ArenaPages:
    def __init__(self, site: Site) -> None:
        self.site = site

    def page(self, request: Request, template: str, **values: Any) -> Response:
        """One reader's own."""
        reader = self.site.access.reader(request)
        html = self.site.render(
            template, reader=reader, form=form_token(request), **{"mistake": "", **values}
        )
        return HTMLResponse(html, 400 if values.get("mistake") else 200, UNSTORED)

    async def call(self, work: Callable[[ArenaClient], Answer], team: str | None = None) -> Answer:
        """As `team`, or else as the admin. Raises UsageError with what to tell the reader."""
        folder = self.site.folder
        on_behalf = self.site.access.token_hash(team) if team is not None else b""
        if team is not None and not on_behalf:
            raise HTTPException(403, "This team's token has been revoked.")
        if not folder.has_referee():
            raise HTTPException(503, "The arena is not running just now. Try again later.")

        def through_client() -> Answer:
            with ArenaClient(folder.path, on_behalf) as arena:
                return work(arena)

        try:
            return await asyncio.to_thread(through_client)
        except (UsageError, Declined) as error:
            raise UsageError(remover_for([], folder.path)(str(error))) from None
        except BriscaError:
            raise HTTPException(503, "The arena did not answer. Try again later.") from None


def redirect(path: str) -> Response:
    return RedirectResponse(path, 303)
