"""Identifies the person who is visiting a web page.

Each browser holds a random cookie, and the server remembers who signed in with that cookie.
"""

import hmac
import re

from starlette.requests import HTTPConnection

from brisca.arena.folder import ArenaFolder
from brisca.records.sessions import SESSION_SECONDS, Sessions, SignIn
from brisca.referee.tokens import new_token, token_hash
from brisca.results.privacy import Reader
from brisca.web.proxy import sub_path, uses_tls

_NEW_COOKIE = "brisca.new_cookie"
"""The key in a request's ASGI scope that holds the cookie which the response must set."""
_COOKIE = re.compile(r"[0-9a-f]{48,64}")


class Access:
    """Signs visitors in to the web pages, and out again.

    A team or the admin signs in with a secret access token. The sign-in ends if that token stops working.
    """

    def __init__(
        self, folder: ArenaFolder, sessions: Sessions, key: str, port: int, *, show_private: bool
    ) -> None:
        self.key = key
        """The secret in the link that the organiser opens to sign in to the web pages."""
        self.sessions = sessions
        self._folder = folder
        self._cookie_name = f"brisca-{port}"  # Browsers share a host's cookies among all its ports.
        self._show_private = show_private

    def cookie(self, request: HTTPConnection) -> str:
        """Return the browser's cookie, or an empty string if it has no valid one.

        A new cookie that was set during this request takes the place of the one that the browser sent.
        """
        cookie: str = request.scope.get(_NEW_COOKIE) or request.cookies.get(self._cookie_name, "")
        return cookie if _COOKIE.fullmatch(cookie) else ""

    def set_cookie(self, request: HTTPConnection, cookie: str) -> None:
        request.scope[_NEW_COOKIE] = cookie

    def cookie_header(self, request: HTTPConnection) -> str | None:
        """Return the Set-Cookie header for the response to this request, or None if no cookie was set."""
        if _NEW_COOKIE not in request.scope:
            return None
        attributes = [f"Path={sub_path(request)}/", f"Max-Age={SESSION_SECONDS}", "HttpOnly", "SameSite=Lax"]
        if uses_tls(request):
            attributes.append("Secure")
        return "; ".join([f"{self._cookie_name}={request.scope[_NEW_COOKIE]}", *attributes])

    def signed_in(self, request: HTTPConnection) -> SignIn | None:
        sign_in = self.sessions.find(token_hash(self.cookie(request)))
        return sign_in if sign_in and sign_in.token_hash == self.token_hash(sign_in.team) else None

    def reader(self, request: HTTPConnection) -> Reader:
        sign_in = self.signed_in(request)
        organiser = sign_in is not None and sign_in.team is None
        return Reader(organiser or self._show_private, sign_in.team if sign_in else None, organiser)

    def token_hash(self, team: str | None) -> bytes:
        """Return the hash of a team's token, or of the admin's token if `team` is None.

        The result is empty if there is no such token.
        """
        if team is None:
            return token_hash(self._folder.read_admin_token()) if self._folder.has_been_served() else b""
        with self._folder.open() as store:
            return store.token_hashes().get(team, b"")

    def holder_of(self, token: str) -> SignIn | None:
        """Return a sign-in for the team or the admin that owns this token, or None if nobody does.

        Attempts need no rate limit, because a token is far too long to guess.
        """
        hashed = token_hash(token)
        with self._folder.open() as store:
            holders: dict[bytes, str | None] = {each: name for name, each in store.token_hashes().items()}
        holders[self.token_hash(None)] = None
        return SignIn(holders[hashed], hashed) if hashed in holders else None

    def invitation_key(self, invite: str) -> str:
        """Return the secret key for the link that invites teams to register.

        The key is too long to guess, and it changes whenever the invite code, `invite`, changes.
        """
        return hmac.new(self.token_hash(None), f"invitation {invite}".encode(), "sha256").hexdigest()[:32]

    def sign_in(self, request: HTTPConnection, who: SignIn, cookie: str) -> None:
        """Sign the browser in with `cookie` as its cookie. Nobody else must be able to know that value."""
        self.sign_out(request)
        self.sessions.begin(token_hash(cookie), who)
        self.set_cookie(request, cookie)

    def sign_in_as_organiser(self, request: HTTPConnection) -> None:
        if not self.reader(request).organiser:
            self.sign_in(request, SignIn(None, self.token_hash(None)), new_token())

    def sign_out(self, request: HTTPConnection) -> None:
        self.sessions.end(token_hash(self.cookie(request)))


def same(guess: str, secret: str) -> bool:
    """Return whether the strings are equal. The time that this takes reveals nothing about the secret."""
    return hmac.compare_digest(token_hash(guess), token_hash(secret))
