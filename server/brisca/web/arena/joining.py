"""Registering with the invite, and signing in and out."""

import unicodedata

from starlette.requests import Request
from starlette.responses import Response

from brisca.config.values import LONGEST_NORMALISED
from brisca.errors import UsageError
from brisca.web.access import Guesses, read_form, same
from brisca.web.arena.base import ArenaPages, redirect
from brisca.web.site import Site


class JoiningPages(ArenaPages):
    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self._guesses = Guesses()

    async def register(self, request: Request) -> Response:
        invite = self.site.settings.invite
        if request.method != "POST" or invite is None:
            return self.page(request, "register.html", name="", open=invite is not None)
        form = await read_form(request)
        name, guess = (str(form.get(field, "")).strip() for field in ("name", "invite"))
        # An invite may be a word that could be guessed, so past the limit even the right one is turned away.
        self._guesses.check()
        try:
            if not same(
                *(unicodedata.normalize("NFKC", text[:LONGEST_NORMALISED]) for text in (guess, invite))
            ):
                self._guesses.wrong()
                raise UsageError("That is not the invite. The organiser has it.")
            made = await self.call(lambda arena: arena.call("BatchCreateBots", names=[name], by_invite=True))
        except UsageError as mistake:
            return self.page(request, "register.html", name=name, open=True, mistake=str(mistake))
        [issued] = made.issued
        self.site.access.sign_in_by(request, issued.token)
        return self.page(request, "registered.html", name=issued.bot.name, token=issued.token)

    async def sign_in(self, request: Request) -> Response:
        access, mistake = self.site.access, ""
        if request.method == "POST":
            if access.sign_in_by(request, str((await read_form(request)).get("token", "")).strip()):
                return redirect("/teams" if access.reader(request).organiser else "/team")
            mistake = "That token is not known here. If yours is lost, ask the organiser for a new one."
        return self.page(request, "sign_in.html", mistake=mistake, open=self.site.settings.invite is not None)

    async def sign_out(self, request: Request) -> Response:
        await read_form(request)
        request.session.clear()
        return redirect("/")
