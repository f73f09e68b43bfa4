"""Helps an arena's handlers to check sign-ins, render pages with forms, and call the arena."""

import asyncio
import secrets
import time
from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from typing import Any, TypeVar
from urllib.parse import quote
from weakref import WeakValueDictionary

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from brisca.arena.client import ArenaClient, Declined
from brisca.errors import BriscaError, UsageError
from brisca.records.sessions import SignIn
from brisca.referee.tokens import token_hash
from brisca.results.paths import remover_for
from brisca.web.forms import Unanswered
from brisca.web.links import path_to_root, with_relative_links
from brisca.web.rendering import CONTENT_POLICY
from brisca.web.site import Site

Answer = TypeVar("Answer")

UNSTORED = {"Cache-Control": "no-store"}
_TOKEN_SECONDS = 1800


class NotSignedIn(Exception):
    """Raised when a page or a form requires a sign-in, and the visitor has not signed in."""


class FreshTokens:
    """Keeps each team's newly issued access token in memory for half an hour.

    This lets the team reload the page that shows the token, and still see it.
    """

    def __init__(self, site: Site) -> None:
        self._access = site.access
        self._kept: dict[str, tuple[str, str, float]] = {}
        """The new token, the cookie of the browser that may see it, and the expiry time, keyed by team."""

    def keep(self, request: Request, team: str, token: str) -> None:
        self._kept[team] = (token, self._access.cookie(request), time.monotonic() + _TOKEN_SECONDS)

    def shown_to(self, request: Request, team: str) -> str | None:
        self._kept = {name: kept for name, kept in self._kept.items() if kept[2] > time.monotonic()}
        token, cookie, _ = self._kept.get(team, ("", None, 0))
        is_current = cookie == self._access.cookie(request) and token_hash(token) == self._access.token_hash(
            team
        )
        return token if is_current else None


class ArenaPages:
    """The base class for the groups of handlers that serve an arena's pages."""

    def __init__(self, site: Site, tokens: FreshTokens) -> None:
        self.site = site
        self.tokens = tokens
        self._turns: WeakValueDictionary[bytes, asyncio.Lock] = WeakValueDictionary()

    def signed_in_team(self, request: Request) -> tuple[str, SignIn]:
        """Return the name and the sign-in of the team that made the request.

        Raise NotSignedIn if nobody is signed in. The organiser is redirected, or refused if it sent a form.
        """
        if not (sign_in := self.site.access.signed_in(request)):
            raise NotSignedIn
        if sign_in.team is None:
            if request.method == "POST":
                raise HTTPException(403, "You are signed in as the organiser, and this form is a team's.")
            raise HTTPException(303, headers={"Location": "/organiser"})
        return sign_in.team, sign_in

    def require_organiser(self, request: Request) -> None:
        if not (sign_in := self.site.access.signed_in(request)):
            raise NotSignedIn
        if sign_in.team is not None:
            raise HTTPException(403, "Only the organiser may do this, and you are signed in as a team.")

    def page(self, request: Request, template: str, status: int = 200, **values: Any) -> Response:
        """Render a page for one visitor, with an anti-forgery (CSRF) token for its forms.

        The page is never cached. If `values` has a `mistake`, which is the reason why a form was refused, the
        status defaults to 400.
        """
        # The code editor needs this nonce to add its own styles under the Content-Security-Policy.
        nonce = secrets.token_hex(16)
        shared = {"reader": self.site.access.reader(request), "form": self.site.forms.token(request)}
        html = self.site.render(template, **shared, style_nonce=nonce, **{"mistake": "", **values})
        policy = CONTENT_POLICY.replace("style-src 'self'", f"style-src 'self' 'nonce-{nonce}'")
        return HTMLResponse(
            with_relative_links(html, path_to_root(request.scope)),
            400 if values.get("mistake") and status == 200 else status,
            UNSTORED | {"Content-Security-Policy": policy},
        )

    async def act(
        self,
        request: Request,
        work: Callable[[FormData], Awaitable[str]],
        refuse: Callable[[Request, str, FormData], Awaitable[Response]],
        more_bytes: int = 0,
        *,
        signs_in: bool = False,
    ) -> Response:
        """Call `work` with the submitted form at most once, and redirect to the path that it returns.

        If `work` raises UsageError, return the response that `refuse` makes from the message and the form.
        """
        sent = FormData()

        async def work_on(form: FormData) -> str:
            nonlocal sent
            sent = form
            return await work(form)

        try:
            return redirect(await self.site.forms.act_once(request, work_on, more_bytes, signs_in=signs_in))
        except UsageError as mistake:
            return await refuse(request, str(mistake), sent)

    async def call(self, work: Callable[[ArenaClient], Answer], team: SignIn | None = None) -> Answer:
        """Run `work` on a thread, with a client that calls the arena as `team`, or as the admin by default.

        If the arena refuses the call, raise UsageError with a message that is safe to show on a web page.
        """
        folder = self.site.folder

        def through_client() -> Answer:
            with ArenaClient(folder.path, team.token_hash if team else b"") as arena:
                return work(arena)

        if not folder.is_open():
            raise HTTPException(
                503,
                "The form was not accepted, because the arena is not running. Reload this page in a minute.",
            )
        try:
            # A team's calls run one at a time, so that one team cannot occupy every thread.
            async with self._turns.setdefault(team.token_hash, asyncio.Lock()) if team else nullcontext():
                return await run_in_threadpool(through_client)
        except (UsageError, Declined) as error:
            raise UsageError(remover_for([], folder.path)(str(error))) from None
        except BriscaError:
            raise Unanswered from None


def redirect(path: str) -> Response:
    return RedirectResponse(path, 303)


def saved_as(name: str) -> dict[str, str]:
    """Return the header that makes a browser save the response as a file with this name."""
    plain = quote(name) == name
    return {
        "Content-Disposition": f'attachment; filename="{name}"'
        if plain
        else f"attachment; filename*=UTF-8''{quote(name)}"
    }
