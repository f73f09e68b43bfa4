"""Handles the forms on a team's page.

With them a team uploads a bot, sends code from the browser's editor, chooses which version of its bot plays,
challenges an opponent to unrated matches, and gets a new access token.
"""

import io
from collections import Counter
from pathlib import PurePath
from typing import IO

from limits import RateLimitItemPerHour
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter
from starlette.datastructures import FormData, UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from brisca.arena.client import ArenaClient
from brisca.arena.upload import packed_script
from brisca.config.arena_settings import MOST_DRAFT_BYTES
from brisca.config.file_kinds import NEEDS_A_PROJECT
from brisca.errors import UsageError
from brisca.records.sessions import SignIn
from brisca.referee.tokens import token_hash
from brisca.text import mebibytes
from brisca.web.arena.base import FreshTokens
from brisca.web.arena.editor import DraftChecker
from brisca.web.arena.own import OwnPages
from brisca.web.content import number_in
from brisca.web.forms import text_of
from brisca.web.site import Site

_MOST_UPLOADS_AT_ONCE = 4
_NEW_TOKENS = RateLimitItemPerHour(5)
_DRAFT_FORM_BYTES = 6 * MOST_DRAFT_BYTES
"""The size limit in bytes for a form that carries code from the browser's editor.

It is six times the limit on the code, because a browser may encode one newline as the six bytes "%0D%0A".
"""


class TeamForms(OwnPages):
    """The handlers of a team's forms.

    If a form is refused, the response is the team's page with a message that says why.
    """

    def __init__(self, site: Site, tokens: FreshTokens) -> None:
        super().__init__(site, tokens)
        self._uploading: Counter[str] = Counter()
        self._limiter = MovingWindowRateLimiter(MemoryStorage())
        self._checker = DraftChecker()

    async def upload(self, request: Request) -> Response:
        (name, team), limit = self.signed_in_team(request), self.site.settings.submissions.size

        async def upload(form: FormData) -> str:
            if not isinstance(file := form.get("file"), UploadFile) or not file.size:
                raise UsageError("Nothing was uploaded. Choose a file that is not empty.")
            suffix = PurePath(file.filename or "").suffix.lower()
            return await self.call(lambda arena: _submit(arena, file.file, suffix), team)

        if self._uploading[name] >= _MOST_UPLOADS_AT_ONCE:
            return await self.home(
                request, "The upload was not accepted, because the team has several under way."
            )
        self._uploading[name] += 1
        try:
            return await self.act(request, upload, self.home, limit)
        except HTTPException as error:
            if error.status_code != 413:
                raise
            return await self.home(
                request, f"That file is larger than {mebibytes(limit)}, which is the limit."
            )
        finally:
            self._uploading[name] -= 1

    async def submit_draft(self, request: Request) -> Response:
        name, team = self.signed_in_team(request)

        async def submit(form: FormData) -> str:
            await self._checker.check(name, source := text_of(form, "source"))
            file = io.BytesIO(source.encode(errors="replace"))
            return await self.call(lambda arena: _submit(arena, file, ".py"), team)

        return await self.act(request, submit, self.home, _DRAFT_FORM_BYTES)

    async def play_draft(self, request: Request) -> Response:
        name, team = self.signed_in_team(request)

        async def play(form: FormData) -> str:
            await self._checker.check(name, source := text_of(form, "source"))
            asked = {"opponent": text_of(form, "opponent"), "draft": source}
            made = await self.call(lambda arena: arena.call("CreateChallenge", **asked), team)
            return f"/team/trials/{made.tournament.id}"

        return await self.act(request, play, self.home, _DRAFT_FORM_BYTES)

    async def activate(self, request: Request) -> Response:
        _, team = self.signed_in_team(request)

        async def activate(form: FormData) -> str:
            asked = {"version": number_in(text_of(form, "version")), "return_at_once": True}
            rebuild = (
                await self.call(lambda arena: arena.call("ActivateVersion", **asked), team)
            ).submission.id
            return f"/team/submissions/{rebuild}" if rebuild else "/team"

        return await self.act(request, activate, self.home)

    async def challenge(self, request: Request) -> Response:
        _, team = self.signed_in_team(request)

        async def challenge(form: FormData) -> str:
            opponent = text_of(form, "opponent")
            made = await self.call(lambda arena: arena.call("CreateChallenge", opponent=opponent), team)
            return f"/tournaments/{made.tournament.id}"

        return await self.act(request, challenge, self.home)

    async def new_token(self, request: Request) -> Response:
        if request.method != "POST":
            self.signed_in_team(request)
            return self.page(request, "new_token.html")

        async def replace_token(_: FormData) -> str:
            # Check the sign-in here, after repeated forms have been filtered out. The second click of a
            # double click may arrive when the old token is revoked and the new one not yet signed in.
            name, team = self.signed_in_team(request)
            if not self._limiter.hit(_NEW_TOKENS, name):
                raise UsageError(
                    f"A team may make {_NEW_TOKENS.amount} new tokens in any hour. Try again later."
                )
            asked = {"name": name, "replaced_token_hash": team.token_hash}
            token = (await self.call(lambda arena: arena.call("RekeyBot", **asked))).issued.token
            access = self.site.access
            access.sign_in(request, SignIn(name, token_hash(token)), access.cookie(request))
            self.tokens.keep(request, name, token)
            return "/team"

        return await self.act(request, replace_token, self.home)


def _submit(arena: ArenaClient, file: IO[bytes], suffix: str) -> str:
    """Send an archive or one source file to the arena, and return the address of the submission's page."""
    if suffix not in (".py", *NEEDS_A_PROJECT):
        return f"/team/submissions/{arena.submit(file).id}"
    with packed_script(file, suffix) as archive:
        return f"/team/submissions/{arena.submit(archive).id}"
