"""Serves the pages for registering a team with the invite code, signing in and signing out."""

import unicodedata

from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from brisca.config.values import LONGEST_NORMALISED
from brisca.errors import UsageError
from brisca.records.announcements import announcements
from brisca.records.sessions import SignIn
from brisca.referee.tokens import token_hash
from brisca.web.access import same
from brisca.web.arena.base import ArenaPages, FreshTokens, redirect
from brisca.web.forms import text_of
from brisca.web.guesses import Guesses
from brisca.web.site import Site


class JoiningPages(ArenaPages):
    """The handlers that register a team, and that sign teams and the organiser in and out."""

    def __init__(self, site: Site, tokens: FreshTokens) -> None:
        super().__init__(site, tokens)
        self._guesses = Guesses()

    async def register(self, request: Request) -> Response:
        access, invite = self.site.access, self.site.settings.invite
        if request.method != "POST" or invite is None:
            return await self._registration(
                request, "", FormData(invite=request.query_params.get("invite", ""))
            )

        async def register(form: FormData) -> str:
            name, guess = (text_of(form, field).strip() for field in ("name", "invite"))
            if not same(guess, access.invitation_key(invite)):
                self._check_invite(request, guess, invite)
            made = await self.call(lambda arena: arena.call("BatchCreateBots", names=[name], by_invite=True))
            [issued] = made.issued
            who = SignIn(issued.bot.name, token_hash(issued.token))
            access.sign_in(request, who, self.site.forms.cookie_after(request, form))
            self.tokens.keep(request, issued.bot.name, issued.token)
            return "/team"

        return await self.act(request, register, self._registration, signs_in=True)

    def _check_invite(self, request: Request, guess: str, invite: str) -> None:
        cookie = self.site.access.cookie(request)
        self._guesses.check(request, cookie)
        if not same(*(unicodedata.normalize("NFKC", text[:LONGEST_NORMALISED]) for text in (guess, invite))):
            self._guesses.count_wrong(request, cookie)
            raise UsageError("That is not the invite. Check its spelling and capitals, or ask the organiser.")

    async def _registration(self, request: Request, mistake: str, sent: FormData) -> Response:
        settings = self.site.settings
        with self.site.folder.open() as store:
            announced = announcements(store, settings.submissions)
        typed = {field: text_of(sent, field) for field in ("name", "invite")}
        return self.page(
            request, "register.html", mistake=mistake, settings=settings, announced=announced, typed=typed
        )

    async def sign_in(self, request: Request) -> Response:
        if request.method != "POST":
            return await self.sign_in_page(request)

        async def sign_in(form: FormData) -> str:
            if not (who := self.site.access.holder_of(text_of(form, "token").strip())):
                raise UsageError(
                    "That token is not known here. If yours is lost, ask the organiser for a new one."
                )
            self.site.access.sign_in(request, who, self.site.forms.cookie_after(request, form))
            return "/organiser" if who.team is None else "/team"

        return await self.act(
            request, sign_in, lambda _, mistake, __: self.sign_in_page(request, mistake), signs_in=True
        )

    async def sign_in_page(self, request: Request, mistake: str = "", status: int = 200) -> Response:
        return self.page(
            request, "sign_in.html", status, mistake=mistake, open=bool(self.site.settings.invite)
        )

    async def sign_out(self, request: Request) -> Response:
        async with self.site.forms.read(request):
            self.site.access.sign_out(request)
        return redirect("/")

    async def follow_link(self, request: Request) -> Response:
        """Sign the organiser in with the key from the link that was printed when the server started."""
        if not same(request.query_params.get("key", ""), self.site.access.key):
            raise HTTPException(403, "This link is out of date. The command prints a new one at each start.")
        self.site.access.sign_in_as_organiser(request)
        return redirect("/organiser" if self.site.folder.has_been_served() else "/")
