"""Reads the pages' forms, refuses forged ones, and acts on each only once however often it is sent."""

import asyncio
import contextlib
import hashlib
import hmac
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable
from weakref import WeakValueDictionary

from starlette.datastructures import FormData, UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request

from brisca.errors import UsageError
from brisca.referee.tokens import new_token
from brisca.web.access import Access, same

_USUAL_BYTES = 32 * 2**10
_MOST_FIELDS = 16
_NONCE_DIGITS = 32
_CHUNK = 2**20
_FORGED = (
    "The form was not accepted, and nothing has changed. Its page is from an earlier sign-in or from another "
    "site, or the browser keeps no cookies. Load the page again, and send the form from there."
)
_UNFINISHED = (
    "The arena stopped while it was working on this form, so it may or may not have been accepted. Load "
    "its page again to see, and send it from there if it was not."
)


class Unanswered(HTTPException):
    """Raised when the arena stopped while handling a form, so the form may or may not have taken effect."""

    def __init__(self) -> None:
        super().__init__(409, _UNFINISHED)


class Forms:
    """Protects forms against cross-site forgery, and against being acted on twice.

    Each form carries a token in its field `form`. The token is a random nonce, signed with the browser's
    cookie. Another site cannot read the cookie, so it cannot make a token. The nonce changes each time a page
    is loaded, so a second request with the same token and the same content must be a double click or a
    reload.
    """

    def __init__(self, access: Access) -> None:
        self._access = access
        self._locks: WeakValueDictionary[bytes, asyncio.Lock] = WeakValueDictionary()

    def token(self, request: Request) -> str:
        """Return a new anti-forgery (CSRF) token for the forms of one page.

        Give the browser a cookie if it has none.
        """
        if not self._access.cookie(request):
            self._access.set_cookie(request, new_token())
        nonce = secrets.token_hex(_NONCE_DIGITS // 2)
        return nonce + self._signed(request, f"form {nonce}")

    def cookie_after(self, request: Request, form: FormData) -> str:
        """Return the new cookie for a browser that signs in with this form.

        The cookie is derived from the form's token, and is not random. A browser discards the response to the
        first click of a double click, so the response to the second must be able to set the same cookie.
        """
        return self._signed(request, f"cookie {form.get('form')}")

    def _signed(self, request: Request, text: str) -> str:
        return hmac.new(
            self._access.cookie(request).encode(), text.encode(errors="replace"), "sha256"
        ).hexdigest()

    def _is_genuine(self, request: Request, form: FormData) -> bool:
        token = str(form.get("form", ""))
        expected = self._signed(request, f"form {token[:_NONCE_DIGITS]}")
        return bool(self._access.cookie(request)) and same(token[_NONCE_DIGITS:], expected)

    @contextlib.asynccontextmanager
    async def read(self, request: Request, more_bytes: int = 0) -> AsyncIterator[FormData]:
        """Parse a form and check its anti-forgery (CSRF) token, without checking whether it was sent before.

        Use this only for forms that are safe to handle twice.
        """
        async with _parsed(request, more_bytes) as form:
            if not self._is_genuine(request, form):
                raise HTTPException(403, _FORGED)
            yield form

    async def act_once(
        self,
        request: Request,
        act: Callable[[FormData], Awaitable[str]],
        more_bytes: int = 0,
        *,
        signs_in: bool = False,
    ) -> str:
        """Call `act` with the form, unless the same form was handled before. Return the path to redirect to.

        `act` returns that path, and a repeated form gets the same path as the first. If `act` refuses the
        form by raising UsageError or HTTPException, the form can be sent again.

        `more_bytes` raises the size limit, for a form with a file or a long text. Pass `signs_in` if `act`
        signs the browser in with the cookie from `cookie_after`.
        """
        sessions = self._access.sessions
        async with _parsed(request, more_bytes) as form:
            digest, is_genuine = await _digest(request, form), self._is_genuine(request, form)
            async with self._locks.setdefault(digest, asyncio.Lock()):
                if earlier := sessions.form_outcome(digest):
                    # If the browser already received the new cookie, the repeated form's token no longer
                    # matches it. Only a browser that still has the old cookie needs the new one.
                    if signs_in and is_genuine:
                        self._access.set_cookie(request, self.cookie_after(request, form))
                    return earlier
                if not is_genuine:
                    raise HTTPException(403, _FORGED)
                if earlier is not None:
                    raise Unanswered
                sessions.record_form(digest, "")
                try:
                    location = await act(form)
                except (UsageError, HTTPException) as refusal:
                    if not isinstance(refusal, Unanswered):
                        sessions.forget_form(digest)
                    raise
                sessions.record_form(digest, location)
                return location


def text_of(form: FormData, name: str) -> str:
    """Return a field's text with CRLF changed to LF, or an empty string if there is no such field."""
    value = form.get(name)
    return value.replace("\r\n", "\n") if isinstance(value, str) else ""


@contextlib.asynccontextmanager
async def _parsed(request: Request, more_bytes: int) -> AsyncIterator[FormData]:
    length, limit = request.headers.get("content-length", ""), _USUAL_BYTES + more_bytes
    if not length.isdecimal() or "transfer-encoding" in request.headers:
        raise HTTPException(411, "The form was not accepted, because the request does not state its length.")
    if int(length) > limit:
        raise HTTPException(413, "The form was not accepted, because it is too large.")
    try:
        form = await request.form(max_files=int(more_bytes > 0), max_fields=_MOST_FIELDS)
    except ClientDisconnect:
        raise HTTPException(400, "The form was not accepted, because it was cut off.") from None
    try:
        yield form
    finally:
        await form.close()


async def _digest(request: Request, form: FormData) -> bytes:
    """Return a hash of the request's path and of all the form's fields, including uploaded files."""
    digest = hashlib.sha256(ascii(request.scope["path"]).encode())
    for name, value in form.multi_items():
        if isinstance(value, UploadFile):
            digest.update(ascii((name, value.filename, value.size)).encode())
            while chunk := await value.read(_CHUNK):
                digest.update(chunk)
            await value.seek(0)
        else:
            digest.update(ascii((name, value)).encode())
    return digest.digest()
