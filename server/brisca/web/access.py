"""Who is reading the pages: sessions, the organiser's link, and the guards on forms."""

import hmac
import time
from collections import deque

from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.sessions import SessionMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import RedirectResponse, Response

from brisca.arena.folder import ArenaFolder
from brisca.referee.tokens import new_token, token_hash
from brisca.results.privacy import Reader
from brisca.web.listener import Listener

_SESSION_SECONDS = 14 * 86_400
_FORM_BYTES = 16 * 2**10
_GUESSES, _GUESS_SECONDS = 10, 60


class Guesses:
    """Wrong answers to one question, by everyone: behind a proxy, all readers have one address."""

    def __init__(self) -> None:
        self._times: deque[float] = deque(maxlen=_GUESSES)

    def check(self) -> None:
        if len(self._times) == _GUESSES and time.monotonic() < self._times[0] + _GUESS_SECONDS:
            raise HTTPException(429, "There have been too many wrong guesses. Try again in a minute.")

    def wrong(self) -> None:
        self.check()
        self._times.append(time.monotonic())


class Access:
    """A session is a cookie that this process signed. It ends with its token, but does not hold it."""

    def __init__(self, folder: ArenaFolder, key: str, *, show_private: bool) -> None:
        self.key = key
        """Of the organiser's link."""
        self._folder = folder
        self._show_private = show_private
        # A right token is never turned away for others' guesses, or anyone could lock every team out.
        self._guesses = Guesses()

    def sessions(self, listener: Listener) -> Middleware:
        # Browsers share a host's cookies among its ports.
        name = f"brisca-{listener.socket.getsockname()[1]}"
        return Middleware(SessionMiddleware, new_token(), name, _SESSION_SECONDS)

    def reader(self, request: Request) -> Reader:
        session = request.session
        if "token" in session and session["token"] != _fingerprint(self.token_hash(session.get("team"))):
            session.clear()
        organiser = session.get("organiser", False)
        return Reader(organiser or self._show_private, session.get("team"), organiser)

    def token_hash(self, team: str | None) -> bytes:
        """A team's, or with None the admin's. Empty once it is revoked."""
        if team is None:
            return token_hash(self._folder.read_admin_token())
        with self._folder.open() as store:
            return store.token_hashes().get(team, b"")

    async def follow_link(self, request: Request) -> Response:
        if not same(request.query_params.get("key", ""), self.key):
            self._guesses.wrong()
            raise HTTPException(403, "This link is out of date. The command prints a new one at each start.")
        sign_in(request, organiser=True)
        return RedirectResponse("/", 303)

    def sign_in_by(self, request: Request, token: str) -> bool:
        """Says whether the token is a team's or the admin's."""
        with self._folder.open() as store:
            holders: dict[bytes, str | None] = {hashed: name for name, hashed in store.token_hashes().items()}
        holders[self.token_hash(None)] = None
        if (hashed := token_hash(token)) not in holders:
            self._guesses.wrong()
            return False
        sign_in(request, organiser=holders[hashed] is None, team=holders[hashed], token=_fingerprint(hashed))
        return True


def sign_in(request: Request, **who: object) -> None:
    request.session.clear()
    request.session.update(who)


def form_token(request: Request) -> str:
    """For each form to send back. Another site cannot read it, and so cannot post in the reader's name."""
    if "form" not in request.session:
        request.session["form"] = new_token()
    return str(request.session["form"])


async def read_form(request: Request, file_bytes: int = 0) -> FormData:
    """A form that came from these pages, with one file of up to `file_bytes`."""
    length = request.headers.get("content-length", "")
    if not length.isdecimal() or "transfer-encoding" in request.headers:
        raise HTTPException(411, "A form must state its length.")
    if int(length) > _FORM_BYTES + file_bytes:
        raise HTTPException(413, "That is more than this form takes.")
    try:
        form = await request.form(max_files=int(file_bytes > 0), max_fields=8)
    except ClientDisconnect:
        raise HTTPException(400, "The form was cut off.") from None
    if "form" not in request.session or not same(str(form.get("form")), request.session["form"]):
        await form.close()
        raise HTTPException(403, "That form is out of date, or came from another site. Load its page again.")
    return form


def same(guess: str, secret: str) -> bool:
    return hmac.compare_digest(token_hash(guess), token_hash(secret))


def _fingerprint(hashed: bytes) -> str:
    return token_hash(hashed.hex()).hex()
